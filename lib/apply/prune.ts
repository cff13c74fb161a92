// Finds what a project once applied and no longer has a manifest for.
import type { Json } from "../base/json.ts";
import { titleOf } from "./identity.ts";
import type { Kind } from "./kinds/kind.ts";
import { PinnedAgents } from "./pinned_agents.ts";
import type { PlanStep } from "./plan_step.ts";
import { PROJECT_KINDS, projectOf } from "./project.ts";
import { fieldsOf, idOf, nameOf, type Workspace } from "./workspace.ts";

export interface Pruned {
  kind: Kind;
  name: string;
  row: Json;
}

/** A resource that is still used, even by a pinned version of an agent, stays with a warning. */
export async function planPruning(
  project: string,
  steps: readonly PlanStep[],
  workspace: Workspace,
): Promise<{ pruned: Pruned[]; kept: number; warnings: string[] }> {
  const listed = new Set(steps.map(({ kind }) => kind));
  await workspace.load(PROJECT_KINDS.filter((kind) => !listed.has(kind)), { optional: true });
  const declared = new Set(steps.flatMap(({ row, retired }) => [row, ...retired]));
  const undeclared = PROJECT_KINDS.flatMap((kind) =>
    workspace.managed(kind).filter((row) => !declared.has(row))
      .map((row) => ({ kind, name: nameOf(kind, row), row, fields: fieldsOf(kind, row) }))
  );
  const orphans = new Map(
    undeclared.filter(({ kind, row }) => projectOf(kind, row) === project)
      .map((orphan) => [idOf(orphan.row), orphan]),
  );
  const staying = [...steps, ...undeclared.filter(({ row }) => !orphans.has(idOf(row)))];
  const warnings: string[] = [];
  const pinned = new PinnedAgents(workspace);
  // The list grows during the loop: an orphan that stays keeps what it refers to in turn.
  for (const user of staying) {
    if (orphans.size === 0) break;
    for (const { kind, target } of await pinned.referencesThrough(user.kind, user.fields)) {
      const orphan = orphans.get(workspace.find(kind, target)?.id ?? "");
      if (!orphan) continue;
      orphans.delete(idOf(orphan.row));
      staying.push(orphan);
      warnings.push(
        `${titleOf(orphan)} has no manifest, but is not pruned: ${titleOf(user)} uses it`,
      );
    }
  }
  const marked = PROJECT_KINDS.flatMap((kind) =>
    workspace.managed(kind).filter((row) => projectOf(kind, row) === project)
  );
  return { pruned: [...orphans.values()], kept: marked.length - orphans.size, warnings };
}
