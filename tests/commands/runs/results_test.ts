// Limits, goals and what a run gives back.
import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import { typesIn, workspace } from "./support.ts";

const guardrailsOf = (engine) =>
  engine.workspace.guardrails.all().map(({ scope, rule }) => `${scope} ${rule.builtin}`);

Deno.test("a run that reaches its limit is an error everywhere, and the guardrail is reused", async () => {
  await using engine = await workspace({
    async script(turn) {
      turn.spend({ input_tokens: 1_000_000 });
      await turn.tool("bash", {}, "ran");
      await turn.say("I could not finish.");
    },
  });
  for (const flags of ["--max-cost 0.5", "--max-cost 0.50 --approve *", "--max-tokens 1000"]) {
    const { code, stderr } = await engine.ork(`run helper hi ${flags}`);
    assert.deepEqual([code, engine.log().toolsRun], [1, []]);
    assert.match(stderr, /finished: error[^]*reached its .*budget/);
  }
  assert.deepEqual(guardrailsOf(engine), ["explicit token_budget", "explicit cost_budget"]);
  assert.deepEqual(
    (await engine.ork("runs list --json")).json().map(({ status }) => status),
    Array(3).fill("error"),
  );
  assert.match(
    (await engine.ork(`run more --session ${engine.log().session.id}`)).stdout,
    /error: .*budget/,
  );
  assert.equal((await engine.ork("run helper hi --max-cost 100")).code, 0);
});

Deno.test("a guardrail that was changed or switched off is not trusted with a limit", async () => {
  await using engine = await workspace();
  await engine.ork("run helper hi --max-cost 1");
  const [{ id }] = engine.workspace.guardrails.all();
  await engine.api(`POST /apis/policy.runorca.ai/v1/guardrails/${id}`, { enabled: false });
  await engine.ork("run helper hi --max-cost 1");
  assert.equal(guardrailsOf(engine).length, 2);
});

Deno.test("a rubric is sent as text, and the judge's words go back until it is met", async () => {
  const prompts: string[] = [];
  let passAt = 2;
  await using engine = await workspace({
    script: (turn) => turn.say(`draft ${prompts.push(turn.prompt)}`),
    judge: () => ({ achieved: prompts.length >= passAt, explanation: "Add a title" }),
  });
  await using dir = await tempDir({ "rubric.md": "\ufeffHas a title\r\n" });
  const run = (flags = "") =>
    engine.ork(`run helper write --rubric rubric.md --final ${flags}`, { cwd: dir.path });
  const met = await run();
  assert.deepEqual([met.code, met.stdout], [0, "draft 2\n"]);
  assert.match(prompts[1], /Add a title/);
  assert.deepEqual(engine.log().entries[0].event.rubric, { type: "text", content: "Has a title" });

  passAt = Infinity;
  const unmet = await run("--max-iterations 2");
  assert.deepEqual([unmet.code, prompts.length], [7, 4]);
  assert.match(unmet.stderr, /not met after 2 iterations: Add a title/);
});

Deno.test("a rubric with no verdict is an error", async () => {
  await using engine = await workspace({}, { type: "self_hosted" });
  await using dir = await tempDir({ "rubric.md": "Anything" });
  const { code, stderr } = await engine.ork("run helper write --rubric rubric.md", {
    cwd: dir.path,
  });
  assert.deepEqual([code, /no verdict/.test(stderr)], [1, true]);
});

Deno.test("--output-schema prints the JSON alone, after up to two corrections", async () => {
  const schema = { type: "object", required: ["total"], properties: { total: { type: "number" } } };
  await using dir = await tempDir({ "s.json": JSON.stringify(schema) });
  const valid = '{\n  "total": 12345678901234567890\n}\n';
  const cases = [
    [['{"total": 12345678901234567890}'], 0, valid],
    [['Here:\n```json\n{"total": 12345678901234567890}\n```\nDone.'], 0, valid],
    [["no", '{"total": "5"}', '```{"total": 12345678901234567890}```'], 0, valid],
    [["no", "{}", "[]"], 7, ""],
  ] as const;
  for (const [answers, exit, printed] of cases) {
    const prompts: string[] = [];
    await using engine = await workspace({
      script: (turn) => turn.say(answers[prompts.push(turn.prompt) - 1]),
    });
    const { code, stdout } = await engine.ork("run helper hi --output-schema s.json", {
      cwd: dir.path,
    });
    assert.deepEqual([code, stdout, prompts.length], [exit, printed, answers.length]);
    assert.ok(prompts[0].includes(JSON.stringify(schema)));
    if (answers.length === 3) assert.match(prompts[2], /total/);
  }
});

Deno.test("a schema that would pass any answer starts no run", async () => {
  await using engine = await workspace();
  const { code } = await engine.ork("run helper hi --output-schema -", {
    stdin: '{"total": "number"}',
  });
  assert.deepEqual([code, engine.workspace.logs.size], [2, 0]);
});

Deno.test("JSON events carry their run, and the result its status, answer and cost", async () => {
  await using engine = await workspace({
    script: (turn) => turn.say("done"),
    usage: { input_tokens: 1000, output_tokens: 100 },
  });
  const events = (await engine.ork("run helper hi --json")).ndjson();
  const { id } = engine.log().session;
  const { status, answer, costUsd } = events.at(-1);
  assert.deepEqual([status, answer, costUsd], ["ok", "done", 0.0045]);
  assert.ok(events.every(({ runId }) => runId === id));
  assert.equal((await engine.ork(`runs get ${id} --json`)).json().costUsd, 0.0045);
  engine.inject(/modelprices/, () => Response.json({ data: [] }));
  assert.equal((await engine.ork("run helper hi --json --final")).json().costUsd, null);
});

/** Waits take a twentieth of their time. */
const clock = { ...systemClock, sleep: (ms, signal) => systemClock.sleep(ms / 20, signal) };

const writing = (files: [string, string][]) => async (turn) => {
  for (const [name, content] of files) {
    turn.writeFile(name, content);
    await turn.tool("write", { path: `/mnt/session/outputs/${name}` }, "written");
    await new Promise((go) => setTimeout(go, 3));
  }
};

Deno.test("files that appear after the turn are saved, the newest of each name", async () => {
  const script = writing([["a/b/report.md", "old"], ["a/b/report.md", "new"], ["é.txt", "x"]]);
  await using engine = await workspace({ script, outputLagMs: 100 });
  await using dir = await tempDir({});
  const { code, stderr } = await engine.ork("run helper hi --output-dir out/", {
    cwd: dir.path,
    clock,
  });
  assert.deepEqual([code, await dir.read("out/a/b/report.md"), await dir.read("out/é.txt")], [
    0,
    "new",
    "x",
  ]);
  assert.match(stderr, /Saved 2 files/);
  const { id } = engine.log().session;
  assert.equal(
    (await engine.ork(`runs download ${id}`, { cwd: dir.path })).stdout,
    `${id}/a/b/report.md\n${id}/é.txt\n`,
  );
  assert.match(
    (await engine.ork("run helper hi")).stderr,
    /may have written files. Save with: ork runs download ses_/,
  );
  engine.behaviour.outputLagMs = 0;
  assert.match((await engine.ork("run helper hi")).stderr, /wrote 2 files/);
});

Deno.test("nothing is saved outside the folder, nor if it does not match its hash", async () => {
  const names = [
    "../up",
    "/absolute",
    "link/through",
    "file-link",
    ".git/hooks/pre-commit",
    "damaged",
    "good",
  ];
  await using engine = await workspace({ script: writing(names.map((name) => [name, "agent"])) });
  await using dir = await tempDir({ "elsewhere/mine": "mine", "out/damaged": "earlier" });
  await Deno.symlink("../elsewhere", dir.join("out/link"));
  await Deno.symlink("../elsewhere/mine", dir.join("out/file-link"));
  await engine.ork("run helper hi");
  engine.workspace.files.all().find(({ filename }) => filename === "damaged").bytes = Uint8Array.of(
    1,
  );
  const { code, stderr } = await engine.ork(
    `runs download ${engine.log().session.id} --output-dir out --force`,
    { cwd: dir.path },
  );
  const entries = (path: string) =>
    [...Deno.readDirSync(dir.join(path))].map(({ name }) => name).sort();
  assert.deepEqual([code, entries("."), entries("elsewhere"), entries("out")], [
    1,
    ["elsewhere", "out"],
    ["mine"],
    ["damaged", "file-link", "good", "link"],
  ]);
  assert.deepEqual([await dir.read("elsewhere/mine"), await dir.read("out/damaged")], [
    "mine",
    "earlier",
  ]);
  assert.match(stderr, /does not match its hash[^]*6 files .* could not be saved/);
});

Deno.test("--rm deletes a run and its uploads only once its results are saved", async () => {
  await using engine = await workspace({ script: writing([["a.txt", "a"]]) });
  await using dir = await tempDir({ "in.txt": "x" });
  const left = async (line: string) => {
    const before = engine.workspace.sessions.all().length;
    await engine.ork(`run ${line} --rm`, { cwd: dir.path });
    return engine.workspace.sessions.all().length - before;
  };
  assert.equal(await left("helper hi --file in.txt --output-dir out"), 0);
  assert.deepEqual([
    await dir.read("out/a.txt"),
    engine.workspace.files.all().filter(({ downloadable }) => !downloadable),
  ], ["a", []]);
  assert.deepEqual([await left("helper hi"), await left("careful hi --output-dir out")], [1, 1]);
  engine.inject(/content/, () => new Response("other"));
  assert.equal(await left("helper hi --output-dir out"), 1);
});

Deno.test("a sandbox that cannot run bash is explained", async () => {
  await using engine = await workspace({ sandbox: "in-memory" });
  assert.match((await engine.ork("run helper hi")).stderr, /in-memory one, which cannot run bash/);
  assert.ok(typesIn(engine.log()).includes("agent.tool_result"));
});
