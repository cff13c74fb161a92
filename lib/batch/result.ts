// The line that each case gets. Users keep these, so a field may be added but never changed.
import { asObject, isObject, type Json } from "../base/json.ts";
import type { FinalStatus, Usage } from "../runs/mod.ts";

export const RESULT_FORMAT = 1;

/**
 * Beside the ends of a run: `unmet` missed its rubric or schema, `timeout` took too long, `waiting`
 * is paused on a call, and `unfinished` is a run whose end ork could not learn.
 */
export type CaseStatus = FinalStatus | "unmet" | "timeout" | "waiting" | "unfinished";

/**
 * Whether a rerun resumes this case without --retry-failed: its run may yet end well, or it has had
 * none and so has cost nothing.
 */
export function isResumable({ status, runId }: Pick<CaseResult, "status" | "runId">): boolean {
  return status === "waiting" || status === "unfinished" || runId === null;
}

/** `error` is a run or a check that broke, which says nothing about the answer. */
export type Outcome = "pass" | "fail" | "error";

export type CheckResult = {
  type: string;
  expected: Json;
  /** Set on the check of one turn of a conversation. It counts from 1. */
  turn?: number | undefined;
  /** `null` when the check itself broke. */
  pass: boolean | null;
  detail?: string | undefined;
  /** Set on a model-judged check. */
  judge?: JudgeRun | undefined;
};

export type JudgeRun = {
  agent: string;
  version: number;
  runId: string | null;
  status: CaseStatus;
  attempt: number;
  costUsd: number | null;
  /** Stands for the judge, the rubric and the run that was judged. */
  fingerprint: string;
};

export type TurnResult = Pick<CaseResult, "answer" | "costUsd" | "durationMs">;

export type CaseResult = {
  format: number;
  batch: string;
  id: string;
  agent: string;
  agentId: string;
  version: number;
  /** The manifest, as it was named. `agentId` and `version` are then of the agent that carried it. */
  draft?: string | undefined;
  /** Set where several models are compared. */
  model?: string | undefined;
  /** Both count from 1. */
  repeat: number;
  attempt: number;
  runId: string | null;
  status: CaseStatus;
  answer: string | null;
  /** The answer's JSON, where a schema was asked for. */
  value?: Json | undefined;
  /** `null` if the server counted no tokens. */
  usage: Usage | null;
  costUsd: number | null;
  durationMs: number | null;
  finishedAt: string | null;
  error: string | null;
  /** The tools that the agent called, each once. */
  tools: string[];
  /** Set for a conversation, to those of its turns that ended `ok`. */
  turns?: TurnResult[] | undefined;
  /** The files that it wrote, once they have been asked for, and where they were saved. */
  files?: string[] | undefined;
  outputDir?: string | undefined;
  /** The version that it used of each skill for which its agent says `latest`. */
  skills?: Record<string, string> | undefined;
  /**
   * Digests with a `-` between them: of the settings, of all that the case sends, and if there
   * are any, of read-only memory stores and the roster's skills, and of a draft.
   */
  fingerprint: string;
  pass?: boolean;
  outcome?: Outcome;
  checks?: CheckResult[];
};

/** Tells the agents of a batch apart. */
export type AgentIdentity = Pick<CaseResult, "agentId" | "version" | "draft" | "model">;

/** One case, for one of those agents, once. */
export type Slot = AgentIdentity & Pick<CaseResult, "id" | "repeat">;

/** A draft goes by its label, because each command may make another temporary agent for it. */
export function agentKeyOf({ agentId, version, draft, model }: AgentIdentity): string {
  return JSON.stringify([draft ?? [agentId, version], model]);
}

export function keyOf(slot: Slot): string {
  return `${agentKeyOf(slot)}/${slot.repeat}/${slot.id}`;
}

const TEXT_FIELDS = ["batch", "id", "agent", "agentId", "status", "fingerprint"];
const NUMBER_FIELDS = ["version", "repeat", "attempt"];

export function isResult(value: Json | undefined): value is CaseResult {
  if (!isObject(value) || value.format !== RESULT_FORMAT) return false;
  const { tools, turns = [], checks = [] } = value;
  return TEXT_FIELDS.every((name) => typeof value[name] === "string") &&
    NUMBER_FIELDS.every((name) => Number.isInteger(value[name])) &&
    Array.isArray(turns) && [value, ...turns].every(isTurnResult) &&
    Array.isArray(tools) && Array.isArray(checks) && checks.every(isObject);
}

function isTurnResult(value: Json): boolean {
  const { answer, costUsd, durationMs } = asObject(value);
  return typeof (answer ?? "") === "string" &&
    [costUsd, durationMs].every((figure) => figure === null || typeof figure === "number");
}

/** What judging a result has cost. */
export function judgeCostOf({ checks = [] }: CaseResult): number {
  return checks.reduce((sum, { judge }) => sum + (judge?.costUsd ?? 0), 0);
}

/** Why a case is not `ok`, or did not pass. */
export function problemOf({ status, error, checks = [] }: CaseResult): string | undefined {
  const ending = status === "ok" ? [] : error ? `${status}: ${error}` : status;
  return [checks.filter(({ pass }) => !pass).map(describeCheck), ending].flat().join("; ") ||
    undefined;
}

export function describeCheck({ type, turn, judge, pass, detail }: CheckResult): string {
  const place = turn ? `turn ${turn}: ` : "";
  const name = `${place}${type}${judge ? " (model-judged)" : ""}${pass === null ? " broke" : ""}`;
  return detail ? `${name}: ${detail}` : name;
}
