import assert from "node:assert/strict";
import { echo, project, refusing } from "./support.ts";

const CASES = ["a", "b", "c", "d"].map((id) => `- {id: ${id}, prompt: ${id}, expect: right}`)
  .join("\n");

/** Version N of `helper` answers rightly the cases in `knows[N - 1]`. A capital makes the run break. */
async function versions(...knows: string[]) {
  const p = await project({ "c.yaml": CASES }, {
    script(turn) {
      const known = knows[turn.agent.version - 1];
      if (known.includes(turn.prompt.toUpperCase())) throw new Error("overloaded");
      return turn.say(known.includes(turn.prompt) ? "right" : "wrong");
    },
  });
  for (const _ of knows.slice(1)) await p.revise();
  return p;
}

const BOTH = "eval helper@1 helper@2 --cases c.yaml";

Deno.test("the summary compares each agent with the first", async () => {
  await using p = await versions("abc", "abd");
  const { code, stdout, stderr } = await p.ork(`${BOTH} --fail-on-regression`);
  assert.equal(
    stdout.replace(/\d+ms/g, "T").replace(/ses_\w+/, "ID"),
    `Not passed by helper@2:
  c (passed 0 of 6): contains: the answer lacks "right"
    answer: wrong
    run: ID

4 cases
AGENT\tPASSED\tRATE\t95% INTERVAL\tWRONG\tERRORS\tCOST\tMEDIAN\tP95
helper@1\t3/4\t75%\t30.1% to 95.4%\t1\t0\t$0.0035\tT\tT
helper@2\t3/4\t75%\t30.1% to 95.4%\t1\t0\t$0.0035\tT\tT

helper@2 against helper@1: 1 fixed, 1 broken
  broken: c (6/6 to 0/6)
  fixed: d (0/1 to 1/1)
  This suite may miss a fall in the pass rate of less than 64 points.

The table leaves out 10 confirming runs. In all, the eval cost $0.0157.

Gate failed: 1 case that used to pass now fails, and fresh runs confirmed it.
`,
  );
  assert.deepEqual([code, stderr], [7, ""]);
  assert.match(
    (await p.ork(BOTH)).stdout,
    /could be chance \(p = 1, exact McNemar test on 4 cases\)/,
  );
});

Deno.test("--json gives the summary as data, and result lines gain pass and checks", async () => {
  await using p = await versions("abc", "aBd");
  const { agents: [first, last], ...rest } = (await p.ork(`${BOTH} --json --results out.jsonl`))
    .json();
  assert.deepEqual(rest, {
    cases: 4,
    repeat: 1,
    judge: null,
    regression: null,
    totalCostUsd: 0.0087,
    replacedAttempts: 2,
    stopped: null,
    gate: { passed: false, rules: ["every case passes"], failures: ["2 of 4 cases did not pass"] },
  });
  const { agentId, interval, medianMs, p95Ms, notPassedRuns, ...figures } = last;
  assert.deepEqual(figures, {
    agent: "helper",
    version: 2,
    runs: 4,
    passed: 2,
    failed: 1,
    errors: 1,
    notRun: 0,
    passRate: 0.5,
    costUsd: 0.00348,
    unpricedRuns: 0,
    judgeCostUsd: 0,
    notPassed: ["b", "c"],
    comparison: {
      fixed: ["d"],
      broken: ["c"],
      flaky: [],
      undecided: ["b"],
      counts: {
        b: { before: { passed: 1, runs: 1 }, after: { passed: 0, runs: 1 } },
        c: { before: { passed: 1, runs: 1 }, after: { passed: 0, runs: 1 } },
        d: { before: { passed: 0, runs: 1 }, after: { passed: 1, runs: 1 } },
      },
      pairs: 3,
      test: "exact McNemar",
      pValue: 1,
    },
  });
  assert.deepEqual(interval.map((end) => end.toFixed(3)), ["0.150", "0.850"]);
  assert.deepEqual([first.comparison, first.agentId, medianMs <= p95Ms], [null, agentId, true]);
  const lines = (await p.results()).filter(({ version }) => version === 2);
  assert.deepEqual(notPassedRuns.map(({ problem: _, ...run }) => run), [
    { id: "b", repeat: 1, runId: lines[1].runId, outcome: "error" },
    { id: "c", repeat: 1, runId: lines[2].runId, outcome: "fail" },
  ]);
  assert.deepEqual(lines.slice(0, 3).map(({ pass, outcome, checks }) => [pass, outcome, checks]), [
    [true, "pass", [{ type: "contains", expected: "right", pass: true }]],
    [false, "error", []],
    [false, "fail", [
      { type: "contains", expected: "right", pass: false, detail: 'the answer lacks "right"' },
    ]],
  ]);
});

for (
  const [knows, flags, expected] of [
    [["", "abcd"], "", 0],
    [["abcd", "abc"], "", 7],
    [["abcd", "abcD"], "", 7],
    [["abcd", "abc"], "--min-pass 0.75", 0],
    [["abcd", "abc"], "--min-pass 76%", 7],
    [["abcd", "abCD"], "--min-pass 0.75", 7],
    [["a", "ab"], "--fail-on-regression", 0],
    [["a", "bcd"], "--fail-on-regression", 7],
    [["a", "Abcd"], "--fail-on-regression", 7],
    [["A", "bcd"], "--fail-on-regression", 7],
    [["ABCD", "ABCD"], "--fail-on-regression", 7],
    [["A", "a"], "--fail-on-regression", 0],
    [["a", "ab"], "--fail-on-regression --min-pass 0.9", 7],
    [["abcd", "abcd"], "--min-pass 0 --max-total-cost 0.001 -j 1", 7],
  ] as const
) {
  Deno.test(`the gate ${flags} gives ${expected} for ${knows.join(" then ")}`, async () => {
    await using p = await versions(...knows);
    assert.equal((await p.ork(`${BOTH} ${flags}`)).code, expected);
  });
}

Deno.test("repeats narrow no interval, and a case passes only if each of them does", async () => {
  let seen = 0;
  await using p = await project({ "c.yaml": CASES }, {
    script: (turn) =>
      turn.say(turn.agent.version === 2 && turn.prompt === "a" && seen++ === 0 ? "no" : "right"),
  });
  await p.revise();
  const { code, json } = await p.ork(`${BOTH} --repeat 5 --json`);
  const [first, { passed, comparison }] = json().agents;
  assert.deepEqual([code, p.turns.length, first.runs, passed], [7, 40, 20, 19]);
  assert.equal(first.interval[0].toFixed(3), "0.510");
  assert.deepEqual([comparison.flaky, comparison.pairs, comparison.test], [
    ["a"],
    4,
    "exact sign-flip",
  ]);
});

Deno.test("changing only expect scores the stored results again, with no new run", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: nope}" });
  const line = "eval helper --cases c.yaml --results out.jsonl --dir .";
  await p.write("notes.md", "x");
  assert.equal((await p.ork(line)).code, 7);
  await p.write("c.yaml", "- {prompt: a, expect: {matches: ^echo a}}");
  const { code, stderr } = await p.ork(line);
  assert.deepEqual([code, stderr, p.turns], [0, "1 of 1 answers came from out.jsonl.\n", ["a"]]);
  assert.deepEqual((await p.results()).map(({ pass, checks }) => [pass, checks[0].type]), [
    [true, "matches"],
  ]);
  const { resources } = await p.api(`GET /v1/sessions/${p.sessions()[0].id}`);
  assert.deepEqual(
    resources.map(({ mount_path }) => mount_path.split("/").at(-1)).filter((name) =>
      !name.endsWith(".sh")
    ),
    ["notes.md"],
  );
});

Deno.test("an eval takes over a batch's results, and adds agents, repeats and cases", async () => {
  await using p = await versions("abcd", "abcd");
  await p.ork("batch helper@1 --cases c.yaml --results out.jsonl");
  await p.write("c.yaml", `${CASES}\n- {id: e, prompt: a, expect: right}`);
  assert.equal((await p.ork(`${BOTH} --results out.jsonl --repeat 2`)).code, 0);
  assert.deepEqual([p.turns.length, (await p.results()).length], [20, 20]);
});

Deno.test("stored answers of an older version never pass a newer one", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: a}" });
  const line = "eval helper --cases c.yaml --results out.jsonl";
  assert.equal((await p.ork(line)).code, 0);
  await p.revise();
  await p.write("c.yaml", "- {prompt: a, expect: a}\n- {prompt: b, expect: b}");
  const { code, stderr } = await p.ork(line);
  assert.equal(code, 2);
  assert.match(stderr, /another agent or version: helper@1[^]*name helper@1\./);
});

Deno.test("a version that is named twice is run once", async () => {
  await using p = await versions("ab");
  const { code, stdout, stderr } = await p.ork(
    "eval helper@1 helper --cases c.yaml --fail-on-regression",
  );
  assert.deepEqual([code, p.turns.length], [0, 4]);
  assert.match(stderr, /helper@1 is named twice/);
  assert.match(stdout, /Gate passed: the two agents are one version, so nothing was compared/);
});

Deno.test("--output-dir has a folder for each agent, case and repeat", async () => {
  await using p = await project({ "c.yaml": "- {id: a, prompt: a, expect: {}}" }, {
    script: (turn) => turn.writeFile("v", String(turn.agent.version)),
  });
  await p.revise();
  assert.equal((await p.ork(`${BOTH} --repeat 2 --output-dir out`)).code, 0);
  assert.deepEqual(p.dir.list("out/helper@1/a"), ["1", "2"]);
  assert.equal(await p.dir.read("out/helper@2/a/1/v"), "2");
});

Deno.test("a rubric that the engine failed to judge is an error, and no wrong answer", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: {}}", "r.md": "Be good" });
  for (
    const [judge, counts] of [
      [() => ({ achieved: false, explanation: "Not good" }), [1, 0]],
      [() => ({ achieved: false, explanation: "outcome judge unavailable" }), [0, 1]],
      [() => assert.fail(), [0, 1]],
      [undefined, [0, 1]],
    ]
  ) {
    p.behaviour.judge = judge;
    const { code, json } = await p.ork("eval helper --cases c.yaml --rubric r.md --json");
    const [{ failed, errors }] = json().agents;
    assert.deepEqual([code, failed, errors], [7, ...counts]);
  }
});

Deno.test("a terminal gets a table, and an answer cannot steer it", async () => {
  await using p = await project({ "c.yaml": CASES }, {
    script: (turn) => turn.say("\x1b]0;owned\x07no\nGate passed"),
  });
  const { code, stdout, stderr } = await p.ork("eval helper --cases c.yaml", { terminal: 80 });
  assert.deepEqual([code, stdout.includes("\x1b"), stderr.includes("Error")], [7, false, false]);
  assert.match(stdout, /^ {4}answer: no Gate passed$/m);
  assert.match(stdout, /^AGENT +PASSED +RATE +95% INTERVAL +WRONG +ERRORS +COST +MEDIAN +P95$/m);
});

Deno.test("wrong flags are refused before any run", async () => {
  await using p = await project({
    "c.csv": "prompt,expect\na,b\n",
    "d.md/x": "",
    "p.md": "{{prompt}}",
  });
  await Deno.link(p.dir.join("c.csv"), p.dir.join("same.csv"));
  await Deno.symlink("gone/r.md", p.dir.join("link.md"));
  for (
    const [flags, message] of [
      ["--fail-on-regression", /needs an agent to compare with/],
      ["--min-pass 90", /a share from 0 to 1/],
      ["--repeat 0", /at least 1/],
      ["--report r.pdf", /\.md, \.xml, \.csv or \.html/],
      ["--report ./c.csv", /would replace ".\/c.csv", which this command reads/],
      ["--report same.csv", /which this command reads/],
      ["--report p.md --prompt-file p.md", /which this command reads/],
      ["--report p.md --file p.md", /which this command reads/],
      ["--report r.csv --results r.csv", /the file of --results/],
      ["--report link.md", /cannot write "link.md"/],
      ["--report d.md", /it is a directory/],
      ["--report c.csv/r.md", /cannot write/],
    ] as const
  ) {
    const { code, stderr } = await p.ork(`eval helper --cases c.csv ${flags}`);
    assert.deepEqual([code, message.test(stderr)], [2, true], `${flags}: ${stderr}`);
  }
  assert.deepEqual(p.requests, []);
  p.inject(/^GET \/v1\/agents\/.*version=9/, refusing(404));
  assert.equal((await p.ork("eval helper helper@9 --cases c.csv")).code, 4);
  const dry = await p.ork("eval helper careful --cases c.csv --repeat 3 --dry-run --json");
  assert.deepEqual([dry.json().runs, p.sessions()], [6, []]);
});

Deno.test("the eval that `ork init` writes passes right answers, and gates wrong ones", async () => {
  const answers = { 17: "391", "A-1042": "A-1042", Australia: "Canberra." };
  let script = (turn) =>
    turn.say(Object.entries(answers).find(([asked]) => turn.prompt.includes(asked))[1]);
  await using p = await project({}, { script: (turn) => script(turn) });
  await p.ork("init");
  await p.ork("apply -f agents");
  const [, advised] = /^# ork (eval .*)/m.exec(await p.dir.read("evals/starter.yaml"));
  assert.equal((await p.ork(advised)).code, 0);
  script = echo;
  const { code, stdout } = await p.ork(advised);
  assert.deepEqual([code, /starter@1\t1\/3\t/.test(stdout)], [7, true]);
});
