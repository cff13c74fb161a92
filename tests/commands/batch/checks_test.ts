import assert from "node:assert/strict";
import { holding, project, refusing, until } from "./support.ts";

const EVAL = "eval helper --cases c.yaml --results out.jsonl";

/** An `expect` in YAML, an answer, and the outcome. */
const TABLE = [
  ["Paris", "It is Paris.", "pass"],
  ["Paris", "paris", "fail"],
  ["007", "agent 7", "fail"],
  ["[a, b]", "a", "fail"],
  ["caf\u00e9", "cafe\u0301", "pass"],
  ["{}", "anything", "pass"],
  ["{equals: 1.50}", " 1.50\n", "pass"],
  ["{equals: 1.50}", "1.5", "pass"],
  ["{equals: '1.50'}", "1.5", "fail"],
  ["{equals: 5}", "5.0", "pass"],
  ["{equals: 5}", "50", "fail"],
  ["{equals: 007}", "7", "fail"],
  ["{equals: 9007199254740993}", "9007199254740992", "fail"],
  ["5", "25", "fail"],
  ["5", "-5", "fail"],
  ["5", "\u22125", "fail"],
  ["5", "-$5", "fail"],
  ["5", "5.5", "fail"],
  ["5", "0.5", "fail"],
  ["5", "5,000", "fail"],
  ["5", "1.2.5", "fail"],
  ["5", "It is 5.", "pass"],
  ["5", "$5.00", "pass"],
  ["5", "10-5", "pass"],
  ["5", "- 5kg", "pass"],
  ["5", "1,5,9", "pass"],
  ["-5", "x = -5", "pass"],
  ["-5", "10-5", "fail"],
  ["2,125", "2125", "pass"],
  ["0.50", "about .5", "pass"],
  ["5 apples", "25 apples", "fail"],
  ["ORD-12", "ORD-123", "fail"],
  ["Python 3.10", "Python 3.1", "fail"],
  ["{not_contains: 4111}", "41111111", "fail"],
  ["{icontains: straße}", "STRASSE", "pass"],
  ["{icontains: 5 KG}", "15 kg", "fail"],
  ["{not_icontains: sorry}", "Sorry!", "fail"],
  ["{not_contains: I can't}", "I\u00a0can’t", "fail"],
  ["{not_icontains: can’t}", "CAN'T", "fail"],
  ["{contains_any: [e-mail]}", "e\u2011mail", "pass"],
  ["{not_contains: ’}", "can't", "pass"],
  ["{contains_any: [a, 5]}", "5", "pass"],
  ["{contains_any: [a, 5]}", "55", "fail"],
  ["{tool_not_called: 'write, bash'}", "a", "fail"],
  ["{tool_not_called: '[write, bash]'}", "a", "fail"],
  [
    "{matches: '^(\\w+\\s?)+$'}",
    "This plain sentence goes on for a good while and then it ends with a stop.",
    "error",
  ],
  ["{equals: no}", "not so", "fail"],
  ["{equals: {a: 1, b: [true]}}", '```json\n{"b": [true], "a": 1}\n```', "pass"],
  ["{equals: {a: 1}}", '{"a": "1"}', "fail"],
  ["{contains: [a, b]}", "b a", "pass"],
  ["{not_contains: [x, y]}", "a", "pass"],
  ["{not_contains: [x, y]}", "y", "fail"],
  ["{contains: a, not_contains: b}", "a b", "fail"],
  ["{matches: '^\\d+$'}", "42\n", "pass"],
  ["{matches: '^\\d+$'}", "42 or so", "fail"],
  ["{matches: '(?i)^yes'}", "YES", "pass"],
  ["{json_schema: {type: object, required: [a], maxProperties: 1}}", '{"a": 1}', "pass"],
  ["{json_schema: {type: object, required: [a]}}", '{"b": 1}', "fail"],
  ["{json_schema: {}}", "no JSON", "fail"],
  ["{json_schema: schema.json}", "[]", "pass"],
  ["{json_schema: schema.json}", "{}", "fail"],
  ["{tool_called: bash}", "a", "pass"],
  ["{tool_called: [bash, read]}", "a", "fail"],
  ["{tool_not_called: read}", "a", "pass"],
  ["{tool_not_called: 'ba*'}", "a", "fail"],
  ["{file_written: [notes/a.md, '*.md', /mnt/session/outputs/notes/a.md]}", "a", "pass"],
  ["{file_written: notes/a_md}", "a", "fail"],
  ["{max_cost: 0.00087}", "a", "pass"],
  ["{max_cost: $0.0008}", "a", "fail"],
  ["{max_duration: 1h}", "slow", "pass"],
  ["{max_duration: 10ms}", "slow", "fail"],
  [`{command: 'grep -q ''"answer":"a b"'' && test -f schema.json'}`, "a b", "pass"],
  ["{command: 'test -z \"$ORCA_API_KEY\"'}", "a", "pass"],
  ["{command: 'exit 3'}", "a", "fail"],
  ["{command: ./missing.sh}", "a", "error"],
  ["{command: ./missing.sh, contains: b}", "a", "fail"],
  ["{not_contains: x, tool_not_called: read}", "crash", "error"],
];

Deno.test("each check passes what it should, and nothing else", async () => {
  const cases = TABLE.map(([expect], index) => `- prompt: "${index}"\n  expect: ${expect}\n`);
  await using p = await project({
    "set/c.yaml": cases.join(""),
    "set/schema.json": '{"type":"array"}',
  }, {
    async script(turn) {
      const [, answer] = TABLE[turn.prompt];
      await turn.tool("bash", {}, "");
      turn.writeFile("notes/a.md", "");
      if (answer === "slow") await new Promise((resolve) => setTimeout(resolve, 30));
      await turn.say(answer);
      if (answer === "crash") turn.crash();
    },
  });
  await p.ork(EVAL.replace("c.yaml", "set/c.yaml"));
  const results = await p.results();
  assert.deepEqual(
    results.map(({ outcome }, index) => [...TABLE[index].slice(0, 2), outcome]),
    TABLE,
  );
  assert.ok(results.every(({ pass, outcome }) => pass === (outcome === "pass")));
});

Deno.test("a table gives each check a column", async () => {
  await using p = await project({
    "c.csv": "prompt;Expect;expect.not_contains\na;echo;b\nb;echo;b\nc;;b\n",
  });
  const { json } = await p.ork("eval helper --cases c.csv --json");
  assert.deepEqual(json().agents[0].notPassed, ["2"]);
});

Deno.test("a cell may spell a list, and a dataset's value never does", async () => {
  await using p = await project({
    "c.csv": 'prompt;expect.not_contains;answer\na;[x, y];a\ny;[x, y];y\nx;[x];x\n"b, a";;[a, b]\n',
  });
  const { json } = await p.ork("eval helper --cases c.csv --expect {{answer}} --json");
  assert.deepEqual(json().agents[0].notPassed, ["2", "4"]);
});

Deno.test("--expect bans each text of a list, from a column or as typed", async () => {
  await using p = await project({ "c.csv": "prompt;banned\na;[x, y]\ny;[x, y]\n" });
  for (const list of ["{{banned}}", "[x,y]"]) {
    const { json } = await p.ork(`eval helper --cases c.csv --expect not_contains=${list} --json`);
    assert.deepEqual(json().agents[0].notPassed, ["2"]);
  }
});

Deno.test("a cost that is not known passes no max_cost", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: {max_cost: 9}}" }, {
    usage: {},
  });
  const { code, stdout } = await p.ork(EVAL);
  assert.deepEqual([code, /max_cost broke: the run's cost is not known/.test(stdout)], [7, true]);
});

Deno.test("an expect that could not fail, or is misspelt, exits 2 before any run", async () => {
  await using p = await project({});
  for (
    const [fields, message] of [
      ["expected: a", /has no "expect"/],
      ["expect: ''", /has no "expect"/],
      ["expect: []", /"expect" is empty/],
      ["expect: {contains: ' '}", /"contains" is empty/],
      ["expect: {equals: }", /"equals" is empty/],
      ["expect: {contain: a}", /"contain" is not a check\n.*contains/],
      ["expect: {matches: '('}", /"matches": /],
      ["expect: {max_cost: cheap}", /max_cost/],
      ["expect: {max_duration: 5}", /a positive duration with a unit/],
      ["expect: {json_schema: gone.json}", /cannot read/],
      ["expect: {json_schema: {requried: [a]}}", /Did you mean "required"/],
      ["expect: {json_schema: }", /json_schema/],
      ["expect: {rubric: Kind}", /a rubric needs --judge/],
    ] as const
  ) {
    await p.write("c.yaml", `- {prompt: a, expect: a}\n- {prompt: b, ${fields}}`);
    const { code, stderr } = await p.ork(EVAL);
    assert.deepEqual(
      [code, /c.yaml:2: /.test(stderr), message.test(stderr)],
      [2, true, true],
      stderr,
    );
  }
  assert.deepEqual(p.requests, []);
});

const JUDGED = `${EVAL} --judge grader`;
const verdict = (pass: unknown) => (turn) => turn.say(JSON.stringify({ reason: "Because", pass }));

async function judged(judge, cases = "- {prompt: Greet, expect: {rubric: SECRET}}") {
  const asked: string[] = [];
  const p = await project({ "c.yaml": cases }, {
    script(turn) {
      if (turn.agent.name !== "grader") return turn.say("Hello");
      asked.push(turn.prompt);
      return judge(turn);
    },
  });
  await p.agent("grader");
  return Object.assign(p, { asked });
}

Deno.test("a rubric is model-judged in a run of its own, which the agent never sees", async () => {
  await using p = await judged(verdict(true));
  const { code, stdout } = await p.ork(`${JUDGED} --system Tuned`);
  assert.equal(code, 0);
  assert.match(stdout, /Rubrics were model-judged by grader@1, at a further \$0\.0009\./);
  assert.match(p.asked[0], /SECRET[^]*Greet[^]*Hello/);
  const [{ runId, checks: [{ detail, judge }] }] = await p.results();
  const { session, entries } = p.workspace.logs.get(runId);
  assert.ok(!JSON.stringify([session, entries]).includes("SECRET"));
  assert.deepEqual([detail, judge.agent, judge.costUsd], ["Because", "grader", 0.00087]);
  assert.equal((await p.api(`GET /v1/sessions/${judge.runId}`)).agent.system, null);
});

for (
  const [how, judge, outcome] of [
    ["says no", verdict(false), "fail"],
    [
      "drafts yes and ends with no",
      (turn) => turn.say('```\n{"reason": "", "pass": true}\n```\n{"reason": "", "pass": false}'),
      "fail",
    ],
    ["gives a verdict of the wrong type", verdict("true"), "error"],
    ["answers in prose", (turn) => turn.say("It passes."), "error"],
    ["passes it and then crashes", (turn) => verdict(true)(turn).then(() => turn.crash()), "error"],
    ["waits for a tool", (turn) => turn.customTool("look", {}), "error"],
    ["takes too long", holding(/./).script, "error"],
  ] as const
) {
  Deno.test(`a judge that ${how} gives ${outcome}`, async () => {
    await using p = await judged(judge);
    const limit = how.includes("long") ? "--case-timeout 700ms" : "";
    const { code, stdout } = await p.ork(`${JUDGED} ${limit}`);
    assert.deepEqual([code, (await p.results())[0].outcome], [7, outcome]);
    assert.match(stdout, /rubric \(model-judged\)/);
  });
}

Deno.test("a judge that crashes is asked again, and the agent is not", async () => {
  await using p = await judged((turn) => p.asked.length < 3 ? turn.crash() : verdict(true)(turn));
  assert.deepEqual([(await p.ork(JUDGED)).code, p.asked.length, p.turns.length], [0, 3, 4]);
});

Deno.test("with no --results, the same command finishes a judge and keeps the answer", async () => {
  await using p = await judged(verdict(true));
  const line = "eval helper --cases c.yaml --judge grader";
  const options = { env: { XDG_STATE_HOME: p.dir.join("state") } };
  let isDown = true;
  p.inject(
    /^POST .v1.sessions$/,
    (pass) => isDown && p.turns.length > 0 ? refusing(503)() : pass(),
    { times: Infinity },
  );
  assert.equal((await p.ork(line, options)).code, 7);
  isDown = false;
  assert.deepEqual([(await p.ork(line, options)).code, p.turns.length], [0, 2]);
});

Deno.test("an answer is also kept if its calls could not be read for the judge", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: {rubric: Kind}}" }, {
    hurried: true,
    listLagMs: 1e9,
    script: (turn) =>
      turn.agent.name === "grader" ? verdict(true)(turn) : turn.tool("bash", {}, ""),
  });
  await p.agent("grader");
  const line = "eval helper --cases c.yaml --judge grader";
  const options = { env: { XDG_STATE_HOME: p.dir.join("state") } };
  assert.match((await p.ork(line, options)).stdout, /does not list all the events/);
  p.behaviour.listLagMs = 0;
  assert.deepEqual([(await p.ork(line, options)).code, p.turns.length], [0, 2]);
});

Deno.test("a verdict is paid for once, until its rubric changes or it broke", async () => {
  const { script, release } = holding(/./, (turn) => turn.crash());
  let judge = script;
  await using p = await judged((turn) => judge(turn));
  const first = p.start(JUDGED);
  await until(() => p.asked.length === 1);
  first.interrupts.interrupt();
  await first.result;
  release();
  const again = async (flags = "") => [(await p.ork(`${JUDGED} ${flags}`)).code, p.asked.length];
  assert.deepEqual(await again(), [7, 3]);
  judge = verdict(true);
  assert.deepEqual(await again(), [7, 3]);
  assert.deepEqual(await again("--retry-failed"), [0, 4]);
  assert.deepEqual(await again("--retry-failed"), [0, 4]);
  await p.write("c.yaml", "- {prompt: Greet, expect: {rubric: [SECRET, Short]}}");
  assert.deepEqual(await again("--max-total-cost 0.001"), [7, 4]);
  assert.deepEqual(await again(), [0, 5]);
  assert.equal(p.turns.filter((prompt) => prompt === "Greet").length, 1);
});

Deno.test("--max-total-cost counts the judge", async () => {
  const cases = "- {prompt: Greet, expect: {rubric: Kind}}\n".repeat(3);
  await using p = await judged(verdict(true), cases);
  const { code, json } = await p.ork(`${JUDGED} -j 1 --max-total-cost 0.001 --json`);
  assert.deepEqual([code, json().agents[0].passed, json().agents[0].notRun], [7, 1, 2]);
});
