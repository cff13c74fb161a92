// The words and figures that the terminal and every report share.
import { countOf } from "../../base/text.ts";
import { formatCost } from "../../runs/mod.ts";
import { labelOf } from "../agents.ts";
import type { Case } from "../cases/mod.ts";
import { type CaseResult, problemOf } from "../result.ts";
import type { AgentSummary, CaseTrials, Comparison, Summary, Trial } from "../summary.ts";

export function agentLabel(
  { agent: name, version }: Pick<AgentSummary, "agent" | "version">,
): string {
  return labelOf({ name, version });
}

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

export function describeChanges({ fixed, broken, undecided }: Comparison): string {
  return `${fixed.length} fixed, ${broken.length} broken` +
    (undecided.length > 0 ? `, ${undecided.length} undecided` : "");
}

export function describeTest({ pairs, test, pValue }: Comparison): string {
  if (pairs === 0) return "No case can be compared.";
  const chance = pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toFixed(3))}`;
  const reading = pValue < 0.05 ? "is unlikely to be chance" : "could be chance";
  return `The difference ${reading} (${chance}, ${test} test on ${countOf(pairs, "case")}).`;
}

export function describeComparison(comparison: Comparison): string {
  return `${describeChanges(comparison)}. ${describeTest(comparison)}`;
}

export const CHANGES = ["broken", "fixed", "undecided"] as const;

const MOST_IDS = 30;

/** `write` gives an id as it is to be shown. */
export function describeIds(ids: readonly string[], write = (id: string): string => id): string {
  const more = ids.length > MOST_IDS ? ` and ${ids.length - MOST_IDS} more` : "";
  return ids.slice(0, MOST_IDS).map((id) => write(id)).join(", ") + more;
}

/** The cases that the last agent did not pass, regressions first. */
export function notPassed(rows: readonly CaseTrials[]): { item: Case; trial: Trial }[] {
  return rows.map((row) => ({ item: row.case, trial: row.trials.at(-1)! }))
    .filter(({ trial }) => trial.outcome !== "pass")
    .sort((a, b) => +b.trial.mayHaveRegressed - +a.trial.mayHaveRegressed);
}

export function describeGate({ gate: { passed, rules, failures } }: Summary): string {
  return passed ? `Gate passed: ${rules.join(", and ")}.` : `Gate failed: ${failures.join("; ")}.`;
}

/** What a reader must know of the figures. `name` writes the name of an agent. */
export function notesOn(
  { agents, judge }: Summary,
  name = (label: string): string => label,
): string[] {
  const total = (field: "errors" | "notRun" | "unpricedRuns" | "judgeCostUsd"): number =>
    agents.reduce((sum, agent) => sum + agent[field], 0);
  const judgeCost = total("judgeCostUsd") > 0
    ? `, at a further ${formatCost(total("judgeCostUsd"))}`
    : "";
  return [
    judge !== null && `Rubrics were model-judged by ${name(judge)}${judgeCost}.`,
    total("errors") > 0 && "An error is a run or a check that broke. It never counts as a pass.",
    total("notRun") > 0 &&
    `${countOf(total("notRun"), "run")} never started, and none counts as a pass.`,
    total("unpricedRuns") > 0 &&
    `The costs leave out ${countOf(total("unpricedRuns"), "run")} of unknown cost.`,
  ].filter((note) => note !== false);
}

export function whyNotPassed(result: CaseResult | undefined): string {
  return result ? problemOf(result) ?? "" : "the run was never started";
}

/** The run that best shows why a trial did not pass. */
export function tellingResult({ results }: Trial): CaseResult | undefined {
  return results.find((result) => result?.outcome === "fail") ??
    results.find((result) => !result?.pass);
}
