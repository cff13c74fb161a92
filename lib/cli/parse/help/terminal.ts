import type { Cli } from "../../cli.ts";
import { globalOptions } from "../global_options.ts";
import type { CommandNode } from "../tree.ts";
import { indented, prose, termList } from "./layout.ts";
import { flagItems, type HelpItem, helpPage } from "./page.ts";

const WIDEST_HELP = 100;

export function helpWidth(cli: Cli): number {
  return Math.min(cli.context.stdout.columns(), WIDEST_HELP);
}

export async function printHelp(cli: Cli, node: CommandNode): Promise<void> {
  const page = await helpPage(node);
  const width = helpWidth(cli);
  const section = (heading: string, body: string): string =>
    body && `${cli.output.style.bold(heading.toUpperCase())}\n${body}`;
  const flagList = (flags: HelpItem[]): string =>
    termList(flags.map(([term, text]) => [term.replace(/^--/, "    --"), text]), width);
  const topics = page.topics.map(([name, text]) => [`help ${name}`, text] as const);
  const isFolded = (heading: string): boolean =>
    node.spec.foldedSections?.includes(heading) ?? false;
  const names = (items: HelpItem[]): string =>
    indented([prose(items.map(([name]) => name).join(", "), width - 2)]);
  const commands = [...page.commands];
  const isRoot = node.path.length === 1;

  const blocks = [
    prose(`${page.summary}.`, width),
    prose(page.details ?? "", width),
    isRoot ? section("Everyday jobs", indented(page.examples)) : "",
    section("Usage", indented(page.usage)),
    section("Aliases", indented([page.aliases.join(", ")])),
    ...commands.filter(([heading]) => !isFolded(heading))
      .map(([heading, items]) => section(heading, termList(items, width))),
    ...commands.filter(([heading]) => isFolded(heading))
      .map(([heading, items]) => section(heading, names(items))),
    section("Help topics", termList(topics, width)),
    section("Arguments", termList(page.arguments, width)),
    ...[...page.flags].map(([heading, items]) => section(heading, flagList(items))),
    section("Global flags", flagList(flagItems(globalOptions()))),
    isRoot ? "" : section("Examples", indented(page.examples)),
  ];
  await cli.output.write(`${blocks.filter(Boolean).join("\n\n")}\n`);
}
