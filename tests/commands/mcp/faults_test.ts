import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import {
  connect,
  countOf,
  heldScript,
  hurriedWorkspace,
  unavailable,
  until,
  workspace,
} from "./support.ts";

const TASK = { agent: "helper", prompt: "hi" };

/** An engine whose every request fails while `down` is set. */
function withOutage(engine) {
  const faulty = { ...engine, down: false };
  faulty.fetch = (...args) => faulty.down ? Promise.resolve(unavailable()) : engine.fetch(...args);
  return faulty;
}

Deno.test("a repeated start is one run, until its end has been seen", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const [first, ...later] = await Promise.all(
    Array.from({ length: 20 }, () => mcp.call("start_run", TASK)),
  );
  assert.equal(first.repeated, false);
  for (const { run_id, repeated } of later) {
    assert.deepEqual([run_id, repeated], [first.run_id, true]);
  }
  assert.notEqual(await mcp.start("helper", "hi", { request_id: "other" }), first.run_id);
  await mcp.wait(first.run_id);
  assert.equal((await mcp.call("start_run", TASK)).repeated, false);
  assert.equal(engine.workspace.logs.size, 3);
});

Deno.test("a request id finds its run after the server has restarted", async () => {
  await using engine = await workspace();
  const ids = [];
  for (const request_id of ["a", "a", "b"]) {
    await using mcp = await connect(engine);
    ids.push((await mcp.run("helper", "hi", { request_id })).run_id);
  }
  assert.deepEqual([ids[0] === ids[1], engine.workspace.logs.size], [true, 2]);
});

Deno.test("a request id starts one run, though the old server is still starting it", async () => {
  await using engine = await workspace();
  await using old = await connect(engine);
  await using restarted = await connect(engine, "", { clock: systemClock });
  const task = { ...TASK, request_id: "a" };
  let repeat;
  engine.inject(/^POST .*events$/, async (pass) => {
    const looks = () => engine.requests.filter((line) => line.includes("ork_request")).length;
    const before = looks();
    repeat = restarted.call("start_run", task);
    await until(() => looks() > before);
    return await pass();
  });
  const { run_id } = await old.call("start_run", task);
  const again = await repeat;
  assert.deepEqual([again.run_id, again.repeated], [run_id, true]);
  assert.equal((await engine.api("GET /v1/sessions")).data.length, 1);
});

Deno.test("a session that a dead server left without its message holds up no start", async () => {
  await using engine = await workspace();
  const task = { ...TASK, request_id: "a" };
  {
    await using dying = await connect(engine);
    engine.inject(/^POST .*events$/, () => new Response(null, { status: 400 }));
    engine.inject(/^DELETE/, () => new Response(null, { status: 400 }));
    await dying.failure("start_run", task);
  }
  engine.behaviour.clockOffsetMs = 90_000;
  await using mcp = await connect(engine);
  assert.equal((await mcp.call("start_run", task)).repeated, false);
  assert.equal((await engine.api("GET /v1/sessions")).data.length, 1);
});

Deno.test("a start that the client gave up on is finished, and its retry gets that run", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const stop = new AbortController();
  engine.inject(/^POST \/v1\/sessions$/, (pass) => (stop.abort(), pass()));
  await assert.rejects(mcp.call("start_run", TASK, { signal: stop.signal }));
  const { run_id, repeated } = await mcp.call("start_run", TASK);
  assert.deepEqual([repeated, (await mcp.wait(run_id)).status], [true, "ok"]);
  assert.deepEqual([engine.workspace.logs.size, countOf(engine, "user.message")], [1, 1]);
});

Deno.test("a start that is cancelled before anything is made makes nothing", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const stop = new AbortController();
  engine.inject(/^GET \/v1\/agents/, async (pass) => {
    stop.abort();
    await mcp.call("get_usage");
    return await pass();
  });
  await assert.rejects(mcp.call("start_run", TASK, { signal: stop.signal }));
  assert.equal((await mcp.call("start_run", TASK)).repeated, false);
  assert.equal(engine.workspace.logs.size, 1);
});

Deno.test("a message whose fate an outage hid is sent exactly once in all", async () => {
  for (const tool of ["start_run", "send_message"]) {
    for (const arrives of [true, false]) {
      await using base = await workspace();
      const engine = withOutage(base);
      await using mcp = await connect(engine, "--approve bash");
      const input = tool === "start_run"
        ? { agent: "careful", prompt: "hi" }
        : { run_id: (await mcp.run("careful")).run_id, message: "more" };
      engine.inject(/^POST .*events$/, async (pass) => {
        if (arrives) await pass();
        engine.down = true;
        return unavailable();
      });
      assert.match(await mcp.failure(tool, input), /status 503.*Repeat this call unchanged/s);
      engine.down = false;
      const { run_id, repeated } = await mcp.call(tool, input);
      assert.deepEqual([repeated, (await mcp.wait(run_id)).status], [arrives, "ok"]);
      assert.equal(countOf(engine, "user.message"), tool === "start_run" ? 1 : 2);
      assert.equal((await engine.api("GET /v1/sessions")).data.length, 1);
    }
  }
});

Deno.test("the same message is sent again once the answer to the first has been seen", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const input = { run_id: (await mcp.run("helper")).run_id, message: "continue" };
  const repeats = async () => (await mcp.call("send_message", input)).repeated;
  assert.deepEqual([await repeats(), await repeats()], [false, true]);
  await mcp.wait(input.run_id);
  assert.deepEqual([await repeats(), countOf(engine, "user.message")], [false, 3]);
});

Deno.test("a wait outlasts an engine that is down, and says so if it does not", async () => {
  const { script, release } = heldScript();
  await using base = await workspace({ script });
  const engine = withOutage(base);
  await using mcp = await connect(engine);
  const run_id = await mcp.start("helper");
  engine.down = true;
  assert.match(await mcp.failure("list_agents"), /status 503/);
  const gaveUp = await mcp.failure("wait_for_run", { run_id, timeout_seconds: 2 });
  assert.match(gaveUp, /status 503.*run itself is not affected/s);

  const { status } = await mcp.call("wait_for_run", { run_id }, {
    onprogress({ message }) {
      if (!message.startsWith("reconnecting")) return;
      release();
      engine.down = false;
    },
  });
  assert.equal(status, "ok");
});

Deno.test("a silent wait repeats its progress, for clients that need a sign of life", async () => {
  const { script, release } = heldScript();
  await using engine = await hurriedWorkspace({ script });
  await using mcp = await connect(engine);
  const seen = [];
  await mcp.call("wait_for_run", { run_id: await mcp.start("helper") }, {
    onprogress({ progress, message }) {
      if (message === seen.at(-1)?.message) release();
      seen.push({ progress, message });
    },
  });
  assert.deepEqual(seen.map(({ progress }) => progress), seen.map((_, index) => index + 1));
});

Deno.test("a new login replaces an expired credential, but only for the same engine", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({
    async script(turn) {
      await script(turn);
      await turn.tool("bash", {}, "done");
    },
  });
  await using dir = await tempDir();
  let valid = "first-token";
  const used = new Set();
  const fetch = (url, init) => {
    const headers = new Headers(init.headers);
    used.add(headers.get("authorization"));
    if (headers.get("authorization") === `Bearer ${valid}`) {
      headers.set("authorization", `Bearer ${engine.accessToken}`);
    }
    return engine.fetch(url, { ...init, headers });
  };
  const save = (access_token: string, registry_url = engine.url) =>
    Deno.writeTextFile(
      dir.join("config.json"),
      JSON.stringify({ version: 1, contexts: { default: { registry_url, access_token } } }),
      { mode: 0o600 },
    );
  await using mcp = await connect(engine, "--approve bash", {
    server: undefined,
    fetch,
    env: { ORCA_CONFIG_DIR: dir.path },
  });
  assert.match(await mcp.failure("list_agents"), /ork login/);
  await save(valid);
  const run_id = await mcp.start("careful");

  valid = "second-token";
  release();
  await save("token-of-another", "https://other.example.com");
  assert.match(await mcp.failure("list_agents"), /status 401.*context "default"/s);
  await save(valid);
  await until(() => engine.log().toolsRun.length > 0);
  assert.equal((await mcp.wait(run_id)).status, "ok");
  assert.deepEqual([...used], ["Bearer first-token", "Bearer second-token"]);
});

Deno.test("an error that echoes the credential does not pass it on", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const message = `bad key ${engine.apiKey}`;
  engine.inject(/agents/, () => Response.json({ error: { message } }, { status: 400 }));
  assert.match(await mcp.failure("list_agents"), /bad key \[redacted\]/);
});

Deno.test("no cut of a long text leaves the start of the credential", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const across = (length: number) => "x".repeat(length - 13) + engine.apiKey + "x".repeat(20);
  const agent = { name: "wordy", model: "claude-sonnet-4-6", description: across(300) };
  await engine.api("POST /v1/agents", agent);
  await mcp.run("helper", "hi", { title: across(200) });
  const results = JSON.stringify([await mcp.call("list_agents"), await mcp.call("list_runs")]);
  assert.equal(results.match(/x\[redacted\]/g)?.length, 2);
});
