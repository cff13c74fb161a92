import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import type { Cancellation } from "../../lib/runs/mod.ts";

export default function cancel(cli: Cli): AnyCommand {
  return command({
    summary: "Ask the engine to cancel a run",
    effect: "writes",
    details: "The engine may finish the current turn first, tool calls included. A run that is " +
      "waiting for an answer is cancelled at once.",
    examples: ["ork runs cancel", "ork runs cancel ses_4D8N2VQ7KX1M5TRB9CZH"],
    prints: true,
  })
    .addArgument(runArgument())
    .action(async (given) => {
      const id = await chooseRun(cli, given, { status: "running" });
      const result = await (await runsFor(cli)).cancel(id);
      await cli.output.print(result, {
        piped: "layout",
        layout: () => [{ line: describe(result) }],
      });
      if (result.cancelled && result.status === "running") {
        await cli.messages.note(
          "The engine may finish the current turn first, tool calls included.",
        );
      }
    });
}

function describe({ id, cancelled, status }: Cancellation): string {
  if (cancelled) {
    return status === "running" ? `Cancel requested for run ${id}.` : `Cancelled run ${id}.`;
  }
  const why = status === "running" ? "has not started" : `has already finished: ${status}`;
  return `Run ${id} ${why}. Nothing to cancel.`;
}
