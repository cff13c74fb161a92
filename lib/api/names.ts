import { OrkError, quote, UsageError } from "../base/errors.ts";
import { asObject, asString, asText, type Json } from "../base/json.ts";
import { didYouMean, nearMatches } from "../base/near_matches.ts";
import type { ApiClient } from "./client.ts";
import type { Collection } from "./collections.ts";
import { LARGEST_PAGE, listAll } from "./paging.ts";
import { readCommonFields } from "./resources/common.ts";
import { ownerOf } from "./temporary.ts";
import { encodeSegment } from "./url.ts";

/** Turns names into ids, listing each collection at most once. */
export class Names {
  readonly #api: (collection: Collection) => Promise<ApiClient>;
  readonly #listings = new Map<Collection, Promise<Json[]>>();

  constructor(api: (collection: Collection) => Promise<ApiClient>) {
    this.#api = api;
  }

  /**
   * The id that `reference` stands for. A value with the collection's id prefix costs no request.
   * A live resource wins over an archived one of the same name.
   */
  async idOf(collection: Collection, reference: string): Promise<string> {
    const wanted = checkedReference(reference);
    const { naming } = collection;
    if (!naming || naming.idPrefixes.some((prefix) => wanted.startsWith(prefix))) return wanted;

    const rows = await this.rows(collection);
    if (rows.some((row) => asObject(row).id === wanted)) return wanted;
    const nameOf = (row: Json): string => asString(asObject(row)[naming.field]) ?? "";
    const named = rows.filter((row) => nameOf(row).normalize() === wanted.normalize());
    const live = named.filter(isLive);
    const ids = [
      ...new Set((live.length > 0 ? live : named).map((row) => asText(asObject(row).id))),
    ];
    const [id] = ids;
    if (id === undefined) throw unknownName(collection, wanted, rows.filter(isLive).map(nameOf));
    if (ids.length > 1) throw ambiguousName(collection, wanted, ids);
    return id;
  }

  async idsOf(collection: Collection, references: readonly string[]): Promise<string[]> {
    const ids: string[] = [];
    for (const reference of references) ids.push(await this.idOf(collection, reference));
    return ids;
  }

  /** As `everyRow`, without the temporary resources of drafts. A failure is not remembered. */
  rows(collection: Collection): Promise<Json[]> {
    const listing = this.#listings.get(collection) ?? this.#list(collection).catch((error) => {
      this.#listings.delete(collection);
      throw error;
    });
    this.#listings.set(collection, listing);
    return listing;
  }

  async #list(collection: Collection): Promise<Json[]> {
    const rows = await everyRow(await this.#api(collection), collection);
    return rows.filter((row) => !ownerOf(collection, row));
  }
}

/** Every row of a top-level collection, archived ones included. */
export function everyRow(
  api: ApiClient,
  { path, plural, archivable }: Collection,
): Promise<Json[]> {
  return listAll(api, {
    path: path(),
    query: { limit: LARGEST_PAGE, include_archived: archivable },
    action: `list ${plural}`,
  });
}

export function unknownName(
  { noun }: Collection,
  name: string,
  known: readonly string[],
): OrkError {
  return new OrkError(`no ${noun} has the name or id ${quote(name)}`, {
    kind: "not-found",
    hints: didYouMean(nearMatches(name, known).map(quote)),
  });
}

export function ambiguousName(
  { plural }: Collection,
  name: string,
  ids: readonly string[],
): UsageError {
  return new UsageError(`${ids.length} ${plural} are named ${quote(name)}: ${ids.join(", ")}`, {
    hints: ["Use the id of the one you mean."],
  });
}

/** The reference, trimmed. Refuses one that no path could hold. */
export function checkedReference(reference: string): string {
  encodeSegment(reference);
  return reference.trim();
}

export function isLive(row: Json): boolean {
  const { archived_at, type, status } = asObject(row);
  // An API key has no `archived_at`.
  return type === "api_key" ? status !== "archived" && status !== "expired" : !archived_at;
}

/** The id in the reply to a create. */
export function createdId(reply: Json, { noun }: Collection): string {
  const id = readCommonFields(reply).id;
  if (!id?.trim()) throw new OrkError(`the engine's reply has no id for the new ${noun}`);
  return id;
}
