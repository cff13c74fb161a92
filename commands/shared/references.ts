// Flags and bodies that name other resources.
import type { Collection } from "../../lib/api/collections.ts";
import { type Reference, resolveReferences } from "../../lib/api/references.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { completedWith, type Flag, listOption, textOption } from "../../lib/cli/options.ts";
import type { JsonObject } from "../../lib/json.ts";

export function referenceOption<Usage extends string>(
  usage: Usage,
  { what, collection }: { what: string; collection: Collection },
): Flag<Usage, string> {
  return completedWith(textOption(usage, `${what}, by name or id`), collection);
}

export function referenceListOption<Usage extends string>(
  usage: Usage,
  { what, collection }: { what: string; collection: Collection },
): Flag<Usage, string[]> {
  return completedWith(listOption(usage, `${what}, by name or id`), collection);
}

/** A form's `resolve`. */
export function resolving(
  references: readonly Reference[],
): (cli: Cli, body: JsonObject) => Promise<JsonObject> {
  return ({ names }, body) => resolveReferences(body, { names, references });
}
