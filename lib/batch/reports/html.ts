// One page that needs no other file and has no script. Its filter is done in CSS.
import { formatCost } from "../../runs/mod.ts";
import { type CaseResult, describeCheck } from "../result.ts";
import type { AgentSummary, CaseRow, CaseRuns, Evaluation, Summary } from "../summary.ts";
import { Markup, markup } from "./markup.ts";
import STYLE from "./page.css" with { type: "text" };
import {
  agentLabel,
  describeComparison,
  describeGate,
  describeSize,
  FIGURES,
  notesOn,
  percent,
  seconds,
  whyNotPassed,
} from "./wording.ts";

interface Filter {
  id: string;
  label: string;
  /** Gets the trial of the last agent, which the gate is for. */
  holds(trial: CaseRuns): boolean;
}

const NOT_PASSED: Filter = {
  id: "short",
  label: "Not passed",
  holds: ({ outcome }) => outcome !== "pass",
};
const COMPARING: Filter[] = [
  { id: "regressed", label: "Regressions", holds: ({ mayHaveRegressed }) => mayHaveRegressed },
  { id: "improved", label: "Fixed", holds: ({ change }) => change === "fixed" },
];

export function htmlReport({ summary, rows }: Evaluation): string {
  const labels = summary.agents.map(agentLabel);
  const title = `Eval of ${labels.at(-1)}`;
  const filters = labels.length > 1 ? [...COMPARING, NOT_PASSED] : [NOT_PASSED];
  const choices = filters.map(({ id, label, holds }) => {
    const count = rows.filter(({ trials }) => holds(trials.at(-1)!)).length;
    return markup`<label><input type="radio" name="filter" id="${id}"> ${label} (${count})</label>\n`;
  });
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
<p class="faint">${describeSize(summary)}</p>
<p class="gate ${summary.gate.passed ? "pass" : "fail"}">${describeGate(summary)}</p>
<h2>Pass rates</h2>
${chartOf(summary.agents)}
${tableOf(summary)}
<h2>Cases</h2>
<fieldset aria-label="Cases to show">
<label><input type="radio" name="filter" id="all" checked> All (${rows.length})</label>
${choices}</fieldset>
${rows.map((row) => caseOf(row, { labels, filters }))}</body>
</html>
`.source;
}

function chartOf(agents: readonly AgentSummary[]): Markup {
  const at = (share: number): string => `${(share * 100).toFixed(2)}%`;
  const bars = agents.map((agent) => {
    const [low, high] = agent.interval.map(at);
    const meaning = `${percent(agent.passRate)}, with an interval from ${
      agent.interval.map(percent).join(" to ")
    }`;
    return markup`<span>${agentLabel(agent)}</span>
<svg role="img" aria-label="${meaning}">
<rect class="track" width="100%" height="28" rx="3"/><rect class="rate" width="${
      at(agent.passRate)
    }" height="28" rx="3"/>
<line x1="${low}" x2="${high}" y1="14" y2="14"/>${
      [low, high].map((x) => markup`<line x1="${x}" x2="${x}" y1="8" y2="20"/>`)
    }
</svg>
<b>${percent(agent.passRate)}</b>\n`;
  });
  const ticks = (["start", "middle", "end"] as const).map((anchor, index) =>
    markup`<text x="${index * 50}%" y="10" text-anchor="${anchor}">${index * 50}%</text>`
  );
  return markup`<figure>
<div class="chart">\n${bars}<span></span><svg aria-hidden="true">${ticks}</svg></div>
<figcaption>Each bar is a pass rate, and its line is the 95% interval.</figcaption>
</figure>`;
}

function tableOf(summary: Summary): Markup {
  const { agents } = summary;
  const rows = agents.map((agent) => {
    const cells = Object.values(FIGURES).map((figure) => markup`<td>${figure(agent)}</td>`);
    return markup`<tr><th scope="row">${agentLabel(agent)}</th>${cells}</tr>\n`;
  });
  const comparisons = agents.map((agent) =>
    agent.comparison &&
    markup`<p><b>${agentLabel(agent)} against ${agentLabel(agents[0]!)}:</b> ${
      describeComparison(summary, agent.comparison)
    }</p>\n`
  );
  return markup`<div class="wide"><table>
<thead><tr><th>Agent</th>${
    Object.keys(FIGURES).map((name) => markup`<th>${name}</th>`)
  }</tr></thead>
<tbody>\n${rows}</tbody>
</table></div>
${comparisons}${notesOn(summary).map((note) => markup`<p class="faint">${note}</p>\n`)}`;
}

function caseOf(
  { case: { id, prompt, strict }, trials }: CaseRow,
  { labels, filters }: { labels: readonly string[]; filters: readonly Filter[] },
): Markup {
  const last = trials.at(-1)!;
  const columns = trials.map((trial, index) => {
    const { outcome, passes, results } = trial;
    const count = results.length > 1 &&
      markup` <small>${passes} of ${results.length} passed</small>`;
    return markup`<section><h4>${labels[index]} ${tagOf(outcome)}${count}</h4>\n${
      results.map(runOf)
    }</section>\n`;
  });
  const classes = filters.filter(({ holds }) => holds(last)).map((filter) => filter.id).join(" ");
  return markup`<article class="${classes}">
<h3>${id} ${last.change && tagOf(last.change)} ${strict && tagOf("strict")}</h3>
<pre class="faint">\n${prompt}</pre>
<div class="trials">\n${columns}</div>
</article>\n`;
}

function tagOf(word: string): Markup {
  return markup`<span class="tag ${word}">${word}</span>`;
}

function runOf(result: CaseResult | undefined): Markup {
  const { outcome = "error", answer, checks = [], status } = result ?? {};
  // A judge's reason is worth reading even when it passes.
  const remarks = status === "ok"
    ? checks.filter(({ pass, judge }) => !pass || judge).map((check) =>
      markup`<li class="${check.pass ? "pass" : check.pass === null ? "error" : "fail"}">${
        describeCheck(check)
      }</li>`
    )
    : markup`<li>${whyNotPassed(result)}</li>`;
  const facts = result?.runId &&
    [seconds(result.durationMs), formatCost(result.costUsd ?? undefined), result.runId].join(" · ");
  // HTML drops the first line break in a `pre`, so each has one to spare.
  return markup`<div class="run ${outcome}">${
    answer && markup`<pre>\n${answer}</pre>`
  }<ul>${remarks}</ul><small>${facts}</small></div>\n`;
}
