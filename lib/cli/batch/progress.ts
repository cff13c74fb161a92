// How far a batch has come: a live line on a terminal, and in a log a line now and then.
import { countOf, safeLine, shorten } from "../../base/text.ts";
import type { Batch, Tally } from "../../batch/batch.ts";
import { STOP_REASONS } from "../../batch/scheduler.ts";
import { formatCost, type RunEvent } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { CLEAR_LINE } from "../output/style.ts";
import { formatDuration } from "../transcript/format.ts";

const REDRAW_MS = 100;
const LOG_EVERY_MS = 30_000;
const BAR_CELLS = 20;
/** Beyond these, the results have them. */
const MOST_PROBLEMS = 10;
const LONGEST_PROBLEM = 400;

/** Why cases were left out, if any were. */
export function describeStop({ stopped, total, done }: Tally): string | undefined {
  if (!stopped) return undefined;
  return done < total
    ? `${countOf(total - done, "run")} not started: ${STOP_REASONS[stopped]}`
    : STOP_REASONS[stopped];
}

export function describeOverruns({ overruns }: Tally): string | undefined {
  if (overruns === 0) return undefined;
  return `the engine is still at work on ${countOf(overruns, "run")} that timed out. ` +
    "ork has stopped counting that cost";
}

export function describeCost({ costUsd, unpricedRuns, overruns }: Tally): string {
  if (unpricedRuns + overruns === 0) return formatCost(costUsd);
  return costUsd > 0 ? `${formatCost(costUsd)}+` : "cost unknown";
}

export class Progress {
  readonly #cli: Cli;
  readonly #batch: Pick<Batch, "tally">;
  readonly #isLive: boolean;
  readonly #toldAt = new Map<string, number>();
  #startedAt = 0;
  #problems = 0;
  #drawn = "";
  #writing: Promise<unknown> = Promise.resolve();

  constructor(cli: Cli, batch: Pick<Batch, "tally">) {
    const { stderr, env } = cli.context;
    this.#cli = cli;
    this.#batch = batch;
    this.#isLive = stderr.isTerminal && env("TERM") !== "dumb" && !cli.flags.debug;
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    const { clock } = this.#cli.context;
    const everyMs = this.#isLive ? REDRAW_MS : LOG_EVERY_MS;
    const tick = (): void => {
      cancel = clock.after(everyMs, tick);
      this.#inTurn(() => this.#show()).catch(() => {});
    };
    let cancel = clock.after(everyMs, tick);
    this.#startedAt = clock.now();
    try {
      return await work();
    } finally {
      cancel();
      await this.aside(() => Promise.resolve());
    }
  }

  /** Writes with the live line out of the way. The next tick brings it back. */
  aside(write: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#drawn) await this.#cli.context.stderr.write(CLEAR_LINE);
      this.#drawn = "";
      await write();
    });
  }

  /** Tells of the first few, so that a batch in which all goes wrong can be stopped early. */
  async problem(text: string): Promise<void> {
    if (++this.#problems > MOST_PROBLEMS + 1) return;
    const line = this.#problems > MOST_PROBLEMS
      ? "further failures are only counted"
      : shorten(text, LONGEST_PROBLEM);
    await this.aside(() => this.#cli.messages.warn(line));
  }

  /** Every run under way reports the same wait, so each reason is told only now and then. */
  explainWait({ cause, message }: RunEvent<"notice">): void {
    if (cause === "quiet") return;
    const now = this.#cli.context.clock.now();
    if (now - (this.#toldAt.get(cause) ?? -Infinity) < 2 * LOG_EVERY_MS) return;
    this.#toldAt.set(cause, now);
    this.aside(() => this.#cli.messages.hint(safeLine(message))).catch(() => {});
  }

  #inTurn(write: () => Promise<void>): Promise<void> {
    const written = this.#writing.then(write);
    this.#writing = written.catch(() => {});
    return written;
  }

  async #show(): Promise<void> {
    const { messages, context: { stderr } } = this.#cli;
    const facts = this.#facts();
    if (!this.#isLive) return await messages.note(facts);
    const { done, total, failed } = this.#batch.tally;
    const { unicode, cyan, red } = messages.style;
    const room = stderr.columns() - 1;
    const cells = facts.length + BAR_CELLS + 2 <= room ? BAR_CELLS : 0;
    const full = Math.floor(cells * done / total);
    const bar = cyan((unicode ? "█" : "#").repeat(full)) +
      (unicode ? "░" : "-").repeat(cells - full);
    const line = (bar && `${bar}  `) +
      facts.slice(0, room).replace(/\d+ failed/, failed > 0 ? red : String);
    if (line !== this.#drawn) await stderr.write(CLEAR_LINE + (this.#drawn = line));
  }

  #facts(): string {
    const { done, total, failed, running, reused, stopped, overruns } = this.#batch.tally;
    const elapsedMs = this.#cli.context.clock.now() - this.#startedAt;
    const made = done - reused;
    // With few ended, most of the time has gone into the runs that are still under way.
    const leftMs = elapsedMs / (made + running / 2) * (total - done - running / 2);
    const left = made > 0 && !stopped && formatDuration(new Date(0).toISOString(), leftMs);
    return [
      `${done}/${total} done`,
      `${failed} failed`,
      `${running} running`,
      overruns > 0 && `${overruns} timed out and not yet ended`,
      describeCost(this.#batch.tally),
      left && `about ${left} left`,
    ].filter(Boolean).join(", ");
  }
}
