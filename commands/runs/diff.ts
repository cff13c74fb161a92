import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { fileOption } from "../../lib/cli/resource/long_values.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { mayPrompt, runsFor } from "../../lib/cli/runs/connect.ts";
import { patchOption, withOutputs } from "../../lib/cli/runs/outputs.ts";
import { recentRun, WITH_CODE } from "../../lib/cli/runs/recent.ts";

export default function diff(cli: Cli): AnyCommand {
  return command({
    summary: "Show what a run changed in the code that it was sent",
    effect: "reads",
    details: "It prints a patch that `git apply` takes, with paths from the top of the folder's " +
      "Git repository, if it is in one. In a pipe, the default is the last run that was sent " +
      "code from this folder. --json gives the figures of --stat.",
    examples: ["ork runs diff --stat", "ork runs diff ses_4D8N2VQ7KX1M5TRB9CZH | git apply"],
    prints: ["text", "json", "yaml"],
  })
    .addArgument(runArgument())
    .addOption(booleanOption("--stat", "Only list the files, with their lines added and removed"))
    .addOption(patchOption())
    .addOption(fileOption("--dir <path>", "A folder that holds the files as they were sent"))
    .action(async (given, { stat, dir, patch: number }) => {
      const { readPatch, showPatch } = await import("../../lib/cli/runs/patch.ts");
      await withOutputs(
        cli,
        { runId: await chooseRun(cli, given ?? await latestWithCode(cli)) },
        async (outputs) => showPatch(cli, await readPatch(cli, outputs, { dir, number }), { stat }),
      );
    });
}

/** For a pipe, where no run can be picked. */
async function latestWithCode(cli: Cli): Promise<string | undefined> {
  const id = mayPrompt(cli) ? undefined : await recentRun(cli, await runsFor(cli), WITH_CODE);
  if (id) await cli.messages.note(`The patch of run ${id}`);
  return id;
}
