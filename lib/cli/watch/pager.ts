// One run's transcript on the full screen. It follows the run while it is scrolled to its end.
import { reasonOf } from "../../base/errors.ts";
import { timeZoneOf } from "../../base/time_zone.ts";
import { isOver, type RunHistory, type Runs } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { timedTranscript } from "../runs/details.ts";
import type { Area } from "./overview.ts";

const RELOAD_MS = 2000;
/** A long log takes long to read, so it is read less often. */
const REST_FACTOR = 10;

/** How far each key moves a list or a text, of which `page` rows are shown. */
export function stepOf(key: string, page: number): number {
  const steps: Record<string, number> = {
    "up": -1,
    "k": -1,
    "down": 1,
    "j": 1,
    "page-up": -page,
    "b": -page,
    "page-down": page,
    " ": page,
    "home": -Infinity,
    "g": -Infinity,
    "end": Infinity,
    "G": Infinity,
  };
  return steps[key] ?? 0;
}

export class Pager {
  readonly id: string;
  run: RunHistory | undefined;
  /** Why the latest load failed. */
  problem: string | undefined;
  readonly #cli: Cli;
  readonly #closing = new AbortController();
  #text: { width: number; lines: string[] } | undefined;
  /** The first line that is shown. `Infinity` keeps to the end. */
  #top = Infinity;
  #height = 0;

  constructor(cli: Cli, runs: Runs, id: string) {
    this.id = id;
    this.#cli = cli;
    const signal = AbortSignal.any([this.#closing.signal, runs.signal ?? []].flat());
    // It rejects only when it is closed.
    this.#keepLoading(runs.with({ signal })).catch(() => {});
  }

  close(): void {
    this.#closing.abort();
  }

  /** Exactly `height` lines. */
  lines({ width, height, style }: Area): string[] {
    this.#height = height;
    if (this.run && this.#text?.width !== width) {
      const timeZone = timeZoneOf(this.#cli.context);
      const canvas = { width, style, full: false };
      const lines = [...timedTranscript(this.run.events, { canvas, timeZone })].flat();
      this.#text = { width, lines };
    }
    const lines = this.#text?.lines ?? ["", style.dim("Loading...")];
    const top = Math.min(this.#top, this.#lastTop);
    return Array.from({ length: height }, (_, row) => lines[top + row] ?? "");
  }

  scroll(key: string): void {
    const step = stepOf(key, this.#height - 1);
    if (step === 0) return;
    const top = Math.max(0, Math.min(this.#top, this.#lastTop) + step);
    this.#top = top >= this.#lastTop ? Infinity : top;
  }

  get #lastTop(): number {
    return Math.max(0, (this.#text?.lines.length ?? 0) - this.#height);
  }

  async #keepLoading(runs: Runs): Promise<void> {
    const { clock, signal } = runs;
    while (!(this.run && isOver(this.run))) {
      const began = clock.now();
      try {
        this.run = await runs.history(this.id);
        this.#text = this.problem = undefined;
      } catch (error) {
        this.problem = reasonOf(error);
      }
      await clock.sleep(Math.max(RELOAD_MS, (clock.now() - began) * REST_FACTOR), signal);
    }
  }
}
