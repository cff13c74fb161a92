// JUnit XML: a suite for each agent, and a test for each case.
import { agentLabel } from "../agents.ts";
import type { Case } from "../cases/mod.ts";
import { type CaseRuns, type Evaluation, whyNotPassed } from "../summary.ts";
import { type Markup, markup } from "./markup.ts";
import { failedAnswer, tellingResult } from "./wording.ts";

export function junitReport({ summary, rows }: Evaluation): string {
  const suites = summary.agents.map((agent, index) => {
    const name = agentLabel(agent);
    const tests = rows.map((row) => testOf(row.case, { trial: row.trials[index]!, suite: name }));
    const totals = totalsOf(rows.map(({ trials }) => trials[index]!));
    return markup`  <testsuite name="${name}" ${totals}>\n${tests}  </testsuite>\n`;
  });
  const totals = totalsOf(rows.flatMap(({ trials }) => trials));
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="ork eval" ${totals}>\n${suites}</testsuites>\n`
    .source;
}

function timeOf(trials: readonly CaseRuns[]): number {
  return trials.flatMap(({ results }) => results).reduce(
    (sum, result) => sum + (result?.durationMs ?? 0),
    0,
  ) / 1000;
}

function totalsOf(trials: readonly CaseRuns[]): Markup {
  const count = (wanted: CaseRuns["outcome"]): number =>
    trials.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${trials.length}" failures="${count("fail")}" errors="${
    count("error")
  }" time="${timeOf(trials)}"`;
}

function testOf({ id }: Case, { trial, suite }: { trial: CaseRuns; suite: string }): Markup {
  const start = markup`    <testcase classname="${suite}" name="${id}" time="${timeOf([trial])}"`;
  if (trial.outcome === "pass") return markup`${start}/>\n`;
  const tag = trial.outcome === "fail" ? "failure" : "error";
  const runs = trial.results.flatMap((result, index) =>
    result?.pass ? [] : [
      `Repeat ${index + 1}, run ${result?.runId ?? "-"}: ${whyNotPassed(result)}`,
      failedAnswer(result) || [],
    ].flat().join("\n")
  );
  const message = whyNotPassed(tellingResult(trial));
  return markup`${start}>\n      <${tag} message="${message}">${
    runs.join("\n\n")
  }</${tag}>\n    </testcase>\n`;
}
