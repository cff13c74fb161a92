import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assessRegression, detectableDrop, mostRounds } from "../../../lib/batch/regression.ts";
import { fisherTest, mcNemarTest } from "../../../lib/batch/statistics.ts";
import { isMet, SCENARIOS, simulate, uniform } from "../../../scripts/simulate_gate/simulation.ts";

const OUTCOMES = { P: "pass", F: "fail", E: "error" };

/** Each case is `baseline/candidate`, a letter for each run. The last letter repeats for ever. */
function decide(scripts: string[], repeat = 1) {
  const cases = scripts.map(() => ({ baseline: [], candidate: [] }));
  while (true) {
    const assessment = assessRegression(cases, repeat);
    if (!assessment.wanted) return { ...assessment, rounds: cases.map((c) => c.baseline.length) };
    for (const [index, item] of cases.entries()) {
      for (const [side, runs] of Object.values(item).entries()) {
        const letters = scripts[index].split("/")[side];
        while (runs.length < assessment.wanted[index]) {
          runs.push(OUTCOMES[letters[runs.length] ?? letters.at(-1)]);
        }
      }
    }
  }
}

Deno.test("the gate meets every stated error rate and cost", () => {
  for (const [seed, scenario] of SCENARIOS.entries()) {
    const figures = simulate(scenario, { evals: 300, seed });
    assert.ok(isMet(scenario, figures), `${scenario.name}: ${JSON.stringify(figures)}`);
  }
});

Deno.test("the drop that a suite says it could see is caught about four times in five", () => {
  for (const [cases, passRate] of [[10, 0.9], [50, 0.5], [50, 0.9], [50, 1]]) {
    const drop = detectableDrop({ cases, repeat: 1, passRate });
    const rates = uniform(cases, passRate, passRate - drop);
    const { fails } = simulate({ rates }, { evals: 400, seed: cases });
    assert.ok(fails > 0.75 && fails < 0.95, `${cases} at ${passRate}: ${drop}, ${fails}`);
  }
  assert.equal(detectableDrop({ cases: 2, repeat: 1, passRate: 0.5 }), undefined);
});

Deno.test("one case is judged on fresh runs, and an error counts for neither agent", () => {
  for (
    const [script, finding, rounds] of [
      ["P/P", "clear", 1],
      ["F/F", "clear", 1],
      ["F/P", "clear", 1],
      ["P/FP", "clear", 3],
      ["PF/F", "clear", 3],
      ["P/F", "worse", 6],
      ["P/FPF", "worse", 11],
      ["P/FPFFFFP", "clear", 11],
      ["E/P", "clear", 1],
      ["F/E", "clear", 1],
      ["P/EP", "clear", 3],
      ["P/E", "undecided", 6],
      ["E/F", "undecided", 6],
      ["E/E", "undecided", 6],
      ["P/FFEF", "worse", 11],
    ]
  ) {
    const result = decide([script, "P/P"]);
    assert.deepEqual([result.cases[0], result.rounds], [finding, [rounds, 1]], script);
  }
});

Deno.test("no run is asked for once the verdict is in", () => {
  const { suite, rounds } = decide(Array(20).fill("P/F"));
  assert.deepEqual([suite, Math.max(...rounds)], ["worse", 1]);
  const outage = decide(Array(20).fill("E/E"));
  assert.deepEqual([outage.suite, Math.max(...outage.rounds)], ["undecided", 1]);
});

Deno.test("a run that is missing leaves a doubt", () => {
  const flipped = assessRegression([{ baseline: ["pass"], candidate: ["fail"] }], 1);
  assert.deepEqual([flipped.cases, flipped.wanted], [["undecided"], [3]]);
  assert.equal(assessRegression([{ baseline: ["pass"], candidate: [] }], 1).suite, "undecided");
});

Deno.test("any outcomes reach a verdict within the stated number of rounds", () => {
  const runs = fc.stringMatching(/^[PPPFFE]{1,20}$/);
  const scripts = fc.array(fc.tuple(runs, runs).map((pair) => pair.join("/")), { minLength: 1 });
  fc.assert(
    fc.property(scripts, fc.integer({ min: 1, max: 3 }), (scripts, repeat) => {
      const most = mostRounds({ cases: scripts.length, repeat });
      return decide(scripts, repeat).rounds.every((rounds) => rounds >= repeat && rounds <= most);
    }),
    { seed: 24 },
  );
});

Deno.test("the exact tests give the fractions that counting gives", () => {
  for (
    const [chance, expected] of [
      [fisherTest({ before: 6, after: 0, runs: 6 }), 1 / 924],
      [fisherTest({ before: 3, after: 1, runs: 4 }), 17 / 70],
      [fisherTest({ before: 0, after: 4, runs: 4 }), 1],
      [mcNemarTest({ losses: 8, gains: 2 }), 56 / 1024],
      [mcNemarTest({ losses: 0, gains: 0 }), 1],
      [mcNemarTest({ losses: 2001, gains: 2000 }), 0.5],
    ]
  ) assert.ok(Math.abs(chance - expected) < 1e-9, `${chance} is not ${expected}`);
});
