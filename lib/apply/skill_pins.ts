// Which version of a skill an agent gets. The engine resolves `latest` for each new session, so a
// floating reference lets a skill's edit change every version of an agent at once.
import { readAgent } from "../api/resources/agent.ts";
import { quote } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import { titleOf } from "./identity.ts";
import { LATEST } from "./kinds/fields.ts";
import { type Reference, referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import { PinnedAgents } from "./pinned_agents.ts";
import type { PlanStep } from "./plan_step.ts";
import { fieldsOf, idOf, nameOf, type Workspace } from "./workspace.ts";

/** Stands in a plan for the version that the engine will give an upload. */
export const NEW_SKILL_VERSION = "(new)";

interface PinOptions {
  workspace: Workspace;
  /** The agent on the server, if there is one. */
  row: Json | undefined;
  /** The titles of the skills whose files are in the manifests. */
  managed: ReadonlySet<string>;
  /** Whether to pin a reference that floats on the server, although its skill is not edited. */
  pinUnedited: boolean;
}

/**
 * An agent's fields with `latest` in each skill reference that is to float. A reference that is left
 * with no version is pinned to the skill's current one when it is compared or written.
 */
export function withFloatingSkills(
  fields: JsonObject,
  { workspace, row, managed, pinUnedited }: PinOptions,
): JsonObject {
  const stored = readAgent(row).skills;
  const floats = (target: string): boolean => {
    const skill = workspace.find("Skill", target);
    const held = stored.find(({ skill_id }) => skill_id === skill?.id);
    // Applying an agent's manifest without its skill's must not undo the pin.
    if (held && (held.version ?? LATEST) !== LATEST) return false;
    if (!skill || !managed.has(skill.name)) return true;
    return held !== undefined && !pinUnedited && skill.version !== NEW_SKILL_VERSION;
  };
  const skills = readAgent(fields).skills.map((skill) =>
    skill.type === "custom" && skill.version === undefined && floats(skill.skill_id ?? "")
      ? { ...skill, version: LATEST }
      : skill
  );
  return { ...fields, skills };
}

/** For each step that edits a skill, says which agents and triggers the edit reaches. */
export async function reachOfSkillEdits(
  steps: readonly PlanStep[],
  workspace: Workspace,
): Promise<Map<PlanStep, string[]>> {
  const edits = steps.filter(({ kind, write }) => kind === KINDS.Skill && write === "update");
  if (edits.length === 0) return new Map();
  await workspace.loadUsers();
  const pinned = new PinnedAgents(workspace);
  const declared = new Set(steps.flatMap(({ row, retired }) => [row, ...retired].map(idOf)));
  const users = await Promise.all(
    [KINDS.Agent, KINDS.Trigger].flatMap((kind) =>
      workspace.managed(kind).map(async (row) => ({
        title: titleOf({ kind, name: nameOf(kind, row) }),
        hasManifest: declared.has(idOf(row)),
        references: await pinned.referencesThrough(kind, fieldsOf(kind, row)),
      }))
    ),
  );
  return new Map(edits.map((edit) => {
    const titles: Record<"floating" | "mixed" | "pinned", string[]> = {
      floating: [],
      mixed: [],
      pinned: [],
    };
    for (const { title, hasManifest, references } of users) {
      const versions = references.filter(({ target }) => target === idOf(edit.row))
        .map(({ version }) => version);
      const isFloating = versions.includes(undefined);
      if (isFloating) titles.floating.push(title);
      if (!hasManifest && versions.some(Boolean)) {
        titles[isFloating ? "mixed" : "pinned"].push(title);
      }
    }
    const note = (text: string, names: string[]): string[] =>
      names.length > 0 ? [`${text}: ${listWords(names.sort(), "and")}`] : [];
    return [edit, [
      ...note("these follow the latest version, so the edit changes them at once", titles.floating),
      ...note("runs of these will fail, as their roster also pins an older version", titles.mixed),
      ...note("these are pinned and have no manifest here, so the edit misses them", titles.pinned),
    ]];
  }));
}

/** The engine starts no session in which a coordinator and its members differ on a skill. */
export function rosterConflicts(references: readonly Reference[], workspace: Workspace): string[] {
  const skills = references.filter(({ kind }) => kind === "Skill");
  return [...Map.groupBy(skills, ({ target }) => workspace.label("Skill", target))]
    .filter(([label, uses]) => {
      const latest = workspace.find("Skill", label)?.version;
      return new Set(uses.map(({ version }) => version ?? latest)).size > 1;
    })
    .map(([label]) =>
      `the agent and its roster use different versions of the skill ${quote(label)}, ` +
      "and every run fails unless their files are the same"
    );
}

/** The conflicts in a coordinator as it will be once all the steps are done. */
export async function plannedRosterConflicts(
  { kind, fields, write }: PlanStep,
  { steps, workspace }: { steps: readonly PlanStep[]; workspace: Workspace },
): Promise<string[]> {
  if (write === "none" || !readAgent(fields).multiagent) return [];
  const atVersions = workspace.withReferencesAs(kind, fields, { as: "labels" });
  const stored = await new PinnedAgents(workspace).referencesThrough(kind, atVersions);
  const members = referencesIn(kind, fields).filter((one) => one.kind === "Agent" && !one.version)
    .map(({ target }) => workspace.find("Agent", target)?.name);
  const planned = steps
    .filter((step) => step.kind === kind && step.write !== "none" && members.includes(step.name))
    .flatMap((step) => referencesIn(kind, step.fields));
  const references = [...stored, ...planned];
  if (references.some(({ kind }) => kind === "Skill")) await workspace.loadNames(["Skill"]);
  return rosterConflicts(references, workspace);
}
