import type { RunEvent } from "../../runs/mod.ts";

const MOST_PIECES = 500;

export interface Piece {
  type: "piece";
  text: string;
  /** Whether it begins a line of its own, and whether it completes its message. */
  starts: boolean;
  ends: boolean;
}

/** Joins the previews and the messages of the agent itself into text that never repeats. */
export class StreamedText {
  /** What has been given out of each message that is not complete yet. */
  readonly #shown = new Map<string, { joined: string; pieces: string[] }>();
  /** The previews of these are passed over, since another message had the line when they began. */
  readonly #skipped = new Set<string>();
  /** The message that has the line, and whole ones that wait for it. */
  #current: string | undefined;
  #waiting: RunEvent<"message">[] = [];

  /** The event as it is to be shown: the agent's own text as pieces, and all else unchanged. */
  take(event: RunEvent): (Piece | RunEvent)[] {
    if (event.type === "preview") return this.#preview(event);
    const isOwnMessage = event.type === "message" && !event.thread;
    if (isOwnMessage && this.#current !== undefined && event.messageId !== this.#current) {
      this.#waiting.push(event);
      return [];
    }
    if (event.type === "usage") return [event];
    const first = isOwnMessage ? [this.#complete(event)] : [];
    this.#current = undefined;
    const released = this.#waiting.splice(0).map((message) => this.#complete(message));
    if (event.type === "turn_end") {
      this.#shown.clear();
      this.#skipped.clear();
    }
    return [...first, ...released, ...isOwnMessage ? [] : [event]];
  }

  #preview({ messageId, text }: RunEvent<"preview">): Piece[] {
    if ((this.#current ?? messageId) !== messageId) this.#skipped.add(messageId);
    if (this.#skipped.has(messageId)) return [];
    const starts = this.#current === undefined;
    this.#current = messageId;
    const shown = this.#shown.get(messageId) ?? { joined: "", pieces: [] };
    this.#shown.set(messageId, shown);
    // Thousands of tiny strings take several times the memory of their text.
    if (shown.pieces.push(text) > MOST_PIECES) shown.joined += shown.pieces.splice(0).join("");
    return [{ type: "piece", text, starts, ends: false }];
  }

  #complete({ messageId = "", text }: RunEvent<"message">): Piece {
    const shown = this.#shown.get(messageId);
    const rest = restOf(text, shown ? shown.joined + shown.pieces.join("") : "");
    this.#shown.delete(messageId);
    this.#skipped.delete(messageId);
    // A message that differs from its preview is shown again in full.
    const starts = rest === undefined || messageId !== this.#current;
    return { type: "piece", text: rest ?? text, starts, ends: true };
  }
}

/** What follows `shown` in `text`, which has a line break between its blocks that previews lack. */
function restOf(text: string, shown: string): string | undefined {
  if (text.startsWith(shown)) return text.slice(shown.length);
  let index = 0;
  for (let matched = 0; matched < shown.length; index++) {
    if (text[index] === shown[matched]) matched++;
    else if (text[index] !== "\n") return undefined;
  }
  return text.slice(index);
}
