import assert from "node:assert/strict";
import { assertHas, machine, startedMachine } from "./support.ts";

const answer = (yes: boolean) => ({
  terminal: true,
  prompts: { confirm: () => Promise.resolve(yes) },
});

Deno.test("stop and reset with no stack say so, and make no file", async () => {
  await using m = await machine();
  assert.equal((await m.must("stop")).stdout, "Local stack has not been initialized.\n");
  assert.deepEqual(m.docker.calls, []);
  assert.equal((await m.must("reset")).stdout, "Local stack has not been initialized.\n");
  assert.deepEqual(m.home.list(), []);
});

Deno.test("stop removes the gateway too, and the next start finds the data", async () => {
  await using m = await startedMachine("start --with-gateway");
  const before = m.files();
  assertHas((await m.must("stop")).stderr, "Its data is kept.");
  assert.equal(m.docker.containers.size, 0);

  await m.must("start");
  assert.deepEqual(m.files(), before);
});

Deno.test("reset deletes nothing without --yes or a yes", async () => {
  await using m = await startedMachine();
  const before = m.files(".");
  assertHas(await m.fails(2, "reset"), m.dataDir, "--yes");
  assertHas(await m.fails(2, "reset --yes=false"), "--yes");
  assertHas(await m.fails(1, "reset", answer(false)), "Nothing was changed.");
  assert.deepEqual(m.files("."), before);
  assert.deepEqual(m.docker.callsTo("down"), []);
});

Deno.test("reset deletes the containers, the volumes and ork's files, and no others", async () => {
  await using m = await startedMachine("start --with-gateway");
  const own = { "notes.txt": "mine", "secrets/backup": "mine too" };
  await m.write(own);
  await m.must("reset", answer(true));
  assert.deepEqual([m.docker.containers.size, m.docker.volumes.size], [0, 0]);
  assert.deepEqual(m.files(), { ...own, ".ork.lock": "" });
  assert.equal((await m.must("status --json")).json().initialized, false);

  assertHas((await m.must("start")).stderr, "The database was empty");
});

Deno.test("reset finds volumes whose directory is gone", async () => {
  await using m = await startedMachine();
  await Deno.remove(m.dataDir, { recursive: true });
  await m.must("reset --yes");
  assert.equal(m.docker.volumes.size, 0);
});
