// Every door must give the same status and cost for the same run.
import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { connect } from "../mcp/support.ts";
import { project, refusing } from "../batch/support.ts";
import { heldScript, hurriedWorkspace, workspace } from "./support.ts";

const model = "claude-sonnet-4-6";
const MILLION = { input_tokens: 1e6 };
const BATCH = "--cases c.txt --results out.jsonl";

/** `[status, cost, input tokens]` from each door. */
async function everyDoor(p, agent: string, flags = "") {
  const streamed = (await p.ork(`run ${agent} hi --json ${flags}`)).ndjson().at(-1);
  const final = (await p.ork(`run ${agent} hi --final --json ${flags}`)).json();
  const { id } = p.log().session;
  const got = (await p.ork(`runs get ${id} --json`)).json();
  const tailed = (await p.ork(`runs tail ${id} --json`)).ndjson().at(-1);
  const [listed] = (await p.ork("runs list --json")).json();
  const batched = (await p.ork(`batch ${agent} --cases c.txt ${flags}`)).json();
  await using mcp = await connect(p);
  const waited = await mcp.wait(id);
  const whole = ({ status, costUsd, usage }) => [status, costUsd, usage?.inputTokens ?? null];
  const agreed = whole(got);
  assert.deepEqual([whole(final), whole(batched)], [agreed, agreed]);
  assert.deepEqual([waited.status, waited.cost_usd ?? null, waited.tokens?.input ?? null], agreed);
  for (const { status, costUsd } of [streamed, tailed, got.events.at(-1)]) {
    assert.deepEqual([status, costUsd], agreed.slice(0, 2));
  }
  assert.equal(listed.status, got.status);
  return agreed;
}

Deno.test("a run that crashes has its cost", async () => {
  await using p = await project({ "c.txt": "hi" }, {
    script: (turn) => (turn.spend(MILLION), turn.crash()),
  });
  assert.deepEqual(await everyDoor(p, "helper"), ["error", 3, 1e6]);
});

Deno.test("a run's cost includes its delegates", async () => {
  await using p = await project({ "c.txt": "hi" }, {
    async script(turn) {
      turn.spend(MILLION);
      await turn.delegate("helper", "go", (member) => member.spend(MILLION));
    },
  });
  const agents = [p.workspace.agents.all().find(({ name }) => name === "helper").id];
  await p.api("POST /v1/agents", {
    name: "lead",
    model,
    multiagent: { type: "coordinator", agents },
  });
  assert.deepEqual(await everyDoor(p, "lead"), ["ok", 6, 2e6]);
  const { id } = p.log().session;
  const next = (await p.ork(`run more --session ${id} --final --json`)).json();
  assert.deepEqual([next.costUsd, (await p.ork(`runs get ${id} --json`)).json().costUsd], [6, 12]);
});

Deno.test("tokens that the server does not count are unknown", async () => {
  await using p = await project({ "c.txt": "hi" }, { usage: {} });
  assert.deepEqual(await everyDoor(p, "helper"), ["ok", null, null]);
  assert.doesNotMatch((await p.ork("run helper hi --json")).stdout, /"usage"/);
  assert.equal((await p.ork("usage --json")).json().total.costUsd, null);
});

const BROKEN_JUDGES = {
  "is down": () => ({ achieved: false, explanation: "outcome judge HTTP 529" }),
  "throws": () => Promise.reject(new Error("no key")),
  "says nothing": () => "",
  "is cut in its JSON": () => '{"achieved": true, "reasoning": "It has a ti',
  "is cut in its prose": () => "Let me think about the title. ".repeat(70),
};
for (const [how, judge] of Object.entries(BROKEN_JUDGES)) {
  Deno.test(`a judge that ${how} is an error, and buys no revision`, async () => {
    await using p = await project({ "c.txt": "hi", "r.md": "Has a title" }, { judge });
    assert.equal((await everyDoor(p, "helper", "--rubric r.md"))[0], "error");
    const { code, stderr } = await p.ork("run helper hi --rubric r.md");
    assert.deepEqual([code, /judge failed/.test(stderr), p.turns.length], [1, true, 4]);
    // A later turn has asked for no verdict.
    assert.equal((await p.ork(`run thanks --session ${p.log().session.id}`)).code, 0);
  });
}

Deno.test("a budget that refuses a custom tool makes the run an error", async () => {
  await using p = await project({ "c.txt": "hi" }, {
    async script(turn) {
      turn.spend(MILLION);
      await turn.customTool("pay", {});
      await turn.say("Paid.");
    },
  });
  const tools = [{
    type: "custom",
    name: "pay",
    description: "Pays",
    input_schema: { type: "object" },
  }];
  await p.api("POST /v1/agents", { name: "payer", model, tools });
  for (const limit of ["--max-cost 1", "--max-tokens 1000"]) {
    assert.deepEqual(await everyDoor(p, "payer", limit), ["error", 3, 1e6]);
  }
  assert.equal((await p.ork("run payer hi --max-cost 4 --tool pay=true")).code, 0);
});

Deno.test("an agent's own budget, or the workspace's, makes a run an error in a list too", async () => {
  for (const scope of ["explicit", "workspace"]) {
    await using p = await project({ "c.txt": "hi" }, {
      script: (turn) => (turn.spend(MILLION), turn.tool("bash", {}, "ran")),
    });
    const { id } = await p.api("POST /apis/policy.runorca.ai/v1/guardrails", {
      name: "cap",
      scope,
      phases: ["request", "tool_call"],
      rule: { kind: "builtin", builtin: "cost_budget", params: { max_cost_usd: 1 } },
    });
    const guardrail_ids = scope === "explicit" ? [id] : [];
    await p.api("POST /v1/agents", {
      name: "capped",
      model,
      guardrail_ids,
      tools: [{ type: "agent_toolset" }],
    });
    assert.deepEqual(await everyDoor(p, "capped"), ["error", 3, 1e6]);
  }
});

Deno.test("a self-hosted runner gets a limit only in a form that it takes", async () => {
  await using engine = await workspace({}, { type: "self_hosted" });
  const refused = await engine.ork("run helper hi --max-cost 1");
  assert.deepEqual([refused.code, engine.workspace.logs.size], [2, 0]);
  assert.match(refused.stderr, /self-hosted runner cannot enforce/);
  await engine.api("POST /v1/agents", {
    name: "codex",
    model: { provider: "openai", id: "gpt-5.5" },
    metadata: { harness: "codex_sdk" },
  });
  const { code, stderr } = await engine.ork("run codex hi --max-tokens 1000");
  assert.deepEqual([code, /only before each message/.test(stderr)], [0, true]);
});

Deno.test("prices are asked for again, in one command and in the next", async () => {
  await using p = await project({ "c.yaml": "- { prompt: hi, expect: { max_cost: 1 } }" });
  p.inject(/modelprices/, refusing(500));
  assert.equal((await p.ork("run helper hi --final --json")).json().costUsd, 0.00087);
  const evaluate = (fetch = p.fetch) =>
    p.ork("eval helper --cases c.yaml --results out.jsonl", { fetch });
  await evaluate((url, init) =>
    /modelprices/.test(url) ? Promise.resolve(refusing(500)()) : p.fetch(url, init)
  );
  assert.equal((await p.results())[0].costUsd, null);
  assert.deepEqual([(await evaluate()).code, (await p.results())[0].costUsd, p.turns.length], [
    0,
    0.00087,
    2,
  ]);
});

Deno.test("a session that ends on the stream gets its error from the list", async () => {
  await using engine = await workspace({ script: (turn) => turn.terminate("no credit") });
  engine.inject(/stream/, async (pass) => {
    const withoutErrors = new TransformStream({
      transform: (text, out) =>
        out.enqueue(text.replace(/id: \d+\nevent: session\.error\n.*\n\n/g, "")),
    });
    const response = await pass();
    const body = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(withoutErrors);
    return new Response(body.pipeThrough(new TextEncoderStream()), response);
  });
  const { code, stdout, stderr } = await engine.ork("run helper hi");
  assert.deepEqual([code, stdout], [1, "user: hi\nerror: no credit\n"]);
  assert.match(stderr, /finished: error\n.*ended with an error: no credit/);
});

Deno.test("a deadline holds while reads fail or hang", async () => {
  const faults = [() => apiError(503, "busy"), () => new Promise<Response>(() => {})];
  for (const fault of faults) {
    await using p = await project({ "c.txt": "hi" }, {
      hurried: true,
      script: heldScript().script,
    });
    p.inject(/^GET \/v1\/sessions\//, fault, { times: Infinity });
    assert.equal((await p.ork(`batch helper ${BATCH} --case-timeout 2s`)).code, 1);
    assert.equal((await p.results())[0].status, "timeout");
    assert.match((await p.ork("run helper hi --timeout 2s")).stderr, /timed out after 2s/);
    assert.equal((await p.ork(`runs tail ${p.log().session.id} --timeout 2s`)).code, 1);
  }
});

Deno.test("a run that waits in the engine's queue is not lost, however long it takes", async () => {
  await using engine = await hurriedWorkspace({ queue: new Promise(() => {}) });
  const id = await engine.detached("helper hi");
  engine.log().session.status = "idle";
  engine.behaviour.clockOffsetMs = 600_000;
  assert.equal((await engine.ork(`runs get ${id} --json`)).json().status, "running");
  assert.equal((await engine.ork("runs list --json")).json()[0].status, "running");
  assert.match((await engine.ork(`runs tail ${id} --timeout 15s`)).stderr, /timed out/);
});

Deno.test("prices that were out of reach for one case are asked for again for the next", async () => {
  await using p = await project({ "c.txt": "one\ntwo" });
  p.inject(/modelprices/, (pass) => p.turns.length < 2 ? refusing(500)() : pass(), { times: 99 });
  await p.ork(`batch helper ${BATCH} -j 1`);
  assert.equal((await p.results())[1].costUsd, 0.00087);
});

Deno.test("a rubric that is not met is no success to a later tail", async () => {
  const judge = () => ({ achieved: false, explanation: "Add a title" });
  await using p = await project({ "r.md": "Has a title" }, { judge });
  assert.equal((await p.ork("run helper hi --rubric r.md")).code, 7);
  const { code, stderr } = await p.ork(`runs tail ${p.log().session.id}`);
  assert.deepEqual([code, /not met: Add a title/.test(stderr), p.turns.length], [7, true, 3]);
});

Deno.test("a later tail holds the answer to its message's schema, and buys no correction", async () => {
  const script = (turn) => turn.say(turn.prompt.split(/\s/)[0]);
  await using p = await project({ "s.json": '{"type":"number"}', "r.md": "Short" }, { script });
  const tail = async () => (await p.ork(`runs tail ${p.log().session.id}`)).code;
  for (const flags of ["", "--rubric r.md"]) {
    assert.equal((await p.ork(`run helper 7 --output-schema s.json ${flags}`)).code, 0);
    assert.equal(await tail(), 0);
    assert.equal((await p.ork(`run helper seven --output-schema s.json ${flags}`)).code, 7);
    const paid = p.turns.length;
    assert.deepEqual([await tail(), p.turns.length], [7, paid]);
  }
  assert.equal((await p.ork(`run --session ${p.log().session.id} eight`)).code, 0);
  assert.equal(await tail(), 0);
});

Deno.test("--timeout also limits the requests before the message", async () => {
  await using engine = await hurriedWorkspace();
  engine.inject(/^GET \/v1\/agents/, () => new Promise(() => {}));
  const { code, stderr } = await engine.ork("run helper hi --timeout 2s");
  assert.deepEqual([code, /\b5s/.test(stderr)], [1, true]);
});
