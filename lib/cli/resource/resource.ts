// A resource as the command line sees it: how to point at one, and how to show it.
import { type Collection, itemPath } from "../../api/collections.ts";
import { checkedReference, isLive } from "../../api/names.ts";
import type { Cli } from "../cli.ts";
import { completedWith, textOption } from "../parse/options.ts";
import type { ReplyView, View } from "../output/view.ts";
import { type AnyOption, Argument, type Command } from "../parse/parser.ts";
import { command, type RunnableSpec, withOptions } from "../parse/tree.ts";
import { requireText } from "../parse/values.ts";
import { quote } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";

/** A required flag that names the resource which holds this one, such as `--vault`. */
export interface Parent {
  /** Without its dashes. */
  flag: string;
  collection: Collection;
  sample: string;
}

/** How the command line points at a resource. */
export interface Addressable {
  /** The words after `ork` that lead to its verbs. */
  command: string;
  collection: Collection;
  /** Outermost first. */
  parents?: readonly Parent[];
  /** A name or id for examples. */
  sample: string;
  /** For items that go by something else than a name, such as a path. */
  reference?: {
    help: string;
    /** Flags that help to find the item, for the verbs that send no form. */
    options?(): AnyOption[];
    idOf(cli: Cli, reference: string, parentIds: string[], flags: object): Promise<string>;
  };
  /** Whether some items have an id only in the engine's second dialect. */
  idsNeedBeta?: boolean;
}

export interface Resource<Row extends Json> extends Addressable {
  collection: Collection<Row>;
  view: ReplyView<Row>;
}

/** Gives the view the type of the collection's rows, so that a wrong field does not compile. */
export function resource<Row extends Json>(
  description: Omit<Addressable, "collection"> & {
    collection: Collection<Row>;
    view: View<NoInfer<Row>>;
  },
): Resource<Row> {
  return { ...description, view: { ...description.view, read: description.collection.read } };
}

// Each of these is checked against the row type of the view that lists it.
export const ID_COLUMN = { header: "ID", value: "id", kind: "id" } as const;
export const NAME_COLUMN = { header: "Name", value: "name" } as const;
export const DESCRIPTION_COLUMN = { header: "Description", value: "description" } as const;
export const CREATED_COLUMN = { header: "Created", value: "created_at", kind: "time" } as const;
export const UPDATED_COLUMN = { header: "Updated", value: "updated_at", kind: "time" } as const;
export const STATE_COLUMN = {
  header: "State",
  value: (row: Json): string => isLive(row) ? "active" : "archived",
  kind: "status",
} as const;

/** Starts a command that prints the resource and takes the flags of its parents. */
export function resourceCommand(
  { parents = [] }: Addressable,
  { prints = true, ...spec }: Omit<RunnableSpec, "prints"> & {
    prints?: RunnableSpec["prints"] | false;
  },
): Command {
  const options = parents.map(({ flag, collection }) =>
    completedWith(textOption(`--${flag} <${flag}>`, referenceHelp(collection)), collection)
      .makeOptionMandatory()
  );
  return withOptions(command({ ...spec, ...prints && { prints } }), options);
}

/** The positional that names one item of a collection. */
export function referenceArgument(
  collection: Collection,
  help = referenceHelp(collection),
): Argument<"<reference>"> {
  const usage = `<${collection.noun.replaceAll(" ", "-")}>` as "<reference>";
  return completedWith(new Argument(usage, help), collection);
}

function referenceHelp({ noun, naming, keyedBy = "Id" }: Collection): string {
  return `${naming ? "Name or id" : keyedBy} of the ${noun}`;
}

/** An example of one of the resource's commands, with its parents filled in. */
export function example({ command, parents = [] }: Addressable, words: string): string {
  return [`ork ${command} ${words}`, ...parents.map(({ flag, sample }) => `--${flag} ${sample}`)]
    .join(" ");
}

/** The ids that the parent flags stand for. This may send requests, so check local input first. */
export async function parentIds(
  cli: Cli,
  { parents = [] }: Addressable,
  flags: object,
): Promise<string[]> {
  const given = parents.map(({ flag, collection }) => {
    const key = flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    const value = requireText(`--${flag}`, (flags as Record<string, string | undefined>)[key]);
    return { collection, reference: checkedReference(value) };
  });
  const ids: string[] = [];
  for (const { collection, reference } of given) {
    ids.push(await cli.names.idOf(collection, reference));
  }
  return ids;
}

/** The path of the resource's list. */
export async function locateList(cli: Cli, resource: Addressable, flags: object): Promise<string> {
  return resource.collection.path(...await parentIds(cli, resource, flags));
}

/** The path of the item that `reference` names. */
export async function locate(
  cli: Cli,
  resource: Addressable,
  { reference, flags }: { reference: string; flags: object },
): Promise<string> {
  const { collection } = resource;
  const wanted = checkedReference(reference);
  const parents = await parentIds(cli, resource, flags);
  const id = await (resource.reference?.idOf(cli, wanted, parents, flags) ??
    cli.names.idOf(collection, wanted));
  return itemPath(collection, ...parents, id);
}

/** Whether to ask for the second dialect. JSON for scripts always stays in the default one. */
export function wantsBeta({ output }: Cli, { idsNeedBeta = false }: Addressable): boolean {
  return idsNeedBeta && (output.forPeople || output.format === "id" || output.format === "table");
}

/** For errors: `archive agent "helper"`. */
export function actionOn({ collection }: Addressable, verb: string, reference?: string): string {
  return `${verb} ${collection.noun}${reference === undefined ? "" : ` ${quote(reference)}`}`;
}

/** "an agent", "a vault" */
export function oneOf({ collection: { noun } }: Addressable): string {
  return `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
}
