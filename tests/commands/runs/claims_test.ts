// A handler runs at most once, whatever happens to the commands that hold it.
import assert from "node:assert/strict";
import { sha256Hex } from "../../../lib/base/crypto.ts";
import { apiError } from "../../support/server.ts";
import { ownTools, until } from "./own_tools.ts";

const PAY = "--tool 'pay=sh pay.sh'";
const NO_STATE = { env: { XDG_STATE_HOME: undefined } };

/** The handler notes its start, and finishes once the file `go` exists. */
async function payer({ held = true } = {}) {
  const engine = await ownTools([["pay"]], {
    "pay.sh":
      "echo x >> started; until [ -e go ] || [ ! -e pay.sh ]; do sleep 0.02; done; echo paid",
    ...!held && { go: "" },
  });
  const starts = async () => (await engine.lines("started")).length;
  return {
    ...engine,
    starts,
    started: () => until(starts),
    release: () => Deno.writeTextFile(engine.dir.join("go"), ""),
  };
}

Deno.test("of several commands with one handler, one runs the call and the others wait", async () => {
  await using engine = await payer();
  const first = engine.start(`run payer hi --key k=1 ${PAY}`);
  await engine.started();
  const others = [`runs tail ${engine.id()} ${PAY}`, `runs tail ${engine.id()} ${PAY}`]
    .map((line) => engine.start(line));
  for (const other of others) await other.waitFor(/tool pay/);
  await engine.release();
  const codes = await Promise.all(
    [first, ...others].map(async ({ result }) => (await result).code),
  );
  assert.deepEqual([codes, await engine.starts(), engine.answers()], [[0, 0, 0], 1, 1]);
});

Deno.test("two --key commands run each turn's call once, with or without a state folder", async () => {
  for (const options of [{}, NO_STATE]) {
    await using engine = await payer();
    const first = engine.start(`run payer one --key k=1 ${PAY}`, options);
    await engine.started();
    const second = engine.start(`run payer two --key k=1 ${PAY}`, options);
    await second.waitFor(/tool pay/);
    if (options === NO_STATE) assert.equal((await second.result).code, 5);
    await engine.release();
    await Promise.all([first.result, second.result]);
    assert.equal(await engine.starts(), options === NO_STATE ? 1 : 2);
  }
});

Deno.test("a command on another machine waits for the one that took the call", async () => {
  await using engine = await payer();
  const first = engine.start(`run payer hi ${PAY}`, NO_STATE);
  await engine.started();
  const others = ["tail", "approve"].map((verb) =>
    engine.start(`runs ${verb} ${engine.id()} ${PAY}`, {
      env: { XDG_STATE_HOME: engine.dir.join(verb) },
    })
  );
  for (const other of others) await other.waitFor(/another machine has taken the call/);
  await engine.release();
  const codes = await Promise.all(
    [first, ...others].map(async ({ result }) => (await result).code),
  );
  assert.deepEqual([codes, await engine.starts(), engine.answers()], [[0, 0, 1], 1, 1]);
});

Deno.test("a call runs on a server that has no claims, and not while a claim fails", async () => {
  for (const [status, code, starts] of [[405, 0, 1], [500, 1, 0]]) {
    await using engine = await payer({ held: false });
    engine.inject(/^POST \/v1\/sessions\/\w+$/, () => apiError(status, "no"), { times: Infinity });
    const result = await engine.ork(`run payer hi ${PAY}`);
    assert.deepEqual([result.code, await engine.starts()], [code, starts]);
  }
});

Deno.test("a call that is denied after it began is not reported as if it never ran", async () => {
  await using engine = await payer();
  const command = engine.start(`run payer hi ${PAY}`);
  await engine.started();
  command.interrupts.interrupt();
  command.interrupts.interrupt();
  await command.result;
  await engine.ork(`runs tail ${engine.id()} ${PAY} --deny pay`);
  assert.match(engine.results[0], /^error: .*denied.*may or may not have had its effect/);
});

Deno.test("whoever denies a call is told if its handler has begun", async () => {
  await using engine = await payer();
  await engine.ork("run payer hi");
  assert.equal((await engine.ork(`runs deny ${engine.id()}`)).stderr, "");
  const running = engine.start(`run payer hi ${PAY}`);
  await engine.started();
  const { stderr } = await engine.ork(`runs deny ${engine.id()}`);
  assert.match(stderr, /has begun on this machine.*may or may not have had its effect/);
  await running.result;
});

Deno.test("after one signal the handler finishes, and its result is sent", async () => {
  for (const [signal, code] of [["interrupt", 130], ["terminate", 143]] as const) {
    await using engine = await payer();
    const command = engine.start(`run payer hi ${PAY}`);
    await engine.started();
    command.interrupts[signal]();
    await command.waitFor(/waiting for "pay" to finish/);
    await engine.release();
    assert.deepEqual([(await command.result).code, engine.answers()], [code, 1]);
    assert.equal((await engine.ork(`runs tail ${engine.id()} ${PAY}`)).code, 0);
    assert.deepEqual([engine.results, await engine.starts()], [["paid"], 1]);
  }
});

Deno.test("SIGTERM leaves a handler more than the time to clean up", async () => {
  await using engine = await ownTools([["pay"]]);
  const child = engine.spawn("run payer hi --tool 'pay=echo x > started; sleep 3.6; echo paid'");
  await until(async () => (await engine.lines("started")).length);
  child.kill("SIGTERM");
  assert.deepEqual([(await child.output()).code, engine.answers()], [143, 1]);
});

Deno.test("a call that a second signal or SIGKILL stopped runs again only when asked to", async () => {
  for (const how of ["twice", "SIGKILL"]) {
    await using engine = await payer();
    if (how === "twice") {
      const command = engine.start(`run payer hi ${PAY}`);
      await engine.started();
      command.interrupts.interrupt();
      command.interrupts.interrupt();
      assert.equal((await command.result).code, 130);
    } else {
      const child = engine.spawn(`run payer hi ${PAY}`);
      await engine.started();
      child.kill("SIGKILL");
      await child.output();
    }
    await engine.release();
    const id = engine.id();
    for (const line of [`runs tail ${id} ${PAY} --approve '*'`, `runs approve ${id} ${PAY}`]) {
      const { code, stderr } = await engine.ork(line);
      assert.deepEqual([code, await engine.starts()], [5, 1]);
      assert.match(stderr, /outcome is unknown[^]*runs answer[^]*--rerun --tool '?pay=COMMAND/);
    }
    assert.equal((await engine.ork(`runs approve ${id} --rerun ${PAY}`)).code, 0);
    await until(() => engine.results.length);
    assert.deepEqual([engine.results, await engine.starts()], [["paid"], 2]);
  }
});

Deno.test("a result that could not be sent is sent from the state folder", async () => {
  await using engine = await payer({ held: false });
  const fetch = (url, init) =>
    String(init?.body).includes("custom_tool_result")
      ? Promise.resolve(Response.json({ error: { message: "expired" } }, { status: 401 }))
      : engine.fetch(url, init);
  assert.equal((await engine.ork(`run payer hi ${PAY}`, { fetch })).code, 3);
  assert.equal((await engine.ork(`runs tail ${engine.id()} ${PAY}`)).code, 0);
  assert.deepEqual([engine.results, await engine.starts()], [["paid"], 1]);
});

Deno.test("a run that is cancelled stops its handler", async () => {
  await using engine = await payer();
  const command = engine.start(`run payer hi ${PAY}`);
  await engine.started();
  await engine.ork(`runs cancel ${engine.id()}`);
  assert.deepEqual([(await command.result).code, engine.answers()], [1, 0]);
});

Deno.test("without a state folder, only the command that sent the message runs its calls", async () => {
  await using engine = await payer({ held: false });
  const id = await engine.detached("payer hi");
  for (const XDG_STATE_HOME of [undefined, engine.dir.join("pay.sh")]) {
    const { code, stderr } = await engine.ork(`runs tail ${id} ${PAY}`, {
      env: { XDG_STATE_HOME },
    });
    assert.deepEqual([code, await engine.starts()], [5, 0]);
    assert.match(stderr, /no state folder/);
  }
  assert.equal((await engine.ork(`runs tail ${id} ${PAY}`)).code, 0);
  assert.equal((await engine.ork(`run payer hi ${PAY}`, NO_STATE)).code, 0);
  assert.equal(await engine.starts(), 2);
});

Deno.test("the records of the first format are read", async () => {
  for (
    const [record, code] of [['"started"', 5], ['{"result":"paid","isError":false}', 0]] as const
  ) {
    await using engine = await payer({ held: false });
    await engine.ork("run payer hi");
    const { id, created_at } = await engine.api(`GET /v1/sessions/${engine.id()}`);
    const { event } = engine.log().entries.find(({ event }) => event.name === "pay");
    const key = await sha256Hex(JSON.stringify([id, created_at, event.id]));
    await Deno.mkdir(engine.dir.join("state/ork/v1/open-calls"), { recursive: true });
    await Deno.writeTextFile(engine.dir.join(`state/ork/v1/open-calls/${key}.json`), record);
    assert.equal((await engine.ork(`runs tail ${id} ${PAY}`)).code, code);
    assert.equal(await engine.starts(), 0);
  }
});

Deno.test("in a run with a repository, a command gets its token only by naming it", async () => {
  await using engine = await ownTools([["pay"]], { "show.sh": 'echo "[$GITHUB_TOKEN]"' });
  const repo = "--repo https://github.com/acme/shop";
  for (
    const flags of [
      `${repo} --tool 'pay=sh show.sh'`,
      `${repo} --tool 'pay=GITHUB_TOKEN=$GITHUB_TOKEN sh show.sh'`,
      "--tool 'pay=sh show.sh'",
    ]
  ) await engine.ork(`run payer hi ${flags}`, { env: { GITHUB_TOKEN: "github-token" } });
  assert.deepEqual(engine.results, ["[]", "[github-token]", "[github-token]"]);
});

Deno.test("a command's long output reaches the model cut, with a note", async () => {
  await using engine = await ownTools([["pay"]]);
  await engine.ork("run payer hi --tool 'pay=yes | head -c 300000'");
  assert.match(engine.results[0], /^(y\n){24576}\n\[Cut: only the first 48 KiB[^\]]*\]$/);
});
