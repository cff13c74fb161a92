// The drafts of one command, which owns their temporary resources until it closes them.
import { type NamedCollection, SKILLS } from "../api/collections.ts";
import type { Names } from "../api/names.ts";
import { sha256Hex } from "../base/crypto.ts";
import { OrkError } from "../base/errors.ts";
import { isOver, type RunAgent, type Runs } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { listTemporary, retire, sessionsOf, TEMPORARY_COLLECTIONS } from "./clean_up.ts";
import type { Draft } from "./read.ts";
import type { DraftReference } from "./reference.ts";

export interface DraftsOptions {
  input: Input;
  names: Names;
  /** Takes what there is to say about a draft before it runs. */
  note(text: string): Promise<void>;
}

export class Drafts {
  readonly #options: DraftsOptions;
  readonly #created = new Set<NamedCollection>();
  #seed: string = crypto.randomUUID();

  constructor(options: DraftsOptions) {
    this.#options = options;
  }

  /** Processes that resume one another use one seed, so that the last cleans up for them all. */
  shareWith(seed: string): void {
    this.#seed = seed;
  }

  /** The reader and the planner are loaded only for a command that has a draft. */
  async read(reference: DraftReference): Promise<Draft> {
    return await (await import("./read.ts")).readDraft(reference, this.#options);
  }

  /** The `agent` of a run's settings. Call `close` afterwards, even if this throws. */
  async stage(runs: Runs, draft: Draft, { hasDenials = false } = {}): Promise<RunAgent> {
    const { agent, notes } = await (await import("./stage.ts")).stageDraft(runs, draft, {
      owner: await this.#owner(),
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
  async close(given: Runs, { isUnfinished }: { isUnfinished?: boolean } = {}): Promise<void> {
    if (this.#created.size === 0) return;
    const runs = given.with({ api: given.api.forCleanUp(), signal: undefined });
    const owner = await this.#owner();
    try {
      const hasAgents = [...this.#created].some((collection) => collection !== SKILLS);
      const keepsAgents = hasAgents && (isUnfinished ?? await hasUnfinishedRun(runs, owner));
      // A listing also finds a resource whose create was interrupted before its reply.
      const collections = TEMPORARY_COLLECTIONS.filter((collection) =>
        this.#created.has(collection) && (collection === SKILLS || !keepsAgents)
      );
      for (const temporary of await listTemporary(runs, collections)) {
        if (temporary.owner === owner) await retire(runs, temporary);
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

  async #owner(): Promise<string> {
    return (await sha256Hex(this.#seed)).slice(0, 12);
  }
}

async function hasUnfinishedRun(runs: Runs, owner: string): Promise<boolean> {
  for (const { id } of await sessionsOf(runs, owner)) {
    if (!isOver(await runs.info(id))) return true;
  }
  return false;
}
