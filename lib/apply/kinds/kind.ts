import type { ZodObject } from "zod";
import type { ApiClient, ApiRequest } from "../../api/client.ts";
import type { NamedCollection } from "../../api/collections.ts";
import type { Harness } from "../../api/resources/harness.ts";
import type { Input } from "../../system/input.ts";
import type { Json, JsonObject } from "../../base/json.ts";

export type KindName =
  | "Agent"
  | "Environment"
  | "Guardrail"
  | "MemoryStore"
  | "Skill"
  | "Trigger"
  | "Vault";

export type FieldPath = readonly (string | number)[];

/** Something to say about one field of a manifest. */
export interface Finding {
  path: FieldPath;
  message: string;
}

export interface ReferenceTarget {
  /** A name or an id. */
  target: string;
  /** A number for an agent, text for a skill. Absent means the current version. */
  version?: number | string | undefined;
}

export interface Reference extends ReferenceTarget {
  kind: KindName;
  path: FieldPath;
}

export type Rewrite = (reference: Reference) => ReferenceTarget;

/** What the server says of its own defaults for a kind, such as its guardrail types. */
export type Catalog = readonly Json[];

/** What a check can learn of the server. Each question is asked at most once. */
export interface WriteContext {
  isCreate: boolean;
  catalog: Catalog;
  apiGroups(): Promise<string[]>;
  harnesses(): Promise<Harness[]>;
}

export interface Transition {
  /** The normal forms before and after. */
  current: JsonObject;
  desired: JsonObject;
  /** The manifest's own fields. */
  fields: JsonObject;
}

export interface Update {
  row: Json;
  /** The normal forms of what the server holds and of what is wanted. */
  current: JsonObject;
  desired: JsonObject;
  catalog: Catalog;
  /** The create body of what is wanted, with ids for references. */
  body: JsonObject;
  /** Whether anything at or below a dotted path differs. */
  changed(path: string): boolean;
}

/**
 * All that is known about one kind of resource. A manifest's fields and a server's row are both
 * brought into one normal form, which is compared by `diff` and printed by `export`.
 */
export interface Kind {
  name: KindName;
  collection: NamedCollection;
  /** Every field of a manifest but `kind`. Validation and the JSON Schema both come from it. */
  schema: ZodObject;
  /** Rules that span fields, for a manifest that fits the schema. */
  check?(fields: JsonObject): Finding[];
  /** What this server would refuse. A resource that is already as wanted is not checked. */
  checkBeforeWrite?(fields: JsonObject, context: WriteContext): Finding[] | Promise<Finding[]>;
  /** What the server would store, and a run could then not use. */
  setupWarnings?(fields: JsonObject): Finding[];
  /** The field that names a file or folder, and the fields that stand for what it holds. */
  localContent?: { field: string; read(path: string, input: Input): Promise<JsonObject> };
  /** A copy of the fields with each reference to another resource rewritten. */
  mapReferences?(fields: JsonObject, rewrite: Rewrite): JsonObject;

  /** Adds to the listed rows what one listing does not show. */
  completeRows?(api: ApiClient, rows: Json[]): Promise<Json[]>;
  loadCatalog?(api: ApiClient): Promise<Catalog>;
  /** Whether a row belongs to someone else: it can be referred to, but not managed. */
  isForeign?(row: Json): boolean;
  /** Whether an archived resource keeps its name from being used again. */
  keepsNameWhenArchived?: boolean;
  /** A row in the shape of a manifest's fields, where the two differ. */
  fieldsOf?(row: JsonObject): JsonObject;
  /** The manifest's fields, with what it leaves for the existing resource to pass on. */
  carryOver?(fields: JsonObject, row: Json): JsonObject;

  /** The normal form: each setting spelled one way, without the name, server fields or defaults. */
  normalise(fields: JsonObject, catalog: Catalog): JsonObject;
  /** Adds to `desired` the values that the server fills in or keeps, so they are no change. */
  fillOmitted?(desired: JsonObject, current: JsonObject): JsonObject;
  /** Warns of each value that `fillOmitted` keeps although it may not be the default. */
  warnAboutOmitted?(fields: JsonObject, current: JsonObject): Finding[];
  /** The normal form as it is exported: without the values that the server fills in. */
  withoutDefaults?(current: JsonObject): JsonObject;

  /** Changes in behaviour that the changed fields do not make plain. */
  effects?(transition: Transition): string[];
  /** What is lost with a resource when it is replaced or pruned. */
  lostWith?(row: Json): string;

  /** Dotted paths that no update can change. */
  immutablePaths?: readonly string[];
  /** The create body, where it is not simply the manifest's fields. */
  bodyOf?(fields: JsonObject): JsonObject;
  /** The request that creates the resource, where that is not a POST of its body. */
  create?(body: JsonObject): Promise<ApiRequest>;
  /** The requests, in order, that bring an existing resource up to date. */
  update(path: string, update: Update): ApiRequest[] | Promise<ApiRequest[]>;
  /** The resource after an update, where the reply is something else. */
  rowAfter?(row: Json, reply: Json): Json;
  /** Set where the API cannot archive one, so that taking it out of use means deleting it. */
  cannotBeArchived?: boolean;
}

export function referencesIn(kind: Kind, fields: JsonObject): Reference[] {
  const found: Reference[] = [];
  withReferences(kind, fields, (reference) => {
    found.push(reference);
    return reference;
  });
  return found;
}

export function withReferences(kind: Kind, fields: JsonObject, rewrite: Rewrite): JsonObject {
  return kind.mapReferences?.(fields, rewrite) ?? fields;
}

/** Where a document was read. */
export interface Source {
  file: string;
  lineOf(path: FieldPath): number;
}

export interface Manifest {
  kind: Kind;
  name: string;
  /** As written, with the content of the files that they name. */
  fields: JsonObject;
  source: Source;
  /** What a plan says of it besides its changes, such as what a subagent's tools became. */
  notes: string[];
}
