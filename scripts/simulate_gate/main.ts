// `deno task simulate`: the error rates of `--fail-on-regression` that docs/evals.md states.
import { say } from "../say.ts";
import { isMet, SCENARIOS, simulate } from "./simulation.ts";

const EVALS = 10_000;

await say(`${EVALS} evals of each: the share that fails, and the runs over one pass`);
for (const [index, scenario] of SCENARIOS.entries()) {
  const figures = simulate(scenario, { evals: EVALS, seed: index });
  const fails = `${(figures.fails * 100).toFixed(1)}%`.padStart(6);
  const met = isMet(scenario, figures);
  await say(`${met ? "met   " : "MISSED"}  ${fails}  ${figures.runs.toFixed(2)}  ${scenario.name}`);
  if (!met) Deno.exitCode = 1;
}
