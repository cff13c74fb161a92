// An agent version that says `latest` does not record which version of a skill it ran with. So to
// undo a skill's edit, a rollback works that out from the times of the uploads.
import { AGENT_VERSIONS, SKILL_VERSIONS } from "../api/collections.ts";
import { LARGEST_PAGE, listAll } from "../api/paging.ts";
import { type Agent, readAgent } from "../api/resources/agent.ts";
import { readSkillVersion } from "../api/resources/skill.ts";
import { quote } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { LATEST } from "./kinds/fields.ts";
import { referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import { PinnedAgents } from "./pinned_agents.ts";
import { rosterConflicts } from "./skill_pins.ts";
import type { Workspace } from "./workspace.ts";

/** An upload this shortly before an agent's next version is taken for part of the same apply. */
const SAME_APPLY_MS = 10 * 60_000;

/**
 * The fields of an earlier version, for a rollback. Where that version floats on a skill that has
 * since been edited and pinned, the skill is pinned to the version of that time.
 */
export async function withSkillsOfItsTime(
  earlier: JsonObject,
  { latest, workspace }: { latest: Agent; workspace: Workspace },
): Promise<{ fields: JsonObject; notes: string[] }> {
  const { skills, multiagent, id = "", version = 0 } = readAgent(earlier);
  if (multiagent) await workspace.loadNames(["Agent"]);
  const ofMembers = await new PinnedAgents(workspace)
    .referencesThrough(KINDS.Agent, { id, multiagent: earlier.multiagent });
  if ([...referencesIn(KINDS.Agent, earlier), ...ofMembers].some(({ kind }) => kind === "Skill")) {
    await workspace.loadNames(["Skill"]);
  }
  const notes: string[] = [];
  for (const skill of skills) {
    const { type, skill_id: skillId = "" } = skill;
    const found = type === "custom" && workspace.find("Skill", skillId);
    if (!found || skill.version !== LATEST || version === latest.version) continue;
    // A member's version cannot be edited, and the whole roster has to agree on a skill.
    const member = ofMembers.find(({ target }) => target === skillId);
    const used = member?.version ?? await skillVersionUsedBy(workspace, { id, version, skillId });
    if (used === found.version) continue;
    const isPinnedNow = latest.skills.some((one) =>
      one.skill_id === skillId && (one.version ?? LATEST) !== LATEST
    );
    const canPin = used !== undefined && (member ? member.version !== undefined : isPinnedNow);
    if (canPin) skill.version = String(used);
    notes.push(
      `version ${version} follows the latest version of the skill ${quote(found.name)}, ` +
        (canPin
          ? `so the skill is pinned to ${used}, as it was then`
          : "so its edits are not undone"),
    );
  }
  const fields = { ...earlier, skills };
  const references = [...referencesIn(KINDS.Agent, fields), ...ofMembers];
  return { fields, notes: [...notes, ...multiagent ? rosterConflicts(references, workspace) : []] };
}

/** The skill's newest version while the agent's version was current, if it still exists. */
async function skillVersionUsedBy(
  { api }: Workspace,
  { id, version, skillId }: { id: string; version: number; skillId: string },
): Promise<string | undefined> {
  const query = { limit: LARGEST_PAGE };
  // Only the list gives a version's own time: `?version=` gives the agent's.
  const [agents, uploads] = await Promise.all([
    listAll(api, { path: AGENT_VERSIONS.path(id), query, action: "list agent versions" }),
    listAll(api, { path: SKILL_VERSIONS.path(skillId), query, action: "list skill versions" }),
  ]);
  const timeOf = (wanted: number): number =>
    Date.parse(agents.map(readAgent).find(({ version }) => version === wanted)?.updated_at ?? "");
  const [start, end] = [timeOf(version), timeOf(version + 1)];
  const [newest, previous] = uploads.map(readSkillVersion)
    .map(({ version, created_at = "" }) => ({ version, time: Date.parse(created_at) }))
    .filter(({ time }) => time <= end)
    .sort((a, b) => b.time - a.time);
  const isPartOfNext = newest && newest.time > Math.max(start, end - SAME_APPLY_MS);
  return (isPartOfNext ? previous : newest)?.version;
}
