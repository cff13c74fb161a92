// A folder goes to an agent with file tools alone, and its changes come back.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { numbered, PADDING, project, writes } from "./code_support.ts";

const FILES = {
  "a.txt": numbered(),
  "old.txt": "moved\n",
  "gone/x": "x\n",
  "dos.txt": "a\r\nb\r\n",
};
const CHANGE = {
  "a.txt": numbered({ 2: "agent" }),
  "old.txt": null,
  "src/new.txt": "moved\n",
  "gone": null,
  "dos.txt": "a\r\nB\r\n",
  "api/index.md": "api",
  "cli/index.md": "cli",
};
const CHANGED = Object.fromEntries(Object.entries(CHANGE).filter(([, text]) => text !== null));
const NO_STATE = { env: { HOME: "" } };

for (const [size, padding] of Object.entries({ small: {}, large: PADDING })) {
  Deno.test(`a ${size} folder's change is summed up, shown and applied once`, async () => {
    await using user = await project({ ...FILES, ...padding });
    user.agent(writes(CHANGE));
    const { code, stderr } = await user.ork("run helper fix --dir .");
    assert.deepEqual([code, user.texts()], [0, { ...FILES, ...padding }]);
    assert.match(
      stderr,
      /R old.txt -> src\/new.txt\n6 files changed, \+4 -3[^]*ork runs apply ses_/,
    );

    await user.edit("a.txt", numbered({ 8: "mine" }));
    const patch = (await user.ork("runs diff ID")).stdout;
    assert.ok(
      patch.startsWith(
        "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1,5 +1,5 @@\n line 1\n-line 2\n+agent\n",
      ),
    );
    assert.match(
      patch,
      /^-b\r\n\+B\r\n[^]*^deleted file mode 100644$[^]*^rename to src\/new.txt\n$/m,
    );
    const dry = await user.ork("runs apply ID --dry-run");
    assert.deepEqual([dry.code, user.texts()["old.txt"]], [0, "moved\n"]);

    const applied = await user.ork("runs apply ID", { cwd: user.dir.path });
    assert.deepEqual([applied.code, applied.stdout], [0, dry.stdout]);
    assert.match(applied.stdout, /^M a.txt\nA api\/index.md\n/);
    const expected = { ...CHANGED, ...padding, "a.txt": numbered({ 2: "agent", 8: "mine" }) };
    assert.deepEqual([user.texts(), user.dir.list("app").includes("gone")], [expected, false]);
    const again = await user.ork("runs apply ID");
    assert.deepEqual([again.code, again.stdout, user.texts()], [0, "", expected]);
    assert.equal((await user.ork("runs diff ID")).stdout, patch);
  });

  Deno.test(`a ${size} folder's change applies on another machine, if its files equal those sent`, async () => {
    await using user = await project({ ...FILES, ...padding });
    user.agent(writes(CHANGE));
    await user.ork("run helper fix --dir .");
    const patch = (await user.ork("runs diff ID")).stdout;
    const elsewhere = { ...NO_STATE, cwd: user.dir.join("copy") };
    cpSync(user.root, elsewhere.cwd, { recursive: true });
    assert.equal((await user.ork("runs diff ID", elsewhere)).stdout, patch);
    assert.equal((await user.ork("runs apply ID", elsewhere)).code, 0);
    assert.deepEqual([user.texts(elsewhere.cwd), user.texts()], [{ ...CHANGED, ...padding }, {
      ...FILES,
      ...padding,
    }]);

    await user.edit("a.txt", "mine");
    const refused = await user.ork("runs apply ID", NO_STATE);
    assert.deepEqual([refused.code, user.texts()], [1, { ...FILES, ...padding, "a.txt": "mine" }]);
    assert.match(refused.stderr, /a.txt: it may differ from what was sent/);
    assert.match(
      (await user.ork("runs diff ID", NO_STATE)).stderr,
      /what was sent is not on this machine/,
    );
  });
}

Deno.test("a conflict writes nothing, and --merge marks it and applies the rest", async () => {
  await using user = await project({
    "a.txt": numbered(),
    "b": "b",
    "c": "c",
    "bin": "\0a",
    "d": "d",
  });
  user.agent(async (turn) => {
    await user.edit("a.txt", numbered({ 2: "mine" }));
    await user.edit("b", "mine");
    await user.edit("bin", "\0mine");
    await Deno.remove(`${user.root}/c`);
    await writes({ "a.txt": numbered({ 2: "agent" }), b: null, c: "C", bin: "\0agent", d: "D" })(
      turn,
    );
  });
  const { code, stderr } = await user.ork("run helper fix --dir . --apply --rm");
  const mine = { "a.txt": numbered({ 2: "mine" }), b: "mine", bin: "\0mine" };
  assert.deepEqual([code, user.texts()], [1, { ...mine, d: "d" }]);
  assert.match(
    stderr,
    /4 conflicts\n {2}a.txt: .*\n {2}b: .*\n {2}bin: .*\n {2}c: .*\n.*apply ses_\w+ --merge/,
  );

  assert.equal((await user.ork("runs apply ID --merge")).code, 1);
  const marked = numbered({ 2: "<<<<<<< yours\nmine\n=======\nagent\n>>>>>>> agent" });
  assert.deepEqual(user.texts(), { ...mine, "a.txt": marked, d: "D" });
  const again = await user.ork("runs apply ID --merge --json");
  assert.deepEqual([again.json().files.map(({ path }) => path), user.texts()["a.txt"]], [[
    "b",
    "bin",
    "c",
  ], marked]);
});

Deno.test("a conflict that --merge went past holds up no later change, and keeps the run", async () => {
  await using user = await project({ ".env": "mine", notes: "1", a: "1" });
  user.agent(writes({ ".env": "agent", notes: null }));
  await user.ork("run helper fix --dir .");
  await user.edit("notes", "mine");
  for (const flags of ["", " --merge --dry-run", "", " --merge", " --all"]) {
    assert.equal((await user.ork(`runs apply ID${flags}`)).code, 1, flags);
  }
  user.agent(writes({ a: "2" }));
  const { code, stderr } = await user.ork("run more --session ID --apply --rm");
  assert.deepEqual([code, user.texts()], [0, { ".env": "mine", notes: "mine", a: "2" }]);
  assert.match(stderr, /still not applied: \.env: .*\n.*still not applied: notes: [^]*is kept/);

  user.agent(writes({ ".env": "again" }));
  assert.equal((await user.ork("run more --session ID --apply")).code, 1);
  await Deno.remove(`${user.root}/.env`);
  assert.equal((await user.ork("runs apply ID")).stdout, "A .env\n");
});

Deno.test("the user's edit follows a file that the agent moved and edited", async () => {
  await using user = await project({ "a.txt": numbered() });
  await Deno.chmod(`${user.root}/a.txt`, 0o750);
  user.agent(writes({ "a.txt": null, "b.txt": numbered({ 1: "agent" }) }));
  await user.ork("run helper fix --dir .");
  await user.edit("a.txt", numbered({ 9: "mine" }));
  assert.equal((await user.ork("runs apply ID")).stdout, "R a.txt -> b.txt\n");
  assert.deepEqual(user.texts(), { "b.txt*": numbered({ 1: "agent", 9: "mine" }) });
});

Deno.test("a follow-up sees the earlier changes, and brings only what is new", async () => {
  await using user = await project({ "a.txt": numbered(), "b": "b", "gone": "x" }, {
    sandboxIdleMs: 0,
  });
  user.agent(writes({ "a.txt": numbered({ 2: "first" }), b: "B", fresh: "1", gone: null }));
  await user.ork("run helper fix --dir . --apply");
  await user.edit("b", "mine");
  await user.edit("gone", "mine");
  await Deno.remove(`${user.root}/fresh`);
  let seen;
  user.agent(async (turn) => {
    seen = Object.fromEntries(
      turn.mounts.filter(({ mount_path }) => mount_path.includes("/app/"))
        .map((
          { mount_path, bytes },
        ) => [mount_path.split("/").at(-1), new TextDecoder().decode(bytes)]),
    );
    await turn.write("a.txt", numbered({ 2: "second" }));
  });
  const { code } = await user.ork("run more --session ID --apply");
  assert.deepEqual(seen, { "a.txt": numbered({ 2: "first" }), b: "B", fresh: "1" });
  assert.deepEqual([code, user.texts()], [0, {
    "a.txt": numbered({ 2: "second" }),
    b: "mine",
    gone: "mine",
  }]);
  assert.match(
    (await user.ork("runs diff ID --stat")).stdout,
    /^M a.txt .*\nM b .*\nA fresh .*\nD gone .*\n4 files/,
  );

  user.agent(writes({ "a.txt": numbered() }));
  await user.ork("run undo --session ID --apply");
  assert.equal(user.texts()["a.txt"], numbered());
  user.agent((turn) => turn.tool("read", { path: "/a" }, "text"));
  assert.doesNotMatch((await user.ork("run why --session ID")).stderr, /changed|Apply them/);
  await user.edit("b", "b");
  await user.edit("gone", "x");
  assert.match((await user.ork("runs apply ID")).stderr, /Nothing new.*--all/);
  await user.ork("runs apply ID --all");
  assert.deepEqual(user.texts(), { "a.txt": numbered(), b: "B", fresh: "1" });
});

for (const [size, padding] of Object.entries({ small: {}, large: PADDING })) {
  Deno.test(`a ${size} folder that is sent again starts a new patch, and the last one stays`, async () => {
    await using user = await project({ a: numbered(), gone: "x", ...padding });
    user.agent(writes({ a: numbered({ 1: "first" }), b: "b", gone: null }));
    await user.ork("run helper fix --dir .");
    const first = (await user.ork("runs diff ID")).stdout;
    await user.edit("a", numbered({ 5: "mine" }));
    user.agent(writes({ a: numbered({ 5: "mine", 9: "second" }) }));
    const { code, stderr } = await user.ork("run more --session ID --dir . --apply --rm");
    const second = { a: numbered({ 5: "mine", 9: "second" }), gone: "x", ...padding };
    assert.deepEqual([code, user.texts()], [0, second]);
    assert.match(stderr, /warning: .*not applied.* --patch 1\n[^]*is kept.* --patch 1\n/);
    assert.doesNotMatch(stderr, /The agent wrote/);
    assert.equal((await user.ork("runs diff ID --patch 1")).stdout, first);
    assert.match((await user.ork("runs diff ID --patch 2 --stat")).stdout, /^M a .*\n1 file/);
    assert.equal((await user.ork("runs diff ID --patch 3")).code, 2);

    await user.edit("b", "mine");
    assert.match((await user.ork("runs apply ID --patch 1")).stderr, /--patch 1 --merge/);
    await Deno.remove(`${user.root}/b`);
    assert.equal((await user.ork("runs apply ID --patch 1")).code, 0);
    const all = numbered({ 1: "first", 5: "mine", 9: "second" });
    assert.deepEqual(user.texts(), { a: all, b: "b", ...padding });
    user.agent(() => {});
    assert.doesNotMatch((await user.ork("run more --session ID --dir . --rm")).stderr, /warning/);
    assert.deepEqual(user.engine.workspace.sessions.all(), []);
  });
}

Deno.test("in a pipe, diff takes the last run that was sent code from this folder", async () => {
  await using user = await project({ a: "1\n" });
  for (const text of ["old\n", "new\n"]) {
    user.agent(writes({ a: text }));
    await user.ork("run helper fix --dir .");
  }
  await user.ork("run helper hi");
  assert.match((await user.ork("runs diff")).stdout, /^\+new$/m);
  assert.equal((await user.ork("runs diff", { cwd: user.dir.path })).code, 2);
});

Deno.test("an earlier patch goes to the folder that it was made for", async () => {
  await using user = await project({ "one/src/a": "1", "two/src/a": "2" });
  user.agent(writes({ fresh: "new" }));
  await user.ork("run helper fix --dir one/src");
  user.agent(() => {});
  await user.ork("run more --session ID --dir two/src");
  await user.ork("runs apply ID --patch 1");
  assert.deepEqual(Object.keys(user.texts()).sort(), ["one/src/a", "one/src/fresh", "two/src/a"]);
});

Deno.test("an old output never undoes an edit that was sent since, whatever the server logs", async () => {
  for (const logsRegistrations of [true, false]) {
    for (const flag of ["--dir .", "--file a"]) {
      await using user = await project({ a: "1" });
      const { engine } = user;
      engine.inject(/^GET .*\/events\?.*output_indexed/, async (pass) => {
        const page = await (await pass()).json();
        const data = page.data.filter(({ type }) => type !== "session.output_indexed")
          .map(({ produced_at, ...event }) => ({ ...event, processed_at: produced_at }));
        return Response.json(logsRegistrations ? page : { ...page, data });
      }, { times: Infinity });
      user.agent(writes({ a: "agent" }));
      assert.equal((await user.ork(`run helper fix ${flag} --output-dir .`)).code, 0);
      await user.edit("a", "mine");
      engine.behaviour.clockOffsetMs = 5000;
      user.agent(() => {});
      const { code } = await user.ork(`run more --session ID ${flag} --output-dir .`);
      await user.ork("runs apply ID");
      assert.deepEqual([code, user.texts()], [1, { a: "mine" }], flag);
    }
  }
});

Deno.test("a turn that is under way, or queued, gets no new mounts and is not applied", async () => {
  await using user = await project({ a: "1" });
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
  user.agent(async (turn) => {
    if (turn.blocks[0] === "fix") return await turn.until(first.promise);
    second.resolve(await turn.write("a", "half"));
    await turn.until(new Promise(() => {}));
  });
  await user.ork("run helper fix --dir . --detach");
  for (const flag of ["--dir .", "--file a"]) {
    const { code, stderr } = await user.ork(`run more --session ID ${flag} --detach`);
    assert.deepEqual([code, /still working/.test(stderr)], [2, true]);
  }
  assert.equal((await user.ork("run more --session ID --detach")).code, 0);
  first.resolve(undefined);
  await second.promise;
  assert.match((await user.ork("runs apply ID")).stderr, /under way/);
  assert.deepEqual(user.texts(), { a: "1" });
});

Deno.test("an agent cannot write, change or delete the file that lets secrets be sent", async () => {
  const files = { ".env": "A=1\n", "kept/.orkallow": "x\n", "gone/.orkallow": "y\n", ok: "1" };
  await using user = await project(files);
  const names = [".orkallow", "sub/.ORKALLOW", ".ork\u200callow. ", "ORKALL~1", "kept/.orkallow"];
  const allowing = Object.fromEntries(names.map((name) => [name, "*\n"]));
  user.agent(writes({ ...allowing, gone: null, ok: "2" }));
  const { code, stderr } = await user.ork("run helper fix --dir . --apply");
  assert.deepEqual([code, user.texts()], [1, files]);
  assert.match(stderr, /".orkallow" is left out: only you may change/);
  for (const line of ["runs apply ID --merge", "runs download ID --output-dir . --force"]) {
    assert.deepEqual([(await user.ork(line)).code, user.texts()], [1, { ...files, ok: "2" }]);
  }
  assert.doesNotMatch((await user.ork("runs diff ID")).stdout, /ork.?all/i);

  await Deno.remove(`${user.root}/gone`, { recursive: true });
  user.agent(writes({ ok: "3" }));
  await user.ork("run helper fix --dir .");
  user.agent(writes({ ".orkallow": "*" }));
  assert.equal((await user.ork("run more --session ID --apply")).code, 1);
  user.agent(writes({ ok: "4" }));
  assert.equal((await user.ork("run more --session ID --apply")).code, 0);
  assert.deepEqual([user.texts().ok, user.texts()[".orkallow"]], ["4", undefined]);
});

Deno.test("a colon splits a path from its mount, whichever paths exist", async () => {
  await using user = await project({
    a: "plain",
    "a:b": "colon",
    "10:30.log": "log",
    "d:e/x": "x",
  });
  let seen;
  user.agent(({ mounts }) =>
    seen = Object.fromEntries(
      mounts.filter(({ mount_path }) => !mount_path.includes(".ork-work"))
        .map(({ mount_path, bytes }) => [mount_path.slice(21), new TextDecoder().decode(bytes)]),
    )
  );
  await user.ork("run helper hi --file a:b --file a:b: --file 10:30.log:log --dir d:e:");
  assert.deepEqual(seen, { b: "plain", "a:b": "colon", log: "log", "d:e/x": "x" });
  for (const [flag, text] of [["--file", "10:30.log"], ["--dir", "d:e"]]) {
    const { code, stderr } = await user.ork(`run helper hi ${flag} ${text}`);
    assert.deepEqual([code, stderr.includes(`write ${text}:`)], [2, true], stderr);
  }
});

Deno.test("nothing is written outside the folder, through a link, into .git or over a withheld file", async () => {
  const files = {
    ".gitignore": "local\n",
    ".env": "A=1\n",
    local: "mine\n",
    ok: "1",
    "lib/a": "a",
  };
  await using user = await project(files);
  await Deno.mkdir(user.dir.join("outside"));
  await Deno.writeTextFile(user.dir.join("outside/a"), "a");
  user.agent(async (turn) => {
    await Deno.remove(`${user.root}/lib`, { recursive: true });
    await Deno.symlink("../outside", `${user.root}/lib`);
    for (
      const name of [
        "../up",
        ".git/hooks/pre-commit",
        ".GIT/config",
        "lib/a",
        "lib/b",
        ".env",
        "ok",
      ]
    ) {
      turn.writeFile(name, "agent");
    }
    await turn.write(".ork-work/app.deleted", "local\n../outside/a\n");
  });
  const { code, stderr } = await user.ork("run helper fix --dir . --apply");
  assert.deepEqual([code, user.texts().ok], [1, "1"]);
  assert.match(
    stderr,
    /\.env: a file that the agent was not sent[^]*lib\/a: a link[^]*"\.\.\/up" is left out[^]*Git repository/,
  );
  const forced = await user.ork("runs apply ID --merge");
  const { "lib/a": _, ...kept } = files;
  assert.deepEqual([forced.code, user.texts(), user.texts(user.dir.join("outside"))], [1, {
    ...kept,
    ok: "agent",
  }, { a: "a" }]);
  assert.deepEqual(
    [user.dir.list(), user.dir.list("app").filter((name) => /^\.git$/i.test(name))],
    [["app", "home", "outside"], []],
  );
  const diff = await user.ork("runs diff ID");
  assert.deepEqual([diff.code, /\.\.\/|\.git\//i.test(diff.stdout)], [1, false]);
});

Deno.test("the same edit to a file and to a link to it is one change", async () => {
  await using user = await project({ "AGENTS.md": "1" });
  await Deno.symlink("AGENTS.md", `${user.root}/CLAUDE.md`);
  user.agent(writes({ "AGENTS.md": "2", "CLAUDE.md": "2" }));
  assert.equal((await user.ork("run helper fix --dir . --apply")).code, 0);
  assert.equal((await user.ork("runs apply ID")).code, 0);
  user.agent(writes({ "AGENTS.md": "3", "CLAUDE.md": "other" }));
  assert.equal((await user.ork("run more --session ID --apply")).code, 1);
  assert.deepEqual(user.texts(), { "AGENTS.md": "2" });
});

Deno.test("a download that fails leaves the folder as it was", async () => {
  await using user = await project({ a: "1", b: "1" });
  user.agent(writes({ a: "2", b: "3" }));
  await user.ork("run helper fix --dir .");
  user.engine.workspace.files.within(user.id())[0].bytes = Uint8Array.of(0);
  assert.deepEqual([(await user.ork("runs apply ID")).code, user.texts()], [1, { a: "1", b: "1" }]);
});

Deno.test("a run that fails or is under way is not applied", async () => {
  await using user = await project({ a: "1" });
  user.agent(async (turn) => (await turn.write("a", "2"), turn.crash()));
  const failed = await user.ork("run helper fix --dir . --apply");
  assert.deepEqual([failed.code, user.texts()], [1, { a: "1" }]);
  assert.match(failed.stderr, /ork runs apply ses_/);
  const written = Promise.withResolvers();
  user.agent(async (turn) => {
    written.resolve(await turn.write("a", "2"));
    await turn.until(new Promise(() => {}));
  });
  await user.ork("run helper fix --dir . --detach");
  await written.promise;
  assert.match((await user.ork("runs apply ID")).stderr, /under way/);
  assert.deepEqual(user.texts(), { a: "1" });
});

Deno.test("a terminal gets a coloured patch that cannot steer it", async () => {
  await using user = await project({ a: "1\n", bin: "\0" });
  user.agent(writes({ a: "é\x1b]0;title\x07\u202e\n", bin: "\0\0" }));
  await user.ork("run helper fix --dir .");
  const { stdout } = await user.ork("runs diff ID", { terminal: true, env: { NO_COLOR: "" } });
  assert.ok(
    stdout.includes("\x1b[31m-1\x1b[39m\n\x1b[32m+é\\u001b]0;title\\u0007\\u202e\x1b[39m\n"),
  );
  assert.match(stdout, /Binary files a\/bin and b\/bin differ\n$/);
});

Deno.test("two folders each get their own changes", async () => {
  await using user = await project({ "one/x": "1", "two/x": "2" });
  user.agent(async (turn) => {
    for (const [, folder] of turn.prompt.matchAll(/write all of it to (\S+)RELATIVE/g)) {
      await turn.write(`${folder}x`, folder);
    }
  });
  await user.ork("run helper fix --dir one --dir two --apply");
  assert.deepEqual(user.texts(), {
    "one/x": "/mnt/session/outputs/one/",
    "two/x": "/mnt/session/outputs/two/",
  });
});

Deno.test("what cannot work is exit 2, before anything is created", async () => {
  await using user = await project({ a: "1", ...PADDING });
  const tools = [{ type: "agent_toolset", configs: [{ name: "bash", enabled: false }] }];
  await user.engine.api("POST /v1/agents", { name: "reader", model: "claude-sonnet-4-6", tools });
  const cases = {
    "reader hi --dir .":
      /102 files.*no bash tool\n.*at most 100 files[^]*--mcp-config.*of any size/,
    "helper hi --dir . --deny b*": /bash is denied/,
    "helper hi --apply": /--apply needs --dir or --repo/,
    "helper hi --dir . --apply --detach": /cannot be used together/,
    "helper hi --repo https://github.com/a/b#abcdef1": /does not check out a commit/,
    "helper hi --repo https://github.com/a/b --apply": /no Git clone/,
  };
  for (const [line, message] of Object.entries(cases)) {
    const { code, stderr } = await user.ork(`run ${line}`, { env: { GH_TOKEN: "github-token" } });
    assert.equal(code, 2, line);
    assert.match(stderr, message);
  }
  await Deno.mkdir(`${user.root}/.git`);
  const repo = await user.ork("run reader hi --repo https://github.com/a/b --apply", {
    env: { GH_TOKEN: "github-token" },
  });
  assert.deepEqual([repo.code, /no bash tool/.test(repo.stderr)], [2, true]);
  assert.deepEqual(user.engine.requests.filter((route) => !route.startsWith("GET")), []);
  await Deno.remove(`${user.root}/pad/0`);
  assert.equal((await user.ork("run reader hi --dir pad")).code, 0);
  await user.ork("run helper hi");
  assert.match((await user.ork("runs diff ID")).stderr, /was given no folder/);
});

Deno.test("with no state folder, --apply still changes the folder that was sent", async () => {
  await using user = await project({ "src/a": "1", a: "top" });
  user.agent(writes({ fresh: "new" }));
  assert.equal((await user.ork("run helper fix --dir src --apply --rm", NO_STATE)).code, 0);
  assert.deepEqual(user.texts(), { "src/a": "1", "src/fresh": "new", a: "top" });
});

Deno.test("the current folder stands in for one that moved only if it has its files", async () => {
  await using user = await project({ a: "1", b: "2", c: "3", "sub/a": "4" });
  user.agent(writes({ fresh: "new" }));
  await user.ork("run helper fix --dir .");
  const cwd = user.dir.join("moved");
  await Deno.rename(user.root, cwd);
  const sub = { cwd: `${cwd}/sub` };
  const { code, stderr } = await user.ork("runs apply ID --merge", sub);
  assert.deepEqual([code, user.texts(sub.cwd)], [1, { a: "4" }]);
  assert.match(stderr, /lacks most of the files[^]*runs apply ses_\w+ --dir FOLDER/);
  assert.equal((await user.ork("runs apply ID", { cwd })).stdout, "A fresh\n");

  assert.equal((await user.ork("runs apply ID --dir .", sub)).stdout, "A fresh\n");
  user.agent(writes({ fresh: "newer" }));
  await user.ork("run more --session ID --apply", sub);
  assert.equal(user.texts(sub.cwd).fresh, "newer");
});

Deno.test("whoever rejoins a run is told of its changes, until they are applied", async () => {
  await using user = await project(FILES);
  user.agent(writes({ "a.txt": "new\n" }));
  await user.ork("run helper fix --dir . --detach");
  assert.match((await user.ork("runs tail ID")).stderr, /M a.txt[^]*Apply them: ork runs apply/);
  await user.ork("runs apply ID");
  assert.doesNotMatch((await user.ork("runs tail ID")).stderr, /Apply them/);
});
