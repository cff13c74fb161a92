// The runs that an earlier process made for a batch, found by their metadata.
import { ROLE_KEY } from "../api/metadata.ts";
import { OWNER_KEY } from "../drafts/clean_up.ts";
import { draftOf, loadPrices, type Runs, sessionPages } from "../runs/mod.ts";
import { MODEL_KEY } from "./agents.ts";
import { skillVersionsOf } from "./dependencies.ts";
import { type CaseResult, isResumable, keyOf, type Slot } from "./result.ts";

export const BATCH_KEY = "ork_batch";

export interface Labels extends Pick<CaseResult, "batch" | "id" | "attempt" | "fingerprint"> {
  /** Unset on a judge's run. */
  repeat?: number;
  kind?: "batch" | "eval";
}

export function metadataOf(
  { batch, id, repeat, attempt, fingerprint, kind }: Labels,
): Record<string, string> {
  return {
    [BATCH_KEY]: batch,
    ork_case: id,
    ...kind === "eval" && { [ROLE_KEY]: kind },
    ...repeat === undefined ? { [ROLE_KEY]: "judge" } : { ork_repeat: String(repeat) },
    ork_attempt: String(attempt),
    ork_fingerprint: fingerprint,
  };
}

export interface EarlierRun
  extends Slot, Pick<CaseResult, "agent" | "attempt" | "fingerprint" | "skills"> {
  runId: string;
  /** Whether it is known to have had its message. */
  isStarted: boolean;
}

/** The run of the latest attempt, for each slot's key and for each fingerprint of a judge's run. */
export interface EarlierRuns {
  cases: Map<string, EarlierRun>;
  judges: Map<string, EarlierRun>;
  /** Of every run, whether or not a later attempt has replaced it. */
  costs: Pick<CaseResult, "runId" | "costUsd">[];
  /** Of the temporary resources that were made for drafts. */
  owners: Set<string>;
}

/** With no `batch`, there are none. */
export async function findEarlierRuns(runs: Runs, batch: string | undefined): Promise<EarlierRuns> {
  const found: EarlierRuns = { cases: new Map(), judges: new Map(), costs: [], owners: new Set() };
  if (batch === undefined) return found;
  const prices = await loadPrices(runs);
  for await (const { sessions } of sessionPages(runs, { metadata: { [BATCH_KEY]: batch } })) {
    for (const session of sessions) {
      const { id: runId, agent, metadata, timing, usage } = session;
      if (metadata[OWNER_KEY]) found.owners.add(metadata[OWNER_KEY]);
      found.costs.push({ runId, costUsd: prices?.costOf(agent.model, usage) ?? null });
      const run: EarlierRun = {
        id: metadata.ork_case ?? "",
        agent: agent.name ?? "",
        agentId: agent.id ?? "",
        version: agent.version ?? 1,
        draft: draftOf(session)?.label,
        model: metadata[MODEL_KEY],
        repeat: Number(metadata.ork_repeat),
        attempt: Number(metadata.ork_attempt),
        fingerprint: metadata.ork_fingerprint ?? "",
        skills: skillVersionsOf(agent),
        runId,
        isStarted: Boolean(timing.started_at),
      };
      const [latest, key] = metadata[ROLE_KEY] === "judge"
        ? [found.judges, run.fingerprint]
        : [found.cases, keyOf(run)];
      const other = latest.get(key);
      // A create whose reply was lost can leave an empty session beside the one that did the work.
      const lead = other ? run.attempt - other.attempt || +run.isStarted - +other.isStarted : 1;
      if (lead > 0) latest.set(key, run);
    }
  }
  return found;
}

/** A run to make, or with `earlier` to resume. */
export interface NextAttempt {
  attempt: number;
  earlier?: EarlierRun | undefined;
}

/** What is left to do, given the stored result and the engine's run. `undefined` if the result stands. */
export function nextAttempt(
  stored: Pick<CaseResult, "status" | "attempt" | "runId"> | undefined,
  earlier: EarlierRun | undefined,
  { retryFailed }: { retryFailed: boolean },
): NextAttempt | undefined {
  if (stored?.status === "ok") return undefined;
  if (earlier && earlier.attempt > (stored?.attempt ?? 0)) {
    return { attempt: earlier.attempt, earlier };
  }
  if (!stored) return { attempt: 1 };
  const { attempt } = stored;
  if (isResumable(stored)) {
    return { attempt, earlier: earlier?.attempt === attempt ? earlier : undefined };
  }
  return retryFailed ? { attempt: attempt + 1 } : undefined;
}
