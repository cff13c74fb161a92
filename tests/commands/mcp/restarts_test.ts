// Calls that are repeated to a server that has restarted, or after their files have changed.
import assert from "node:assert/strict";
import { sha256Hex } from "../../../lib/base/crypto.ts";
import { systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import { connect, countOf, heldScript, unavailable, workspace } from "./support.ts";

/** Each call goes to a new server, on one machine. */
async function restarting(engine, { keepsState = true, flags = "" } = {}) {
  const dir = await tempDir({ "work/src/a.txt": "old" });
  const options = { cwd: dir.join("work"), env: keepsState ? { XDG_STATE_HOME: dir.path } : {} };
  const once = (method: string) => async (tool: string, input: object) => {
    await using mcp = await connect(engine, flags, options);
    return await mcp[method](tool, input);
  };
  return { ...dir, call: once("call"), failure: once("failure") };
}

Deno.test("a message that is repeated across a restart is sent once", async () => {
  for (const keepsState of [true, false]) {
    for (const request_id of [undefined, "a"]) {
      await using engine = await workspace();
      await using machine = await restarting(engine, { keepsState });
      await engine.ork("run helper more");
      const input = { run_id: engine.log().session.id, message: "more", request_id };
      const repeats = async () => (await machine.call("send_message", input)).repeated;
      assert.deepEqual([await repeats(), await repeats()], [false, true]);
      assert.equal(countOf(engine, "user.message"), 2);
    }
  }
});

Deno.test("once its answer has been seen, or with a new request id, it is sent again", async () => {
  await using engine = await workspace();
  await using machine = await restarting(engine);
  await engine.ork("run helper hi");
  const { id: run_id } = engine.log().session;
  for (const [request_id, repeated] of [[], [], ["a"], ["b"], ["a", true]]) {
    const receipt = await machine.call("send_message", { run_id, message: "more", request_id });
    assert.equal(receipt.repeated, repeated ?? false);
    await machine.call("wait_for_run", { run_id });
  }
  assert.equal(countOf(engine, "user.message"), 5);
});

Deno.test("a server that never learnt whether its message arrived leaves that to the next", async () => {
  for (const tool of ["start_run", "send_message"]) {
    for (const arrives of [true, false]) {
      await using base = await workspace();
      let down = false;
      const fetch = (...args) => down ? Promise.resolve(unavailable()) : base.fetch(...args);
      await using machine = await restarting({ ...base, fetch });
      await base.ork("run helper hi");
      const input = tool === "start_run"
        ? { agent: "helper", prompt: "more" }
        : { run_id: base.log().session.id, message: "more" };
      base.inject(/^POST .*events$/, async (pass) => {
        if (arrives) await pass();
        down = true;
        return unavailable();
      });
      await machine.failure(tool, input);
      down = false;
      assert.equal((await machine.call(tool, input)).repeated, arrives);
      const messages = [...base.workspace.logs.values()].flatMap(({ entries }) => entries)
        .filter(({ event }) => event.type === "user.message");
      assert.equal(messages.length, 2);
    }
  }
});

Deno.test("a repeated start gets the old server's run, and applies the rules to it", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({
    script: async (turn) => (await script(turn), await turn.tool("bash", {}, "done")),
  });
  await using dir = await tempDir();
  const serve = () => connect(engine, "--approve bash", { env: { XDG_STATE_HOME: dir.path } });
  let id;
  {
    await using old = await serve();
    id = await old.start("careful");
  }
  await using mcp = await serve();
  assert.equal(await mcp.start("careful"), id);
  release();
  assert.equal((await mcp.wait(id)).status, "ok");
});

Deno.test("a start whose run has been deleted is made anew", async () => {
  await using engine = await workspace();
  await using machine = await restarting(engine);
  const task = { agent: "helper", prompt: "hi" };
  await engine.api(`DELETE /v1/sessions/${(await machine.call("start_run", task)).run_id}`);
  assert.equal((await machine.call("start_run", task)).repeated, false);
});

Deno.test("a start is a new run once one of its files has changed", async () => {
  for (const [path, request_id] of [["src/a.txt"], ["src"], ["src/a.txt", "a"]]) {
    await using engine = await workspace();
    await using machine = await restarting(engine, { flags: "--root ." });
    const task = { agent: "helper", prompt: "hi", files: [path], request_id };
    const repeats = async () => (await machine.call("start_run", task)).repeated;
    assert.deepEqual([await repeats(), await repeats()], [false, true]);
    await Deno.writeTextFile(machine.join("work/src/a.txt"), "new");
    assert.deepEqual([await repeats(), engine.workspace.logs.size], [false, 2]);
  }
});

Deno.test("a record in the first format is still found", async () => {
  await using engine = await workspace();
  await using machine = await restarting(engine);
  await engine.ork("run helper hi");
  const { id: run_id } = engine.log().session;
  const input = { run_id, message: "more", request_id: "a" };
  const key = await sha256Hex(JSON.stringify([input, []]));
  const file = await sha256Hex(JSON.stringify(`${engine.url} ${key}`));
  await Deno.mkdir(machine.join("ork/v1/mcp-deliveries"), { recursive: true });
  await Deno.writeTextFile(
    machine.join(`ork/v1/mcp-deliveries/${file}.json`),
    `{"runId":"${run_id}","expiresAt":99999999999999}`,
  );
  assert.equal((await machine.call("send_message", input)).repeated, true);
});

Deno.test("a repeat long after the call gets its run only while that is under way", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  let skipped = 0;
  const clock = { ...systemClock, now: () => Date.now() + skipped };
  await using machine = await restarting({ ...engine, clock });
  const start = () => machine.call("start_run", { agent: "helper", prompt: "hi" });
  const { run_id } = await start();
  skipped = 20 * 60_000;
  assert.equal((await start()).run_id, run_id);
  release();
  await engine.ork(`runs tail ${run_id}`);
  assert.notEqual((await start()).run_id, run_id);
});
