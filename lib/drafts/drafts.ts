// The drafts of one command, which owns their temporary resources until it closes them.
import { type NamedCollection, SKILLS } from "../api/collections.ts";
import { isLive, type Names } from "../api/names.ts";
import { OrkError } from "../base/errors.ts";
import { isOver, type Runs } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { listTemporary, retire, sessionsOf, TEMPORARY_COLLECTIONS } from "./clean_up.ts";
import type { Draft } from "./read.ts";
import type { DraftReference } from "./reference.ts";
import type { StagedAgent } from "./stage.ts";

export interface DraftsOptions {
  input: Input;
  names: Names;
  /** Takes what there is to say about a draft before it runs. */
  note(text: string): Promise<void>;
}

export interface CloseOptions {
  isUnfinished?: boolean;
  /** Of the stopped commands whose work this one has taken over. Their resources go too. */
  earlierOwners?: readonly string[];
}

export class Drafts {
  readonly #options: DraftsOptions;
  readonly #created = new Set<NamedCollection>();
  readonly #owner: string = crypto.randomUUID().slice(-12);

  constructor(options: DraftsOptions) {
    this.#options = options;
  }

  /** The reader and the planner are loaded only for a command that has a draft. */
  async read(reference: DraftReference): Promise<Draft> {
    return await (await import("./read.ts")).readDraft(reference, this.#options);
  }

  /** The `agent` of a run's settings. Call `close` afterwards, even if this throws. */
  async stage(runs: Runs, draft: Draft, { hasDenials = false } = {}): Promise<StagedAgent> {
    const { agent, notes } = await (await import("./stage.ts")).stageDraft(runs, draft, {
      input: this.#options.input,
      owner: this.#owner,
      hasDenials,
      onCreate: (collection) => this.#created.add(collection),
    });
    await this.#options.note(notes.join("\n  "));
    return agent;
  }

  /**
   * Removes the temporary resources, apart from those that an unfinished run needs. It asks the
   * server whether there is one, unless `isUnfinished` says. A failure is only a warning.
   */
  async close(given: Runs, { isUnfinished, earlierOwners = [] }: CloseOptions = {}): Promise<void> {
    const collections = TEMPORARY_COLLECTIONS.filter((collection) =>
      this.#created.has(collection) || earlierOwners.length > 0
    );
    if (collections.length === 0) return;
    const runs = given.with({ api: given.api.forCleanUp(), signal: undefined });
    const owners = [this.#owner, ...earlierOwners];
    try {
      // A listing also finds a resource whose create was interrupted before its reply.
      const owned = (await listTemporary(runs, collections))
        .filter(({ owner, row }) => owners.includes(owner) && isLive(row));
      const keepsAgents = owned.some(({ collection }) => collection !== SKILLS) &&
        (isUnfinished ?? await hasUnfinishedRun(runs, this.#owner));
      for (const temporary of owned) {
        if (temporary.collection === SKILLS || !keepsAgents) await retire(runs, temporary);
      }
      if (!keepsAgents) return;
      await this.#options.note(
        "The draft's temporary agent stays for its unfinished runs, until `ork runs prune`.",
      );
    } catch (error) {
      if (!(error instanceof OrkError)) throw error;
      await runs.warn(
        `the draft's temporary resources are left for \`ork runs prune\`: ${error.message}`,
      );
    }
  }
}

async function hasUnfinishedRun(runs: Runs, owner: string): Promise<boolean> {
  for (const { id } of await sessionsOf(runs, owner)) {
    if (!isOver(await runs.info(id))) return true;
  }
  return false;
}
