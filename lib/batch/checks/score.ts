// Putting a result through the checks of its case.
import { isCaseFault } from "../attempt.ts";
import type { ScoringRunner } from "../batch.ts";
import { writtenFiles } from "../outputs.ts";
import type { CaseResult, CheckResult, Outcome } from "../result.ts";
import { type CommandSetting, commandVerdict } from "./command.ts";
import type { Check } from "./expect.ts";
import { type Judge, judgedVerdict } from "./judge.ts";
import { plainVerdict, type Verdict } from "./plain.ts";

export interface Scoring {
  prompt: string;
  checks: readonly Check[];
  commands: CommandSetting;
  /** Needed if any check is a rubric. */
  judge: Judge | undefined;
}

export async function score(
  runner: ScoringRunner,
  given: CaseResult,
  scoring: Scoring,
): Promise<CaseResult> {
  const { prompt, commands, judge } = scoring;
  const result = { ...given };
  async function verdictOf(check: Check): Promise<Verdict> {
    switch (check.type) {
      case "command":
        return await commandVerdict(runner.runs, { command: check.expected, result }, commands);
      case "rubric":
        return await judgedVerdict(runner, { rubric: check.expected, prompt, result }, judge!);
      case "file_written":
        result.files ??= await writtenFiles(runner.runs, result);
    }
    return plainVerdict(check, result);
  }

  const checks: CheckResult[] = [];
  // A forbidden call is a failure however the run ended, and no second attempt may hide it.
  const applies = (check: Check): boolean =>
    result.status === "ok" ||
    (check.type === "tool_not_called" && plainVerdict(check, result).pass === false);
  for (const check of scoring.checks.filter(applies)) {
    const verdict = await verdictOf(check).catch((error: unknown) => {
      if (!isCaseFault(error)) throw error;
      return { pass: null, detail: error.message };
    });
    checks.push({ type: check.type, expected: check.expected, ...verdict });
  }
  const outcome = outcomeOf(result, checks);
  return { ...result, pass: outcome === "pass", outcome, checks };
}

/** One check that failed makes an answer wrong, whatever else broke. */
function outcomeOf({ status }: CaseResult, checks: readonly CheckResult[]): Outcome {
  if (status === "unmet" || checks.some(({ pass }) => pass === false)) return "fail";
  return status === "ok" && checks.every(({ pass }) => pass) ? "pass" : "error";
}
