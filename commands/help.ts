import { unknownCommand } from "../lib/cli/argv.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { printHelp } from "../lib/cli/help.ts";
import type { AnyCommand } from "../lib/cli/parser.ts";
import { command, type CommandFactory, CommandNode } from "../lib/cli/tree.ts";

export function helpCommand(cli: Cli, root: CommandFactory): AnyCommand {
  return command({
    summary: "Show help for a command",
    section: "More",
    examples: ["ork help agent create"],
  })
    .argument("[command...]")
    .action(async (words) => {
      let node = await CommandNode.root(cli, root);
      for (const word of words) {
        const child = await node.child(word);
        if (!child) throw unknownCommand(node, word);
        node = child;
      }
      await printHelp(cli, node);
    });
}
