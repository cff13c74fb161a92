// Agents with known pass rates, put through the decision code of `--fail-on-regression`.
import { assessRegression } from "../../lib/batch/regression.ts";
import type { Outcome } from "../../lib/batch/result.ts";

export interface Scenario {
  name: string;
  /** The pass rates of the baseline and the candidate, for each case. */
  rates: readonly (readonly [baseline: number, candidate: number])[];
  repeat?: number;
  /** Bounds on the share of evals that fail, and on the mean of their runs over one pass. */
  failsAtMost?: number;
  failsAtLeast?: number;
  runsAtMost?: number;
}

export interface Figures {
  fails: number;
  runs: number;
}

export function uniform(cases: number, baseline: number, candidate = baseline): Scenario["rates"] {
  return Array.from({ length: cases }, () => [baseline, candidate]);
}

const MIX = [0.99, 0.9, 0.5, 1, 0.7, 0.95, 0.1, 1, 0.8, 0];

export const SCENARIOS: readonly Scenario[] = [
  ...[10, 20, 50, 100, 200].flatMap((cases): Scenario[] => [
    ...[0.5, 0.9, 0.99].map((rate) => ({
      name: `${cases} cases, both ${rate * 100}%`,
      rates: uniform(cases, rate),
      failsAtMost: 0.05,
      ...rate === 0.9 && { runsAtMost: 2.5 },
    })),
    {
      name: `${cases} cases, both a mix`,
      rates: MIX.flatMap((rate) => uniform(cases / MIX.length, rate)),
      failsAtMost: 0.05,
    },
  ]),
  {
    name: "50 cases, both 90%, --repeat 3",
    rates: uniform(50, 0.9),
    repeat: 3,
    failsAtMost: 0.05,
    runsAtMost: 2.5,
  },
  {
    name: "one case from 100% to 0%, among 49 at 90%",
    rates: [[1, 0], ...uniform(49, 0.9)],
    failsAtLeast: 0.95,
  },
  { name: "50 cases from 90% to 75%", rates: uniform(50, 0.9, 0.75), failsAtLeast: 0.85 },
  {
    name: "nothing flips",
    rates: [...uniform(40, 1), ...uniform(5, 0), ...uniform(5, 0, 1)],
    failsAtMost: 0,
    runsAtMost: 1,
  },
];

export function isMet(scenario: Scenario, { fails, runs }: Figures): boolean {
  const { failsAtMost = 1, failsAtLeast = 0, runsAtMost = Infinity } = scenario;
  return fails <= failsAtMost && fails >= failsAtLeast && runs <= runsAtMost;
}

export function simulate(
  { rates, repeat = 1 }: Pick<Scenario, "rates" | "repeat">,
  { evals, seed }: { evals: number; seed: number },
): Figures {
  const random = seededRandom(seed);
  const draw = (rate: number): Outcome => random() < rate ? "pass" : "fail";
  let [failures, rounds] = [0, 0];
  for (let count = 0; count < evals; count++) {
    const cases = rates.map(() => ({ baseline: [] as Outcome[], candidate: [] as Outcome[] }));
    let assessment = assessRegression(cases, repeat);
    while (assessment.wanted) {
      for (const [index, { baseline, candidate }] of cases.entries()) {
        for (; baseline.length < assessment.wanted[index]!; rounds++) {
          baseline.push(draw(rates[index]![0]));
          candidate.push(draw(rates[index]![1]));
        }
      }
      assessment = assessRegression(cases, repeat);
    }
    if ([assessment.suite, ...assessment.cases].some((finding) => finding !== "clear")) failures++;
  }
  return { fails: failures / evals, runs: rounds / (evals * rates.length * repeat) };
}

/** A counter through an integer hash, since `Math.random` takes no seed. */
function seededRandom(seed: number): () => number {
  let counter = seed;
  return () => {
    let bits = counter = (counter + 0x9e3779b9) | 0;
    bits = Math.imul(bits ^ bits >>> 16, 0x85ebca6b);
    bits = Math.imul(bits ^ bits >>> 13, 0xc2b2ae35);
    return ((bits ^ bits >>> 16) >>> 0) / 2 ** 32;
  };
}
