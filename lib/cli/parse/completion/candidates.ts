// What may come next on a command line.
import type { Collection } from "../../../api/collections.ts";
import { isLive } from "../../../api/names.ts";
import { LARGEST_PAGE, pages, rowsIn } from "../../../api/paging.ts";
import { ownerOf } from "../../../api/temporary.ts";
import { asObject, asText, type Json } from "../../../base/json.ts";
import { safeLine } from "../../../base/text.ts";
import { findCommand, findOption, type SplitArguments, splitArguments } from "../argv.ts";
import type { Cli } from "../../cli.ts";
import { globalOptions } from "../global_options.ts";
import type { GlobalFlags } from "../../invocation.ts";
import { Interrupts } from "../../../system/interrupts.ts";
import type { AnyOption, Candidate, Completion } from "../option.ts";
import type { CommandNode } from "../tree.ts";

/** How long a key press may wait for the engine. */
const LOOK_UP_MS = 1500;

/**
 * The candidates for the last of `words`. After `--flag=` they are values alone. Nothing is said
 * about a failure, since it would be drawn through the line that is being typed.
 */
export async function complete(
  cli: Cli,
  root: CommandNode,
  words: readonly string[],
): Promise<Candidate[] | "files"> {
  const { node, rest } = await findCommand(root, words.slice(0, -1));
  const options = [...node.command.options, ...globalOptions()];
  const split = splitArguments(rest, options);
  const { typed, completion } = slotOf(words.at(-1) ?? "", { node, options, split, rest });
  if (completion === "files") return completion;

  const interrupts = new Interrupts();
  const quiet = cli.silent({ interrupts });
  const cancel = cli.context.clock.after(LOOK_UP_MS, () => interrupts.terminate());
  quiet.flags = connectionFlags(split);
  const found: Candidate[] = [];
  try {
    if (typeof completion === "function") found.push(...await completion(quiet, split.positionals));
    else if (!isCollection(completion)) found.push(...completion.map((value) => ({ value })));
    else {
      for await (const rows of rowsOf(quiet, completion, { options, split })) found.push(...rows);
    }
  } catch {
    // What arrived before the failure is still worth offering.
  } finally {
    cancel();
  }
  return offered(found, typed);
}

function isCollection(completion: Completion | undefined): completion is Collection {
  return typeof completion === "object" && "noun" in completion;
}

interface Line {
  node: CommandNode;
  options: readonly AnyOption[];
  split: SplitArguments;
  rest: readonly string[];
}

function slotOf(
  word: string,
  { node, options, split, rest }: Line,
): { typed: string; completion: Completion } {
  const valuesOf = (option: AnyOption | undefined): Completion =>
    option?.completion ?? option?.choices ?? (option?.type === "boolean" ? ["true", "false"] : []);
  if (split.awaitingValue) return { typed: word, completion: valuesOf(split.awaitingValue) };
  if (word.startsWith("-") && !rest.includes("--")) {
    const [name = "", typed] = word.split(/=(.*)/s);
    if (typed !== undefined) return { typed, completion: valuesOf(findOption(options, name)) };
    const flags = options.filter(({ hidden }) => !hidden)
      .map(({ long, description }) => ({ value: long, description }));
    return { typed: word, completion: () => Promise.resolve(flags) };
  }
  if (node.spec.subcommands && split.positionals.length === 0) {
    return { typed: word, completion: () => node.offeredChildren() };
  }
  const all = node.command.arguments;
  const argument = all[split.positionals.length] ?? all.find(({ variadic }) => variadic);
  return { typed: word, completion: argument?.completion ?? [] };
}

function connectionFlags({ flags }: SplitArguments): GlobalFlags {
  const wanted = ["registryUrl", "apiKey", "accessToken", "context"];
  return Object.fromEntries(
    flags.map(({ option, value }) => [option.attributeName(), value] as const)
      .filter(([name]) => wanted.includes(name)),
  );
}

type Item = Candidate & { name?: string };

async function* rowsOf(
  cli: Cli,
  collection: Collection,
  { options, split }: Pick<Line, "options" | "split">,
): AsyncGenerator<Item[]> {
  const parentIds: string[] = [];
  // A nested resource's command starts with a flag for each id that its path takes.
  for (const flag of options.slice(0, collection.path.length)) {
    const parent = flag.completion;
    const given = split.flags.findLast(({ option }) => option === flag);
    if (!given || !isCollection(parent)) return;
    parentIds.push(await cli.names.idOf(parent, given.value));
  }
  const request = {
    path: collection.path(...parentIds),
    query: { limit: LARGEST_PAGE },
    once: true,
  };
  for await (const page of pages(await cli.apiFor(collection), request)) {
    const rows = rowsIn(page).filter((row) => !ownerOf(collection, row));
    yield rows.filter(isLive).map((row) => itemOf(row, collection));
    // Nobody picks a bare id from among thousands, and the newest come first.
    if (!collection.naming) return;
  }
}

function itemOf(row: Json, { naming }: Collection): Item {
  const first = (...fields: string[]): string =>
    fields.map((field) => asText(asObject(row)[field])).find(Boolean) ?? "";
  const value = first("id", "model_id", "name");
  if (!naming) return { value, description: first("title", "display_name", "filename", "path") };
  const name = first(naming.field);
  const misread = ["-", ...naming.idPrefixes].some((prefix) => name.startsWith(prefix));
  const usable = name !== "" && name === safeLine(name).trim() && !misread;
  return { value, description: name, ...usable && { name } };
}

/** A resource is offered by name where that is unambiguous, and by id once its id is begun. */
function offered(items: readonly Item[], typed: string): Candidate[] {
  const sharing = Map.groupBy(items, ({ name }) => name);
  return items.flatMap(({ value, description, name }): Candidate | [] => {
    if (name?.startsWith(typed) && sharing.get(name)?.length === 1) {
      return { value: name, description: value };
    }
    const usable = value !== "" && value === safeLine(value) && value.startsWith(typed);
    return usable ? { value, description } : [];
  });
}
