import type { Cli } from "../lib/cli/cli.ts";
import { treeAsJson } from "../lib/cli/parse/help/json.ts";
import { helpWidth, printHelp } from "../lib/cli/parse/help/terminal.ts";
import { completedWith } from "../lib/cli/parse/options.ts";
import type { Candidate } from "../lib/cli/parse/option.ts";
import { type AnyCommand, Argument } from "../lib/cli/parse/parser.ts";
import { command, CommandNode } from "../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../lib/cli/parse/command.ts";
import { unknownCommand } from "../lib/cli/parse/unknown_command.ts";

export function helpCommand(cli: Cli, root: CommandFactory): AnyCommand {
  async function nodeAt(words: readonly string[]): Promise<CommandNode> {
    let node = await CommandNode.root(cli, root);
    for (const word of words) {
      const child = await node.child(word);
      if (!child) throw await unknownCommand(node, word);
      node = child;
    }
    return node;
  }

  async function candidates(_cli: unknown, words: readonly string[]): Promise<Candidate[]> {
    const node = await nodeAt(words);
    const topics = Object.entries(node.spec.topics ?? {})
      .map(([value, { summary }]) => ({ value, description: summary }));
    return [...await node.offeredChildren(), ...topics];
  }

  return command({
    effect: "reads",
    summary: "Show help for a command or a topic",
    details: "With --json it describes the command and all those below it: their arguments, " +
      "their flags, and whether each reads, writes or destroys.",
    section: "Set up",
    examples: [
      "ork help agent create",
      "ork help exit-codes",
      "ork help --json agent sessions",
      "ork help skill > .claude/skills/ork/SKILL.md",
    ],
    prints: ["text", "json", "yaml"],
  })
    .addArgument(completedWith(new Argument("[command...]"), candidates))
    .action(async (words) => {
      const { output } = cli;
      const asText = output.format === "text";
      const [name, topic] = Object.entries((await nodeAt([])).spec.topics ?? {})
        .find(([name]) => name === words.join(" ")) ?? [];
      if (topic) {
        const text = await topic.text(helpWidth(cli));
        await (asText ? output.write(text) : output.print({ name, summary: topic.summary, text }));
      } else {
        const node = await nodeAt(words);
        await (asText ? printHelp(cli, node) : output.print(await treeAsJson(node)));
      }
    });
}
