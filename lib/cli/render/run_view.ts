// A run's events as the lines of a transcript on a terminal.
import { safeLine, safeText } from "../../base/text.ts";
import { recordOf, type RunEvent, type Thread, type ToolCall } from "../../runs/mod.ts";
import type { Paint } from "../output/style.ts";
import { type Piece, StreamedText } from "./streamed_text.ts";
import { CallsView } from "./calls_view.ts";
import { type DetailCanvas, excerpt } from "./excerpt.ts";
import { glyphsFor } from "./glyphs.ts";
import { markdownLines, MarkdownStream } from "./markdown.ts";
import { type MemberEvent, memberName, Members } from "./members.ts";
import { Paragraphs } from "./paragraphs.ts";
import { hang, wrapWords } from "./wrap.ts";

const PROMPT_LINES = { head: 5, tail: 2, rowsPerLine: 10 };

export class RunView {
  readonly #canvas: (thread?: Thread) => DetailCanvas;
  readonly #streamed = new StreamedText();
  readonly #members = new Members();
  readonly #paragraphs: Paragraphs;
  readonly #calls: CallsView;
  /** The message that is being written, and whether any line of it is out. */
  #message: { markdown: MarkdownStream; begun: boolean } | undefined;
  #endsWithError = false;

  /** With `continues`, an empty line comes before the first. */
  constructor(canvas: () => DetailCanvas, { continues }: { continues?: boolean | undefined } = {}) {
    this.#canvas = (thread) => {
      const whole = canvas();
      return thread ? { ...whole, width: whole.width - 2 } : whole;
    };
    this.#paragraphs = new Paragraphs(canvas().style, { isEmpty: !continues });
    this.#calls = new CallsView(this.#paragraphs, this.#canvas);
  }

  /** The lines that these events complete. `flush` gives the rest. */
  add(events: readonly RunEvent[]): string[] {
    for (const event of events) {
      for (const item of this.#streamed.take(event)) {
        if (item.type === "piece") this.#write(item);
        else for (const step of this.#members.take(item)) this.#show(step);
      }
    }
    return this.#paragraphs.take();
  }

  /** What may still change: the end of a message, or the calls that have no result yet. */
  preview(): string[] {
    if (!this.#message) return this.#calls.preview();
    const lines = this.#message.markdown.preview();
    if (lines.length === 0 || this.#message.begun) return lines;
    const fork = this.#paragraphs.fork();
    fork.start(undefined, lines);
    return fork.take();
  }

  /** Gives up waiting for the results of calls. */
  flushCalls(): string[] {
    this.#calls.release();
    return this.#paragraphs.take();
  }

  /** Gives up waiting for the rest of a message, too. */
  flush(): string[] {
    this.#endMessage();
    return this.flushCalls();
  }

  /** The lines that make a call the last thing on the screen, with nothing left out. */
  present(call: ToolCall): string[] {
    this.#endMessage();
    this.#calls.present(call);
    return this.#paragraphs.take();
  }

  noteAnswered(call: ToolCall): void {
    this.#calls.noteAnswered(call);
  }

  #write({ text, starts, ends }: Piece): void {
    this.#calls.release();
    this.#endsWithError = false;
    if (starts) this.#endMessage();
    this.#message ??= { markdown: new MarkdownStream(this.#canvas), begun: false };
    this.#continueMessage(this.#message.markdown.push(text));
    if (ends) this.#endMessage();
  }

  #continueMessage(lines: readonly string[]): void {
    if (!this.#message || lines.length === 0) return;
    if (this.#message.begun) this.#paragraphs.append(undefined, lines);
    else this.#paragraphs.start(undefined, lines);
    this.#message.begun = true;
  }

  #endMessage(): void {
    this.#continueMessage(this.#message?.markdown.end() ?? []);
    this.#message = undefined;
  }

  #show(event: RunEvent | MemberEvent): void {
    if (event.type === "usage" || event.type === "turn_start") return;
    this.#endMessage();
    if (event.type === "tool_call") this.#calls.called(event);
    else if (event.type === "confirmation") this.#calls.decided(event);
    else if (event.type === "tool_result") this.#calls.ended(event);
    else if (event.type !== "pause") {
      this.#calls.release();
      this.#tell(event);
    }
    this.#endsWithError = event.type === "error";
  }

  #tell(event: RunEvent | MemberEvent): void {
    const paragraphs = this.#paragraphs;
    const { thread } = event;
    const canvas = this.#canvas(thread);
    const { style } = canvas;
    const remark = (text: string, paint: Paint): string[] =>
      wrapWords([{ text: safeText(text), paint }], canvas.width);
    switch (event.type) {
      case "user_message":
        return paragraphs.start(undefined, promptLines(event.text, canvas, style.bold));
      case "outcome_defined":
        return paragraphs.start(undefined, promptLines(event.description, canvas, style.bold));
      case "asked":
        if (event.opens) paragraphs.branch = undefined;
        return paragraphs.start(thread, promptLines(event.text, canvas, style.dim));
      case "said":
        return paragraphs.start(thread, markdownLines(event.text, canvas));
      case "finished": {
        const { problem } = event;
        const name = safeLine(memberName(event.thread));
        const text = problem === undefined ? `${name} finished` : `${name} failed: ${problem}`;
        const paint = problem === undefined ? style.dim : style.red;
        const lines = hang(remark(text, paint), `${style.dim(glyphsFor(style).result)} `);
        return paragraphs.branch === name
          ? paragraphs.append(undefined, lines)
          : paragraphs.start(undefined, lines);
      }
      case "error":
        return paragraphs.start(thread, remark(`error: ${event.message || "unknown"}`, style.red));
      case "turn_end": {
        const { status } = event.ending;
        if (status === "ok" || (status === "error" && this.#endsWithError)) return;
        return paragraphs.append(undefined, remark(`(${status})`, style.dim));
      }
      default: {
        const text = recordOf(event, "")?.message;
        if (text) paragraphs.start(thread, remark(text, style.dim));
      }
    }
  }
}

function promptLines(text: string, canvas: DetailCanvas, paint: Paint): string[] {
  const { style, width } = canvas;
  const lines = safeText(text).trim().split("\n").map((text) => ({ text, paint }));
  return hang(
    excerpt(lines, { ...canvas, width: width - 2 }, PROMPT_LINES),
    `${paint(style.cyan(glyphsFor(style).pointer))} `,
  );
}
