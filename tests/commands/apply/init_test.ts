import assert from "node:assert/strict";
import { join } from "node:path";
import { manifestSchemaText } from "../../../lib/apply/json_schema.ts";
import { ork } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { startProject } from "./project.ts";

Deno.test("init, apply and run work in a row, with no warning", async () => {
  await using project = await startProject();
  const written = await project.ork(["init"]);
  assert.deepEqual([written.code, written.stderr, written.requests], [0, "", []]);
  const applied = await project.ork(["apply", "-f", "agents"]);
  assert.deepEqual([applied.code, applied.stderr, applied.writes.length], [0, "", 2]);
  assert.equal((await project.ork(["run", "starter", "Hello"])).code, 0);
  const { tools: [{ default_config, configs }], mcp_servers } = await project.one(
    "agents",
    "starter",
  );
  assert.deepEqual(
    [default_config.enabled, configs.map(({ name }) => name), mcp_servers],
    [false, ["read", "write", "edit"], []],
  );
  for (const name of project.dir.list("agents")) {
    const [, schema] = /\$schema=(.*)/.exec(await project.dir.read(`agents/${name}`));
    assert.equal(await project.dir.read(join("agents", schema)), manifestSchemaText());
  }
});

Deno.test("init overwrites nothing, and says what to do next", async () => {
  await using dir = await tempDir({ "my app/agents/starter.yaml": "mine", "file": "" });
  const { code, stdout, stderr } = await ork(["init", "my app"], { cwd: dir.path, terminal: true });
  assert.equal(code, 0);
  assert.deepEqual(stdout.match(/^\w+/gm), ["kept", "created", "created", "created", "created"]);
  assert.equal(await dir.read("my app/agents/starter.yaml"), "mine");
  assert.match(stderr, /Next:\n {2}cd 'my app'\n {2}ork apply -f agents\n/);

  const blocked = await ork(["init", "file"], { cwd: dir.path });
  assert.equal(blocked.code, 1);
  assert.match(blocked.stderr, /^Error: cannot make the directory ".*file.agents"/);
  assert.equal((await ork(["init", " "], { cwd: dir.path })).code, 2);
});

Deno.test("a full disk leaves no cut file for the next init to keep", async () => {
  await using dir = await tempDir();
  const { prototype } = Deno.FsFile;
  const { writeSync } = prototype;
  prototype.writeSync = function (bytes) {
    writeSync.call(this, bytes.subarray(0, 10));
    throw new Error("No space left on device");
  };
  const failed = await ork(["init"], { cwd: dir.path }).finally(() => {
    prototype.writeSync = writeSync;
  });
  assert.equal(failed.code, 1);
  assert.deepEqual(dir.list("agents"), []);
  assert.doesNotMatch((await ork(["init"], { cwd: dir.path })).stdout, /kept/);
});
