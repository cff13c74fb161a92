// Two applies at once both find a resource missing, and both create it: the engine has no lock, and
// lets most names repeat. So each lists the kind again afterwards. The older resource stays, and
// the apply that made the other withdraws it. No apply retires what another has created.
import { OrkError, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { nameKey } from "./identity.ts";
import { compare, fitsInPlace, type PlanStep } from "./plan_step.ts";
import { checkTakeover } from "./project.ts";
import { compareSkills } from "./skill_content.ts";
import { idOf, nameOf, readRow, type Workspace } from "./workspace.ts";
import { describe, retire } from "./writes.ts";

const WAIT_MS = 250;
const MOST_WAITS = 8;

export interface Race {
  workspace: Workspace;
  sleep(ms: number): Promise<void>;
}

/** What others have created under the step's name since the plan was made, oldest first. */
function rivalsAmong(rows: readonly Json[], { kind, name }: PlanStep, own?: Json): Json[] {
  return rows
    .filter((row) => nameKey(nameOf(kind, row)) === nameKey(name) && idOf(row) !== idOf(own))
    .sort((a, b) => isOlder(a, b) ? -1 : 1);
}

function isOlder(row: Json, other: Json): boolean {
  const timeOf = (one: Json): number => Date.parse(readRow(one).created_at ?? "") || 0;
  return timeOf(row) === timeOf(other) ? idOf(row) < idOf(other) : timeOf(row) < timeOf(other);
}

/**
 * Withdraws each resource in `created`, all of one kind, that has to give way to a namesake.
 * Resolves to their steps.
 */
export async function withdrawDuplicates(
  created: ReadonlyMap<PlanStep, Json>,
  { workspace, sleep }: Race,
): Promise<PlanStep[]> {
  const contested = new Map(created);
  const withdrawn: PlanStep[] = [];
  for (let waits = 0;; waits++) {
    const [first] = contested.keys();
    if (!first) return withdrawn;
    if (waits > 0) await sleep(WAIT_MS);
    const rows = await workspace.listNew(first.kind);
    for (const [step, row] of contested) {
      const [rival] = rivalsAmong(rows, step, row);
      // Ours is older, so the other apply should withdraw. But it may have listed before ours was
      // visible, so after some waiting ours gives way instead.
      if (rival && isOlder(row, rival) && waits < MOST_WAITS) continue;
      contested.delete(step);
      if (!rival) continue;
      await retire(step, { row, verb: "withdraw the duplicate", workspace });
      withdrawn.push(step);
    }
  }
}

/** The step again, now for the resource that another apply created, if there is one. */
export async function adoptRival(
  step: PlanStep,
  workspace: Workspace,
): Promise<PlanStep | undefined> {
  const { kind } = step;
  const [listed] = rivalsAmong(await workspace.listNew(kind), step);
  if (!listed) return undefined;
  const [row = listed] = await kind.completeRows?.(workspace.api, [listed]) ?? [];
  const content = (await compareSkills(workspace.api, [step], () => row)).get(step);
  const adopted = compare(step, row, { workspace, content, project: undefined });
  const [takeover] = checkTakeover(adopted);
  if (takeover) throw new UsageError(takeover.message);
  if (fitsInPlace(adopted)) return adopted;
  throw new OrkError(
    `another apply has just created the ${describe(step)} as ${idOf(row)}, ` +
      "with settings that cannot change in place",
  );
}
