import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseProperties } from "../../../lib/hosted/metadata.ts";
import { ork } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { httpReply, serveRaw } from "../../support/raw_server.ts";
import { ALL_GROUPS, discovery, type Stub } from "../../support/server.ts";
import { hosted, noContent, refused } from "./support.ts";

const URL = "sink://lake@1";
const PATH = "/packages/sink/lake/1";

Deno.test("update-metadata changes only what a flag names", async () => {
  const stored = {
    description: "d",
    contact: "c",
    createTime: 5,
    properties: { a: "1" },
    sum: "x",
  };
  const sent = async (flags: string) =>
    (await hosted(`packages update-metadata ${URL} ${flags}`, [
      [`GET ${PATH}/metadata`, stored],
      [`PUT ${PATH}/metadata`, noContent],
    ])).last.json();
  assert.deepEqual(await sent('-P b=1,2 -P c=3,"d=x=y,z"'), {
    ...stored,
    properties: { b: "1,2", c: "3", d: "x=y,z" },
  });
  assert.deepEqual(await sent("--description= --clear-properties"), {
    contact: "c",
    createTime: 5,
    sum: "x",
  });
});

Deno.test("any two or more properties survive as a CSV record", () => {
  const pair = fc.tuple(fc.string().filter((key) => !key.includes("=")), fc.string());
  fc.assert(
    fc.property(fc.array(pair, { minLength: 2 }), (pairs) => {
      const items = pairs.map(([key, value]) => `${key}=${value}`)
        .map((item) => /[",]/.test(item) ? `"${item.replaceAll('"', '""')}"` : item);
      assert.deepEqual(parseProperties("-P", items.join(",")), Object.fromEntries(pairs));
    }),
    { seed: 3 },
  );
});

Deno.test("bad package URLs, properties and targets are refused locally", async () => {
  for (const url of ["sink://@1", "sink://a@", "sink://a/b@1", "sink://a@1@2", "sink://a b@1"]) {
    await refused(["packages", "delete", url], /invalid package URL/);
  }
  await refused("packages delete Sink://a@1", /the type "Sink"/);
  await refused("packages delete sink://a@..", /not a valid/);
  for (const value of ["lonely", "a=1,b,c=2", '"a=1,b=2']) {
    await refused(`packages update-metadata ${URL} -P ${value}`, /--properties must be key=value/);
  }
  await refused(`packages download ${URL} --path gone/a.nar`, /directory does not exist/);
  await refused(`packages upload ${URL} --path gone.nar`, /gone\.nar/);
});

Deno.test("a package goes from stdin and to stdout byte for byte", async () => {
  const bytes = Uint8Array.from({ length: 256 }, (_, index) => index);
  const { last } = await hosted(`packages upload ${URL} --path -`, [[`POST ${PATH}`, noContent]], {
    stdin: bytes,
  });
  const form = await last.form();
  assert.deepEqual([await (form.get("file") as File).bytes(), form.get("metadata")], [bytes, "{}"]);
  const down = await hosted(`packages download ${URL} --path -`, [
    [`GET ${PATH}`, new Response(bytes)],
  ]);
  assert.deepEqual(await down.bytes(), bytes);
});

Deno.test("an empty --path uploads the metadata alone, with a warning", async () => {
  const { last, stderr } = await hosted(`packages upload ${URL} --path=`, [
    [`POST ${PATH}`, noContent],
  ]);
  assert.deepEqual([...(await last.form()).keys()], ["metadata"]);
  assert.match(stderr, /only the metadata/);
});

Deno.test("transfers show progress on a terminal only", async () => {
  const transfers: [string, Stub][] = [
    [`packages upload ${URL} --path a.nar`, [`POST ${PATH}`, noContent]],
    [`packages download ${URL} --path a.nar`, [`GET ${PATH}`, () => new Response("bytes")]],
    ["sources update w -a a.nar", ["PUT /connectors/sources/w", noContent]],
  ];
  const files = { "a.nar": "bytes" };
  for (const [line, stub] of transfers) {
    assert.match((await hosted(line, [stub], { files, terminal: true })).stderr, /5 B {2}a\.nar/);
    assert.equal((await hosted(line, [stub], { files })).stderr, "");
  }
});

Deno.test("a download that breaks off leaves the old file whole", async () => {
  await using dir = await tempDir({ "a.nar": "old" });
  await using server = serveRaw(({ write }, attempt) =>
    write(
      attempt === 1
        ? httpReply(JSON.stringify(discovery(ALL_GROUPS)))
        : httpReply("half", { length: 100 }),
    )
  );
  const argv = ["packages", "download", URL, "--path", "a.nar"];
  const { code, stdout } = await ork(argv, { server, cwd: dir.path });
  assert.deepEqual([code, stdout, dir.list(), await dir.read("a.nar")], [1, "", ["a.nar"], "old"]);
});

Deno.test("an empty reply lists no packages, and an object is an error", async () => {
  const list = (reply: unknown) =>
    hosted("packages list --type sink -o json", [["GET /packages/sink", reply]]);
  assert.equal((await list(noContent)).stdout, "[]\n");
  assert.match((await list({ a: 1 })).stderr, /the reply is not a list/);
});
