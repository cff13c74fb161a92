import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import { connect, until, workspace } from "./support.ts";

/** Says the name and the text of each file that it was given. */
const listing = (turn) =>
  turn.say(
    turn.mounts.filter(({ mount_path }) => !mount_path.includes("/.ork-work/")).map((
      { mount_path, bytes },
    ) => `${mount_path.replace("/mnt/session/uploads/", "")}=${new TextDecoder().decode(bytes)}`)
      .sort().join(" "),
  );

async function folders() {
  const dir = await tempDir({
    "root/a.txt": "A",
    "root/..b é.txt": "B",
    "root/src/a.txt": "C",
    "root/settings/config.json": '{"version": 1, "contexts": {}}',
    "root/settings/history.json": '{"version": 1, "messages": ["private"]}',
    "root/.env": "TOKEN=1",
    "root/.git/config": "G",
    "root/.gitignore": "*.log",
    "root/debug.log": "L",
    "root/cert.pem": `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}`,
    "root-two/d.txt": "D",
    "outside/secret.txt": "S",
  });
  await Deno.symlink(dir.join("outside/secret.txt"), dir.join("root/src/file-link"));
  await Deno.symlink(dir.join("outside"), dir.join("root/src/folder-link"));
  await Deno.symlink(dir.join("root/a.txt"), dir.join("root/inner-link"));
  await Deno.symlink(dir.join("root/.env"), dir.join("root/env-link"));
  await Deno.symlink(dir.join("root"), dir.join("root-link"));
  return dir;
}

Deno.test("files inside a root reach the agent, with a new run or a later message", async () => {
  await using engine = await workspace({ script: listing });
  await using dir = await folders();
  await using mcp = await connect(engine, "--root root-link --root root-two", { cwd: dir.path });
  const files = ["..b é.txt", "inner-link", dir.join("root-link/a.txt"), "../root-two/d.txt"];
  const { run_id, answer } = await mcp.run("helper", "hi", { files });
  assert.equal(answer, "..b é.txt=B a.txt=A d.txt=D inner-link=A");
  await mcp.call("send_message", { run_id, message: "again", files: ["src/a.txt"] });
  assert.match((await mcp.wait(run_id)).answer, / a\.txt=C /);
});

Deno.test("no path or link leads out of the root, and ork's own credentials stay", async () => {
  await using engine = await workspace();
  await using dir = await folders();
  const env = { ORCA_CONFIG_DIR: dir.join("root/settings"), HOME: dir.join("outside") };
  await using mcp = await connect(engine, "--root root", { cwd: dir.path, env });
  const cases = [
    ["../outside/secret.txt", /leads outside/],
    ["../outside/missing.txt", /leads outside/],
    [dir.join("root-two/d.txt"), /leads outside/],
    ["src/file-link", /leads outside/],
    ["src/folder-link/secret.txt", /leads outside/],
    ["src/folder-link/missing.txt", /leads outside/],
    ["~/secret.txt", /cannot read/],
    ["-", /cannot read/],
    ["src/folder-link", /leads outside/],
    ["..", /leads outside/],
    ["settings/config.json", /may hold secrets/],
    ["settings/history.json", /may hold secrets/],
    ["settings", /holds no file to send/],
    [".env", /may hold secrets/],
    ["env-link", /may hold secrets/],
    [".git/config", /may hold secrets/],
    ["cert.pem", /may hold secrets/],
    ["src/a.txt", /named "a.txt"/],
  ] as const;
  for (const [path, problem] of cases) {
    const input = { agent: "helper", prompt: "hi", files: ["a.txt", path] };
    assert.match(await mcp.failure("start_run", input), problem, path);
  }
  assert.deepEqual(engine.requests, []);
});

Deno.test("flags that cannot work stop the server at once", async () => {
  await using engine = await workspace();
  await using dir = await folders();
  const cases = {
    "--root missing": /--root "missing" is not a folder/,
    "--root root/a.txt": /is not a folder/,
    "--max-cost 0": /more than 0/,
    "--root=": /is not a folder/,
    "--read-only --approve bash": /--read-only.*--approve/,
  };
  for (const [flags, problem] of Object.entries(cases)) {
    const { code, stdout, stderr } = await engine.ork(`mcp serve ${flags}`, { cwd: dir.path });
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, problem);
  }
});

Deno.test("a folder goes without its secrets, its ignored files and its links to outside", async () => {
  await using engine = await workspace({ script: listing });
  await using dir = await folders();
  const env = { ORCA_CONFIG_DIR: dir.join("root/settings") };
  await using mcp = await connect(engine, "--root root", { cwd: dir.path, env });
  const input = { agent: "helper", prompt: "hi", files: ["."] };
  const { run_id, warnings } = await mcp.call("start_run", input);
  assert.equal(
    (await mcp.wait(run_id)).answer,
    "root/..b é.txt=B root/.gitignore=*.log root/a.txt=A root/inner-link=A root/src/a.txt=C",
  );
  assert.match(warnings.join("\n"), /secrets: "\.env" .*config.json" \(ork's own[^]*file-link"/);
});

Deno.test("output files are listed once they are all there, and read in pages", async () => {
  const report = "line\n".repeat(3000);
  await using engine = await workspace({
    outputLagMs: 100,
    async script(turn) {
      await turn.write("notes/report.md", "a draft");
      await turn.write("notes/report.md", report);
      await turn.writeFile("logo.png", new Uint8Array([0x89, 0x50, 0, 0xff]));
      await turn.tool("bash", { command: "python logo.py" }, "");
    },
  });
  // The wait for late files lasts until they have come.
  const sleep = (ms: number) => until(() => ms === 0 || engine.workspace.files.all().length === 3);
  await using mcp = await connect(engine, "", { clock: { ...systemClock, sleep } });
  const { run_id } = await mcp.run("helper");
  assert.deepEqual(await mcp.call("list_output_files", { run_id }), {
    files: [{ name: "logo.png", size_bytes: 4 }, { name: "notes/report.md", size_bytes: 15_000 }],
    total: 2,
    complete: true,
  });
  const read = (name: string, offset = 0) => mcp.call("read_output_file", { run_id, name, offset });
  const first = await read("/mnt/session/outputs/notes/report.md");
  assert.equal(first.text + (await read(first.name, first.next_offset)).text, report);

  const problemWith = (name: string) => mcp.failure("read_output_file", { run_id, name });
  assert.match(await problemWith("logo.png"), /not UTF-8 text.*ork runs download/s);
  assert.match(await problemWith("notes/report.mb"), /Did you mean "notes\/report.md"/);
  engine.inject(/content$/, () => new Response("something else"));
  assert.match(await problemWith("notes/report.md"), /does not match its hash/);
});

Deno.test("a run's patch comes in pages, and says if it is not whole", async () => {
  const long = "line\n".repeat(3000);
  await using engine = await workspace({ script: (turn) => turn.write("src/a.txt", long) });
  await using dir = await tempDir({ "src/a.txt": "old\n" });
  await using mcp = await connect(engine, "--root .", { cwd: dir.path });
  const start = async (files: string[]) => {
    const { run_id } = await mcp.call("start_run", { agent: "helper", prompt: `${files}.`, files });
    return await mcp.wait(run_id).then(() => run_id);
  };
  const run_id = await start(["."]);
  const first = await mcp.call("get_patch", { run_id });
  const rest = await mcp.call("get_patch", { run_id, offset: first.next_offset });
  assert.deepEqual([first.files_changed, first.complete, first.text + rest.text], [
    1,
    true,
    "diff --git a/src/a.txt b/src/a.txt\n--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1 +1,3000 @@\n-old\n" +
    "+line\n".repeat(3000),
  ]);
  assert.match(await mcp.failure("get_patch", { run_id: await start([]) }), /was given no folder/);
  engine.behaviour.script = (turn) => turn.write(".git/config", "x");
  const { complete, problems } = await mcp.call("get_patch", { run_id: await start(["src"]) });
  assert.deepEqual([complete, /is left out/.test(problems[0])], [false, true]);
});
