// Files that were written for other tools, or saved by a spreadsheet.
import assert from "node:assert/strict";
import { gzipSync, strToU8, zipSync } from "fflate";
import { ork } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";

/** A dry run of an eval. Each case is its prompt, and then each check as `type=expected`. */
async function dryRun(name: string, content: string | Uint8Array, ...flags: string[]) {
  await using dir = await tempDir({ "a.txt": "" });
  await Deno.writeFile(dir.join(name), typeof content === "string" ? strToU8(content) : content);
  const argv = ["eval", "helper", "--cases", name, "--dry-run", "--json", ...flags];
  const { code, json, stderr } = await ork(argv, { cwd: dir.path });
  const cases = code === 0 &&
    json().first.map((
      { prompt, expect = [] },
    ) => [prompt, ...expect.map(({ type, expected }) => `${type}=${expected}`)]);
  return { code, stderr, cases, count: code === 0 && json().cases };
}

/** A cell may be its type and XML, such as `["e", "<v>#REF!</v>"]`. `merged` has ranges by sheet. */
function workbook(sheets: Record<string, unknown[][]>, { more = {}, merged = {} } = {}) {
  const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (write) => Object.entries(sheets).map(write).join("");
  const cell = (value, column, row) =>
    `<c r="${"ABC"[column]}${row}"` +
    (Array.isArray(value)
      ? ` t="${value[0]}">${value[1]}</c>`
      : typeof value === "number"
      ? `><v>${value.toPrecision(17)}</v></c>`
      : ` t="inlineStr"><is><t>${value}</t></is></c>`);
  const parts = {
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${
      each(([name], n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`)
    }</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${
      each((_, n) => `<Relationship Id="r${n}" Type="${RELATIONS}/worksheet" Target="s${n}.xml"/>`)
    }</Relationships>`,
    ...Object.fromEntries(
      Object.entries(sheets).map(([name, rows], n) => [
        `xl/s${n}.xml`,
        `<worksheet ${MAIN}><sheetData>${
          rows.map((cells, index) =>
            `<row r="${index + 1}">${cells.map((v, c) => cell(v, c, index + 1)).join("")}</row>`
          ).join("")
        }</sheetData>${
          merged[name] ? `<mergeCells><mergeCell ref="${merged[name]}"/></mergeCells>` : ""
        }</worksheet>`,
      ]),
    ),
  };
  const files = Object.entries(parts).map(([name, text]) => [name, strToU8(text)]);
  return zipSync({ ...Object.fromEntries(files), ...more }, { level: 1 });
}

const FLAGS = ["--prompt", "{{question}}", "--expect", "{{answer}}"];
const CSV = "Question,Answer\r\nGröße?,1.1\r\n";
const ROWS = [["Question", "Answer"], [], ["Größe?", 1.1]];
const utf16 = (text: string) => Buffer.from(text, "utf16le");

for (
  const [form, name, content, ...flags] of [
    ["gzip", "c.CSV.gz", gzipSync(strToU8(CSV))],
    ["gzip of JSON Lines", "c.jsonl.gz", gzipSync(strToU8('{"question":"Größe?","answer":1.1}'))],
    ["Excel's Unicode text", "c.txt", utf16(`\ufeff${CSV.replaceAll(",", "\t")}`)],
    ["big-endian UTF-16", "c.csv", utf16(`\ufeff${CSV}`).swap16()],
    ["a named encoding", "c.csv", Buffer.from(CSV, "latin1"), "--encoding", "windows-1252"],
    ["a mark that overrules --encoding", "c.csv", `\ufeff${CSV}`, "--encoding", "windows-1252"],
    ["a workbook", "c.xlsx", workbook({ Notes: [["Read me"]], Cases: ROWS })],
  ]
) {
  Deno.test(`${form} gives the same case`, async () => {
    const { cases, stderr } = await dryRun(name, content, ...FLAGS, ...flags);
    assert.deepEqual(cases, [["Größe?", "contains=1.1"]], stderr);
  });
}

Deno.test("a workbook with a large sheet is read whole", async () => {
  const rows = Array.from({ length: 3000 }, (_, n) => [`${n} ${"word ".repeat(40)}`, n]);
  const { count, stderr } = await dryRun("c.xlsx", workbook({ A: [ROWS[0], ...rows] }), ...FLAGS);
  assert.equal(count, 3000, stderr);
});

Deno.test("a merged cell holds for each of its rows, and a formula gives its stored value", async () => {
  const rows = [
    ["prompt", "expect.not_contains", "expect"],
    ["a", "sorry", ["n", "<f>1+1</f><v>2</v>"]],
    [],
    ["b", "", ["str", '<f>""</f><v></v>']],
    ["c", "", "x"],
  ];
  const merged = { Notes: "B2:B5", Cases: "B2:B4" };
  const { cases, stderr } = await dryRun(
    "c.xlsx",
    workbook({ Notes: [["Read me"]], Cases: rows }, { merged }),
  );
  assert.deepEqual(cases, [
    ["a", "contains=2", "not_contains=sorry"],
    ["b", "not_contains=sorry"],
    ["c", "contains=x"],
  ], stderr);
});

Deno.test("a chart's sheet, and an error in a column that is not used, do no harm", async () => {
  const rels = `<Relationships><Relationship Id="r1" Target="/xl/s1.xml"
    Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>`;
  const rows = [["prompt", "expect", "lookup"], ["a", "b", ["e", "<v>#N/A</v>"]]];
  const more = { "xl/_rels/workbook.xml.rels": strToU8(rels) };
  const { cases, stderr } = await dryRun("c.xlsx", workbook({ Chart: [], Cases: rows }, { more }));
  assert.deepEqual(cases, [["a", "contains=b"]], stderr);
});

Deno.test("--dry-run shows a list of texts as one", async () => {
  const stdin = "- {prompt: a, expect: {not_contains: [b, c]}}";
  const { stdout } = await ork(["eval", "helper", "--cases", "-", "--dry-run"], { stdin });
  assert.match(stdout, /\(not_contains \["b","c"\]\)/);
});

Deno.test("templates reach nested fields, and --expect names any check", async () => {
  const { cases, stderr } = await dryRun(
    "c.jsonl",
    '{"Vars": {"Question": "Q", "n": 1.50}, "options": ["a+", "b"], "expect": "own"}',
    ...["--prompt", "{{vars.question}} {{options[1]}}", "--expect", "equals={{vars.n}}"],
    ...["--expect", "matches=^{{options.0}}$", "--expect", "contains_any={{options}}"],
  );
  const checks = ["equals=1.50", "matches=^a\\+$", "contains_any=a+,b", "contains=own"];
  assert.deepEqual(cases, [["Q b", ...checks]], stderr);
});

Deno.test("promptfoo's assertions become checks", async () => {
  const table = await dryRun(
    "c.csv",
    "prompt,who,__description,__expected,__expected2,__expected3\n" +
      'a,Jo,first,Note: it,icontains: HI,"contains-any:x, y"\n' +
      "b,Jo,,not-contains:{{who}},is-json,starts-with:a.\n",
  );
  assert.deepEqual(table.cases, [
    ["a", "equals=Note: it", "icontains=HI", "contains_any=x,y"],
    ["b", "not_contains=Jo", "json_schema={}", "matches=^a\\."],
  ], table.stderr);
  const list = await dryRun(
    "c.yaml",
    "- vars: {q: a}\n  assert: [{type: icontains-all, value: [1, '{{q}}']}, {type: equals, value: [1]}]",
    ...["--prompt", "{{vars.q}}"],
  );
  assert.deepEqual(list.cases, [["a", "icontains=1,a", "equals=1"]], list.stderr);
});

Deno.test("a field with a name of ork's is data once a template or --ignore-field names it", async () => {
  const { cases, stderr } = await dryRun(
    "c.csv",
    "id,file,command,files,comment,lines,expect\n1,a,b,gone.txt,c,d,e\n1,a,b,,c,d,e\n",
    ...["--prompt", "{{file}}", "--ignore-field", "Command"],
    ...["--ignore-field", "files", "--ignore-field", "id"],
  );
  assert.deepEqual(cases, Array(2).fill(["a", "contains=e"]), stderr);
});

Deno.test("a long YAML list keeps its anchors, comments and lines", async () => {
  const items = Array.from({ length: 50 }, (_, n) => `# ${n}\n- prompt: |\n    p\n  expect: *e\n`);
  const text = `%YAML 1.2\n---\n- {prompt: a, expect: &e 007}\n${items.join("")}`;
  const { cases, count } = await dryRun("c.yaml", text);
  assert.deepEqual([count, cases[2]], [51, ["p", "contains=007"]]);
  const faulty = await dryRun("c.yaml", `${text}- prompt: b\n${items.join("")}`);
  assert.match(faulty.stderr, /c.yaml:204: this case has no "expect"/);
});

const banning = (cell) =>
  workbook({ A: [["prompt", "expect", "expect.not_contains"], ["a", "a", cell]] });
const ASSERT = "assert: [{type: not-contains, value: b}]";
const VARS = ["--prompt", "{{vars.q}}"];
const CASE = "- {prompt: a, expect: a, ";
for (
  const [name, content, message, ...flags] of [
    ["c.yaml", `${CASE}not_contains: b}`, /"not_contains" would be ignored\n.*expect.not_contains/],
    ["c.csv", "prompt,expect,Not Contains\na,a,b", /c.csv:2: .*\n.*expect.not_contains/],
    ["c.csv", "prompt,expect,expect_matches\na,a,b", /Did you mean expect.matches/],
    ["c.yaml", `${CASE}tool_not_caled: bash}`, /Did you mean expect.tool_not_called/],
    ["c.yaml", `${CASE}file: a.txt}`, /Did you mean files\?\n.*--ignore-field file/],
    ["c.yaml", `${CASE}fiels: a.txt}`, /Did you mean files/],
    ["c.yaml", `${CASE}stirct: true}`, /Did you mean strict/],
    ["c.yaml", `${CASE}strict: always}`, /"strict" is true or false/],
    ["c.csv", "prompt,expect.matches,expected\na,a,b", /Did you mean expect\?/],
    ["c.csv", "prompt,expect,_expected\na,a,b", /Did you mean __expected/],
    ["c.csv", 'prompt,expect\na,"[a: b, c]"', /is not a list of texts/],
    ["c.csv", 'prompt,expect.not_contains\na,"[sorry, bad"', /is not a list of texts/],
    ["c.yaml", "- {prompt: [a, b], expect: a}", /c.yaml:1: "prompt" is a list or a map/],
    ["c.csv", "prompt,source,Best Answer\na,b,c", /add --expect '\{\{best answer\}\}'/],
    ["c.jsonl", '{"prompt":"a","vars":{"ideal":"b"}}', /add --expect '\{\{vars.ideal\}\}'/],
    ["c.csv", "question,answer\na,b\nc,", /c.csv:3: "answer" is empty/, ...FLAGS],
    ["c.jsonl", '{"question":"a","answer":["b","c"]}', /contains_any=\{\{answer\}\}/, ...FLAGS],
    ["c.csv", "a,b,expect\n1,,x\n2,,y", /"b" is empty in every case/, "--prompt", "{{a}} {{b}}"],
    ["c.csv", "prompt\na", /no field into a command/, "--expect", "command=grep {{prompt}}"],
    ["c.csv", "prompt\na", /"equal" is not a check/, "--expect", "equal={{prompt}}"],
    ["c.csv", "prompt,__expected\na,similar(0.8):b", /no check for promptfoo's "similar"/],
    ["c.csv", "prompt,__expected\na,javascript: output", /promptfoo's "javascript"/],
    ["c.csv", "prompt,__expected\na,is-sql", /promptfoo's "is-sql"/],
    [
      "c.csv",
      "prompt,__expected\na,contains:file://b.txt",
      /does not load promptfoo's "file:..b.txt"/,
    ],
    ["c.csv", "prompt,__expected\nfile://a.txt,b", /does not load promptfoo's "file:..a.txt"/],
    [
      "c.yaml",
      `- {vars: {q: "file://q"}, ${ASSERT}}`,
      /does not load promptfoo's "file:..q"/,
      ...VARS,
    ],
    ["c.yaml", `- {vars: {q: [a, b]}, ${ASSERT}}`, /"vars.q" is a list/, ...VARS],
    ["c.yaml", `- {vars: {q: a}, ${ASSERT}}`, /Did you mean vars.q/, "--prompt", "{{q}}"],
    ["c.yaml", `${CASE}options: {transform: x}, ${ASSERT}}`, /promptfoo's "options.transform"/],
    ["c.yaml", `${CASE}${ASSERT.replace("assert", "assertions")}}`, /Did you mean assert\?/],
    ["c.yaml", `${CASE}checks: {not_contains: b}}`, /"checks" would be ignored/],
    [
      "c.yaml",
      "- {prompt: a, expected: b}",
      /"expected" would be ignored/,
      "--expect",
      "not_contains=c",
    ],
    ["c.yaml", "tests: [{prompt: a}]", /at the top level\n.*a file of its own/],
    ["c.xlsx", banning(["e", "<f>A9</f><v>#REF!</v>"]), /c.xlsx:2: .* spreadsheet error #REF!/],
    ["c.xlsx", banning(["n", "<f>A2</f><v/>"]), /c.xlsx:2: .* formula with no stored value/],
    ["c.csv", "prompt,expect\n#NAME?,a", /c.csv:2: "prompt" is the spreadsheet error #NAME/],
    ["c.csv", "prompt,expect\na,#N/A", /c.csv:2: "expect" is the spreadsheet error #N.A/],
    ["c.csv", "prompt,__expected\na,contains:", /"contains" is empty/],
    ["c.csv", "prompt,__expected,__prefix\na,b,c", /promptfoo's column "__prefix"/],
    ["c.yaml", `${CASE}assert: [{type: python, value: b}]}`, /promptfoo's "python"/],
    ["c.csv", Buffer.from(CSV, "latin1"), /c.csv:2: this is not UTF-8.*\n.*CSV UTF-8.*--encoding/],
    ["c.csv", utf16("prompt\na"), /c.csv:1: this is not UTF-8/],
    ["c.csv", CSV, /invalid value "klingon" for --encoding/, "--encoding", "klingon"],
    ["c.csv.gz", gzipSync(strToU8(CSV)).slice(0, 20), /damaged gzip/],
    [
      "c.csv.gz",
      () => gzipSync(new Uint8Array(17 << 20), { level: 1 }),
      /more than the limit of 16/,
    ],
    ["c.xlsx", CSV, /c.xlsx is not an Excel workbook/],
    ["c.xlsx", workbook({ A: ROWS, B: ROWS }), /several sheets: "A" and "B"/, ...FLAGS],
    ["c.xlsx", workbook({ A: [["Title"], ...ROWS] }), /c.xlsx:1: this stands above/, ...FLAGS],
    [
      "c.xlsx",
      () => workbook({}, { more: { "a.xml": new Uint8Array(65 << 20) } }),
      /the limit of 64 MiB/,
    ],
    ["c.yaml", `${CASE}b: [${"1,".repeat(50_000)}]}`, /c.yaml:1: .*limit of 50000 values/],
  ]
) {
  Deno.test(`exit 2 for ${message}`, async () => {
    const { code, stderr } = await dryRun(name, content.call?.() ?? content, ...flags);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  });
}

Deno.test("of a worked answer that ends in #### and a number, only the number is expected", async () => {
  const answers = ["Each has 600.\nTwo have <<2*600=1200>>1200.\n#### 1,200", "Notes\n#### Totals"];
  const lines = answers.map((answer) => JSON.stringify({ prompt: "q", answer })).join("\n");
  const expected = async (flag) =>
    (await dryRun("c.jsonl", lines, "--judge=j", "--expect", flag)).cases.map(([, check]) => check);
  assert.deepEqual(await expected("{{answer}}"), ["contains=1,200", `contains=${answers[1]}`]);
  assert.equal((await expected("rubric={{answer}}"))[0], `rubric=${answers[0]}`);
});
