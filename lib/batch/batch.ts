// Working through the trials of a batch, several at a time, and only those that are left.
import type { Drafts } from "../drafts/drafts.ts";
import {
  type Goals,
  loadPrices,
  type Mount,
  type RunPlan,
  type Runs,
  type RunSettings,
  titleFrom,
} from "../runs/mod.ts";
import { identityOf, type PinnedAgent } from "./agents.ts";
import type { Attachments } from "./attachments.ts";
import { attempt, isOverrun, mayRetry, type Runner, withOverrun } from "./attempt.ts";
import type { Case } from "./cases/mod.ts";
import { type EarlierRuns, metadataOf, type NextAttempt, nextAttempt } from "./earlier_runs.ts";
import type { OutputFolders } from "./outputs.ts";
import {
  agentKeyOf,
  type CaseResult,
  isResumable,
  judgeCostOf,
  keyOf,
  RESULT_FORMAT,
} from "./result.ts";
import type { ResultsFile } from "./results_file.ts";
import { type Limits, Scheduler, type StopReason } from "./scheduler.ts";
import type { Trial } from "./trials.ts";
import { noteProgress } from "./unfinished.ts";

export interface BatchOptions extends Limits {
  cases: readonly Case[];
  /** Of `cases` and of those that are left out, whose stored results stay as they are. */
  suiteIds: ReadonlySet<string>;
  repeat: number;
  goals: Goals;
  attachments: Attachments;
  retryFailed: boolean;
  /** Whether to start anew, whatever is stored. */
  fresh: boolean;
  /** For each run, from when it starts working. 0 is no limit. */
  timeoutMs: number;
}

/** A batch with all its names resolved. */
export interface BatchSpec extends BatchOptions {
  id: string;
  kind: "batch" | "eval";
  agents: readonly PinnedAgent[];
  settings: Omit<RunSettings, "agent">;
  /** For every run. */
  mounts: readonly Mount[];
  /** Every case on every agent, `repeat` times. */
  trials: readonly Trial[];
  plans: ReadonlyMap<PinnedAgent, RunPlan>;
  file: ResultsFile | undefined;
  /** Whether `file` is in ork's state, and so is removed once the batch has finished. */
  isFileTemporary: boolean;
  earlier: EarlierRuns;
  folders: OutputFolders | undefined;
  drafts: Drafts;
}

export interface ScoringRunner extends Runner {
  /** Whether this command made the run that is scored. Such a run is judged whatever it has cost. */
  isFresh: boolean;
}

export interface Hooks extends Pick<Runner, "onNotice"> {
  /**
   * Adds an eval's checks to a result, which may be a stored one with checks from before. With it,
   * a run that crashed is tried again.
   */
  score?: (runner: ScoringRunner, trial: Trial, result: CaseResult) => Promise<CaseResult>;
  /** Gets each trial's result, once it is in the file. */
  onResult(result: CaseResult): void | Promise<void>;
}

export interface Tally {
  total: number;
  /** Those that are not `ok`, or in an eval did not pass, are `failed` as well as `done`. */
  done: number;
  failed: number;
  running: number;
  /** Of `done`, those whose result was stored already. */
  reused: number;
  /** Of every run that the batch has ever made, with its judges and replaced attempts. */
  costUsd: number;
  /** Runs that add nothing to `costUsd`, since their cost is not known. */
  unpricedRuns: number;
  /** Runs that timed out and are still at work, so that `costUsd` has only a part of their cost. */
  overruns: number;
  /** Why no more runs are started. */
  stopped: StopReason | undefined;
}

/** In the order in which they are taken. A run under way may be waiting for an answer. */
const STAGES = ["under way", "stored", "overrun", "new"] as const;

interface PlannedTrial {
  trial: Trial;
  next: NextAttempt | undefined;
  stage: typeof STAGES[number];
}

/** A judge's run counts too. */
function hasOpenRun(result: CaseResult): boolean {
  const judges = result.checks?.flatMap(({ judge }) => judge ?? []) ?? [];
  return isOverrun(result) ||
    [result, ...judges].some((run) => run.runId !== null && isResumable(run));
}

/** An answer whose judge could not be reached is kept, so that it is not paid for again. */
function isUnfinished({ status, checks = [] }: CaseResult): boolean {
  return status === "unfinished" || status === "waiting" ||
    checks.some(({ type, judge }) =>
      type === "rubric" && (!judge || judge.status === "unfinished")
    );
}

export class Batch {
  readonly runs: Runs;
  readonly spec: BatchSpec;
  readonly #stop = new AbortController();
  readonly #scheduler: Scheduler;
  readonly #counts = { total: 0, done: 0, failed: 0, running: 0, reused: 0, unpricedRuns: 0 };
  #hasUnfinished = false;
  /** The keys of the trials with a run that has not been followed to its end. */
  readonly #openRuns = new Set<string>();
  #phase: "opened" | "running" | "ran" = "opened";

  constructor(runs: Runs, spec: BatchSpec) {
    this.runs = runs.with({
      signal: AbortSignal.any([this.#stop.signal, runs.signal ?? []].flat()),
    });
    this.spec = spec;
    const scheduler = this.#scheduler = new Scheduler(runs.clock, spec);
    for (const stored of spec.file ?? []) {
      scheduler.recordCost(stored);
      for (const { judge } of stored.checks ?? []) if (judge) scheduler.recordCost(judge);
    }
    // Only the engine knows of the attempts that were replaced.
    for (const run of spec.earlier.costs) scheduler.recordCost(run);
    for (const [key, run] of spec.earlier.cases) {
      const stored = spec.file?.get(key);
      if (!stored || run.attempt > stored.attempt || hasOpenRun(stored)) this.#openRuns.add(key);
    }
  }

  get tally(): Tally {
    const { costUsd, overruns, stopped } = this.#scheduler;
    return { ...this.#counts, costUsd, overruns, stopped };
  }

  /** Apart from the cases, so that a file which the engine refuses is not sent again for each. */
  async uploadSharedFiles(): Promise<void> {
    if (!this.spec.trials.some((trial) => this.#plan(trial).stage === "new")) return;
    await this.spec.attachments.uploadShared(this.runs);
  }

  /**
   * It may be called again with further trials. It rejects on Ctrl-C, or on a fault that is no
   * single case's. Runs under way then go on.
   */
  async run(trials: readonly Trial[], hooks: Hooks): Promise<void> {
    const { signal } = this.runs;
    const planned = trials.map((trial) => this.#plan(trial))
      .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    const { id, file } = this.spec;
    file?.prepare();
    if (file && this.#phase === "opened") {
      await noteProgress(this.runs.state, id, { results: file.path });
    }
    this.#phase = "running";
    this.#counts.total += trials.length;

    const working = new Set<Promise<void>>();
    try {
      for (const step of planned) {
        const isPaidFor = step.stage === "under way" || step.stage === "overrun";
        const release = await this.#scheduler.acquire({ isPaidFor, signal });
        const work = this.#finish(step, hooks).catch((error) => this.#stop.abort(error))
          .finally(() => {
            working.delete(work);
            release();
          });
        working.add(work);
      }
    } finally {
      await Promise.all(working);
    }
    signal?.throwIfAborted();
    this.#phase = "ran";
  }

  /** Whether work is left that the same command would go on with. */
  get isResumable(): boolean {
    return this.#hasUnfinished || this.#scheduler.stopped !== undefined;
  }

  /** Call once the results have been shown. The same command then starts anew, unless work is left. */
  async forgetIfFinished(): Promise<void> {
    const { file, isFileTemporary } = this.spec;
    if (isFileTemporary && !this.isResumable) await file?.remove();
  }

  /** Stops watching overruns, removes what its drafts no longer need, and unlocks the results. */
  async close(): Promise<void> {
    const { id, file, drafts, earlier } = this.spec;
    this.#stop.abort();
    this.#scheduler.close();
    const hasOpenRuns = this.#openRuns.size > 0;
    try {
      if (this.#phase === "ran" && !hasOpenRuns && !this.#scheduler.stopped) {
        await noteProgress(this.runs.state, id, { results: null });
      }
      await drafts.close(this.runs, {
        isUnfinished: hasOpenRuns,
        earlierOwners: [...earlier.owners],
      });
    } finally {
      await file?.close();
    }
  }

  #plan(trial: Trial): PlannedTrial {
    const { file, earlier } = this.spec;
    const stored = file?.get(keyOf(trial));
    const next = nextAttempt(stored, earlier.cases.get(keyOf(trial)), this.spec);
    if (next) return { trial, next, stage: next.earlier?.isStarted ? "under way" : "new" };
    return { trial, next, stage: isOverrun(stored!) ? "overrun" : "stored" };
  }

  async #finish({ trial, next: wanted, stage }: PlannedTrial, hooks: Hooks): Promise<void> {
    const [counts, scheduler] = [this.#counts, this.#scheduler];
    const { file, timeoutMs } = this.spec;
    const isFresh = wanted !== undefined &&
      scheduler.mayStart({ isUnderWay: stage === "under way" });
    const runner = { runs: this.runs, scheduler, timeoutMs, onNotice: hooks.onNotice, isFresh };
    const stored = file?.get(keyOf(trial));
    let result: CaseResult;
    if (isFresh) {
      counts.running++;
      this.#openRuns.add(keyOf(trial));
      result = await this.#attempt(runner, { trial, next: wanted }, hooks);
      counts.running--;
    } else if (stored) {
      const updated = await withOverrun(runner, await this.#repriced(stored));
      result = await this.#complete(runner, { trial, result: updated }, hooks);
      counts.reused++;
    } else return;
    if (!stored || JSON.stringify(result) !== JSON.stringify(stored)) file?.add(result);
    if (!hasOpenRun(result)) this.#openRuns.delete(keyOf(trial));

    const { status, costUsd, runId } = result;
    scheduler.recordTrial({
      costUsd: costUsd === null ? null : costUsd + judgeCostOf(result),
      isOk: status === "ok",
    });
    this.#hasUnfinished ||= isUnfinished(result);
    counts.done++;
    if (hooks.score ? !result.pass : status !== "ok") counts.failed++;
    if (runId !== null && costUsd === null) counts.unpricedRuns++;
    await hooks.onResult(result);
  }

  async #attempt(
    runner: ScoringRunner,
    { trial, next: { attempt: number, earlier } }: { trial: Trial; next: NextAttempt },
    hooks: Hooks,
  ): Promise<CaseResult> {
    const { id: batch, plans, goals, attachments } = this.spec;
    const { id, agent, draft, model, repeat, fingerprint, case: item } = trial;
    // A draft's earlier run may be of another temporary agent.
    const { agentId, version } = earlier?.isStarted ? earlier : trial;
    const made = await attempt(runner, {
      ...plans.get(agent)!,
      title: await titleFrom(`${id}: ${item.messages[0]}`),
      prompt: item.messages[0]!,
      followUps: item.messages.slice(1),
      toolResults: item.toolResults,
      goals,
      labels: metadataOf({ batch, id, repeat, attempt: number, fingerprint, kind: this.spec.kind }),
      mounts: () => attachments.mountsFor(this.runs, item),
      earlierRunId: earlier?.runId,
    });
    const { crashed: _crashed, ...ending } = made;
    const slot = { id, agent: agent.name, agentId, version, draft, model, repeat, attempt: number };
    const skills = Object.keys(agent.pinnedSkills).length > 0 ? agent.pinnedSkills : undefined;
    const unscored = { format: RESULT_FORMAT, batch, ...slot, ...ending, skills, fingerprint };
    const result = await this.#complete(runner, { trial, result: unscored }, hooks);
    return result.outcome === "error" && mayRetry(runner, made, number)
      ? await this.#attempt(runner, { trial, next: { attempt: number + 1 } }, hooks)
      : result;
  }

  /** Saves the run's files, and scores it. */
  async #complete(
    runner: ScoringRunner,
    { trial, result }: { trial: Trial; result: CaseResult },
    { score }: Hooks,
  ): Promise<CaseResult> {
    const saved = await this.spec.folders?.save(this.runs, result) ?? result;
    return score ? await score(runner, trial, saved) : saved;
  }

  /** The prices may have been out of reach when the result was stored. */
  async #repriced(stored: CaseResult): Promise<CaseResult> {
    const { usage, costUsd } = stored;
    if (costUsd !== null || !usage) return stored;
    const { model } = this.spec.agents.find((agent) =>
      agentKeyOf(identityOf(agent)) === agentKeyOf(stored)
    )!;
    const used = { ...model, id: this.spec.settings.model ?? model.id };
    const prices = await loadPrices(this.runs);
    const repriced = { ...stored, costUsd: prices?.costOfUsage(used, usage) ?? null };
    this.#scheduler.recordCost(repriced);
    return repriced;
  }
}
