import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { IDLE, logOf, RUNNING, said, workspace } from "./support.ts";

/** Fails on `fail`, asks on `ask`, and spends as many thousand tokens as a number says. */
async function script(turn) {
  if (turn.prompt === "fail") throw new Error("the disk\nis \x1b[31mfull");
  if (turn.prompt === "ask") await turn.tool("bash", { command: "rm -r build" }, "");
  if (Number(turn.prompt)) turn.spend({ input_tokens: Number(turn.prompt) * 1000 });
}

async function cachedWorkspace(...[behaviour, config]: Parameters<typeof workspace>) {
  const [engine, state] = [await workspace({ script, ...behaviour }, config), await tempDir()];
  return {
    ...engine,
    state,
    /** The rows, and the runs whose events were read. */
    async list(flags = "") {
      const from = engine.requests.length;
      const env = { XDG_STATE_HOME: state.path };
      const rows = (await engine.ork(`runs list --json ${flags}`, { env })).json();
      const read = engine.requests.slice(from).flatMap((route) =>
        /(ses_\w+)\/events/.exec(route)?.[1] ?? []
      );
      return { rows, statuses: rows.map(({ status }) => status), read: [...new Set(read)] };
    },
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await state[Symbol.asyncDispose]();
    },
  };
}

Deno.test("a list gives the cost, the reason and the last activity, and a pipe keeps five columns", async () => {
  await using engine = await cachedWorkspace();
  for (const line of ["helper 100", "helper fail", "careful ask"]) await engine.detached(line);
  const { rows: [waiting, failed, ok] } = await engine.list();
  assert.deepEqual(waiting.calls, [{
    toolCallId: waiting.waitingFor[0],
    toolName: "bash",
    input: { command: "rm -r build" },
    needs: "approval",
  }]);
  assert.match(failed.error, /the disk/);
  assert.deepEqual([ok.costUsd, ok.error, ok.lastActiveAt], [0.3, undefined, ok.finishedAt]);

  const lines = (await engine.ork("runs list", { terminal: 80 })).stdout.trimEnd().split("\n");
  assert.equal(lines.length, 6);
  assert.equal(lines[2], '  bash {"command":"rm -r build"}');
  assert.match(lines[4], /^ {2}.*the disk is \P{Cc}*full$/u);
  assert.match(lines[5], /ok .* \$0\.30/);
  const piped = (await engine.ork("runs list")).stdout.trimEnd().split("\n");
  assert.deepEqual(piped.map((line) => line.split("\t").length), [5, 5, 5]);
});

Deno.test("--status takes several values", async () => {
  await using engine = await cachedWorkspace();
  for (const line of ["helper 1", "helper fail", "careful ask"]) await engine.detached(line);
  for (const flags of ["--status error,waiting", "--status 'error, ' --status running"]) {
    assert.deepEqual((await engine.list(flags)).statuses, ["running", "error"]);
  }
  assert.equal((await engine.list("--status=")).rows.length, 3);
  assert.equal((await engine.ork("runs list --status ok,eror")).code, 2);
});

Deno.test("--sort cost ranks every run that matches, and reads only those that could lead", async () => {
  await using engine = await cachedWorkspace();
  const dearest = await engine.detached("helper 900");
  for (let n = 0; n < 120; n++) engine.recorded(logOf(said("user.message", "hi"), RUNNING, IDLE));
  const [second] = [await engine.detached("helper 50"), await engine.detached("helper 2")];
  const { rows, read } = await engine.list("--sort cost --limit 2");
  assert.deepEqual(rows.map(({ id }) => id), [dearest, second]);
  assert.equal(read.length, 3);
  engine.inject(/modelprices/, () => new Response(null, { status: 403 }), { times: 9 });
  assert.equal((await engine.ork("runs list --sort cost")).stdout, "");
});

Deno.test("a second list reads only the runs that are unfinished or have changed", async () => {
  await using engine = await cachedWorkspace();
  const [ok, , waiting] = [
    await engine.detached("careful 1"),
    await engine.detached("helper fail"),
    await engine.detached("careful ask"),
  ];
  const [first, second] = [await engine.list(), await engine.list()];
  assert.deepEqual([first.read.length, second.read], [3, [waiting]]);
  assert.deepEqual(second.rows, first.rows);

  await engine.ork(`run --session ${ok} ask`);
  assert.deepEqual((await engine.list("--status waiting")).rows.map(({ id }) => id), [waiting, ok]);
  await engine.ork(`runs tail ${ok} --approve bash`);
  await engine.ork(`run --session ${ok} fail`);
  assert.deepEqual((await engine.list()).statuses, ["running", "error", "error"]);
});

Deno.test("a run on the runner path is read again, since its session never shows its end", async () => {
  const { promise: queue, resolve: release } = Promise.withResolvers<void>();
  await using engine = await cachedWorkspace({ queue }, { type: "self_hosted" });
  const id = await engine.detached("helper 1");
  assert.deepEqual((await engine.list()).statuses, ["running"]);
  release();
  await engine.ork(`runs tail ${id}`);
  assert.deepEqual((await engine.list()).statuses, ["ok"]);
  assert.deepEqual((await engine.list()).read, []);
});

Deno.test("an ending is not cached while the event list may trail the session", async () => {
  await using engine = await cachedWorkspace();
  const id = await engine.detached("helper 1");
  const stale = await engine.request(`GET /v1/sessions/${id}/events?order=desc`, undefined, {
    beta: true,
  });
  engine.behaviour.clockOffsetMs = 5000;
  await engine.ork(`run --session ${id} fail`);
  engine.inject(/events\?/, () => stale);
  assert.deepEqual((await engine.list()).statuses, ["ok"]);
  assert.deepEqual((await engine.list()).statuses, ["error"]);
});

Deno.test("a damaged cache is ignored", async () => {
  await using engine = await cachedWorkspace();
  const id = await engine.detached("helper fail");
  await engine.list();
  const name = engine.state.list("ork/v1/run-endings").find((name) => name.endsWith(".json"))!;
  const path = engine.state.join("ork/v1/run-endings", name);
  const saved = await Deno.readTextFile(path);
  for (const text of [saved.slice(0, 30), "[]", `{"${id}":7}`, saved.replace('"error"', '"x"')]) {
    await Deno.writeTextFile(path, text);
    assert.deepEqual((await engine.list()).statuses, ["error"]);
  }
});

Deno.test("a list goes on when the session of its cursor is deleted", async () => {
  await using engine = await cachedWorkspace();
  const ids = Array.from(
    { length: 205 },
    () => engine.recorded(logOf(said("user.message", "hi"), RUNNING, IDLE)),
  ).reverse();
  engine.inject(/sessions\?.*page=/, async (pass) => {
    await engine.api(`DELETE /v1/sessions/${ids[99]}`);
    return await pass();
  });
  assert.deepEqual((await engine.list("--all")).rows.map(({ id }) => id), ids);
});

Deno.test("a list that is cut at its default length says so in every format", async () => {
  await using engine = await cachedWorkspace();
  for (let n = 0; n < 11; n++) await engine.detached("helper 1");
  for (const format of ["text", "json", "id"]) {
    assert.match((await engine.ork(`runs list -o ${format}`)).stderr, /older runs/);
  }
  assert.equal((await engine.ork("runs list --limit 1 --json")).stderr, "");
});
