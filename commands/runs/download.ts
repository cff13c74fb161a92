import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { fileOption } from "../../lib/cli/resource/long_values.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { saveOutputs, withOutputs } from "../../lib/cli/runs/outputs.ts";

export default function download(cli: Cli): AnyCommand {
  return command({
    summary: "Save the files that a run wrote",
    effect: "writes",
    details:
      "It saves the newest version of each file, and prints their paths. It replaces a file only " +
      "if ork saved or sent it and it is unchanged. Just after a turn it waits, since files are " +
      "listed late.",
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
    .addOption(booleanOption("--force", "Replace any file of the same name"))
    .action(async (given, { outputDir, force }) => {
      const saved = await withOutputs(cli, { runId: await chooseRun(cli, given) }, (outputs) => {
        // The agent chooses the names, and in the current folder they could mix with the user's own.
        const directory = outputDir ?? outputs.runId.replace(/[^\w-]/g, "_");
        return saveOutputs(cli, outputs, { directory, force });
      });
      await cli.output.print(saved, {
        piped: "layout",
        layout: () => saved.map(({ path }) => ({ line: path })),
      });
    });
}
