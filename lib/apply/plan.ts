// Works out what apply would do. Nothing here writes.
import type { ApiClient } from "../api/client.ts";
import type { Json } from "../base/json.ts";
import { type Finding, type Manifest, type Reference, referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import { inDependencyOrder } from "./order.ts";
import {
  chooseStep,
  compare,
  type PlanStep,
  problemsWith,
  type Surroundings,
} from "./plan_step.ts";
import { locate, throwIfAny } from "./problems.ts";
import { checkTakeover } from "./project.ts";
import { planPruning, type Pruned } from "./prune.ts";
import { referenceProblems, usersOfReplacedAgent } from "./reference_checks.ts";
import { renamedTriggerProblems } from "./renamed_triggers.ts";
import { compareSkills } from "./skill_content.ts";
import {
  NEW_SKILL_VERSION,
  plannedRosterConflicts,
  reachOfSkillEdits,
  withFloatingSkills,
} from "./skill_pins.ts";
import { isManaged, nameOf, type Resolved, resolvedFrom, Workspace } from "./workspace.ts";

export interface PlanOptions {
  /** Marks what is applied as this project's own. */
  project?: string | undefined;
  /** Also retires what has the project's mark and no manifest. */
  prune?: boolean | undefined;
  /** Takes over what has another project's mark. */
  adopt?: boolean | undefined;
}

export interface Plan {
  /** In the order in which they are carried out. */
  steps: PlanStep[];
  /** What is retired after the steps, in order. Set only when pruning was asked for. */
  pruned: Pruned[] | undefined;
  /** How many of the resources that have the project's mark now are not pruned. */
  kept: number;
  warnings: string[];
  workspace: Workspace;
}

/** Throws one `UsageError` with every problem that shows only against the server. */
export async function planChanges(
  api: ApiClient,
  manifests: readonly Manifest[],
  { project, prune, adopt }: PlanOptions = {},
): Promise<Plan> {
  const workspace = new Workspace(api);
  await workspace.load(manifests.map(({ kind }) => kind));
  await workspace.loadNames(
    manifests.flatMap(({ kind, fields }) => referencesIn(kind, fields)).map(({ kind }) => kind),
  );
  const nameBehind = ({ kind, target }: Reference): string => {
    const row = workspace.row(kind, target);
    return row ? nameOf(KINDS[kind], row) : target;
  };
  const { ordered, cycles } = inDependencyOrder(manifests, nameBehind);
  throwIfAny(cycles);
  const contents = await compareSkills(api, ordered, (skill) => rowsFor(skill, workspace)[0]);

  const managed = new Set([...contents.keys()].map(({ name }) => name));

  const steps: PlanStep[] = [];
  const problems: string[] = [];
  for (const manifest of ordered) {
    const surroundings = { workspace, project, content: contents.get(manifest) };
    const { step, candidates } = planManifest(manifest, { ...surroundings, managed });
    const takeovers = adopt ? [] : candidates.flatMap(checkTakeover);
    for (const finding of [...await problemsWith(step, candidates, workspace), ...takeovers]) {
      problems.push(locate(step.source, finding));
    }
    // Later steps are planned as if this one were done: a trigger sees its agent's next version.
    workspace.assume(step.kind.name, outcomeOf(step));
    steps.push(step);
  }
  throwIfAny([...problems, ...await referenceProblems(steps, workspace)]);

  const pruning = prune && project ? await planPruning(project, steps, workspace) : undefined;
  const planned = { workspace, steps, pruned: pruning?.pruned ?? [] };
  throwIfAny(renamedTriggerProblems(steps, planned));
  for (const [step, notes] of await reachOfSkillEdits(steps, workspace)) step.notes = notes;
  const warnings: string[] = [];
  for (const step of steps) {
    const users = await usersOfReplacedAgent(step, planned);
    const conflicts = (await plannedRosterConflicts(step, planned))
      .map((message) => ({ path: ["multiagent"], message }));
    for (const finding of [...warningsAbout(step), ...users, ...conflicts]) {
      warnings.push(locate(step.source, finding));
    }
  }
  return {
    steps,
    pruned: pruning?.pruned,
    kept: pruning?.kept ?? 0,
    warnings: [...warnings, ...pruning?.warnings ?? []],
    workspace,
  };
}

function planManifest(
  manifest: Manifest,
  { managed, ...surroundings }: Surroundings & { managed: ReadonlySet<string> },
): { step: PlanStep; candidates: PlanStep[] } {
  const { workspace } = surroundings;
  const rows = rowsFor(manifest, workspace);
  const plan = (wanted: Manifest): { step: PlanStep; candidates: PlanStep[] } => {
    const candidates = rows.map((row) => compare(wanted, row, surroundings));
    return { step: chooseStep(wanted, candidates, surroundings), candidates };
  };
  if (!manifest.fields.skills) return plan(manifest);
  const withPins = (pinUnedited: boolean): Manifest => ({
    ...manifest,
    fields: withFloatingSkills(manifest.fields, { workspace, row: rows[0], managed, pinUnedited }),
  });
  // A pin alone is no reason for a new version, which would mean replacing the agent's triggers.
  const unpinned = plan(withPins(false));
  return unpinned.step.write === "none" ? unpinned : plan(withPins(true));
}

function rowsFor({ kind, name }: Manifest, workspace: Workspace): Json[] {
  return workspace.namesakes(kind.name, name).filter((row) => isManaged(kind, row));
}

function warningsAbout({ kind, fields, row, current, desired }: PlanStep): Finding[] {
  const kept = row && kind.warnAboutOmitted?.(fields, current);
  return [...kept || [], ...kind.setupWarnings?.(desired) ?? []];
}

function outcomeOf({ kind, name, row, write }: PlanStep): Resolved {
  const { id, version } = row ? resolvedFrom(kind, row) : { id: undefined, version: 0 };
  if (write === "none") return { name, id, version };
  if (kind === KINDS.Skill) return { name, id, version: NEW_SKILL_VERSION };
  return {
    name,
    id,
    version: kind === KINDS.Agent && typeof version === "number" ? version + 1 : undefined,
  };
}
