// Following a run for a command: its transcript, its questions, and how the command ends.
import { ClosedPipeError, OrkError, SilentExit } from "../../base/errors.ts";
import {
  type FollowOptions,
  isOver,
  needsApproval,
  type Run,
  type RunEvent,
  type RunResult,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { handlerWords, howToAnswer, howToRejoin, orkCommand } from "./commands.ts";
import { pipedTranscript } from "./piped.ts";
import { canAsk, terminalAnswerer } from "./questions.ts";
import type { Transcript } from "./transcript.ts";

/** The transcript for `run` and `runs tail`: live on a terminal, and lines in a pipe. */
export async function runTranscript(
  cli: Cli,
  run: Run,
  { full = false }: { full?: boolean },
): Promise<Transcript> {
  return cli.output.forPeople
    ? new (await import("./live.ts")).LiveTranscript(cli, run, { full })
    : pipedTranscript(cli, run, { full });
}

export interface WatchOptions extends FollowOptions {
  transcript: Transcript;
  onEvents?(events: readonly RunEvent[]): void;
}

/** Shows the run until it is over, needs an answer that a script lacks, or the time is up. */
export async function watchRun(cli: Cli, run: Run, options: WatchOptions): Promise<RunResult> {
  const {
    transcript,
    onEvents,
    ask = canAsk(cli) ? terminalAnswerer(cli, transcript) : undefined,
  } = options;
  const waitForOthers = options.waitForOthers || canAsk(cli);
  let explainedBash = false;
  let result: RunResult | undefined;
  try {
    for await (
      const events of run.batches({ ...options, ask, waitForOthers, previews: transcript.previews })
    ) {
      // The follower's own events come alone.
      const [first] = events;
      onEvents?.(events);
      if (first?.type === "notice") await transcript.note(first.message);
      else if (first?.type !== "unanswered") await transcript.show(events);
      else if (waitForOthers) {
        await transcript.note(
          first.calls.flatMap((call) => howToAnswer(cli, run.session, call)).join("\n"),
        );
      }
      if (explainedBash || !events.some(isDisabledBash)) continue;
      explainedBash = true;
      await transcript.note(NO_BASH);
    }
    return result = await run.snapshot();
  } finally {
    await transcript.end(result && isOver(result) ? result : undefined);
  }
}

const NO_BASH =
  "This engine's sandbox is the in-memory one, which cannot run bash; the file tools " +
  "still work. `ork local start --help` says how to give a local engine another.";

// The turn goes on, and can end ok without having done its work.
function isDisabledBash(event: RunEvent): boolean {
  return event.type === "tool_result" && event.isError &&
    event.output.includes("bash disabled: InMemorySandboxRuntime");
}

/** `watchRun` for a command that ends with the run. It throws if the run is not over. */
export async function watchToEnd(cli: Cli, run: Run, options: WatchOptions): Promise<RunResult> {
  const { id } = run;
  const hints = howToRejoin(cli, id);
  const result = await watchRun(cli, run, options).catch(async (error: unknown) => {
    // Exit 0 would tell a script that the run succeeded.
    if (error instanceof ClosedPipeError) throw new SilentExit();
    if (error instanceof SilentExit) {
      await cli.messages.note([`Detached. Run ${id} continues.`, ...hints].join("\n  "));
    } else if (error instanceof OrkError) error.addHints(...hints);
    throw error;
  });
  if (isOver(result)) return result;
  const { status, pending, session } = result;
  if (status === "running" || options.waitForOthers || canAsk(cli)) {
    throw timedOut(cli, id, options);
  }
  throw new OrkError(`run ${id} is waiting for an answer`, {
    kind: "waiting",
    hints: [
      ...pending.flatMap((call) => howToAnswer(cli, session, call)),
      `Then follow it: ${orkCommand(cli, "runs", "tail", id, ...handlerWords(cli, pending))}`,
      ...pending.some(needsApproval)
        ? ["`ork runs approve` and `deny` answer too; --approve and --deny do so in advance."]
        : pending.some(({ hold }) => !hold)
        ? ["`ork runs answer` answers too; --tool NAME=COMMAND does so in advance."]
        : [],
    ],
  });
}

export function timedOut(cli: Cli, id: string, { timeoutMs = 0 }: FollowOptions): OrkError {
  const hints = howToRejoin(cli, id);
  return new OrkError(`timed out after ${timeoutMs / 1000}s; run ${id} continues`, { hints });
}

const ENDINGS: Partial<Record<RunResult["status"], string>> = {
  cancelled: "was cancelled",
  interrupted: "was interrupted: it was archived or deleted, or the engine lost its turn",
};

export function requireOk({ id, status, error }: RunResult): void {
  if (status === "ok") return;
  if (status === "unmet") throw new OrkError(`run ${id} ended, but ${error}`, { kind: "unmet" });
  throw new OrkError(
    `run ${id} ${ENDINGS[status] ?? "ended with an error"}${error ? `: ${error}` : ""}`,
  );
}
