import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { unavailable, until } from "../mcp/support.ts";
import { addTrigger, hurriedWorkspace, typesIn } from "./support.ts";

/** A run whose prompt is "work" goes on to three tool calls once it is released. */
async function busyWorkspace(config?: object) {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  const engine = await hurriedWorkspace({
    async script(turn) {
      await turn.say("started");
      if (turn.prompt === "work") await turn.until(promise);
      for (let step = 0; step < 3; step++) await turn.tool("bash", { command: "make" }, "done");
    },
  }, config);
  const logOf = (id: string) => logs.get(id);
  const logs = new Map();
  async function start(line: string, awaited: string) {
    const id = await engine.detached(line);
    logs.set(id, engine.workspace.logs.get(id));
    await until(() => typesIn(logOf(id)).includes(awaited));
    return id;
  }
  return {
    ...engine,
    release,
    logOf,
    working: (agent = "helper", flags = "") => start(`${agent} work${flags}`, "agent.message"),
    waiting: () => start("careful hi", "session.status_idle"),
    finished: () => start("helper hi", "session.status_idle"),
    exists: (id: string) => engine.workspace.sessions.find(id) !== undefined,
    interrupted: () =>
      [...logs.keys()].filter((id) => typesIn(logOf(id)).includes("user.interrupt")),
    /** Lets the run's turn go on, and gives how many tools it has run by its end. */
    async toolsRunBy(id: string) {
      release();
      await until(() => typesIn(logOf(id)).includes("session.status_idle"));
      return logOf(id).toolsRun.length;
    },
  };
}

Deno.test("cancel takes several ids, and one that fails does not stop the others", async () => {
  await using engine = await busyWorkspace();
  const ids = [await engine.working(), await engine.waiting(), await engine.finished()];
  const { code, stdout, stderr } = await engine.ork(`runs cancel ses_gone ${ids.join(" ")}`);
  assert.equal(
    stdout,
    `Cancel requested for run ${ids[0]}.\nCancelled run ${ids[1]}.\n` +
      `Run ${ids[2]} has already finished: ok. Nothing to cancel.\n`,
  );
  assert.match(stderr, /1 run may still be working.*--force.*cannot stop 1 of 4 runs.*ses_gone/s);
  assert.deepEqual([code, engine.interrupted()], [4, ids.slice(0, 2)]);
  assert.deepEqual((await engine.ork(`runs cancel ${ids[2]} ${ids[2]} --json`)).json(), [
    { id: ids[2], cancelled: false, status: "ok" },
  ]);
  assert.equal(await engine.toolsRunBy(ids[0]), 3);
});

Deno.test("cancel --all lists the runs that are under way, and asks or needs --yes", async () => {
  await using engine = await busyWorkspace();
  const [working, waiting] = [await engine.working(), await engine.waiting()];
  const finished = await engine.finished();
  const piped = await engine.ork("runs cancel --all");
  assert.deepEqual([piped.code, piped.stderr.includes(finished)], [2, false]);
  assert.match(piped.stderr, new RegExp(`${waiting} +careful +waiting.*${working} +helper`, "s"));
  const prompts = { confirm: () => Promise.resolve(false) };
  assert.equal((await engine.ork("runs cancel --all", { terminal: true, prompts })).code, 1);
  assert.deepEqual(engine.interrupted(), []);
  assert.deepEqual((await engine.ork("runs cancel --all --yes --json")).json(), [
    { id: waiting, cancelled: true, status: "cancelled" },
    { id: working, cancelled: true, status: "running" },
  ]);
});

Deno.test("cancel --all keeps to its filters, and a blank one cancels nothing", async () => {
  await using engine = await busyWorkspace();
  await addTrigger(engine, "nightly");
  await engine.working();
  const [marked, waiting] = [
    await engine.working("helper", " --metadata a=b"),
    await engine.waiting(),
  ];
  const blanks = ["agent", "trigger", "status", "since", "until"].map((name) => `--all --${name}=`);
  for (
    const flags of [...blanks, "--all --status ok", `--all ${waiting}`, `${waiting} --agent x`]
  ) {
    assert.equal((await engine.ork(`runs cancel ${flags} --yes`)).code, 2, flags);
  }
  const none = await engine.ork("runs cancel --all --trigger nightly --json");
  assert.deepEqual([none.code, none.json(), engine.interrupted()], [0, [], []]);
  await engine.ork("runs cancel --all --metadata a=b --yes");
  await engine.ork("runs cancel --all --status waiting --yes");
  assert.deepEqual(engine.interrupted(), [marked, waiting]);
});

Deno.test("cancel --all exits 1 if a run could not be read, and cancels the rest", async () => {
  await using engine = await busyWorkspace();
  const [unreadable, other] = [await engine.working(), await engine.working()];
  engine.inject(new RegExp(`GET .*${unreadable}/events`), unavailable, { times: Infinity });
  const { code, stderr } = await engine.ork("runs cancel --all --yes");
  assert.deepEqual([code, engine.interrupted()], [1, [other]]);
  assert.match(stderr, new RegExp(`cannot stop 1 of 2 runs.*${unreadable}`, "s"));
});

Deno.test("--force deletes only the runs that go on working, and keeps their transcripts", async () => {
  await using engine = await busyWorkspace();
  await using state = await tempDir();
  const ids = [await engine.working(), await engine.waiting(), await engine.finished()];
  const line = `runs cancel ${ids.join(" ")} --force --json`;
  assert.deepEqual([(await engine.ork(line)).code, engine.interrupted()], [2, []]);
  const done = await engine.ork(`${line} --yes`, { env: { XDG_STATE_HOME: state.path } });
  assert.deepEqual([done.code, ids.map(engine.exists)], [0, [false, true, true]]);
  const [{ status, deleted, transcript }] = done.json();
  assert.deepEqual([status, deleted], ["cancelled", true]);
  const { id, events } = JSON.parse(await Deno.readTextFile(transcript));
  assert.deepEqual([id, events.some(({ message }) => message === "started")], [ids[0], true]);
  assert.equal(await engine.toolsRunBy(ids[0]), 0);
});

Deno.test("--force spares a run that stops in time, or that has had a new message", async () => {
  for (const [isContinued, code] of [[false, 0], [true, 1]]) {
    await using engine = await busyWorkspace();
    const id = await engine.working();
    const sleep = async () => {
      await engine.toolsRunBy(id);
      const events = [{ type: "user.message", content: [{ type: "text", text: "next" }] }];
      engine.behaviour.queue = new Promise(() => {});
      if (isContinued) await engine.api(`POST /v1/sessions/${id}/events`, { events });
    };
    const clock = { ...engine.clock, sleep };
    const done = await engine.ork(`runs cancel ${id} --force --yes`, { clock });
    assert.deepEqual([done.code, engine.exists(id)], [code, true]);
  }
});

Deno.test("--force stops a run that was archived in mid-turn", async () => {
  await using engine = await busyWorkspace();
  const [working, waiting] = [await engine.working(), await engine.waiting()];
  for (const id of [working, waiting]) await engine.api(`POST /v1/sessions/${id}/archive`);
  const { stdout } = await engine.ork("runs cancel --all --force --yes -o id");
  assert.deepEqual([stdout, await engine.toolsRunBy(working)], [`${working}\n`, 0]);
});

Deno.test("--force hides no run that a deletion would leave working", async () => {
  await using engine = await busyWorkspace();
  await engine.api("POST /v1/agents", {
    name: "coder",
    model: "claude-sonnet-4-6",
    metadata: { harness: "claude_code" },
  });
  const ids = [await engine.working("coder"), await engine.working()];
  // Its worker is offline, so the interrupt has no effect.
  engine.inject(new RegExp(`GET /v1/sessions/${ids[1]}$`), async () => {
    const session = await engine.api(`GET /v1/sessions/${ids[1]}`);
    return Response.json({ ...session, runner_id: "offline" });
  }, { times: Infinity });
  const { code, stderr } = await engine.ork(`runs cancel ${ids.join(" ")} --force --yes`);
  assert.deepEqual([code, ids.map(engine.exists)], [1, [true, true]]);
  for (const id of ids) assert.match(stderr, new RegExp(`${id} is still working`));
});

Deno.test("--force leaves a worker to stop its own run", async () => {
  await using engine = await busyWorkspace({ type: "self_hosted" });
  const id = await engine.working();
  const { code, stdout } = await engine.ork(`runs cancel ${id} --force --yes`);
  assert.deepEqual([code, stdout, engine.exists(id)], [0, `Cancelled run ${id}.\n`, true]);
});

Deno.test("a run that is approved just before its interrupt arrives is not called cancelled", async () => {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  await using engine = await hurriedWorkspace({
    async script(turn) {
      await turn.tool("bash", { command: "make" }, "done");
      await turn.until(promise);
    },
  });
  for (const [flags, said] of [["", "Cancel requested"], [" --force --yes", "Deleted"]]) {
    const id = await engine.detached("careful hi");
    const log = engine.log();
    await until(() => typesIn(log).includes("session.status_idle"));
    engine.inject(/^POST .*events/, async (pass) => {
      await engine.ork(`runs approve ${id}`);
      await until(() => log.toolsRun.length > 0);
      return await pass();
    });
    assert.match((await engine.ork(`runs cancel ${id}${flags}`)).stdout, new RegExp(`^${said}`));
  }
  release();
});

Deno.test("a waiting run whose stop cannot be confirmed is not called cancelled", async () => {
  await using engine = await busyWorkspace();
  const id = await engine.waiting();
  engine.inject(/^POST .*events/, (pass) => {
    engine.inject(/^GET .*events/, unavailable, { times: Infinity });
    return pass();
  });
  const { code, stdout } = await engine.ork(`runs cancel ${id}`);
  assert.deepEqual([code, stdout], [0, `Cancel requested for run ${id}.\n`]);
});

Deno.test("a session that has had no message gets no interrupt", async () => {
  await using engine = await busyWorkspace();
  const { stdout } = await engine.ork(`runs cancel ${engine.recorded([])}`);
  assert.deepEqual([/has not started/.test(stdout), typesIn(engine.log())], [true, []]);
});

Deno.test("--trigger is narrowed by the other filters", async () => {
  await using engine = await busyWorkspace();
  const id = engine.fireTrigger((await addTrigger(engine, "work")).id);
  const cancelled = async (flags: string) =>
    (await engine.ork(`runs cancel --all --trigger work ${flags} --yes -o id`)).stdout;
  assert.equal(await cancelled("--metadata team=red"), "");
  assert.equal(await cancelled("--agent helper"), `${id}\n`);
});
