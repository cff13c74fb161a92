// A project whose agents answer with what they were given, so that a test sees what really ran.
import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { startOrk } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { agent, CI, skillFile, startProject } from "../apply/project.ts";

export const READS = [{ type: "agent_toolset" }];
export const TONE = { kind: "Skill", display_title: "tone", path: "tone" };
export const uses = (skill_id: string, version?: string) => ({
  skills: [{ type: "custom", skill_id, version }],
});
export const yaml = (...manifests: object[]) =>
  manifests.map((manifest) => JSON.stringify(manifest)).join("\n---\n");

export const triage = (fields = {}) =>
  agent("triage", { system: "Published.", tools: READS, ...uses("tone"), ...fields });

/** The body of each SKILL.md that an agent would load. */
export function skillsOf({ skillVersions }, { skills }): string[] {
  return skills.map(({ skill_id, version }) => {
    const { zip } = skillVersions.all()
      .find((row) => row.skill_id === skill_id && ["latest", row.version].includes(version));
    const [, bytes] = Object.entries(unzipSync(zip)).find(([name]) => name.endsWith("SKILL.md"))!;
    return new TextDecoder().decode(bytes).split("---\n")[2].trim();
  });
}

export async function draftProject(files: Record<string, string> = {}) {
  const project = await startProject({
    "agents/triage.yaml": yaml(triage()),
    "agents/environment.yaml": yaml(CI),
    "agents/tone.yaml": yaml(TONE),
    "agents/tone/SKILL.md": skillFile("tone", "Be kind.\n"),
    ...files,
  });
  const { workspace } = project.engine;
  const describe = (turn) =>
    turn.say([turn.agent.system, ...skillsOf(workspace, turn.agent)].join(" "));
  workspace.behaviour.script = describe;
  const env = { XDG_STATE_HOME: project.dir.join(".state") };
  const ork = (line: string, options = {}) => project.ork(words(line), { env, ...options });
  const applied = await ork("apply -f agents");
  assert.equal(applied.code, 0, applied.stderr);
  const { agents, guardrails, skills } = workspace;
  const isTemporary = (row) => /\[ork draft/.test(row.name ?? row.display_title);
  return {
    ...project,
    workspace,
    ork,
    env,
    describe,
    start: (line: string) =>
      startOrk(words(line), {
        server: project.engine,
        fetch: project.engine.fetch,
        cwd: project.dir.path,
        env,
      }),
    /** The temporary resources that are in use, by their names without the mark. */
    temporary: () =>
      [agents, guardrails, skills].flatMap((table) => table.live()).filter(isTemporary)
        .map((row) => (row.name ?? row.display_title).replace(/ \[.*/, "")),
    published: () =>
      structuredClone(
        [agents, guardrails, skills, workspace.triggers].flatMap((table) => table.all())
          .filter((row) => !isTemporary(row)),
      ),
    session: () => workspace.sessions.all()[0],
  };
}
