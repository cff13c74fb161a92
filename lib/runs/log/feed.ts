// Keeping up with a log. The list is the truth and is read whenever the stream is quiet, so the
// stream only makes events arrive sooner.
import { HttpError } from "../../api/errors.ts";
import { streamRequest } from "../../api/events.ts";
import { EVENT_TYPES } from "../../api/resources/event.ts";
import { isRetryable } from "../../api/retry.ts";
import { openEventStream, STREAM_SILENCE_MS } from "../../api/sse.ts";
import { OrkError } from "../../base/errors.ts";
import { abortable } from "../../system/clock.ts";
import type { RunContext } from "../context.ts";
import { logEnd } from "./pages.ts";
import type { LogEntry, LogMerger } from "./merge.ts";

export interface FeedOptions {
  id: string;
  merger: LogMerger;
  /** Whether to ask for messages piece by piece. */
  previews: boolean;
  /** Gets each entry once, in order. Awaiting it keeps a slow reader from filling memory. */
  take(entries: LogEntry[]): Promise<void>;
  /** Called when the stream is quiet and the list has nothing new either. */
  onQuiet(): Promise<void>;
  /** Called now and then while the engine cannot be reached. */
  onOutage(problem: string): Promise<void>;
}

const FIRST_RECONNECT_MS = 500;
const LONGEST_RECONNECT_MS = 5000;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** How long the list waits while the stream is known to hold events that only it can place. */
const CATCH_UP_MS = 100;
const FIRST_POLL_MS = 400;
const POLL_GROWTH = 1.5;
/** A proxy may hold back a stream's end, so this bounds how late the end of a turn is seen. */
const LONGEST_POLL_MS = 4000;
/** Heartbeats show that nothing is held back. */
const LONGEST_POLL_WITH_HEARTBEATS_MS = 20_000;
const POLL_PAGE = 20;

export class Feed {
  readonly #context: RunContext & { signal: AbortSignal };
  readonly #options: FeedOptions;
  #pollMs = FIRST_POLL_MS;
  #hasHeartbeats = false;
  /** Reads in a row that failed. */
  #listFailures = 0;
  /** Set when the stream has carried something since the last wait for it to fall quiet. */
  #streamActive = false;
  #wake = (): void => {};
  #delivery: Promise<void> = Promise.resolve();

  constructor(context: RunContext & { signal: AbortSignal }, options: FeedOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** Goes on until the context's signal aborts, or an error that is not retryable is thrown. */
  async run(): Promise<void> {
    this.#options.merger.disconnect();
    await Promise.all([this.#keepStreaming(), this.#keepListing()]);
  }

  async #keepStreaming(): Promise<void> {
    const { clock, signal } = this.#context;
    for (let failures = 0;; failures++) {
      let problem = "the server closed the stream";
      const streamed = this.#options.merger.streamed;
      try {
        await this.#listen();
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof OrkError) || error.kind === "auth") throw error;
        this.#options.merger.disconnect();
        // A server without a usable stream can still be followed by its list.
        if (!isRetryable(error)) return this.#wake();
        problem = error.message;
        await this.#obeyRetryAfter(error);
      }
      this.#options.merger.disconnect();
      if (this.#hasHeartbeats || this.#options.merger.streamed > streamed) failures = 0;
      this.#hasHeartbeats = false;
      if (this.#pollMs > LONGEST_POLL_MS) this.#wake();
      // One drop is routine. After that, say so about twice a minute.
      if (failures % 6 === 1) await this.#options.onOutage(problem);
      const delayMs = Math.min(FIRST_RECONNECT_MS * 2 ** failures, LONGEST_RECONNECT_MS);
      await clock.sleep(delayMs * (0.75 + Math.random() / 4), signal);
    }
  }

  async #listen(): Promise<void> {
    const { api, signal } = this.#context;
    const { id, merger, previews } = this.#options;
    const batches = await openEventStream(api, {
      ...streamRequest(id, {
        fromCursor: merger.cursor,
        deltas: previews ? ["agent.message"] : undefined,
      }),
      action: `follow run ${id}`,
      beta: true,
      once: true,
      timeoutMs: STREAM_SILENCE_MS,
      signal,
    });
    for await (const frames of batches) {
      signal.throwIfAborted();
      const wasHolding = merger.holdsEvents;
      const entries = merger.fromStream(frames);
      if (frames.length === 0) this.#hasHeartbeats = merger.streamJoined;
      if (entries.length > 0) {
        this.#streamActive = merger.streamJoined;
        await this.#deliver(entries);
      }
      if (merger.holdsEvents && !wasHolding) this.#wake();
      // The engine is about to close a stream whose reader fell behind.
      if (frames.some(({ event }) => event === "drop")) return;
    }
  }

  async #keepListing(): Promise<void> {
    const { merger, onQuiet, onOutage } = this.#options;
    while (true) {
      await this.#untilQuiet();
      try {
        const found = await this.#readList();
        if (found) this.#hasHeartbeats = false;
        else if (!merger.hasUnplaced) await onQuiet();
        this.#listFailures = 0;
        const longestMs = this.#hasHeartbeats ? LONGEST_POLL_WITH_HEARTBEATS_MS : LONGEST_POLL_MS;
        this.#pollMs = !found && !merger.hasUnplaced
          ? Math.min(this.#pollMs * POLL_GROWTH, longestMs)
          : merger.holdsEvents
          ? CATCH_UP_MS
          : FIRST_POLL_MS;
      } catch (error) {
        this.#context.signal.throwIfAborted();
        // A list that is broken for good is missed only once the stream cannot do without it.
        const bearable = error instanceof OrkError && error.kind === "failure" &&
          merger.streamJoined;
        if (!isRetryable(error) && !bearable) throw error;
        if (this.#listFailures++ % 6 === 2) await onOutage(error.message);
        this.#pollMs = Math.min(this.#pollMs * 2, LONGEST_POLL_MS);
        await this.#obeyRetryAfter(error);
      }
    }
  }

  async #untilQuiet(): Promise<void> {
    const { clock, signal } = this.#context;
    while (true) {
      this.#streamActive = false;
      const woken = Promise.withResolvers<boolean>();
      const cancel = clock.after(this.#pollMs, () => woken.resolve(false));
      this.#wake = () => woken.resolve(true);
      const early = await abortable(woken.promise, signal).finally(cancel);
      if (early) return void (this.#pollMs = CATCH_UP_MS);
      // A reader that is slow to take events is no sign that the stream is.
      await abortable(this.#delivery, signal);
      if (!this.#streamActive) return;
      if (!this.#hasHeartbeats) this.#pollMs = 2 * FIRST_POLL_MS;
    }
  }

  /** Whether the list had anything new. */
  async #readList(): Promise<boolean> {
    const { id, merger } = this.#options;
    const { streamed } = merger;
    const read = merger.listReader(this.#context.clock.now());
    const pages = logEnd(
      this.#context,
      { id, types: EVENT_TYPES, limit: POLL_PAGE },
      (events) => merger.resumePointIn(events),
    );
    let found = false;
    for await (const events of pages) {
      this.#context.signal.throwIfAborted();
      const entries = read(events);
      found ||= entries.length > 0;
      if (entries.length > 0) await this.#deliver(entries);
      // The stream has overtaken this read.
      else if (merger.streamed > streamed) return true;
    }
    return found;
  }

  #deliver(entries: LogEntry[]): Promise<void> {
    return this.#delivery = this.#options.take(entries);
  }

  async #obeyRetryAfter(error: unknown): Promise<void> {
    const { clock, signal } = this.#context;
    if (!(error instanceof HttpError) || !error.retryAfterMs) return;
    await clock.sleep(Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS), signal);
  }
}
