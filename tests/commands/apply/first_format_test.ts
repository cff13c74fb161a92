import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { startProject } from "./project.ts";

Deno.test("manifests in the first format still apply, and mean the same", async () => {
  const folder = fileURLToPath(new URL("first_format", import.meta.url));
  await using project = await startProject();
  const applied = await project.ork(["apply", "-f", folder]);
  assert.deepEqual([applied.code, applied.stderr], [0, ""]);
  assert.equal((await project.ork(["diff", "-f", folder])).code, 0);
  const exported = await Deno.readTextFile(new URL("first_format_export.json", import.meta.url));
  assert.deepEqual((await project.ork(["export", "--json"])).json(), JSON.parse(exported));
});
