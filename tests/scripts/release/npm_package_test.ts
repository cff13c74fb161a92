import assert from "node:assert/strict";
import manifest from "../../../package.json" with { type: "json" };
import { unpackArchive } from "../../../scripts/release/archive.ts";
import { packForNpm } from "../../../scripts/release/npm_package.ts";
import { tempDir } from "../../support/files.ts";
import { runProgram, TAG } from "./support.ts";

Deno.test("the npm package holds the bundle and its licences, and depends only on Deno", async () => {
  await using dir = await tempDir();
  const tarball = await packForNpm(dir.path, { repository: "acme/ork" });
  assert.equal(tarball, dir.join(`ork-${TAG.version}.tgz`));
  await unpackArchive(tarball, dir.path);

  const { name, version, dependencies, scripts, repository, bin } = JSON.parse(
    await dir.read("package/package.json"),
  );
  assert.deepEqual(
    [name, version, dependencies, scripts, repository.url],
    [
      "ork",
      TAG.version,
      { deno: Deno.version.deno },
      undefined,
      "git+https://github.com/acme/ork.git",
    ],
  );
  assert.match(await dir.read(`package/${bin.ork}`), /^#!\/usr\/bin\/env node\n/);
  assert.ok(dir.list("package/THIRD_PARTY_LICENSES").some((name) => name.startsWith("yaml@")));
  const entry = dir.join("package/dist/main.js");
  const { stdout } = await runProgram(Deno.execPath(), ["run", "-A", "--no-config", entry, "help"]);
  assert.match(stdout, /USAGE/);
});

Deno.test("the package that npm takes from git has ork's versions, and no script", () => {
  const { version, optionalDependencies, scripts } = manifest as Record<string, unknown>;
  assert.deepEqual(
    [version, optionalDependencies, scripts],
    [TAG.version, { deno: Deno.version.deno }, undefined],
  );
});

Deno.test("a name that npm would refuse is refused before anything is written", async () => {
  await using dir = await tempDir();
  for (const name of ["@Acme/ork", "my ork", "../ork", ""]) {
    await assert.rejects(packForNpm(dir.path, { name }), /not the name of an npm package/);
  }
  assert.deepEqual(dir.list(), []);
});
