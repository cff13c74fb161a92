// A changed name makes a new resource. For a trigger, the old one would go on firing beside the new
// one, and every run would be paid for twice.
import { readTrigger } from "../api/resources/trigger.ts";
import type { JsonObject } from "../base/json.ts";
import { isSame } from "./changes.ts";
import { titleOf } from "./identity.ts";
import { KINDS } from "./kinds/mod.ts";
import type { PlanStep } from "./plan_step.ts";
import { locate } from "./problems.ts";
import { withProject } from "./project.ts";
import type { Pruned } from "./prune.ts";
import { fieldsOf, idOf, nameOf, type Workspace } from "./workspace.ts";

/** A problem for each new trigger that would repeat one that has no manifest and stays. */
export function renamedTriggerProblems(
  steps: readonly PlanStep[],
  { workspace, pruned }: { workspace: Workspace; pruned: readonly Pruned[] },
): string[] {
  const kind = KINDS.Trigger;
  const handled = new Set([
    ...steps.flatMap(({ row, retired }) => [row, ...retired]),
    ...pruned.map(({ row }) => row),
  ]);
  const others = workspace.managed(kind).filter((row) => !handled.has(row))
    .map((row) => ({ row, normal: workspace.normalise(kind, fieldsOf(kind, row)) }));
  return steps.flatMap((step) => {
    const isNew = step.write === "create" && step.retired.length === 0;
    if (step.kind !== kind || !isNew || step.desired.paused) return [];
    // A manifest that names a version may be meant to run beside another version.
    const hasVersion = readTrigger(step.fields).agent.version !== undefined;
    const job = (normal: JsonObject): JsonObject => ({
      ...normal,
      agent: hasVersion ? normal.agent : readTrigger(normal).agent.id,
      session: readTrigger(withProject(kind, normal, undefined)).session,
    });
    const twin = others.find(({ normal }) => isSame(job(normal), job(step.desired)))?.row;
    if (!twin) return [];
    const message =
      `${titleOf({ kind, name: nameOf(kind, twin) })} has no manifest here and does ` +
      `the same, so each run would happen twice; after a rename, first run ` +
      `\`ork agent triggers delete ${idOf(twin)}\`, and to keep both, give both manifests`;
    return [locate(step.source, { path: ["name"], message })];
  });
}
