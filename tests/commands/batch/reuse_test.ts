// When stored answers are used again, and when they must not be.
import assert from "node:assert/strict";
import { holding, numbered, project, until } from "./support.ts";

const BATCH = "batch helper --cases c.txt -j 2";

/** A project with a state folder, in which `stop` interrupts a command at its fourth case. */
async function stoppable(files = {}) {
  const { script, release } = holding(/p[34]/);
  const p = await project({ "c.txt": numbered(6), ...files }, { script });
  const options = { env: { XDG_STATE_HOME: p.dir.join("state") } };
  return {
    ...p,
    release,
    options,
    ork: (line: string) => p.ork(line, options),
    async stop(line: string) {
      const first = p.start(line, options);
      await until(() => p.turns.length === 4);
      first.interrupts.interrupt();
      const result = await first.result;
      release();
      return result;
    },
    kept: () => p.dir.list("state/ork/v1/batches").filter((name) => name.endsWith(".jsonl")),
  };
}

Deno.test("with no --results the same command resumes, prints every line, and then starts anew", async () => {
  await using p = await stoppable();
  assert.match((await p.stop(BATCH)).stderr, /The same command finishes the job/);
  const { code, stderr, ndjson } = await p.ork(BATCH);
  assert.deepEqual([code, p.turns.length, p.kept()], [0, 6, []]);
  assert.deepEqual(ndjson().map(({ id }) => id).sort().join(""), "123456");
  assert.match(stderr, /^Resuming this command where it stopped.*--fresh/);
  assert.doesNotMatch((await p.ork(BATCH)).stderr, /Resuming/);
  assert.equal(p.turns.length, 12);
});

Deno.test("a new --results file takes over the batch that was stopped without one", async () => {
  await using p = await stoppable();
  await p.stop(BATCH);
  const { code } = await p.ork(`${BATCH} --results out.jsonl`);
  assert.deepEqual([code, p.turns.length, p.kept()], [0, 6, []]);
  assert.equal((await p.results()).map(({ id }) => id).sort().join(""), "123456");
  await p.ork(`${BATCH} --results other.jsonl`);
  assert.deepEqual([p.turns.length, p.kept()], [12, []]);
});

for (
  const [what, change] of Object.entries({
    "--fresh": () => "--fresh",
    "--fresh with --results": () => "--fresh --results out.jsonl",
    "another setting": () => "--system Hush",
    "a new version": (p) => p.revise().then(() => ""),
    "a damaged record": (p) => p.write(`state/ork/v1/batches/${p.kept()[0]}`, "x\n").then(() => ""),
  })
) {
  Deno.test(`after ${what}, a stopped batch with no --results starts anew`, async () => {
    await using p = await stoppable();
    await p.stop(BATCH);
    const { code, stderr } = await p.ork(`${BATCH} ${await change(p)}`);
    assert.deepEqual([code, p.turns.length, /Resuming/.test(stderr)], [0, 10, false]);
  });
}

Deno.test("the same command twice at once is two batches", async () => {
  await using p = await stoppable();
  const first = p.start(BATCH, p.options);
  await until(() => p.turns.length === 4);
  const second = p.start(BATCH, p.options);
  await until(() => p.turns.length === 8);
  p.release();
  assert.deepEqual([(await first.result).code, (await second.result).code, p.turns.length], [
    0,
    0,
    12,
  ]);
});

Deno.test("--fresh replaces a file of results, and no other file", async () => {
  await using p = await project({ "c.txt": numbered(2) });
  for (const _ of [1, 2]) await p.ork(`${BATCH} --results out.jsonl --fresh`);
  assert.deepEqual([p.turns.length, (await p.results()).length], [4, 2]);
  assert.equal((await p.ork(`${BATCH} --results c.txt --fresh`)).code, 2);
});

const SKILL = (text: string) => `---\nname: notes\ndescription: Notes\n---\n${text}`;

/** Gives `helper` a skill at `latest`, or with `member` a roster that has it. `edit` adds a version. */
async function withSkill(p, { member = false } = {}) {
  const upload = async (path: string, text: string) => {
    const body = new FormData();
    body.append("files[]", new File([SKILL(text)], "notes/SKILL.md"));
    const headers = { "x-api-key": p.apiKey };
    return await (await p.fetch(`${p.url}/v1/skills${path}`, { method: "POST", body, headers }))
      .json();
  };
  const { id, latest_version: first } = await upload("", "one");
  const skills = [{ type: "custom", skill_id: id }];
  const other = member &&
    await p.api("POST /v1/agents", {
      name: "m",
      model: "claude-sonnet-4-6",
      skills,
      tools: [{ type: "agent_toolset" }],
    });
  const helper = p.workspace.agents.all().find(({ name }) => name === "helper");
  const fields = other ? { multiagent: { type: "coordinator", agents: [other.id] } } : { skills };
  await p.api(`POST /v1/agents/${helper.id}`, { version: 1, ...fields });
  return { id, first, edit: () => upload(`/${id}/versions`, "two") };
}

const EVAL = "eval helper --cases c.txt --expect echo --results out.jsonl";

Deno.test("an eval reuses no answer once a skill has changed", async () => {
  for (
    const [member, message] of [[false, /older version of the skill/], [
      true,
      /skill of the roster/,
    ]]
  ) {
    await using p = await project({ "c.txt": numbered(1) });
    const { edit } = await withSkill(p, { member });
    for (const _ of [1, 2]) assert.equal((await p.ork(EVAL)).code, 0);
    await edit();
    const { code, stderr } = await p.ork(EVAL);
    assert.deepEqual([code, message.test(stderr), p.turns.length], [2, true, 1], stderr);
  }
});

Deno.test("a result that names no skill versions is checked against its run", async () => {
  await using p = await project({ "c.txt": numbered(1) });
  const { edit } = await withSkill(p);
  await p.ork(EVAL);
  const [{ skills: _, ...old }] = await p.results();
  await p.write("out.jsonl", `${JSON.stringify(old)}\n`);
  assert.equal((await p.ork(EVAL)).code, 0);
  await edit();
  assert.equal((await p.ork(EVAL)).code, 2);
});

Deno.test("a batch keeps the skill version that it began with, also when it resumes", async () => {
  await using p = await stoppable();
  const { id, first, edit } = await withSkill(p);
  const line = `${BATCH} --results out.jsonl`;
  await p.stop(line);
  await edit();
  const { code, stderr } = await p.ork(line);
  assert.deepEqual([code, /goes on with its version of the skill/.test(stderr)], [0, true]);
  assert.deepEqual(p.sessions().map(({ agent }) => agent.skills[0].version), Array(6).fill(first));
  assert.deepEqual((await p.results())[5].skills, { [id]: first });
  assert.equal((await p.ork(line)).code, 2);
});

Deno.test("the digest of a store is the one that stored results have", async () => {
  await using p = await project({ "c.txt": numbered(1) });
  const { id } = await p.api("POST /v1/memory_stores", { name: "notes" });
  await p.api(`POST /v1/memory_stores/${id}/memories`, { path: "/a.md", content: "new" });
  await p.ork(`${EVAL} --memory notes:ro`);
  assert.equal((await p.results())[0].fingerprint.split("-")[2], "08d1b53efe01ac2b");
});

Deno.test("no answer is reused once a read-only memory store has changed", async () => {
  for (const [mount, expected] of [["notes:ro", 2], ["notes", 0]]) {
    await using p = await project({ "c.txt": numbered(1) });
    const { id } = await p.api("POST /v1/memory_stores", { name: "notes" });
    const line = `${EVAL} --memory ${mount}`;
    for (const _ of [1, 2]) assert.equal((await p.ork(line)).code, 0);
    await p.api(`POST /v1/memory_stores/${id}/memories`, { path: "/a.md", content: "new" });
    assert.deepEqual([(await p.ork(line)).code, p.turns.length], [expected, 1]);
  }
});
