// A run on a terminal: a transcript that stays in the scrollback, with what is going on under it.
import type { Run, RunEvent, RunResult, ToolCall } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { Activity } from "../render/activity.ts";
import { canvasOf } from "../render/canvas.ts";
import { glyphsFor } from "../render/glyphs.ts";
import { RedrawnRegion } from "../render/region.ts";
import { RunView } from "../render/run_view.ts";
import { closingLines, statusLine } from "../render/status.ts";
import { hang, wrapWords } from "../render/wrap.ts";
import { formatDuration } from "./format.ts";
import { Meter } from "./meter.ts";
import type { Transcript } from "./transcript.ts";
import { hasEnded, turnsOf } from "./turns.ts";

const TICK_MS = 100;
/** A message that is being written is drawn again no more often than this. */
const FRAME_MS = 30;
/** After this long without a tick, ork was stopped, and the shell has written under the status. */
const STOPPED_MS = 2000;

export interface LiveOptions {
  full?: boolean | undefined;
  /** Leaves out the message, which the user has just typed, and the closing line. */
  chat?: boolean | undefined;
  /** In a chat, a turn whose message was typed elsewhere. */
  rejoined?: boolean | undefined;
  /** What the status line says of the keys. */
  keyHint?: string | undefined;
}

export class LiveTranscript implements Transcript {
  readonly previews = true;
  readonly #cli: Cli;
  readonly #run: Run;
  readonly #options: LiveOptions;
  readonly #view: RunView;
  readonly #meter: Meter;
  readonly #activity = new Activity();
  #region = new RedrawnRegion();
  /** Whether anything is drawn under the transcript. */
  #animated: boolean;
  #ticks = 0;
  #drawnAt = -Infinity;
  #awakeAt = -Infinity;
  #typed = "";
  #begun = false;
  #answered = false;
  /** How many questions and notes have the screen, and what has arrived meanwhile. */
  #asides = 0;
  readonly #held: (() => Promise<void>)[] = [];
  #stopTicking = (): void => {};

  constructor(cli: Cli, run: Run, options: LiveOptions = {}) {
    this.#cli = cli;
    this.#run = run;
    this.#options = options;
    this.#view = new RunView(canvasOf(cli, options), {
      continues: options.chat && !options.rejoined,
    });
    this.#meter = new Meter(run, cli.context.clock);
    // The debug trace would be drawn through the status line.
    this.#animated = !cli.flags.debug && cli.context.env("TERM") !== "dumb";
    if (this.#animated) this.#tick();
  }

  show(given: readonly RunEvent[]): Promise<void> {
    const { chat, rejoined } = this.#options;
    // A replay may start some turns back, and the chat has shown those.
    const events = rejoined && !this.#begun
      ? turnsOf(given).filter((turn) => !hasEnded(turn)).flat()
      : given;
    this.#begun = true;
    for (const event of events) {
      this.#activity.take(event);
      this.#answered ||= event.type === "message";
    }
    if (events.some(({ type }) => type !== "preview")) this.#meter.touch();
    // A chat has shown the user's own message and Ctrl-C as they were typed.
    const shown = events.filter(({ type }) =>
      !chat || (type !== "interrupt" && (type !== "user_message" || rejoined))
    );
    return this.#whenFree(async () => {
      this.#forgetIfStopped();
      const lines = this.#view.add(shown);
      // A long batch takes time too, and that is no stop.
      this.#awakeAt = this.#cli.context.clock.now();
      const isDue = this.#cli.context.clock.now() - this.#drawnAt >= FRAME_MS;
      if (lines.length > 0 || isDue) await this.#draw(lines);
    });
  }

  /** Shows what the user has typed for the next message. */
  showTyped(text: string): void {
    if (text === this.#typed) return;
    this.#typed = text;
    this.#redraw();
  }

  note(text: string): Promise<void> {
    return this.#whenFree(() =>
      this.aside(async () => {
        await this.#print(this.#view.flushCalls());
        await this.#cli.messages.note(text);
      })
    );
  }

  async aside<T>(ask: () => Promise<T>): Promise<T> {
    this.#asides++;
    try {
      await this.#print([]);
      return await ask();
    } finally {
      while (this.#asides === 1 && this.#held.length > 0) await this.#held.shift()?.();
      this.#asides--;
    }
  }

  /** `aside` for a question about a call, which is first put on the screen whole. */
  askAbout<T>(call: ToolCall, ask: () => Promise<T>): Promise<T> {
    return this.aside(async () => {
      await this.#print(this.#view.present(call));
      const answer = await ask();
      if (answer) this.#view.noteAnswered(call);
      return answer;
    });
  }

  async end(result: RunResult | undefined): Promise<void> {
    this.#animated = false;
    this.#stopTicking();
    this.#meter.stop();
    await this.#whenFree(() =>
      this.#print([...this.#view.flush(), ...result ? this.#closingLines(result) : []])
    );
  }

  #closingLines({ status, finishedAt, sinceMessage }: RunResult): string[] {
    const canvas = canvasOf(this.#cli)();
    if (this.#options.chat) {
      return status === "ok" && !this.#answered ? ["", canvas.style.dim("(empty answer)")] : [];
    }
    const ending = {
      id: this.#run.id,
      status,
      duration: this.#durationAt(finishedAt),
      ...sinceMessage,
    };
    return ["", ...closingLines(ending, canvas)];
  }

  #statusLine(): string {
    return statusLine({
      activity: this.#activity.text,
      duration: this.#durationAt(undefined),
      ...this.#meter.spend,
      keyHint: this.#options.keyHint ?? "Ctrl-C detaches",
      ticks: this.#ticks,
    }, canvasOf(this.#cli)());
  }

  #durationAt(end: string | undefined): string | undefined {
    const { startedAt } = this.#run;
    return startedAt && formatDuration(startedAt, end ?? this.#run.now());
  }

  #typedLines(): string[] {
    if (!this.#typed) return [];
    const { width, style } = canvasOf(this.#cli)();
    const rows = wrapWords([{ text: this.#typed.trimEnd() }], width - 2).slice(-3);
    return hang(rows, `${style.dim(glyphsFor(style).pointer)} `);
  }

  async #whenFree(draw: () => Promise<void>): Promise<void> {
    if (this.#asides > 0) this.#held.push(draw);
    else await draw();
  }

  /** Adds lines to the transcript, and leaves nothing under it. */
  async #print(lines: readonly string[]): Promise<void> {
    this.#forgetIfStopped();
    const text = this.#region.finish(lines, this.#cli.context.stdout.columns());
    if (text) await this.#cli.output.write(text);
  }

  /** Adds lines to the transcript, and draws what is going on under it. */
  #draw(lines: readonly string[]): Promise<void> {
    if (!this.#animated) return this.#print([...lines, ...this.#view.flushCalls()]);
    if (this.#asides > 0) return this.#print(lines);
    this.#forgetIfStopped();
    const { stdout, clock } = this.#cli.context;
    this.#drawnAt = clock.now();
    const below = [...this.#view.preview(), "", this.#statusLine(), ...this.#typedLines()];
    const frame = { lines: below.slice(1 - stdout.rows()) };
    const columns = stdout.columns();
    const added = lines.length > 0 ? this.#region.finish(lines, columns) : "";
    return this.#cli.output.write(added + this.#region.draw(frame, columns));
  }

  // Erasing would take the shell's lines. SIGCONT is no use: it can come after the first tick.
  #forgetIfStopped(): void {
    const now = this.#cli.context.clock.now();
    if (now - this.#awakeAt > STOPPED_MS) this.#region = new RedrawnRegion();
    this.#awakeAt = now;
  }

  #redraw(): void {
    // A terminal that has gone is reported by the next write of the transcript itself.
    if (this.#asides === 0) this.#draw([]).catch(() => {});
  }

  #tick(): void {
    this.#stopTicking = this.#cli.context.clock.after(TICK_MS, () => {
      this.#ticks++;
      this.#tick();
      void this.#meter.refresh();
      this.#redraw();
    });
  }
}
