import assert from "node:assert/strict";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../../scripts/release/paths.ts";
import { script, TAG } from "../../scripts/release/support.ts";
import { isolatedEnv } from "../../support/bundle.ts";
import { tempDir } from "../../support/files.ts";
import { succeed } from "./support.ts";

Deno.test("an install from a clone runs once the clone and Deno's cache are gone", async () => {
  await using dir = await tempDir({
    // Neither file of the project that the user stands in may matter.
    "project/deno.json": "{ broken",
    "project/package.json": "{ broken",
  });
  await succeed("git", ["clone", "--depth=1", pathToFileURL(ROOT).href, dir.join("clone")]);
  await succeed(Deno.execPath(), ["task", "install"], {
    cwd: dir.join("clone"),
    env: { DENO_INSTALL_ROOT: dir.join("my tools") },
  });
  await Deno.remove(dir.join("clone"), { recursive: true });

  const ork = (...args: string[]) =>
    succeed(dir.join("my tools/bin/ork"), args, {
      cwd: dir.join("project"),
      clearEnv: true,
      env: isolatedEnv({ PATH: dirname(Deno.execPath()), DENO_DIR: dir.join("empty-cache") }),
    });
  assert.equal(await ork("--version"), `ork version ${TAG.version}\n`);
  assert.match(await ork("agent", "sessions", "--help"), /ork agent sessions/);
  assert.deepEqual(dir.list("project"), ["deno.json", "package.json"]);
});

Deno.test("an install replaces an earlier one, in a root that is named by its bin", async () => {
  await using root = await tempDir({ "bin/ork": "old", "lib/ork/old-chunk.js": "" });
  const env = { DENO_INSTALL_ROOT: root.join("bin") };
  const { stdout, stderr } = await script("install.ts", [], { env });
  assert.ok(stdout.startsWith(`Installed ork in ${root.join("bin")}.`), stderr);
  assert.ok(!root.list("lib/ork").includes("old-chunk.js"));
  assert.equal(await succeed(root.join("bin/ork"), ["--version"]), `ork version ${TAG.version}\n`);
});
