// A run's tokens and cost while it works. The log reports them only when a turn ends, but the
// session counts every call of the model.
import type { Run, Spend } from "../../runs/mod.ts";
import type { Clock } from "../../system/clock.ts";

const REFRESH_MS = 2000;

export class Meter {
  spend: Spend = { usage: undefined, costUsd: undefined };
  readonly #run: Run;
  readonly #clock: Clock;
  readonly #stop = new AbortController();
  #stale = true;
  #dueAt = 0;

  constructor(run: Run, clock: Clock) {
    this.#clock = clock;
    this.#run = run;
  }

  /** Says that the run has done something. A quiet run is not asked about again. */
  touch(): void {
    this.#stale = true;
  }

  /** Never fails: a run must not end because its figures could not be read. */
  async refresh(): Promise<void> {
    if (!this.#stale || this.#clock.now() < this.#dueAt) return;
    this.#stale = false;
    this.#dueAt = Infinity;
    this.spend = await this.#run.spend(this.#stop.signal).catch(() => this.spend);
    this.#dueAt = this.#clock.now() + REFRESH_MS;
  }

  stop(): void {
    this.#stop.abort();
  }
}
