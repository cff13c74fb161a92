// The agents of a project that would behave differently once it is applied, each as a draft.
import type { Manifest } from "../apply/kinds/kind.ts";
import { KINDS } from "../apply/kinds/mod.ts";
import { readManifests } from "../apply/manifests.ts";
import { planChanges } from "../apply/plan.ts";
import { idOf } from "../apply/workspace.ts";
import type { Runs } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { TEMPORARY_COLLECTIONS } from "./clean_up.ts";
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

/** An agent also changes with its skills, guardrails and roster, even if `apply` leaves it alone. */
export async function findChangedAgents(
  { api, names }: Runs,
  { project, input }: { project: readonly Manifest[]; input: Input },
): Promise<ChangedAgent[]> {
  const { steps } = await planChanges(api, project);
  const edited = new Set(steps.filter(({ write }) => write !== "none").map(({ source }) => source));
  const agents = project.filter(({ kind }) => kind === KINDS.Agent);
  const changed: ChangedAgent[] = [];
  for (const agent of agents) {
    const manifests = await withDependencies(agent, {
      names,
      find: (kind, name) => declaredIn(project, kind, name),
    });
    if (!manifests.some(({ source }) => edited.has(source))) continue;
    const { file } = agent.source;
    const sharesFile = agents.some((other) => other !== agent && other.source.file === file);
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
