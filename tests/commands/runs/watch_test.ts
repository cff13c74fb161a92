import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { until } from "./own_tools.ts";
import { addTrigger } from "./support.ts";
import { watched } from "./watch_support.ts";

const HOUR_MS = 3_600_000;
const statusesOf = (result, id: string) =>
  result.ndjson().filter(({ runId }) => runId === id).map(({ status }) => status);

for (const type of ["cloud", "self_hosted"]) {
  Deno.test(`a pipe gets the unfinished runs and then each change once, in a ${type} environment`, async () => {
    await using engine = await watched({}, { type });
    const failed = await engine.detached("helper fail");
    const waiting = await engine.detached("careful bash");
    const working = await engine.detached("careful hold,bash");
    await engine.later(HOUR_MS);
    const watch = engine.watch();
    await watch.sees(waiting, "waiting");
    await watch.sees(working, "running");
    engine.release();
    await watch.sees(working, "waiting");
    await engine.ork(`runs approve ${waiting}`);
    await watch.sees(waiting, "ok");
    const late = await engine.detached("helper fail");
    await watch.sees(late, "error");
    await engine.passed();
    const result = await watch.stop();
    assert.deepEqual([result.code, result.stderr], [143, ""]);
    assert.deepEqual([statusesOf(result, failed), statusesOf(result, working)], [[], [
      "running",
      "waiting",
    ]]);
    const lines = result.ndjson();
    assert.equal(new Set(lines.map(({ id }) => id)).size, lines.length);
    assert.equal(lines.find(({ status }) => status === "waiting").calls[0].toolName, "bash");
    assert.match(lines.at(-1).error, /overloaded/);
  });
}

Deno.test("a run that was asked to stop is stopping, and only then cancelled", async () => {
  await using engine = await watched();
  const id = await engine.detached("helper hold");
  const watch = engine.watch();
  await watch.sees(id, "running");
  await engine.ork(`runs cancel ${id}`);
  await watch.sees(id, "stopping");
  engine.release();
  await watch.sees(id, "cancelled");
});

Deno.test("an old run that works and pauses between two polls is found, and an edit is no change", async () => {
  await using engine = await watched();
  const old = await engine.detached("careful hi");
  await engine.fill(130);
  await engine.later(HOUR_MS);
  const watch = engine.watch();
  await engine.passed();
  const edited = await engine.detached("helper hi");
  await watch.sees(edited, "ok");
  await engine.later(HOUR_MS);
  // The second pass began after the hour, so it ends with the run forgotten.
  await engine.passed();
  await engine.passed();
  await engine.api(`POST /v1/sessions/${edited}`, { title: "Renamed" });
  await engine.message(old, "bash");
  await watch.sees(old, "waiting");
  await engine.passed();
  assert.equal(statusesOf(await watch.stop(), edited).filter((one) => one === "ok").length, 1);
});

Deno.test("a burst of short runs is read at once, without waiting for a pass over all", async () => {
  await using engine = await watched();
  await engine.fill(1);
  await engine.later(HOUR_MS);
  const watch = engine.watch();
  await engine.passed();
  const held = Promise.withResolvers<Response>();
  await new Promise<void>((resolve) =>
    engine.inject(/sessions\?include_archived=true.*limit=100$/, () => (resolve(), held.promise))
  );
  await engine.fill(60);
  await watch.waitFor(/^(?:(?:.*"running".*\n)*.*"status":"ok".*\n){60}/);
  held.resolve(apiError(503, "down"));
});

Deno.test("an end that the event list shows late is still reported", async () => {
  await using engine = await watched({ listLagMs: 4000 });
  const watch = engine.watch();
  await engine.passed();
  await watch.sees(await engine.detached("helper fail"), "error");
});

Deno.test("once finished runs are known, no log is read again, even by the next watch", async () => {
  await using engine = await watched();
  await engine.fill(120);
  await engine.later(HOUR_MS);
  const logReads = () => engine.requests.filter((route) => route.includes("/events?")).length;
  for (const _ of ["first", "second"]) {
    const watch = engine.watch();
    await engine.passed();
    await engine.passed();
    assert.deepEqual([(await watch.stop()).stdout, logReads()], ["", 120]);
  }
});

Deno.test("the filters of list apply", async () => {
  await using engine = await watched();
  const trigger = await addTrigger(engine, "fail");
  const watches = ["--agent careful", "--trigger fail", "--status waiting", "--metadata team=red"]
    .map((flags) => engine.watch(flags));
  await until(() => engine.requests.filter((route) => /limit=25/.test(route)).length > 8);
  const ids = [
    await engine.detached("careful hi"),
    await engine.fireTrigger(trigger.id),
    await engine.detached("careful bash"),
    await engine.detached("helper hi --metadata team=red"),
  ];
  await Promise.all(watches.map((watch, n) => watch.sees(ids[n], "(ok|error|waiting)")));
  await watches[0].sees(ids[2], "waiting");
  const seen = await Promise.all(
    watches.map(async (watch) => new Set((await watch.stop()).ndjson().map(({ runId }) => runId))),
  );
  assert.deepEqual(seen, [[0, 2], [1], [2], [3]].map((all) => new Set(all.map((n) => ids[n]))));
});

Deno.test("it outlasts an outage, says so once, and reports what happened meanwhile", async () => {
  await using engine = await watched();
  const id = await engine.detached("helper hold,fail");
  const watch = engine.watch();
  await watch.sees(id, "running");
  let isDown = true;
  engine.inject(/./, (pass) => isDown ? apiError(502, "no upstream") : pass(), { times: Infinity });
  await watch.waitFor(/no upstream.*still trying/);
  engine.release();
  await engine.later(HOUR_MS);
  const before = engine.requests.length;
  await until(() => engine.requests.length > before + 30);
  isDown = false;
  await watch.sees(id, "error");
  await watch.waitFor(/answers again/);
  assert.equal((await watch.stop()).stderr.match(/^warning/gm)!.length, 1);
});

Deno.test("a run whose log cannot be read holds up no other, and is reported once it can be", async () => {
  await using engine = await watched();
  const [broken, other] = [
    await engine.detached("careful bash"),
    await engine.detached("careful bash"),
  ];
  let isBroken = true;
  engine.inject(
    new RegExp(`${broken}/events`),
    (pass) => isBroken ? apiError(500, "bad") : pass(),
    {
      times: Infinity,
    },
  );
  const watch = engine.watch();
  await watch.sees(other, "waiting");
  await watch.waitFor(new RegExp(`run ${broken} cannot be watched for now`));
  isBroken = false;
  await watch.sees(broken, "waiting");
});

Deno.test("a refused credential ends it at the start, and later only after five minutes", async () => {
  await using engine = await watched();
  assert.equal((await engine.watch("", { env: { ORCA_API_KEY: "wrong" } }).result).code, 3);
  const watch = engine.watch();
  await engine.passed();
  engine.inject(/./, () => apiError(401, "revoked"), { times: Infinity });
  await watch.waitFor(/revoked.*still trying/);
  await engine.later(300_000);
  assert.equal((await watch.result).code, 3);
});

Deno.test("a hook gets the line on stdin and no credential, and its output stays out of the pipe", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  const watch = engine.watch("--on 'waiting=echo noise; env > env; cat >> got'", {
    env: { ORCA_ADMIN_KEY: "orca_admin_secret", ORCA_ADMIN_URL: "http://127.0.0.1:1" },
  });
  await until(async () => (await engine.lines("got")).length > 0);
  assert.equal((await watch.stop()).stdout, await engine.dir.read("got"));
  assert.deepEqual((await engine.lines("env")).filter((line) => /^(ORCA_|ORK_RUN)/.test(line)), [
    `ORK_RUN_ID=${id}`,
  ]);
});

Deno.test("a first start announces no old failure, and a restart only what it missed", async () => {
  await using engine = await watched();
  const announced = async (name: string) =>
    (await engine.lines(name)).map((line) => JSON.parse(line).runId).sort();
  const hook = (name: string) => `--on 'waiting,error=cat >> ${name}'`;
  async function watchUntil(flags: string, name: string, count: number) {
    await engine.later(HOUR_MS);
    const watch = engine.watch(flags);
    await until(async () => (await announced(name)).length >= count);
    await engine.passed();
    await watch.stop();
  }
  await engine.detached("helper fail");
  const waiting = await engine.detached("careful bash");
  await watchUntil(hook("a"), "a", 1);
  const missed = await engine.detached("helper fail");
  await watchUntil(`${hook("a")} ${hook("b")}`, "a", 2);
  await watchUntil(`${hook("a")} ${hook("b")}`, "a", 2);
  await engine.detached("helper fail");
  await engine.later(25 * HOUR_MS);
  await watchUntil(hook("a"), "a", 2);
  assert.deepEqual([await announced("a"), await announced("b")], [[waiting, missed].sort(), [
    waiting,
  ]]);
});

Deno.test("two watches whose filters overlap give a command each change once", async () => {
  await using engine = await watched();
  const watches = ["", "--agent careful"].map((flags) =>
    engine.watch(`${flags} --on 'waiting=cat >> got'`)
  );
  for (let n = 0; n < 5; n++) {
    const id = await engine.detached("careful bash");
    await Promise.all(watches.map((watch) => watch.sees(id, "waiting")));
  }
  await until(async () => (await engine.lines("got")).length >= 5);
  await Promise.all(watches.map((watch) => watch.stop()));
  assert.equal((await engine.lines("got")).length, 5);
});

Deno.test("a hook that fails or hangs stops nothing", async () => {
  await using engine = await watched();
  const timeouts: (() => void)[] = [];
  const after = (ms: number, callback: () => void) =>
    ms === 60_000 ? (timeouts.push(callback), () => {}) : engine.clock.after(ms, callback);
  const watch = engine.watch(
    "--request-timeout 0 --on 'waiting=sleep 600' --on 'waiting=echo no route >&2; exit 7' --on 'waiting=cat >> got'",
    { clock: { ...engine.clock, after } },
  );
  for (let n = 0; n < 6; n++) await engine.detached("careful bash");
  await until(async () => (await engine.lines("got")).length === 6);
  await watch.waitFor(/hook failed for run ses_\w+: exit status 7: no route/);
  for (const timeout of timeouts) timeout();
  await watch.waitFor(/stopped after 60s/);
});

Deno.test("without a state folder hooks still run, with a warning", async () => {
  await using engine = await watched();
  await engine.detached("careful bash");
  const watch = engine.watch("--on 'waiting=cat >> got'", { env: { XDG_STATE_HOME: "" } });
  await watch.waitFor(/no state folder/);
  await until(async () => (await engine.lines("got")).length === 1);
});

Deno.test("a hook that could never run is refused before any request", async () => {
  await using engine = await watched();
  for (
    const [flags, message] of [
      ["--on failed=true", /expected running, waiting/],
      ["--on 'curl https://hooks.example.com/s3cret?a=b'", /must be STATUS=COMMAND\n/],
      ["--on error=", /must be STATUS=COMMAND/],
      ["--status waiting --on error=true", /would never run/],
    ] as const
  ) {
    const { code, stderr } = await engine.watch(flags).result;
    assert.deepEqual([code, message.test(stderr), stderr.includes("s3cret")], [2, true, false]);
  }
  assert.deepEqual(engine.requests, []);
});

Deno.test("a run that missed its rubric is unmet after a restart too, and never ok", async () => {
  await using engine = await watched({ judge: () => ({ achieved: false, explanation: "rude" }) });
  await Deno.writeTextFile(engine.dir.join("rubric.md"), "It is polite.");
  const hooks = "--on 'ok,unmet=cat >> got'";
  const first = engine.watch(hooks);
  await engine.passed();
  await engine.ork("run helper hi --rubric rubric.md --max-iterations 1", { cwd: engine.dir.path });
  await until(async () => (await engine.lines("got")).length > 0);
  await first.stop();
  await engine.detached("helper hi");
  await engine.later(HOUR_MS);
  for (const _ of ["from the log", "from the cache"]) {
    const listed = await engine.ork("runs list --status unmet --json", { env: engine.env });
    assert.deepEqual(listed.json().map(({ error }) => error), ["the rubric is not met: rude"]);
    const shown = await engine.ork("runs list --status unmet", { env: engine.env, terminal: true });
    assert.match(shown.stdout, /helper +unmet/);
  }
  const second = engine.watch(hooks);
  await until(async () => (await engine.lines("got")).length > 1);
  await engine.passed();
  await second.stop();
  assert.deepEqual((await engine.lines("got")).map((line) => JSON.parse(line).status), [
    "unmet",
    "ok",
  ]);
});

Deno.test("--trigger follows a trigger that is replaced, and refuses one that never was", async () => {
  await using engine = await watched();
  const old = await addTrigger(engine, "fail");
  const watch = engine.watch("--trigger fail");
  await engine.passed();
  await watch.sees(engine.fireTrigger(old.id), "error");
  await engine.api(`DELETE /v1/triggers/${old.id}`);
  await engine.passed();
  await watch.sees(engine.fireTrigger((await addTrigger(engine, "fail")).id), "error");
  assert.equal((await watch.stop()).stderr, "");
  assert.equal((await engine.ork(`runs list --trigger ${old.id}`)).code, 4);
});

Deno.test("a restart gives a change again only to a hook that could not be started", async () => {
  await using engine = await watched();
  await engine.detached("careful bash");
  const hooks = "--on waiting=./notify.sh --on 'waiting=cat >> tried; exit 1'";
  const script = engine.dir.join("notify.sh");
  const repairs = {
    127: () => Deno.writeTextFile(script, "#!/bin/sh\ncat >> got\n"),
    126: () => Deno.chmod(script, 0o755),
  };
  for (const code of [127, 126]) {
    const watch = engine.watch(hooks);
    await watch.waitFor(new RegExp(`exit status ${code}`));
    await watch.stop();
    await repairs[code]();
  }
  const watch = engine.watch(hooks);
  await until(async () => (await engine.lines("got")).length === 1);
  await watch.stop();
  assert.equal((await engine.lines("tried")).length, 1);
});

Deno.test("a waiting run that fails while its log cannot be read is reported once it can be", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash,fail");
  const watch = engine.watch();
  await watch.sees(id, "waiting");
  let isBroken = true;
  engine.inject(/^GET .*events/, (pass) => isBroken ? apiError(500, "bad") : pass(), {
    times: Infinity,
  });
  const [{ calls: [{ toolCallId }] }] = (await watch.waitFor(/^.*\n/)).map((l) => JSON.parse(l));
  await engine.api(`POST /v1/sessions/${id}/events`, {
    events: [{ type: "user.tool_confirmation", tool_use_id: toolCallId, result: "allow" }],
  });
  await engine.passed();
  await engine.passed();
  isBroken = false;
  await watch.sees(id, "error");
});

Deno.test("a stop starts no queued hook, and leaves its change to a restart", async () => {
  await using engine = await watched();
  for (let n = 0; n < 6; n++) await engine.detached("careful bash");
  const hook = "--on 'waiting=cat >> got; until [ -e go ]; do sleep 0.02; done'";
  const watch = engine.watch(hook);
  await until(async () => (await engine.lines("got")).length === 4);
  const stopped = watch.stop();
  await Deno.writeTextFile(engine.dir.join("go"), "");
  await stopped;
  assert.equal((await engine.lines("got")).length, 4);
  engine.watch(hook);
  await until(async () => (await engine.lines("got")).length === 6);
  assert.equal(new Set(await engine.lines("got")).size, 6);
});
