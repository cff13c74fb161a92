// The command tree as JSON. Programs read it, so a field can be added but never changed.
import type { JsonObject } from "../../../base/json.ts";
import { globalOptions } from "../global_options.ts";
import type { AnyOption, Completion } from "../option.ts";
import type { CommandNode } from "../tree.ts";
import { defaultText, helpPage } from "./page.ts";

/** `node` and all below it, with what holds for every command stated once. */
export async function treeAsJson(node: CommandNode): Promise<JsonObject> {
  const { topics } = node.spec;
  return {
    ...await commandAsJson(node),
    globalFlags: flagsAsJson(globalOptions()),
    ...topics &&
      { topics: Object.entries(topics).map(([name, { summary }]) => ({ name, summary })) },
  };
}

async function commandAsJson(node: CommandNode): Promise<JsonObject> {
  const { command, spec } = node;
  return {
    name: node.name,
    path: node.path.join(" "),
    aliases: [...node.aliases],
    summary: spec.summary,
    details: spec.details ?? null,
    usage: (await helpPage(node)).usage,
    effect: spec.effect ?? null,
    arguments: command.arguments.map(({ name, description, required, variadic, completion }) => ({
      name,
      description,
      required,
      variadic,
      suggestions: fixedWords(completion),
    })),
    flags: flagsAsJson(command.options),
    examples: [...spec.examples ?? []],
    commands: await Promise.all((await node.visibleChildren()).map(commandAsJson)),
  };
}

function flagsAsJson(options: readonly AnyOption[]): JsonObject[] {
  const refuses = (one: AnyOption, other: AnyOption): boolean =>
    one.conflictsWith.includes(other.attributeName());
  return options.filter(({ hidden }) => !hidden).map((option) => ({
    name: option.long,
    short: option.short ?? null,
    type: option.type,
    description: option.description,
    required: option.required,
    repeatable: option.repeatable,
    default: option.defaultValue === undefined ? null : defaultText(option),
    choices: fixedWords(option.choices),
    suggestions: option.choices ? null : fixedWords(option.completion),
    conflicts: options.filter((other) => refuses(option, other) || refuses(other, option))
      .map(({ long }) => long),
    heading: option.heading ?? null,
  }));
}

function fixedWords(completion: Completion | undefined): string[] | null {
  return Array.isArray(completion) ? [...completion] : null;
}
