import * as fc from "fast-check";
import assert from "node:assert/strict";
import { hashOf } from "../../../lib/memory/folder.ts";
import { ork } from "../../support/cli.ts";
import { apiError } from "../../support/server.ts";
import { storeAndFolder, synced } from "./support.ts";

Deno.test("a pull makes the folder, and gives each memory back byte for byte", async () => {
  const memories = { "/a.md": "\ufeffone\r\ntwo", "/empty": "", "/ops/深い/__proto__": "\0" };
  await using world = await storeAndFolder({ memories });
  const { code, stdout, stderr } = await world.run("pull");
  assert.deepEqual([code, world.files()], [0, memories]);
  assert.equal(stdout.split("\n")[0], "create\t/a.md\tadded in the store");
  assert.equal(stderr, "Wrote to the folder: 3 created, 0 updated, 0 deleted; 0 the same.\n");
  assert.deepEqual((await world.run("push --json")).json(), {
    data: [],
    unchanged: 3,
    dryRun: false,
  });
  assert.equal((await world.run("diff")).code, 0);
});

// What the folder and the store hold of a memory that was "0" at the last sync, or not there;
// then what the store holds after each kind of push, with ! for a conflict.
const PUSHES = [
  ["0", "1", "0", { "": "1" }],
  [null, "1", null, { "": "1" }],
  ["0", "1", "1", { "": "1" }],
  ["0", "0", "2", { "": "2", "--force": "0" }],
  ["0", "0", null, { "": null, "--force": "0" }],
  [null, null, "2", { "--delete": "2", "--force": "2", "--force --delete --yes": null }],
  ["0", null, "0", { "": "0", "--force": "0", "--delete": null }],
  ["0", "1", "2", { "": "!2", "--delete": "!2", "--force": "1" }],
  [null, "1", "2", { "": "!2", "--force": "1" }],
  ["0", "1", null, { "": "!", "--force": "1" }],
  ["0", null, "2", { "": "2", "--delete": "!2", "--force --delete": null }],
];

for (const verb of ["push", "pull"]) {
  Deno.test(`a ${verb} carries over the source's changes, and overwrites none of the target's`, async () => {
    for (const [last, source, target, outcomes] of PUSHES) {
      for (const [flags, expected] of Object.entries(outcomes)) {
        await using world = await synced(last ? { "/a": last } : {});
        const [file, memory] = verb === "push" ? [source, target] : [target, source];
        if (file !== last) world.userWrites({ "/a": file });
        if (memory !== last) await world.agentWrites({ "/a": memory });
        const { code } = await world.run(`${verb} ${flags}${last ? "" : " --only a"}`);
        const sides = [world.files()["/a"] ?? null, world.memories()["/a"] ?? null];
        assert.deepEqual(
          [code, verb === "push" ? sides : sides.reverse()],
          [expected?.startsWith("!") ? 1 : 0, [source, expected?.replace("!", "") || null]],
          JSON.stringify({ last, source, target, flags }),
        );
      }
    }
  });
}

Deno.test("a conflict leaves the rest to be synced, and --force --only settles just that path", async () => {
  await using world = await synced({ "/a": "0", "/ab": "0", "/c": "0" });
  world.userWrites({ "/a": "mine", "/c": "mine" });
  await world.agentWrites({ "/a": "theirs", "/ab": "theirs" });
  const { code, stdout, stderr } = await world.run("push");
  assert.deepEqual([code, stdout.split("\n")], [1, [
    "conflict\t/a\tmodified in the folder, modified in the store",
    "skipped\t/ab\tmodified in the store",
    "update\t/c\tmodified in the folder",
    "",
  ]]);
  assert.match(stderr, /Error: 1 conflict/);
  assert.equal((await world.run("push")).code, 1);
  assert.equal((await world.run("push --force --only /typo")).code, 4);
  assert.equal((await world.run("push --force --only ''")).code, 2);
  assert.equal((await world.run("push --force --only ./a")).code, 0);
  assert.deepEqual(world.memories(), { "/a": "mine", "/ab": "theirs", "/c": "mine" });
});

Deno.test("what an agent does between the listing and the write is a conflict", async () => {
  for (const [mine, theirs] of [["1", "2"], ["1", null], [null, "2"]]) {
    for (const memories of theirs && mine ? [{ "/a": "0" }, {}] : [{ "/a": "0" }]) {
      await using world = await synced(memories);
      world.userWrites({ "/a": mine });
      const racing = world.before(/^(POST|DELETE)/, () => world.agentWrites({ "/a": theirs }));
      const { code, stdout } = await world.run("push --delete", racing);
      assert.deepEqual([code, world.memories()["/a"] ?? null], [1, theirs]);
      assert.match(stdout, /^conflict\t/);
    }
  }
});

Deno.test("a file that is saved during a pull is not overwritten", async () => {
  for (const memories of [{ "/a": "0" }, {}]) {
    await using world = await synced(memories);
    await world.agentWrites({ "/a": "theirs" });
    const racing = world.before(/memories\/mem_/, () => world.userWrites({ "/a": "mine" }));
    assert.deepEqual([(await world.run("pull", racing)).code, world.files()], [1, {
      "/a": "mine",
    }]);
  }
});

Deno.test("a push that fails part way says what it did, and the next one does the rest", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`/${n}`, "text"]));
  await using world = await storeAndFolder({ files });
  let writes = 0;
  const fetch = (url, init) =>
    init.method === "POST" && ++writes === 3
      ? Promise.resolve(apiError(500, "down"))
      : world.server.fetch(url, init);
  const failed = await world.run("push --json", { fetch });
  assert.equal(failed.code, 1);
  assert.match(failed.stderr, /status 500/);
  const done = Object.keys(world.memories()).sort();
  assert.deepEqual(failed.json().data.map(({ path }) => path), done);
  assert.ok(done.length < 29);
  world.userWrites({ "/0": "edited since" });
  assert.equal((await world.run("push")).code, 0);
  assert.deepEqual(world.memories(), { ...files, "/0": "edited since" });
});

Deno.test("an archived store is an error, not a conflict", async () => {
  await using world = await storeAndFolder({ files: { "/a": "1" } });
  await world.server.api(`POST /v1/memory_stores/${world.id}/archive`);
  const { code, stdout, stderr } = await world.run("push");
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /archived/);
});

Deno.test("a dry run and a diff write nothing", async () => {
  await using world = await storeAndFolder({ memories: { "/a": "1" } });
  assert.match((await world.run("pull --dry-run")).stdout, /^create\t\/a/);
  assert.deepEqual(world.dir.list(), []);
  world.userWrites({ "/a": "1", "/b": "2" });
  assert.match((await world.run("push --dry-run")).stdout, /^create\t\/b/);
  assert.equal((await world.run("diff")).code, 6);
  assert.deepEqual([world.dir.list("notes"), world.memories()], [["a", "b"], { "/a": "1" }]);
});

Deno.test("diff says which side changed, and shows the lines safely", async () => {
  await using world = await synced({ "/a": "one\ntwo\n", "/b": "b", "/same": "s" });
  await world.agentWrites({ "/a": "one\n\x1b[2Jthree\n", "/new": "n" });
  world.userWrites({ "/b": null });
  const { code, stdout } = await world.run("diff");
  assert.deepEqual([code, stdout.split("\n")], [6, [
    "/a: modified in the store",
    "@@ -1,2 +1,2 @@",
    " one",
    "-\\u001b[2Jthree",
    "+two",
    "/b: deleted in the folder",
    "/new: added in the store",
    "",
  ]]);
  assert.deepEqual((await world.run("diff --only b --json")).json(), {
    data: [{ path: "/b", changes: { folder: "deleted", store: "unchanged" }, patch: [] }],
    unchanged: 0,
  });
});

Deno.test("2,000 unchanged files cost only the listing", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 2000 }, (_, n) => [`/${n % 7}/${n}`, `${n}`]),
  );
  await using world = await storeAndFolder({ files });
  for (const [path, content] of Object.entries(files)) {
    const memory = { memory_store_id: world.id, path, content, content_sha256: hashOf(content) };
    world.server.workspace.memories.add(memory);
  }
  for (const verb of ["push", "pull", "diff"]) {
    world.server.requests.length = 0;
    const argv = ["memory", verb, world.id, world.dir.join("notes"), "--query", "unchanged"];
    assert.equal((await ork(argv, { server: world.server })).stdout, "2000\n");
    assert.equal(world.server.requests.length, 20);
    assert.ok(world.server.requests.every((request) => /^GET .*\/memories\?/.test(request)));
  }
});

Deno.test("without --force, no order of edits and syncs loses an edit", async () => {
  const step = fc.tuple(
    fc.constantFrom("user", "agent", "pull", "push", "pull --delete", "push --delete"),
    fc.constantFrom("/a", "/d/b"),
    fc.boolean(),
  );
  for (
    const steps of await fc.sample(fc.array(step, { minLength: 14, maxLength: 14 }), {
      seed: 17,
      numRuns: 25,
    })
  ) {
    await using world = await synced({});
    // The edits that each side has made, and that the other has not seen yet.
    const unseen = { user: new Map(), agent: new Map() };
    const holds = { user: world.files, agent: world.memories };
    for (const [index, [who, path, deletes]] of steps.entries()) {
      if (who in unseen) {
        const content = deletes && path in holds[who]() ? null : `edit ${index}`;
        await (who === "user" ? world.userWrites : world.agentWrites)({ [path]: content });
        if (content) unseen[who].set(path, content);
        else unseen[who].delete(path);
        continue;
      }
      assert.ok((await world.run(who)).code <= 1);
      for (const [side, other] of [["user", "agent"], ["agent", "user"]]) {
        for (const [path, content] of unseen[side]) {
          assert.equal(holds[side]()[path], content, JSON.stringify(steps));
          if (holds[other]()[path] === content) unseen[side].delete(path);
        }
      }
    }
  }
});
