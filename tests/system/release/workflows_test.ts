import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { writeStarter } from "../../../lib/apply/starter.ts";
import { ROOT } from "../../../scripts/paths.ts";
import { PLATFORMS } from "../../../scripts/release/platforms.ts";
import { tempDir } from "../../support/files.ts";
import { succeed } from "./support.ts";

const read = (name: string) => Deno.readTextFileSync(join(ROOT, name));

Deno.test("actionlint accepts every workflow", async () => {
  const workflows = globSync(".github/workflows/*.yml", { cwd: ROOT });
  assert.ok(workflows.includes(".github/workflows/release.yml"));
  await succeed("actionlint", workflows, { cwd: ROOT });
});

Deno.test("actionlint accepts the workflow that `ork init` writes", async () => {
  await using dir = await tempDir();
  await writeStarter(dir.path);
  await succeed("actionlint", [".github/workflows/agents.yml"], { cwd: dir.path });
});

// This also shows that actionlint has shellcheck, without which it passes any script.
Deno.test("shellcheck accepts the shell scripts", async () => {
  const scripts = [
    ".ci/run",
    ".ci/install",
    "scripts/install.sh",
    "scripts/release/inside_image.sh",
  ];
  await succeed("shellcheck", scripts, { cwd: ROOT });
});

Deno.test("the package workflow runs the executable of every platform", () => {
  const { include } = parse(read(".github/workflows/package.yml")).jobs.verify.strategy.matrix;
  assert.deepEqual(
    include.map(({ platform }: { platform: string }) => platform),
    PLATFORMS.map(({ name }) => name),
  );
});

Deno.test("the workflows and .ci/install use one version of Deno", () => {
  const [setup] = parse(read(".github/actions/deno/action.yml")).runs.steps;
  assert.equal(setup.with["deno-version"], /^deno_version=(.+)$/m.exec(read(".ci/install"))?.[1]);
});
