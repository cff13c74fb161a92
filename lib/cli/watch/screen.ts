// The terminal side of `runs watch`: the selection, the keys, and the frame around the list.
import { InterruptedError, isFailure } from "../../base/errors.ts";
import { countOf, safeLine } from "../../base/text.ts";
import {
  hasStatusIn,
  isOver,
  loadPrices,
  type PriceList,
  RECENT_MS,
  type Runs,
  type RunWatcher,
  type StatusFilter,
  type WatchedRun,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import type { Paint, Style } from "../output/style.ts";
import { statusPaint } from "../output/terminal.ts";
import { fit, stringWidth } from "../output/width.ts";
import { glyphsFor } from "../render/glyphs.ts";
import { type Action, answerCalls, cancelRun } from "./actions.ts";
import { type Area, overviewLines, type Section } from "./overview.ts";
import { Pager, stepOf } from "./pager.ts";

type Request = "quit" | { action: Action; run: WatchedRun };

const FAILURES: readonly string[] = ["error", "interrupted", "unmet"];
const MOST_FINISHED = 100;
const MOST_WARNINGS = 10;
const NOTICE_MS = 8000;
const LONGEST_SILENCE_MS = 10_000;
const PAGE = 10;

export class WatchScreen {
  readonly #cli: Cli;
  readonly #statuses: readonly StatusFilter[];
  readonly #style: Style;
  /** The latest endings that are worth showing, newest first. */
  #finished: WatchedRun[] = [];
  /** By id, so that a key acts on the run that the user sees as selected while rows move. */
  #selection: { id: string | undefined; index: number } = { id: undefined, index: 0 };
  #shown: readonly WatchedRun[] = [];
  /** While the list first fills, the selection stays at its top. */
  #staysAtTop = true;
  #notice: { text: string; paint: Paint; until: number } | undefined;
  /** Unset once the screen has closed. */
  #warnings: string[] | undefined = [];
  #pager: Pager | undefined;
  #prices: PriceList | undefined;

  constructor(cli: Cli, statuses: readonly StatusFilter[]) {
    this.#cli = cli;
    this.#statuses = statuses;
    this.#style = cli.messages.style;
  }

  take(run: WatchedRun): void {
    const isShown = isOver(run) &&
      (this.#statuses.length > 0
        ? hasStatusIn(run, this.#statuses)
        : FAILURES.includes(run.status));
    this.#finished = [...this.#finished.filter(({ id }) => id !== run.id), ...isShown ? [run] : []]
      .sort(newestBy("finishedAt")).slice(0, MOST_FINISHED);
  }

  /** A warning on stderr would be drawn over, so it shows in the frame, and is printed at the end. */
  async warn(text: string): Promise<void> {
    if (!this.#warnings) return await this.#cli.messages.warn(text);
    this.#warnings = [...this.#warnings, text].slice(-MOST_WARNINGS);
    this.#tell(text, this.#style.yellow);
  }

  /** Resolves when the user quits. */
  async show(runs: Runs, watcher: RunWatcher): Promise<void> {
    try {
      await this.#showUntilQuit(runs, watcher);
    } finally {
      const warnings = this.#warnings ?? [];
      this.#warnings = undefined;
      for (const text of warnings) await this.warn(text);
    }
  }

  async #showUntilQuit(runs: Runs, watcher: RunWatcher): Promise<void> {
    const { prompts } = this.#cli.context;
    void this.#loadPrices(runs).catch(() => {});
    while (true) {
      const request = await prompts.fullScreen<Request>({
        signal: runs.signal,
        lines: (size) => this.#lines(watcher, { ...size, style: this.#style }),
        press: (key) => this.#press(key, runs),
      });
      if (request === "quit") return;
      try {
        this.#tell(await request.action(this.#cli, runs, request.run), this.#style.green);
        await watcher.refresh(request.run.id);
      } catch (error) {
        runs.signal?.throwIfAborted();
        if (error instanceof InterruptedError) continue;
        if (!isFailure(error)) throw error;
        await this.#cli.messages.error(error.message, error.hints);
        this.#tell(error.message, this.#style.red);
      }
    }
  }

  async #loadPrices(runs: Runs): Promise<void> {
    while (!(this.#prices = await loadPrices(runs))) await runs.clock.sleep(30_000, runs.signal);
  }

  #tell(text: string, paint: Paint): void {
    this.#notice = { text, paint, until: this.#cli.context.clock.now() + NOTICE_MS };
  }

  /** The run that the keys act on. */
  get #current(): WatchedRun | undefined {
    const wanted = this.#pager?.id ?? this.#selection.id;
    return this.#shown.find(({ id }) => id === wanted);
  }

  #press(key: string, runs: Runs): Request | undefined {
    const run = this.#current;
    this.#notice = undefined;
    if (key === "a" && run?.status === "waiting") return { action: answerCalls, run };
    if (key === "c" && run && !isOver(run)) return { action: cancelRun, run };
    if (key === "q" || key === "escape") {
      if (!this.#pager) return "quit";
      this.#pager.close();
      this.#pager = undefined;
    } else if (this.#pager) this.#pager.scroll(key);
    else if (key === "enter" && run) this.#pager = new Pager(this.#cli, runs, run.id);
    else if (stepOf(key, PAGE) !== 0) {
      this.#staysAtTop = false;
      this.#select(this.#selection.index + stepOf(key, PAGE));
    }
  }

  #select(wanted: number): void {
    const index = Math.max(0, Math.min(wanted, this.#shown.length - 1));
    this.#selection = { id: this.#shown[index]?.id, index };
  }

  #sections(watcher: RunWatcher, now: number): Section[] {
    const { yellow, cyan, red } = this.#style;
    const open = watcher.unfinished.filter((run) => hasStatusIn(run, this.#statuses));
    const waiting = open.filter(({ status }) => status === "waiting");
    const working = open.filter(({ status }) => status === "running");
    const finished = this.#finished
      .filter(({ finishedAt }) => now - Date.parse(finishedAt ?? "") < RECENT_MS);
    const allFailed = finished.every(({ status }) => FAILURES.includes(status));
    return [
      { title: "Waiting", paint: yellow, runs: waiting.sort(newestBy("lastActiveAt")) },
      { title: "Working", paint: cyan, runs: working.sort(newestBy("startedAt")) },
      {
        title: `${allFailed ? "Failed" : "Ended"} in the last day`,
        paint: allFailed ? red : String,
        runs: finished,
        hasMore: finished.length === MOST_FINISHED,
      },
    ];
  }

  #lines(watcher: RunWatcher, area: Area): string[] {
    const now = this.#cli.output.now();
    const sections = this.#sections(watcher, now);
    this.#shown = sections.flatMap(({ runs }) => runs);
    const found = this.#shown.findIndex(({ id }) => id === this.#selection.id);
    this.#select(this.#staysAtTop ? 0 : found < 0 ? this.#selection.index : found);
    if (watcher.hasSeenAll) this.#staysAtTop = false;
    const body = { ...area, height: Math.max(1, area.height - 2) };
    const empty = !watcher.hasSeenAll || watcher.unreadable > 0
      ? "Looking for runs..."
      : this.#statuses.length > 0
      ? "No runs match. They appear here as soon as they do."
      : "No run is waiting or working, and none has failed in the last day.";
    const overview = { sections, selected: this.#current, empty, prices: this.#prices, now };
    return [
      this.#header(watcher, area),
      ...this.#pager?.lines(body) ?? overviewLines(overview, body),
      this.#footer(watcher, area),
    ];
  }

  #state({ problem, silentMs, unreadable, hasSeenAll }: RunWatcher): [string, Paint] {
    const { red, green, yellow } = this.#style;
    if (problem) return ["offline, retrying", red];
    if (silentMs > LONGEST_SILENCE_MS) return [`no reply for ${Math.floor(silentMs / 1000)}s`, red];
    if (this.#pager?.problem) return ["cannot be read", red];
    const status = this.#pager?.run?.status;
    if (status) return [status, statusPaint(status, this.#style)];
    if (unreadable > 0) return [`cannot read ${countOf(unreadable, "run")}`, red];
    return hasSeenAll ? ["live", green] : ["checking older runs", yellow];
  }

  #header(watcher: RunWatcher, { width, style }: Area): string {
    const { cut, dot } = glyphsFor(style);
    const [state, paint] = this.#state(watcher);
    const right = `${dot} ${state}`;
    const left = fit(this.#pager?.id ?? "Runs", Math.max(0, width - right.length - 1), cut);
    return style.bold(left) + " ".repeat(Math.max(0, width - stringWidth(left) - right.length)) +
      paint(right);
  }

  #footer(watcher: RunWatcher, { width, style }: Area): string {
    const { cut, gap } = glyphsFor(style);
    const clean = (text: string): string =>
      fit(this.#cli.messages.redact(safeLine(text)), width, cut);
    const notice = this.#notice;
    if (notice?.text && notice.until > this.#cli.context.clock.now()) {
      return notice.paint(clean(notice.text));
    }
    const problem = watcher.problem ?? this.#pager?.problem;
    // The request comes first in a message, and would leave no room for the reason.
    if (problem) return style.red(clean(problem.replace(/^.*? https?:\S+: /, "")));
    const run = this.#current;
    const arrows = style.unicode ? "↑↓" : "j/k";
    const keys = [
      ...this.#pager ? [`${arrows} scroll`] : run ? [`${arrows} select`, "enter transcript"] : [],
      ...run?.status === "waiting" ? ["a answer"] : [],
      ...run && !isOver(run) ? ["c cancel"] : [],
      this.#pager ? "q back" : "q quit",
    ];
    while (keys.length > 1 && keys.join(gap).length > width) keys.shift();
    return style.dim(keys.join(gap));
  }
}

function newestBy(
  time: "startedAt" | "lastActiveAt" | "finishedAt",
): (a: WatchedRun, b: WatchedRun) => number {
  return (a, b) =>
    Date.parse(b[time] ?? "") - Date.parse(a[time] ?? "") || a.id.localeCompare(b.id);
}
