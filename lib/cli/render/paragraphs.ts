// The lines of a transcript: an empty one between paragraphs, and a bar beside a member's.
import { safeLine } from "../../base/text.ts";
import type { Thread } from "../../runs/mod.ts";
import type { Style } from "../output/style.ts";
import { glyphsFor } from "./glyphs.ts";
import { memberName } from "./members.ts";

export class Paragraphs {
  /** The member whose branch the last line is in. */
  branch: string | undefined;
  /** The id of the call that the last lines are about. */
  call: string | undefined;
  readonly #style: Style;
  readonly #lines: string[] = [];
  #isEmpty: boolean;

  constructor(style: Style, { isEmpty }: { isEmpty: boolean }) {
    this.#style = style;
    this.#isEmpty = isEmpty;
  }

  /** The lines that were added since the last call. */
  take(): string[] {
    return this.#lines.splice(0);
  }

  /** Carries on from the same place, for lines that will be drawn again. */
  fork(): Paragraphs {
    const fork = new Paragraphs(this.#style, { isEmpty: this.#isEmpty });
    fork.branch = this.branch;
    return fork;
  }

  /** Begins a paragraph, in a member's branch if there is a thread. */
  start(thread: Thread | undefined, lines: readonly string[]): void {
    const style = this.#style;
    const name = thread && safeLine(memberName(thread));
    if (name !== undefined && name === this.branch) this.append(thread, [""]);
    else {
      if (!this.#isEmpty) this.#lines.push("");
      if (name) this.#lines.push(`${style.magenta(glyphsFor(style).dot)} ${style.bold(name)}`);
    }
    this.append(thread, lines);
  }

  append(thread: Thread | undefined, lines: readonly string[]): void {
    const bar = thread && this.#style.dim(glyphsFor(this.#style).branch);
    for (const line of lines) this.#lines.push(bar ? `${bar} ${line}`.trimEnd() : line);
    this.branch = thread && safeLine(memberName(thread));
    this.call = undefined;
    this.#isEmpty = false;
  }
}
