// The check that a model makes, in a run of its own, so that the agent never sees the rubric.
import { asObject, asString } from "../../base/json.ts";
import { compileSchema } from "../../base/json_schema.ts";
import type { RunPlan } from "../../runs/mod.ts";
import type { PinnedAgent } from "../agents.ts";
import { attempt, mayRetry } from "../attempt.ts";
import type { ScoringRunner } from "../batch.ts";
import { digestOf } from "../digest.ts";
import { type EarlierRuns, metadataOf, type NextAttempt, nextAttempt } from "../earlier_runs.ts";
import type { CaseResult } from "../result.ts";
import { type JudgedTurn, judgeText } from "./judge_text.ts";
import type { Verdict } from "./plain.ts";

export interface Judge {
  agent: PinnedAgent;
  plan: RunPlan;
  earlier: EarlierRuns["judges"];
  /** Whether a judge that broke is asked again. */
  retryFailed: boolean;
}

interface Question {
  rubric: string;
  /** Set for the rubric of one turn. */
  turn: number | undefined;
  /** Called only if the judge has to be asked. */
  record(): Promise<JudgedTurn[]>;
  result: CaseResult;
}

const VERDICT = {
  type: "object",
  properties: { reason: { type: "string" }, pass: { type: "boolean" } },
  required: ["reason", "pass"],
};
const GOALS = { schema: { schema: VERDICT, check: compileSchema(VERDICT, "the verdict") } };

/** A verdict on the same run by the same rubric and judge is never paid for again. */
export async function judgedVerdict(
  runner: ScoringRunner,
  question: Question,
  judge: Judge,
): Promise<Verdict> {
  const { runId: judgedRun, checks = [] } = question.result;
  const { id: judgeId, version } = judge.agent;
  const { rubric, turn } = question;
  const fingerprint = await digestOf([judgeId, version, rubric, judgedRun, ...turn ? [turn] : []]);
  const stored = checks.find((check) => check.judge?.fingerprint === fingerprint);
  const next = nextAttempt(stored?.judge, judge.earlier.get(fingerprint), judge);
  if (!next) return stored!;
  if (!next.earlier?.isStarted && !runner.isFresh && !runner.scheduler.mayStart()) {
    return { pass: null, detail: "the judge was not asked, since no more runs are started" };
  }
  const turns = await question.record();
  const prompt = await judgeText({ rubric, turns, isOfLastTurn: turn !== undefined });
  return await ask(runner, { ...question, prompt, fingerprint, next }, judge);
}

async function ask(
  runner: ScoringRunner,
  question: Question & { prompt: string; fingerprint: string; next: NextAttempt },
  judge: Judge,
): Promise<Verdict> {
  const { result: { batch, id }, prompt, fingerprint, next } = question;
  const made = await attempt(runner, {
    ...judge.plan,
    title: `Judge ${id}`,
    prompt,
    goals: GOALS,
    labels: metadataOf({ batch, id, attempt: next.attempt, fingerprint }),
    earlierRunId: next.earlier?.runId,
  });
  if (mayRetry(runner, made, next.attempt)) {
    return await ask(runner, { ...question, next: { attempt: next.attempt + 1 } }, judge);
  }
  const { runId, status, value, error, costUsd } = made;
  const { name, version } = judge.agent;
  const run = { agent: name, version, runId, status, attempt: next.attempt, costUsd, fingerprint };
  if (status !== "ok") {
    return { pass: null, detail: error ?? `its run ended as ${status}`, judge: run };
  }
  const { pass, reason } = asObject(value);
  return { pass: pass === true, detail: asString(reason), judge: run };
}
