// Runs on servers and networks that are less helpful than the engine.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import {
  heldScript,
  hurriedWorkspace,
  IDLE,
  logOf,
  RUNNING,
  said,
  usualLines,
  workspace,
} from "./support.ts";

const SERVERS = {
  "a live-only stream with no heartbeat": { stream: "live-only", heartbeatMs: Infinity },
  "a stream that a proxy holds back": { stream: "buffered" },
  "a list that ignores order, and no echo": { listIgnoresOrder: true, sendEchoes: false },
  "all of these, with a list that lags": {
    stream: "live-only",
    heartbeatMs: Infinity,
    listIgnoresOrder: true,
    sendEchoes: false,
    listLagMs: 700,
  },
} as const;

for (const [name, behaviour] of Object.entries(SERVERS)) {
  Deno.test(`run, --session and tail print each event once, on ${name}`, async () => {
    await using engine = await hurriedWorkspace(behaviour);
    const first = await engine.ork("run helper same");
    const { id } = engine.log().session;
    engine.behaviour.script = (turn) => turn.say("second answer");
    const second = await engine.ork(`run same --session ${id}`);
    const tail = await engine.ork(`runs tail ${id}`);
    const lines = [usualLines("same"), "user: same\nsecond answer\nturn finished: ok\n"];
    assert.deepEqual([first, second, tail].map(({ code, stdout }) => [code, stdout]), [
      [0, lines[0]],
      [0, lines[1]],
      [0, lines.join("")],
    ]);
  });
}

const STEP = fc.constantFrom("say", "tool", "denied", "retry", "two calls", "wait");
const FAULTS = fc.record({
  stream: fc.constantFrom("replay", "live-only", "buffered"),
  heartbeatMs: fc.constantFrom(5, Infinity),
  listIgnoresOrder: fc.boolean(),
  sendEchoes: fc.boolean(),
  listLagMs: fc.constantFrom(0, 300, 1200),
  clockOffsetMs: fc.constantFrom(0, -180_000, 180_000),
});

Deno.test("any script gives the same transcript and status under any mix of faults", async () => {
  const ENDS = {
    ok: () => {},
    fail: () => Promise.reject(new Error("no credit")),
    odd: (turn) => turn.end("budget_reached"),
    crash: (turn) => turn.crash(),
  };
  async function play(steps, end, faults, cuts: number[] = [], failures = 0) {
    const script = async (turn) => {
      for (const [n, step] of steps.entries()) {
        if (step === "say") await turn.say(`text ${n} é🙂`);
        if (step === "tool") await turn.tool("read", { n }, `out ${n}`);
        if (step === "denied") await turn.tool("bash", { n }, "ran");
        if (step === "retry") await turn.retry("busy");
        if (step === "wait") await new Promise((go) => setTimeout(go, 8));
        if (step === "two calls") {
          await turn.tool("glob", { n }, "a");
          await turn.tool("grep", { n }, "b");
        }
      }
      await ENDS[end](turn);
    };
    const streamBytes = () => cuts.shift() ?? Infinity;
    await using engine = await hurriedWorkspace({ ...faults, script, streamBytes });
    const flags = "--approve * --deny bash";
    const first = await engine.ork(`run careful one ${flags}`);
    const { id } = engine.log().session;
    engine.inject(/^GET .*events/, () => apiError(503, "busy"), { times: failures });
    const second = await engine.ork(`run two --session ${id} ${flags}`);
    const tail = await engine.ork(`runs tail ${id}`);
    assert.ok(!engine.log().toolsRun.includes("bash"));
    assert.equal(tail.stdout, first.stdout + second.stdout);
    return [first, second, tail].map(({ code, stdout }) => [code, stdout]);
  }
  await fc.assert(
    fc.asyncProperty(
      fc.array(STEP, { maxLength: 6 }),
      fc.constantFrom(...Object.keys(ENDS)),
      FAULTS,
      fc.array(fc.integer({ min: 1, max: 2500 }), { maxLength: 6 }),
      fc.nat(3),
      async (steps, end, faults, cuts, failures) => {
        const expected = await play(steps, end, {});
        assert.deepEqual(expected.map(([code]) => code), Array(3).fill(end === "ok" ? 0 : 1));
        assert.deepEqual(await play(steps, end, faults, [...cuts], failures), expected);
      },
    ),
    { seed: 20261226, numRuns: 30 },
  );
});

Deno.test("a healthy stream needs no list, and a long quiet turn asks ever less often", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ heartbeatMs: Infinity });
  const never = { now: Date.now, after: () => () => {}, sleep: () => new Promise<void>(() => {}) };
  assert.equal((await engine.ork("run helper hi", { clock: never })).code, 0);
  assert.deepEqual(engine.requests.filter((route) => /^GET .*events\?/.test(route)), []);

  await using quiet = await hurriedWorkspace({ script, stream: "buffered" });
  const run = quiet.start("run helper hi");
  await run.waitFor(/No events for \d+s[^]*No events for \d+s/);
  const seconds = (quiet.clock.now() - Date.parse(quiet.log().session.created_at)) / 1000;
  assert.ok(quiet.requests.length < 15 + seconds / 2, `${quiet.requests.length} in ${seconds}s`);
  release();
  assert.equal((await run.result).code, 0);
});

Deno.test("a server with no stream route is followed by its list", async () => {
  await using engine = await hurriedWorkspace();
  engine.inject(/stream/, () => new Response("not found", { status: 404 }), { times: 9 });
  assert.equal((await engine.ork("run helper hi")).stdout, usualLines("hi"));
});

Deno.test("a server with neither a stream nor a list that works fails with the cause", async () => {
  await using engine = await hurriedWorkspace({ stream: "buffered" });
  engine.inject(/^GET .*events\?/, () => Response.json({ events: [] }), { times: 9 });
  const { code, stderr } = await engine.ork("run helper hi");
  assert.equal(code, 1);
  assert.match(stderr, /no "data" list[^]*ork runs tail ses_/);
});

const failure = { type: "session.error", error: { type: "runner_error", message: "boom" } };
const call = { type: "agent.tool_use", name: "mcp__orca__bash", input: {} };
const bareIdle = { type: "session.status_idle" };
const ENDINGS = {
  "an unknown stop reason": [
    [{ ...IDLE, stop_reason: { type: "budget_reached" } }],
    "error",
    /budget_reached/,
  ],
  "an error and then termination": [
    [failure, { type: "session.status_terminated" }],
    "error",
    /boom/,
  ],
  "no stop reason": [[said("agent.message", "done"), bareIdle], "ok", /done/],
  "no stop reason after an error": [[failure, bareIdle], "error", /boom/],
  "no stop reason after a retry": [
    [{ ...failure, retry_status: { will_retry: true } }, bareIdle],
    "error",
    /unknown/,
  ],
  "no stop reason and a call with no result": [[call, bareIdle], "error", /no result/],
  "a pause on nothing": [
    [{ ...IDLE, stop_reason: { type: "requires_action", event_ids: [] } }],
    "error",
    /unknown/,
  ],
} as const;

for (const [name, [events, status, shown]] of Object.entries(ENDINGS)) {
  Deno.test(`a turn that ends with ${name} is ${status} to tail, get and list`, async () => {
    await using engine = await hurriedWorkspace();
    const id = engine.recorded(logOf(said("user.message", "hi"), RUNNING, ...events));
    const { code, stdout, stderr } = await engine.ork(`runs tail ${id}`);
    assert.deepEqual([code, stderr.includes(`finished: ${status}`)], [
      status === "ok" ? 0 : 1,
      true,
    ]);
    assert.match(stdout, shown);
    assert.equal((await engine.ork(`runs get ${id} --json`)).json().status, status);
    assert.equal((await engine.ork("runs list --json")).json()[0].status, status);
  });
}

Deno.test("an answer that a restarted harness cannot apply ends the turn, with advice", async () => {
  await using engine = await hurriedWorkspace();
  engine.inject(/^POST .*events$/, (pass) => pass());
  engine.inject(/^POST .*events$/, (pass) => (engine.restartHarness(), pass()));
  const { code, stderr } = await engine.ork("run careful hi --approve bash");
  assert.equal(code, 1);
  assert.match(stderr, /harness restarts[^]*send a new message/);
  assert.equal((await engine.ork("runs list --json")).json()[0].status, "error");
  const again = await engine.ork(`run hi --session ${engine.log().session.id} --approve bash`);
  assert.equal(again.code, 0);
});

Deno.test("a new message after a restart during a pause gets its own turn's status", async () => {
  await using engine = await hurriedWorkspace();
  assert.equal((await engine.ork("run careful one")).code, 5);
  engine.restartHarness();
  engine.behaviour.script = (turn) => turn.say("fresh");
  const { code, stdout } = await engine.ork(`run two --session ${engine.log().session.id}`);
  assert.deepEqual([code, stdout], [0, "user: two\nfresh\nturn finished: ok\n"]);
});

Deno.test("a confirmation that fails is sent again, and a lasting failure is reported", async () => {
  const faults = {
    lost: () => apiError(500, "broken"),
    stored: (pass) => pass().then(() => apiError(500, "broken")),
  };
  for (const fault of Object.values(faults)) {
    await using engine = await hurriedWorkspace({ stream: "buffered" });
    engine.inject(/^POST .*events$/, (pass) => pass());
    engine.inject(/^POST .*events$/, fault);
    assert.equal((await engine.ork("run careful hi --approve bash")).code, 0);
    assert.deepEqual(engine.log().toolsRun, ["bash"]);
  }
  await using engine = await hurriedWorkspace();
  engine.inject(/^POST .*events$/, (pass) => pass());
  engine.inject(/^POST .*events$/, faults.lost, { times: 99 });
  const { code, stderr } = await engine.ork("run careful hi --approve bash");
  assert.equal(code, 1);
  assert.match(stderr, /status 500[^]*may still be waiting[^]*ork runs tail/);
});

Deno.test("ages go by the server's clock", async () => {
  await using engine = await workspace({ clockOffsetMs: -180_000 });
  const id = engine.recorded([]);
  engine.log().append(said("user.message", "hi"));
  engine.log().session.status = "idle";
  assert.match((await engine.ork("runs list", { terminal: true })).stdout, /running +just now/);
  assert.equal((await engine.ork(`runs cancel ${id} --json`)).json().cancelled, true);
});

Deno.test("a run that nothing has picked up is queued in the cloud, and else lacks a worker", async () => {
  const queue = new Promise(() => {});
  const cases = [[undefined, /is queued/], [
    { type: "self_hosted" },
    /needs a connected worker/,
  ]] as const;
  for (const [config, notice] of cases) {
    await using engine = await hurriedWorkspace({ queue }, config);
    const run = engine.start("run helper hi");
    await run.waitFor(/started \(/);
    engine.log().session.distribution_state = "pending";
    assert.match((await run.waitFor(/No events.*/))[0], notice);
    run.interrupts.interrupt();
    await run.result;
  }
});

Deno.test("a run of a thousand large results can be read", async () => {
  await using engine = await workspace();
  const result = said("agent.tool_result", "x".repeat(70_000));
  const id = engine.recorded(
    logOf(said("user.message", "hi"), RUNNING, ...Array(1000).fill(result), IDLE),
  );
  const { code, stdout } = await engine.ork(`runs get ${id}`);
  assert.deepEqual([code, stdout.match(/-> x/g)?.length], [0, 1000]);
});

Deno.test("a log longer than what ork remembers is printed once, whichever source leads", async () => {
  const texts = Array.from({ length: 21_000 }, (_, n) => String(n));
  const events = logOf(
    said("user.message", "hi"),
    RUNNING,
    ...texts.map((text) => said("agent.message", text)),
    IDLE,
  );
  await using engine = await hurriedWorkspace();
  const id = engine.recorded(events);
  const cuts = [1_500_000];
  engine.behaviour.streamBytes = () => cuts.shift() ?? Infinity;
  // A server that ignores the cursor replays everything on each connection.
  const fetch = (url, init) =>
    engine.fetch(String(url).replace(/from_cursor=\d+/, "from_cursor=0"), init);
  const { stdout } = await engine.ork(`runs tail ${id}`, { fetch });
  assert.ok(stdout === `user: hi\n${texts.join("\n")}\nturn finished: ok\n`);
});

Deno.test("list gives the rows that it can read, a warning for the others, and exit 1", async () => {
  await using engine = await workspace();
  const ids = [await engine.detached("helper a"), await engine.detached("helper b")];
  engine.inject(new RegExp(`${ids[0]}/events`), () => apiError(500, "broken"));
  const { code, stdout, stderr } = await engine.ork("runs list -o id");
  assert.deepEqual([code, stdout], [1, `${ids[1]}\n`]);
  assert.match(stderr, new RegExp(`warning: run ${ids[0]} is left out.*status 500`));
});

Deno.test("list slows down to what the server allows", async () => {
  await using engine = await hurriedWorkspace();
  for (let n = 0; n < 60; n++) engine.recorded(logOf(said("user.message", "hi"), RUNNING, IDLE));
  engine.behaviour.requestsPerSecond = 5;
  const { code, stdout } = await engine.ork("runs list --all -o id");
  assert.deepEqual([code, stdout.split("\n").length], [0, 61]);
  assert.ok(engine.requests.length < 120, String(engine.requests.length));
});

Deno.test("a paused run that is sent a message is still waiting", async () => {
  await using engine = await workspace();
  await engine.ork("run careful one");
  await engine.detached(`two --session ${engine.log().session.id}`);
  for (const status of ["idle", "running"]) {
    engine.log().session.status = status;
    assert.equal((await engine.ork("runs list --json")).json()[0].waitingFor.length, 1);
  }
});

Deno.test("Ctrl-C while the first message is posted gives the run's id", async () => {
  await using engine = await workspace();
  engine.inject(/^POST .*events$/, (pass) => pass().finally(() => run.interrupts.interrupt()));
  const run = engine.start("run helper hi");
  const { code, stderr } = await run.result;
  assert.deepEqual([code, stderr.includes(`ork runs tail ${engine.log().session.id}`)], [
    130,
    true,
  ]);
});

Deno.test("previews that interleave are printed once, and a delegate's are never the answer", async () => {
  const tick = () => new Promise((go) => setTimeout(go, 2));
  await using engine = await workspace({
    script: (turn) => Promise.all([turn.say("a1 a2 a3 a4", tick), turn.say("b1 b2", tick)]),
  });
  assert.equal((await engine.ork("chat helper hi")).stdout, "a1 a2 a3 a4\nb1 b2\n");

  const [helper] = (await engine.api("GET /v1/agents")).data.filter(({ name }) =>
    name === "helper"
  );
  const multiagent = { type: "coordinator", agents: [helper.id] };
  await engine.api("POST /v1/agents", { name: "boss", model: helper.model.id, multiagent });
  engine.behaviour.script = async (turn) => {
    await turn.delegate("helper", "look", (member) => member.say("member words", tick));
    await turn.say("the answer", tick);
  };
  assert.equal((await engine.ork("chat boss hi")).stdout, "the answer\n");
  const records = (await engine.ork("run boss hi --json")).ndjson();
  assert.equal(records.at(-1).answer, "the answer");
  assert.equal(records.find(({ message }) => message === "member words").thread.agent, "helper");
});

Deno.test("events that other servers wrap or nest are read, and their silent pause is one", async () => {
  await using engine = await hurriedWorkspace();
  await engine.ork("run careful hi");
  const { id } = engine.log().session;
  const content = [{ type: "tool_use", id: "toolu_1", name: "bash", input: { command: "ls" } }];
  const data = logOf(
    said("user.message", "hi"),
    RUNNING,
    { type: "agent.tool_use", content },
    bareIdle,
  )
    .map(({ event }) => ({ type: event.type, data: event }));
  engine.inject(/events\?/, () => Response.json({ data }), { times: 9 });
  const run = (await engine.ork(`runs get ${id} --json`)).json();
  assert.deepEqual([run.status, run.waitingFor, run.events[1].toolName], [
    "running",
    ["toolu_1"],
    "bash",
  ]);
});
