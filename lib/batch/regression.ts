// Whether a candidate is worse than a baseline, when both answer differently each time.
//
// The decision is a pure function of the outcomes so far. It names the runs that it still needs, and
// reads only runs that it would have asked for. So the caller repeats it until it wants none, and a
// resumed eval reaches the same verdict.
//
// Two exact tests share the chance of a false alarm, and each splits its share among its looks at
// the data. Stopping a test early without a finding can only lower that chance.
import type { Outcome } from "./result.ts";
import { fisherTest, mcNemarTest, normalCdf } from "./statistics.ts";

/** The outcomes of one case's runs, by round. `undefined` is a run that has not been made. */
export interface CaseOutcomes {
  baseline: readonly (Outcome | undefined)[];
  candidate: readonly (Outcome | undefined)[];
}

/** `undecided` is a doubt that errors, or runs that have not been made, leave open. */
export type Finding = "worse" | "clear" | "undecided";

export interface Assessment {
  /** For each case, whether the candidate is worse at it. */
  cases: Finding[];
  /** Whether its pass rate over all cases is lower. */
  suite: Finding;
  /** The rounds of every case on which `suite` rests. */
  suiteRounds: number;
  /** For each case, the rounds that both agents must have. Absent once there is a verdict. */
  wanted: number[] | undefined;
}

/** Shared by all the cases that did worse in the first rounds. */
const CASES_ALPHA = 0.015;
/**
 * The suite is tested after the first rounds, and again after each further one. It is worse at a
 * p-value of at most `alpha`, and clear at one above `doubt`. With `CASES_ALPHA` they sum to 5%.
 */
const SUITE_LOOKS = [
  { alpha: 0.004, doubt: 0.45 },
  { alpha: 0.005, doubt: 0.3 },
  { alpha: 0.006, doubt: 0.2 },
  { alpha: 0.008, doubt: 0.1 },
  { alpha: 0.012, doubt: 0.012 },
] as const;
/** A case that merely slipped is cleared by this many fresh rounds. */
const SCREENING_ROUNDS = 2;

/** The passes of both agents, and the rounds in which only one of them passed. */
interface Score {
  before: number;
  after: number;
  losses: number;
  gains: number;
}

/** An error could have been either outcome, so it is scored against the candidate and then for it. */
interface Scores {
  worst: Score;
  best: Score;
}

interface Look {
  /** It reads the rounds up to this one. */
  rounds: number;
  isWorse(score: Score): boolean;
  isInDoubt(score: Score): boolean;
}

interface TestResult {
  finding: Finding;
  rounds: number;
  lacksRuns: boolean;
}

/** `repeat` is the number of rounds that every case gets in any event. */
export function assessRegression(cases: readonly CaseOutcomes[], repeat: number): Assessment {
  const isSuspect = cases.map((item) => {
    const { worst } = scoresOf([item], { from: 0, to: repeat }) ?? {};
    return worst && worst.after < worst.before;
  });
  const suite = runTest(cases, { from: 0, looks: suiteLooks(repeat) });
  if (isSuspect.includes(undefined)) {
    // The level of a case's test depends on how many suspects there are.
    const findings = isSuspect.map((suspect) => suspect === false ? "clear" : "undecided");
    const wanted = cases.map(() => repeat);
    return { cases: findings, suite: "undecided", suiteRounds: repeat, wanted };
  }
  // The rounds that made a case a suspect would bias its test, so that reads only fresh ones.
  const looks = caseLooks(repeat, isSuspect.filter(Boolean).length);
  const tests = cases.map((item, index): TestResult =>
    isSuspect[index]
      ? runTest([item], { from: repeat, looks })
      : { finding: "clear", rounds: repeat, lacksRuns: false }
  );
  const findings = tests.map(({ finding }) => finding);
  const hasFailed = [suite, ...tests].some((test) => test.finding !== "clear" && !test.lacksRuns);
  // Suspects go first, since a round of them costs less than a round of the whole suite.
  const wanted = hasFailed
    ? undefined
    : tests.some(({ lacksRuns }) => lacksRuns)
    ? tests.map(({ rounds }) => rounds)
    : suite.lacksRuns
    ? cases.map(() => suite.rounds)
    : undefined;
  const suiteRounds = suite.rounds - (suite.lacksRuns ? 1 : 0);
  return { cases: findings, suite: suite.finding, suiteRounds, wanted };
}

function runTest(
  cases: readonly CaseOutcomes[],
  { from, looks }: { from: number; looks: readonly Look[] },
): TestResult {
  for (const { rounds, isWorse, isInDoubt } of looks) {
    const scores = scoresOf(cases, { from, to: rounds });
    if (!scores) return { finding: "undecided", rounds, lacksRuns: true };
    const { worst, best } = scores;
    const finding = isWorse(best)
      ? "worse"
      : isWorse(worst)
      ? (isInDoubt(best) ? undefined : "undecided")
      : (isInDoubt(worst) ? undefined : "clear");
    if (finding) return { finding, rounds, lacksRuns: false };
  }
  throw new TypeError("the last look must leave no doubt");
}

function suiteLooks(repeat: number): Look[] {
  return SUITE_LOOKS.map(({ alpha, doubt }, further) => ({
    rounds: repeat + further,
    isWorse: (score) => mcNemarTest(score) <= alpha,
    isInDoubt: (score) => mcNemarTest(score) <= doubt,
  }));
}

/** After the screening, one look where a clean split first suffices, and one at twice as many. */
function caseLooks(repeat: number, suspects: number): Look[] {
  const alpha = CASES_ALPHA / Math.max(1, suspects) / 2;
  let enough = SCREENING_ROUNDS + 1;
  while (fisherTest({ before: enough, after: 0, runs: enough }) > alpha) enough++;
  return [SCREENING_ROUNDS, enough, 2 * enough].map((runs) => ({
    rounds: repeat + runs,
    isWorse: (score) => fisherTest({ ...score, runs }) <= alpha,
    isInDoubt: ({ before, after }) => runs <= enough && before - after >= runs / 2,
  }));
}

/** Of the rounds from index `from` and before `to`, unless a run among them has not been made. */
function scoresOf(
  cases: readonly CaseOutcomes[],
  { from, to }: { from: number; to: number },
): Scores | undefined {
  const worst = { before: 0, after: 0, losses: 0, gains: 0 };
  const best = { ...worst };
  for (const { baseline, candidate } of cases) {
    for (let round = from; round < to; round++) {
      const [before, after] = [baseline[round], candidate[round]];
      if (!before || !after) return undefined;
      addRound(worst, before !== "fail", after === "pass");
      addRound(best, before === "pass", after !== "fail");
    }
  }
  return { worst, best };
}

function addRound(score: Score, before: boolean, after: boolean): void {
  if (before) score.before++;
  if (after) score.after++;
  if (before !== after) score[before ? "losses" : "gains"]++;
}

/** No case gets more rounds than this. */
export function mostRounds({ cases, repeat }: { cases: number; repeat: number }): number {
  return Math.max(
    ...[suiteLooks(repeat), caseLooks(repeat, cases)].flat().map(({ rounds }) => rounds),
  );
}

const POWER = 0.8;

/**
 * The smallest fall from `passRate`, in whole points and spread over all cases, that would be
 * caught about four times in five. It is `undefined` if not even a fall to zero would be.
 */
export function detectableDrop(
  { cases, repeat, passRate }: { cases: number; repeat: number; passRate: number },
): number | undefined {
  for (let points = 1; points <= passRate * 100; points++) {
    const after = passRate - points / 100;
    const [loss, gain] = [passRate * (1 - after), after * (1 - passRate)];
    // By the normal approximation, the chance that a look leaves the suite in doubt or finds it worse.
    const chances = SUITE_LOOKS.map(({ doubt }, further) => {
      const pairs = cases * (repeat + further);
      const [lead, differing] = [pairs * (loss - gain), pairs * (loss + gain)];
      const spread = Math.sqrt(Math.max(differing - lead * lead / pairs, Number.EPSILON));
      return normalCdf((lead - leadNeeded(Math.round(differing), doubt)) / spread);
    });
    // A drop is mostly missed at the first look or at the last.
    if (chances[0]! * chances.at(-1)! >= POWER) return points / 100;
  }
}

/** By how many the losses must outnumber the gains, among `differing` rounds, to reach `level`. */
function leadNeeded(differing: number, level: number): number {
  let z = 0;
  while (normalCdf(-z) > level) z += 0.01;
  return z * Math.sqrt(differing) + 1;
}
