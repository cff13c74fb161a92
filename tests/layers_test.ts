// Holds the real import graph to the layers that docs/architecture.md describes.
import assert from "node:assert/strict";
import { tempDir } from "./support/files.ts";

/** From the top. Any other folder in lib/ is a feature. */
const LAYERS = [
  "main.ts",
  "commands",
  "lib/cli",
  "features",
  "lib/runs",
  "lib/api",
  "lib/system",
  "lib/base",
];

interface Import {
  from: string;
  to: string;
  /** `type` is erased, and `lazy` is a dynamic import. */
  kind: "static" | "lazy" | "type";
}

const root = new URL("../", import.meta.url);

function filesIn(folder: string): string[] {
  return [...Deno.readDirSync(new URL(folder, root))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
}

async function readImports(): Promise<Import[]> {
  // Starting from main.ts alone would miss the files that only a script uses.
  const sources = ["main.ts", ...filesIn("commands"), ...filesIn("lib")];
  await using entry = await tempDir({
    "all.ts": sources.filter((file) => file.endsWith(".ts"))
      .map((file) => `import ${JSON.stringify(new URL(file, root))};`).join("\n"),
  });
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "--config", "deno.json", entry.join("all.ts")],
    cwd: root,
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  const own = (url = "") =>
    url.startsWith(root.href) && url.endsWith(".ts") ? url.slice(root.href.length) : undefined;
  const { modules } = JSON.parse(new TextDecoder().decode(stdout));
  return modules.flatMap(({ specifier, dependencies = [] }) =>
    dependencies.flatMap(({ code, type, isDynamic }) => {
      const [from, to] = [own(specifier), own((code ?? type)?.specifier)];
      return from && to ? { from, to, kind: !code ? "type" : isDynamic ? "lazy" : "static" } : [];
    })
  );
}

const folderOf = (file: string) => /^(lib\/)?[^/]+/.exec(file)![0];

function depthOf(file: string): number {
  const folder = folderOf(file);
  if (LAYERS.includes(folder)) return LAYERS.indexOf(folder);
  assert.match(file, /^lib\/[^/]+\//, `${file} is in no layer`);
  return LAYERS.indexOf("features");
}

function upward(imports: Import[]): string[] {
  return imports.filter(({ from, to }) => depthOf(to) < depthOf(from))
    .map(({ from, to }) => `${from} -> ${to}`);
}

function cycles(edges: { from: string; to: string }[]): string[] {
  const outgoing = Map.groupBy(edges.filter(({ from, to }) => from !== to), ({ from }) => from);
  const finished = new Set<string>();
  const found = new Set<string>();
  function visit(node: string, trail: string[]) {
    if (trail.includes(node)) found.add([...trail.slice(trail.indexOf(node)), node].join(" -> "));
    else if (!finished.has(node)) {
      for (const { to } of outgoing.get(node) ?? []) visit(to, [...trail, node]);
      finished.add(node);
    }
  }
  for (const node of outgoing.keys()) visit(node, []);
  return [...found];
}

const imports = await readImports();

Deno.test("the graph has imports of every kind", () => {
  assert.deepEqual(new Set(imports.map(({ kind }) => kind)), new Set(["static", "lazy", "type"]));
});

Deno.test("imports run down the layers, even those of types", () => {
  assert.deepEqual(upward(imports), []);
});

Deno.test("no two folders of lib import each other, even through a third", () => {
  const edges = imports.map(({ from, to }) => ({ from: folderOf(from), to: folderOf(to) }));
  assert.deepEqual(cycles(edges), []);
});

Deno.test("no file imports itself through others, even for a type", () => {
  assert.deepEqual(cycles(imports), []);
});

Deno.test("code outside lib/runs imports only its mod.ts", () => {
  const entries = imports.filter(({ from, to }) =>
    folderOf(to) === "lib/runs" && folderOf(from) !== "lib/runs"
  );
  assert.deepEqual([...new Set(entries.map(({ to }) => to))], ["lib/runs/mod.ts"]);
});

Deno.test("the checks find an upward import and a cycle", () => {
  const edges: Import[] = [
    { from: "lib/cli/a.ts", to: "lib/apply/b.ts", kind: "static" },
    { from: "lib/apply/b.ts", to: "lib/cli/a.ts", kind: "static" },
  ];
  assert.deepEqual(upward(edges), ["lib/apply/b.ts -> lib/cli/a.ts"]);
  assert.deepEqual(cycles(edges), ["lib/cli/a.ts -> lib/apply/b.ts -> lib/cli/a.ts"]);
});
