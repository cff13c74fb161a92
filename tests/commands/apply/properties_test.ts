import assert from "node:assert/strict";
import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { manifestSets } from "./arbitraries.ts";
import { BUILTIN_RULES, type Project, startProject } from "./project.ts";

const sets = manifestSets(BUILTIN_RULES);
const RUNS = { seed: 20260101, numRuns: 20, endOnFailure: true };

async function converge(project: Project, { manifests, files }) {
  await Deno.mkdir(project.dir.join("skill"), { recursive: true });
  await Deno.remove(project.dir.join("skill"), { recursive: true });
  for (const [name, content] of Object.entries<string>(files)) {
    await project.write(`skill/${name}`, content);
  }
  return await project.converge(manifests, ["--replace"]);
}

const INCIDENTAL = /^(created_at|updated_at|next_fire_at|latest_version|version)$/;

/** All that the server holds, read without ork, and less what differs between two workspaces. */
async function contentsOf(project: Project) {
  const collections = "agents environments vaults memory_stores skills guardrails triggers";
  const rows = (await Promise.all(collections.split(" ").map((name) => project.all(name)))).flat();
  for (const { id, guardrail_ids, model } of await project.all("agents", { beta: true })) {
    Object.assign(rows.find((row) => row.id === id), { guardrail_ids, provider: model.provider });
  }
  for (const row of rows.filter(({ type }) => type === "skill")) {
    const reply = await project.request(
      `GET /v1/skills/${row.id}/versions/${row.latest_version}/content`,
    );
    row.files = unzipSync(await reply.bytes());
  }
  for (const row of rows.filter(({ type }) => type === "guardrail")) row.phases.sort();
  // Naming the default harness and leaving it out are the same thing.
  for (const row of rows.filter(({ type }) => type === "agent")) {
    row.metadata.harness ??= "claude_agent_sdk";
  }
  const names = new Map(
    rows.map((row) => [row.id, `${row.type} ${row.name ?? row.display_name ?? row.display_title}`]),
  );
  const portable = JSON.stringify(
    Object.fromEntries(rows.map((row) => [names.get(row.id), row])),
    (key, value) => INCIDENTAL.test(key) ? undefined : names.get(value) ?? value,
  );
  return JSON.parse(portable);
}

Deno.test("after any apply, diff is empty, and the earlier state leaves no trace", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(sets, sets, async (first, second) => {
      await using edited = await startProject();
      await converge(edited, first);
      const { resources } = (await converge(edited, second)).json();
      for (const { kind, action } of resources) seen.add(`${action} ${kind}`);
      await using fresh = await startProject();
      await converge(fresh, second);
      assert.deepEqual(await contentsOf(edited), await contentsOf(fresh));
    }),
    RUNS,
  );
  const kinds = ["Agent", "Environment", "Guardrail", "MemoryStore", "Skill", "Trigger", "Vault"];
  const wanted = [...kinds.map((kind) => `update ${kind}`), "replace Agent", "replace Trigger"];
  assert.deepEqual(wanted.filter((outcome) => !seen.has(outcome)), []);
});

Deno.test("an export has no diff, and reproduces the workspace in an empty one", async () => {
  await fc.assert(
    fc.asyncProperty(sets, async (set) => {
      await using source = await startProject();
      await converge(source, set);
      const printed = await source.ork(["export"]);
      const written = await source.ork(["export", "--output-dir", "out"]);
      assert.deepEqual([printed.code, written.code, written.stderr], [0, 0, ""]);
      for (const path of ["-", "out"]) {
        const { code, stdout, stderr } = await source.ork(["diff", "-f", path], {
          stdin: printed.stdout,
        });
        assert.deepEqual([stdout, code], ["", 0], stderr);
      }

      await using copy = await startProject();
      const applied = await copy.ork(["apply", "-f", source.dir.join("out")]);
      assert.equal(applied.code, 0, applied.stderr);
      assert.deepEqual(await contentsOf(copy), await contentsOf(source));
      assert.equal((await copy.ork(["export"])).stdout, printed.stdout);
    }),
    RUNS,
  );
});
