import { blankOut, REDACTED, SHORTEST_SECRET } from "../../base/secrets.ts";
import { safeLine, safeText } from "../../base/text.ts";
import type { Context } from "../../system/context.ts";
import { type Style, styleFor } from "./style.ts";

/** Everything that goes to stderr. Text is made safe and cleared of known secrets. */
export class Messages {
  readonly #context: Context;
  readonly #secrets = new Set<string>();

  constructor(context: Context) {
    this.#context = context;
  }

  get style(): Style {
    return styleFor(this.#context, this.#context.stderr);
  }

  /** Keeps a value out of all later messages, even when a server echoes it. */
  conceal(secret: string): void {
    if (secret.trim().length >= SHORTEST_SECRET) this.#secrets.add(secret.trim());
  }

  /** Those announced so far. */
  get secrets(): ReadonlySet<string> {
    return this.#secrets;
  }

  note(text: string): Promise<void> {
    return this.#write(safeText(text));
  }

  /** A note in faint type, for advice that nobody has to follow. */
  hint(text: string): Promise<void> {
    return this.#write(this.style.dim(safeText(text)));
  }

  warn(text: string): Promise<void> {
    return this.#write(`${this.style.yellow("warning:")} ${safeLine(text)}`);
  }

  error(text: string, advice: readonly string[] = []): Promise<void> {
    const lines = [text, ...advice].map(safeText).join("\n").replace(/\n/g, "\n  ");
    return this.#write(`${this.style.red("Error:")} ${lines}`);
  }

  /** The text with every known secret blanked out. */
  redact(text: string): string {
    return blankOut(text, this.#secrets, REDACTED);
  }

  #write(text: string): Promise<void> {
    return this.#context.stderr.write(`${this.redact(text)}\n`);
  }
}
