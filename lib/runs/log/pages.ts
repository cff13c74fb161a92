// Reading a log from the event list.
import type { ApiRequest } from "../../api/client.ts";
import { eventListRequest, EVENTS_PER_PAGE } from "../../api/events.ts";
import { hasMore, pages, rowsIn } from "../../api/paging.ts";
import {
  type EventType,
  opensTurn,
  readEvent,
  type SessionEvent,
  timeOf,
} from "../../api/resources/event.ts";
import type { RunContext } from "../context.ts";

export interface LogQuery {
  id: string;
  types: readonly EventType[];
  /** Events to a page. */
  limit?: number;
  retryIf?: ApiRequest["retryIf"];
}

export interface LogPage {
  events: SessionEvent[];
  more: boolean;
}

/** The log's pages, oldest first unless `order` says otherwise. */
export async function* logPages(
  { api, signal }: RunContext,
  query: LogQuery & { order?: "asc" | "desc" },
): AsyncGenerator<LogPage> {
  const { id, types, retryIf } = query;
  const request = { ...eventListRequest(id, { ...query, signal }), ...retryIf && { retryIf } };
  for await (const page of pages(api, request)) {
    // A server may ignore `types`.
    const events = rowsIn(page).flatMap((row) => readEvent(row) ?? [])
      .filter(({ type }) => types.includes(type));
    yield { events, more: hasMore(page) };
  }
}

/** Further back than this, the log is read from its start, a page at a time. */
const MOST_EVENTS_HELD = 500;

/**
 * The end of the log, oldest first, from at least as far back as `startIn` wants. `startIn` gets
 * the newest events, and gives the index of the first one that is needed, or -1 for more.
 */
export async function* logEnd(
  context: RunContext,
  query: LogQuery,
  startIn: (events: readonly SessionEvent[]) => number,
): AsyncGenerator<SessionEvent[]> {
  let newest: SessionEvent[] = [];
  for await (const { events, more } of logPages(context, { ...query, order: "desc" })) {
    if (newest.length === 0 && mayBeOldestFirst(events, more)) break;
    newest = [...events.toReversed(), ...newest];
    const start = more ? startIn(newest) : 0;
    if (start >= 0) return yield newest.slice(start);
    if (newest.length > MOST_EVENTS_HELD) break;
  }
  for await (const { events } of logPages(context, { ...query, limit: EVENTS_PER_PAGE })) {
    yield events;
  }
}

// Some servers ignore `order`. Reading from the start is right either way, so a suspicion is enough.
function mayBeOldestFirst(events: readonly SessionEvent[], more: boolean): boolean {
  const [first, last] = [events[0], events.at(-1)];
  if (!first || !last || first === last) return more;
  const [firstTime, lastTime] = [first, last].map((event) => Date.parse(timeOf(event) ?? ""));
  const span = (firstTime ?? NaN) - (lastTime ?? NaN);
  // A log starts with a message, whose time may be the later one at which it was picked up.
  return span < 0 || (opensTurn(first) && !(span > 0 && first.produced_at));
}
