// A line longer than this is passed on in pieces, so that memory does not grow with it.
const LONGEST_LINE = 64 * 1024;

/** Regroups a child's output into whole lines, so that no secret or escape sequence is split. */
export class LineSink {
  readonly #decoder = new TextDecoder();
  readonly #emit: (lines: string) => Promise<void>;
  #pending = "";

  /** `emit` gets one or more lines, without the last line break. */
  constructor(emit: (lines: string) => Promise<void>) {
    this.#emit = emit;
  }

  readonly write = async (chunk: Uint8Array): Promise<void> => {
    const text = this.#pending + this.#decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf("\n");
    this.#pending = text.slice(end + 1);
    if (end !== -1) await this.#emit(text.slice(0, end));
    if (this.#pending.length > LONGEST_LINE) await this.flush();
  };

  async flush(): Promise<void> {
    const rest = this.#pending;
    this.#pending = "";
    if (rest !== "") await this.#emit(rest);
  }
}
