// One page that needs no other file. Its policy lets only its own script run, which does the search.
import { createHash } from "node:crypto";
import type { Runs } from "../../runs/mod.ts";
import { agentLabel } from "../agents.ts";
import type { CaseRow, Evaluation } from "../summary.ts";
import { caseOf } from "./html_case.ts";
import { figuresOf } from "./html_figures.ts";
import { Markup, markup } from "./markup.ts";
import STYLE from "./page.css" with { type: "text" };
import SCRIPT from "./page.js" with { type: "text" };
import { readTranscripts } from "./transcripts.ts";
import { describeGate, describeSize, worstFirst } from "./wording.ts";

/** So many of the cases that went wrong are unfolded at first. */
const MOST_OPEN = 10;

/** `holds` goes by the last agent, which the gate is for. */
const FILTERS: readonly { id: string; label: string; holds(row: CaseRow): boolean }[] = [
  { id: "short", label: "Not passed", holds: ({ trials }) => trials.at(-1)!.outcome !== "pass" },
  { id: "regressed", label: "Regressions", holds: ({ trials }) => trials.at(-1)!.mayHaveRegressed },
  { id: "flaky", label: "Flaky", holds: ({ trials }) => trials.at(-1)!.change === "flaky" },
  { id: "fixed", label: "Fixed", holds: ({ trials }) => trials.at(-1)!.change === "fixed" },
];

/** In parts, so that the whole page is never in memory. */
export async function* htmlReport(
  { summary, rows }: Evaluation,
  runs: Runs,
): AsyncGenerator<string> {
  const labels = summary.agents.map(agentLabel);
  const title = `Eval of ${labels.at(-1)}`;
  const sorted = worstFirst(rows);
  const transcripts = await readTranscripts(runs, sorted);
  const choices = FILTERS.filter(({ holds }) => rows.some(holds)).map(({ id, label }) =>
    markup`<label><input type="radio" name="filter" value="${id}">${label} <output></output></label>\n`
  );
  // A browser hashes a script with its line breaks as LF.
  const script = SCRIPT.replaceAll("\r\n", "\n");
  const hash = createHash("sha256").update(script).digest("base64");
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header><h1>${title}</h1> <span class="faint">${describeSize(summary)}</span></header>
<p class="gate ${summary.gate.passed ? "pass" : "fail"}">${describeGate(summary)}</p>
${figuresOf(summary)}
<search hidden>
<input type="search" placeholder="Search cases, answers, tool calls and run ids" aria-label="Search">
<fieldset aria-label="Cases to show">
<label><input type="radio" name="filter" value="" checked>All <output></output></label>
${choices}</fieldset>
</search>
<main>
`.source;
  const unfolded = sorted.slice(0, MOST_OPEN).filter(FILTERS[0]!.holds);
  for (const [heading, members] of Map.groupBy(sorted, (row) => headingFor(row, labels))) {
    yield markup`<section class="group"><h2>${heading} <output>${members.length}</output></h2>\n`
      .source;
    for (const row of members) {
      const filters = FILTERS.filter(({ holds }) => holds(row)).map(({ id }) => id);
      yield caseOf(row, { labels, transcripts, filters, isOpen: unfolded.includes(row) }).source;
    }
    yield "</section>\n";
  }
  yield `<p id="none" class="faint" hidden>No case matches.</p>
</main>
<script>${script}</script>
</body>
</html>
`;
}

function headingFor({ trials }: CaseRow, labels: readonly string[]): string {
  if (trials.at(-1)!.outcome !== "pass") return `Not passed by ${labels.at(-1)}`;
  if (trials.every(({ outcome }) => outcome === "pass")) return "Passed";
  return `Not passed by ${labels.length > 2 ? "another agent" : `${labels[0]} alone`}`;
}
