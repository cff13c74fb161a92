// Checks that what a manifest refers to will be there when its turn comes.
import pLimit from "p-limit";
import { itemPath, SKILL_VERSIONS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { readSkill } from "../api/resources/skill.ts";
import { quote } from "../base/errors.ts";
import { identityOf, titleOf } from "./identity.ts";
import { whyNotMember } from "./kinds/agent_harness.ts";
import { type Finding, type Reference, referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import type { PlanStep } from "./plan_step.ts";
import type { Pruned } from "./prune.ts";
import { locate, withNearMatches } from "./problems.ts";
import { CONCURRENT_READS, fieldsOf, idOf, isInUse, nameOf, type Workspace } from "./workspace.ts";

interface PlannedState {
  workspace: Workspace;
  /** The planned steps, by identity. */
  planned: ReadonlyMap<string, PlanStep>;
  hasSkillVersion(id: string, version: string): Promise<boolean>;
}

/** A problem for each reference that cannot be honoured. `workspace` has assumed all the steps. */
export async function referenceProblems(
  steps: readonly PlanStep[],
  workspace: Workspace,
): Promise<string[]> {
  const state = {
    workspace,
    planned: new Map(steps.map((step) => [identityOf(step.kind.name, step.name), step])),
    hasSkillVersion: skillVersionCheck(workspace),
  };
  const problems = await Promise.all(
    steps.flatMap((step) =>
      referencesIn(step.kind, step.fields).filter((reference) => !isInherited(reference, step))
        .map(async (reference) => {
          const message = await problemWith(reference, step, state);
          return message ? [locate(step.source, { path: reference.path, message })] : [];
        })
    ),
  );
  return problems.flat();
}

// A resource may go on pointing, by id, at something that has since been archived or deleted. The
// exception is a guardrail: the engine refuses any update of an agent that names a retired one.
function isInherited({ kind, target, version }: Reference, step: PlanStep): boolean {
  if (!step.row || (kind === "Guardrail" && step.write !== "none")) return false;
  return referencesIn(step.kind, fieldsOf(step.kind, step.row)).some((held) =>
    held.kind === kind && held.target === target && (version ?? held.version) === held.version
  );
}

async function problemWith(
  reference: Reference,
  step: PlanStep,
  state: PlannedState,
): Promise<string | undefined> {
  const { kind, target, version, path } = reference;
  const { workspace, planned } = state;
  const found = workspace.find(kind, target);
  if (!found) return whyNotFound(reference, state);
  const what = `the ${KINDS[kind].collection.noun} ${quote(target)}`;
  const row = found.id === undefined ? undefined : workspace.row(kind, found.id);
  if (row && !isInUse(row)) return `${what} is archived`;

  const namesake = planned.get(identityOf(kind, found.name));
  if (namesake?.retired.some((old) => old === row)) {
    return `${what} is to be replaced; refer to it by its name, ${quote(found.name)}`;
  }
  if (path[0] === "multiagent" && version === undefined && step.write !== "none") {
    const member = namesake && namesake.row === row ? namesake.desired : row;
    const harnesses = await workspace.harnesses();
    const reason = whyNotMember(member ?? null, { coordinator: step.desired, harnesses });
    if (reason) return `${what} ${reason}`;
  }
  if (version === undefined || version === readSkill(row).latest_version) return undefined;
  const exists = typeof version === "number"
    ? version <= Number(found.version ?? version)
    : found.id !== undefined && await state.hasSkillVersion(found.id, version);
  return exists
    ? undefined
    : `${what} has no version ${version}; leave the version out to follow it`;
}

function whyNotFound({ kind, target }: Reference, { workspace, planned }: PlannedState): string {
  const { noun, plural } = KINDS[kind].collection;
  const missing = workspace.missing(kind);
  if (missing) return missing.message;
  const ids = workspace.matches(kind, target).map(({ id }) => id);
  if (ids.length > 1) {
    return `${ids.length} ${plural} are named ${quote(target)}: ${ids.join(", ")}; use an id`;
  }
  if (workspace.namesakes(kind, target).length > 0) {
    return `the ${noun} ${quote(target)} is archived`;
  }
  const known = [
    ...workspace.managed(KINDS[kind]).map((row) => nameOf(KINDS[kind], row)),
    ...[...planned.values()].filter((step) => step.kind.name === kind).map(({ name }) => name),
  ];
  return withNearMatches(
    `no ${noun} in the manifests or on the server has the name or id ${quote(target)}`,
    { typed: target, known },
  );
}

function skillVersionCheck({ api }: Workspace): PlannedState["hasSkillVersion"] {
  const limit = pLimit(CONCURRENT_READS);
  const answers = new Map<string, Promise<boolean>>();
  const ask = (path: string): Promise<boolean> =>
    api.json({ path, action: "look up a skill version" }).then(() => true, (error: unknown) => {
      if (hasStatus(error, 404) || hasStatus(error, 400)) return false;
      throw error;
    });
  return (id, version) => {
    const path = itemPath(SKILL_VERSIONS, id, version);
    const answer = answers.get(path) ?? limit(ask, path);
    answers.set(path, answer);
    return answer;
  };
}

/** Says which resources outside the manifests would be left pointing at a replaced agent. */
export async function usersOfReplacedAgent(
  step: PlanStep,
  { workspace, steps, pruned }: {
    workspace: Workspace;
    steps: readonly PlanStep[];
    pruned: readonly Pruned[];
  },
): Promise<Finding[]> {
  if (step.kind !== KINDS.Agent || step.retired.length === 0) return [];
  await workspace.loadUsers();
  const retired = step.retired.map(idOf);
  const handled = new Set([
    ...steps.flatMap(({ row, retired }) => [row, ...retired]),
    ...pruned.map(({ row }) => row),
  ]);
  return [KINDS.Agent, KINDS.Trigger].flatMap((kind) =>
    workspace.managed(kind)
      .filter((row) => !handled.has(row))
      .filter((row) =>
        referencesIn(kind, fieldsOf(kind, row)).some(({ target }) => retired.includes(target))
      )
      .map((row) => ({
        path: [],
        message: `${titleOf({ kind, name: nameOf(kind, row) })} has no manifest here, and would ` +
          `go on using the old ${titleOf(step)}, which is to be archived`,
      }))
  );
}
