// With itself for a base runtime, Deno compiles offline. The result is Deno again, and not ork.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { BUNDLE } from "../../../scripts/paths.ts";
import { script, TAG } from "../../scripts/release/support.ts";
import { tempDir } from "../../support/files.ts";

const env = { DENORT_BIN: Deno.execPath() };

Deno.test("the compile step embeds every chunk of the bundle", async () => {
  await using dir = await tempDir();
  const result = await script("compile.ts", ["--output", "my ork"], { env, cwd: dir.path });
  assert.deepEqual(result, { code: 0, stdout: `${dir.join("my ork")}\n`, stderr: "" });

  // As text, because Deno takes a minute to search this many bytes.
  const executable = await readFile(dir.join("my ork"), "latin1");
  const chunks = [...Deno.readDirSync(BUNDLE)].filter(({ isFile }) => isFile);
  assert.ok(chunks.length > 1);
  for (const { name } of chunks) {
    assert.ok(executable.includes(await readFile(join(BUNDLE, name), "latin1")), name);
  }
});

Deno.test("the compile step refuses an unknown platform", async () => {
  const { code, stderr } = await script("compile.ts", ["--target", "plan9_386"], { env });
  assert.match(stderr, /not built for "plan9_386"\n.*linux_arm64/);
  assert.equal(code, 2);
});

Deno.test("a release stops at an executable that is not ork", async () => {
  const { code, stdout, stderr } = await script("release.ts", [TAG.name], { env });
  assert.match(stderr, /the executable does not work: ork --version/);
  assert.deepEqual([code, stdout], [1, ""]);
});
