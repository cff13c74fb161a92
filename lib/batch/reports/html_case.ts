// One case on the page: a line that unfolds into a column for each agent.
import { shorten } from "../../base/text.ts";
import { formatCost } from "../../runs/mod.ts";
import { type CaseResult, describeCheck } from "../result.ts";
import { type CaseRow, type CaseRuns, whyNotPassed } from "../summary.ts";
import { badgeOf } from "./html_figures.ts";
import { type Markup, markup } from "./markup.ts";
import type { TranscriptEntry, Transcripts } from "./transcripts.ts";
import { seconds, tellingResult } from "./wording.ts";

const LONGEST_GIST = 160;
const VERDICTS = { pass: "Passed", fail: "Wrong", error: "Error" };
const ACTORS = { user: "User", agent: "Agent", answer: "Answer", error: "Error", note: "" };

interface Setting {
  labels: readonly string[];
  transcripts: Transcripts;
  /** The ids of the filters that show the case. */
  filters: readonly string[];
  isOpen: boolean;
}

type Results = CaseRuns["results"];

export function caseOf(
  { case: { id, prompt, strict }, trials }: CaseRow,
  { labels, transcripts, filters, isOpen }: Setting,
): Markup {
  const last = trials.at(-1)!;
  const short = trials.findLast(({ outcome }) => outcome !== "pass");
  const gist = shorten(short ? whyNotPassed(tellingResult(short)) : prompt, LONGEST_GIST);
  const scores = trials.map(({ outcome, passes, results }, index) =>
    markup`<span class="${outcome}">${badgeOf(index, trials)}${passes}/${results.length}</span> `
  );
  const nameOf = (index: number): Markup =>
    markup`<span>${badgeOf(index, trials)}${labels[index]}</span> `;
  const all = trials.flatMap(({ results }) => results);
  const columns = !short && foldEqual(all).length === 1
    ? columnOf(all, { names: labels.map((_, index) => nameOf(index)), transcripts })
    : trials.map((trial, index) => {
      const telling = tellingResult(trial);
      const results = trial.results.toSorted((a, b) =>
        Number(b === telling) - Number(a === telling)
      );
      return columnOf(results, { names: [nameOf(index)], transcripts });
    });
  const tags = [last.change, strict && "strict"].map((word) =>
    word && markup`<span class="tag ${word}">${word}</span> `
  );
  return markup`<details class="case" data-filters="${filters.join(" ")}"${isOpen && " open"}>
<summary><h3>${id}</h3> ${tags}<span class="gist">${gist}</span> <span class="scores">${scores}</span></summary>
${textOf("prompt", prompt)}<div class="columns">\n${columns}</div>
</details>\n`;
}

/** HTML drops the first line break in a `pre`, so each has one to spare. */
function textOf(kind: string, text: string): Markup {
  return markup`<pre class="${kind}">\n${text}</pre>\n`;
}

/** Groups the runs that gave the same answer with the same tools, and were scored alike. */
function foldEqual(results: Results): Results[] {
  const groups = Map.groupBy(results, (result) => {
    const { answer, tools, status, error, checks } = result ?? {};
    return JSON.stringify([answer, tools, status, error, checks?.map(({ pass }) => pass)]);
  });
  return [...groups.values()];
}

/** The first result leads, and other answers are folded away below it. */
function columnOf(
  results: Results,
  { names, transcripts }: { names: readonly Markup[]; transcripts: Transcripts },
): Markup {
  const groups = foldEqual(results);
  const [first, ...others] = groups.map((group) => answerOf(group, transcripts));
  const rest = groups.slice(1).flat();
  const passes = rest.filter((result) => result?.pass).length;
  const more = others.length > 0 &&
    markup`<details class="more"><summary>Other runs: ${passes} of ${rest.length} passed</summary>\n${others}</details>`;
  return markup`<section><h4>${names}</h4>\n${first}${more}</section>\n`;
}

function answerOf(equal: Results, transcripts: Transcripts): Markup {
  const [result] = equal;
  const { outcome = "error", answer, runId, tools = [] } = result ?? {};
  const transcript = transcripts.get(runId ?? "");
  const steps = Array.isArray(transcript) ? [...transcript] : [];
  if (answer && !steps.some(({ kind }) => kind === "answer")) {
    steps.push({ kind: "answer", text: answer });
  }
  const instead = !Array.isArray(transcript) && [
    transcript && markup`<p class="faint">${transcript} See <code>ork runs get ${runId}</code></p>`,
    tools.length > 0 && markup`<p class="faint">Called ${tools.join(", ")}</p>`,
  ];
  const times = equal.length > 1 && markup` <span class="times">×${equal.length}</span>`;
  return markup`<div class="run ${outcome}"><b class="verdict">${VERDICTS[outcome]}${times}</b>
<ul>${remarksOn(result)}</ul>
${instead}<ol>\n${steps.map(stepOf)}</ol>${footerOf(equal)}</div>\n`;
}

function remarksOn(result: CaseResult | undefined): Markup | Markup[] {
  if (result?.status !== "ok") return markup`<li>${whyNotPassed(result)}</li>`;
  // A judge's reason is worth reading even when it passes.
  return (result.checks ?? []).filter(({ pass, judge }) => !pass || judge).map((check) => {
    const { pass, judge } = check;
    return markup`<li class="${pass ? "pass" : pass === null ? "error" : "fail"}">${
      describeCheck(check)
    } ${
      pass === null && judge?.runId && markup`(the judge's run: <code>${judge.runId}</code>)`
    }</li>`;
  });
}

function footerOf(equal: Results): Markup | false {
  const [first, ...others] = equal.flatMap((result) =>
    result?.runId
      ? markup`<p><code>${result.runId}</code> · ${seconds(result.durationMs)} · ${
        formatCost(result.costUsd ?? undefined)
      }</p>`
      : []
  );
  const more = others.length > 0 &&
    markup`<details><summary>${others.length} more like it</summary>${others}</details>`;
  return first !== undefined && markup`<footer>${first}${more}</footer>`;
}

function stepOf({ kind, member, text, tool = "a tool", output, isError }: TranscriptEntry): Markup {
  const actor = kind === "tool" ? tool : ACTORS[kind];
  const result = output !== undefined &&
    textOf(isError ? "output error" : "output", output || "(no output)");
  return markup`<li class="${kind}"><b>${[member, actor].filter(Boolean).join(": ")}</b> ${
    text && textOf("text", text)
  }${result}</li>\n`;
}
