// When the next trial of a batch may start: within `-j`, within the cost cap, and not in an outage.
import { addCosts } from "../runs/mod.ts";
import { abortable, type Clock } from "../system/clock.ts";

export const STOP_REASONS = {
  cost: "--max-total-cost is reached",
  unpriced: "a run's cost is not known, so --max-total-cost cannot hold",
  outage: "the engine has stopped answering",
  overrun: "runs that timed out have not ended, and still hold their slots",
};
export type StopReason = keyof typeof STOP_REASONS;

export interface Limits {
  concurrency: number;
  /** For every run that the batch has ever made. */
  maxTotalCostUsd: number | undefined;
}

/** So many cases in a row whose requests got no answer show a fault that is none of theirs. */
const OUTAGE_AFTER = 20;
/** How long the batch waits when only overruns are at work: with trials left to start, and with none. */
const STALL_MS = 5 * 60_000;
const GRACE_MS = 2000;
/**
 * Cheap runs end first, so without this limit dear ones would fill every slot before the cost of one
 * was known. One is allowed, so that a run which hangs holds up no other.
 */
const MOST_STRAGGLERS = 1;

/**
 * An overrun is a run that has timed out. The engine finishes a turn despite an interrupt, so an
 * overrun keeps its slot and goes on adding to the cost until it ends.
 */
export class Scheduler {
  costUsd = 0;
  /** Set once a run has been refused. */
  stopped: StopReason | undefined;
  /** The overruns that have not ended. */
  overruns = 0;
  readonly #limits: Limits;
  readonly #clock: Clock;
  readonly #costs = new Map<string, number>();
  readonly #underWay = new Set<{ startedAt: number }>();
  #slotsTaken = 0;
  #slowestTrialMs = 0;
  #pricedTrials = 0;
  #dearestTrialUsd = 0;
  #hasUnpricedWork = false;
  #unansweredInRow = 0;
  #isTrialWaiting = false;
  #changed = Promise.withResolvers<void>();
  #stalled = Promise.withResolvers<undefined>();
  #cancelStall: (() => void) | undefined;

  constructor(clock: Clock, limits: Limits) {
    this.#clock = clock;
    this.#limits = limits;
  }

  /** A run is counted once, at its latest known cost. */
  recordCost({ runId, costUsd }: { runId: string | null; costUsd: number | null }): void {
    if (runId === null || costUsd === null) return;
    this.costUsd = addCosts(this.costUsd, costUsd - (this.#costs.get(runId) ?? 0));
    this.#costs.set(runId, costUsd);
  }

  /** What a whole trial took, judges included. It predicts the cost of those under way. */
  recordTrial({ costUsd, isOk }: { costUsd: number | null; isOk: boolean }): void {
    if (costUsd === null) this.#hasUnpricedWork ||= isOk;
    // A run that broke off early says nothing of what a whole one costs.
    else if (isOk) this.#pricedTrials++;
    this.#dearestTrialUsd = Math.max(this.#dearestTrialUsd, costUsd ?? 0);
  }

  recordReply({ wasAnswered }: { wasAnswered: boolean }): void {
    this.#unansweredInRow = wasAnswered ? 0 : this.#unansweredInRow + 1;
  }

  /** Whether a run may be paid for now, or with `isUnderWay` be rejoined. */
  mayStart({ isUnderWay = false } = {}): boolean {
    const reason = this.#stopReason();
    if (!reason || (isUnderWay && reason !== "outage")) return true;
    this.stopped = reason;
    return false;
  }

  /** Waits for a slot, and gives the function that releases it. Only one caller may wait at a time. */
  async acquire(
    { isPaidFor, signal }: { isPaidFor: boolean; signal: AbortSignal | undefined },
  ): Promise<() => void> {
    signal?.throwIfAborted();
    while (!this.#hasRoom(isPaidFor)) {
      this.#isTrialWaiting = true;
      this.#watchForStall();
      await abortable(this.#changed.promise, signal).finally(() => this.#isTrialWaiting = false);
    }
    const trial = { startedAt: this.#clock.now() };
    this.#underWay.add(trial);
    this.#slotsTaken++;
    this.#watchForStall();
    return () => {
      this.#slowestTrialMs = Math.max(this.#slowestTrialMs, this.#clock.now() - trial.startedAt);
      this.#underWay.delete(trial);
      this.#slotsTaken--;
      this.#notify();
    };
  }

  /**
   * Gives the result of `ending`, or `undefined` once nothing but overruns is left to wait for. The
   * overrun then keeps a slot of its own, in case more trials follow.
   */
  async holdOverrun<T>(ending: Promise<T>): Promise<T | undefined> {
    let hasOwnSlot = false;
    this.overruns++;
    this.#watchForStall();
    const ended = ending.finally(() => {
      this.overruns--;
      if (hasOwnSlot) this.#slotsTaken--;
      this.#notify();
    });
    const result = await Promise.race([ended.then((value) => ({ value })), this.#stalled.promise]);
    hasOwnSlot = result === undefined;
    if (hasOwnSlot) this.#slotsTaken++;
    return result?.value;
  }

  close(): void {
    this.#cancelStall?.();
  }

  #stopReason(): StopReason | undefined {
    const { maxTotalCostUsd } = this.#limits;
    if (this.stopped === "outage" || this.stopped === "overrun") return this.stopped;
    if (this.#unansweredInRow >= OUTAGE_AFTER) return "outage";
    if (maxTotalCostUsd === undefined) return undefined;
    if (this.#hasUnpricedWork) return "unpriced";
    return this.costUsd >= maxTotalCostUsd ? "cost" : undefined;
  }

  #hasRoom(isPaidFor: boolean): boolean {
    const { concurrency, maxTotalCostUsd } = this.#limits;
    const taken = this.#slotsTaken;
    // After a stop only stored results are left, and they must not wait for an overrun.
    if (this.#stopReason()) return taken - this.overruns < concurrency;
    if (taken >= concurrency) return false;
    if (isPaidFor || maxTotalCostUsd === undefined) return true;
    // One cheap run says little of the rest, so each known cost opens only one more slot.
    return taken <= this.#pricedTrials && this.#stragglers() <= MOST_STRAGGLERS &&
      this.costUsd + taken * this.#dearestTrialUsd < maxTotalCostUsd;
  }

  /** The trials that have taken longer than any that has ended, so that no known cost predicts theirs. */
  #stragglers(): number {
    const since = this.#clock.now() - this.#slowestTrialMs;
    return [...this.#underWay].filter(({ startedAt }) => startedAt < since).length;
  }

  #notify(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
    this.#watchForStall();
  }

  #watchForStall(): void {
    this.#cancelStall?.();
    if (this.overruns === 0 || this.overruns < this.#slotsTaken) return;
    const blocksTrials = this.#isTrialWaiting;
    this.#cancelStall = this.#clock.after(blocksTrials ? STALL_MS : GRACE_MS, () => {
      if (blocksTrials) this.stopped = "overrun";
      this.#stalled.resolve(undefined);
      this.#stalled = Promise.withResolvers();
      this.#changed.resolve();
      this.#changed = Promise.withResolvers();
    });
  }
}
