// The grammar of the Go `ork`: flags stand anywhere, before the command words or after them.
import { UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { globalOptions } from "./global_options.ts";
import { outputOptions } from "../output/formats.ts";
import type { AnyOption } from "./option.ts";
import type { CommandNode } from "./tree.ts";

/** Follows the command words. `rest` is everything else, in order. */
export async function findCommand(
  root: CommandNode,
  argv: readonly string[],
): Promise<{ node: CommandNode; rest: string[] }> {
  const anywhere = [...globalOptions(), ...outputOptions(true)];
  const before: string[] = [];
  let node = root;
  let index = 0;
  for (; index < argv.length && node.spec.subcommands; index++) {
    const word = argv[index] as string;
    if (word === "--") break;
    const options = [...node.command.options, ...anywhere];
    if (isFlag(word, options)) {
      // A flag of a command further down is not known yet, and is taken to have a value.
      const option = findOption(options, word);
      const valueFollows = /^(--[^=]+|-.)$/.test(word) && option?.type !== "boolean";
      before.push(...argv.slice(index, valueFollows ? ++index + 1 : index + 1));
      continue;
    }
    const child = await node.child(word);
    if (!child) break;
    node = child;
  }
  return { node, rest: [...before, ...argv.slice(index)] };
}

/** One appearance of a flag on a command line. */
export interface Occurrence {
  option: AnyOption;
  value: string;
  /** Whether the value shares a word with the flag, as in `--flag=value`. */
  attached: boolean;
  /** The indexes of the positionals that directly follow it. */
  followers: number[];
}

export interface SplitArguments {
  flags: Occurrence[];
  positionals: string[];
  /** The first unknown flag or missing value. Help is still given when there is one. */
  problem: UsageError | undefined;
  /** The flag that ends the line without its value. */
  awaitingValue: AnyOption | undefined;
}

export function splitArguments(
  words: readonly string[],
  options: readonly AnyOption[],
): SplitArguments {
  const split: SplitArguments = {
    flags: [],
    positionals: [],
    problem: undefined,
    awaitingValue: undefined,
  };
  const queue = words.toReversed();
  for (let word = queue.pop(); word !== undefined; word = queue.pop()) {
    if (word === "--") return { ...split, positionals: split.positionals.concat(queue.reverse()) };
    if (!isFlag(word, options)) {
      split.problem ??= typesetFlag(word, options);
      split.flags.at(-1)?.followers.push(split.positionals.length);
      split.positionals.push(word);
      continue;
    }
    const { name, attached } = partsOf(word);
    const option = findOption(options, name);
    if (!option || lacksDash(word, options)) {
      split.problem ??= unknownFlag(word, options);
      // The next word may be its value, which must not be reported as an unknown command.
      if (!word.includes("=") && !queue.at(-1)?.startsWith("-")) queue.pop();
      continue;
    }
    const value = attached ?? (option.type === "boolean" ? "true" : queue.pop());
    if (value !== undefined) {
      split.flags.push({ option, value, attached: attached !== undefined, followers: [] });
    } else {
      split.awaitingValue = option;
      split.problem ??= new UsageError(`${option.long} needs a value`);
    }
  }
  return split;
}

/** `--name=value`, `-n=value` or `-nvalue`. */
function partsOf(word: string): { name: string; attached: string | undefined } {
  const name = /^(--[^=]*|-.)/su.exec(word)?.[0] ?? word;
  return { name, attached: word === name ? undefined : word.slice(name.length).replace(/^=/, "") };
}

/**
 * What cannot be a flag is text: `- an item`, `-5`, `--- a/file`, and a sentence that starts with a
 * dash. Flags that were quoted into one word by mistake still count, and so are refused: read as a
 * prompt, `"--deny bash"` would deny nothing.
 */
function isFlag(word: string, options: readonly AnyOption[]): boolean {
  if (!/^(-[a-z]|--+[a-z\d])/i.test(word)) return false;
  const pieces = word.trim().split(/\s+/);
  if (pieces.length <= 2 || /^\S+=/.test(word)) return true;
  const short = findOption(options, word.slice(0, 2));
  if (short && short.type === "string" && !short.choices) return true;
  return pieces.some((piece) => findOption(options, piece.replace(/=.*/, "")));
}

/** `-output=json`, which would otherwise be `-o` with the value `utput=json`. */
function lacksDash(word: string, options: readonly AnyOption[]): boolean {
  return findOption(options, `-${word.replace(/=.*/s, "")}`) !== undefined;
}

export function findOption(options: readonly AnyOption[], name: string): AnyOption | undefined {
  return options.find(({ long, short }) => long === name || short === name);
}

/** A word processor turns `--` into a long dash. Sent as a prompt, `—deny bash` would deny nothing. */
function typesetFlag(word: string, options: readonly AnyOption[]): UsageError | undefined {
  const name = /^-?[\u2010-\u2015\u2212]+-?([a-z][a-z-]*)/.exec(word)?.[1];
  const option = name && findOption(options, `--${name}`);
  if (!option) return undefined;
  return new UsageError(`${option.long} is written with a typographic dash`, {
    hints: ["Type two plain hyphens. To pass it as text, put -- before it."],
  });
}

// Only the name is repeated: the value of a mistyped flag may be a secret.
function unknownFlag(word: string, options: readonly AnyOption[]): UsageError {
  const name = typedName(word, options);
  const asText = /\s/.test(word) ? ["To pass it as text, put -- before it."] : [];
  if (findOption(options, name)) {
    const how = /\s/.test(word) ? "as separate words" : `as ${name} VALUE or ${name}=VALUE`;
    return new UsageError(`${name} is joined to what follows it`, {
      hints: [`Give a flag and its value ${how}.`, ...asText],
    });
  }
  const known = options.filter(({ hidden }) => !hidden).map(({ long }) => long.slice(2));
  const near = nearMatches(name.replace(/^-+/, ""), known).map((match) => `--${match}`);
  return new UsageError(`unknown flag ${name}`, { hints: [...didYouMean(near), ...asText] });
}

/** The start of an unknown flag, up to where a value may begin. */
function typedName(word: string, options: readonly AnyOption[]): string {
  if (!word.startsWith("--") && !lacksDash(word, options)) return word.slice(0, 2);
  const name = /^[\w-]*/.exec(word)?.[0] ?? "";
  // More lower-case words after a known flag are a mistyped name. Anything else is its value.
  const joined = options.map(({ long }) => long)
    .filter((long) => name.startsWith(long) && /[^a-z-]/.test(name.slice(long.length)));
  return joined.sort().at(-1) ?? name;
}
