// What the server holds, listed once, with the names and versions that it is about to hold.
import type { ApiClient } from "../api/client.ts";
import { hasStatus, HttpError, MissingGroupError } from "../api/errors.ts";
import { listHarnesses } from "../api/harnesses.ts";
import { isLive, Names } from "../api/names.ts";
import { readAgent } from "../api/resources/agent.ts";
import { COMMON_FIELDS } from "../api/resources/common.ts";
import { type Harness, readHarness } from "../api/resources/harness.ts";
import { readSkill } from "../api/resources/skill.ts";
import type { OrkError } from "../base/errors.ts";
import { asObject, asText, type Json, type JsonObject } from "../base/json.ts";
import * as wire from "../base/wire.ts";
import { identityOf, nameKey } from "./identity.ts";
import {
  type Catalog,
  type Kind,
  type KindName,
  referencesIn,
  withReferences,
} from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";

/** How many reads may be under way at once. */
export const CONCURRENT_READS = 8;

/** How servers answer for a route that they do not have. */
const NO_SUCH_ROUTE = [404, 405, 501];

/** The resource that a name stands for. */
export interface Resolved {
  name: string;
  /** Unknown until the resource has been created. */
  id: string | undefined;
  /** The current version: a number for an agent, text for a skill. */
  version: number | string | undefined;
}

interface Listing {
  byId: Map<string, Json>;
  /** Newest first, archived ones included. */
  byName: Map<string, Json[]>;
  catalog: Catalog;
  missing?: OrkError | undefined;
}

// A trigger shows that it is archived in its status.
export const readRow = wire.object({
  id: COMMON_FIELDS.id,
  created_at: COMMON_FIELDS.created_at,
  status: wire.text,
});

export function idOf(row: Json | undefined): string {
  return readRow(row).id ?? "";
}

export function nameOf(kind: Kind, row: Json): string {
  return asText(asObject(row)[kind.collection.naming.field]);
}

export function isInUse(row: Json): boolean {
  return isLive(row) && readRow(row).status !== "archived";
}

export class Workspace {
  readonly api: ApiClient;
  readonly #names: Names;
  readonly #listings = new Map<KindName, Listing>();
  readonly #assumed = new Map<string, Resolved>();
  readonly #assumedById = new Map<string, Resolved>();
  #harnesses: Promise<Harness[]> | undefined;

  constructor(api: ApiClient) {
    this.api = api;
    this.#names = new Names(() => Promise.resolve(api));
  }

  /**
   * Lists kinds whose resources are to be compared or printed, and the kinds they refer to. With
   * `optional`, a server may lack the route of any kind but agents.
   */
  async load(kinds: Iterable<Kind>, { optional = false } = {}): Promise<void> {
    const wanted = [...new Set(kinds)];
    await Promise.all(wanted.map((kind) => this.#list(kind, { inFull: true, optional })));
    await this.loadNames(
      wanted.flatMap((kind) =>
        this.managed(kind).flatMap((row) => referencesIn(kind, fieldsOf(kind, row)))
      ).map(({ kind }) => kind),
    );
  }

  /** Lists kinds that are only referred to, unless they have been listed. */
  async loadNames(kinds: Iterable<KindName>, { optional = false } = {}): Promise<void> {
    const wanted = [...new Set(kinds)].filter((kind) => !this.#listings.has(kind));
    await Promise.all(wanted.map((kind) => this.#list(KINDS[kind], { inFull: false, optional })));
  }

  /** Lists the agents and triggers, to tell what a change reaches. */
  async loadUsers(): Promise<void> {
    await this.loadNames(["Agent"]);
    await this.loadNames(["Trigger"], { optional: true }).catch((error: unknown) => {
      // A key that may manage agents need not be allowed to see triggers.
      if (!hasStatus(error, 403)) throw error;
    });
  }

  async #list(
    kind: Kind,
    { inFull, optional }: { inFull: boolean; optional: boolean },
  ): Promise<void> {
    let rows: Json[] = [];
    let catalog: Catalog = [];
    let missing: OrkError | undefined;
    try {
      rows = await this.#names.rows(kind.collection);
      if (inFull && kind.completeRows) rows = await kind.completeRows(this.api, rows);
      if (inFull && kind.loadCatalog) catalog = await kind.loadCatalog(this.api);
    } catch (error) {
      const lacksRoute = optional && kind !== KINDS.Agent && error instanceof HttpError &&
        NO_SUCH_ROUTE.includes(error.status);
      if (!lacksRoute && !(error instanceof MissingGroupError)) throw error;
      missing = error;
    }
    // A row can be listed twice when the list changes between two pages.
    const byId = new Map(rows.map((row) => [idOf(row), row]));
    const byName = Map.groupBy(byId.values(), (row) => nameKey(nameOf(kind, row)));
    this.#listings.set(kind.name, { byId, byName, catalog, missing });
  }

  /** The harnesses that the server lists, or none where it does not or will not. */
  harnesses(): Promise<Harness[]> {
    return this.#harnesses ??= listHarnesses(this.api).then(
      (rows) => rows.map(readHarness),
      (error: unknown) => {
        if (error instanceof HttpError) return [];
        throw error;
      },
    );
  }

  /** The resources of a kind that have been created, by anyone, since it was listed. */
  async listNew(kind: Kind): Promise<Json[]> {
    const rows = await new Names(() => Promise.resolve(this.api)).rows(kind.collection);
    return rows.filter((row) => isManaged(kind, row) && !this.row(kind.name, idOf(row)));
  }

  /** Why the server has no such kind, if it has none. */
  missing(kind: KindName): OrkError | undefined {
    return this.#listings.get(kind)?.missing;
  }

  catalog(kind: Kind): Catalog {
    return this.#listings.get(kind.name)?.catalog ?? [];
  }

  /** The workspace's own resources of a kind that are in use. */
  managed(kind: Kind): Json[] {
    const rows = this.#listings.get(kind.name)?.byId.values() ?? [];
    return [...rows].filter((row) => isManaged(kind, row));
  }

  row(kind: KindName, id: string): Json | undefined {
    const rows = this.#listings.get(kind)?.byId;
    // Requests may spell an agent's id with either prefix.
    return rows?.get(id) ?? rows?.get(id.replace(/^agent_/, "agt_"));
  }

  /** Every row with the name, whatever its state or owner. */
  namesakes(kind: KindName, name: string): Json[] {
    return this.#listings.get(kind)?.byName.get(nameKey(name)) ?? [];
  }

  /** From now on, `resolved` is what its name stands for. */
  assume(kind: KindName, resolved: Resolved): void {
    this.#assumed.set(identityOf(kind, resolved.name), resolved);
    if (resolved.id) this.#assumedById.set(`${kind}/${resolved.id}`, resolved);
  }

  /** What a name may stand for. The workspace's own resources come before anyone else's. */
  matches(kind: KindName, name: string): Resolved[] {
    const assumed = this.#assumed.get(identityOf(kind, name));
    if (assumed) return [assumed];
    const inUse = this.namesakes(kind, name).filter(isInUse);
    const own = inUse.filter((row) => isManaged(KINDS[kind], row));
    return (own.length > 0 ? own : inUse).map((row) => resolvedFrom(KINDS[kind], row));
  }

  /** What a name or an id stands for, if that is exactly one resource. It may be archived. */
  find(kind: KindName, target: string): Resolved | undefined {
    const row = this.row(kind, target);
    const matches = this.matches(kind, row ? nameOf(KINDS[kind], row) : target);
    if (!row) return matches.length === 1 ? matches[0] : this.#assumedById.get(`${kind}/${target}`);
    return matches.find(({ id }) => id === idOf(row)) ?? resolvedFrom(KINDS[kind], row);
  }

  /** How plans and exports refer to a resource: by name if that is unambiguous, else by id. */
  label(kind: KindName, target: string): string {
    const found = this.find(kind, target);
    if (!found) return target;
    const isNamed = found.name.trim() !== "" && this.find(kind, found.name)?.id === found.id;
    return isNamed ? found.name : found.id ?? target;
  }

  /** The fields with every reference as its label or its id, and each agent and pinned skill at a version. */
  withReferencesAs(kind: Kind, fields: JsonObject, { as }: { as: "labels" | "ids" }): JsonObject {
    return withReferences(kind, fields, ({ kind, target, version }) => {
      const found = this.find(kind, target);
      return {
        target: as === "ids" ? found?.id ?? target : this.label(kind, target),
        version: version ?? found?.version,
      };
    });
  }

  /** The normal form of a manifest's fields, or of those that `fieldsOf` gives for a row. */
  normalise(kind: Kind, fields: JsonObject): JsonObject {
    return kind.normalise(
      this.withReferencesAs(kind, fields, { as: "labels" }),
      this.catalog(kind),
    );
  }
}

export function isManaged(kind: Kind, row: Json): boolean {
  return isInUse(row) && !kind.isForeign?.(row);
}

export function fieldsOf(kind: Kind, row: Json): JsonObject {
  return kind.fieldsOf?.(asObject(row)) ?? asObject(row);
}

export function resolvedFrom(kind: Kind, row: Json): Resolved {
  const version = kind.name === "Agent" ? readAgent(row).version : readSkill(row).latest_version;
  return { name: nameOf(kind, row), id: idOf(row), version };
}
