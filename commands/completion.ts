import type { AnyCommand } from "../lib/cli/parser.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { type CommandFactory, group } from "../lib/cli/tree.ts";

export default function placeholder(): AnyCommand {
  return group({ summary: "Not built yet", section: "Set up", subcommands: {} });
}

export function completeCommand(_cli: Cli, _root: CommandFactory): AnyCommand {
  return group({ summary: "Not built yet", hidden: true, subcommands: {} });
}
