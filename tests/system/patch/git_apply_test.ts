import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diffsOf } from "../../../lib/patch/diff.ts";
import { patchLines } from "../../../lib/patch/format.ts";
import { fromByteString } from "../../../lib/patch/text.ts";
import { project, writes } from "../../commands/runs/code_support.ts";
import { changeBetween, readTree, type Tree, trees, writeTree } from "../../lib/patch/support.ts";
import { tempDir } from "../../support/files.ts";
import { git } from "./support.ts";

async function assertGitApplies(old: Tree, fresh: Tree) {
  await using change = await changeBetween(old, fresh);
  if (change.files.length === 0) return;
  const lines = (await Array.fromAsync(patchLines(await diffsOf(change), { binaryData: true })))
    .flat();
  await using dir = await tempDir({
    patch: fromByteString(lines.map(({ text }) => `${text}\n`).join("")),
  });
  await git(dir.path, "init", "work");
  writeTree(dir.join("work"), old);
  await git(dir.join("work"), "apply", "../patch");
  assert.deepEqual(readTree(dir.join("work")), fresh);
}

Deno.test("git applies the patch of any change", async () => {
  await fc.assert(fc.asyncProperty(trees, trees, assertGitApplies), { seed: 3, numRuns: 150 });
});

Deno.test("git applies the patch of a repository's subfolder, there and at the top", async () => {
  await using user = await project({ "a.txt": "old\n" });
  await git(user.dir.path, "init");
  user.agent(writes({ "a.txt": "new\n" }));
  await user.ork("run helper fix --dir .");
  const patch = user.dir.join("patch");
  await Deno.writeTextFile(patch, (await user.ork("runs diff ID")).stdout);
  for (const cwd of [user.root, user.dir.path]) {
    await user.edit("a.txt", "old\n");
    await git(cwd, "apply", patch);
    assert.deepEqual(user.texts(), { "a.txt": "new\n" });
  }
});

Deno.test("git applies a rewrite that is too long to compare, and a large binary file", async () => {
  const file = (bytes: Uint8Array) => ({ bytes, executable: false });
  const text = (word: string) =>
    file(
      new TextEncoder().encode(Array.from({ length: 2000 }, (_, n) => `${word} ${n}`).join("\n")),
    );
  const noise = Uint8Array.from({ length: 300_000 }, (_, n) => n === 0 ? 0 : Math.sin(n) * 1e6);
  await assertGitApplies({ a: text("old") }, { a: text("new"), b: file(noise) });
});
