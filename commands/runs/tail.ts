import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import {
  fullOption,
  givesAnswers,
  timeoutOption,
  type ToolFlags,
  toolOptions,
} from "../../lib/cli/runs/options.ts";
import { readTools } from "../../lib/cli/runs/tools.ts";
import { canAsk } from "../../lib/cli/transcript/questions.ts";
import { requireOk, runTranscript, timedOut, watchToEnd } from "../../lib/cli/transcript/watch.ts";
import { within } from "../../lib/system/clock.ts";

const DETAILS =
  `It exits 0 if the run ends ok, 7 if it missed its rubric or schema, and 1 otherwise. Ctrl-C only detaches.

When a call needs an answer, a terminal asks. A script waits for someone else to answer it, unless \
it was given answers of its own and has none for that call; then it exits 5.`;

type Flags = ToolFlags & { timeout?: number; full?: boolean };

export default function tail(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Replay a run and follow it to its end",
    effect: "writes",
    details: DETAILS,
    examples: ["ork runs tail", "ork runs tail ses_4D8N2VQ7KX1M5TRB9CZH --approve read --json"],
    prints: ["text", "json", "ndjson"],
  }).addArgument(runArgument()).addOption(timeoutOption()).addOption(fullOption());
  return withOptions(chain, toolOptions()).action(async (given, flags: Flags) => {
    const hasAnswers = givesAnswers(flags);
    const wanted = await readTools(cli, flags);
    const id = await chooseRun(cli, given);
    const { timeout: timeoutMs } = flags;
    const { clock } = cli.context;
    const attaching = (await runsFor(cli)).attach(id, {
      settings: hasAnswers || canAsk(cli) ? wanted : undefined,
    });
    const run = await (timeoutMs ? within(clock, timeoutMs, attaching) : attaching);
    if (!run) throw timedOut(cli, id, { timeoutMs });
    const transcript = await runTranscript(cli, run, flags);
    const waitForOthers = !hasAnswers;
    const result = await watchToEnd(cli, run, { transcript, waitForOthers, timeoutMs });
    // Whoever rejoins a `run --apply` has to learn that its changes are still to be applied.
    if (run.hasMounts) {
      const { handOver } = await import("../../lib/cli/runs/handover.ts");
      await handOver(cli, run, { succeeded: result.status === "ok", mayHaveFiles: false });
    }
    requireOk(result);
  });
}
