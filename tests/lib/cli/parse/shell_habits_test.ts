import assert from "node:assert/strict";
import { words } from "../../../support/command_lines.ts";
import { tempDir } from "../../../support/files.ts";
import { runSample } from "./sample.ts";

const FILES = { "a.csv": "", "b.csv": "", "d/x": "", "d/y.md": "", "notes": "", ".e/z": "" };
const STAR = "a.csv b.csv d notes";

async function run(line: string, files: Record<string, string> = FILES) {
  await using dir = await tempDir(files);
  return await runSample(words(line), { cwd: dir.path, env: { HOME: "/home/me" } });
}

for (
  const [line, received] of [
    ["load -f a.csv b.csv d notes", [{ file: ["a.csv", "b.csv", "d", "notes"] }]],
    ["load -f d/x notes --detach -f a.csv", [{ file: ["d/x", "notes", "a.csv"], detach: true }]],
    [`ask me Sum -f ${STAR}`, ["me", ["Sum"], { file: STAR.split(" ") }]],
    ["ask me -f a.csv b.csv 'Sum them'", ["me", ["Sum them"], { file: ["a.csv", "b.csv"] }]],
    ["ask me -f d/ .e/ Sum", ["me", ["Sum"], { file: ["d/", ".e/"] }]],
    ["ask -f d/x d/y.md me Sum", ["me", ["Sum"], { file: ["d/x", "d/y.md"] }]],
    [`ask me -f ${STAR} 'Sum them'`, ["me", ["Sum them"], { file: STAR.split(" ") }]],
    [`ask -f ${STAR} me 'Sum them'`, ["me", ["Sum them"], { file: STAR.split(" ") }]],
    [`ask me -f ${STAR} --detach 'Sum it'`, ["me", ["Sum it"], {
      file: STAR.split(" "),
      detach: true,
    }]],
    ["ask me Sum -f d notes", ["me", ["Sum"], { file: ["d", "notes"] }]],
    ["ask me -f notes.md test the parser", ["me", ["test", "the", "parser"], {
      file: ["notes.md"],
    }]],
    ["ask me Now -f notes.md test it", ["me", ["Now", "test", "it"], { file: ["notes.md"] }]],
    ["ask me -f notes.md test 'the parser'", ["me", ["test", "the parser"], {
      file: ["notes.md"],
    }]],
    ["ask me -f a.csv 'Compare with b.csv'", ["me", ["Compare with b.csv"], { file: ["a.csv"] }]],
    ["ask me -f a.csv 'Q1 b.csv' Sum", ["me", ["Sum"], { file: ["a.csv", "Q1 b.csv"] }]],
    ["ask me --schema a.csv 'Read b.csv'", ["me", ["Read b.csv"], { schema: "a.csv" }]],
    ["ask me Sum --schema a.csv 'and b.csv'", ["me", ["Sum", "and b.csv"], { schema: "a.csv" }]],
    ["ask me --deny=notes.md test", ["me", ["test"], { deny: ["notes.md"] }]],
    ["ask -f a.csv d Sum", ["d", ["Sum"], { file: ["a.csv"] }]],
    ["ask me Sum -f a.csv c.csv", ["me", ["Sum"], { file: ["a.csv", "c.csv"] }]],
    ["ask me Sum -f - it up", ["me", ["Sum", "it", "up"], { file: ["-"] }]],
    ["ask me Sum -f a.csv -", ["me", ["Sum", "-"], { file: ["a.csv"] }]],
    ["ask me -f a.csv -- b.csv", ["me", ["b.csv"], { file: ["a.csv"] }]],
    [`ask me -f a.csv ${"x".repeat(300)}`, ["me", ["x".repeat(300)], { file: ["a.csv"] }]],
    ["check --schema a.csv b.csv", ["b.csv", { schema: "a.csv" }]],
    ["check notes -f a.csv b.csv", ["notes", { file: ["a.csv", "b.csv"] }]],
    ["ask me --deny * Sum", ["me", ["Sum"], { deny: ["*"] }]],
    ["ask me --deny notes Sum", ["me", ["Sum"], { deny: ["notes"] }]],
    ["load --file=~/a.csv --title=~/a", [{ file: ["/home/me/a.csv"], title: "~/a" }]],
    ["-o json load -o text --detach --detach=false", [{ output: "text", detach: false }]],
    ["load --schema a.csv --schema a.csv", [{ schema: "a.csv" }]],
  ]
) {
  Deno.test(`${line.slice(0, 60)} means the same in any folder`, async () => {
    for (const files of [FILES, {}, { "notes.md": "", "test/a": "" }, { "~/a.csv": "", "z": "" }]) {
      assert.deepEqual(await run(line, files), { code: 0, received, stderr: "" });
    }
  });
}

for (
  const [line, message, files] of [
    [`ask me Sum --deny ${STAR}`, /Write --deny '\*'/],
    [`ask me --deny ${STAR} Sum`, /Write --deny '\*'/],
    ["ask me Sum --deny only.txt", /Write --deny '\*'/, { "only.txt": "" }],
    ["ask me --schema a.csv b.csv Sum", /--schema takes one file, but got 2/],
    [`load --title ${STAR}`, /too many arguments.*\n.*--title takes one value\. Quote/],
    [`ask me Sum --deny .e ${STAR}`, /Write --deny '\*'/],
    ["ask me Sum --deny -x a", /Write --deny '\*'/, { "-x": "", "a": "" }],
    ["ask me Sum --deny a --detach", /Write --deny '\*'/, { "--detach": "", "a": "" }],
    ["ask me Sum --schema new.csv other.csv", /--schema takes one file, but got 2/],
  ]
) {
  Deno.test(`${line} is refused with the cause`, async () => {
    const { code, received, stderr } = await run(line, files);
    assert.deepEqual([code, received], [2, undefined]);
    assert.match(stderr, message);
  });
}

Deno.test("a file that is not read gets a warning", async () => {
  const ambiguous = await run("ask me -f a.csv notes");
  assert.deepEqual(ambiguous.received, ["me", ["notes"], { file: ["a.csv"] }]);
  assert.match(ambiguous.stderr, /^warning: "notes" is read as an argument/);

  const replaced = await run("load --schema a.csv --schema b.csv");
  assert.deepEqual(replaced.received, [{ schema: "b.csv" }]);
  assert.match(replaced.stderr, /^warning: --schema takes one file: "a.csv" is ignored/);
});
