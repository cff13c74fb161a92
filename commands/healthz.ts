import type { AnyCommand } from "../lib/cli/parser.ts";
import { group } from "../lib/cli/tree.ts";

export default function placeholder(): AnyCommand {
  return group({ summary: "Not built yet", section: "Inspect the server", subcommands: {} });
}
