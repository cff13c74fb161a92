// Mistakes that must destroy or leak nothing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { ork } from "../../support/cli.ts";
import { apiError } from "../../support/server.ts";
import { storeAndFolder, synced } from "./support.ts";

const STATE = "/.ork-memory.json";

/** Options for a machine that remembers, as a user's does and a container may not. */
const remembering = (world) => ({ env: { XDG_STATE_HOME: world.dir.join("state") } });

Deno.test("deleting what no sync has seen is listed, and asks or needs --yes", async () => {
  for (const verb of ["pull", "push"]) {
    await using world = await synced({ "/known": "0" });
    const [source, target] = verb === "pull"
      ? [world.agentWrites, world.userWrites]
      : [world.userWrites, world.agentWrites];
    const held = verb === "pull" ? world.files : world.memories;
    await source({ "/known": null, "/new": "1" });
    await target({ "/src/main.ts": "mine" });
    const before = held();
    const line = `${verb} --force --delete`;

    const refused = await world.run(line);
    assert.deepEqual([refused.code, held()], [2, before]);
    assert.match(
      refused.stderr,
      /delete 1 \w+ that no sync has seen:\s+delete \/src\/main.ts\n.*--yes/,
    );
    const dry = await world.run(`${line} --dry-run`);
    assert.deepEqual([dry.code, /needs --yes/.test(dry.stderr)], [0, true]);
    const answering = (yes) => ({
      terminal: true,
      prompts: { confirm: () => Promise.resolve(yes) },
    });
    assert.deepEqual([(await world.run(line, answering(false))).code, held()], [1, before]);
    assert.deepEqual([(await world.run(line, answering(true))).code, held()], [0, { "/new": "1" }]);
  }
});

Deno.test("a forced pull lists a file that no sync has seen, unless --only names that file", async () => {
  await using world = await synced({ "/known": "0" });
  await world.agentWrites({ "/docs/README.md": "agent" });
  world.userWrites({ "/docs/README.md": "mine", "/known": "edited" });
  for (const line of ["pull --force", "pull --force --only docs"]) {
    const { code, stderr } = await world.run(line);
    assert.deepEqual([code, world.files()["/docs/README.md"]], [2, "mine"]);
    assert.match(stderr, /overwrite 1 file that no sync has seen:\s+update \/docs\/README.md\n/);
  }
  assert.equal((await world.run("pull --force --only docs/README.md")).code, 0);
  assert.equal((await world.run("pull --force")).code, 0);
  assert.deepEqual(world.files(), world.memories());
});

Deno.test("a push deletes a committed note unasked, but not one that git stash -u took away", async () => {
  await using world = await synced({ "/old": "0", "/same": "é\r\n", "/kept": "2" });
  const env = { PATH: Deno.env.get("PATH"), HOME: world.dir.path };
  const settings = ["user.name=a", "user.email=a@example.com", "core.autocrlf=input"];
  const git = (line: string) =>
    execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...line.split(" ")], {
      cwd: world.dir.path,
      env,
      stdio: "ignore",
    });
  await Deno.writeTextFile(world.dir.join(".gitignore"), ".ork-memory.json\n");
  ["init", "add -A", "commit -m 1", "rm notes/old notes/same", "commit -m 2"].forEach(git);
  assert.equal((await world.run("push --delete", { env })).code, 0);

  await world.agentWrites({ "/old": "written anew", "/new": "1" });
  await world.run("pull");
  git("stash -u");
  const { code, stderr } = await world.run("push --delete", { env });
  assert.deepEqual([code, Object.keys(world.memories()).sort()], [2, ["/kept", "/new", "/old"]]);
  assert.match(stderr, /delete 2 memories that no Git commit holds:\s+delete \/new\s+delete \/old/);
  assert.equal((await world.run("push --delete --yes", { env })).code, 0);
  assert.deepEqual(world.memories(), { "/kept": "2" });
});

Deno.test("a file with an unresolved merge is a conflict, and an example of one is not", async () => {
  await using world = await synced({ "/a": "0" });
  const merge = "<<<<<<< HEAD\r\n```\r\n=======\r\n2\r\n>>>>>>> main\r\n";
  const example = "```\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> main\n```\n";
  world.userWrites({ "/a": example + merge, "/howto": example });
  const { code, stdout } = await world.run("push");
  assert.deepEqual([code, world.memories()], [1, { "/a": "0", "/howto": example }]);
  assert.match(stdout, /^conflict\t\/a\t.*merge conflict on line 8\n/);
  assert.equal((await world.run("push --force")).code, 0);
});

Deno.test("pushing the folder above a synced one asks first", async () => {
  await using world = await synced({ "/a": "0" });
  const { code, stderr } = await ork(["memory", "push", "notes", "."], {
    server: world.server,
    cwd: world.dir.path,
  });
  assert.deepEqual([code, world.memories()], [2, { "/a": "0" }]);
  assert.match(stderr, /push the folder above notes, .*:\s+create \/notes\/a/);
});

/** A second store, and a way to sync the same folder with it. */
async function otherStore(world, memories = {}) {
  const { id } = await world.server.api("POST /v1/memory_stores", { name: "private" });
  for (const [path, content] of Object.entries(memories)) {
    await world.server.api(`POST /v1/memory_stores/${id}/memories`, { path, content });
  }
  return (line: string, options = {}) =>
    ork(["memory", ...line.split(" "), "private", "notes"], {
      server: world.server,
      cwd: world.dir.path,
      ...options,
    });
}

Deno.test("the notes of one store reach another only after a yes", async () => {
  await using world = await synced({ "/a": "0" });
  const home = remembering(world);
  const other = await otherStore(world, { "/salaries": "private" });
  const pulled = await other("pull", home);
  assert.deepEqual([pulled.code, world.files()], [2, { "/a": "0" }]);
  assert.match(pulled.stderr, new RegExp(`synced with ${world.id}:\\s+create /salaries`));

  assert.equal((await other("pull --yes", home)).code, 0);
  for (const edit of [{}, { "/salaries": "private, edited" }]) {
    world.userWrites(edit);
    for (const options of [home, {}]) {
      const { code, stderr } = await world.run("push --force", options);
      assert.deepEqual([code, world.memories()], [2, { "/a": "0" }]);
      assert.match(stderr, /copy 1 file from the store mems_\w+:\s+create \/salaries/);
    }
  }
  assert.equal((await world.run("push --yes", home)).code, 0);
  assert.equal(world.memories()["/salaries"], "private, edited");
});

Deno.test("a folder's own files go to two stores unasked, but one store's edits do not", async () => {
  await using world = await storeAndFolder();
  const home = remembering(world);
  const other = await otherStore(world);
  for (const text of ["1", "2"]) {
    world.userWrites({ "/a": text });
    assert.deepEqual([(await world.run("push", home)).code, (await other("push", home)).code], [
      0,
      0,
    ]);
  }
  await world.agentWrites({ "/a": "learnt in production" });
  assert.equal((await world.run("pull", home)).code, 0);
  assert.match((await other("push", home)).stderr, /would copy 1 file from the store/);
});

Deno.test("files that git stash took back do not undo an agent's changes", async () => {
  const old = { "/edited": "old\n", "/deleted": "old\n" };
  const noVersions = (world) => ({
    ...remembering(world),
    fetch: (url, init) =>
      String(url).includes("memory_versions")
        ? Promise.resolve(apiError(404, "no such route"))
        : world.server.fetch(url, init),
  });
  for (const machine of [remembering, () => ({}), noVersions]) {
    await using world = await synced(old);
    const options = machine(world);
    await world.agentWrites({ "/edited": "newer\n" });
    await world.agentWrites({ "/edited": "newest\n", "/deleted": null });
    await world.run("pull --delete", options);
    world.userWrites({ "/edited": "old\r\n", "/deleted": "old\n", "/mine": "new" });
    const { code, stdout } = await world.run("push", options);
    assert.deepEqual([code, world.memories()], [1, { "/edited": "newest\n", "/mine": "new" }]);
    assert.match(stdout, /^conflict\t\/deleted\t.*older version\nconflict\t\/edited\t/);
    assert.equal((await world.run("push --force", options)).code, 0);
    assert.equal(world.memories()["/deleted"], "old\n");
  }
});

Deno.test("taking back one's own push is no conflict, unless an agent wrote in between", async () => {
  await using world = await synced({ "/a": "0", "/b": "0" });
  const push = async (files) => {
    world.userWrites(files);
    return (await world.run("push --delete", remembering(world))).code;
  };
  assert.equal(await push({ "/a": "1", "/b": null }), 0);
  assert.equal(await push({ "/a": "0", "/b": "0" }), 0);
  assert.equal(await push({ "/a": "2" }), 0);
  await world.agentWrites({ "/a": "agent" });
  await world.run("pull", remembering(world));
  assert.equal(await push({ "/a": "agent, edited" }), 0);
  assert.deepEqual([await push({ "/a": "0" }), world.memories()["/a"]], [1, "agent, edited"]);
});

Deno.test("a checkout with no state file does not bring back what an agent deleted", async () => {
  await using world = await synced({ "/a": "0", "/b": "0" });
  await world.agentWrites({ "/a": null, "/b": null });
  world.userWrites({ [STATE]: null, "/b": "written anew" });
  assert.deepEqual([(await world.run("push")).code, world.memories()], [1, {
    "/b": "written anew",
  }]);
});

Deno.test("a push that cannot read the history writes nothing", async () => {
  await using world = await synced({ "/a": "0" });
  world.userWrites({ "/a": "1" });
  world.server.inject(/memory_versions/, () => apiError(500, "down"));
  assert.deepEqual([(await world.run("push")).code, world.memories()], [1, { "/a": "0" }]);
});

Deno.test("a journal of the first format opens", async () => {
  await using world = await synced({ "/a": "agent" });
  const home = remembering(world);
  world.userWrites({ "/b": "0" });
  await world.run("push", home);
  const folder = "state/ork/v1/memory-journal";
  const name = world.dir.list(folder).find((name) => name.endsWith(".json"));
  await Deno.copyFile(
    new URL("first_format_journal.json", import.meta.url),
    world.dir.join(folder, name),
  );
  world.userWrites({ "/a": "replaced by a pull" });
  assert.match((await world.run("push", home)).stdout, /^conflict\t\/a/);
});

const AS_FOLDER = { "/ops/a": "1", "/ops/deep/b": "2" };
const AS_FILE = { "/ops": "3" };

function replace(world, side: "user" | "agent", from: object, to: Record<string, string>) {
  if (side === "agent") {
    return world.agentWrites({
      ...Object.fromEntries(Object.keys(from).map((p) => [p, null])),
      ...to,
    });
  }
  Deno.removeSync(world.dir.join("notes/ops"), { recursive: true });
  world.userWrites(to);
}

Deno.test("a folder that becomes a file, or a file a folder, is synced with --delete", async () => {
  for (const [from, to] of [[AS_FOLDER, AS_FILE], [AS_FILE, AS_FOLDER]]) {
    for (const [side, verb] of [["agent", "pull"], ["user", "push"]] as const) {
      await using world = await synced(from);
      if (from === AS_FOLDER) {
        world.userWrites({ "/ops/.DS_Store": "" });
        Deno.mkdirSync(world.dir.join("notes/ops/empty"));
      }
      await replace(world, side, from, to);
      const kept = await world.run(verb);
      assert.deepEqual([kept.code, /--delete removes it/.test(kept.stderr)], [2, true]);
      assert.equal((await world.run(`${verb} --delete`)).code, 0);
      assert.deepEqual([world.files(), world.memories()], [to, to]);
    }
  }
});

Deno.test("a folder that holds the user's own files does not make way for a file", async () => {
  for (const mine of [{ "/ops/a": "edited" }, { "/ops/new": "" }, { "/ops/.hidden": "" }]) {
    await using world = await synced(AS_FOLDER);
    world.userWrites(mine);
    await replace(world, "agent", AS_FOLDER, AS_FILE);
    const before = world.files();
    assert.deepEqual([(await world.run("pull --delete")).code, world.files()], [2, before]);
  }
  await using world = await synced(AS_FOLDER);
  await replace(world, "agent", AS_FOLDER, AS_FILE);
  const racing = world.before(/memories\/mem_/, () => world.userWrites({ "/ops/new": "mine" }));
  assert.deepEqual([(await world.run("pull --delete", racing)).code, world.files()], [1, {
    "/ops/new": "mine",
  }]);
});

Deno.test("a sync finishes its deletions before it writes", async () => {
  await using world = await synced({ "/a": "0", "/z": "0" });
  world.userWrites({ "/a": "1", "/b": "1", "/z": null });
  const events: string[] = [];
  async function fetch(url, init) {
    if (init.method === "POST") events.push("write");
    const reply = await world.server.fetch(url, init);
    if (init.method === "DELETE") events.push("deleted");
    return reply;
  }
  await world.run("push --delete", { fetch });
  assert.deepEqual(events, ["deleted", "write", "write"]);
});

Deno.test("a memory is not created around one whose deletion became a conflict", async () => {
  await using world = await synced({ "/ops/a": "0" });
  await replace(world, "user", {}, AS_FILE);
  const racing = world.before(/^DELETE/, () => world.agentWrites({ "/ops/a": "theirs" }));
  assert.deepEqual([(await world.run("push --delete", racing)).code, world.memories()], [1, {
    "/ops/a": "theirs",
  }]);
});
