import assert from "node:assert/strict";
import { sha256Hex } from "../../../lib/base/crypto.ts";
import { asString } from "../../../lib/base/json.ts";
import { systemClock } from "../../../lib/system/clock.ts";
import { stateDirectory, StateStore } from "../../../lib/system/state.ts";
import { isReplaceable, writeReplaceable } from "../../../lib/system/user_files.ts";
import { tempDir } from "../../support/files.ts";

const NOTES = { name: "notes", keepDays: 3, read: asString };
const storeIn = (XDG_STATE_HOME?: string, daysLater = 0) =>
  new StateStore({
    env: (name) => ({ XDG_STATE_HOME })[name],
    os: "linux",
    clock: { ...systemClock, now: () => Date.now() + daysLater * 86_400_000 },
  });

Deno.test("state lives in the platform's folder for it", () => {
  const at = (os, env) => stateDirectory({ os, env: (name) => env[name] });
  assert.equal(at("linux", { HOME: "/h" }), "/h/.local/state/ork");
  assert.equal(at("linux", { HOME: "/h", XDG_STATE_HOME: "/s" }), "/s/ork");
  assert.equal(at("linux", { HOME: "/h", XDG_STATE_HOME: "s" }), "/h/.local/state/ork");
  assert.equal(at("darwin", { HOME: "/h" }), "/h/Library/Application Support/ork");
  assert.equal(at("windows", { LOCALAPPDATA: "C:\\l" }), "C:\\l/ork");
  assert.equal(at("linux", {}), undefined);
});

Deno.test("a record is private, outlasts its process, and expires", async () => {
  await using home = await tempDir();
  assert.ok(await storeIn(home.path).set(NOTES, ["a", "../b"], "one"));
  assert.equal(Deno.statSync(home.join("ork")).mode! & 0o777, 0o700);
  await storeIn(home.path, 2).set(NOTES, "other", "two");
  assert.equal(await storeIn(home.path).get(NOTES, ["a", "../b"]), "one");
  await storeIn(home.path, 4).set(NOTES, "other", "two");
  assert.equal(await storeIn(home.path).get(NOTES, ["a", "../b"]), undefined);
});

Deno.test("records of the first format open", async () => {
  const store = storeIn(new URL("first_state_format", import.meta.url).pathname);
  const written = await store.get({ ...NOTES, name: "written" }, "/notes/a.txt");
  assert.equal(written, await sha256Hex("kept\n"));
});

Deno.test("with no usable folder nothing is kept, and nothing fails", async () => {
  await using home = await tempDir({ ork: "a file in the folder's place" });
  for (const store of [storeIn(), storeIn(home.path)]) {
    assert.equal(await store.set(NOTES, "a", "one"), false);
    assert.equal(await store.get(NOTES, "a"), undefined);
    const lock = { kind: NOTES, key: "a", signal: undefined };
    assert.equal(await store.withLock(lock, () => Promise.resolve(7)), 7);
  }
});

Deno.test("holders of one key take turns", async () => {
  await using home = await tempDir();
  await Promise.all(Array.from({ length: 5 }, () => {
    const store = storeIn(home.path);
    return store.withLock({ kind: NOTES, key: "n", signal: undefined }, async () => {
      await store.set(NOTES, "n", `${await store.get(NOTES, "n") ?? ""}x`);
    });
  }));
  assert.equal(await storeIn(home.path).get(NOTES, "n"), "xxxxx");
});

Deno.test("a file is replaceable only while it is as ork wrote it", async () => {
  await using home = await tempDir({ own: "the user's" });
  const [store, path] = [storeIn(home.path), home.join("out")];
  assert.equal(await isReplaceable(store, home.join("own")), false);
  assert.ok(await isReplaceable(store, home.join("own"), [await sha256Hex("the user's")]));
  assert.ok(await isReplaceable(store, path));
  await writeReplaceable(store, path, "ork's");
  assert.ok(await isReplaceable(store, path));
  assert.equal(await isReplaceable(storeIn(), path), false);
  await Deno.writeTextFile(path, "edited");
  assert.equal(await isReplaceable(store, path), false);
});
