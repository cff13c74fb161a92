import assert from "node:assert/strict";
import { connect, countOf, heldScript, workspace } from "./support.ts";

const model = "claude-sonnet-4-6";
const WRITERS = ["start_run", "send_message", "answer_call", "cancel_run"];

Deno.test("annotations tell the tools that write, and --read-only hides those", async () => {
  await using engine = await workspace();
  await using full = await connect(engine);
  const writers = full.tools.filter(({ annotations }) => !annotations.readOnlyHint);
  assert.deepEqual(writers.map(({ name }) => name), WRITERS);
  for (const { name, description, outputSchema } of full.tools) {
    assert.ok(description && outputSchema, name);
  }

  const { run_id } = await full.run("careful");
  await using limited = await connect(engine, "--read-only");
  assert.deepEqual(limited.tools, full.tools.filter(({ name }) => !WRITERS.includes(name)));
  assert.match(await limited.failure("cancel_run", { run_id }), /not found/);
  assert.equal((await limited.wait(run_id)).status, "waiting");
  assert.equal(countOf(engine, "user.interrupt"), 0);
});

Deno.test("a run is started, waited for with progress, and continued", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  await using mcp = await connect(engine);
  const run_id = await mcp.start("helper", "one");
  assert.match(await mcp.failure("send_message", { run_id, message: "two" }), /still under way/);
  const first = await mcp.call("wait_for_run", { run_id }, {
    onprogress: ({ message }) => message === "agent: started" && release(),
  });
  assert.deepEqual([first.status, first.answer, first.tokens.input], ["ok", "finished one", 120]);

  await mcp.call("send_message", { run_id, message: "two" });
  assert.equal((await mcp.wait(run_id)).answer, "finished two");
  const { transcript, agent, title } = await mcp.call("get_run", { run_id, show: "transcript" });
  assert.deepEqual([agent, title], ["helper", "one"]);
  assert.match(transcript, /^user: one\nagent: started\n.*\nturn finished: ok\nuser: two\n/);
});

Deno.test("a wait that runs out of time or is cancelled leaves the run going", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  await using mcp = await connect(engine);
  const run_id = await mcp.start("helper");
  const late = await mcp.call("wait_for_run", { run_id, timeout_seconds: 2 });
  assert.deepEqual([late.status, late.answer], ["running", undefined]);

  const stop = new AbortController();
  await assert.rejects(
    mcp.call("wait_for_run", { run_id }, { signal: stop.signal, onprogress: () => stop.abort() }),
  );
  release();
  assert.equal((await mcp.wait(run_id)).status, "ok");
  assert.equal(countOf(engine, "user.interrupt"), 0);
});

Deno.test("a run that fails says why, and a waiting one can be cancelled", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const { run_id } = await mcp.run("careful");
  const cancelled = await mcp.call("cancel_run", { run_id });
  assert.deepEqual(cancelled, { run_id, requested: true, status: "cancelled" });
  assert.equal((await mcp.call("cancel_run", { run_id })).requested, false);
  assert.equal((await mcp.wait(run_id)).status, "cancelled");

  engine.behaviour.script = () => Promise.reject(new Error("the model is on fire"));
  const failed = await mcp.run("helper");
  for (const { status, error } of [failed, await mcp.call("get_run", { run_id: failed.run_id })]) {
    assert.deepEqual([status, error], ["error", "the model is on fire"]);
  }
});

Deno.test("long text comes in pages that join up, and split no character", async () => {
  const long = `a${"🐳".repeat(20_000)}`;
  await using engine = await workspace({ script: (turn) => turn.say(long) });
  await using mcp = await connect(engine);
  let page = await mcp.run("helper");
  const { run_id } = page;
  const pieces = [page.answer];
  while (page.next_offset) {
    assert.match(page.next, new RegExp(`get_run with offset ${page.next_offset}`));
    page = await mcp.call("get_run", { run_id, offset: page.next_offset });
    pieces.push(page.answer);
  }
  assert.deepEqual([pieces.length, pieces.join("")], [4, long]);
  const end = await mcp.call("get_run", { run_id, show: "transcript", offset: -17 });
  assert.equal(end.transcript, "turn finished: ok");
  assert.match(await mcp.failure("get_run", { run_id, offset: 1e6 }), /past the end/);
});

Deno.test("agents are listed afresh at each call, in pages, and shown without secrets", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const first = await mcp.call("list_agents", { limit: 1 });
  assert.deepEqual([first.agents.length, first.total, first.next_offset], [1, 2, 1]);
  assert.match(await mcp.failure("get_agent", { agent: "helpr" }), /Did you mean "helper"/);

  await engine.api("POST /v1/agents", {
    name: "linked",
    model,
    description: "Reviews Pull Requests",
    system: `Your key is ${engine.apiKey}.`,
    metadata: { token: "hidden-one" },
    mcp_servers: [{ name: "github", url: "https://mcp.example.com/hidden-two" }],
    tools: [
      { type: "mcp_toolset", mcp_server_name: "github" },
      { type: "custom", name: "lookup", description: "Looks up", input_schema: { type: "object" } },
    ],
  });
  const { agents } = await mcp.call("list_agents", { search: "pull req" });
  assert.deepEqual(agents.map(({ name }) => name), ["linked"]);
  const agent = await mcp.call("get_agent", { agent: "linked@1" });
  assert.equal(agent.system, "Your key is [redacted].");
  assert.deepEqual(agent.tools, [
    { name: "github__*", policy: "asks" },
    { name: "lookup", policy: "custom" },
  ]);
  assert.doesNotMatch(JSON.stringify(agent), /hidden-/);
});

Deno.test("paging through runs gives each once, even if they share a moment", async () => {
  const moment = Date.now();
  await using engine = await workspace({ now: () => moment });
  await using mcp = await connect(engine);
  const ids = [];
  for (const agent of ["helper", "careful", "helper", "careful", "helper"]) {
    ids.unshift((await mcp.run(agent, `task ${ids.length}`)).run_id);
  }
  async function all(filter: object) {
    const found = [];
    for (let before;;) {
      const page = await mcp.call("list_runs", { ...filter, before });
      found.push(...page.runs.map(({ run_id }) => run_id));
      if (!(before = page.next_before)) return found;
    }
  }
  assert.deepEqual(await all({ limit: 2 }), ids);
  assert.deepEqual(await all({ limit: 1, status: "waiting" }), [ids[1], ids[3]]);
  assert.deepEqual(await all({ limit: 2, agent: "helper" }), [ids[0], ids[2], ids[4]]);
});

Deno.test("usage agrees with the command", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const { run_id, cost_usd } = await mcp.run("helper");
  const { total } = (await engine.ork("usage --json")).json();
  assert.ok(cost_usd > 0);
  assert.deepEqual([cost_usd, (await mcp.call("get_run", { run_id })).cost_usd], [
    total.costUsd,
    total.costUsd,
  ]);
  const { rows } = await mcp.call("get_usage", { last_days: 7 });
  assert.deepEqual(rows.map(({ key, runs, cost_usd }) => [key, runs, cost_usd]), [
    ["helper", 1, total.costUsd],
  ]);
  assert.equal((await mcp.call("get_usage", { until: "2020-01-01", by: "day" })).total.runs, 0);
  assert.match(await mcp.failure("get_usage", { by: "colour" }), /expected agent, model/);
});

Deno.test("the server's flags choose the environment and the vaults", async () => {
  await using engine = await workspace();
  const prod = await engine.api("POST /v1/environments", { name: "prod" });
  const vault = await engine.api("POST /v1/vaults", { display_name: "keys" });
  const task = { agent: "helper", prompt: "hi" };
  await using open = await connect(engine);
  assert.match(await open.failure("start_run", task), /2 environments.*"prod"/s);
  await open.run("helper", "hi", { environment: "prod" });
  assert.equal(engine.log().session.environment_id, prod.id);

  await using usual = await connect(engine, "", { env: { ORCA_ENVIRONMENT: "dev" } });
  await usual.run("helper");
  assert.notEqual(engine.log().session.environment_id, prod.id);

  await using fixed = await connect(engine, "--environment prod --vault-id keys");
  assert.match(await fixed.failure("start_run", { ...task, environment: "dev" }), /only in/);
  await fixed.run("helper");
  const { environment_id, vault_ids } = engine.log().session;
  assert.deepEqual([environment_id, vault_ids], [prod.id, [vault.id]]);
});

Deno.test("bad arguments are refused before anything is made", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const cases = [
    ["start_run", { agent: "helper", prompt: " " }, /prompt is empty/],
    ["start_run", { agent: "helper", prompt: "x".repeat(2 ** 20) }, /larger than/],
    ["start_run", { agent: "helper", prompt: "hi", approve: ["*"] }, /approve/],
    ["start_run", { agent: "helper", prompt: "hi", files: ["README.md"] }, /no --root/],
    ["wait_for_run", { run_id: ".." }, /"\.\."/],
    ["wait_for_run", { run_id: "ses_none" }, /status 404/],
  ] as const;
  for (const [name, input, problem] of cases) assert.match(await mcp.failure(name, input), problem);
  assert.deepEqual(engine.requests.filter((route) => !route.startsWith("GET")), []);
});

Deno.test("a limit stops a run, and a run without it cannot be continued", async () => {
  await using engine = await workspace();
  await engine.ork("run helper one");
  const run_id = engine.log().session.id;
  engine.behaviour.script = async (turn) => {
    await turn.spend({ input_tokens: 2000 });
    await turn.tool("bash", {}, "done");
  };
  await using mcp = await connect(engine, "--max-tokens 1000");
  assert.match(
    await mcp.failure("send_message", { run_id, message: "two" }),
    /limit of 1000 tokens/,
  );
  const { status, error } = await mcp.run("helper");
  assert.deepEqual([status, engine.log().toolsRun], ["error", []]);
  assert.match(error, /budget/);
});

Deno.test("no tool calls a run that missed its rubric ok", async () => {
  await using engine = await workspace({
    judge: () => ({ achieved: false, explanation: "Rude." }),
  });
  await using mcp = await connect(engine);
  const { code } = await engine.ork("run helper hi --rubric - --max-iterations 1", {
    stdin: "It is polite.",
  });
  const run_id = engine.log().session.id;
  const views = [
    await mcp.wait(run_id),
    await mcp.call("get_run", { run_id }),
    await mcp.call("cancel_run", { run_id }),
    ...(await mcp.call("list_runs", { status: "unmet" })).runs,
  ];
  assert.deepEqual([code, views.map(({ status }) => status)], [7, Array(4).fill("unmet")]);
  assert.match(views[0].error, /Rude/);
  assert.deepEqual((await mcp.call("list_runs", { status: "ok" })).runs, []);
  const { transcript } = await mcp.call("get_run", { run_id, show: "transcript" });
  assert.match(transcript, /turn finished: unmet$/);
});
