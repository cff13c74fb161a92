// What a run reads on the engine and no agent version fixes: skills, and read-only memory stores.
import { itemPath, SKILLS } from "../api/collections.ts";
import { Memories } from "../api/memories.ts";
import type { Agent } from "../api/resources/agent.ts";
import { quote } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { Mount, Runs } from "../runs/mod.ts";
import { digestOf } from "./digest.ts";

/** Versions, by the id of the skill. */
export type SkillVersions = Record<string, string>;

const LATEST = "latest";

/** The version that each of the agent's own `latest` skills has now. */
export async function floatingSkillsOf(
  runs: Runs,
  { skills }: Pick<Agent, "skills">,
): Promise<SkillVersions> {
  const versions: SkillVersions = {};
  for (const { type, skill_id: id, version } of skills) {
    if (type !== "custom" || id === undefined || (version ?? LATEST) !== LATEST) continue;
    const request = {
      path: itemPath(SKILLS, id),
      action: `get skill ${quote(id)}`,
      signal: runs.signal,
    };
    const { latest_version: latest } = SKILLS.read(await runs.api.json(request));
    if (latest) versions[id] = latest;
  }
  return versions;
}

/** The versions that a session shows for its agent. */
export function skillVersionsOf({ skills }: Pick<Agent, "skills">): SkillVersions {
  return Object.fromEntries(
    skills.flatMap(({ skill_id: id, version }) =>
      id && version && version !== LATEST ? [[id, version]] : []
    ),
  );
}

/** The id of a skill that `used` had at another version than `pinned` has. */
export function changedSkill(used: SkillVersions = {}, pinned: SkillVersions): string | undefined {
  return Object.keys(pinned).find((id) => (used[id] ?? pinned[id]) !== pinned[id]);
}

/** A store that runs can write changes with every run, so only the others can be compared. */
export async function contentsOfStores(runs: Runs, mounts: readonly Mount[]): Promise<Json[]> {
  const digests: string[] = [];
  for (const mount of mounts) {
    if (mount.type !== "memory" || !mount.readOnly) continue;
    const memories = await new Memories(runs.api, mount.storeId).list();
    digests.push(await digestOf(memories.map(({ path, hash }) => `${hash} ${path}`).sort()));
  }
  return digests;
}
