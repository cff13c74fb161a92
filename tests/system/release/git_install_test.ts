// `npm install --global git+URL`, with no Deno on PATH and the repository gone afterwards.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../../scripts/paths.ts";
import { usualLines, workspace } from "../../commands/runs/support.ts";
import { runProgram, TAG } from "../../scripts/release/support.ts";
import { isolatedEnv } from "../../support/bundle.ts";
import { tempDir } from "../../support/files.ts";
import { succeed } from "./support.ts";

Deno.test("npm installs ork from a git URL", async (t) => {
  await using dir = await tempDir({
    "project/deno.json": "{ broken",
    "project/package.json": "{}",
  });
  const repository = dir.join("repository");
  await succeed("git", ["clone", "--depth=1", pathToFileURL(ROOT).href, repository]);
  const withoutDeno = Deno.env.get("PATH")!.split(":").filter((it) => !existsSync(`${it}/deno`));
  // The rest of the environment stays, since it says how to reach the npm registry.
  const env = {
    PATH: withoutDeno.join(":"),
    XDG_CACHE_HOME: dir.join("cache"),
    DENO_DIR: dir.join("deno-cache"),
  };
  const options = { cwd: dir.join("project"), env };
  const install = () =>
    succeed("npm", [
      ...["install", "--global", `git+${pathToFileURL(repository)}`],
      ...[`--prefix=${dir.join("my tools")}`, "--prefer-offline", "--no-audit", "--no-fund"],
    ], options);
  const ork = dir.join("my tools/bin/ork");
  await install();

  await t.step("a cache that cannot be written is explained", async () => {
    const { code, stderr } = await runProgram(ork, ["--version"], {
      env: { ...env, XDG_CACHE_HOME: dir.join("project/deno.json") },
    });
    assert.match(stderr, /cannot write to .*\nSet XDG_CACHE_HOME/);
    assert.equal(code, 1);
  });

  await t.step("two first runs at once both work, and print only their own output", async () => {
    const printed = await Promise.all([1, 2].map(() => succeed(ork, ["--version"], options)));
    assert.deepEqual(printed, Array(2).fill(`ork version ${TAG.version}\n`));
  });

  await t.step("installing again upgrades it, and the old bundle is removed", async () => {
    await Deno.writeTextFile(
      `${repository}/lib/base/version.ts`,
      'export const VERSION = "99.0.0";',
    );
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    await succeed("git", [...author, "commit", "--all", "--message=Upgrade"], { cwd: repository });
    await install();
    assert.equal(await succeed(ork, ["--version"], options), "ork version 99.0.0\n");
    assert.equal(dir.list(`cache/ork/${dir.list("cache/ork")[0]}`).length, 1);
  });

  await t.step("it runs an agent with no repository and no downloaded library", async () => {
    await Deno.remove(repository, { recursive: true });
    await Deno.remove(env.DENO_DIR, { recursive: true });
    await using engine = await workspace();
    const { stdout, stderr } = await runProgram(ork, ["run", "helper"], {
      cwd: options.cwd,
      clearEnv: true,
      env: isolatedEnv({ ...env, ORCA_REGISTRY_URL: engine.url, ORCA_API_KEY: engine.apiKey }),
      input: "hi",
    });
    assert.equal(stdout, usualLines("hi"));
    assert.doesNotMatch(stderr, /Building/);
    assert.deepEqual(dir.list("project"), ["deno.json", "package.json"]);
  });
});
