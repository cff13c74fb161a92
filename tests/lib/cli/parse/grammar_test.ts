import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import * as fc from "fast-check";
import { ork } from "../../../support/cli.ts";
import { tempDir } from "../../../support/files.ts";
import { runSample } from "./sample.ts";

const seeded = { seed: 18, numRuns: 400 };
const SECRET = "Xk29fhqPz81";

for (
  const text of [
    "- rename the flag",
    "-5",
    "->",
    "--- a/file\n+++ b/file",
    "---\ntitle: Notes\n---\nRead this",
    "--force is ignored, why?",
    "-only rename the flag",
    "-help me with this",
    "—or so they say",
  ]
) {
  Deno.test(`${JSON.stringify(text)} cannot be a flag, and so is text`, async () => {
    const { received } = await runSample(["ask", "me", text, "--detach"]);
    assert.deepEqual(received, ["me", [text], { detach: true }]);
  });
}

for (
  const text of [
    "--deny bash",
    "--dney bash",
    "--dney bash --detach",
    "--deny web fetch",
    "—deny",
    "–-deny=bash",
    "––deny bash",
  ]
) {
  Deno.test(`"${text}" as one word is refused, unless it follows --`, async () => {
    const { code, stderr } = await runSample(["ask", "me", text]);
    assert.equal(code, 2);
    assert.match(stderr, /--deny.*To pass it as text, put -- before it/s);
    assert.deepEqual((await runSample(["ask", "me", "--", text])).received, ["me", [text], {}]);
  });
}

for (
  const [argv, message] of [
    [["login", "--with-api-key", SECRET], /--with-api-key takes no value \(Read .* from stdin\)/],
    [["login", `--with-api-key=${SECRET}`], /--with-api-key takes no value/],
    [["--with-api-key", SECRET, "login"], /too many arguments/],
    [["login", SECRET], /too many arguments: expected none, but got 1/],
    [["--api-kye", SECRET], /unknown flag --api-kye/],
    [["agent", "--api-kye", SECRET], /unknown flag --api-kye/],
    [["--api-kye", SECRET, "agnet", "list"], /unknown command "agnet"/],
    [["agent", "get", `--api-key ${SECRET}`], /--api-key is joined to what follows it/],
    [["agent", "get", `--bearer ${SECRET}`], /unknown flag --bearer/],
    [["agent", "list", `--api-key:${SECRET}`], /--api-key is joined/],
    [["agent", "list", `--api-key${SECRET}`], /--api-key is joined/],
    [["agent", "list", `-api-key=${SECRET}`], /unknown flag -api-key\n {2}Did you mean --api-key/],
    [["agent", "list", `---api-key=${SECRET}`], /unknown flag ---api-key/],
    [["agent", "list", `-p${SECRET}`], /unknown flag -p\n/],
    [["agent", "list", "--api-key=", SECRET], /too many arguments/],
    [["agent", "list", "--limit", `--api-key=${SECRET}`], /--limit needs a value, but is followed/],
  ]
) {
  Deno.test(`ork ${argv.join(" ")} is refused without the secret`, async () => {
    const { code, stdout, stderr } = await ork(argv);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
    assert.ok(!stderr.includes(SECRET), stderr);
  });
}

const anyText = fc.string({ unit: fc.constantFrom(..."-=, \n'\"*~/aot1é世😀") });

Deno.test("a line is read as Node's parseArgs reads it, where the two grammars agree", async () => {
  await using empty = await tempDir();
  const spelt = (long: string, short?: string) =>
    anyText.chain((value) =>
      fc.constantFrom(
        [long, value],
        [`${long}=${value}`],
        ...short ? [[short, value]] : [],
        // Go drops the `=` of `-t=value`, and Node keeps it.
        ...short && /^[^=]/.test(value) ? [[short + value]] : [],
      )
    );
  const piece = fc.oneof(
    spelt("--title", "-t"),
    // A word straight after a file may be the next file of a pattern, so a flag follows.
    spelt("--file", "-f").map((words) => [...words, "--detach"]),
    spelt("--deny"),
    fc.constant(["--detach"]),
    anyText.filter((text) => text === "-" || !text.startsWith("-")).map((text) => [text]),
  );
  const ending = fc.option(fc.array(anyText).map((rest) => ["--", ...rest]), { nil: [] });
  const options = {
    title: { type: "string", short: "t" },
    file: { type: "string", short: "f", multiple: true },
    deny: { type: "string", multiple: true },
    detach: { type: "boolean" },
  };
  await fc.assert(
    fc.asyncProperty(fc.array(piece), ending, async (pieces, ending) => {
      const args = [...pieces.flat(), ...ending];
      const { values, positionals: [agent, ...prompt] } = parseArgs({
        args,
        options,
        strict: false,
      });
      const { received } = await runSample(["ask", ...args], { cwd: empty.path });
      assert.deepEqual(received, [agent, prompt, { ...values }]);
    }),
    seeded,
  );
});

Deno.test("any words at all either run the command or are a usage error", async () => {
  await using dir = await tempDir({ a: "", t: "" });
  const fragment = fc.constantFrom(
    ..."ask load -- - -t -f -o --file --schema --deny --limit --label --detach json 0x1 k=v \0"
      .split(" "),
  );
  const word = fc.array(fc.oneof(fragment, anyText), { minLength: 1, maxLength: 2 })
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("ask", "load"), fc.array(word), async (name, words) => {
      const { code, received, stderr } = await runSample([name, ...words], { cwd: dir.path });
      assert.equal(code, received ? 0 : 2, stderr);
    }),
    { ...seeded, numRuns: 1000 },
  );
});

Deno.test("the value of a mistyped flag is never repeated, wherever it stands", async () => {
  const flag = fc.tuple(fc.nat(8), fc.nat(2), fc.constantFrom("", "x", "-", "_", "Y"))
    .map(([at, cut, put]) => [..."--api-key"].toSpliced(Math.max(at, 1), cut, put).join(""))
    .filter((flag) => flag !== "--api-key" && /^--?[a-z]/i.test(flag));
  const given = fc.tuple(flag, fc.constantFrom("=", " ", ":", undefined))
    .map(([flag, glue]) => glue ? [flag + glue + SECRET] : [flag, SECRET]);
  const line = fc.constantFrom([], ["agent"], ["agent", "get"], ["run", "helper"], ["login"]);
  await fc.assert(
    fc.asyncProperty(line, given, fc.nat(2), async (line, given, at) => {
      const { code, stdout, stderr } = await ork(line.toSpliced(at, 0, ...given));
      assert.equal(code, 2);
      assert.ok(!(stdout + stderr).includes(SECRET), stderr);
    }),
    seeded,
  );
});

Deno.test("repeated key=value flags make the object that a map of the trimmed pairs does", async () => {
  const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "a"), anyText)
    .filter((key) => key.trim() !== "" && !key.includes("="));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(key, anyText), { minLength: 1 }), async (pairs) => {
      const argv = pairs.flatMap(([key, value]) => ["--label", `${key}=${value}`]);
      const { received: [{ label }] } = await runSample(["load", ...argv]);
      const expected = new Map(pairs.map(([key, value]) => [key.trim(), value.trim()]));
      assert.deepEqual(new Map(Object.entries(label)), expected);
    }),
    seeded,
  );
});
