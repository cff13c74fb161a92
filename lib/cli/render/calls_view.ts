// The tool calls of a transcript. A call is held back until its result comes, so that calls made
// at once each stand above their own, and one that needs approval is printed only once, and whole.
import type { RunEvent, Thread, ToolCall } from "../../runs/mod.ts";
import { fit } from "../output/width.ts";
import type { DetailCanvas } from "./excerpt.ts";
import { glyphsFor } from "./glyphs.ts";
import type { Paragraphs } from "./paragraphs.ts";
import { callLines, resultLines } from "./tool.ts";
import { callTitle } from "./tool_form.ts";

interface HeldCall {
  event: RunEvent<"tool_call">;
  /** The line that says whether it was approved, once there is one. */
  decision: string[];
  /** Kept because the preview is drawn at every tick, and an input can be large. */
  drawn?: { width: number; lines: string[] };
}

export class CallsView {
  readonly #paragraphs: Paragraphs;
  readonly #canvas: (thread?: Thread) => DetailCanvas;
  /** These three go by the id of the call. */
  readonly #held = new Map<string | undefined, HeldCall>();
  readonly #answeredHere = new Set<string | undefined>();
  readonly #denied = new Set<string | undefined>();

  constructor(paragraphs: Paragraphs, canvas: (thread?: Thread) => DetailCanvas) {
    this.#paragraphs = paragraphs;
    this.#canvas = canvas;
  }

  called(event: RunEvent<"tool_call">): void {
    // A server that gives its calls no ids must not lose all but the last.
    this.#print(event.call.id);
    this.#held.set(event.call.id, { event, decision: [] });
  }

  decided(event: RunEvent<"confirmation">): void {
    const { callId, allowed } = event;
    if (!allowed) this.#denied.add(callId);
    if (this.#answeredHere.delete(callId)) return;
    const { style } = this.#canvas();
    const decision = [`  ${allowed ? style.dim("approved") : style.red("denied")}`];
    const held = this.#held.get(callId);
    if (held) held.decision = decision;
    else this.#under(event, decision);
  }

  ended(event: RunEvent<"tool_result">): void {
    const { callId, output, isError, thread } = event;
    // The engine reports a refusal as the tool's error, but nothing has gone wrong.
    const refused = this.#denied.delete(callId);
    this.#print(callId);
    this.#under(event, resultLines({ output, isError: isError && !refused }, this.#canvas(thread)));
  }

  /** Makes a call the last thing in the transcript, with nothing left out. */
  present(call: ToolCall): void {
    const paragraphs = this.#paragraphs;
    const canvas = this.#canvas();
    const whole = callLines(call, { ...canvas, full: true });
    const thread = this.#held.get(call.id)?.event.thread;
    this.#held.delete(call.id);
    if (thread) paragraphs.start(thread, callLines(call, { ...this.#canvas(thread), full: true }));
    else if (paragraphs.call !== call.id || String(whole) !== String(callLines(call, canvas))) {
      paragraphs.start(undefined, whole);
    }
    paragraphs.call = call.id;
  }

  /** The user has answered a call here, and the question's own line says how. */
  noteAnswered({ id }: ToolCall): void {
    this.#answeredHere.add(id);
  }

  /** The calls that are held back, as they would be printed now. */
  preview(): string[] {
    const fork = this.#paragraphs.fork();
    for (const held of this.#held.values()) fork.start(held.event.thread, this.#linesOf(held));
    return fork.take();
  }

  /** Prints the calls that are held back. */
  release(): void {
    for (const id of this.#held.keys()) this.#print(id);
  }

  #print(id: string | undefined): void {
    const held = this.#held.get(id);
    if (!held) return;
    this.#held.delete(id);
    this.#paragraphs.start(held.event.thread, this.#linesOf(held));
    this.#paragraphs.call = id;
  }

  #linesOf(held: HeldCall): string[] {
    const canvas = this.#canvas(held.event.thread);
    if (held.drawn?.width !== canvas.width) {
      held.drawn = { width: canvas.width, lines: callLines(held.event.call, canvas) };
    }
    return [...held.drawn.lines, ...held.decision];
  }

  /** Adds lines to a call's own, and names it again if something else has come between. */
  #under(
    { callId, call, thread }: RunEvent<"tool_result" | "confirmation">,
    lines: readonly string[],
  ): void {
    const paragraphs = this.#paragraphs;
    if (callId === undefined || callId !== paragraphs.call) {
      // Its call is unknown, and may be one that is held back.
      if (!call) this.release();
      const { width, style } = this.#canvas(thread);
      const title = call ? callTitle(call) : "an earlier tool call";
      paragraphs.start(thread, [style.dim(fit(title, width, glyphsFor(style).cut))]);
    }
    paragraphs.append(thread, lines);
    paragraphs.call = callId;
  }
}
