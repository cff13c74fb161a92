// Replacement, and runs that stop halfway.
import assert from "node:assert/strict";
import { agent, CI, coordinator, ON_MOCK, refusal, startProject, trigger } from "./project.ts";

const BEFORE = [CI, agent("helper"), trigger("nightly")];
const AFTER = [CI, agent("helper", ON_MOCK), trigger("nightly"), agent("extra")];

function shapes(writes: { route: string }[]) {
  return writes.map(({ route }) => route.replace(/_[A-Z0-9]+/, ""));
}

Deno.test("without --replace, a plan that needs it writes nothing at all", async () => {
  await using project = await startProject();
  await project.converge(BEFORE);
  const result = await project.apply(AFTER);
  assert.deepEqual([result.code, result.writes, result.stdout], [2, [], ""]);
  assert.deepEqual(result.stderr.split("\n").slice(0, 3), [
    "Error: 2 resources need replacement, so nothing was changed:",
    '  stdin:3: Agent "helper" cannot change metadata.harness in place',
    '  stdin:5: Trigger "nightly" cannot change agent.id in place',
  ]);
});

Deno.test("--replace creates first, moves dependants, and retires last", async () => {
  await using project = await startProject();
  await project.converge(BEFORE);
  const { writes } = await project.converge(AFTER, ["--replace"]);
  assert.deepEqual(shapes(writes), [
    "POST /v1/agents",
    "POST /v1/agents",
    "POST /v1/triggers",
    "DELETE /v1/triggers/trg",
    "POST /v1/agents/agt/archive",
  ]);
  const helper = await project.one("agents", "helper");
  assert.equal(helper.metadata.harness, "mock");
  assert.equal((await project.one("triggers", "nightly")).agent.id, helper.id);
});

Deno.test("a new agent version replaces the triggers that follow it, not those pinned", async () => {
  await using project = await startProject();
  const pinned = trigger("pinned", { agent: { type: "agent", id: "helper", version: 1 } });
  await project.converge([...BEFORE, pinned]);
  const edited = [agent("helper", { system: "New." }), trigger("nightly"), pinned];
  const { actions } = await project.converge(edited, ["--replace"]);
  assert.deepEqual(actions, ["update helper", "replace nightly", "unchanged pinned"]);
  assert.equal((await project.one("triggers", "nightly")).agent.version, 2);
});

Deno.test("whichever write fails, nothing is lost and a second run finishes", async () => {
  for (const failing of [1, 2, 3, 4, 5]) {
    await using project = await startProject();
    await project.converge(BEFORE);
    let writes = 0;
    const result = await project.apply(AFTER, ["--replace"], {
      intercept: (route) => !/^GET/.test(route) && ++writes === failing && refusal(400, "no"),
    });
    assert.deepEqual([result.code, result.writes.length], [1, failing]);
    assert.match(result.stderr, /So far: .*1 failed/);
    assert.equal(
      /"helper" is now agt_\w+, but the old agt_\w+ is still/.test(result.stderr),
      failing > 1,
    );
    assert.ok((await project.all("agents")).some(({ name }) => name === "helper"));
    assert.ok((await project.all("triggers")).length > 0);
    assert.deepEqual((await project.apply(AFTER)).writes, []);

    const rerun = await project.converge(AFTER, ["--replace"]);
    assert.equal(rerun.writes.length, 6 - failing);
    const { id } = await project.one("agents", "helper");
    assert.equal((await project.one("triggers", "nightly")).agent.id, id);
  }
});

Deno.test("a failure reports what was done, as lines or as data", async () => {
  const manifests = [agent("a"), agent("b"), CI, trigger("t", { agent: "b" })];
  const intercept = (route) => route === "POST /v1/agents" && refusal(403, "read-only key");
  await using project = await startProject();
  const text = await project.apply(manifests, [], { intercept });
  assert.equal(text.code, 3);
  assert.match(text.stdout, /^created\tEnvironment\tci\tenv_\w+\n$/);
  assert.match(text.stderr, /stdin:1: cannot create agent "a".*read-only key/);
  assert.match(text.stderr, /So far: 1 created, 1 failed, 2 pending\./);
  const data = (await project.apply(manifests, ["--json"], { intercept })).json();
  assert.deepEqual(data.resources.map(({ result }) => result), [
    "unchanged",
    "failed",
    "pending",
    "pending",
  ]);
  assert.equal((await project.converge(manifests)).writes.length, 3);
});

Deno.test("what has no manifest and uses a replaced agent is named, and left alone", async () => {
  await using project = await startProject();
  await project.converge([...BEFORE, coordinator("lead", ["helper"])]);
  const { stderr, writes } = await project.apply([agent("helper", ON_MOCK)], ["--replace"]);
  assert.match(stderr, /warning: stdin:1: Agent "lead" has no manifest here/);
  assert.match(stderr, /warning: stdin:1: Trigger "nightly" has no manifest here/);
  assert.deepEqual(shapes(writes), ["POST /v1/agents", "POST /v1/agents/agt/archive"]);
});

Deno.test("the id of an agent that is to be replaced cannot be used", async () => {
  await using project = await startProject();
  await project.converge([CI, agent("helper")]);
  const { id } = await project.one("agents", "helper");
  const manifests = [agent("helper", ON_MOCK), trigger("t", { agent: id })];
  const result = await project.apply(manifests, ["--replace"]);
  assert.deepEqual([result.code, result.writes], [2, []]);
  assert.match(result.stderr, /stdin:3: agent: .* is to be replaced; refer to it by its name/);
});
