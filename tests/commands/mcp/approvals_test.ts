import assert from "node:assert/strict";
import { connect, countOf, until, workspace } from "./support.ts";

const model = "claude-sonnet-4-6";
const calling = (...tools: string[]) => async (turn) => {
  for (const tool of tools) await turn.tool(tool, { command: "rm -r \u202ebuild\u200b" }, "done");
};
const YES = { action: "accept", content: { approve: true } };

async function createLinkedAgent(engine) {
  await engine.api("POST /v1/agents", {
    name: "linked",
    model,
    mcp_servers: [{ name: "github", url: "https://mcp.example.com" }],
    tools: [{
      type: "mcp_toolset",
      mcp_server_name: "github",
      default_config: { permission_policy: { type: "always_allow" } },
    }],
  });
}

async function pausedCall(mcp, agent = "careful") {
  const { run_id, status, pending_calls } = await mcp.run(agent);
  assert.equal(status, "waiting");
  return { run_id, call_id: pending_calls[0].call_id };
}

Deno.test("a model cannot approve for itself, but it can deny", async () => {
  await using engine = await workspace({ script: calling("bash") });
  await using mcp = await connect(engine);
  const call = await pausedCall(mcp);
  const refusal = await mcp.failure("answer_call", { ...call, decision: "allow" });
  assert.match(refusal, /only the user can approve it/);
  assert.match(await mcp.failure("answer_call", { ...call, result: "ok" }), /needs approval/);
  assert.equal(countOf(engine, "user.tool_confirmation"), 0);

  await mcp.call("answer_call", { ...call, decision: "deny", reason: "too risky" });
  assert.equal((await mcp.wait(call.run_id)).status, "ok");
  const { transcript } = await mcp.call("get_run", { run_id: call.run_id, show: "transcript" });
  assert.match(transcript, /tool failed: too risky/);
  assert.deepEqual(engine.log().toolsRun, []);
});

Deno.test("only the user's explicit yes approves a call, which they see whole", async () => {
  const cases = [
    [YES, "allow"],
    [{ action: "accept", content: { approve: false, reason: "not now" } }, "deny"],
    [{ action: "accept" }, "deny"],
    [{ action: "decline" }, "deny"],
    [{ action: "cancel" }, undefined],
    [{ action: "accept", content: {} }, undefined],
  ] as const;
  for (const [reply, sent] of cases) {
    await using engine = await workspace({ script: calling("bash") });
    const questions: string[] = [];
    await using mcp = await connect(engine, "", {
      user: ({ message }) => (questions.push(message), reply),
    });
    const call = await pausedCall(mcp);
    const input = { ...call, decision: "allow" };
    if (sent) assert.equal((await mcp.call("answer_call", input)).sent, sent);
    else assert.match(await mcp.failure("answer_call", input), /still waits: (?!the user)/);
    assert.equal((await mcp.wait(call.run_id)).status, sent ? "ok" : "waiting");
    assert.deepEqual(engine.log().toolsRun, sent === "allow" ? ["bash"] : []);
    assert.match(
      questions.join(),
      /"careful".*"bash".*"command": "rm -r \\u202ebuild\\u\{200b\}"/s,
    );
  }
});

Deno.test("a repeated answer asks once and is sent once", async () => {
  await using engine = await workspace({ script: calling("bash") });
  let asked = 0;
  await using mcp = await connect(engine, "", { user: () => (asked++, YES) });
  const input = { ...await pausedCall(mcp), decision: "allow" };
  const [, again] = await Promise.all([
    mcp.call("answer_call", input),
    mcp.failure("answer_call", input),
  ]);
  assert.match(again, /answered already/);
  assert.deepEqual([asked, countOf(engine, "user.tool_confirmation")], [1, 1]);
});

Deno.test("a yes that comes after the run was cancelled is not sent", async () => {
  await using engine = await workspace({ script: calling("bash") });
  await using mcp = await connect(engine, "", {
    user: async () => (await engine.ork(`runs cancel ${engine.log().session.id}`), YES),
  });
  const input = { ...await pausedCall(mcp), decision: "allow" };
  assert.match(await mcp.failure("answer_call", input), /not waiting/);
  assert.equal(countOf(engine, "user.tool_confirmation"), 0);
});

Deno.test("a call that is too long to show is cut in results and never put to the user", async () => {
  const content = "x".repeat(50_000);
  await using engine = await workspace({ script: (turn) => turn.tool("write", { content }, "") });
  await using mcp = await connect(engine, "", { user: () => YES });
  const { run_id, pending_calls: [{ call_id, input }] } = await mcp.run("careful");
  assert.equal(input.length, 1000);
  const refusal = await mcp.failure("answer_call", { run_id, call_id, decision: "allow" });
  assert.match(refusal, /too long to show/);
});

Deno.test("--approve answers while nothing waits, and only for the tools that it names", async () => {
  await using engine = await workspace({ script: calling("read", "grep", "bash", "read") });
  await using mcp = await connect(engine, "--approve read,grep");
  const run_id = await mcp.start("careful");
  await until(() => engine.log().toolsRun.length === 2);
  const { pending_calls: [{ tool, call_id }] } = await mcp.wait(run_id);
  assert.equal(tool, "bash");
  await mcp.call("answer_call", { run_id, call_id, decision: "deny" });
  assert.equal((await mcp.wait(run_id)).status, "ok");
  assert.deepEqual(engine.log().toolsRun, ["read", "grep", "read"]);
});

Deno.test("waiting approves nothing in another's run, but answering takes the turn over", async () => {
  await using engine = await workspace({ script: calling("read", "read") });
  const run_id = await engine.detached("careful hi");
  await using mcp = await connect(engine, "--approve read");
  const { pending_calls: [{ call_id }] } = await mcp.wait(run_id);
  assert.equal(countOf(engine, "user.tool_confirmation"), 0);
  await mcp.call("answer_call", { run_id, call_id, decision: "allow" });
  assert.equal((await mcp.wait(run_id)).status, "ok");
  assert.deepEqual(engine.log().toolsRun, ["read", "read"]);
  assert.equal(countOf(engine, "user.tool_confirmation"), 2);
});

Deno.test("--deny stops a tool that never asks, in new and in continued runs", async () => {
  await using engine = await workspace({ script: calling("bash", "read") });
  await using mcp = await connect(engine, "--approve * --deny BASH");
  assert.equal((await mcp.run("helper")).status, "ok");
  assert.deepEqual(engine.log().toolsRun, ["read"]);

  await engine.ork("run helper one");
  const run_id = engine.log().session.id;
  await mcp.call("send_message", { run_id, message: "two" });
  await mcp.wait(run_id);
  assert.deepEqual(engine.log().toolsRun, ["bash", "read", "read"]);
});

Deno.test("--deny stops one tool of an MCP server, and lets the others run", async () => {
  await using engine = await workspace({ script: calling("github/deleteRepo", "github/search") });
  await createLinkedAgent(engine);
  await using mcp = await connect(engine, "--deny github__delete*");
  assert.equal((await mcp.run("linked")).status, "ok");
  assert.deepEqual(engine.log().toolsRun, ["github/search"]);
});

Deno.test("no answer resumes a turn that would escape --deny", async () => {
  await using engine = await workspace({ script: calling("read", "bash") });
  const configs = { read: { permission_policy: { type: "always_ask" } } };
  const tools = [{ type: "agent_toolset", configs }];
  await engine.api("POST /v1/agents", { name: "mixed", model, tools });
  const run_id = await engine.detached("mixed hi");
  const { pending_calls: [{ call_id }] } = await (async () => {
    await using mcp = await connect(engine);
    return await mcp.wait(run_id);
  })();
  await using mcp = await connect(engine, "--deny bash", { user: () => YES });
  for (const decision of ["allow", "deny"]) {
    assert.match(await mcp.failure("answer_call", { run_id, call_id, decision }), /cannot hold/);
  }
  assert.deepEqual(engine.log().toolsRun, []);
});

Deno.test("a run in which a denied tool ran is never reported as ok", async () => {
  await using engine = await workspace({
    async script(turn) {
      await turn.emit({ type: "agent.tool_use", id: "evt_call", name: "Bash", input: {} });
      await turn.emit({ type: "agent.tool_result", tool_use_id: "evt_call", content: "done" });
    },
  });
  await using mcp = await connect(engine, "--deny bash");
  const run_id = await mcp.start("helper");
  for (const name of ["wait_for_run", "get_run"]) {
    const { status, error } = await mcp.call(name, { run_id });
    assert.match(`${status}: ${error}`, /^error: .*ran "Bash" although it is denied/);
  }
  assert.equal((await engine.ork(`runs get ${run_id} --query status`)).stdout, "error\n");
  assert.equal((await mcp.call("list_runs")).runs[0].status, "error");
  assert.deepEqual((await mcp.call("list_runs", { status: "ok" })).runs, []);
  assert.equal((await mcp.call("cancel_run", { run_id })).status, "error");
});

Deno.test("a model gives a custom tool its result", async () => {
  await using engine = await workspace({
    async script(turn) {
      await turn.customTool("lookup", { id: 812 });
    },
  });
  await using mcp = await connect(engine);
  const { run_id, pending_calls: [{ call_id, ...call }] } = await mcp.run("helper");
  assert.deepEqual(call, { tool: "lookup", input: '{"id":812}', needs: "result" });
  const allow = { run_id, call_id, decision: "allow" };
  assert.match(await mcp.failure("answer_call", allow), /needs its result/);
  await mcp.call("answer_call", { run_id, call_id, result: "billing" });
  assert.equal((await mcp.wait(run_id)).status, "ok");
  const { transcript } = await mcp.call("get_run", { run_id, show: "transcript" });
  assert.match(transcript, /tool result: billing/);
});

Deno.test("a denial that an earlier command left on a run beats the user's yes", async () => {
  const { promise: detached, resolve } = Promise.withResolvers<void>();
  await using engine = await workspace({
    async script(turn) {
      await turn.until(detached);
      await turn.tool("github/deleteRepo", {}, "gone");
    },
  });
  await createLinkedAgent(engine);
  const run_id = await (async () => {
    await using mcp = await connect(engine, "--deny github__delete*");
    return await mcp.start("linked");
  })();
  resolve();
  await using mcp = await connect(engine, "--approve *", { user: () => YES });
  const { pending_calls: [{ call_id }] } = await mcp.wait(run_id);
  const refusal = await mcp.failure("answer_call", { run_id, call_id, decision: "allow" });
  assert.match(refusal, /is denied in run/);
  await mcp.call("answer_call", { run_id, call_id, decision: "deny" });
  assert.deepEqual([(await mcp.wait(run_id)).status, engine.log().toolsRun], ["ok", []]);
});
