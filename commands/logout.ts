import type { Cli } from "../lib/cli/cli.ts";
import { confirmIfProtected } from "../lib/cli/confirm.ts";
import {
  activeContext,
  changeConfig,
  requireContext,
} from "../lib/cli/connection/saved_contexts.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { quote } from "../lib/base/errors.ts";

export default function logout(cli: Cli): AnyCommand {
  return command({
    effect: "destroys",
    summary: "Forget a context's credential and admin key",
    details: "The context keeps its URL. The credential is not revoked on the engine.",
    section: "Set up",
    examples: ["ork logout", "ork logout --context prod"],
  }).action(async () => {
    const { context, messages } = cli;
    const saved = await activeContext(cli);
    if (saved?.credential || saved?.admin) {
      await confirmIfProtected(cli, { action: "forget the credential", context: saved });
      await changeConfig(cli, (config) => {
        config.set({ ...requireContext(config, saved.name), credential: undefined });
        config.setAdmin(saved.name, undefined);
      });
      await messages.note(`Logged out of context ${quote(saved.name)}.`);
    } else {
      await messages.note(
        saved ? `Context ${quote(saved.name)} has no credential.` : "Not logged in.",
      );
    }
    for (
      const variable of ["ORCA_API_KEY", "ORCA_ACCESS_TOKEN", "ORCA_ADMIN_KEY"].filter(context.env)
    ) {
      await messages.warn(`${variable} is still set, and will be used`);
    }
  });
}
