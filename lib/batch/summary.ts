// What an eval found. Its figures are of the runs that every case gets, and not of the confirming
// runs, which go to the cases that did badly.
import { abridge } from "../base/text.ts";
import { addCosts } from "../runs/mod.ts";
import { identityOf, labelOf, type PinnedAgent } from "./agents.ts";
import type { Case } from "./cases/mod.ts";
import { type Gate, type GateVerdict, judgeGate } from "./gate.ts";
import { type Assessment, assessRegression, detectableDrop, type Finding } from "./regression.ts";
import {
  type AgentIdentity,
  type CaseResult,
  judgeCostOf,
  keyOf,
  type Outcome,
  problemOf,
  type TurnResult,
} from "./result.ts";
import type { StopReason } from "./scheduler.ts";
import { quantile, signFlipTest, wilsonInterval } from "./statistics.ts";
import type { Design } from "./trials.ts";

/** Against the first agent. `flaky` has both passes and failures from one of the two. */
export const CHANGES = ["broken", "undecided", "flaky", "fixed"] as const;
export type Change = typeof CHANGES[number];

/** The runs of one case by one agent. */
export interface CaseRuns {
  /** One for each repeat, and then the confirming runs. A run that was never started has none. */
  results: (CaseResult | undefined)[];
  passes: number;
  /** `pass` if every run passed, `fail` if any gave a wrong answer, and otherwise `error`. */
  outcome: Outcome;
  change: Change | undefined;
  /** Whether it is broken, or cannot be shown not to be. */
  mayHaveRegressed: boolean;
}

export interface CaseRow {
  case: Case;
  /** One for each agent. */
  trials: CaseRuns[];
}

type Count = { passed: number; runs: number };

export type Comparison = Record<Change, string[]> & {
  /** For each of those cases, by its id. */
  counts: Record<string, { before: Count; after: Count }>;
  /** The cases in the test: those in which no run of either agent broke. */
  pairs: number;
  test: "exact McNemar" | "exact sign-flip";
  pValue: number;
};

/** `id` is the case's. A run that was never started has no `runId`. */
type NotPassedRun = Pick<CaseResult, "id" | "repeat" | "runId"> & {
  outcome: Outcome;
  problem: string;
};

export type AgentSummary = AgentIdentity & {
  agent: string;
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
  /** Those runs, with the confirming ones. */
  notPassedRuns: NotPassedRun[];
  /** `null` for the first agent. */
  comparison: Comparison | null;
};

export type Summary = {
  cases: number;
  repeat: number;
  /** The agent whose verdicts count in the rates, if any check is model-judged. */
  judge: string | null;
  agents: AgentSummary[];
  /** Of every run and judge, with the confirming runs and the attempts that were replaced. */
  totalCostUsd: number;
  /** The runs that ended badly and were made again, which no other figure shows. */
  replacedAttempts: number;
  /** Why no more runs were started. */
  stopped: StopReason | null;
  /** Set with `--fail-on-regression`. `detectableDrop` is a share, as the pass rates are. */
  regression: { confirmingRuns: number; detectableDrop: number | null } | null;
  /** For the last agent. */
  gate: GateVerdict;
};

export interface Evaluation {
  summary: Summary;
  rows: CaseRow[];
  /** By the id of a case, the rounds that the gate needs of it in order to reach a verdict. */
  wanted: ReadonlyMap<string, number>;
}

/** The characters of an answer or a prompt that a report shows. */
const LONGEST_SHOWN = 30_000;

export function shownText(text: string): string {
  return abridge(text, LONGEST_SHOWN);
}

/** What an eval keeps in memory of a result. The results file has the whole answer. */
export function forReports({ value: _value, ...result }: CaseResult): CaseResult {
  const cut = <T extends TurnResult>(whole: T): T => ({
    ...whole,
    answer: whole.answer && shownText(whole.answer),
  });
  return { ...cut(result), turns: result.turns?.map(cut) };
}

export function evaluate(
  { cases, agents, repeat }: Pick<Design, "cases" | "agents" | "repeat">,
  { results, gate, judge, tally }: {
    results: ReadonlyMap<string, CaseResult>;
    gate: Gate;
    judge: PinnedAgent | undefined;
    tally: { costUsd: number; stopped: StopReason | undefined };
  },
): Evaluation {
  const table = cases.map(({ id }) =>
    agents.map((agent) => roundsOf(results, { id, agent, repeat }))
  );
  const compared = cases.map(({ strict }, index) => ({
    strict,
    baseline: table[index]![0]!,
    candidate: table[index]!.at(-1)!,
  }));
  const assessment = gate.failOnRegression ? assess(compared, repeat) : undefined;
  const rows = cases.map((item, index) => ({
    case: { ...item, prompt: shownText(item.prompt) },
    trials: caseRunsOf(table[index]!, assessment?.cases[index]),
  }));
  const summaries = agents.map((agent, index): AgentSummary => ({
    agent: agent.name,
    ...identityOf(agent),
    ...figuresOf(table.flatMap((row) => row[index]!.slice(0, repeat)), rows.length),
    notPassed: rows.filter(({ trials }) => trials[index]!.outcome !== "pass")
      .map((row) => row.case.id),
    notPassedRuns: rows.flatMap((row) => notPassedRunsOf(row.case.id, row.trials[index]!.results)),
    comparison: index === 0 ? null : compare(rows, { index, repeat }),
  }));
  const { wantsRuns, ...verdict } = judgeGate(gate, {
    cases: compared,
    repeat,
    assessment,
    isSameAgent: agents[0] === agents.at(-1),
  });
  const regression = assessment && {
    confirmingRuns: [...results.values()].filter((result) => result.repeat > repeat).length,
    detectableDrop:
      detectableDrop({ cases: cases.length, repeat, passRate: summaries[0]!.passRate }) ?? null,
  };
  const summary = {
    cases: rows.length,
    repeat,
    judge: judge ? labelOf(judge) : null,
    agents: summaries,
    totalCostUsd: tally.costUsd,
    replacedAttempts: results.values().reduce((sum, { attempt }) => sum + attempt - 1, 0),
    stopped: tally.stopped ?? null,
    regression: regression ?? null,
    gate: verdict,
  };
  const wanted = wantsRuns ? assessment?.wanted ?? [] : [];
  return {
    summary,
    rows,
    wanted: new Map(wanted.map((rounds, index) => [cases[index]!.id, rounds])),
  };
}

type Rounds = CaseRuns["results"];

function roundsOf(
  results: ReadonlyMap<string, CaseResult>,
  { id, agent, repeat }: {
    id: string;
    agent: PinnedAgent;
    repeat: number;
  },
): Rounds {
  const rounds: Rounds = [];
  while (true) {
    const result = results.get(keyOf({ id, ...identityOf(agent), repeat: rounds.length + 1 }));
    if (!result && rounds.length >= repeat) return rounds;
    rounds.push(result);
  }
}

function notPassedRunsOf(id: string, rounds: Rounds): NotPassedRun[] {
  return rounds.flatMap((result, round) => {
    const { pass, runId = null, outcome = "error" } = result ?? {};
    return pass ? [] : { id, repeat: round + 1, runId, outcome, problem: whyNotPassed(result) };
  });
}

export function whyNotPassed(result: CaseResult | undefined): string {
  return result ? problemOf(result) ?? "" : "the run was never started";
}

function assess(
  cases: readonly { baseline: Rounds; candidate: Rounds }[],
  repeat: number,
): Assessment {
  const outcomesOf = (rounds: Rounds): (Outcome | undefined)[] =>
    rounds.map((result) => result?.outcome);
  return assessRegression(
    cases.map(({ baseline, candidate }) => ({
      baseline: outcomesOf(baseline),
      candidate: outcomesOf(candidate),
    })),
    repeat,
  );
}

/** `finding` is the gate's, on the last agent. */
function caseRunsOf(byAgent: readonly Rounds[], finding: Finding | undefined): CaseRuns[] {
  return byAgent.map((results, index) => {
    const passes = results.filter((result) => result?.pass).length;
    const outcome = passes === results.length ? "pass" : has(results, "fail") ? "fail" : "error";
    const change = index === 0
      ? undefined
      : changeOf(byAgent[0]!, results, index === byAgent.length - 1 ? finding : undefined);
    const mayHaveRegressed = change === "broken" ||
      (change === "undecided" && outcome !== "pass" &&
        byAgent[0]!.some((result) => result?.outcome !== "fail"));
    return { results, passes, outcome, change, mayHaveRegressed };
  });
}

function has(rounds: Rounds, wanted: Outcome): boolean {
  return rounds.some((result) => (result?.outcome ?? "error") === wanted);
}

/** With no finding of the gate's, it goes by the runs as they came out. */
function changeOf(before: Rounds, after: Rounds, finding: Finding | undefined): Change | undefined {
  if (finding === "worse") return "broken";
  if (finding === "undecided") return "undecided";
  if ([before, after].some((rounds) => has(rounds, "pass") && has(rounds, "fail"))) return "flaky";
  if (has(before, "fail") && has(after, "pass")) return "fixed";
  if (finding) return undefined;
  if (has(before, "pass") && has(after, "fail")) return "broken";
  return has([...before, ...after], "error") ? "undecided" : undefined;
}

function figuresOf(
  slots: Rounds,
  cases: number,
): Omit<AgentSummary, "agent" | "agentId" | "version" | `notPassed${string}` | "comparison"> {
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
  rows: readonly CaseRow[],
  { index, repeat }: { index: number; repeat: number },
): Comparison {
  const changed = rows.filter(({ trials }) => trials[index]!.change);
  const idsOf = (change: Change): string[] =>
    changed.filter(({ trials }) => trials[index]!.change === change).map((row) => row.case.id);
  const countOf = (results: Rounds): Count => ({
    passed: results.filter((result) => result?.pass).length,
    runs: results.filter(Boolean).length,
  });
  const differences = rows.flatMap(({ trials }) => {
    const [before, after] = [
      trials[0]!.results.slice(0, repeat),
      trials[index]!.results.slice(0, repeat),
    ];
    return has([...before, ...after], "error")
      ? []
      : countOf(after).passed - countOf(before).passed;
  });
  return {
    fixed: idsOf("fixed"),
    broken: idsOf("broken"),
    flaky: idsOf("flaky"),
    undecided: idsOf("undecided"),
    counts: Object.fromEntries(
      changed.map((
        { case: { id }, trials },
      ) => [id, { before: countOf(trials[0]!.results), after: countOf(trials[index]!.results) }]),
    ),
    pairs: differences.length,
    test: repeat === 1 ? "exact McNemar" : "exact sign-flip",
    pValue: signFlipTest(differences),
  };
}
