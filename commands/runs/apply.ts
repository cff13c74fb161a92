import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { fileOption } from "../../lib/cli/resource/long_values.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { patchOption, withOutputs } from "../../lib/cli/runs/outputs.ts";

export default function apply(cli: Cli): AnyCommand {
  return command({
    summary: "Merge a run's changes into the folder that it was sent",
    effect: "writes",
    details:
      "Your own edits since then are kept. On a conflict it writes nothing, names the files " +
      "and exits 1. It brings only what is new since the last apply. For a repository, or on " +
      "another machine, run it at the top of your copy.",
    examples: ["ork runs apply --dry-run", "ork runs apply ses_4D8N2VQ7KX1M5TRB9CZH --merge"],
    prints: ["text", "json", "yaml"],
  })
    .addArgument(runArgument())
    .addOption(booleanOption("--dry-run", "Only list what would change"))
    .addOption(booleanOption("--merge", "Go ahead despite conflicts, and write conflict markers"))
    .addOption(booleanOption("--all", "Also bring what an earlier apply has brought"))
    .addOption(patchOption())
    .addOption(fileOption("--dir <path>", "The folder to change, if not the one that was sent"))
    .action(async (given, { dryRun, merge, all, dir, patch: number }) => {
      const { applyAndReport, readPatch } = await import("../../lib/cli/runs/patch.ts");
      await withOutputs(
        cli,
        { runId: await chooseRun(cli, given) },
        async (outputs) =>
          applyAndReport(cli, await readPatch(cli, outputs, { dir, number }), {
            dryRun,
            merge,
            all,
            dir,
            number,
            print: ({ folders, files }, lines) =>
              cli.output.print({ folders, files, dryRun: dryRun ?? false }, {
                piped: "layout",
                layout: () => lines.map((line) => ({ line })),
              }),
          }),
      );
    });
}
