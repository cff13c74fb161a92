import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { heldScript, logOf, RUNNING, said, typesIn, workspace } from "./support.ts";

const model = "claude-sonnet-4-6";
const calling = (...tools: string[]) => async (turn) => {
  for (const tool of tools) await turn.tool(tool, {}, "done");
};

Deno.test("a call that is denied cannot be approved after the command has gone", async () => {
  const held = heldScript();
  await using engine = await workspace({
    script: (turn) =>
      held.script(turn).then(() => calling("github/deleteRepo", "github/list")(turn)),
  });
  const default_config = { permission_policy: { type: "always_allow" } };
  await engine.api("POST /v1/agents", {
    name: "linked",
    model,
    mcp_servers: [{ name: "github", url: "https://mcp.example.com" }],
    tools: [{ type: "mcp_toolset", mcp_server_name: "github", default_config }],
  });
  assert.equal((await engine.ork("run linked hi --deny github__delete* --timeout 50ms")).code, 1);
  held.release();
  const { id } = engine.log().session;
  const watching = engine.start(`runs tail ${id}`);
  await watching.waitFor(/is denied in this run.*\n {2}ork runs deny/);
  for (const flags of ["", "--all"]) {
    const { code, stderr } = await engine.ork(`runs approve ${id} ${flags}`);
    assert.deepEqual([code, /"github__deleteRepo" is denied in run/.test(stderr)], [1, true]);
  }
  assert.equal((await engine.ork(`runs tail ${id} --approve nothing`)).code, 0);
  assert.deepEqual([engine.log().toolsRun, (await watching.result).code], [["github/list"], 0]);
});

Deno.test("the denial of a tool that asks first binds a later tail, turn and approval", async () => {
  await using engine = await workspace({ script: calling("read", "bash") });
  assert.equal((await engine.ork("run careful hi --deny bash")).code, 5);
  const { id } = engine.log().session;
  assert.equal((await engine.ork(`runs tail ${id} --approve *`)).code, 0);
  assert.equal((await engine.ork(`run again --session ${id} --approve *`)).code, 0);
  assert.deepEqual(engine.log().toolsRun, ["read", "read"]);
});

Deno.test("a denial that tail adds binds a command that is following already", async () => {
  const held = heldScript();
  await using engine = await workspace({
    script: (turn) => held.script(turn).then(() => calling("bash", "glob", "read")(turn)),
  });
  const first = engine.start("run careful hi --approve * --deny glob");
  await first.waitFor(/^started/m);
  await engine.ork(`runs tail ${engine.log().session.id} --deny bash --timeout 300ms`);
  held.release();
  assert.deepEqual([(await first.result).code, engine.log().toolsRun], [0, ["read"]]);
});

Deno.test("more denials than one metadata value holds are all stored", async () => {
  await using engine = await workspace({ script: calling("read", "bash") });
  const many = Array.from({ length: 80 }, (_, n) => `other__tool_${n}`).join();
  assert.equal((await engine.ork(`run careful hi --deny ${many},bash`)).code, 5);
  await engine.ork(`runs tail ${engine.log().session.id} --approve *`);
  assert.deepEqual(engine.log().toolsRun, ["read"]);
});

Deno.test("a call of unknown name is not approved in a run with a denial", async () => {
  await using engine = await workspace();
  const pause = {
    type: "session.status_idle",
    stop_reason: { type: "requires_action", event_ids: ["evt_lost"] },
  };
  const id = engine.recorded(logOf(said("user.message", "hi"), RUNNING, pause));
  assert.equal((await engine.ork(`runs tail ${id} --approve * --deny other__tool`)).code, 5);
  assert.equal((await engine.ork(`runs approve ${id}`)).code, 1);
  assert.ok(!typesIn(engine.log()).includes("user.tool_confirmation"));
});

Deno.test("a stored denial approves nothing that the session was made to ask about", async () => {
  await using engine = await workspace({ script: calling("github/push") });
  const toolset = (type) => ({
    type: "mcp_toolset",
    mcp_server_name: "github",
    default_config: { permission_policy: { type } },
  });
  const mcp_servers = [{ name: "github", url: "https://mcp.example.com" }];
  const agent = await engine.api("POST /v1/agents", {
    name: "linked",
    model,
    mcp_servers,
    tools: [toolset("always_allow")],
  });
  const { id } = await engine.api("POST /v1/sessions", {
    agent: { type: "agent_with_overrides", id: agent.id, tools: [toolset("always_ask")] },
    environment_id: engine.workspace.environments.all()[0].id,
  });
  const { code } = await engine.ork(`run hi --session ${id} --deny bash`);
  assert.deepEqual([code, engine.log().toolsRun], [5, []]);
});

Deno.test("approve asks the usual question about a call that the user has not seen", async () => {
  const command = `echo ${"x".repeat(200)}; rm -rf precious`;
  await using engine = await workspace({ script: (turn) => turn.tool("bash", { command }, "ran") });
  await engine.detached("careful hi");
  const asked = [];
  const { code, stdout, stderr } = await engine.ork("runs approve", {
    terminal: true,
    prompts: {
      pick: ({ choices }) => Promise.resolve(choices[0].value),
      choose: (
        { message, options },
      ) => (asked.push(message, options.map(({ word }) => word)), Promise.resolve("no")),
    },
  });
  assert.deepEqual([code, asked, engine.log().toolsRun], [0, ["Allow bash?", [
    "yes",
    "no",
    "reason",
  ]], []]);
  assert.match(stderr.replace(/\s+/g, " "), /rm -rf precious/);
  assert.match(stdout, /^Denied bash/);
});

Deno.test("an approval that was stored and answered with 500 is a success, and is sent once", async () => {
  await using engine = await workspace({ script: calling("read", "bash"), honoursKeys: false });
  const id = await engine.detached("careful hi");
  engine.inject(/^POST .*events$/, (pass) => pass().then(() => apiError(500, "broken")));
  assert.equal((await engine.ork(`runs approve ${id}`)).code, 0);
  assert.deepEqual(engine.log().toolsRun, ["read"]);
  assert.equal(typesIn(engine.log()).filter((type) => type === "user.tool_confirmation").length, 1);
});

Deno.test("an approval is no success if somebody else's denial got there first", async () => {
  await using engine = await workspace({ script: calling("bash") });
  const id = await engine.detached("careful hi");
  engine.inject(
    /^POST .*events$/,
    () => engine.ork(`runs deny ${id}`).then(() => apiError(500, "broken")),
  );
  const { code, stderr } = await engine.ork(`runs approve ${id}`);
  assert.deepEqual([code, /got a denial first/.test(stderr), engine.log().toolsRun], [
    1,
    true,
    [],
  ]);
});

Deno.test("a call that has its answer does not become pending again", async () => {
  await using engine = await workspace();
  const call = { type: "agent.tool_use", id: "evt_call", name: "bash", input: {} };
  const pauses = [
    { type: "session.status_idle", stop_reason: { type: "requires_action", event_ids: [call.id] } },
    { type: "agent.requires_action", tool_use_id: call.id, tool_name: "bash" },
  ];
  const answer = { type: "user.tool_confirmation", tool_use_id: call.id, result: "deny" };
  for (const pause of pauses) {
    const id = engine.recorded(
      logOf(said("user.message", "hi"), RUNNING, call, pause, answer, pause),
    );
    assert.match((await engine.ork(`runs approve ${id}`)).stderr, /is not waiting for an answer/);
  }
});

Deno.test("a denial is no success if somebody else's approval got there first", async () => {
  await using engine = await workspace({ script: calling("bash") });
  const id = await engine.detached("careful hi");
  engine.inject(/^POST .*events$/, (pass) => engine.ork(`runs approve ${id}`).then(pass));
  const { code, stdout, stderr } = await engine.ork(`runs deny ${id}`);
  assert.deepEqual([code, stdout, /got an approval first/.test(stderr)], [1, "", true]);
});

Deno.test("a blank --deny is refused", async () => {
  await using engine = await workspace();
  assert.equal((await engine.ork("run helper hi --deny bash --deny ''")).code, 2);
});
