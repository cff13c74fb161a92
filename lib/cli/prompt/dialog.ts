// What all questions share: when they start to listen, how they are drawn, and how they end.
import { InterruptedError } from "../../base/errors.ts";
import { safeLine } from "../../base/text.ts";
import type { Context } from "../../system/context.ts";
import { styleFor } from "../output/style.ts";
import { AppendedRegion, type Frame, RedrawnRegion, type Region } from "../render/region.ts";
import { type Canvas, hang, wrapWords } from "../render/wrap.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Key } from "./keys.ts";

export interface Screen extends Canvas {
  height: number;
  /** Whether only the last line can change. */
  dumb: boolean;
}

export type Answered<T> = { answer: T } | undefined;

export interface Widget<T> {
  view(screen: Screen): Frame;
  /** Ctrl-C and Esc abandon the question unless they are listed here. */
  readonly takes?: readonly string[];
  press(key: Key, screen: Screen): Answered<T> | Promise<Answered<T>>;
  /** How long the keyboard has to be quiet for `quiet` to be called. */
  readonly quietMs?: number | undefined;
  quiet?(): void;
  /** What stays in the scrollback. */
  record(screen: Screen, answered: Answered<T>): readonly string[];
}

/** Long enough to read what the terminal has buffered. */
const DRAIN_MS = 60;
/** Someone who has pressed no key for this long has stopped typing. */
export const TYPING_PAUSE_MS = 1500;
const CLEAR_SCREEN = "\x1b[H\x1b[2J";

/** The question's own lines, with the answer after it once there is one. */
export function questionLines(message: string, { width, style }: Canvas, answer = ""): string[] {
  const spans = [
    { text: safeLine(message), paint: style.bold },
    { text: answer && ` ${answer}`, paint: style.cyan },
  ];
  return hang(wrapWords(spans, width - 2), `${style.cyan("?")} `);
}

export function hintLines(text: string, { width, style }: Canvas): string[] {
  return hang(wrapWords([{ text, paint: style.dim }], width - 2), "  ", "  ");
}

export class Dialog {
  readonly #context: Context;
  readonly #keyboard: Keyboard;
  readonly #signal: AbortSignal;
  readonly #dumb: boolean;
  readonly #region: Region;

  constructor(context: Context, keyboard: Keyboard, signal: AbortSignal) {
    this.#context = context;
    this.#keyboard = keyboard;
    this.#signal = signal;
    this.#dumb = context.env("TERM") === "dumb";
    this.#region = this.#dumb ? new AppendedRegion() : new RedrawnRegion();
  }

  get #screen(): Screen {
    const { stderr } = this.#context;
    return {
      // In the last column some terminals wrap at once.
      width: stderr.columns() - 1,
      height: stderr.rows() - 1,
      style: styleFor(this.#context, stderr),
      dumb: this.#dumb,
    };
  }

  /** Sets aside what was typed before now, and waits for someone who is still typing to pause. */
  async settle(): Promise<void> {
    const keyboard = this.#keyboard;
    const notice = "A question is waiting until you pause.";
    try {
      while (true) {
        const typing = keyboard.typedAhead.isEmpty ? 0 : TYPING_PAUSE_MS - keyboard.idleMs;
        const lines = typing > 0 ? hintLines(notice, this.#screen) : undefined;
        if (lines) await this.#draw({ lines });
        const key = await this.#read(Math.max(DRAIN_MS, typing));
        if (!key) return;
        if (key.name === "ctrl-c") throw new InterruptedError();
        keyboard.keep(key);
      }
    } finally {
      await this.#erase();
    }
  }

  async ask<T>(widget: Widget<T>): Promise<T> {
    const { stderr } = this.#context;
    let answered: Answered<T>;
    try {
      await this.#draw(widget.view(this.#screen));
      while (!answered) {
        const key = await this.#read(widget.quietMs);
        if (!key) widget.quiet?.();
        else if (["ctrl-c", "escape"].includes(key.name) && !widget.takes?.includes(key.name)) {
          throw new InterruptedError();
        } else if (key.name === "ctrl-l" && !this.#dumb) {
          await this.#erase();
          await stderr.write(CLEAR_SCREEN);
        } else if (key.name !== "resize") answered = await widget.press(key, this.#screen);
        if (!answered && !this.#keyboard.hasKeys) await this.#draw(widget.view(this.#screen));
      }
      return answered.answer;
    } finally {
      const record = widget.record(this.#screen, answered);
      await stderr.write(this.#region.finish(record, stderr.columns()));
    }
  }

  /** Leaves the terminal to the user's editor. */
  async edit(text: string): Promise<string> {
    await this.#erase();
    return await this.#keyboard.edit(text);
  }

  async #read(quietMs: number | undefined): Promise<Key | undefined> {
    const key = await this.#keyboard.read(this.#signal, quietMs);
    if (key?.name !== "ctrl-z") return key;
    await this.#erase();
    this.#keyboard.suspend();
    return { name: "resize", text: "" };
  }

  #draw({ lines, cursor }: Frame): Promise<void> {
    const { stderr } = this.#context;
    // Rows that have left the top of the screen cannot be erased.
    const extra = this.#dumb ? 0 : Math.max(0, lines.length - stderr.rows());
    const frame = {
      lines: lines.slice(extra),
      cursor: cursor && { ...cursor, row: Math.max(0, cursor.row - extra) },
    };
    return stderr.write(this.#region.draw(frame, stderr.columns()));
  }

  #erase(): Promise<void> {
    const { stderr } = this.#context;
    return stderr.write(this.#region.erase(stderr.columns()));
  }
}
