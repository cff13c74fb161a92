import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Input } from "../../../lib/system/input.ts";
import { ork, startOrk, testContext } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { expectRequests, serve } from "../../support/server.ts";

const create = (file: string) => ["agent", "vaults", "create", "-f", file];
const yaml = "display_name: Café\nmetadata:\n  note: |\n    one\n    two\n  on: 2026-09-14\n";
const body = { display_name: "Café", metadata: { note: "one\ntwo\n", on: "2026-09-14" } };

for (
  const [form, content] of Object.entries({
    "YAML": yaml,
    "YAML with a BOM and CRLF": `\ufeff${yaml.replaceAll("\n", "\r\n")}`,
    "YAML between document markers": `# vault\n---\n${yaml}---\n`,
    "JSON with a BOM, tabs and CRLF": `\ufeff${
      JSON.stringify(body, null, "\t").replaceAll("\n", "\r\n")
    }`,
    "JSON with comments": `// vault\n${
      JSON.stringify(body, null, 2).replace(",", ", /* a */ // b")
    }`,
    "YAML in braces": '{display_name: Café, metadata: {note: "one\\ntwo\\n", on: 2026-09-14}}',
    "a Python dict":
      "{'display_name': 'Café', 'metadata': {'note': \"one\\ntwo\\n\", 'on': '2026-09-14'}}",
    "JSON with a trailing comma": JSON.stringify(body).replace(/}$/, ",}"),
  })
) {
  Deno.test(`${form} gives the same body, from a file or from stdin`, async () => {
    await using dir = await tempDir({ "vault file": content });
    await using server = serve(() => Response.json({}));
    await ork(create("vault file"), { server, cwd: dir.path });
    await ork(create("-"), { server, stdin: content });
    assert.deepEqual(server.requests.map((request) => request.json()), [body, body]);
  });
}

Deno.test("a text file has the same lines whatever ends them", async () => {
  await using server = serve(() => Response.json({}));
  for (const stdin of ["a\nb", "a\r\nb", "a\rb"]) {
    await ork(["agent", "update", "agt_1", "--system-file", "-"], { server, stdin });
    assert.equal(server.requests.pop()?.json().system, "a\nb");
  }
});

Deno.test("big integers in a file reach the server exactly", async () => {
  await using server = serve(() => Response.json({}));
  for (
    const stdin of [
      "display_name: a\nn: 9007199254740993",
      '{"display_name":"a","n":9007199254740993}',
    ]
  ) {
    await ork(create("-"), { server, stdin });
    assert.equal(server.requests.pop()?.text, '{"display_name":"a","n":9007199254740993}');
  }
});

const aliasBomb = "a0: &a0 [x]\n" +
  Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");

for (
  const [fault, content, message] of [
    [
      "UTF-16",
      Buffer.from(`\ufeff${yaml}`, "utf16le"),
      /v.yaml is not UTF-8 text\n {2}Save it as UTF-8/,
    ],
    ["UTF-16 with no BOM", Buffer.from("a: b", "utf16le"), /not UTF-8 text/],
    ["Latin-1", Buffer.from(yaml, "latin1"), /not UTF-8 text/],
    ["no content", "# nothing\n", /v.yaml is empty/],
    ["a list", "- a\n", /v.yaml must hold an object/],
    ["two documents", "a: 1\n---\nb: 2\n", /v.yaml:3: expected one document/],
    ["a tab for indentation", "a:\n\tb: 1\n", /v.yaml:2: indent with spaces/],
    ["a tab after a list's first key", "- a: 1\n\tb: 2\n", /v.yaml:2: indent with spaces/],
    ["a Markdown fence", "```yaml\na: 1\n```\n", /v.yaml:1: this is a Markdown fence/],
    ["a comment of JavaScript's", "// vault\na: 1", /v.yaml:1: a comment must start with #/],
    ["a no-break space", "a: 1\nb:\u00a02\nc: 3\n", /v.yaml:2: .*no-break space/],
    ["a repeated key", "a: 1\nb: 2\na: 3\n", /v.yaml:3: the key "a" appears twice/],
    ["broken JSON", '{\n  "a": 1\n  "b": 2\n}', /v.yaml:[23]: /],
    ["an unquoted template", "a: 1\nb: {{name}}\n", /v.yaml:2: a key must be text/],
    [
      "an unknown tag",
      "a: !secret b\n",
      /v.yaml:1: this tag is not known; quote a value that starts with !\n$/,
    ],
    ["infinity", "a: .inf\n", /v.yaml:1: this is not a number that JSON can hold/],
    ["deep nesting", "[".repeat(200_000), /v.yaml:1: nested deeper than the limit of 100 levels/],
    ["101 levels", `${'{"a":'.repeat(101)}1${"}".repeat(101)}`, /limit of 100 levels/],
    ["an alias that holds itself", "a: &a [*a]\n", /limit of 100/],
    ["multiplying aliases", aliasBomb, /v.yaml:7: aliases expand past the limit of 500000 values/],
    ["multiplying aliases of an empty list", aliasBomb.replace("[x]", "[]"), /aliases expand past/],
    [
      "multiplying merges",
      "a0: &a0 {}\n" +
      Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`).join(
        "\n",
      ),
      /aliases expand past/,
    ],
    [
      "many aliases of a long text",
      `a: &a ${"x".repeat(100_000)}\nb: [${"*a,".repeat(1000)}]`,
      /v.yaml:2: aliases expand past the limit of 64 MiB/,
    ],
    ["too many values", "- a\n".repeat(500_001), /v.yaml goes past the limit of 500000 values/],
    ["an alias with no anchor", "a: 1\nb: *c\n", /v.yaml:2: no anchor has this name/],
    ["a colon in a value", "a: 1\ndescription: Use for: minutes\n", /v.yaml:2: quote the value/],
    ["a value that ends in a colon", "a: Do this:\n", /v.yaml:1: quote the value/],
    ["a Windows path in double quotes", 'a: "C:\\Users"\n', /v.yaml:1: .*write a backslash as/],
    [
      "too many bytes",
      new Uint8Array(16 * 1024 * 1024 + 1),
      /v.yaml is larger than the limit of 16 MiB/,
    ],
  ]
) {
  Deno.test(`a file with ${fault} is refused by name, before any request`, async () => {
    await using dir = await tempDir({ "v.yaml": content });
    await using server = expectRequests([]);
    const result = await ork(create("v.yaml"), { server, cwd: dir.path });
    assert.equal(result.code, 2);
    assert.match(result.stderr, message);
  });
}

Deno.test("a missing file and a directory are named", async () => {
  await using dir = await tempDir({ "folder/a": "" });
  for (const name of ["absent.yaml", "folder"]) {
    const result = await ork(create(name), { cwd: dir.path });
    assert.equal(result.code, 2);
    assert.match(result.stderr, new RegExp(`^Error: cannot read "${name}": `));
  }
});

Deno.test("endless stdin is refused at 16 MiB", async () => {
  const stdin = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1 << 20)) });
  assert.match(
    (await ork(create("-"), { stdin })).stderr,
    /stdin is larger than the limit of 16 MiB/,
  );
});

Deno.test("Ctrl-C ends a wait for stdin", async () => {
  const running = startOrk(create("-"), { stdin: new ReadableStream() });
  running.interrupts.interrupt();
  const { code, stderr } = await running.result;
  assert.deepEqual([code, stderr], [130, ""]);
});

Deno.test("a tilde that the shell left alone is the home directory, in any folder", async () => {
  await using home = await tempDir({ "v.yaml": "display_name: home" });
  await using dir = await tempDir({ "a/~/v.yaml": "display_name: literal" });
  await using server = serve(() => Response.json({}));
  const here = dir.join("a");
  for (const [cwd, path] of [[dir.path, "~/v.yaml"], [here, "~/v.yaml"], [here, "./~/v.yaml"]]) {
    await ork(create(path), {
      server,
      cwd,
      env: { HOME: home.path, USERPROFILE: home.path },
    });
  }
  assert.deepEqual(server.requests.map(({ json }) => json().display_name), [
    "home",
    "home",
    "literal",
  ]);
});

Deno.test("a message with a Latin-1 byte is sent with a warning, and a system prompt is not", async () => {
  await using server = serve(() => Response.json({ data: [] }));
  const send = "agent sessions events send message --session ses_1".split(" ");
  const options = { server, stdin: Buffer.from("café", "latin1") };
  assert.match((await ork([...send, "--text-file", "-"], options)).stderr, /^warning: .*U\+FFFD/);
  assert.equal((await ork([...send, "--text", "a", "--system-file", "-"], options)).code, 2);
  assert.deepEqual(server.requests.map(({ json }) => json().events[0].content[0].text), [
    "caf\ufffd",
  ]);
});

Deno.test("a lenient read replaces bytes that are not UTF-8, and says so", async () => {
  const warnings: string[] = [];
  const read = (stdin: Uint8Array) =>
    new Input(testContext({ stdin }).context)
      .text("-", { onInvalidBytes: (warning) => void warnings.push(warning) });
  assert.equal(await read(Buffer.from("café \ufffd")), "café \ufffd");
  await assert.rejects(read(Buffer.from("\ufeffcafé", "utf16le")), /stdin is not UTF-8 text/);
  assert.deepEqual(warnings, []);
  assert.equal(await read(Buffer.from("+café\r\n", "latin1")), "+caf\ufffd\n");
  assert.deepEqual(warnings, ["stdin holds bytes that are not UTF-8; each was replaced by U+FFFD"]);
});
