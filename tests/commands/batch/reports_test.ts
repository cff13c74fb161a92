import assert from "node:assert/strict";
import { marked } from "marked";
import Papa from "papaparse";
import { hasUnsafe } from "../../../lib/base/text.ts";
import { systemClock } from "../../../lib/system/clock.ts";
import { HOSTILE_ID, reported } from "./reported.ts";
import { project, refusing, until } from "./support.ts";

Deno.test("Markdown has the figures and the regressions, and foreign text only as code", async () => {
  await using p = await reported();
  const text = await p.dir.read("reports/r.md");
  assert.match(
    text,
    /^## Eval of `helper@2`\n\n\*\*Gate failed: 1 case that used to pass now fails/,
  );
  assert.match(text, /^\| `helper@2` \| 2\/5 \| 40% \| 11.8% to 76.9% \| 2 \| 1 \| \$0.0043 \|/m);
  assert.match(
    text,
    /An undecided case may[^]*1 fixed, 1 broken, 1 undecided\. This suite may miss/,
  );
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
    assert.doesNotMatch(text, /<script>doc|<img|<i>|<b>over|]]>/);
    assert.ok(text.includes("&#60;script&#62;") && !hasUnsafe(text));
  }
});

Deno.test("every output gives the run id of each case that did not pass", async () => {
  await using p = await reported();
  const rows = Papa.parse(await p.dir.read("reports/r.csv"), { header: true }).data
    .filter(({ version, repeat, outcome }) =>
      version === "2" && repeat === "1" && outcome !== "pass"
    );
  const known = p.sessions().map(({ id }) => id);
  const reports = ["md", "xml", "html"].map((kind) => p.dir.read(`reports/r.${kind}`));
  assert.equal(rows.length, 3);
  for (const text of [known.join(), p.stdout, ...await Promise.all(reports)]) {
    for (const { run_id: id } of rows) assert.ok(id && text.includes(id), text);
  }
  assert.ok(p.stderr.includes(`"broke" of helper@2 (${rows[2].run_id}): error`));
});

const HTML = "eval helper --cases c.json --report r.html --results out.jsonl -j 16";
const EVENTS = /^GET .*\/events\?/;

/** The agent makes `calls` tool calls, and fails each case but the first. */
function failing(count: number, { calls = 1, output = "what it saw" } = {}) {
  const cases = Array.from({ length: count + 1 }, (_, n) => ({ prompt: `p${n}`, expect: "p0" }));
  return project({ "c.json": JSON.stringify(cases) }, {
    async script(turn) {
      for (let n = 1; n <= calls; n++) await turn.tool("bash", { command: `step ${n};` }, output);
      await turn.say(`said ${turn.prompt}`);
    },
  });
}

Deno.test("a page has transcripts of failures only, and at most 200", async () => {
  await using p = await failing(203);
  await p.ork(HTML);
  const page = await p.dir.read("r.html");
  const counts = [/what it saw/g, /ork runs get ses_/g, /said p/g].map((t) => page.match(t).length);
  assert.deepEqual(counts, [200, 3, 204]);
});

Deno.test("a long transcript keeps its start and its end", async () => {
  await using p = await failing(1, { calls: 80, output: "x".repeat(20_000) });
  await p.ork(HTML);
  const page = await p.dir.read("r.html");
  assert.match(page, /step 1;[^]*step 25;[^]*31 steps left out[^]*step 57;[^]*step 80;[^]*said p1/);
  assert.ok(page.length < 110_000, String(page.length));
});

for (
  const [why, fault, reason] of [
    ["refuses", refusing(403), /status 403/],
    ["never answers", () => new Promise(() => {}), /took more than 30s/],
  ]
) {
  Deno.test(`the page and the verdict come although the engine ${why} for a transcript`, async () => {
    await using p = await failing(6);
    await p.ork(HTML.replace("r.html", "r.md"));
    p.inject(EVENTS, fault, { times: Infinity });
    const after = (ms, callback) => systemClock.after(ms === 30_000 ? 300 : ms, callback);
    const { code, stdout, stderr } = await p.ork(HTML, { clock: { ...systemClock, after } });
    assert.deepEqual([code, p.turns.length, /Gate failed/.test(stdout)], [7, 7, true]);
    assert.match(stderr, /the report lacks 6 transcripts/);
    assert.match(stderr, reason);
    assert.match(await p.dir.read("r.html"), /could not be read[^]*Called bash[^]*said p6/);
  });
}

Deno.test("Ctrl-C stops the reading of transcripts, and no run is paid for again", async () => {
  await using p = await failing(2);
  await p.ork(HTML.replace("r.html", "r.md"));
  let reads = 0;
  p.inject(EVENTS, () => (reads++, new Promise(() => {})), { times: 2 });
  const started = p.start(HTML);
  await until(() => reads === 2);
  started.interrupts.interrupt();
  assert.equal((await started.result).code, 130);
  assert.deepEqual([(await p.ork(HTML)).code, p.turns.length], [7, 3]);
});
