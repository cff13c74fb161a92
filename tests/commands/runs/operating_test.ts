import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { heldScript, workspace } from "./support.ts";

const DAY_MS = 86_400_000;
const idsOf = async (engine, flags: string) =>
  (await engine.ork(`runs list -o id ${flags}`)).stdout.split("\n").slice(0, -1);

Deno.test("approve and deny answer a waiting call, and refuse to guess among several", async () => {
  await using engine = await workspace({
    script: (turn) =>
      Promise.all([turn.tool("bash", { n: 1 }, "one"), turn.tool("read", { n: 2 }, "two")]),
  });
  const id = await engine.detached("careful hi");
  assert.deepEqual(await idsOf(engine, "--status waiting"), [id]);
  const several = await engine.ork(`runs approve ${id}`);
  assert.deepEqual([several.code, (await engine.ork(`runs answer ${id} x --all`)).code], [2, 2]);
  assert.equal((await engine.ork(`runs approve ${id} --call evt_none`)).code, 4);
  const [, call] = /(evt_\S+) {2}bash/.exec(several.stderr)!;
  assert.equal(
    (await engine.ork(`runs deny ${id} --call ${call} --reason 'Not here'`)).stdout,
    'Denied bash {"n":1}\n',
  );
  assert.equal((await engine.ork(`runs approve ${id}`)).stdout, 'Approved read {"n":2}\n');
  assert.match((await engine.ork(`runs tail ${id}`)).stdout, /-> error Not here/);
  assert.deepEqual([engine.log().toolsRun, (await engine.ork(`runs approve ${id}`)).code], [[
    "read",
  ], 1]);
});

Deno.test("tail answers by its rules, exits 5 without one, and refuses a denial that cannot hold", async () => {
  await using engine = await workspace();
  const id = await engine.detached("careful hi");
  assert.equal((await engine.ork(`runs tail ${id} --approve read`)).code, 5);
  assert.deepEqual([
    (await engine.ork(`runs tail ${id} --approve * --deny bash`)).code,
    engine.log().toolsRun,
  ], [0, []]);
  engine.behaviour.script = heldScript().script;
  const { code, stderr } = await engine.ork(
    `runs tail ${await engine.detached("helper hi")} --deny bash`,
  );
  assert.deepEqual([code, /cannot hold/.test(stderr)], [2, true]);
});

Deno.test("list filters by time and by metadata", async () => {
  await using engine = await workspace({ clockOffsetMs: -10 * DAY_MS });
  const old = await engine.detached("helper a --metadata team=red");
  engine.behaviour.clockOffsetMs = -5 * DAY_MS;
  const recent = await engine.detached("helper b --metadata team=blue");
  assert.deepEqual(
    [
      await idsOf(engine, "--since 1d"),
      await idsOf(engine, "--until 1d"),
      await idsOf(engine, "--metadata team=red"),
    ],
    [[recent], [old], [old]],
  );
});

Deno.test("triggers run starts what the trigger would, and list finds its runs across a replacement", async () => {
  await using engine = await workspace();
  await engine.ork("agent update helper --system later");
  const [environment] = engine.workspace.environments.all();
  const agent = engine.workspace.agents.all().find(({ name }) => name === "helper");
  const create = (metadata: object) =>
    engine.api("POST /v1/triggers", {
      name: "digest",
      agent: { type: "agent", id: agent.id, version: 1 },
      session_mode: "SESSION_PER_EVENT",
      source: { type: "cron", schedule: "0 2 * * *", payload: "Sum up $& {{payload}}" },
      session: {
        environment_id: environment.id,
        title_template: "${trigger.name}: {{payload}}",
        metadata,
      },
    });
  const first = await create({ ork_trigger: "digest" });
  const { code, stdout } = await engine.ork("agent triggers run digest --final");
  const byHand = engine.log().session;
  assert.deepEqual([code, byHand.agent.version, byHand.title], [
    0,
    1,
    "digest: Sum up $& {{payload}}",
  ]);
  assert.match(stdout, /You said: Sum up/);
  const fired = await engine.fireTrigger(first.id);
  await engine.detached("helper unrelated");
  await engine.api(`DELETE /v1/triggers/${first.id}`);
  assert.deepEqual((await idsOf(engine, "--trigger digest")).sort(), [fired, byHand.id].sort());
  await new Promise((go) => setTimeout(go, 3));
  const unlabelled = await engine.fireTrigger((await create({})).id);
  assert.deepEqual((await idsOf(engine, "--trigger digest --limit 2"))[0], unlabelled);
  assert.equal((await idsOf(engine, "--trigger digest")).length, 3);
  assert.equal((await engine.ork("runs list --trigger none")).code, 4);
});

Deno.test("prune lists first, needs --yes, and spares what is under way, recent or shared", async () => {
  await using engine = await workspace({ clockOffsetMs: -40 * DAY_MS });
  await using dir = await tempDir({ own: "1", shared: "2" });
  await engine.ork("run helper old --file own --file shared", { cwd: dir.path });
  const old = engine.log().session.id;
  const revived = await engine.detached("helper revived");
  const waiting = await engine.detached("careful waits");
  const shared = engine.workspace.files.all().find(({ filename }) => filename.endsWith("-shared"));
  await engine.api(`POST /v1/sessions/${waiting}/resources`, { type: "file", file_id: shared.id });
  engine.behaviour.clockOffsetMs = 0;
  await engine.ork(`run again --session ${revived}`);

  const line = "runs prune --older-than 30d --with-uploads";
  const [dry, unconfirmed] = [await engine.ork(`${line} --dry-run`), await engine.ork(line)];
  assert.deepEqual([dry.code, dry.stdout.split("\t")[0], dry.stderr], [
    0,
    old,
    "Would delete 1 run and 1 upload.\n",
  ]);
  assert.deepEqual([unconfirmed.code, unconfirmed.stdout], [2, dry.stdout]);
  const declined = await engine.ork(line, {
    terminal: true,
    prompts: { confirm: () => Promise.resolve(false) },
  });
  assert.deepEqual([declined.code, (await engine.ork(`${line} --yes --agent ''`)).code], [1, 2]);
  await engine.ork(`${line} --yes --agent careful`);
  assert.equal(engine.workspace.sessions.all().length, 3);

  assert.deepEqual((await engine.ork(`${line} --yes --json`)).json().runs.map(({ id }) => id), [
    old,
  ]);
  assert.deepEqual([await idsOf(engine, ""), engine.workspace.files.all()], [[waiting, revived], [
    shared,
  ]]);
});

Deno.test("prune spares a run that gets a message while the user decides", async () => {
  await using engine = await workspace({ clockOffsetMs: -40 * DAY_MS });
  const id = await engine.detached("helper old");
  engine.behaviour.clockOffsetMs = 0;
  const confirm = async () => (await engine.ork(`run again --session ${id}`)).code === 0;
  const { stderr } = await engine.ork("runs prune --older-than 30d", {
    terminal: true,
    prompts: { confirm },
  });
  assert.deepEqual([stderr, await idsOf(engine, "")], ["Deleted 0 runs.\n", [id]]);
});
