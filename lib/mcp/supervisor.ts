// Keeps the server's rules on the turns that it has set going, whether or not a call waits for them.
import { isRetryable } from "../api/retry.ts";
import { OrkError } from "../base/errors.ts";
import type { Run, RunInfo, Runs, TurnSettings } from "../runs/mod.ts";

const RESUME_AFTER_MS = 5000;
/** How long the following of a turn may lag behind a read that has seen its end. */
const CATCH_UP_MS = 5000;

export class Supervisor {
  readonly #runs = new Map<string, { run: Run; stop: AbortController }>();

  /** The handle that applies the rules to this run, while its turn is under way. */
  of(id: string): Run | undefined {
    return this.#runs.get(id)?.run;
  }

  /** What to report of a run, which is `ok` only once its follower has seen it keep to its denials. */
  async confirm<Info extends Pick<RunInfo, "id" | "status">>(info: Info): Promise<Info> {
    const run = info.status === "ok" ? this.of(info.id) : undefined;
    if (!run) return info;
    const { status, error } = await run.result({ timeoutMs: CATCH_UP_MS, waitForOthers: true });
    return { ...info, status: status === "waiting" ? "running" : status, error };
  }

  /** Follows the run's turn to its end, in place of any earlier turn of that run. */
  follow(runs: Runs, run: Run): void {
    const entry = { run, stop: new AbortController() };
    this.#runs.get(run.id)?.stop.abort();
    this.#runs.set(run.id, entry);
    const signal = AbortSignal.any([entry.stop.signal, runs.signal ?? []].flat());
    followThroughOutages(runs.with({ signal }), run).catch(() => {
      // A call that waits for the run meets the same failure, and reports it.
    }).finally(() => this.#runs.get(run.id) === entry && this.#runs.delete(run.id));
  }

  /** Follows the rest of the turn that is under way, unless that is being done. */
  async takeOver(runs: Runs, id: string, settings: TurnSettings): Promise<void> {
    if (this.#runs.has(id)) return;
    let isUnderWay = false;
    const run = await runs.attach(id, {
      from: "turn",
      settings,
      check: ({ status }) => void (isUnderWay = status === "running" || status === "waiting"),
    });
    if (isUnderWay && !this.#runs.has(id)) this.follow(runs, run);
  }
}

async function followThroughOutages({ clock, signal }: Runs, run: Run): Promise<void> {
  while (true) {
    try {
      return void await run.result({ signal, waitForOthers: true });
    } catch (error) {
      // The user may log in again, and the engine may come back.
      if (!isRetryable(error) && !(error instanceof OrkError && error.kind === "auth")) throw error;
      await clock.sleep(RESUME_AFTER_MS, signal);
    }
  }
}
