// One run of a batch, started or resumed, and followed to its end.
import { hasStatus } from "../api/errors.ts";
import { isRetryable } from "../api/retry.ts";
import { isFailure, OrkError } from "../base/errors.ts";
import {
  type FollowOptions,
  IgnoredSettingError,
  isOver,
  type Run,
  type RunEvent,
  type RunPlan,
  type RunResult,
  type Runs,
  type StartOptions,
  UnconfirmedError,
} from "../runs/mod.ts";
import { Deadline, within } from "../system/clock.ts";
import { Conversation, type Script } from "./conversation.ts";
import type { CaseResult } from "./result.ts";
import type { Scheduler } from "./scheduler.ts";

/** What all the runs of a batch share. */
export interface Runner {
  runs: Runs;
  scheduler: Scheduler;
  /** From when a run starts working. 0 is no limit. */
  timeoutMs: number;
  onNotice(notice: RunEvent<"notice">): void;
}

export type Attempt = Pick<
  CaseResult,
  | "runId"
  | "status"
  | "answer"
  | "value"
  | "usage"
  | "costUsd"
  | "durationMs"
  | "finishedAt"
  | "error"
  | "tools"
  | "turns"
>;

export interface MadeAttempt extends Attempt {
  /** Whether the model or the harness failed. A spent budget or a breach would only happen again. */
  crashed: boolean;
}

/** An eval makes up to this many attempts at a run that crashes. */
const ATTEMPTS_PER_COMMAND = 3;
/** How long a request may take once a case's time is up. */
const OVERTIME_MS = 3000;
const REWATCH_MS = 5000;
const TIMED_OUT = new DOMException("the case's time is up", "TimeoutError");

/** Whether an error is one case's own. Any other would meet every case, and ends the batch. */
export function isCaseFault(error: unknown): error is OrkError {
  return isFailure(error) && error.kind !== "auth" &&
    !(error instanceof IgnoredSettingError);
}

/** It goes by the attempt's number, so that a restart buys no more of them. */
export function mayRetry({ scheduler }: Runner, { crashed }: MadeAttempt, number: number): boolean {
  return crashed && number % ATTEMPTS_PER_COMMAND !== 0 && scheduler.mayStart();
}

export async function attempt(
  runner: Runner,
  request: RunPlan & StartOptions & Script,
): Promise<MadeAttempt> {
  let hasReason = false;
  const conversation = new Conversation(request);
  const ended = await startAndFollow(runner, request, {
    conversation,
    onEvent(event): void {
      conversation.observe(event);
      if (event.type === "turn_end") hasReason = event.ending.reason !== undefined;
    },
  });
  const made = { ...ended, ...conversation.figures(ended) };
  runner.scheduler.recordCost(made);
  runner.scheduler.recordReply({ wasAnswered: made.status !== "unfinished" });
  // An ending has a reason of ork's unless the engine itself logged the failure.
  const crashed = made.status === "interrupted" ||
    (made.status === "error" && made.finishedAt !== null && !hasReason);
  return { ...await withOverrun(runner, made), crashed };
}

/** Whether it timed out, and the engine has not been seen to end it. */
export function isOverrun({ status, finishedAt }: Attempt): boolean {
  return status === "timeout" && finishedAt === null;
}

/** The attempt with all that an overrun came to cost, if the scheduler waits that long. */
export async function withOverrun<T extends Attempt>(runner: Runner, late: T): Promise<T> {
  if (!isOverrun(late)) return late;
  const { runs, scheduler } = runner;
  const ending = watchToEnd(runs, late.runId!).then((result) => {
    const { usage, costUsd, durationMs, finishedAt, tools } = attemptOf(result, late);
    scheduler.recordCost({ runId: late.runId, costUsd });
    return { ...late, ...costUsd !== null && { usage, costUsd }, durationMs, finishedAt, tools };
  }, () => late);
  const ended = await scheduler.holdOverrun(ending);
  runs.signal?.throwIfAborted();
  return ended ?? late;
}

/** It answers none of the run's calls. It rejects only if the run is gone, or the batch has ended. */
async function watchToEnd(runs: Runs, id: string): Promise<RunResult> {
  while (true) {
    try {
      return await (await runs.attach(id)).result();
    } catch (error) {
      if (hasStatus(error, 404)) throw error;
      await runs.clock.sleep(REWATCH_MS, runs.signal);
    }
  }
}

async function startAndFollow(
  runner: Runner,
  request: RunPlan & StartOptions,
  { conversation, onEvent }: { conversation: Conversation; onEvent(event: RunEvent): void },
): Promise<Attempt> {
  const { runs, timeoutMs } = runner;
  let run: Run | undefined;
  try {
    run = await runs.start({
      ...request,
      handlers: conversation.handlersLeft(request.handlers),
      plannedMessages: conversation.messages.length,
    });
    const ask: FollowOptions["ask"] = (call) => Promise.resolve(conversation.resultFor(call));
    for (let leftMs = timeoutMs;;) {
      const workedMs = await followInTime({ ...runner, timeoutMs: leftMs }, run, { onEvent, ask });
      const isLate = workedMs === undefined;
      const stopping = isLate &&
        await within(runs.clock, OVERTIME_MS, run.interrupt().then(() => true, () => false));
      const result = await run.snapshot();
      const next = result.status === "ok" ? conversation.next(run.id) : undefined;
      if (isOver(result) && !next) {
        return attemptOf(result, { status: result.status as Attempt["status"] });
      }
      if (isLate) {
        const error = `it was still working after ${timeoutMs / 1000}s` +
          (stopping ? "" : ", and could not be asked to stop");
        return attemptOf(result, { status: "timeout", error });
      }
      if (!next) {
        const error = conversation.explainWait(result.pending);
        return attemptOf(result, { status: "waiting", error });
      }
      leftMs &&= Math.max(1, leftMs - workedMs);
      await run.send(next);
    }
  } catch (error) {
    runs.signal?.throwIfAborted();
    if (!isCaseFault(error)) throw error;
    const unconfirmed = error instanceof UnconfirmedError ? error.run : undefined;
    const status = unconfirmed || isRetryable(error) ? "unfinished" : "error";
    const result = await (run ?? unconfirmed)?.snapshot();
    return attemptOf(result ?? { id: request.earlierRunId }, { status, error: error.message });
  }
}

function attemptOf(
  result: { [Field in keyof RunResult]?: RunResult[Field] | undefined },
  { status, error = result.error }: {
    status: Attempt["status"];
    error?: string | null | undefined;
  },
): Attempt {
  const { id = null, answer = null, usage = null, costUsd = null, finishedAt = null } = result;
  const durationMs = Date.parse(finishedAt ?? "") - Date.parse(result.workStartedAt ?? "");
  return {
    runId: id,
    status,
    answer: result.status && isOver({ status: result.status }) ? answer : null,
    value: result.value,
    usage,
    costUsd,
    durationMs: durationMs >= 0 ? durationMs : null,
    finishedAt,
    error: error ?? null,
    tools: result.tools ?? [],
  };
}

/**
 * Gives how long the run worked, or `undefined` if the time ran out. Time in the engine's queue is
 * free only where the engine confirms it.
 */
async function followInTime(
  { runs, timeoutMs, onNotice }: Runner,
  run: Run,
  { onEvent, ask }: Pick<FollowOptions, "ask"> & { onEvent(event: RunEvent): void },
): Promise<number | undefined> {
  let workingSince: number | undefined;
  while (true) {
    const deadline = new Deadline(runs.clock, timeoutMs, () => TIMED_OUT).arm();
    try {
      for await (const event of run.events({ signal: deadline.signal, ask })) {
        onEvent(event);
        if (event.type === "notice") onNotice(event);
        else if (event.type !== "user_message" && event.type !== "outcome_defined") {
          if (workingSince === undefined) deadline.arm();
          workingSince ??= runs.clock.now();
        }
      }
      return workingSince === undefined ? 0 : runs.clock.now() - workingSince;
    } catch (error) {
      if (error !== TIMED_OUT) throw error;
    } finally {
      deadline.disarm();
    }
    if (workingSince !== undefined) return undefined;
    // The run is queued, or has begun this very moment. Either way it gets its time.
    if (!await within(runs.clock, OVERTIME_MS, runs.info(run.id).catch(() => undefined))) {
      return undefined;
    }
  }
}
