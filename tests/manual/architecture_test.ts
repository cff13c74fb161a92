// Keeps docs/architecture.md true: its example, the paths that it names and its list of libraries.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { group, lazy } from "../../lib/cli/parse/tree.ts";
import { runProgram } from "../../lib/cli/program.ts";
import { PROJECT_ROOT } from "../support/bundle.ts";
import { testContext } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { read } from "./support.ts";

const page = read("docs/architecture.md");

Deno.test("the example command compiles and runs", async () => {
  const [, example] = /^```ts\n(.*?)^```/ms.exec(page)!;
  await using dir = await tempDir({
    "cheapest.ts": example.replaceAll('"../', `"${pathToFileURL(join(PROJECT_ROOT, "/"))}`),
  });
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["check", "--quiet", "--config", "deno.json", dir.join("cheapest.ts")],
    cwd: PROJECT_ROOT,
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));

  const cheapest = lazy(() => import(pathToFileURL(dir.join("cheapest.ts")).href));
  const root = () => group({ summary: "Example", subcommands: { cheapest } });
  const data = [["a", "dear", 15], ["a", "fair", 5], ["b", "least", 1]]
    .map(([provider, model_id, usd]) => ({ provider, model_id, output_per_million_tokens: usd }));
  const { context, stdout } = testContext({
    server: { url: "http://engine.test" },
    fetch: () => Promise.resolve(Response.json({ data, groups: [{ name: "pricing.runorca.ai" }] })),
  });
  assert.equal(await runProgram(root, ["cheapest", "--provider", "a", "-o", "id"], context), 0);
  assert.equal(stdout.text(), "fair\n");
});

Deno.test("every path that it names exists, and every folder of lib is named", () => {
  const named = [...page.matchAll(/`((?:lib|commands|tests|scripts|compose)\/[\w./]*)`/g)];
  const ofRuns = [
    .../^## A run\n(.*?)^## /ms.exec(page)![1].matchAll(/(?<![\w/])((?!lib\/)[\w/]+\.ts)/g),
  ];
  const paths = [...named.map(([, path]) => path), ...ofRuns.map(([, name]) => `lib/runs/${name}`)];
  const missing = paths.filter((path) => !existsSync(join(PROJECT_ROOT, path)));
  assert.deepEqual(missing, ["commands/cheapest.ts"]);
  for (const { name } of Deno.readDirSync(join(PROJECT_ROOT, "lib"))) {
    assert.match(page, new RegExp(`\`(lib/)?${name}/?\``));
  }
});

Deno.test("it lists exactly the libraries in use", () => {
  const [, table] = /^## Libraries\n.*?^(\|.*?)\n\n/ms.exec(page)!;
  const firstCells = table.split("\n").map((row) => row.split("|")[1]).join();
  const listed = [...firstCells.matchAll(/`(.*?)`/g)].map(([, name]) => name);
  const used = Object.keys(JSON.parse(read("deno.json")).imports);
  assert.deepEqual(listed.sort(), used.filter((name) => !name.startsWith("@types/")).sort());
});
