import { booleanOption } from "../lib/cli/options.ts";
import type { AnyCommand } from "../lib/cli/parser.ts";
import { group, lazy } from "../lib/cli/tree.ts";

export default function root(): AnyCommand {
  return group({
    summary: "Manage and interact with resources in Orca Agent Engine",
    examples: ["ork agent list"],
    subcommands: {
      // Run agents

      // Manage resources
      "agent|agents": lazy(() => import("./agent/mod.ts")),

      // Hosted distribution

      // Set up

      // Inspect the server

      // More
      help: async (cli) => (await import("./help.ts")).helpCommand(cli, root),
    },
  }).addOption(booleanOption("-v, --version", "Show the version of ork"));
}
