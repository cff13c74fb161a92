// The stored format of config.json. Members that this version does not know are kept.
import { OrkError, quote, UsageError } from "../base/errors.ts";
import { asObject, asString, isObject, type Json, type JsonObject } from "../base/json.ts";

const CONFIG_VERSION = 1;

const CREDENTIAL_FIELDS = [
  "api_key",
  "access_token",
  "api_key_file",
  "token_command",
] as const;
export type CredentialField = typeof CREDENTIAL_FIELDS[number];

export interface SavedCredential {
  field: CredentialField;
  value: string;
}

/** The admin listener of a context's engine. */
export interface SavedAdmin {
  url: string;
  key: string;
}

export interface SavedContext {
  name: string;
  url: string;
  credential: SavedCredential | undefined;
  /** The name or id of the environment in which runs start by default. */
  environment: string | undefined;
  /** Whether a command that destroys needs a yes in it. */
  isProtected: boolean;
  admin: SavedAdmin | undefined;
}

export class Config {
  readonly #rest: JsonObject;
  // A map, because a context may be called `constructor` or `__proto__`.
  readonly #contexts: Map<string, JsonObject>;
  currentName: string | undefined;

  /** Throws, naming `source`, when the document is not a config file of this version. */
  constructor(document: Json = {}, source = "") {
    const invalid = (problem: string): OrkError => brokenConfig(`${source}: ${problem}`);
    if (!isObject(document)) throw invalid("expected an object");
    const { version = CONFIG_VERSION, current_context: current, contexts, ...rest } = document;
    if (typeof version === "number" && version > CONFIG_VERSION) {
      throw new OrkError(`${source} has format version ${version}, from a newer ork`, {
        hints: ["Upgrade ork, or set ORCA_CONFIG_DIR to another directory."],
      });
    }
    if (version !== CONFIG_VERSION) throw invalid(`"version" must be ${CONFIG_VERSION}`);
    if (typeof (current ?? "") !== "string") throw invalid(`"current_context" must be a string`);
    if (!isObject(contexts ?? {})) throw invalid(`"contexts" must be an object`);
    this.#rest = rest;
    this.currentName = current as string || undefined;
    this.#contexts = new Map();
    for (const [name, entry] of Object.entries(asObject(contexts))) {
      const problem = problemIn(entry);
      if (problem) throw invalid(`context ${quote(name)} ${problem}`);
      this.#contexts.set(name, asObject(entry));
    }
  }

  get contexts(): SavedContext[] {
    return [...this.#contexts.keys()].sort().flatMap((name) => this.get(name) ?? []);
  }

  get(name: string): SavedContext | undefined {
    const entry = this.#contexts.get(name);
    if (!entry) return undefined;
    const field = CREDENTIAL_FIELDS.find((candidate) => entry[candidate]);
    const [url, key] = [entry.admin_url, entry.admin_key].map((value) => asString(value)?.trim());
    return {
      name,
      url: String(entry.registry_url).trim(),
      credential: field && { field, value: String(entry[field]).trim() },
      environment: asString(entry.default_environment)?.trim() || undefined,
      isProtected: Boolean(entry.protected),
      admin: url && key ? { url, key } : undefined,
    };
  }

  /** Leaves the context's protection and admin key as they are. */
  set({ name, url, credential, environment }: Omit<SavedContext, "isProtected" | "admin">): void {
    const entry: JsonObject = { ...this.#contexts.get(name), registry_url: url };
    for (const field of CREDENTIAL_FIELDS) delete entry[field];
    if (credential) entry[credential.field] = credential.value;
    if (environment) entry.default_environment = environment;
    else delete entry.default_environment;
    this.#contexts.set(name, entry);
  }

  setProtected(name: string, isProtected: boolean): void {
    this.#update(name, { protected: isProtected || undefined });
  }

  setAdmin(name: string, admin: SavedAdmin | undefined): void {
    this.#update(name, { admin_url: admin?.url, admin_key: admin?.key });
  }

  #update(name: string, members: JsonObject): void {
    const entry = this.#contexts.get(name);
    if (entry) this.#contexts.set(name, { ...entry, ...members });
  }

  delete(name: string): void {
    this.#contexts.delete(name);
    if (this.currentName === name) this.currentName = undefined;
  }

  toJSON(): JsonObject {
    return {
      version: CONFIG_VERSION,
      current_context: this.currentName,
      contexts: Object.fromEntries(this.#contexts),
      ...this.#rest,
    };
  }
}

function problemIn(entry: Json | undefined): string | undefined {
  if (!isObject(entry)) return "must be an object";
  if (typeof entry.registry_url !== "string" || !entry.registry_url.trim()) {
    return `needs a "registry_url"`;
  }
  const given = CREDENTIAL_FIELDS.filter((field) => (entry[field] ?? "") !== "");
  const mistyped = given.find((field) => typeof entry[field] !== "string");
  if (mistyped) return `must have a string as its "${mistyped}"`;
  return given.length > 1 ? `has both "${given[0]}" and "${given[1]}"` : undefined;
}

export function brokenConfig(problem: string, cause?: unknown): OrkError {
  return new OrkError(`cannot use the config file: ${problem}`, {
    hints: ["Correct the file, or move it away and log in again. ork has not changed it."],
    cause,
  });
}

export function checkContextName(name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@:/-]{0,99}$/u.test(name)) return name;
  throw new UsageError(`${quote(name)} cannot be the name of a context`, {
    hints: ["Use up to 100 letters, digits and _ . @ : / -, starting with a letter or digit."],
  });
}
