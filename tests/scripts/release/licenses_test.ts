import assert from "node:assert/strict";
import {
  compiledComponents,
  licenseFiles,
  reachablePackages,
} from "../../../scripts/release/licenses.ts";
import { runDeno } from "../../../scripts/release/deno.ts";
import { tempDir } from "../../support/files.ts";

Deno.test("every package in the bundle has its licence, and no library of the tests has", async () => {
  // The bundler heads each module with its path in Deno's cache. The build drops some of those.
  const headings = (await runDeno(["bundle", "--quiet", "main.ts"]))
    .matchAll(/^\/\/ .*?\/npm\/[^/]+\/((?:@[^/]+\/)?[^/]+)\/(\d[^/_]*)/gm);
  const bundled = new Set(
    headings.map(([, name, version]) => `${name.replace("/", "+")}@${version}`),
  );
  assert.ok([...bundled].some((id) => id.startsWith("yaml@")));

  const files = await licenseFiles(await compiledComponents());
  const licensed = new Set([...files.keys()].map((name) => name.split("/")[0]));
  assert.deepEqual([...bundled.difference(licensed)], []);
  assert.ok(licensed.has(`deno@${Deno.version.deno}`));
  const v8 = await Deno.readTextFile(files.get(`v8@${Deno.version.v8}/LICENSE`));
  assert.match(v8, /Copyright \d+, the V8 project authors/);
  assert.deepEqual([...licensed].filter((id) => /^(fast-check|@xterm\+headless)@/.test(id)), []);
});

Deno.test("dependencies are followed, through a cycle too", () => {
  const npm = (name: string, ...dependencies: string[]) =>
    [name, { name, version: "1.0.0", localPath: name, dependencies }] as const;
  const reached = reachablePackages({
    modules: [{ specifier: "file:///main.ts" }, { specifier: "npm:/a", npmPackage: "a" }],
    npmPackages: Object.fromEntries([npm("a", "b"), npm("b", "c", "a"), npm("c"), npm("unused")]),
  });
  assert.deepEqual(reached.map(({ name }) => name), ["a", "b", "c"]);
});

Deno.test("code whose licence cannot be found stops the release", async () => {
  const modules = [{ specifier: "https://example.test/mod.ts" }];
  assert.throws(() => reachablePackages({ modules, npmPackages: {} }), /example\.test\/mod\.ts/);

  await using dir = await tempDir({ "index.js": "" });
  await assert.rejects(
    licenseFiles([{ name: "bare", version: "1.0.0", localPath: dir.path }]),
    /bare@1\.0\.0 comes with no licence file/,
  );
});

Deno.test("a component that comes without its licence gets the copy that is kept for it", async () => {
  await using dir = await tempDir({ "index.js": "" });
  const name = "v8";
  const files = await licenseFiles([{ name, version: "1.0.0", localPath: dir.path }]);
  assert.match(await Deno.readTextFile(files.get("v8@1.0.0/LICENSE")), /V8 project/);
});
