import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import { openStack } from "../../lib/cli/connection/local_stack.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { savedContextOf } from "../../lib/local/saved_context.ts";
import { hasVolumes, resetStack } from "../../lib/local/teardown.ts";
import { dataDirOption, NOT_INITIALIZED } from "./data_dir.ts";

export default function reset(cli: Cli): AnyCommand {
  return command({
    effect: "destroys",
    summary: "Stop the stack and delete all of its data",
    details: "This deletes the volumes, with every agent, session and file in them, then the " +
      "keys, ork's other files in the data directory, and the stack's context.",
    examples: ["ork local reset", "ork local reset --yes --data-dir scratch-stack"],
  })
    .addOption(dataDirOption())
    .action(async ({ dataDir }) => {
      const stack = await openStack(cli, dataDir);
      if (!await stack.directory.isInitialized() && !await hasVolumes(stack)) {
        return await cli.output.line(NOT_INITIALIZED);
      }
      await confirm(cli, {
        action: `delete all data and keys of the stack in ${stack.directory.path}`,
        context: await savedContextOf(stack) ?? null,
      });
      await resetStack(stack);
      await cli.messages.note("Deleted the local stack and its data.");
    });
}
