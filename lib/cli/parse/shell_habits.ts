// A shell turns `--file *.csv` into several words before ork sees it, and leaves the `~` of
// `--file=~/a.csv` as it is. The words alone decide what such a line means. The folder is read
// only to refuse an unquoted `--deny *`, and to warn of a file that became an argument.
import { dirname, extname, resolve } from "node:path";
import { quote, UsageError } from "../../base/errors.ts";
import { entriesOf } from "../../system/directories.ts";
import type { Cli } from "../cli.ts";
import type { AnyArgument } from "./argument.ts";
import type { Occurrence, SplitArguments } from "./argv.ts";

/** The command line with each file of a pattern given to its flag, and `~/` expanded. */
export async function asMeant(
  cli: Cli,
  split: SplitArguments,
  declared: readonly AnyArgument[],
): Promise<SplitArguments> {
  const { positionals } = split;
  const flags: Occurrence[] = [];
  const taken = new Set<number>();
  for (const flag of split.flags) {
    const { option, value, followers } = flag;
    const words = followers.map((index) => positionals[index] ?? "");
    if (option.takesStar && !flag.attached) await refuseExpandedStar(cli, flag, words);
    if (option.completion !== "files") {
      flags.push(flag);
      continue;
    }
    const missing = declared.length - ((followers[0] ?? 0) - taken.size);
    // A command whose own arguments are files has the better claim to them.
    const claimed = declared.some(({ completion, variadic }) =>
      completion === "files" && (variadic || missing > 0)
    );
    const count = claimed ? 0 : countFiles(flag, { words, positionals, declared, missing });
    if (count > 0 && !option.repeatable) {
      throw new UsageError(`${option.long} takes one file, but got ${count + 1}`, {
        hints: [
          "Run the command once for each file. If the next word is no file, put -- before it.",
        ],
      });
    }
    if (!claimed && option.repeatable) await warnOfFileAsArgument(cli, flag, words[count]);
    for (const index of followers.slice(0, count)) taken.add(index);
    for (const path of [value, ...words.slice(0, count)]) {
      flags.push({ ...flag, value: withHome(cli, path), followers: followers.slice(count) });
    }
  }
  await warnOfReplacedFiles(cli, flags);
  return { ...split, flags, positionals: positionals.filter((_, at) => !taken.has(at)) };
}

interface Surroundings {
  /** The positionals that directly follow the flag. */
  words: readonly string[];
  positionals: readonly string[];
  declared: readonly AnyArgument[];
  /** How many of the declared arguments have no value before the flag. */
  missing: number;
}

/** How many of the words after a file's name are further files of the same pattern. */
function countFiles(
  { option, value, followers }: Occurrence,
  { words, positionals, declared, missing }: Surroundings,
): number {
  // No pattern gives these.
  if (value === "" || value === "-") return 0;
  const takesText = declared.at(-1)?.variadic ?? false;
  if (option.repeatable && missing <= 0 && !takesText) return countLeading(words, isNotStdin);

  // A last word that holds a space was quoted, so it is the whole prompt, or an agent's name.
  const quoted = /\s/.test(positionals.at(-1) ?? "") && (missing > 0 || !option.repeatable);
  const endsLine = followers.at(-1) === positionals.length - 1;
  const candidates = quoted && endsLine ? words.slice(0, -1) : words;
  const alike = countLeading(candidates, (word) => areAlike(value, word));
  if (!option.repeatable || (missing > 0 && !quoted)) return alike;

  // No argument needs these words. They are files, unless they read as text: `a.ts for bugs`.
  const spare = candidates.slice(0, Math.max(0, candidates.length - Math.max(0, missing - 1)));
  const isText = looksLikePath(value) && !spare.some(looksLikePath);
  return Math.max(alike, isText ? 0 : countLeading(spare, isNotStdin));
}

function countLeading(words: readonly string[], test: (word: string) => boolean): number {
  const index = words.findIndex((word) => !test(word));
  return index < 0 ? words.length : index;
}

function isNotStdin(word: string): boolean {
  return word !== "-";
}

function looksLikePath(word: string): boolean {
  return /^\S*(\/|\.\w+$)/.test(word);
}

/** Whether one pattern could have given both, as `*.csv`, `src/*` or a star and a slash does. */
function areAlike(first: string, second: string): boolean {
  return (first.endsWith("/") && second.endsWith("/")) ||
    (extname(first) !== "" && extname(first) === extname(second)) ||
    (dirname(first) !== "." && dirname(first) === dirname(second));
}

/** File names look like tool names, so only the folder's listing shows that `*` was expanded. */
async function refuseExpandedStar(
  cli: Cli,
  { option: { long }, value }: Occurrence,
  words: readonly string[],
): Promise<void> {
  const names = await entriesOf(cli.context.cwd()).catch((): string[] => []);
  if (value === "*" || !names.includes(value)) return;
  // A name that starts with a dash is parsed as a flag, which also ends the flag's followers.
  const cutShort = names.some((name) => name.startsWith("-"));
  const given = new Set([value, ...words]);
  if (!cutShort && !names.every((name) => name.startsWith(".") || given.has(name))) return;
  throw new UsageError(`${long} got the names of this folder's files`, {
    hints: [`The shell expands a bare *. Write ${long} '*', or ${long}=NAME for one tool.`],
  });
}

function withHome(cli: Cli, path: string): string {
  const home = cli.context.env("HOME");
  return home && path.startsWith("~/") ? home + path.slice(1) : path;
}

async function warnOfFileAsArgument(
  cli: Cli,
  { option }: Occurrence,
  word: string | undefined,
): Promise<void> {
  if (!word || word === "-") return;
  // The word may be any text, so whatever the file system refuses is simply not a file.
  const found = await Deno.stat(resolve(cli.context.cwd(), word)).catch(() => undefined);
  if (!found?.isFile) return;
  await cli.messages.warn(
    `${quote(word)} is read as an argument; to pass it as a file, put ${option.long} before it`,
  );
}

/** The last value of any flag wins, but whoever names two files expects both to be read. */
async function warnOfReplacedFiles(cli: Cli, flags: readonly Occurrence[]): Promise<void> {
  const files = flags.filter(({ option, value }) =>
    option.completion === "files" && !option.repeatable && value.trim() !== ""
  );
  for (const [{ long }, given] of Map.groupBy(files, ({ option }) => option)) {
    const dropped = given.find(({ value }) => value !== given.at(-1)?.value);
    if (dropped) {
      await cli.messages.warn(`${long} takes one file: ${quote(dropped.value)} is ignored`);
    }
  }
}
