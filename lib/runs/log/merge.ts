// One ordered log out of two sources. A stream connection and a read of the list each carry an
// unbroken stretch of the log, but from an unknown place. Once one of them has carried an event that
// is known already, whatever follows it is next.
import {
  isFromClient,
  opensTurn,
  readEvent,
  readPreviewFrame,
  type SessionEvent,
} from "../../api/resources/event.ts";
import type { Frame } from "../../api/sse.ts";
import { OrkError } from "../../base/errors.ts";
import { isObject, type JsonObject, NestingError, tryParseJson } from "../../base/json.ts";
import type { RunEvent } from "./events.ts";
import { type EventKey, SeenEvents } from "./seen.ts";
import { LIFECYCLE_TYPES } from "./state.ts";

export type LogEntry = SessionEvent | RunEvent<"preview" | "unparsed">;

type StreamItem =
  | { event: SessionEvent; position: string | undefined }
  | { messageId: string; text: string | undefined };

/** How far the list is taken to trail the log, at most. */
export const LIST_LAG_MS = 1500;
/** Older ones are dropped, and come from the list. */
const MOST_HELD = 500;

/** A source's place in the log. It is lost when the events around it have been forgotten. */
class Place {
  generation: number | undefined;
}

export class LogMerger {
  /** The `from_cursor` for a new connection. The engine replays that event too. */
  cursor = "0";
  /** How many events the stream has added. */
  streamed = 0;
  /** Whether each event is one that a stream can be joined at. */
  readonly #seen = new SeenEvents<boolean>();
  #stream = new Place();
  /** What the stream has carried since its place was unknown. */
  #held: StreamItem[] = [];
  /** Messages whose previews have begun, with the connection that carries them from the start. */
  readonly #previews = new Map<string, Place>();
  /** Payloads with no id, with the connection that first carried them. */
  readonly #nameless = new Map<string, Place>();
  /**
   * The list has a client's event at once, even while the harness's before it are still missing.
   * So it waits here, with the time it was first listed, for one of the harness's to follow it.
   */
  readonly #unplaced = new Map<string | undefined, number>();
  #isNewSession: boolean;

  /** A new session's log is known to start with its first message. */
  constructor({ isNewSession }: { isNewSession: boolean }) {
    this.#isNewSession = isNewSession;
  }

  /** Whether the stream's events are being let through. */
  get streamJoined(): boolean {
    return this.#stream.generation === this.#seen.generation;
  }

  /** Whether the stream has events that wait for the list to catch up. */
  get holdsEvents(): boolean {
    return this.#held.some((item) => "event" in item);
  }

  /** Whether the list has events that have not been let through yet. */
  get hasUnplaced(): boolean {
    return this.#unplaced.size > 0;
  }

  has(event: EventKey): boolean {
    return this.#seen.get(event) !== undefined;
  }

  /** The index of the latest of these events before which nothing is missing, or -1. */
  resumePointIn(events: readonly SessionEvent[]): number {
    return events.findLastIndex((event) => this.#seen.get(event));
  }

  /** Takes all up to this event as past. */
  startAfter(event: SessionEvent): void {
    this.#remember(event, { joinable: true, position: event.seq });
  }

  /** A function that takes the pages of one read of the list, oldest first, and gives what is new. */
  listReader(now: number): (events: readonly SessionEvent[]) => LogEntry[] {
    const place = new Place();
    if (this.#seen.isEmpty) place.generation = this.#seen.generation;
    const unplaced: SessionEvent[] = [];
    return (events) => {
      const entries: LogEntry[] = [];
      for (const event of events) {
        if (event.id === undefined) {
          throw new OrkError("cannot follow the run: the server lists events that have no id");
        }
        if (!this.has(event) && place.generation !== this.#seen.generation) continue;
        const mayFollowGap = isFromClient(event) && !this.#seen.isEmpty && !this.has(event);
        unplaced.push(event);
        if (mayFollowGap && this.#isFresh(event, now)) continue;
        for (const next of unplaced.splice(0).filter((next) => !this.has(next))) {
          const joinable = !mayFollowGap;
          this.#remember(next, { joinable, position: joinable ? next.seq : undefined });
          entries.push(next);
        }
        place.generation = this.#seen.generation;
      }
      const held = this.#held;
      this.#held = [];
      for (const item of held) this.#take(item, entries);
      return entries;
    };
  }

  /** The next frames will be those of a new connection. */
  disconnect(): void {
    this.#stream = new Place();
    this.#held = [];
  }

  /** What is new in the next frames of the current connection. */
  fromStream(frames: readonly Frame[]): LogEntry[] {
    const entries: LogEntry[] = [];
    for (const { id: position, event: name, data } of frames) {
      const payload = data ? parsePayload(data) : { type: name };
      if (typeof payload === "string") {
        this.#takeNameless(payload, { type: "unparsed", text: payload }, entries);
        continue;
      }
      payload.type ??= name;
      if (payload.type === "event_start" || payload.type === "event_delta") {
        const { event, event_id, delta } = readPreviewFrame(payload);
        const messageId = event_id ?? event.id;
        const text = payload.type === "event_delta" ? delta.content.text ?? "" : undefined;
        if (messageId) this.#take({ messageId, text }, entries);
        continue;
      }
      const event = readEvent(payload);
      if (event?.id !== undefined) this.#take({ event, position }, entries);
      // It cannot be told from its twin in the list, so it must not count towards a status.
      else if (event && !LIFECYCLE_TYPES.includes(event.type)) {
        this.#takeNameless(data ?? event.type, event, entries);
      }
    }
    return entries;
  }

  #take(item: StreamItem, entries: LogEntry[]): void {
    if ("event" in item) {
      const { event, position } = item;
      const joinable = this.#seen.get(event);
      const startsLog = this.#isNewSession && opensTurn(event);
      if (joinable || startsLog) {
        this.#stream.generation = this.#seen.generation;
        if (this.#held.length > 0) this.#held = [];
      }
      if (this.streamJoined) {
        if (joinable !== undefined) return;
        this.#remember(event, { joinable: true, position });
        this.#stream.generation = this.#seen.generation;
        this.streamed++;
        return void entries.push(event);
      }
    } else if (this.streamJoined) return this.#takePreview(item, entries);
    if (this.#held.push(item) > 2 * MOST_HELD) this.#held = this.#held.slice(-MOST_HELD);
  }

  #takePreview(
    { messageId, text }: { messageId: string; text: string | undefined },
    entries: LogEntry[],
  ): void {
    if (text === undefined) {
      const isNew = !this.#previews.has(messageId) &&
        !this.has({ type: "agent.message", id: messageId });
      if (isNew) this.#previews.set(messageId, this.#stream);
    } else if (text && this.#previews.get(messageId) === this.#stream) {
      entries.push({ type: "preview", messageId, text });
    }
  }

  #takeNameless(payload: string, entry: LogEntry, entries: LogEntry[]): void {
    if ((this.#nameless.get(payload) ?? this.#stream) !== this.#stream) return;
    if (this.#nameless.size > MOST_HELD) this.#nameless.clear();
    this.#nameless.set(payload, this.#stream);
    entries.push(entry);
  }

  #isFresh(event: SessionEvent, now: number): boolean {
    const firstListed = this.#unplaced.get(event.id) ?? now;
    this.#unplaced.set(event.id, firstListed);
    return now - firstListed < LIST_LAG_MS;
  }

  #remember(
    event: SessionEvent,
    { joinable, position }: { joinable: boolean; position: string | undefined },
  ): void {
    this.#seen.add(event, joinable);
    if (isFromClient(event)) this.#unplaced.delete(event.id);
    this.#isNewSession = false;
    if (position !== undefined && /^\d+$/.test(position)) this.cursor = position;
    if (event.type === "agent.message") this.#previews.delete(event.id ?? "");
  }
}

/** The payload's object, or text to show in its place. */
function parsePayload(data: string): JsonObject | string {
  try {
    const payload = tryParseJson(data);
    return isObject(payload) ? payload : data;
  } catch (error) {
    if (error instanceof NestingError) return `left out an event that is ${error.message}`;
    throw error;
  }
}
