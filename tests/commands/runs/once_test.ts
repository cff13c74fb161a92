// A message reaches the right run, once.
import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import { apiError } from "../../support/server.ts";
import { project } from "../batch/support.ts";
import { typesIn, usualLines, workspace } from "./support.ts";

const messagesIn = (log) => typesIn(log).filter((type) => type === "user.message").length;

Deno.test("--continue takes this user's latest run from this folder, and says so", async () => {
  await using engine = await workspace();
  await using dir = await tempDir({ "a/x": "", "b/x": "", "c.txt": "hi" });
  const as = (user: string, folder: string, line: string) =>
    engine.ork(line, { cwd: dir.join(folder), env: { XDG_STATE_HOME: dir.join(user) } });
  const idOf = async (result) => /run (ses_\w+)/.exec((await result).stderr)?.[1];
  const own = await idOf(as("me", "a", "run helper one"));
  const removed = await idOf(as("me", "a", "run helper two --detach"));
  await engine.api(`DELETE /v1/sessions/${removed}`);
  await as("me", "b", "run helper elsewhere");
  await as("me", "a", "run careful other --detach");
  await as("me", "a", "batch helper --cases ../c.txt");
  await as("teammate", "a", "run helper theirs");
  assert.match(
    (await as("me", "a", "run helper more --continue")).stderr,
    new RegExp(`run ${own} continued`),
  );
  assert.equal((await as("newcomer", "a", "run helper more --continue")).code, 4);
  assert.equal((await engine.ork("run helper more --continue")).code, 4);
});

Deno.test("--key with no value is refused", async () => {
  await using engine = await workspace();
  for (const key of ["ticket=", "'ticket= '", "a=1 --key ticket=", "''"]) {
    assert.equal((await engine.ork(`run helper hi --key ${key}`)).code, 2, key);
  }
  assert.equal(engine.workspace.logs.size, 0);
});

Deno.test("three commands that start one key together share one run", async () => {
  await using p = await project({}, { latencyMs: 4 });
  const results = await Promise.all(
    ["a", "b", "c"].map((text) =>
      p.ork(`run helper ${text} --key ticket=1 --final`, { clock: systemClock })
    ),
  );
  assert.deepEqual(results.map(({ stdout }) => stdout), ["echo a\n", "echo b\n", "echo c\n"]);
  assert.ok(p.workspace.logs.size > 1, "they did not race");
  assert.deepEqual([p.sessions().length, p.turns.toSorted()], [1, ["a", "b", "c"]]);
});

Deno.test("a session that was made by hand for a key is used, and never deleted", async () => {
  await using engine = await workspace();
  const { id } = await engine.api("POST /v1/sessions", {
    agent: engine.workspace.agents.all().find(({ name }) => name === "helper").id,
    environment_id: engine.workspace.environments.all()[0].id,
    metadata: { ticket: "1" },
  });
  assert.match(
    (await engine.ork("run helper hi --key ticket=1")).stderr,
    new RegExp(`${id} finished: ok`),
  );
});

for (const status of [500, 502, 504]) {
  Deno.test(`a message is sent again after a ${status} only if the log lacks it`, async () => {
    await using engine = await workspace({ honoursKeys: false });
    const lost = () => apiError(status, "gateway");
    engine.inject(/^POST .*events$/, (pass) => pass().then(lost));
    assert.equal((await engine.ork("run helper hi")).stdout, usualLines("hi"));
    const again = `run hi --session ${engine.log().session.id}`;
    engine.inject(/^POST .*events$/, lost);
    assert.deepEqual([(await engine.ork(again)).stdout, messagesIn(engine.log())], [
      usualLines("hi"),
      2,
    ]);

    engine.inject(/^POST .*events$/, async (pass) => {
      await pass();
      engine.inject(/^GET .*events/, () => apiError(503, "busy"), { times: 99 });
      return lost();
    });
    const { code, stderr } = await engine.ork(again);
    assert.deepEqual([code, /see whether run/.test(stderr), messagesIn(engine.log())], [
      1,
      true,
      3,
    ]);
  });
}

Deno.test("the commands that cannot look in the log do not send events again", async () => {
  await using engine = await workspace({ honoursKeys: false });
  const id = await engine.detached("helper one");
  engine.inject(/^POST .*events$/, (pass) => pass().then(() => apiError(502, "gateway")));
  const { code } = await engine.ork(
    `agent sessions events send message --session ${id} --text two`,
  );
  assert.deepEqual([code, messagesIn(engine.log())], [1, 2]);
});

const IGNORED = {
  version: "run helper@1 hi",
  system: "run helper hi --system Brief",
  model: "run helper hi --model claude-haiku-4-5",
  tools: "run helper hi --tools tools.yaml",
  metadata: "batch helper --cases c.txt --results out.jsonl",
};
for (
  const [field, line] of [...Object.entries(IGNORED), [
    "version",
    "eval helper@1 helper@2 --cases c.yaml",
  ], ["metadata", "run careful hi --deny bash"]]
) {
  Deno.test(`a server that ignores ${field} gets no message from: ${line}`, async () => {
    await using p = await project({
      "tools.yaml": "- { name: pay, description: Pays }",
      "c.txt": "hi",
      "c.yaml": "- { prompt: hi, expect: hi }",
    }, { ignoredFields: [field] });
    await p.revise();
    const { code, stderr } = await p.ork(line);
    // The latest version is what such a server gives anyway.
    const allowed = line.includes("@2") ? p.turns.length : 0;
    assert.deepEqual([code, p.turns.length, p.sessions().length], [1, allowed, allowed]);
    assert.equal(stderr.match(/the server ignored/g)?.length, 1);
  });
}

Deno.test("a server that ignores a change to a run gets no further message", async () => {
  await using engine = await workspace();
  await engine.ork("run helper one");
  const { id } = engine.log().session;
  for (const flags of ["--model claude-haiku-4-5", "--deny bash"]) {
    engine.inject(/^POST \/v1\/sessions\/\w+$/, () => engine.request(`GET /v1/sessions/${id}`));
    const { code, stderr } = await engine.ork(`run two --session ${id} ${flags}`);
    assert.deepEqual([code, /server ignored/.test(stderr), messagesIn(engine.log())], [1, true, 1]);
  }
});

Deno.test("a key does not pass to a run with a narrower key", async () => {
  await using engine = await workspace();
  const own = await engine.detached("helper hi --key team=a");
  await engine.detached("helper hi --key team=a --key user=1");
  assert.equal(await engine.detached("helper hi --key team=a"), own);
});

Deno.test("a message that arrives a while after its 504 is not sent again", async () => {
  await using engine = await workspace({ honoursKeys: false });
  engine.inject(/^POST .*events$/, (deliver) => {
    engine.inject(/^GET .*events/, (pass) => pass().finally(deliver));
    return apiError(504, "gateway");
  });
  assert.deepEqual([(await engine.ork("run helper hi")).code, messagesIn(engine.log())], [0, 1]);
});
