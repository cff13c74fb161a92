// Cases that are conversations. `p.turns` has the prompt of every turn that the engine began.
import assert from "node:assert/strict";
import { bundleProcess, runBundle } from "../../support/bundle.ts";
import { echo, project, refusing } from "./support.ts";

const EVAL = "eval helper --cases c.yaml --results out.jsonl";
const THREE = "- {id: a, turns: [one, yes, yes], expect: {equals: echo yes}}";
const verdicts = ({ checks }) => checks.map(({ turn, type, pass }) => [turn, type, pass]);

Deno.test("turns share one session, and each is checked by its own answer and calls", async () => {
  await using p = await project({
    "c.yaml": `
- turns:
    - { prompt: one, expect: { equals: echo one, tool_not_called: bash, max_cost: 0.001 } }
    - { prompt: two, expect: { contains: one, tool_called: bash, max_duration: 1h } }
    - { prompt: 003, expect: { tool_called: bash } }
  expect: { equals: echo 003, not_contains: two, tool_called: bash, max_cost: 0.001 }`,
  }, {
    async script(turn) {
      if (turn.prompt === "two") await turn.tool("bash", {}, "");
      await echo(turn);
    },
  });
  const { code, stdout } = await p.ork(EVAL);
  const [result] = await p.results();
  assert.deepEqual([code, p.turns, p.sessions().length], [7, ["one", "two", "003"], 1]);
  assert.deepEqual(verdicts(result), [
    [1, "equals", true],
    [1, "tool_not_called", true],
    [1, "max_cost", true],
    [2, "contains", false],
    [2, "tool_called", true],
    [2, "max_duration", true],
    [3, "tool_called", false],
    [undefined, "equals", true],
    [undefined, "not_contains", false],
    [undefined, "tool_called", true],
    [undefined, "max_cost", false],
  ]);
  assert.match(stdout, /turn 2: contains: the answer lacks "one"/);
  assert.equal(result.costUsd, 0.00261);
  assert.equal(result.durationMs, result.turns.reduce((sum, turn) => sum + turn.durationMs, 0));
});

Deno.test("a failure shows the answer of the turn that failed", async () => {
  await using p = await project({ "c.yaml": "- {turns: [{prompt: one, expect: no}, two]}" });
  const { stdout } = await p.ork(`${EVAL} --report r.md --report r.xml`);
  for (const text of [stdout, await p.dir.read("r.md"), await p.dir.read("r.xml")]) {
    assert.deepEqual(text.match(/echo \w+/g), ["echo one"]);
  }
});

Deno.test("a turn that ends badly stops the conversation, and is no pass", async () => {
  await using p = await project({ "c.yaml": "- {turns: [one, two, three], expect: {}}" }, {
    script: (turn) => turn.prompt === "two" ? turn.end("refusal") : echo(turn),
  });
  const { code } = await p.ork(EVAL);
  const [{ status, outcome, turns, error }] = await p.results();
  assert.deepEqual([code, status, outcome, turns.length], [7, "error", "error", 1]);
  assert.deepEqual(p.turns, ["one", "two"]);
  assert.match(error, /refusal/);
});

Deno.test("a crash is tried again from the first turn, unless a check had failed", async () => {
  for (
    const [expect, outcome, turns] of [
      ["one", "pass", ["one", "two", "one", "two"]],
      ["other", "fail", ["one", "two"]],
    ]
  ) {
    await using p = await project({
      "c.yaml": `- turns: [{prompt: one, expect: ${expect}}, two]`,
    }, { script: (turn) => p.turns.length === 2 ? turn.crash() : echo(turn) });
    await p.ork(EVAL);
    assert.deepEqual([(await p.results())[0].outcome, p.turns], [outcome, turns]);
  }
});

Deno.test("kill -9 before or after any message of a conversation repeats none", async () => {
  await using p = await project({ "c.yaml": THREE });
  const options = { cwd: p.dir.path, env: { ORCA_REGISTRY_URL: p.url, ORCA_API_KEY: p.apiKey } };
  for (const isCarriedOut of [true, false, true, false, true]) {
    const child = bundleProcess(EVAL.split(" "), { ...options, stdout: "null", stderr: "null" })
      .spawn();
    p.inject(/POST .*events$/, async (pass) => {
      if (isCarriedOut) await (await pass()).body?.cancel();
      child.kill("SIGKILL");
      await child.status;
      return new Response(null, { status: 500 });
    });
    assert.equal((await child.status).signal, "SIGKILL");
  }
  const { code, stderr } = await runBundle(EVAL.split(" "), options);
  assert.deepEqual([code, p.turns, p.sessions().length], [0, ["one", "yes", "yes"], 1], stderr);
  assert.equal((await p.results())[0].turns.length, 3);
});

/** Runs the eval until the engine turns its second message away, and gives that request. */
async function stopBetweenTurns(p, line = EVAL) {
  let late;
  p.inject(/POST .*events$/, (pass) => pass());
  p.inject(/POST .*events$/, () => (first.interrupts.interrupt(), refusing(500)()));
  const first = p.start(line, {
    fetch(url, init) {
      if (init.method === "POST") late = () => p.fetch(url, { ...init, signal: undefined });
      return p.fetch(url, init);
    },
  });
  assert.deepEqual([(await first.result).code, p.turns], [130, ["one"]]);
  return late;
}

Deno.test("a dead process's message that arrives late is not doubled by the rerun", async () => {
  await using p = await project({ "c.yaml": "- {turns: [one, two], expect: two}" });
  let late = await stopBetweenTurns(p);
  const { code } = await p.ork(EVAL, {
    async fetch(url, init) {
      if (init.method === "POST") late = void await (await late?.())?.body?.cancel();
      return await p.fetch(url, init);
    },
  });
  assert.deepEqual([code, p.turns], [0, ["one", "two"]]);
});

Deno.test("somebody else's message is never taken for a turn of the case", async () => {
  await using p = await project({ "c.yaml": "- {turns: [one, two], expect: echo}" });
  await stopBetweenTurns(p, "batch helper --cases c.yaml --results out.jsonl");
  await p.ork(`run helper other --session ${p.sessions()[0].id}`);
  assert.equal((await p.ork("batch helper --cases c.yaml --results out.jsonl")).code, 1);
  assert.match((await p.results())[0].error, /a message that is not the next of its case/);
});

Deno.test("only the last turn has to meet a schema, also after a stop", async () => {
  await using p = await project({
    "c.yaml": "- turns: [{prompt: one, expect: echo}, {prompt: two, expect: {equals: [1]}}]",
    "s.json": '{"type": "array"}',
  }, { script: (turn) => turn.prompt.startsWith("That does not") ? turn.say("[1]") : echo(turn) });
  const line = `${EVAL} --output-schema s.json`;
  await stopBetweenTurns(p, line);
  assert.deepEqual([(await p.ork(line)).code, p.turns.length], [0, 3]);
  assert.deepEqual((await p.results())[0].turns.map(({ answer }) => answer), ["echo one", "[1]"]);
});

Deno.test("--case-timeout is for all the turns together", async () => {
  await using p = await project({ "c.yaml": "- {turns: [a, b, c, d, e, f, g], expect: {}}" }, {
    script: (turn) => turn.until(new Promise((resolve) => setTimeout(resolve, 300))),
  });
  await p.ork(`${EVAL} --case-timeout 800ms`);
  assert.deepEqual([(await p.results())[0].status, p.turns.includes("g")], ["timeout", false]);
});

Deno.test("a changed expect scores stored turns, and a changed turn is refused", async () => {
  await using p = await project({ "c.yaml": THREE });
  await p.ork(EVAL);
  await p.api(`DELETE /v1/sessions/${p.sessions()[0].id}`);
  await p.write("c.yaml", THREE.replace("one", "{prompt: one, expect: yes}"));
  assert.equal((await p.ork(EVAL)).code, 7);
  assert.deepEqual(verdicts((await p.results())[0])[0], [1, "contains", false]);
  for (const turns of ["one, yes, no", "one, yes", "one"]) {
    await p.write("c.yaml", `- {id: a, turns: [${turns}], expect: {}}`);
    assert.equal((await p.ork(EVAL)).code, 2);
  }
  assert.equal(p.turns.length, 3);
});

Deno.test("a dry run and the reports show every turn", async () => {
  await using p = await project({ "c.yaml": "- turns: [{prompt: one, expect: x}, two]" });
  assert.match(
    (await p.ork(`${EVAL} --dry-run`)).stdout,
    /^Case 1:\n {2}Turn 1:\n {4}one\n {4}\(contains "x"\)\n {2}Turn 2:\n {4}two\n1 case, 1 run/,
  );
  const names = ["r.md", "r.html", "r.csv"];
  await p.ork(`${EVAL} --report ${names.join(" --report ")}`);
  for (const name of names) assert.match(await p.dir.read(name), /Turn 1: one\s+Turn 2: two/, name);
});

Deno.test("a conversation that is miswritten exits 2 before any request", async () => {
  await using p = await project({});
  for (
    const [fields, message] of [
      ["turns: [a, b]", /has no "expect"/],
      ["turns: [], expect: a", /"turns" is a list/],
      ["turns: a, expect: a", /"turns" is a list/],
      ["turns: [a, ' '], expect: a", /turn 2: the prompt is empty/],
      ["turns: [[a]], expect: a", /turn 1: the prompt is a list/],
      ["turns: [{role: user, content: a}], expect: a", /turn 1: .* no "prompt"/],
      ["turns: [{prompt: a, expct: b}], expect: a", /no "expct"\n.*expect/],
      ["turns: [{prompt: a, not_contains: b}], expect: a", /\n.*expect\.not_contains/],
      ["turns: [{prompt: a, tool_results: {a: b}}], expect: a", /no "tool_results"/],
      ["turns: [{prompt: a, expect: {command: ls}}, b]", /turn 1: "command" sees the run as/],
      ["turns: [a, 'That does not match the JSON Schema: x'], expect: a", /ork's own/],
      ["prompt: a, turns: [b], expect: a", /takes no "prompt"/],
      ["prompt: a, turn: [b], expect: a", /"turn" would be ignored/],
      ["prompt: a, toolResults: {a: b}, expect: a", /would be ignored\n.*tool_results/],
      ["prompt: a, tool_results.a: b, expect: a", /would be ignored/],
      ["prompt: a, tool_results: done, expect: a", /is a map/],
      ["prompt: a, tool_results: {a: }, expect: a", /the result of "a" is missing/],
    ] as const
  ) {
    await p.write("c.yaml", `- {${fields}}`);
    const { code, stderr } = await p.ork(EVAL);
    assert.deepEqual(
      [code, /c.yaml:1: /.test(stderr), message.test(stderr)],
      [2, true, true],
      stderr,
    );
  }
  assert.deepEqual(p.requests, []);
});

Deno.test("a dataset's turns are data if they are a count, or the template takes one", async () => {
  await using p = await project({
    "c.csv": "prompt,turns,turn\na,5,2\n",
    "c.json": '{"turns": [{"prompt": "b"}, {"prompt": "c"}]}',
  });
  await p.ork("batch helper --cases c.csv");
  await p.ork("batch helper --cases c.json --prompt {{turns.1.prompt}}");
  await p.ork("batch helper --cases c.json");
  assert.deepEqual(p.turns, ["a", "c", "b", "c"]);
});
