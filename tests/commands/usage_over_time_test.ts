// `ork usage` for runs whose tokens belong to several days, models or triggers.
import assert from "node:assert/strict";
import { connect } from "./mcp/support.ts";
import { addTrigger, heldScript, workspace } from "./runs/support.ts";

const MILLION = { input_tokens: 1e6 };
const [SONNET, OPUS, HAIKU] = ["claude-sonnet-4-6", "claude-opus-4-8", "claude-haiku-4-5"];

/** Each turn spends a million tokens, and `at` sets the engine's clock. */
async function timedWorkspace(script = (turn) => turn.spend(MILLION)) {
  const engine = await workspace({ script });
  const at = (time: string) => engine.behaviour.clockOffsetMs = Date.parse(time) - Date.now();
  const rows = async (line: string, fields = "key,runs,inputTokens", options = {}) =>
    (await engine.ork(`usage ${line} --query data[].[${fields}]`, options)).json();
  return { ...engine, at, rows };
}

Deno.test("an old run's tokens count on the local day on which they were spent", async () => {
  await using engine = await timedWorkspace();
  for (const time of ["2026-09-01T12:00Z", "2026-09-10T23:30Z", "2026-09-11T01:00Z"]) {
    engine.at(time);
    await engine.ork("run helper --key pr=1 go");
  }
  assert.deepEqual(await engine.rows("--since 2026-09-11"), [["helper", 1, 1e6]]);
  assert.deepEqual(await engine.rows("--until 2026-09-10"), [["helper", 1, 2e6]]);
  assert.deepEqual(await engine.rows("--since 2026-09-02 --until 2026-09-09"), []);
  const berlin = { env: { TZ: "Europe/Berlin" } };
  assert.deepEqual(await engine.rows("--by day", undefined, berlin), [
    ["2026-09-01", 1, 1e6],
    ["2026-09-11", 1, 2e6],
  ]);
  const zones = {
    "JST-9": "+09:00",
    "<-0330>3:30": "-03:30",
    ":/x/zoneinfo/Asia/Tokyo": "Asia/Tokyo",
  };
  for (const [TZ, zone] of Object.entries(zones)) {
    assert.equal((await engine.ork("usage --json", { env: { TZ } })).json().timeZone, zone);
  }
  const { total } = (await engine.ork("usage --by day --json")).json();
  assert.deepEqual([total.runs, total.inputTokens, total.costUsd], [1, 3e6, 9]);
  await using mcp = await connect(engine, "", berlin);
  assert.equal((await mcp.call("get_usage", { since: "2026-09-11" })).total.tokens.input, 2e6);
  const listed = (TZ: string) => engine.ork("runs list --since 2026-09-02 -o id", { env: { TZ } });
  assert.equal((await listed("UTC")).stdout, "");
  assert.match((await listed("Pacific/Kiritimati")).stdout, /^ses_/);
});

Deno.test("tokens are priced at the model that spent them, whoever changed it", async () => {
  await using engine = await timedWorkspace();
  for (const model of [SONNET, OPUS, SONNET]) {
    await engine.ork(`run helper --key pr=1 --model ${model} go`);
  }
  await engine.ork("run helper go");
  const { id } = engine.log().session;
  await engine.api(`POST /v1/sessions/${id}`, { agent: { model: HAIKU } });
  await engine.ork(`run --session ${id} more`);
  assert.deepEqual(await engine.rows("--by model", "key,runs,costUsd"), [
    [SONNET, 2, 9],
    [OPUS, 1, 5],
    [HAIKU, 1, 1],
  ]);
  assert.deepEqual(await engine.rows("", "key,costUsd"), [["helper", 15]]);
});

Deno.test("delegates, crashed turns and a turn under way count, so that the total is the session's", async () => {
  const { script: hold, release } = heldScript();
  const holding = Promise.withResolvers<void>();
  await using engine = await timedWorkspace(async (turn) => {
    turn.spend(MILLION);
    if (turn.prompt === "crash") turn.crash();
    if (turn.prompt === "hold") await Promise.all([hold(turn), holding.resolve()]);
    else await turn.delegate("Cheap One", "go", (member) => member.spend(MILLION));
  });
  const member = await engine.api("POST /v1/agents", { name: "Cheap One", model: HAIKU });
  const multiagent = { type: "coordinator", agents: [member.id] };
  await engine.api("POST /v1/agents", { name: "lead", model: SONNET, multiagent });
  for (const [day, prompt] of [["01", "go"], ["02", "crash"], ["03", "hold --detach"]]) {
    engine.at(`2026-09-${day}T12:00Z`);
    await engine.ork(`run lead --key pr=1 ${prompt}`);
  }
  await holding.promise;
  assert.deepEqual(await engine.rows("--by day", "inputTokens"), [[2e6], [1e6], [1e6]]);
  assert.deepEqual(await engine.rows("--by model"), [[SONNET, 1, 3e6], [HAIKU, 1, 1e6]]);
  assert.equal(engine.log().session.usage.input_tokens, 4e6);
  release();
});

Deno.test("only the logs that can change the report are read", async () => {
  await using engine = await timedWorkspace();
  for (const [day, key] of [["01", "a"], ["02", "b"], ["11", "b"], ["12", "c"]]) {
    engine.at(`2026-09-${day}T12:00Z`);
    await engine.ork(`run helper --key pr=${key} go`);
  }
  for (const [line, logs] of [["", 0], ["--since 2026-09-10", 1], ["--since 2026-09-12", 0]]) {
    const before = engine.requests.length;
    await engine.rows(`--by agent ${line}`.trim());
    const made = engine.requests.slice(before);
    assert.equal(made.filter((request) => request.includes("/events")).length, logs, line);
    assert.equal(made.filter((request) => request.includes("/v1/agents")).length, 1, line);
  }
});

Deno.test("--by trigger and --by run name what spent the tokens", async () => {
  await using engine = await timedWorkspace();
  const { id } = await addTrigger(engine, "nightly");
  const fired = [engine.fireTrigger(id), engine.fireTrigger(id)];
  for (const run of fired) await engine.ork(`runs tail ${run}`);
  await engine.ork("run helper mine");
  assert.deepEqual(await engine.rows("--by trigger"), [["nightly", 2, 2e6], [null, 1, 1e6]]);
  const byRun = await engine.rows("--by run", "key,agent,title");
  assert.equal(byRun.length, 3);
  assert.deepEqual(byRun.find(([, , title]) => title === "mine"), [
    engine.log().session.id,
    "helper",
    "mine",
  ]);
});

Deno.test("an old run with no token counts is unpriced on each day on which it worked", async () => {
  await using engine = await workspace({}, { type: "self_hosted" });
  for (const day of ["01", "10", "20"]) {
    engine.behaviour.clockOffsetMs = Date.parse(`2026-09-${day}T12:00Z`) - Date.now();
    await engine.ork("run helper --key pr=1 go");
  }
  const total = async (period: string) =>
    (await engine.ork(`usage ${period} --query total.[unpricedRuns,costUsd]`)).json();
  assert.deepEqual(await total("--since 2026-09-20"), [1, null]);
  assert.deepEqual(await total("--since 2026-09-10 --until 2026-09-10"), [1, null]);
  assert.deepEqual(await total("--since 2026-09-11 --until 2026-09-19"), [0, 0]);
});
