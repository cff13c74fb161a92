// What each file and its memory held when they were last the same. That is how a change on one
// side is told from a change on the other.
import { join } from "node:path";
import { quote, unreadable, UsageError } from "../base/errors.ts";
import { asObject, isObject, type JsonObject, parseJson } from "../base/json.ts";
import * as wire from "../base/wire.ts";
import { writeFileAtomically } from "../system/files.ts";

export const STATE_FILE = ".ork-memory.json";
const FORMAT_VERSION = 1;

const MALFORMED = "is not a record of synced memories";

const readHashes = wire.record(wire.text);

/** One store's part of the state file. A folder can be kept in step with several stores. */
export class SyncState {
  /** The SHA-256 of the content, by the memory's path. */
  readonly hashes: Map<string, string>;
  /** The same for each other store from which the folder has files, by the store's id. */
  readonly otherStores: ReadonlyMap<string, ReadonlyMap<string, string>>;
  /** Whether no file had been synced with this store when the state was loaded. */
  readonly isNew: boolean;
  readonly #path: string;
  readonly #storeId: string;
  readonly #stored: JsonObject;
  readonly #textAtStart: string;

  private constructor(path: string, storeId: string, stored: JsonObject) {
    this.#path = path;
    this.#storeId = storeId;
    this.#stored = stored;
    const stores = new Map(
      Object.entries(asObject(stored.stores))
        .map(([id, hashes]) => [id, new Map(Object.entries(readHashes(hashes)))]),
    );
    this.hashes = stores.get(storeId) ?? new Map();
    this.isNew = this.hashes.size === 0;
    this.otherStores = new Map([...stores].filter(([id, { size }]) => id !== storeId && size > 0));
    this.#textAtStart = this.#text();
  }

  static async load(directory: string, storeId: string): Promise<SyncState> {
    const path = join(directory, STATE_FILE);
    return new SyncState(path, storeId, await readStateFile(path));
  }

  /** Notes that both sides now have this hash at `path`, or that neither has anything there. */
  record(path: string, hash: string | undefined): void {
    if (hash === undefined) this.hashes.delete(path);
    else this.hashes.set(path, hash);
  }

  /** Leaves the file alone when nothing has changed. */
  async save(): Promise<void> {
    const text = this.#text();
    if (text !== this.#textAtStart) await writeFileAtomically(this.#path, text);
  }

  // Sorted and one to a line, so that it merges well in version control.
  #text(): string {
    const hashes = Object.fromEntries([...this.hashes].sort(([a], [b]) => a < b ? -1 : 1));
    const stores = { ...asObject(this.#stored.stores), [this.#storeId]: hashes };
    return `${JSON.stringify({ ...this.#stored, stores }, null, 2)}\n`;
  }
}

async function readStateFile(path: string): Promise<JsonObject> {
  const info = await Deno.lstat(path).catch((error) => {
    if (!(error instanceof Deno.errors.NotFound)) throw unreadable(path, error);
  });
  if (!info) return { version: FORMAT_VERSION };
  const refuse = (problem: string): UsageError =>
    new UsageError(`${quote(path)} ${problem}`, {
      hints: ["Restore it, or delete it. Without it, each file that differs is a conflict."],
    });
  if (!info.isFile) throw refuse("is not a regular file");
  const bytes = await Deno.readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
  let stored: JsonObject;
  try {
    stored = asObject(parseJson(new TextDecoder().decode(bytes)));
  } catch {
    throw refuse(MALFORMED);
  }
  if (typeof stored.version === "number" && stored.version > FORMAT_VERSION) {
    throw new UsageError(`${quote(path)} has format ${stored.version}, from a newer ork`, {
      hints: ["Upgrade ork."],
    });
  }
  const wellFormed = stored.version === FORMAT_VERSION && isObject(stored.stores) &&
    Object.values(stored.stores).every(isObject);
  if (!wellFormed) throw refuse(MALFORMED);
  return stored;
}
