// `--fail-on-regression` with agents that answer differently each time.
import assert from "node:assert/strict";
import { isRight } from "../../engine/pass_rate.ts";
import { holding, project, until } from "./support.ts";

const GATE = "eval helper@1 helper@2 --cases c.json --fail-on-regression --json";

/** `plays` gives each case `baseline/candidate`: a letter for each turn, of which the last repeats. */
async function scripted(plays: Record<string, string>, fields = {}) {
  const counts = {};
  const cases = Object.keys(plays).map((id) => ({
    id,
    prompt: id,
    expect: "right",
    ...fields[id],
  }));
  const p = await project({ "c.json": JSON.stringify(cases) }, {
    async script(turn) {
      const { prompt, agent: { version } } = turn;
      const letters = plays[prompt].split("/")[version - 1];
      const count = counts[prompt + version] = (counts[prompt + version] ?? 0) + 1;
      const letter = letters[count - 1] ?? letters.at(-1);
      if (letter === "B") await turn.tool("bash", {}, "");
      if (letter === "H") await turn.until(p.gate.promise);
      if ("EB".includes(letter)) turn.crash();
      await turn.say(letter === "P" ? "right" : "wrong");
    },
  });
  await p.revise();
  return Object.assign(p, { gate: Promise.withResolvers<void>() });
}

async function rated(cases: number, rates: number[], seed: number) {
  const list = Array.from({ length: cases }, (_, n) => ({ prompt: `p${n}`, expect: "right" }));
  const p = await project({ "c.json": JSON.stringify(list) }, {
    seed,
    script: (turn) => turn.say(isRight(turn, rates[turn.agent.version - 1]) ? "right" : "wrong"),
  });
  await p.revise();
  return p;
}

Deno.test("equal agents pass although their answers vary, and a worse one fails", async () => {
  for (const seed of [1, 2, 3]) {
    await using p = await rated(30, [0.9, 0.9], seed);
    const { code, json } = await p.ork(`${GATE} -j 8`);
    const { comparison: { broken, flaky, undecided } } = json().agents[1];
    assert.deepEqual([code, broken, undecided, flaky.length > 0], [0, [], [], true]);
    assert.equal(p.turns.length, 60 + json().regression.confirmingRuns);
  }
  await using worse = await rated(30, [0.9, 0.5], 1);
  const { code, json } = await worse.ork(`${GATE} -j 8`);
  assert.equal(code, 7);
  assert.match(json().gate.failures.join(), /passes fell from \d+ to \d+ in \d+ runs/);
});

Deno.test("broken, flaky and undecided are told apart, each with its counts", async () => {
  await using p = await scripted({ ok: "P/P", broke: "P/F", slip: "P/FP", down: "P/E" });
  const { code, stdout, stderr } = await p.ork(GATE.replace(" --json", ""));
  assert.equal(code, 7);
  assert.match(
    stdout,
    /broken: broke \(7\/7 to 0\/7\)\n {2}undecided: down \(7\/7 to 0\/7\)\n {2}flaky: slip \(3\/3 to 2\/3\)/,
  );
  assert.match(stdout, /\nGate failed: 1 case that used to pass now fails[^\n]*\n$/);
  assert.doesNotMatch(stderr, /gate/i);
});

for (
  const [why, plays, flags, failure, turns, fields] of [
    ["nothing flips", { a: "P/P", b: "F/F", c: "F/P" }, "", undefined, 6],
    ["a slip recovers", { a: "P/FP" }, "", undefined, 6],
    ["a crash is tried again", { a: "P/EEP" }, "", undefined, 4],
    ["nothing passes", { a: "F/F" }, "", /no run passed/, 2],
    ["a strict case slips", { a: "P/FP" }, "", /1 strict case/, 2, { a: { strict: true } }],
    ["a strict case slips later", { a: "P/FP", b: "P/FP", s: "P/PF" }, "", /1 strict case/, 16, {
      s: { strict: "yes" },
    }],
    ["--min-pass has failed", { a: "P/FP" }, "--min-pass 1", /under 100%/, 2],
    ["errors leave a doubt", { a: "P/P", b: "P/E" }, "", /errors hide the answer/, 26],
    ["the cap leaves a doubt", { a: "P/P", b: "P/FP" }, "--max-total-cost 0.004", /not made/, 5],
    [
      "the cap leaves only the rate in doubt",
      { a: "P/FP", b: "P/FP", c: "P/FP", d: "P/P" },
      "--max-total-cost 0.017",
      /the pass rate may have got worse/,
      20,
    ],
    ["a crash follows a forbidden call", { a: "P/BP" }, "", /1 strict case/, 2, {
      a: { strict: true, expect: { tool_not_called: "bash" } },
    }],
  ]
) {
  Deno.test(`the gate when ${why}`, async () => {
    await using p = await scripted(plays, fields);
    const { code, json } = await p.ork(`${GATE} ${flags}`);
    assert.match(json().gate.failures.join(), failure ?? /^$/);
    assert.deepEqual([code, p.turns.length], [failure ? 7 : 0, turns]);
  });
}

Deno.test("the summary tells of the attempts that crashed, and of what they cost", async () => {
  await using p = await scripted({ a: "P/EEP" });
  const { stdout } = await p.ork(GATE.replace(" --json", ""));
  assert.match(stdout, /The table leaves out 2 failed attempts\. In all, the eval cost \$/);
});

Deno.test("a report says that the cap was reached, and counts only the runs that were made", async () => {
  await using p = await scripted({ a: "P/P", b: "P/P" });
  await p.ork(`${GATE} --max-total-cost 0.001 --report r.md`);
  assert.match(
    await p.dir.read("r.md"),
    /failed: 1 of 2 runs never started[^]*--max-total-cost is reached[^]*`b` \(0.0 to 0.0\)/,
  );
});

Deno.test("a strict case fails --min-pass too", async () => {
  await using p = await scripted({ a: "P/P", s: "F/F" }, { s: { strict: true } });
  assert.equal((await p.ork("eval helper --cases c.json --min-pass 0.5")).code, 7);
});

Deno.test("a run that spent its budget gets no second attempt", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: {}}" }, {
    async script(turn) {
      turn.spend({ input_tokens: 1000 });
      await turn.tool("bash", {}, "");
    },
  });
  const { code } = await p.ork("eval helper --cases c.yaml --max-tokens 500");
  assert.deepEqual([code, p.turns.length], [7, 1]);
});

for (const flags of ["--results out.jsonl", ""]) {
  Deno.test(`confirming runs resume after Ctrl-C ${flags}`, async () => {
    await using p = await scripted({ a: "P/P", b: "P/FFFH" });
    const options = { env: { XDG_STATE_HOME: p.dir.join("state") } };
    const first = p.start(`${GATE} ${flags} -j 1`, options);
    await until(() => p.turns.length === 10);
    first.interrupts.interrupt();
    assert.equal((await first.result).code, 130);
    p.gate.resolve();
    const { code, json } = await p.ork(`${GATE} ${flags}`, options);
    assert.deepEqual([code, p.turns.length, json().totalCostUsd], [7, 14, 0.01218]);
    assert.deepEqual(json().agents[1].comparison.counts.b.after, { passed: 0, runs: 6 });
  });
}

Deno.test("a confirming run's files replace no other run's", async () => {
  await using p = await scripted({ a: "P/FP" });
  await p.ork(`${GATE} --output-dir out --results out.jsonl`);
  assert.equal(new Set((await p.results()).map(({ outputDir }) => outputDir)).size, 6);
});

Deno.test("--dry-run gives the least and the most runs", async () => {
  await using p = await scripted({ a: "P/FPF" });
  const { runs, mostRuns } = (await p.ork(`${GATE} --dry-run`)).json();
  await p.ork(GATE);
  assert.deepEqual([runs, mostRuns, p.turns.length], [2, 22, 22]);
});

Deno.test("a check on a tool that no agent has exits 2 before any run", async () => {
  await using p = await project({
    "t.yaml": "- {name: look, description: d, schema: {type: object}, command: cat}",
  }, holding(/none/));
  const mcp = { mcp_servers: [{ type: "url", name: "git", url: "https://git.example/mcp" }] };
  const tools = [{ type: "mcp_toolset", mcp_server_name: "git" }, {
    type: "custom",
    name: "own",
    description: "d",
    input_schema: { type: "object" },
  }];
  const { id } = await p.api("POST /v1/agents", {
    name: "coder",
    model: "claude-sonnet-4-6",
    tools,
    ...mcp,
  });
  const multiagent = { type: "coordinator", agents: [id] };
  await p.api("POST /v1/agents", { name: "lead", model: "claude-sonnet-4-6", multiagent });
  for (
    const [agents, tool, expected, message] of [
      ["helper", "shell", 2, /c.yaml:1: tool_not_called: "shell" is neither built in/],
      ["helper", "'read, bsh'", 2, /Did you mean bash/],
      ["coder", "gti__push", 2, /There are: .*git__\*/],
      ["coder", "push", 0, /unless an MCP server has it/],
      ["coder", "[git__push, bash]", 0, /^$/],
      ["helper coder", "own", 0, /^$/],
      ["lead", "own", 0, /^$/],
      ["helper --tools t.yaml", "look", 0, /^$/],
    ]
  ) {
    await p.write("c.yaml", `- {prompt: a, expect: {tool_not_called: ${tool}}}`);
    const before = p.turns.length;
    const { code, stderr } = await p.ork(`eval ${agents} --cases c.yaml`);
    assert.deepEqual([code, message.test(stderr), p.turns.length > before], [
      expected,
      true,
      !expected,
    ], `${tool}: ${stderr}`);
  }
});
