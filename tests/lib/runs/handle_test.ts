import assert from "node:assert/strict";
import { Cli } from "../../../lib/cli/cli.ts";
import { runsFor } from "../../../lib/cli/runs/connect.ts";
import { toolPatterns } from "../../../lib/runs/mod.ts";
import { Interrupts } from "../../../lib/system/interrupts.ts";
import { StateStore } from "../../../lib/system/state.ts";
import { heldScript, typesIn, workspace } from "../../commands/runs/support.ts";
import { testContext } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { apiError } from "../../support/server.ts";

async function start(engine, name: string, request = {}) {
  const runs = await runsFor(new Cli(testContext({ server: engine, fetch: engine.fetch }).context));
  const { id } = engine.workspace.agents.all().find((agent) => agent.name === name);
  return await runs.start({ agent: { id, version: undefined }, prompt: "one", ...request });
}

Deno.test("any number of readers share one stream, and a second message has its own result", async () => {
  await using engine = await workspace({ script: (turn) => turn.say(`echo ${turn.prompt}`) });
  const run = await start(engine, "helper");
  const types = () => Array.fromAsync(run.events(), ({ type }) => type);
  const [first, second, { status, answer }] = await Promise.all([types(), types(), run.result()]);
  assert.deepEqual(first, ["user_message", "turn_start", "message", "usage", "turn_end"]);
  assert.deepEqual([second, status, answer], [first, "ok", "echo one"]);
  assert.equal(engine.requests.filter((line) => line.includes("/stream")).length, 1);
  await run.send("two");
  const next = await run.result();
  assert.deepEqual([next.answer, next.usage.inputTokens, next.sinceMessage.usage.inputTokens], [
    "echo two",
    240,
    120,
  ]);
});

Deno.test("a timeout and a pause are results, and the wait can be resumed", async () => {
  const held = heldScript();
  await using engine = await workspace({
    script: (turn) => held.script(turn).then(() => turn.tool("bash", {}, "ran")),
  });
  const run = await start(engine, "careful");
  assert.equal((await run.result({ timeoutMs: 20 })).status, "running");
  held.release();
  for (const _ of [1, 2]) {
    const { status, pending } = await run.result();
    assert.deepEqual([status, pending.map(({ name }) => name)], ["waiting", ["bash"]]);
  }
  await engine.ork(`runs approve ${run.id}`);
  assert.equal((await run.result()).status, "ok");
});

Deno.test("a call that its only reader failed to show is not approved", async () => {
  await using engine = await workspace();
  const run = await start(engine, "careful", { approve: toolPatterns(["bash"]) });
  for await (const event of run.events()) if (event.type === "pause") break;
  assert.ok(!typesIn(engine.log()).includes("user.tool_confirmation"));
  assert.equal((await run.result()).status, "ok");
});

Deno.test("a handler's result that could not be sent is sent later, without running it again", async () => {
  const results = [];
  await using engine = await workspace({
    script: async (turn) => results.push(await turn.customTool("pay", {})),
  });
  await using dir = await tempDir();
  let calls = 0;
  const run = await start(engine, "helper", {
    declaredTools: [{
      type: "custom",
      name: "pay",
      description: "Pays",
      input_schema: { type: "object" },
    }],
    handlers: {
      byName: new Map([["pay", { run: () => Promise.resolve({ result: `paid ${++calls}` }) }]]),
      timeoutMs: 0,
      state: new StateStore(testContext({ env: { XDG_STATE_HOME: dir.path } }).context),
      interrupts: new Interrupts(),
    },
  });
  engine.inject(/^POST .*events$/, () => apiError(403, "refused"), { times: 1 });
  await assert.rejects(run.result(), /status 403/);
  assert.equal((await run.result()).status, "ok");
  assert.deepEqual([calls, results.map(({ content }) => content[0].text)], [1, ["paid 1"]]);
});

Deno.test("a message that may have arrived is looked for before it is sent again", async () => {
  await using engine = await workspace();
  const run = await start(engine, "helper");
  await run.result();
  engine.inject(/^POST .*events$/, async (pass) => {
    await pass();
    engine.inject(/^GET .*events/, () => apiError(500, "broken"), { times: 3 });
    return apiError(504, "gateway");
  });
  await assert.rejects(run.send("two"), /status 504/);
  await run.send("two");
  assert.match((await run.result()).answer, /two$/);
  assert.equal(typesIn(engine.log()).filter((type) => type === "user.message").length, 2);
});

Deno.test("a start never deletes an empty session that has the user's own key", async () => {
  await using engine = await workspace();
  const { id } = await engine.api("POST /v1/sessions", {
    agent: engine.workspace.agents.all().find(({ name }) => name === "helper").id,
    environment_id: engine.workspace.environments.all()[0].id,
    metadata: { ticket: "1" },
  });
  const run = await start(engine, "helper", { key: { ticket: "1" } });
  assert.deepEqual([run.id, run.isNew], [id, false]);
});
