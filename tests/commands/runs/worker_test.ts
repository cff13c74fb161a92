import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { FAKE_SERVER, until } from "./own_tools.ts";
import { addTrigger } from "./support.ts";
import { watched } from "./watch_support.ts";

const model = "claude-sonnet-4-6";
const custom = (name: string, properties = {}) => ({
  type: "custom",
  name,
  description: name,
  input_schema: { type: "object", properties },
});
const PAY = custom("pay", { amount: { type: "number" } });
const RECORDS = `--tool 'pay=echo "$ORK_CALL_ID" >> paid; echo receipt'`;
const WAITS = `--tool 'pay=echo >> begun; until [ -e go ]; do sleep 0.02; done; echo receipt'`;

/** `payer` has the custom tool `pay`, and asks before its other tools. */
async function withPayer(...args: Parameters<typeof watched>) {
  const engine = await watched(...args);
  const asks = {
    type: "agent_toolset",
    default_config: { permission_policy: { type: "always_ask" } },
  };
  await engine.api("POST /v1/agents", { name: "payer", model, tools: [PAY, asks] });
  const logOf = (id: string) => engine.workspace.logs.get(id)!;
  return Object.assign(engine, {
    toolsRun: (id: string) => logOf(id).toolsRun,
    results: (id: string) =>
      logOf(id).entries.filter(({ event }) => event.type === "user.custom_tool_result")
        .map(({ event }) => event.content?.[0].text),
  });
}

for (const type of ["cloud", "self_hosted"]) {
  Deno.test(`a worker answers earlier and later runs of its agent alone, in a ${type} environment`, async () => {
    await using engine = await withPayer({}, { type });
    const [early, other] = [
      await engine.detached("payer pay,bash,pay"),
      await engine.detached("careful bash"),
    ];
    await engine.fill(30);
    await engine.later(3_600_000);
    const worker = engine.watch(`--agent payer --approve bash ${RECORDS}`);
    await worker.sees(early, "ok");
    const late = await engine.detached("payer pay");
    await worker.sees(late, "ok");
    await engine.message(early, "pay");
    await until(() => engine.results(early).length === 3);
    const { code, stdout, stderr } = await worker.stop();
    assert.deepEqual([code, engine.results(late), engine.toolsRun(other)], [143, ["receipt"], []]);
    assert.equal(new Set(await engine.lines("paid")).size, (await engine.lines("paid")).length);
    assert.deepEqual(
      stderr.trimEnd().split("\n").map((line) => line.split("  ").slice(1, 4).join(" ")),
      [
        `${early} pay answered`,
        `${early} bash approved`,
        `${early} pay answered`,
        `${late} pay answered`,
        `${early} pay answered`,
      ],
    );
    assert.doesNotMatch(stdout, /"waiting"/);
  });
}

Deno.test("a call that the worker cannot answer is announced once, and its run is taken up again", async () => {
  await using engine = await withPayer();
  const worker = engine.watch(`--agent payer ${RECORDS} --on 'waiting=cat >> paged'`);
  const id = await engine.detached("payer pay,bash,pay");
  await until(async () => (await engine.lines("paged")).length > 0);
  await engine.passed();
  await engine.ork(`runs approve ${id}`);
  await worker.sees(id, "ok");
  const { stderr } = await worker.stop();
  assert.equal(stderr.match(/left waiting\n {2}bash .* needs approval/g)!.length, 1);
  assert.deepEqual(
    (await engine.lines("paged")).map((line) => JSON.parse(line).calls[0].toolName),
    [
      "bash",
    ],
  );
  assert.equal(engine.results(id).length, 2);
});

Deno.test("a denial on the run beats the worker's approval and handler, and its own is stored", async () => {
  await using engine = await withPayer();
  const denied = await engine.detached("payer bash,pay");
  await engine.api(`POST /v1/sessions/${denied}`, { metadata: { ork_deny: "bash pay" } });
  const worker = engine.watch(`--agent payer --approve '*' ${RECORDS}`);
  await worker.sees(denied, "ok");
  await worker.stop();
  assert.deepEqual([engine.toolsRun(denied), await engine.lines("paid")], [[], []]);

  const id = await engine.detached("payer bash");
  await engine.watch("--agent payer --approve '*' --deny bash").sees(id, "ok");
  assert.deepEqual(engine.toolsRun(id), []);
  assert.deepEqual(Object.values(engine.log().session.metadata), ["bash"]);
});

Deno.test("a denial that cannot hold stops a worker at its start, or else keeps it from that run", async () => {
  await using engine = await withPayer();
  await addTrigger(engine, "nightly");
  for (const filter of ["--agent helper", "--trigger nightly"]) {
    const { code, stderr } = await engine.watch(`${filter} --deny bash`).result;
    assert.deepEqual([code, /the denial cannot hold/.test(stderr)], [2, true]);
  }
  await engine.api("POST /v1/agents", {
    name: "loose",
    model,
    tools: [PAY, { type: "agent_toolset" }],
  });
  const id = await engine.detached("loose pay,bash --metadata team=red");
  const worker = engine.watch(`--metadata team=red --deny bash ${RECORDS}`);
  await worker.waitFor(/gets no answers here: the denial cannot hold/);
  await worker.sees(id, "waiting");
  assert.deepEqual([engine.results(id), engine.toolsRun(id)], [[], []]);
});

Deno.test("a worker needs a filter that names its runs, and a state folder for its handlers", async () => {
  await using engine = await withPayer();
  const id = await engine.detached("payer bash");
  for (
    const [flags, message] of [
      ["--approve '*'", /needs --agent/],
      ["--approve '*' --agent '' --status waiting --since 1d", /needs --agent/],
      ["--approve '*' --agent payer --status error", /leaves out the waiting runs/],
      [`--agent payer --approve '*' ${RECORDS}`, /needs a state folder/],
    ] as const
  ) {
    const { code, stderr } = await engine.watch(flags, { env: { XDG_STATE_HOME: "" } }).result;
    assert.deepEqual([code, message.test(stderr), engine.toolsRun(id)], [2, true, []], stderr);
  }
  await engine.watch("--agent payer --tool pya=true").waitFor(/does not declare "pya"/);
});

Deno.test("an MCP server's tool runs only with --approve, and a handler gets no credential", async () => {
  await using engine = await withPayer({
    async script(turn) {
      await turn.customTool("pay", {});
      await turn.customTool("fake__echo", { text: "hello" });
    },
  });
  const tools = [PAY, custom("fake__echo", { text: { type: "string" } })];
  await engine.api("POST /v1/agents", { name: "served", model, tools });
  await Deno.writeTextFile(
    engine.dir.join(".mcp.json"),
    JSON.stringify({ mcpServers: { fake: FAKE_SERVER } }),
  );
  const id = await engine.detached("served hi");
  const flags = "--agent served --mcp-config .mcp.json --tool pay=env";
  const env = { ORCA_ADMIN_KEY: "orca_admin_secret", DENO_DIR: engine.dir.join("deno") };
  const unapproved = engine.watch(flags, { env });
  await unapproved.waitFor(/needs approval to run on this machine/);
  await unapproved.stop();
  await engine.watch(`${flags} --approve fake__echo`, { env }).sees(id, "ok");
  const [variables, echo] = engine.results(id);
  assert.deepEqual([/ORK_CALL_ID/.test(variables), /ORCA_/.test(variables)], [true, false]);
  assert.match(echo, /hello/);
});

Deno.test("SIGTERM finishes the calls under way and starts no others", async () => {
  await using engine = await withPayer();
  const ids = [await engine.detached("payer pay,pay"), await engine.detached("payer pay")];
  const worker = engine.watch(`--agent payer ${WAITS}`);
  await until(async () => (await engine.dir.read("begun").catch(() => "")).length === 2);
  const stopped = worker.stop();
  await worker.waitFor(/waiting for "pay" to finish/);
  await Deno.writeTextFile(engine.dir.join("go"), "");
  assert.equal((await stopped).code, 143);
  assert.deepEqual(ids.map(engine.results), [["receipt"], ["receipt"]]);
  assert.equal((await engine.dir.read("begun")).length, 2);
});

Deno.test("a result that an outage held back is sent later, and the call is not run again", async () => {
  await using engine = await withPayer();
  const id = await engine.detached("payer pay");
  const worker = engine.watch(`--agent payer ${WAITS}`);
  await until(() => engine.dir.read("begun").catch(() => ""));
  let isDown = true;
  engine.inject(/./, (pass) => isDown ? apiError(502, "down") : pass(), { times: Infinity });
  await Deno.writeTextFile(engine.dir.join("go"), "");
  const { input: logged } = await worker.waitFor(/still trying/);
  assert.doesNotMatch(logged, /pay {2}answered/);
  const during = await engine.api("POST /v1/sessions", {
    agent: engine.log().session.agent.id,
    environment_id: engine.log().session.environment_id,
  });
  await engine.message(during.id, "pay");
  // Longer than a follower keeps trying.
  const end = engine.clock.now() + 60_000;
  await until(() => engine.clock.now() > end);
  isDown = false;
  await Promise.all([worker.sees(id, "ok"), worker.sees(during.id, "ok")]);
  assert.deepEqual([engine.results(id), (await engine.dir.read("begun")).length], [["receipt"], 2]);
});

Deno.test("an expired token is renewed, even if the token command fails for a while", async () => {
  await using engine = await withPayer();
  const env = {
    ORCA_REGISTRY_URL: "",
    ORCA_API_KEY: "",
    ORCA_CONFIG_DIR: engine.dir.join("config"),
  };
  const token = engine.dir.join("token");
  let valid = "first-token";
  const fetch = (url, init) =>
    new Headers(init.headers).get("authorization") === `Bearer ${valid}`
      ? engine.fetch(url, {
        ...init,
        headers: { ...init.headers, authorization: `Bearer ${engine.accessToken}` },
      })
      : Promise.resolve(apiError(401, "expired"));
  await Deno.writeTextFile(token, valid);
  const options = { env: { ...engine.env, ...env }, fetch };
  await engine.ork(`login --registry-url ${engine.url} --token-command 'cat ${token}'`, options);
  const held = await engine.detached("payer hold,pay");
  const worker = engine.watch(`--agent payer ${RECORDS}`, options);
  await worker.sees(held, "running");
  await Deno.remove(token);
  valid = "second-token";
  await worker.waitFor(/token command.*still trying/);
  engine.release();
  await Deno.writeTextFile(token, valid);
  await worker.sees(held, "ok");
});

Deno.test("runs that work without a pause do not keep the worker from one that waits", async () => {
  await using engine = await withPayer({ heartbeatMs: 5000 });
  const { agent, environment_id } = engine.workspace.logs.get(await engine.detached("payer hold"))!
    .session;
  for (let n = 0; n < 105; n++) {
    const { id } = await engine.api("POST /v1/sessions", { agent: agent.id, environment_id });
    await engine.message(id, "hold");
  }
  const worker = engine.watch(`--agent payer ${RECORDS}`, {
    clock: { ...engine.clock, after: slowly },
  });
  await until(() => engine.requests.filter((route) => route.includes("/stream")).length >= 100);
  await worker.sees(await engine.detached("payer pay"), "ok");
});

/** Leaves the followers' own polls at their real pace, which a hundred of them need. */
function slowly(ms: number, callback: () => void) {
  const timer = setTimeout(callback, ms);
  return () => clearTimeout(timer);
}

Deno.test("two workers on one machine share the calls, and neither stops", async () => {
  await using engine = await withPayer();
  const workers = [1, 2].map(() => engine.watch(`--agent payer ${RECORDS}`));
  const ids = await Promise.all([1, 2, 3, 4].map(() => engine.detached("payer hold,pay,pay")));
  await Promise.all(workers.flatMap((worker) => ids.map((id) => worker.sees(id, "running"))));
  engine.release();
  await Promise.all(workers.flatMap((worker) => ids.map((id) => worker.sees(id, "ok"))));
  assert.deepEqual([ids.flatMap(engine.results).length, (await engine.lines("paid")).length], [
    8,
    8,
  ]);
});

const elsewhere = (engine) => ({ env: { XDG_STATE_HOME: engine.dir.join("other-machine") } });

Deno.test("a second worker on another machine stops, and no call runs twice", async () => {
  await using engine = await withPayer();
  const flags = `--agent payer --tool 'pay=echo "$ORK_CALL_ID" >> paid; sleep 0.2'`;
  const first = engine.watch(flags);
  await first.sees(await engine.detached("payer pay"), "ok");
  const second = engine.watch(flags, elsewhere(engine));
  const ids = await Promise.all([1, 2, 3, 4].map(() => engine.detached("payer hold,pay,pay")));
  await Promise.all(ids.map((id) => second.sees(id, "running")));
  engine.release();
  const { code, stderr } = await second.result;
  assert.deepEqual([code, /Error: a worker on another machine/.test(stderr)], [1, true]);
  await Promise.all(ids.map((id) => first.sees(id, "ok")));
  assert.deepEqual([ids.flatMap(engine.results).length, (await engine.lines("paid")).length], [
    8,
    9,
  ]);
  assert.deepEqual(
    engine.log().entries.filter(({ event }) => event.type === "session.updated"),
    [],
  );
});

Deno.test("a worker that replaces a dead one goes on, and leaves the call that the other had begun", async () => {
  await using engine = await withPayer();
  const orphan = await engine.detached("payer pay");
  const dead = engine.watch(`--agent payer ${WAITS}`);
  await until(() => engine.dir.read("begun").catch(() => ""));
  dead.interrupts.terminate();
  await dead.stop();
  const sleep = (ms: number, signal) => engine.clock.sleep(Math.min(ms, 200), signal);
  const options = { ...elsewhere(engine), clock: { ...engine.clock, sleep } };
  const next = engine.watch(`--agent payer ${RECORDS}`, options);
  await next.waitFor(/another machine has taken the call[^]*its outcome is unknown/);
  await next.sees(await engine.detached("payer pay"), "ok");
  await next.stop();

  // As after a day, when the engine has forgotten the claim.
  const fetch = (url, init) => {
    const headers = new Headers(init.headers);
    headers.delete("idempotency-key");
    return engine.fetch(url, { ...init, headers });
  };
  await engine.watch(`--agent payer ${RECORDS}`, { ...options, fetch })
    .waitFor(/its outcome is unknown/);
  assert.deepEqual([engine.results(orphan), (await engine.lines("paid")).length], [[], 1]);
});

/** Lets a worker that has lost a call look for a rival, and then shows that it still works. */
async function assertStays(engine, worker, lost: string) {
  await worker.sees(lost, "ok");
  const end = engine.clock.now() + 10_000;
  await until(() => engine.clock.now() > end);
  await worker.sees(await engine.detached("payer pay"), "ok");
  assert.doesNotMatch((await worker.stop()).stderr, /also answers/);
}

for (const answerer of ["a person", "the old worker, as it stops"]) {
  Deno.test(`a worker that takes over stays when a begun call is answered by ${answerer}`, async () => {
    await using engine = await withPayer();
    const id = await engine.detached("payer pay");
    const old = engine.watch(`--agent payer ${WAITS}`);
    await until(() => engine.dir.read("begun").catch(() => ""));
    old.interrupts.terminate();
    if (answerer === "a person") await old.stop();
    const next = engine.watch(`--agent payer ${RECORDS}`, elsewhere(engine));
    await next.waitFor(/another machine has taken the call/);
    if (answerer === "a person") await engine.ork(`runs answer ${id} receipt`);
    else await Deno.writeTextFile(engine.dir.join("go"), "");
    await assertStays(engine, next, id);
    assert.deepEqual([engine.results(id), (await engine.lines("paid")).length], [["receipt"], 1]);
  });
}

Deno.test("a run with its own tools and a worker on another machine run its call once", async () => {
  await using engine = await withPayer();
  const old = engine.watch(`--agent payer ${RECORDS}`, {
    env: { XDG_STATE_HOME: engine.dir.join("old") },
  });
  await old.sees(await engine.detached("payer pay"), "ok");
  await old.stop();
  const run = engine.start(`run payer pay ${WAITS}`, { cwd: engine.dir.path, env: engine.env });
  await until(() => engine.dir.read("begun").catch(() => ""));
  const { id } = engine.log().session;
  const worker = engine.watch(`--agent payer ${RECORDS}`, elsewhere(engine));
  await worker.waitFor(/another machine has taken the call/);
  await Deno.writeTextFile(engine.dir.join("go"), "");
  assert.equal((await run.result).code, 0);
  await assertStays(engine, worker, id);
  assert.deepEqual([engine.results(id), (await engine.lines("paid")).length], [["receipt"], 2]);
});

Deno.test("of two workers that follow a dead one and each lose a call, one stays", async () => {
  await using engine = await withPayer();
  const dead = engine.watch(`--agent payer ${RECORDS}`);
  await dead.sees(await engine.detached("payer pay"), "ok");
  await dead.stop();
  const ids = [await engine.detached("payer pay"), await engine.detached("payer pay")];
  const workers = ids.map((own) => {
    // Each is late for the other's call.
    async function fetch(url, init) {
      const key = new Headers(init.headers).get("idempotency-key") ?? "";
      if (key.includes("-evt_") && !key.includes(own)) {
        await until(async () => (await engine.dir.read("begun").catch(() => "")).length === 2);
      }
      // Both look within one period, however slow the test is.
      const headers = {
        ...init.headers,
        ...key && { "idempotency-key": key.replace(/(stop-\w+)-\d+/, "$1") },
      };
      return await engine.fetch(url, { ...init, headers });
    }
    const env = { XDG_STATE_HOME: engine.dir.join(own) };
    // A rival's mark takes real time to arrive.
    const sleep = (ms: number, signal) => engine.clock.sleep(ms === 1500 ? 20_000 : ms, signal);
    return engine.watch(`--agent payer ${WAITS}`, {
      env,
      fetch,
      clock: { ...engine.clock, sleep },
    });
  });
  await Promise.all(workers.map((worker) => worker.waitFor(/another machine has taken/)));
  await Deno.writeTextFile(engine.dir.join("go"), "");
  await Promise.all(workers.map((worker) => worker.waitFor(/also answers/)));
  const results = await Promise.all(workers.map((worker) => worker.stop()));
  assert.ok(results.some(({ stderr }) => !/Error: a worker/.test(stderr)));
});

Deno.test("a person who answers first is no rival", async () => {
  await using engine = await withPayer();
  const old = engine.watch(`--agent payer ${RECORDS}`);
  await old.sees(await engine.detached("payer pay"), "ok");
  await old.stop();
  const id = await engine.detached("payer pay");
  let answered;
  // The person answers while the new worker gives way to the old one.
  const sleep = (ms: number, signal) =>
    ms === 2000 && !answered
      ? (answered = engine.ork(`runs answer ${id} 'by hand'`), engine.clock.sleep(600_000, signal))
      : engine.clock.sleep(ms, signal);
  const next = engine.watch(`--agent payer ${RECORDS}`, {
    ...elsewhere(engine),
    clock: { ...engine.clock, sleep },
  });
  await next.sees(id, "ok");
  await next.sees(await engine.detached("payer pay"), "ok");
  assert.deepEqual([engine.results(id), (await next.stop()).code], [["by hand"], 143]);
});
