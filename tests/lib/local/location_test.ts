import assert from "node:assert/strict";
import { logicalPath, projectName } from "../../../lib/local/location.ts";
import { tempDir } from "../../support/files.ts";

Deno.test("a directory has the project name that the Go ork gives it", async () => {
  for (
    const [path, project] of [
      ["/home/alice/.config/ork/local", "ork-local-329c1e1c"],
      ["/home/alice/.ork-local", "ork-local-81d6f5d2"],
      ["/Users/alice/Library/Application Support/ork/local", "ork-local-ea97134b"],
      ["C:\\Users\\alice\\AppData\\Roaming\\ork\\local", "ork-local-7df4ab6c"],
    ]
  ) assert.equal(await projectName(path), project);
});

Deno.test({
  name: "a relative path keeps the links in $PWD, unless $PWD is stale",
  ignore: Deno.build.os === "windows",
}, async () => {
  await using dir = await tempDir({ "real/file": "" });
  await Deno.symlink(dir.join("real"), dir.join("link"));
  const from = (pwd: string | undefined, path: string) =>
    logicalPath({ os: Deno.build.os, cwd: () => dir.join("real"), env: () => pwd }, path);

  assert.equal(await from(dir.join("link"), "stack"), dir.join("link/stack"));
  assert.equal(await from(undefined, dir.join("link/stack/")), dir.join("link/stack"));
  for (const stale of [undefined, ".", dir.path, dir.join("gone")]) {
    assert.equal(await from(stale, "stack"), dir.join("real/stack"));
  }
});
