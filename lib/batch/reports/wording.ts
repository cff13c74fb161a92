// The words and figures that the terminal and every report share.
import { countOf } from "../../base/text.ts";
import { formatCost } from "../../runs/mod.ts";
import type { Case } from "../cases/mod.ts";
import type { CaseResult } from "../result.ts";
import { STOP_REASONS } from "../scheduler.ts";
import {
  type AgentSummary,
  type CaseRow,
  type CaseRuns,
  CHANGES,
  type Comparison,
  type Summary,
} from "../summary.ts";

/** Only all reads as 100%, and only none as 0%. */
export function percent(share: number): string {
  const tenths = Math.round(share * 1000);
  return `${(share > 0 && share < 1 ? Math.min(Math.max(tenths, 1), 999) : tenths) / 10}%`;
}

export function seconds(ms: number | null): string {
  if (ms === null) return "-";
  return ms < 1000 ? `${ms}ms` : `${(ms / 1000).toFixed(ms < 100_000 ? 1 : 0)}s`;
}

export function costOf(
  { costUsd, unpricedRuns }: Pick<AgentSummary, "costUsd" | "unpricedRuns">,
): string {
  return `${formatCost(costUsd ?? undefined)}${costUsd !== null && unpricedRuns > 0 ? "+" : ""}`;
}

/** The table of agents, less the column of their names. */
export const FIGURES: Readonly<Record<string, (agent: AgentSummary) => string>> = {
  "Passed": ({ passed, runs }) => `${passed}/${runs}`,
  "Rate": ({ passRate }) => percent(passRate),
  "95% interval": ({ interval }) => interval.map(percent).join(" to "),
  "Wrong": ({ failed }) => String(failed),
  "Errors": ({ errors }) => String(errors),
  "Cost": costOf,
  "Median": ({ medianMs }) => seconds(medianMs),
  "P95": ({ p95Ms }) => seconds(p95Ms),
};

export function describeSize({ cases, repeat }: Pick<Summary, "cases" | "repeat">): string {
  return countOf(cases, "case") + (repeat > 1 ? `, each run ${repeat} times` : "");
}

export function describeChanges(comparison: Comparison): string {
  const { fixed, broken } = comparison;
  const others = (["flaky", "undecided"] as const).filter((change) => comparison[change].length > 0)
    .map((change) => `, ${comparison[change].length} ${change}`);
  return `${fixed.length} fixed, ${broken.length} broken${others.join("")}`;
}

/** What to make of an agent's difference from the first. The gate's own test replaces the plain one. */
export function describeTest({ agents, regression }: Summary, comparison: Comparison): string {
  if (regression && comparison === agents.at(-1)?.comparison) {
    const { detectableDrop: drop } = regression;
    return drop === null
      ? "This suite can show a case that stops passing, but is too small to show a fall in the rate."
      : `This suite may miss a fall in the pass rate of less than ${
        countOf(Math.round(drop * 100), "point")
      }.`;
  }
  const { pairs, test, pValue } = comparison;
  if (pairs === 0) return "No case can be compared.";
  const chance = pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toFixed(3))}`;
  const reading = pValue < 0.05 ? "is unlikely to be chance" : "could be chance";
  return `The difference ${reading} (${chance}, ${test} test on ${countOf(pairs, "case")}).`;
}

export function describeComparison(summary: Summary, comparison: Comparison): string {
  return `${describeChanges(comparison)}. ${describeTest(summary, comparison)}`;
}

const MOST_IDS = 15;

/** A line for each kind of change, such as `broken: parcel (6/6 to 0/6)`. `write` shows an id. */
export function listChanges(comparison: Comparison, write = (id: string): string => id): string[] {
  return CHANGES.filter((change) => comparison[change].length > 0).map((change) => {
    const ids = comparison[change];
    const shown = ids.slice(0, MOST_IDS).map((id) => {
      const { before, after } = comparison.counts[id]!;
      return `${write(id)} (${before.passed}/${before.runs} to ${after.passed}/${after.runs})`;
    });
    const more = ids.length > MOST_IDS ? ` and ${ids.length - MOST_IDS} more` : "";
    return `${change}: ${shown.join(", ")}${more}`;
  });
}

/** Strict cases and regressions, the last agent's other failures, other agents' failures, the rest. */
export function worstFirst(rows: readonly CaseRow[]): CaseRow[] {
  const rankOf = ({ case: { strict }, trials }: CaseRow): number => {
    const { outcome, change, mayHaveRegressed } = trials.at(-1)!;
    if (outcome === "pass") return trials.some((trial) => trial.outcome !== "pass") ? 3 : 4;
    return strict || change === "broken" ? 0 : mayHaveRegressed ? 1 : 2;
  };
  return rows.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** The cases that the last agent did not pass, worst first. */
export function notPassed(rows: readonly CaseRow[]): { item: Case; trial: CaseRuns }[] {
  return worstFirst(rows).map((row) => ({ item: row.case, trial: row.trials.at(-1)! }))
    .filter(({ trial }) => trial.outcome !== "pass");
}

export function describeGate({ gate: { passed, rules, failures } }: Summary): string {
  return passed ? `Gate passed: ${rules.join(", and ")}.` : `Gate failed: ${failures.join("; ")}.`;
}

/** What a reader must know of the figures. `name` writes the name of an agent. */
export function notesOn(
  { agents, judge, regression, totalCostUsd, replacedAttempts, stopped }: Summary,
  name = (label: string): string => label,
): string[] {
  const total = (field: "errors" | "unpricedRuns" | "judgeCostUsd"): number =>
    agents.reduce((sum, agent) => sum + agent[field], 0);
  const judgeCost = total("judgeCostUsd") > 0
    ? `, at a further ${formatCost(total("judgeCostUsd"))}`
    : "";
  const leftOut = Object.entries({
    "confirming run": regression?.confirmingRuns ?? 0,
    "failed attempt": replacedAttempts,
  }).filter(([, count]) => count > 0).map(([unit, count]) => countOf(count, unit));
  return [
    leftOut.length > 0 &&
    `The table leaves out ${leftOut.join(" and ")}. In all, the eval cost ${
      formatCost(totalCostUsd)
    }.`,
    judge !== null && `Rubrics were model-judged by ${name(judge)}${judgeCost}.`,
    Boolean(regression && agents.at(-1)?.comparison?.undecided.length) &&
    "An undecided case may have got worse, but has too few verdicts to prove it alone.",
    total("errors") > 0 && "An error is a run or a check that broke. It never counts as a pass.",
    stopped !== null && `No more runs were started: ${STOP_REASONS[stopped]}.`,
    total("unpricedRuns") > 0 &&
    `The costs leave out ${countOf(total("unpricedRuns"), "run")} of unknown cost.`,
  ].filter((note) => note !== false);
}

/** The answer that failed, which in a conversation may not be the last. */
export function failedAnswer(result: CaseResult | undefined): string {
  const turn = result?.checks?.find(({ pass }) => !pass)?.turn;
  return (turn && result?.turns?.[turn - 1] || result)?.answer ?? "";
}

/** The run that best shows why a trial did not pass, or else its first. */
export function tellingResult({ results }: CaseRuns): CaseResult | undefined {
  return results.find((result) => result?.outcome === "fail") ??
    results[Math.max(0, results.findIndex((result) => !result?.pass))];
}
