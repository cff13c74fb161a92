// The agents of a project that would behave differently once it is applied, each as a draft.
import type { Names } from "../api/names.ts";
import { readGuardrail, readGuardrailType } from "../api/resources/guardrail.ts";
import type { Manifest } from "../apply/kinds/kind.ts";
import { KINDS } from "../apply/kinds/mod.ts";
import { readManifests } from "../apply/manifests.ts";
import { planChanges } from "../apply/plan.ts";
import type { PlanStep } from "../apply/plan_step.ts";
import { idOf, type Workspace } from "../apply/workspace.ts";
import { asArray } from "../base/json.ts";
import type { Runs } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { TEMPORARY_COLLECTIONS } from "./clean_up.ts";
import { Neighbours } from "./neighbours.ts";
import { declaredIn, digestOf, type Draft, withDependencies } from "./read.ts";

/** What a draft can consist of. A trigger or an environment is never part of one. */
export async function readProject(input: Input, paths: readonly string[]): Promise<Manifest[]> {
  const { manifests } = await readManifests(input, paths);
  return manifests.filter(({ kind }) => TEMPORARY_COLLECTIONS.includes(kind.collection));
}

export interface ChangedAgent {
  draft: Draft;
  /** Unset for a new agent. */
  publishedId: string | undefined;
}

/**
 * An agent also changes with its skills, guardrails and roster, even if `apply` leaves it alone, and
 * with the guardrails of the whole workspace.
 */
export async function findChangedAgents(
  { api, names }: Runs,
  { project, input }: { project: readonly Manifest[]; input: Input },
): Promise<ChangedAgent[]> {
  const agents = project.filter(({ kind }) => kind === KINDS.Agent);
  const declared = await withNeighbours(project, { agents, input, names });
  const { steps, workspace } = await planChanges(api, declared);
  const edited = new Set(steps.filter(({ write }) => write !== "none").map(({ source }) => source));
  const guardrails = steps.filter((step) => isNewWorkspaceRule(step, workspace));
  const changed: ChangedAgent[] = [];
  for (const agent of agents.map((agent) => withGuardrails(agent, guardrails))) {
    const manifests = await withDependencies(agent, {
      names,
      find: (kind, name) => declaredIn(declared, kind, name),
    });
    if (!manifests.some(({ source }) => edited.has(source))) continue;
    const { file } = agent.source;
    const sharesFile = agents.some((other) =>
      other.name !== agent.name && other.source.file === file
    );
    const label = sharesFile ? `${file}#${agent.name}` : file;
    const [path, digest] = [await input.resolve(file), await digestOf(manifests)];
    const { row, retired } = steps.find(({ source }) => source === agent.source)!;
    const published = row ?? retired[0];
    changed.push({
      draft: { label, path, agent, manifests, digest },
      publishedId: published ? idOf(published) : undefined,
    });
  }
  return changed;
}

/** The project, and the manifests outside it that its agents would get as drafts. */
async function withNeighbours(
  project: readonly Manifest[],
  { agents, input, names }: { agents: readonly Manifest[]; input: Input; names: Names },
): Promise<Manifest[]> {
  const neighbours = new Neighbours(input);
  const declared = new Set(project);
  for (const agent of agents) {
    const manifests = await withDependencies(agent, {
      names,
      find: (kind, name) =>
        declaredIn([...declared], kind, name) ?? neighbours.find(agent, kind, name),
    });
    for (const manifest of manifests) declared.add(manifest);
  }
  return [...declared];
}

/** Whether the step changes what binds every run, in a way that a copy for one agent can imitate. */
function isNewWorkspaceRule(
  { kind, fields, row, changes }: PlanStep,
  workspace: Workspace,
): boolean {
  if (kind !== KINDS.Guardrail) return false;
  const { scope = "workspace", enabled = true, rule } = readGuardrail(fields);
  const { allowedScopes = [] } =
    workspace.catalog(kind).map(readGuardrailType).find(({ name }) => name === rule.builtin) ?? {};
  return scope === "workspace" && enabled &&
    (allowedScopes.length === 0 || allowedScopes.includes("explicit")) &&
    (!row || changes.some(({ path }) => !["description", "metadata"].includes(path[0]!)));
}

/** A temporary guardrail binds only the agents that name it. The engine drops a repeated one. */
function withGuardrails(agent: Manifest, guardrails: readonly PlanStep[]): Manifest {
  if (guardrails.length === 0) return agent;
  const all = [...asArray(agent.fields.guardrail_ids), ...guardrails.map(({ name }) => name)];
  return { ...agent, fields: { ...agent.fields, guardrail_ids: all } };
}
