import assert from "node:assert/strict";
import stringWidth from "string-width";
import { parse } from "yaml";
import { ork, type OrkOptions } from "../../support/cli.ts";
import { serve } from "../../support/server.ts";

async function show(reply: unknown, line: string, options: OrkOptions = {}) {
  await using server = serve(() => Response.json(reply));
  return await ork(["agent", ...line.split(" ")], { server, ...options });
}

const ID = "agt_9R3T6WB2HX8K4MQ1ZD5C";
const HOSTILE = "a\tb\nc\r\x1b[31md\x1b]0;title\x07e\u202ef\x9bg";
// deno-lint-ignore no-control-regex
const LIVE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]/;
const list = {
  data: ["世界の助手 👩‍👩‍👧 é".repeat(9), HOSTILE, "plain"].map((name) => ({
    id: ID,
    name,
    model: "m",
  })),
};

for (const width of [40, 61, 80, 120]) {
  Deno.test(`a table fits ${width} columns, keeps ids whole and stays aligned`, async () => {
    const lines = (await show(list, "list", { terminal: width })).stdout.trimEnd().split("\n");
    assert.equal(lines.length, 4);
    for (const line of lines) assert(stringWidth(line) <= width, line);
    for (const line of lines.slice(1)) assert(line.startsWith(`${ID}  `), line);
    if (width === 40) return;
    const starts = lines.map((line) => stringWidth(line.slice(0, line.search(/ (MODEL|m)( |$)/))));
    assert.equal(new Set(starts).size, 1, lines.join("\n"));
  });
}

Deno.test("a piped table is uncut, and server text adds no row or column", async () => {
  const rows = (await show(list, "list -o table")).stdout.slice(0, -1).split("\n");
  assert.deepEqual(rows.map((row) => row.split("\t").length), [6, 6, 6, 6]);
  assert.deepEqual(rows.map((row) => row.split("\t")[1]), [
    "NAME",
    list.data[0].name,
    "a b c defg",
    "plain",
  ]);
});

Deno.test("no format lets a control or bidirectional character reach a terminal", async () => {
  const agent = { id: HOSTILE, name: HOSTILE, [HOSTILE]: { [HOSTILE]: [HOSTILE] } };
  for (
    const flag of ["-otext", "-ojson", "-oyaml", "-otable", "-oid", "-ondjson", "--query=name"]
  ) {
    const { code, stdout } = await show(agent, `get agt_1 ${flag}`, { terminal: true });
    assert.equal(code, 0);
    assert.doesNotMatch(stdout, LIVE, flag);
  }
});

Deno.test("JSON and YAML keep every value, for YAML 1.1 readers too", async () => {
  const agent = {
    id: "agt_1",
    name: HOSTILE,
    words: ["no", "010", "1:30", "2026-09-14", "a\u202e\nb\n"],
  };
  assert.deepEqual((await show(agent, "get agt_1")).json(), agent);
  const { stdout } = await show(agent, "get agt_1 -o yaml");
  for (const version of ["1.1", "1.2"]) assert.deepEqual(parse(stdout, { version }), agent);
});

Deno.test("a detail view shows nested fields and leaves out empty ones", async () => {
  const agent = {
    id: "agt_1",
    version: 2,
    description: null,
    system: "a\nb",
    tools: [{ type: "t" }],
  };
  assert.equal(
    (await show(agent, "get agt_1", { terminal: true })).stdout,
    "ID:      agt_1\nVersion: 2\nSystem:\n  a\n  b\nTools:\n  - type: t\n",
  );
});

Deno.test("colour needs a terminal and no NO_COLOR", async () => {
  const env = { NO_COLOR: "" };
  assert.match((await show(list, "list", { terminal: true, env })).stdout, LIVE);
  assert.doesNotMatch((await show(list, "list -o table", { env })).stdout, LIVE);
});

Deno.test("an empty list is a note on a terminal, and data in a pipe", async () => {
  const onTerminal = await show({ data: [] }, "list", { terminal: true });
  assert.deepEqual([onTerminal.code, onTerminal.stdout, onTerminal.stderr], [
    0,
    "",
    "No agents.\n",
  ]);
  assert.equal((await show({ data: [] }, "list -o id")).stdout, "");
});

Deno.test("--query prints a string bare and anything else as JSON", async () => {
  assert.equal((await show(list, "list --query data[2].name")).stdout, "plain\n");
  assert.deepEqual((await show(list, "list --query data[].model")).json(), ["m", "m", "m"]);
  assert.equal((await show(list, "list --query model -o ndjson")).stdout, "m\nm\nm\n");
  assert.equal((await show(list, "list --query absent")).stdout, "null\n");
});

Deno.test("rows with missing, null or differently typed fields still print", async () => {
  const odd = {
    data: [null, 7, "text", [], { id: 1, name: { a: 1 }, model: [], updated_at: true }],
  };
  for (const reply of [odd, { data: null }, { data: "text" }, [], 5]) {
    const result = await show(reply, "list", { terminal: true });
    assert.equal(result.code, 0, result.stderr);
  }
  assert.match((await show(odd, "list -o table")).stdout, /^1\t{"a":1}\t\[\]\t\tactive\ttrue$/m);
});
