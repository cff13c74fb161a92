// What an eval found. The case is the unit of every estimate: its repeats are not independent.
import { abridge, countOf } from "../base/text.ts";
import { addCosts } from "../runs/mod.ts";
import { labelOf, type PinnedAgent } from "./agents.ts";
import type { Case } from "./cases/mod.ts";
import { type CaseResult, judgeCostOf, keyOf, type Outcome } from "./result.ts";
import { quantile, signFlipTest, wilsonInterval } from "./statistics.ts";
import type { Design } from "./trials.ts";

/** The runs of one case by one agent. */
export interface Trial {
  /** One for each repeat. A run that was never started has none. */
  results: (CaseResult | undefined)[];
  passes: number;
  /** `pass` if every repeat passed, `fail` if any gave a wrong answer, and otherwise `error`. */
  outcome: Outcome;
  /** Against the first agent. `undecided` is where a run that broke may hide a change. */
  change: "fixed" | "broken" | "undecided" | undefined;
  /** Whether it is broken, or cannot be shown not to be. */
  mayHaveRegressed: boolean;
}

export interface CaseTrials {
  case: Case;
  /** One for each agent. */
  trials: Trial[];
}

export type Comparison = {
  fixed: string[];
  broken: string[];
  undecided: string[];
  /** The cases in the test: those in which no run of either agent broke. */
  pairs: number;
  test: "exact McNemar" | "exact sign-flip";
  pValue: number;
};

export type AgentSummary = {
  agent: string;
  agentId: string;
  version: number;
  /** The sum of the next four. */
  runs: number;
  passed: number;
  failed: number;
  errors: number;
  notRun: number;
  passRate: number;
  interval: [low: number, high: number];
  /** Of the runs with a known cost, if there are any. */
  costUsd: number | null;
  unpricedRuns: number;
  judgeCostUsd: number;
  medianMs: number | null;
  p95Ms: number | null;
  /** The ids of the cases in which any run did not pass. */
  notPassed: string[];
  /** `null` for the first agent. */
  comparison: Comparison | null;
};

export interface Gate {
  minPass?: number | undefined;
  failOnRegression?: boolean | undefined;
}

export type Summary = {
  cases: number;
  repeat: number;
  /** The agent whose verdicts count in the rates, if any check is model-judged. */
  judge: string | null;
  agents: AgentSummary[];
  /** For the last agent. */
  gate: { passed: boolean; rules: string[]; failures: string[] };
};

export interface Evaluation {
  summary: Summary;
  rows: CaseTrials[];
}

/** The characters of an answer or a prompt that a report shows. */
const LONGEST_SHOWN = 30_000;

/** What an eval keeps in memory of a result. The results file has the whole answer. */
export function forReports({ value: _value, answer, ...result }: CaseResult): CaseResult {
  return { ...result, answer: answer && abridge(answer, LONGEST_SHOWN) };
}

export function evaluate(
  { cases, agents, repeat }: Pick<Design, "cases" | "agents" | "repeat">,
  { results, gate, judge }: {
    results: ReadonlyMap<string, CaseResult>;
    gate: Gate;
    judge: PinnedAgent | undefined;
  },
): Evaluation {
  const rows = cases.map((item) => {
    const trials: Trial[] = [];
    for (const { id: agentId, version } of agents) {
      const slots = Array.from(
        { length: repeat },
        (_, index) => ({ id: item.id, agentId, version, repeat: index + 1 }),
      );
      trials.push(trialOf(slots.map((slot) => results.get(keyOf(slot))), trials[0]));
    }
    return { case: { ...item, prompt: abridge(item.prompt, LONGEST_SHOWN) }, trials };
  });
  const summaries = agents.map((agent, index): AgentSummary => ({
    agent: agent.name,
    agentId: agent.id,
    version: agent.version,
    ...figuresOf(rows.flatMap(({ trials }) => trials[index]!.results), rows.length),
    notPassed: rows.filter(({ trials }) => trials[index]!.outcome !== "pass")
      .map((row) => row.case.id),
    comparison: index === 0 ? null : compare(rows, { index, repeat }),
  }));
  const summary = {
    cases: rows.length,
    repeat,
    judge: judge ? labelOf(judge) : null,
    agents: summaries,
    gate: gateOf(gate, { rows, last: summaries.at(-1)! }),
  };
  return { summary, rows };
}

function trialOf(results: Trial["results"], first: Trial | undefined): Trial {
  const passes = results.filter((result) => result?.pass).length;
  const isWrong = results.some((result) => result?.outcome === "fail");
  const outcome = passes === results.length ? "pass" : isWrong ? "fail" : "error";
  const before = first?.outcome;
  const change = before === undefined
    ? undefined
    : before === "error" || outcome === "error"
    ? "undecided"
    : before === outcome
    ? undefined
    : outcome === "pass"
    ? "fixed"
    : "broken";
  const mayHaveRegressed = before !== undefined && before !== "fail" && outcome !== "pass";
  return { results, passes, outcome, change, mayHaveRegressed };
}

function figuresOf(
  slots: Trial["results"],
  cases: number,
): Omit<AgentSummary, "agent" | "agentId" | "version" | "notPassed" | "comparison"> {
  const results = slots.filter((result) => result !== undefined);
  const count = (wanted: Outcome): number =>
    results.filter(({ outcome }) => outcome === wanted).length;
  const costs = results.flatMap(({ costUsd }) => costUsd ?? []);
  const times = results.flatMap(({ status, durationMs }) =>
    ["ok", "unmet"].includes(status) ? durationMs ?? [] : []
  );
  const timeAt = (share: number): number | null =>
    times.length > 0 ? Math.round(quantile(times, share)!) : null;
  const passRate = count("pass") / slots.length;
  return {
    runs: slots.length,
    passed: count("pass"),
    failed: count("fail"),
    errors: count("error"),
    notRun: slots.length - results.length,
    passRate,
    // A case's share of passes varies no more than a single pass or fail would, so this is safe.
    interval: wilsonInterval(passRate, cases),
    costUsd: costs.length > 0 ? costs.reduce(addCosts) : null,
    unpricedRuns: results.filter(({ runId, costUsd }) => runId !== null && costUsd === null).length,
    judgeCostUsd: results.map(judgeCostOf).reduce(addCosts, 0),
    medianMs: timeAt(0.5),
    p95Ms: timeAt(0.95),
  };
}

function compare(
  rows: readonly CaseTrials[],
  { index, repeat }: { index: number; repeat: number },
): Comparison {
  const idsOf = (change: Trial["change"]): string[] =>
    rows.filter(({ trials }) => trials[index]?.change === change).map((row) => row.case.id);
  const differences = rows.flatMap(({ trials }) => {
    const [before, after] = [trials[0]!, trials[index]!];
    const isWhole = [...before.results, ...after.results].every((result) =>
      result && result.outcome !== "error"
    );
    return isWhole ? after.passes - before.passes : [];
  });
  return {
    fixed: idsOf("fixed"),
    broken: idsOf("broken"),
    undecided: idsOf("undecided"),
    pairs: differences.length,
    test: repeat === 1 ? "exact McNemar" : "exact sign-flip",
    pValue: signFlipTest(differences),
  };
}

function gateOf(
  { minPass, failOnRegression }: Gate,
  { rows, last }: { rows: readonly CaseTrials[]; last: AgentSummary },
): Summary["gate"] {
  const rules: string[] = [];
  const failures: string[] = [];
  const trials = rows.map(({ trials }) => trials.at(-1)!);
  if (minPass !== undefined) {
    const least = `${Number((minPass * 100).toFixed(4))}%`;
    rules.push(`at least ${least} of the runs pass`);
    if (last.passRate < minPass) {
      failures.push(
        `${last.passed} of ${countOf(last.runs, "run")} passed, which is under ${least}`,
      );
    }
  }
  if (failOnRegression) {
    rules.push("no case that the first agent passed now fails");
    const broken = last.comparison?.broken.length ?? 0;
    const unsure = trials.filter(({ mayHaveRegressed }) => mayHaveRegressed).length - broken;
    if (broken > 0) failures.push(`${countOf(broken, "case")} regressed`);
    if (unsure > 0) {
      failures.push(
        `${countOf(unsure, "case")} undecided, which may hide a regression`,
      );
    }
  }
  if (rules.length === 0) {
    rules.push("every case passes");
    const short = trials.filter(({ outcome }) => outcome !== "pass").length;
    if (short > 0) failures.push(`${short} of ${countOf(rows.length, "case")} did not pass`);
  }
  if (last.notRun > 0) failures.push(`${countOf(last.notRun, "run")} never started`);
  return { passed: failures.length === 0, rules, failures };
}
