import type { Command } from "../../lib/cli/parser.ts";
import { command, type CommandSpec } from "../../lib/cli/tree.ts";

/** Starts a command whose first argument is a connector. `words` follow `ork kafka-connect`. */
export function connectorCommand(words: string, spec: CommandSpec): Command<[string]> {
  return command({ examples: [`ork kafka-connect ${words} ledger`], ...spec })
    .argument("<connector>", "Name of the connector");
}
