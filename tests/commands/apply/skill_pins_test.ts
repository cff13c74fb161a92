import assert from "node:assert/strict";
import {
  agent,
  CI,
  coordinator,
  type Project,
  skillFile,
  startProject,
  trigger,
} from "./project.ts";

const SKILL = { kind: "Skill", display_title: "notes", path: "s" };
const using = (version?: string) => ({
  tools: [{ type: "agent_toolset" }],
  skills: [{ type: "custom", skill_id: "notes", version }],
});
const start = () => startProject({ "s/SKILL.md": skillFile("notes") });
const newest = async (project: Project) => (await project.one("skills", "notes")).latest_version;
const pinOf = async (project: Project, name = "helper") =>
  (await project.one("agents", name)).skills[0].version;

async function edit(project: Project, body: string) {
  // The engine's times are in milliseconds, and a rollback orders uploads and versions by them.
  await new Promise((resolve) => setTimeout(resolve, 3));
  await project.write("s/SKILL.md", skillFile("notes", body));
}

Deno.test("a skill's edit is a new agent version, which diff shows and rollback undoes", async () => {
  await using project = await start();
  const manifests = [CI, SKILL, agent("helper", using()), trigger("t")];
  await project.converge(manifests);
  const first = await newest(project);
  assert.equal(await pinOf(project), first);

  await edit(project, "Two.");
  const plan = await project.diff(manifests);
  assert.match(plan.stdout, new RegExp(`- +version: "${first}"\\n +\\+ +version: \\(new\\)`));
  assert.doesNotMatch(plan.stdout, /at once|misses/);
  const { actions } = await project.converge(manifests, ["--replace"]);
  assert.deepEqual(actions, ["unchanged ci", "update notes", "update helper", "replace t"]);
  assert.notEqual(await newest(project), first);
  assert.equal(await pinOf(project), await newest(project));

  assert.equal((await project.ork(["agent", "diff", "helper@1"])).code, 6);
  assert.equal((await project.ork(["agent", "rollback", "helper", "--to", "1"])).code, 0);
  assert.equal(await pinOf(project), first);
});

Deno.test("latest floats, and so does a skill whose files are not in the manifests", async () => {
  await using project = await start();
  await project.converge([SKILL, agent("helper", using("latest"))]);
  await project.converge([agent("alone", using())]);
  await project.converge([{ ...SKILL, path: undefined }, agent("pathless", using())]);
  await edit(project, "Two.");
  const { actions } = await project.converge([SKILL, agent("helper", using("latest"))]);
  assert.deepEqual(actions, ["update notes", "unchanged helper"]);
  for (const name of ["helper", "alone", "pathless"]) {
    assert.equal(await pinOf(project, name), "latest");
  }
});

Deno.test("a pin outlasts an apply without the skill's manifest, and follows the skill", async () => {
  await using project = await start();
  const helper = agent("helper", using());
  await project.converge([SKILL, helper]);
  assert.deepEqual((await project.converge([helper])).actions, ["unchanged helper"]);
  await edit(project, "Two.");
  assert.match((await project.converge([SKILL])).stderr, /the edit misses them: Agent "helper"/);
  await project.converge([helper]);
  assert.equal(await pinOf(project), await newest(project));
});

Deno.test("what the last release applied plans no change, and is pinned by its next one", async () => {
  await using project = await start();
  // That release sent no version, which the engine stores as latest.
  await project.converge([SKILL]);
  const agents = [agent("helper", using()), agent("other", using())];
  await project.converge([CI, ...agents, trigger("t")]);
  const manifests = [CI, SKILL, ...agents, trigger("t")];
  assert.deepEqual((await project.converge(manifests)).writes, []);
  await project.converge([SKILL, agent("other", { ...using(), system: "New." })]);
  assert.equal(await pinOf(project, "other"), await newest(project));

  await edit(project, "Two.");
  await project.converge([SKILL]);
  const second = await newest(project);
  await edit(project, "Three.");
  await project.converge(manifests, ["--replace"]);
  assert.equal(await pinOf(project), await newest(project));
  const { stderr } = await project.ork(["agent", "rollback", "helper", "--to", "1"]);
  assert.match(stderr, new RegExp(`the skill is pinned to ${second}, as it was then`));
  assert.equal(await pinOf(project), second);
});

Deno.test("rollback of an agent that still floats says that the edit stays", async () => {
  await using project = await start();
  await project.converge([SKILL, agent("helper", using("latest"))]);
  await project.converge([agent("helper", { ...using("latest"), system: "Two." })]);
  const rollBack = (to: string) => project.ork(["agent", "rollback", "helper", "--to", to]);
  assert.doesNotMatch((await rollBack("1")).stderr, /warning/);
  await edit(project, "Two.");
  await project.converge([SKILL]);
  assert.match((await rollBack("2")).stderr, /skill "notes", so its edits are not undone/);
  assert.equal(await pinOf(project), "latest");
});

Deno.test("the plan names what takes an edit at once, through old versions and rosters", async () => {
  await using project = await start();
  await project.converge([
    CI,
    SKILL,
    agent("helper", using("latest")),
    agent("floater", using("latest")),
    agent("plain"),
    coordinator("lead", ["helper"]),
    trigger("direct"),
    trigger("indirect", { agent: "lead" }),
    trigger("unrelated", { agent: "plain" }),
  ]);
  await project.converge([agent("helper")]);
  await edit(project, "Two.");
  const effect = "these follow the latest version, so the edit changes them at once: " +
    'Agent "floater", Agent "lead", Trigger "direct" and Trigger "indirect"';
  assert.ok((await project.diff([SKILL])).stdout.includes(`! ${effect}\n`));
  assert.deepEqual((await project.diff([SKILL], ["--json"])).json().resources[0].effects, [effect]);
});

Deno.test("a roster that would differ on a skill's version gets a warning", async () => {
  await using project = await start();
  const [helper, lead] = [agent("helper", using()), coordinator("lead", ["helper"], using())];
  await project.converge([SKILL, helper, lead]);
  await edit(project, "Two.");
  assert.equal((await project.diff([SKILL, helper, lead])).stderr, "");
  assert.match(
    (await project.diff([SKILL, lead])).stderr,
    /multiagent: the agent and its roster use different versions of the skill "notes"/,
  );
  await project.converge([coordinator("lead", ["helper"], using("latest"))]);
  assert.match((await project.diff([SKILL])).stdout, /runs of these will fail.*: Agent "lead"/);
});
