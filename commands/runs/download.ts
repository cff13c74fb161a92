import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { fileOption } from "../../lib/cli/resource/long_values.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import { saveOutputs } from "../../lib/cli/runs/outputs.ts";
import { isOver, outputsDueInMs } from "../../lib/runs/mod.ts";

export default function download(cli: Cli): AnyCommand {
  return command({
    summary: "Save the files that a run wrote",
    effect: "writes",
    details:
      "It saves the newest file of each name, in place of any that is there, and prints their " +
      "paths. Just after a turn it waits a few seconds, since files are listed late.",
    examples: ["ork runs download", "ork runs download ses_4D8N2VQ7KX1M5TRB9CZH --output-dir out/"],
    prints: true,
  })
    .addArgument(runArgument())
    .addOption(
      fileOption(
        "--output-dir <dir>",
        "Where to save them (default: a folder named after the run)",
      ),
    )
    .action(async (given, { outputDir }) => {
      const runs = await runsFor(cli);
      const run = await runs.info(await chooseRun(cli, given));
      const { id: runId } = run;
      if (!isOver(run)) await cli.messages.warn(`run ${runId} is under way, so it may write more`);
      const waitMs = isOver(run) ? outputsDueInMs(runs, run.finishedAt) : 0;
      // The agent chooses the names, and in the current folder they could replace the user's own.
      const directory = outputDir ?? runId.replace(/[^\w-]/g, "_");
      const saved = await saveOutputs(cli, { runId, directory, waitMs });
      await cli.output.print(saved, {
        piped: "layout",
        layout: () => saved.map(({ path }) => ({ line: path })),
      });
    });
}
