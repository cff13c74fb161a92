// What the engine holds of a run and a result's line does not: its calls and its files. They are
// read only for a check that needs them, and a part that is missing is an error, never a verdict.
import { hasStatus } from "../../api/errors.ts";
import { OrkError } from "../../base/errors.ts";
import { type Exchange, exchangesOf, isOver, type RunOutputs, type Runs } from "../../runs/mod.ts";
import type { CaseResult } from "../result.ts";

/** The list of events may lag behind the stream that showed the run's end. */
const PAUSES_MS = [250, 500, 1000, 2000, 4000, 8000];

export class Evidence {
  readonly #runs: Runs;
  readonly #result: CaseResult;
  readonly #messageCount: number;
  #exchanges: Promise<Exchange[]> | undefined;

  constructor(runs: Runs, result: CaseResult, messageCount: number) {
    this.#runs = runs;
    this.#result = result;
    this.#messageCount = messageCount;
  }

  /** The calls of each of the case's turns, without those of any message that somebody sent later. */
  async calls(): Promise<Exchange["calls"][]> {
    if (this.#result.tools.length === 0) return [];
    return (await this.#read()).slice(0, this.#messageCount).map(({ calls }) => calls);
  }

  async withOutputs<T>(work: (outputs: RunOutputs) => Promise<T>): Promise<T> {
    if ((await this.#read()).length > this.#messageCount) {
      throw new OrkError("the run has had another message, which may have changed its files");
    }
    return await this.#runs.withOutputs(this.#result.runId!, { hasEnded: true }, (outputs) => {
      if (outputs.missing) throw outputs.missing;
      return work(outputs);
    });
  }

  #read(): Promise<Exchange[]> {
    return this.#exchanges ??= this.#readWhole().catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new OrkError(`the engine no longer has run ${this.#result.runId}, which this needs`);
    });
  }

  async #readWhole(): Promise<Exchange[]> {
    const { runId, status, tools, turns = [], finishedAt } = this.#result;
    const ended = status === "ok" ? this.#messageCount : turns.length;
    for (let tries = 0;; tries++) {
      const history = await this.#runs.history(runId!);
      const exchanges = exchangesOf(history.events);
      const isWhole = tools.every((name) => history.tools.includes(name)) &&
        exchanges.slice(0, ended).filter(({ ending }) => ending).length === ended &&
        (status === "ok" || finishedAt === null || isOver(history));
      if (isWhole) return exchanges;
      if (tries === PAUSES_MS.length) {
        throw new OrkError(`the engine does not list all the events of run ${runId}`);
      }
      await this.#runs.clock.sleep(PAUSES_MS[tries]!, this.#runs.signal);
    }
  }
}
