import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import * as fc from "fast-check";
import { hasUnsafe } from "../../../../lib/base/text.ts";
import { stringWidth } from "../../../../lib/cli/output/width.ts";
import { markdownLines, MarkdownStream } from "../../../../lib/cli/render/markdown.ts";
import { emulator } from "../../../support/emulator.ts";
import { canvas, COLOUR } from "./support.ts";

const shown = (text: string, width = 40) =>
  stripVTControlCharacters(markdownLines(text, canvas(width, COLOUR)).join("\n"));

Deno.test("prose wraps at words, and lists and quotes keep their margins", () => {
  const source = `## Plan
The **parser** drops a \`trailing comma\` when a list ends &amp; says nothing.

1. Reproduce it with the smallest input that still fails
   - an empty list
   - [x] one item

   Then keep that as a test.
2. Fix it

> It has worked like this since the very first release.`;
  assert.equal(
    shown(source),
    `Plan
The parser drops a trailing comma when a
list ends & says nothing.

1. Reproduce it with the smallest input
   that still fails
   • an empty list
   • [x] one item

   Then keep that as a test.
2. Fix it

│ It has worked like this since the very
│ first release.`,
  );
});

Deno.test("emphasis and code have their looks, and a comment keeps its own over lines", async () => {
  using terminal = emulator();
  const source =
    "**strong** *slanted* ~~gone~~ plain\n```ts\n/* one\ntwo */\nconst s = 'text';\n```";
  terminal.device.write(markdownLines(source, canvas(79, COLOUR)).join("\n"));
  assert.ok((await terminal.cellAt("strong")).isBold());
  assert.ok((await terminal.cellAt("slanted")).isItalic());
  assert.ok((await terminal.cellAt("gone")).isStrikethrough());
  assert.ok((await terminal.cellAt("plain")).isAttributeDefault());
  assert.ok((await terminal.cellAt("two")).isDim());
  assert.equal((await terminal.cellAt("const")).getFgColor(), 5);
  assert.equal((await terminal.cellAt("'text'")).getFgColor(), 2);
});

Deno.test("without colour, headings, code and struck text can still be told", () => {
  assert.deepEqual(markdownLines("# Title\n`x` ~~no~~ ~5 to ~9", canvas(40)), [
    "Title",
    "=====",
    "`x` ~~no~~ ~5 to ~9",
  ]);
});

Deno.test("code is shown exactly as it would be copied", () => {
  const code = `all:\n\techo "<a> &amp; **b**" ${"long ".repeat(30)}\n\n  # not a heading\n\`\`\``;
  for (const language of ["", "sh", "no-such-language", "constructor"]) {
    assert.equal(shown(`\`\`\`\`${language}\n${code}\n\`\`\`\``), code);
  }
  assert.equal(
    shown("1. Run:\n   ```sh\n   if a; then\n     b\n   ```"),
    "1. Run:\n\nif a; then\n  b",
  );
});

Deno.test("a table is aligned, wraps its widest cells, or else lists its rows", () => {
  const table =
    "| Name | Count | Note |\n|:--|--:|---|\n| 漢字 | 1 | a note that is too long to fit |";
  assert.equal(
    shown(table, 32),
    `Name  Count  Note
────  ─────  ───────────────────
漢字      1  a note that is too
             long to fit`,
  );
  assert.equal(shown(table, 20), "Name: 漢字\nCount: 1\nNote: a note that is\ntoo long to fit");
});

Deno.test("a very long table repeats its header, and loses no row", () => {
  const numbers = Array.from({ length: 250 }, (_, n) => String(n));
  const text = shown(`| n |\n|---|\n${numbers.map((n) => `| ${n} |`).join("\n")}`);
  assert.deepEqual([text.match(/\d+/g), text.match(/n/g)?.length], [numbers, 3]);
});

Deno.test("a link shows where it goes, in one piece", () => {
  const long = `https://example.com/${"a".repeat(60)}`;
  const cases = {
    "[https://bank.example](https://other.example)": "https://bank.example (https://other.example)",
    "![chart](https://example.com/c.png)": "chart (https://example.com/c.png)",
    "<https://example.com> www.example.com": "https://example.com www.example.com",
    '<a href="https://other.example">here</a>': '<a href="https://other.example">here</a>',
    "[here][1]\n\n[1]: https://other.example": "[here][1]\n\n[1]: https://other.example",
    "[here][1]\n> [1]: https://other.example":
      "here (https://other.example)\n│ [1]: https://other.example",
    "<!-- a remark -->": "<!-- a remark -->",
    [`see ${long}`]: `see\n${long}`,
  };
  for (const [source, expected] of Object.entries(cases)) assert.equal(shown(source, 60), expected);
});

const FRAGMENTS = [
  ..."\n|\n|\n\n|# |- |  - |1. |> |```|```js\n|**|*|`|~~|[a](|)|---|    |\t|\\|<b>".split("|"),
  ...[
    "| a | b |\n|-|-|\n",
    "word ",
    "漢字",
    "🙂",
    "e\u0301",
    "/*",
    "'",
    "https://a.example/",
    "\r",
  ],
  ...["\x1b[2J", "\x1b]0;title\x07", "\x1b]8;;http://x\x1b\\", "&#27;[H", "&#x202e;", "\x9b2J"],
  "long ".repeat(700),
];
const documents = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 40, size: "max" })
  .map((parts) => parts.join(""));

Deno.test("any text gives the same lines however it is cut, and cannot steer the terminal", () => {
  fc.assert(
    fc.property(documents, fc.integer({ min: 1, max: 300 }), (text, size) => {
      const stream = new MarkdownStream(() => canvas(40, COLOUR));
      const lines: string[] = [];
      for (let at = 0; at < text.length; at += size) {
        lines.push(...stream.push(text.slice(at, at + size)));
      }
      for (const line of stream.preview()) assert.ok(stringWidth(line) <= 40, line);
      lines.push(...stream.end());
      assert.deepEqual(lines, markdownLines(text, canvas(40, COLOUR)));
      for (const line of lines) {
        assert.ok(!hasUnsafe(line.replace(new RegExp("\x1b\\[\\d+m", "g"), "")), line);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("what waits to be parsed stays small, whatever the text", () => {
  for (const unit of ["word ", "x", "line\n", "- item\n", "> quote\n", "| a |\n|-|\n", ">", "- "]) {
    const stream = new MarkdownStream(() => canvas(80));
    const finished = stream.push(unit.repeat(30_000 / unit.length));
    assert.ok(stream.preview().length <= 102 && finished.length > 300, JSON.stringify(unit));
  }
});

Deno.test("globs, sums, names and paths keep the marks that Markdown would take", () => {
  for (
    const text of [
      "2*3*4 is 2**3**1, says __init__.py",
      "src/*.ts and lib/*.js",
      "src/* and lib/*",
      "*.ts,*.js and *.{c,h} or *_test.*",
      "**/*.ts and src/**/*.js",
      "skip **/node_modules/** and a/*/b/*/c",
      "*test*.py, _draft_.md and pkg/__main__.py",
      "COUNT(*), SUM(*) and (a+b)*(c+d)*e",
      "f(*args, **kwargs) and char *a,*b",
      "^.*foo.*$ and x**2 + y**2",
      "0 */5 * * * and /*note*/",
      "~/a ~/b, ~/a:~/b, HEAD~1..HEAD~2 and ~5 to 10~",
      String.raw`C:\Users\me\.ork\*.json and ^\d+\.\d+$`,
      "https://example.com/*/a/*/__b__",
    ]
  ) assert.equal(shown(text).replaceAll("\n", " "), text);
});

Deno.test("real emphasis stays, also around and beside a glob", () => {
  for (
    const [text, expected] of [
      ["**src/*.ts** and *see lib/*.js too*", "src/*.ts and see lib/*.js too"],
      [
        "src/*.ts is *very* old, ~/a is **new** and ~/b",
        "src/*.ts is very old, ~/a is new and ~/b",
      ],
      [
        "**src/**, **.env**, **/api/users** and **__init__.py**",
        "src/, .env, /api/users and __init__.py",
      ],
      ["**yes**/**no**, **A**pple", "yes/no, Apple"],
      ["***both***, ***a** b*, **a *b***, **_c_**", "both, a b, a b, c"],
      ['"*a*", **`b*`**, _c d_. *e*!', '"a", b*, c d. e!'],
      ["这是**重点**内容", "这是重点内容"],
      [String.raw`\*a\* and a\_b`, "*a* and a_b"],
      ["[a/*/b/*](https://example.com/*/c)", "a/*/b/* (https://example.com/*/c)"],
    ]
  ) assert.equal(shown(text).replaceAll("\n", " "), expected);
  assert.equal(shown("(*one*) __two words__"), "(one) two words");
});
