// Carries out a plan, one write at a time.
import { hasStatus } from "../api/errors.ts";
import { OrkError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import type { Plan } from "./plan.ts";
import { type Action, actionOf, type PlanStep } from "./plan_step.ts";
import type { Pruned } from "./prune.ts";
import { adoptRival, type Race, withdrawDuplicates } from "./races.ts";
import { idOf, resolvedFrom } from "./workspace.ts";
import { describe, retire, write } from "./writes.ts";

const MOST_CREATES = 3;

export type PlanItem = PlanStep | Pruned;

export interface Progress {
  /** A task is about to send a request. Should that fail, it is the one at fault. */
  working(task: PlanItem): void;
  /** The resource is as its manifest says, though what it replaces may still be there. */
  written(step: PlanStep, id: string): void;
  /** Another apply created the resource first, and that one is used. */
  adopted(step: PlanStep, id: string): Promise<void>;
  finished(task: PlanItem, action: Action | "prune"): Promise<void>;
}

/**
 * A replacement is created before the old resource is retired, so a failure never leaves neither.
 * An old trigger goes at once, or both would fire. An old agent stays until all that used it has
 * moved on. Pruning comes last.
 */
export async function executePlan(
  { steps, pruned = [], workspace }: Plan,
  { progress, sleep }: { progress: Progress; sleep: Race["sleep"] },
): Promise<void> {
  await new Execution(progress, { workspace, sleep }).run(steps);
  for (const orphan of pruned) {
    progress.working(orphan);
    await retire(orphan, { row: orphan.row, verb: "prune", workspace });
    await progress.finished(orphan, "prune");
  }
}

class Execution {
  readonly #progress: Progress;
  readonly #race: Race;
  /** What was created, and has not been checked for a duplicate. One listing checks them all. */
  readonly #unchecked = new Map<PlanStep, Json>();
  /** Steps that are written, and are reported once their ids are certain. */
  readonly #unreported: PlanStep[] = [];
  readonly #replacedAgents: PlanStep[] = [];
  /** What was done instead of a create, where another apply was first. */
  readonly #actions = new Map<PlanStep, Action>();

  constructor(progress: Progress, race: Race) {
    this.#progress = progress;
    this.#race = race;
  }

  async run(steps: readonly PlanStep[]): Promise<void> {
    for (const step of steps) {
      if (this.#mustCheckBefore(step)) await this.#checkAndReport();
      try {
        await this.#write(step);
      } catch (error) {
        // What was created before the failure is checked too, but the failure is what to report.
        await this.#checkAndReport().catch(() => {});
        this.#progress.working(step);
        throw error;
      }
      this.#unreported.push(step);
      if (this.#unchecked.size === 0 || step.retired.length > 0) await this.#checkAndReport();
    }
    await this.#checkAndReport();
    for (const step of this.#replacedAgents) await this.#finish(step);
  }

  /** Nothing may come to refer to a resource that could still be withdrawn. */
  #mustCheckBefore({ kind, fields }: PlanStep): boolean {
    const [first] = this.#unchecked.keys();
    if (!first) return false;
    return first.kind !== kind ||
      referencesIn(kind, fields).some((reference) => reference.kind === kind.name);
  }

  async #write(step: PlanStep): Promise<void> {
    this.#progress.working(step);
    try {
      const row = await write(step, this.#race.workspace);
      if (step.write === "create") this.#unchecked.set(step, row);
      this.#record(step, row);
    } catch (error) {
      // Where names cannot repeat, the engine itself refuses the second create.
      if (step.write !== "create" || !hasStatus(error, 409) || !await this.#adopt(step)) {
        throw error;
      }
    }
  }

  async #adopt(step: PlanStep): Promise<boolean> {
    const { workspace } = this.#race;
    const adopted = await adoptRival(step, workspace);
    if (!adopted) return false;
    this.#record(step, await write(adopted, workspace));
    if (step.retired.length === 0) this.#actions.set(step, actionOf(adopted));
    await this.#progress.adopted(step, idOf(adopted.row));
    return true;
  }

  #record(step: PlanStep, row: Json): void {
    this.#race.workspace.assume(step.kind.name, {
      ...resolvedFrom(step.kind, row),
      name: step.name,
    });
    this.#progress.written(step, idOf(row));
  }

  async #checkAndReport(): Promise<void> {
    for (let creates = 1; this.#unchecked.size > 0; creates++) {
      const withdrawn = await withdrawDuplicates(this.#unchecked, this.#race);
      this.#unchecked.clear();
      for (const step of withdrawn) {
        this.#progress.working(step);
        if (await this.#adopt(step)) continue;
        // Both applies gave way at the same moment.
        if (creates < MOST_CREATES) await this.#write(step);
        else throw new OrkError(`another apply keeps creating the ${describe(step)} too`);
      }
    }
    for (const step of this.#unreported.splice(0)) {
      if (step.kind === KINDS.Agent && step.retired.length > 0) this.#replacedAgents.push(step);
      else await this.#finish(step);
    }
  }

  async #finish(step: PlanStep): Promise<void> {
    this.#progress.working(step);
    for (const row of step.retired) {
      await retire(step, { row, verb: "retire the old", workspace: this.#race.workspace });
    }
    await this.#progress.finished(step, this.#actions.get(step) ?? actionOf(step));
  }
}
