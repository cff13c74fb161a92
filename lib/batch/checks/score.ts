// Putting a result through the checks of its case.
import { isSameJson } from "../../base/json.ts";
import type { MadeCall } from "../../runs/mod.ts";
import { isCaseFault } from "../attempt.ts";
import type { ScoringRunner } from "../batch.ts";
import { writtenFiles } from "../outputs.ts";
import type { CaseResult, CheckResult, Outcome } from "../result.ts";
import { callsVerdict } from "./calls.ts";
import { type CommandSetting, commandVerdict } from "./command.ts";
import { Evidence } from "./evidence.ts";
import type { Check, PlainCheck } from "./check.ts";
import { fileVerdict } from "./files.ts";
import { type Judge, judgedVerdict } from "./judge.ts";
import type { JudgedTurn } from "./judge_text.ts";
import { plainVerdict, type Verdict } from "./plain.ts";

export interface Scoring {
  /** What the case sends. */
  messages: readonly string[];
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
  const scorer = new Scorer(runner, given, scoring);
  const checks: CheckResult[] = [];
  for (const check of scoring.checks) {
    const verdict = await scorer.verdictOf(check).catch((error: unknown) => {
      if (!isCaseFault(error)) throw error;
      return { pass: null, detail: error.message };
    });
    const { type, expected, turn } = check;
    if (verdict) checks.push({ type, expected, turn, ...verdict });
  }
  const outcome = outcomeOf(scorer.result, checks);
  return { ...scorer.result, pass: outcome === "pass", outcome, checks };
}

class Scorer {
  readonly result: CaseResult;
  readonly #runner: ScoringRunner;
  readonly #scoring: Scoring;
  readonly #evidence: Evidence;

  constructor(runner: ScoringRunner, result: CaseResult, scoring: Scoring) {
    this.result = { ...result };
    this.#runner = runner;
    this.#scoring = scoring;
    this.#evidence = new Evidence(runner.runs, result, scoring.messages.length);
  }

  /**
   * `undefined` if the run ended too early to tell. What went wrong before that, such as a
   * forbidden call, is a failure all the same, and no second attempt may hide it.
   */
  async verdictOf(check: Check): Promise<Verdict | undefined> {
    const { result } = this;
    const { turn } = check;
    const turns = result.turns ?? (result.status === "ok" ? [result] : []);
    const ofTurn = turn === undefined ? undefined : turns[turn - 1];
    const isComplete = turn === undefined ? result.status === "ok" : ofTurn !== undefined;
    if ("rule" in check) {
      const stored = isComplete ? this.#stored(check) : undefined;
      return stored ?? callsVerdict(check.rule, await this.#callsOf(turn), { isComplete });
    }
    if (turn === undefined && isProhibition(check)) {
      // What must never happen must not happen in any turn.
      const verdicts = (turns.length > 0 ? turns : [{ answer: null }])
        .map(({ answer }) => plainVerdict(check, { ...result, answer }));
      return verdicts.find(({ pass }) => !pass) ?? (isComplete ? { pass: true } : undefined);
    }
    if (!isComplete) return result.status === "ok" ? MISSING_TURN : undefined;
    const subject = { ...result, ...ofTurn };
    switch (check.type) {
      case "command":
        return await commandVerdict(this.#runner.runs, {
          ...check,
          result: subject,
          evidence: this.#evidence,
        }, this.#scoring.commands);
      case "rubric": {
        // A conversation that broke off may be tried again, and the judge be paid twice.
        if (result.status !== "ok") return undefined;
        const record = (): Promise<JudgedTurn[]> => this.#recordUpTo(turn);
        const question = { rubric: check.expected, turn, record, result };
        return await judgedVerdict(this.#runner, question, this.#scoring.judge!);
      }
      case "file_contains":
        return this.#stored(check) ??
          await this.#evidence.withOutputs((outputs) => fileVerdict(outputs, check));
      case "file_written":
        subject.files = result.files ??= await writtenFiles(this.#runner.runs, result);
    }
    return plainVerdict(check, subject);
  }

  /** The verdict that the same check had on this run, which the engine may have deleted since. */
  #stored({ type, expected, turn }: Check): Verdict | undefined {
    const { pass = null, detail } =
      this.result.checks?.find((other) =>
        other.type === type && other.turn === turn && isSameJson(other.expected, expected)
      ) ?? {};
    return pass === null ? undefined : { pass, detail };
  }

  async #callsOf(turn: number | undefined): Promise<MadeCall[]> {
    const byTurn = await this.#evidence.calls();
    return turn === undefined ? byTurn.flat() : byTurn[turn - 1] ?? [];
  }

  async #recordUpTo(turn: number | undefined): Promise<JudgedTurn[]> {
    const calls = await this.#evidence.calls();
    const { turns = [this.result] } = this.result;
    return this.#scoring.messages.slice(0, turn).map((prompt, index) => ({
      prompt,
      calls: calls[index] ?? [],
      answer: turns[index]?.answer ?? "",
    }));
  }
}

function isProhibition(
  check: Check,
): check is PlainCheck & { type: "not_contains" | "not_icontains" | "tool_not_called" } {
  return /^(tool_)?not_/.test(check.type);
}

const MISSING_TURN: Verdict = { pass: null, detail: "the stored result lacks this turn" };

/** One check that failed makes an answer wrong, whatever else broke. */
function outcomeOf({ status }: CaseResult, checks: readonly CheckResult[]): Outcome {
  if (status === "unmet" || checks.some(({ pass }) => pass === false)) return "fail";
  return status === "ok" && checks.every(({ pass }) => pass) ? "pass" : "error";
}
