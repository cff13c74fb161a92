import { quote } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirmIfProtected } from "../../lib/cli/confirm.ts";
import { activeContext, changeConfig } from "../../lib/cli/connection/saved_contexts.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { command } from "../../lib/cli/parse/tree.ts";

export default function logout(cli: Cli): AnyCommand {
  return command({
    effect: "destroys",
    summary: "Forget a context's admin key",
    details: "The context keeps its workspace credential. The key is not revoked on the engine.",
    examples: ["ork admin logout"],
  }).action(async () => {
    const context = await activeContext(cli);
    if (context?.admin) {
      await confirmIfProtected(cli, { action: "forget the admin key", context });
      await changeConfig(cli, (config) => config.setAdmin(context.name, undefined));
      await cli.messages.note(`Forgot the admin key of context ${quote(context.name)}.`);
    } else await cli.messages.note("No admin key is saved.");
    if (cli.context.env("ORCA_ADMIN_KEY")) {
      await cli.messages.warn("ORCA_ADMIN_KEY is still set, and will be used");
    }
  });
}
