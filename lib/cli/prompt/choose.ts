// A question with a few fixed answers. It may approve a command, and it may appear while someone
// is typing or pasting something else, so it takes only what can be nothing but an answer.
import { safeLine } from "../../base/text.ts";
import type { Option } from "../../system/context.ts";
import { glyphsFor } from "../render/glyphs.ts";
import type { Frame } from "../render/region.ts";
import { hang, wrapWords } from "../render/wrap.ts";
import {
  type Answered,
  hintLines,
  questionLines,
  type Screen,
  TYPING_PAUSE_MS,
  type Widget,
} from "./dialog.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Key } from "./keys.ts";

const STEPS: Readonly<Record<string, 1 | -1>> = {
  down: 1,
  right: 1,
  tab: 1,
  "ctrl-n": 1,
  up: -1,
  left: -1,
  "ctrl-p": -1,
};

export class Chooser<T> implements Widget<Option<T>> {
  readonly #message: string;
  readonly #options: readonly Option<T>[];
  readonly #keyboard: Keyboard;
  #selected: Option<T> | undefined;
  /** The start of the selected option's word. */
  #typed = "";
  /** Whether keys came that are no answer. All that follow are set aside until a pause. */
  #ignoring = false;
  /** Whether the keyboard has been quiet since the last letter, so the next may start a word. */
  #paused = false;

  constructor(message: string, options: readonly Option<T>[], keyboard: Keyboard) {
    this.#message = message;
    this.#options = options;
    this.#keyboard = keyboard;
  }

  get quietMs(): number | undefined {
    return this.#ignoring || (this.#typed && !this.#paused) ? TYPING_PAUSE_MS : undefined;
  }

  press(key: Key): Answered<Option<T>> {
    const step = STEPS[key.name];
    if (this.#ignoring) this.#keyboard.keep(key);
    else if (key.name === "enter") return this.#selected && { answer: this.#selected };
    else if (key.name === "backspace") this.#select(undefined);
    else if (step) this.#move(step);
    else if (key.text && (key.name === "paste" || !this.#spell(key.text))) this.#setAside(key);
  }

  quiet(): void {
    this.#ignoring = false;
    this.#paused = true;
  }

  view(screen: Screen): Frame {
    const { width, style, dumb } = screen;
    const rows = this.#options.flatMap((option) => {
      const selected = !dumb && option === this.#selected;
      const paint = selected ? style.cyan : undefined;
      const pointer = selected ? style.cyan(glyphsFor(style).pointer) : " ";
      return hang(
        wrapWords([{ text: safeLine(option.label), paint }], width - 5),
        `${pointer} ${style.bold(option.word.charAt(0))}  `,
      );
    });
    const last = dumb ? [`Answer: ${this.#selected?.word ?? ""}`] : hintLines(this.#hint, screen);
    return { lines: [...questionLines(this.#message, screen), ...rows, ...last] };
  }

  record(screen: Screen, answered: Answered<Option<T>>): readonly string[] {
    if (screen.dumb) return this.view(screen).lines;
    return questionLines(this.#message, screen, safeLine(answered?.answer.label ?? "(no answer)"));
  }

  get #hint(): string {
    if (this.#ignoring) return "That is not an answer. Pause, then choose.";
    return this.#selected ? "Enter confirms." : "Type a letter or use the arrows, then Enter.";
  }

  #select(option: Option<T> | undefined, typed = ""): void {
    this.#selected = option;
    this.#typed = typed;
    this.#paused = false;
  }

  #move(step: 1 | -1): void {
    const last = this.#options.length - 1;
    const from = this.#selected && this.#options.indexOf(this.#selected);
    const to = from === undefined ? (step === 1 ? 0 : last) : from + step;
    this.#select(this.#options[Math.max(0, Math.min(last, to))]);
  }

  /** Whether the letter continues an option's word or, after a pause, starts another's. */
  #spell(letter: string): boolean {
    const continued = this.#typed + letter;
    for (const typed of this.#paused ? [continued, letter] : [continued]) {
      const option = this.#options.find(({ word }) => word.startsWith(typed.toLowerCase()));
      if (!option) continue;
      this.#select(option, typed);
      return true;
    }
    return false;
  }

  #setAside(key: Key): void {
    this.#keyboard.typedAhead.insert(this.#typed);
    this.#keyboard.keep(key);
    this.#select(undefined);
    this.#ignoring = true;
  }
}
