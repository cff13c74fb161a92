// Working through the trials of a batch, several at a time, and only those that are left.
import {
  addCosts,
  type Goals,
  loadPrices,
  type RunPlan,
  type Runs,
  type RunSettings,
} from "../runs/mod.ts";
import { shorten } from "../base/text.ts";
import type { PinnedAgent } from "./agents.ts";
import type { Attachments } from "./attachments.ts";
import { attempt, type Runner } from "./attempt.ts";
import { type EarlierRuns, metadataOf, type NextAttempt, nextAttempt } from "./earlier_runs.ts";
import type { OutputFolders } from "./outputs.ts";
import { type CaseResult, judgeCostOf, keyOf, RESULT_FORMAT } from "./result.ts";
import type { ResultsFile } from "./results_file.ts";
import type { Trial } from "./trials.ts";

export interface BatchOptions {
  goals: Goals;
  attachments: Attachments;
  concurrency: number;
  retryFailed: boolean;
  /** For each run, from when it starts working. 0 is no limit. */
  timeoutMs: number;
  /** Counts stored results too. */
  maxTotalCostUsd: number | undefined;
}

/** A batch with all its names resolved. */
export interface BatchSpec extends BatchOptions {
  id: string;
  agents: readonly PinnedAgent[];
  settings: Omit<RunSettings, "agent">;
  trials: readonly Trial[];
  plans: ReadonlyMap<PinnedAgent, RunPlan>;
  file: ResultsFile | undefined;
  earlier: EarlierRuns;
  folders: OutputFolders | undefined;
}

export interface ScoringRunner extends Runner {
  /** Whether a judge's run may be paid for. */
  mayStart: boolean;
}

export interface Hooks extends Pick<Runner, "onNotice"> {
  /** Adds an eval's checks to a result, which may be a stored one with checks from before. */
  score?: (runner: ScoringRunner, trial: Trial, result: CaseResult) => Promise<CaseResult>;
  /** Gets each trial's result, once it is in the file. */
  onResult(result: CaseResult): void | Promise<void>;
}

export type Tally = {
  total: number;
  /** Those that are not `ok`, or in an eval did not pass, are `failed` as well as `done`. */
  done: number;
  failed: number;
  running: number;
  /** Of `done`, those whose result was stored already. */
  reused: number;
  costUsd: number;
  /** Runs that add nothing to `costUsd`, since their cost is not known. */
  unpricedRuns: number;
  /** Why no more cases are started. */
  stopped: "cost" | "unpriced" | "outage" | undefined;
};

/** So many cases in a row whose requests got no answer show a fault that is none of theirs. */
const OUTAGE_AFTER = 20;
const LONGEST_TITLE = 60;

export class Batch {
  readonly tally: Tally;
  readonly runs: Runs;
  readonly spec: BatchSpec;
  readonly #stop = new AbortController();
  /** In the order in which they are taken. One with no next attempt has its result already. */
  readonly #planned: { trial: Trial; next: NextAttempt | undefined }[];
  #unansweredInRow = 0;
  #hasUnpricedWork = false;

  constructor(runs: Runs, spec: BatchSpec) {
    this.runs = runs.with({
      signal: AbortSignal.any([this.#stop.signal, runs.signal ?? []].flat()),
    });
    this.spec = spec;
    const counts = { done: 0, failed: 0, running: 0, reused: 0, costUsd: 0, unpricedRuns: 0 };
    this.tally = { total: spec.trials.length, ...counts, stopped: undefined };
    const planned = spec.trials.map((trial) => {
      const stored = spec.file?.get(keyOf(trial));
      if (stored) this.#spend((stored.costUsd ?? 0) + judgeCostOf(stored));
      return { trial, next: nextAttempt(stored, spec.earlier.cases.get(keyOf(trial)), spec) };
    });
    // Runs under way come first: they may be waiting for an answer, and their cost is not counted yet.
    const rankOf = (next: NextAttempt | undefined): number =>
      next?.earlier?.isStarted ? 0 : next ? 2 : 1;
    this.#planned = planned.sort((a, b) => rankOf(a.next) - rankOf(b.next));
  }

  /** Apart from the cases, so that a file which the engine refuses is not sent again for each. */
  async uploadSharedFiles(): Promise<void> {
    if (!this.#planned.some(({ next }) => next && !next.earlier?.isStarted)) return;
    await this.spec.attachments.uploadShared(this.runs);
  }

  /** Rejects on Ctrl-C, or on a fault that is no single case's. Runs under way then go on. */
  async run(hooks: Hooks): Promise<void> {
    const { trials, file, concurrency } = this.spec;
    const queue = this.#planned.values();
    file?.prepare();

    const work = async (): Promise<void> => {
      for (const { trial, next } of queue) {
        this.runs.signal?.throwIfAborted();
        await this.#finish(trial, next && this.#mayTake(next) ? next : undefined, hooks);
      }
    };
    const workers = Array.from({ length: Math.min(concurrency, trials.length) }, work);
    await Promise.all(workers.map((worker) => worker.catch((error) => this.#stop.abort(error))));
    this.#stop.signal.throwIfAborted();
  }

  /** Unlocks the results. */
  async close(): Promise<void> {
    await this.spec.file?.close();
  }

  #mayTake({ earlier }: NextAttempt): boolean {
    const stopReason = this.#stopReason();
    // A run that is under way is paid for already.
    if (!stopReason || (earlier?.isStarted && stopReason !== "outage")) return true;
    this.tally.stopped = stopReason;
    return false;
  }

  #stopReason(): Tally["stopped"] {
    const { costUsd, stopped } = this.tally;
    const { maxTotalCostUsd } = this.spec;
    if (stopped === "outage" || this.#unansweredInRow >= OUTAGE_AFTER) return "outage";
    if (maxTotalCostUsd === undefined) return undefined;
    return this.#hasUnpricedWork ? "unpriced" : costUsd >= maxTotalCostUsd ? "cost" : undefined;
  }

  async #finish(trial: Trial, next: NextAttempt | undefined, hooks: Hooks): Promise<void> {
    const { score, onResult, onNotice } = hooks;
    const { tally, runs } = this;
    const runner = { runs, timeoutMs: this.spec.timeoutMs, onNotice };
    const { file, folders } = this.spec;
    const stored = file?.get(keyOf(trial));
    tally.running += next ? 1 : 0;
    let result = next
      ? await this.#attempt(runner, trial, next)
      : stored && await this.#repriced(stored);
    if (!result) return;
    // A run that is taken up again is counted whole.
    const isSameRun = stored?.runId === result.runId;
    this.#spend((result.costUsd ?? 0) - (isSameRun ? stored?.costUsd ?? 0 : 0));
    this.#hasUnpricedWork ||= result.status === "ok" && result.costUsd === null;
    if (folders) result = await folders.save(this.runs, result);
    if (score) {
      const paidFor = new Set(result.checks?.map(({ judge }) => judge?.costUsd && judge.runId));
      // A case that has been started is also judged, whatever it has brought the total to.
      const mayStart = next !== undefined || this.#stopReason() === undefined;
      result = await score({ ...runner, mayStart }, trial, result);
      for (const { judge } of result.checks ?? []) {
        if (judge && !paidFor.has(judge.runId)) this.#spend(judge.costUsd ?? 0);
      }
    }
    if (!stored || JSON.stringify(result) !== JSON.stringify(stored)) file?.add(result);

    tally.running -= next ? 1 : 0;
    tally.done++;
    if (!next) tally.reused++;
    if (score ? !result.pass : result.status !== "ok") tally.failed++;
    if (result.runId !== null && result.costUsd === null) tally.unpricedRuns++;
    await onResult(result);
  }

  async #attempt(
    runner: Runner,
    trial: Trial,
    { attempt: number, earlier }: NextAttempt,
  ): Promise<CaseResult> {
    const { id: batch, plans, goals, attachments } = this.spec;
    const { id, agent, agentId, version, repeat, fingerprint, case: item } = trial;
    const made = await attempt(runner, {
      ...plans.get(agent)!,
      title: shorten(
        `${id}: ${item.prompt.slice(0, 200).replace(/\s+/g, " ").toWellFormed()}`,
        LONGEST_TITLE,
      ),
      prompt: item.prompt,
      goals,
      labels: metadataOf({ batch, id, repeat, attempt: number, fingerprint }),
      mounts: () => attachments.mountsFor(this.runs, item),
      earlierRunId: earlier?.runId,
    });
    this.#unansweredInRow = made.status === "unfinished" ? this.#unansweredInRow + 1 : 0;
    const slot = { id, agent: agent.name, agentId, version, repeat, attempt: number };
    return { format: RESULT_FORMAT, batch, ...slot, ...made, fingerprint };
  }

  /** The prices may have been out of reach when the result was stored. */
  async #repriced(stored: CaseResult): Promise<CaseResult> {
    const { usage, costUsd, agentId, version } = stored;
    if (costUsd !== null || !usage) return stored;
    const { model } = this.spec.agents.find((agent) =>
      agent.id === agentId && agent.version === version
    )!;
    const used = { ...model, id: this.spec.settings.model ?? model.id };
    return { ...stored, costUsd: (await loadPrices(this.runs))?.costOfUsage(used, usage) ?? null };
  }

  #spend(dollars: number): void {
    this.tally.costUsd = addCosts(this.tally.costUsd, dollars);
  }
}
