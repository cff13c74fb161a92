import assert from "node:assert/strict";
import { marked } from "marked";
import Papa from "papaparse";
import { hasUnsafe } from "../../../lib/base/text.ts";
import { HOSTILE_ID, reported } from "./reported.ts";
import { project } from "./support.ts";

Deno.test("Markdown has the figures and the regressions, and foreign text only as code", async () => {
  await using p = await reported();
  const text = await p.dir.read("reports/r.md");
  assert.match(
    text,
    /^## Eval of `helper@2`\n\n\*\*Gate failed: 1 case that used to pass now fails/,
  );
  assert.match(text, /^\| `helper@2` \| 2\/5 \| 40% \| 11.8% to 76.9% \| 2 \| 1 \| \$0.0043 \|/m);
  assert.match(text, /1 fixed, 1 broken, 1 undecided\. This suite would usually catch/);
  const page = marked.parse(text) as string;
  assert.match(page, /<li>broken: <code>\+a\|`b` &lt;i&gt; &quot;c&quot;<\/code>/);
  assert.doesNotMatch(page.replace(/<code[^]*?<\/code>/g, ""), /script|img|link|@|overloaded|<i>/);
  assert.ok(page.includes("@team") && !hasUnsafe(text));
});

Deno.test("Markdown fits a comment on GitHub, however much has failed", async () => {
  const cases = Array.from({ length: 150 }, (_, n) => ({
    id: `${n}`.padEnd(200, "x"),
    prompt: `${n % 2}`.padEnd(3000, "y"),
    expect: "z".repeat(3000),
  }));
  await using p = await project({ "c.json": JSON.stringify(cases) }, {
    script: (turn) =>
      turn.say((Number(turn.prompt[0]) === turn.agent.version % 2 ? "z" : "n").repeat(3000)),
  });
  await p.revise();
  await p.ork("eval helper@1 helper@2 --cases c.json --report r.md -j 16");
  const text = await p.dir.read("r.md");
  assert.ok(text.length < 65_536 && text.includes("55 more did not pass"), String(text.length));
});

Deno.test("a long answer loses its middle in a report, and is checked and stored whole", async () => {
  const answer = `=${"\x07".repeat(20_000)}needle${"x".repeat(20_000)}end`;
  await using p = await project({ "c.yaml": "- {prompt: a, expect: needle}" }, {
    script: (turn) =>
      turn.emit({ type: "agent.message", content: [{ type: "text", text: answer }] }),
  });
  const { code } = await p.ork("eval helper --cases c.yaml --report r.csv --results out.jsonl");
  const [{ answer: cell }] = Papa.parse(await p.dir.read("r.csv"), { header: true }).data;
  assert.deepEqual([code, cell.length <= 32_767, (await p.results())[0].answer], [0, true, answer]);
  assert.match(cell, /^'=[^]*cut from[^]*end$/);
});

Deno.test("CSV has a row for each run, and no formula", async () => {
  await using p = await reported();
  const { data, errors } = Papa.parse((await p.dir.read("reports/r.csv")).trim(), { header: true });
  assert.deepEqual([errors, data.length], [[], 34]);
  const last = data.filter(({ version, repeat }) => version === "2" && repeat === "1");
  assert.deepEqual(last.map(({ id, outcome, change }) => [id, outcome, change]), [
    ["same", "pass", ""],
    [`'${HOSTILE_ID}`, "fail", "broken"],
    ["mended", "pass", "fixed"],
    ["never", "fail", ""],
    ["broke", "error", "undecided"],
  ]);
  assert.match(last[1].answer, /^'=HYPERLINK\("x"\)\n/);
  assert.ok(
    data.flatMap(Object.values).every((cell) => !/^[=+\-@]/.test(cell) && !hasUnsafe(cell)),
  );
});

Deno.test("JUnit tells a failure from an error, and neither it nor HTML has live markup", async () => {
  await using p = await reported();
  const [xml, html] = [await p.dir.read("reports/r.xml"), await p.dir.read("reports/r.html")];
  assert.match(xml, /<testsuite name="helper@1" tests="5" failures="2" errors="0"/);
  assert.match(xml, /<testsuite name="helper@2" tests="5" failures="2" errors="1"/);
  assert.match(xml, /name="broke" time="[\d.]+">\s*<error message="error: &#60;b&#62;overloaded/);
  for (const text of [xml, html]) {
    assert.doesNotMatch(text, /<script|<img|<i>|<b>over|]]>/);
    assert.ok(text.includes("&#60;script&#62;") && !hasUnsafe(text));
  }
});
