// One run of a batch, started or resumed, and followed to its end.
import { isRetryable } from "../api/retry.ts";
import { OrkError, SilentExit } from "../base/errors.ts";
import {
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
import type { CaseResult } from "./result.ts";

/** What all the runs of a batch share. */
export interface Runner {
  runs: Runs;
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
>;

/** How long a request may take once a case's time is up. */
const OVERTIME_MS = 3000;
const TIMED_OUT = new DOMException("the case's time is up", "TimeoutError");

/** Whether an error is one case's own. Any other would meet every case, and ends the batch. */
export function isCaseFault(error: unknown): error is OrkError {
  return error instanceof OrkError && !(error instanceof SilentExit) && error.kind !== "auth" &&
    !(error instanceof IgnoredSettingError);
}

export async function attempt(runner: Runner, request: RunPlan & StartOptions): Promise<Attempt> {
  const { runs, timeoutMs } = runner;
  let run: Run | undefined;
  try {
    run = await runs.start(request);
    const isLate = await followInTime(runner, run);
    const stopping = isLate &&
      await within(runs.clock, OVERTIME_MS, run.interrupt().then(() => true, () => false));
    const result = await run.snapshot();
    if (isOver(result)) return attemptOf(result, { status: result.status as Attempt["status"] });
    if (isLate) {
      const error = `it was still working after ${timeoutMs / 1000}s` +
        (stopping ? "" : ", and could not be asked to stop");
      return attemptOf(result, { status: "timeout", error });
    }
    const names = [...new Set(result.pending.map(({ name = "a tool" }) => name))].join(", ");
    return attemptOf(result, {
      status: "waiting",
      error: `it needs an answer to its call of ${names}`,
    });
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
  { status, error = result.error }: { status: Attempt["status"]; error?: string | undefined },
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

/** Gives whether the time ran out. Time in the engine's queue is free only where the engine confirms it. */
async function followInTime({ runs, timeoutMs, onNotice }: Runner, run: Run): Promise<boolean> {
  let isWorking = false;
  while (true) {
    const deadline = new Deadline(runs.clock, timeoutMs, () => TIMED_OUT).arm();
    try {
      for await (const event of run.events({ signal: deadline.signal })) {
        if (event.type === "notice") onNotice(event);
        else if (!isWorking && event.type !== "user_message" && event.type !== "outcome_defined") {
          isWorking = true;
          deadline.arm();
        }
      }
      return false;
    } catch (error) {
      if (error !== TIMED_OUT) throw error;
    } finally {
      deadline.disarm();
    }
    if (isWorking) return true;
    // The run is queued, or has begun this very moment. Either way it gets its time.
    if (!await within(runs.clock, OVERTIME_MS, runs.info(run.id).catch(() => undefined))) {
      return true;
    }
  }
}
