// What this machine pushed from a folder, and what its pulls replaced there. It is kept outside the
// folder, because Git can take the folder's own state file back in time.
import * as wire from "../base/wire.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import { hashOf } from "./folder.ts";

const readEntries = wire.list(wire.text);

const JOURNAL: RecordKind<string[]> = {
  name: "memory-journal",
  keepDays: 365,
  read: (value) => readEntries(value).flatMap((entry) => entry ?? []),
};
const MOST_ENTRIES = 20_000;

/** `hash` is undefined for a deletion. */
export interface Content {
  path: string;
  hash: string | undefined;
}

/** With no state folder it is empty, and every version in a store counts as someone else's. */
export class Journal {
  readonly #state: StateStore;
  readonly #root: string;
  /** Oldest first. */
  readonly #entries: Set<string>;
  #isChanged = false;

  private constructor(state: StateStore, root: string, entries: string[]) {
    this.#state = state;
    this.#root = root;
    this.#entries = new Set(entries);
  }

  static async load(state: StateStore, root: string): Promise<Journal> {
    return new Journal(state, root, await state.get(JOURNAL, root) ?? []);
  }

  wasPushed(content: Content): boolean {
    return this.#entries.has(entryOf("pushed", content));
  }

  wasReplaced(content: Content): boolean {
    return this.#entries.has(entryOf("replaced", content));
  }

  recordPushed(content: Content): void {
    this.#entries.delete(entryOf("replaced", content));
    this.#add(entryOf("pushed", content));
  }

  /** `before` is what the file held, and `after` what the store's side made of it. */
  recordPulled(
    path: string,
    { before, after }: Record<"before" | "after", string | undefined>,
  ): void {
    this.#entries.delete(entryOf("pushed", { path, hash: after }));
    this.#entries.delete(entryOf("replaced", { path, hash: after }));
    this.#isChanged = true;
    if (before) this.#add(entryOf("replaced", { path, hash: before }));
  }

  async save(): Promise<void> {
    if (!this.#isChanged) return;
    await this.#state.set(JOURNAL, this.#root, [...this.#entries].slice(-MOST_ENTRIES));
  }

  #add(entry: string): void {
    this.#entries.delete(entry);
    this.#entries.add(entry);
    this.#isChanged = true;
  }
}

function entryOf(event: "pushed" | "replaced", { path, hash = "" }: Content): string {
  return hashOf(`${event}\n${path}\n${hash}`).slice(0, 20);
}
