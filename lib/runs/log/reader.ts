// A position in one run's log, which is kept from one following to the next.
import { EVENT_TYPES, type SessionEvent } from "../../api/resources/event.ts";
import type { RunContext } from "../context.ts";
import type { RunEvent } from "./events.ts";
import { type LogEntry, LogMerger } from "./merge.ts";
import { logEnd, logPages } from "./pages.ts";
import { latestTurns, type Probe, probe } from "./probe.ts";
import { fetchSession, type RunSession } from "./session.ts";
import type { Ending } from "./state.ts";
import { Timeline } from "./timeline.ts";

/** Holds the whole log of most runs, which then need no stream. */
const FIRST_PAGE = 100;

export class LogReader {
  readonly id: string;
  readonly merger: LogMerger;
  readonly timeline: Timeline;
  /** Events that were read before the following began. */
  readonly backlog: RunEvent[] = [];
  /** Until this event has gone by, the log is a replay, and no end or pause in it is the run's. */
  watermark: SessionEvent | undefined;
  /** An end that the session shows and the log does not. It holds if no event comes after it. */
  unloggedEnding: Ending | undefined;

  constructor({ id, agent }: RunSession, { isNewSession = false, showAll = false }) {
    this.id = id;
    this.merger = new LogMerger({ isNewSession });
    this.timeline = new Timeline(agent.tools, { showAll });
  }

  /** At the first event, with the session and how the run has ended, if it has. */
  static async fromStart(
    context: RunContext,
    id: string,
  ): Promise<{ log: LogReader } & Pick<Probe, "session" | "ending" | "newest">> {
    const pages = logPages(context, { id, types: EVENT_TYPES, limit: FIRST_PAGE });
    const [found, read] = await Promise.allSettled([fetchSession(context, id), pages.next()]);
    if (found.status === "rejected") throw found.reason;
    if (read.status === "rejected") throw read.reason;
    const session = found.value;
    const log = new LogReader(session, { showAll: true });
    const { events = [], more = false } = read.value.done ? {} : read.value.value;
    log.#take(log.merger.listReader(context.clock.now())(events));
    if (!more && log.timeline.ending && !log.merger.hasUnplaced) {
      return { log, session, ending: log.timeline.ending, newest: events.at(-1) };
    }
    const { newest, ending, state } = await probe(context, session);
    log.#replayUpTo(newest);
    if (!state.settled) log.unloggedEnding = ending;
    return { log, session, ending, newest };
  }

  /** At the end. With `rejoin`, a turn that is under way is shown from its start. */
  static async fromEnd(
    context: RunContext,
    { session, ending, newest }: Probe,
    { rejoin }: { rejoin: boolean },
  ): Promise<LogReader> {
    const showAll = rejoin && !ending && newest !== undefined;
    const log = new LogReader(session, { isNewSession: !newest, showAll });
    if (ending && newest) log.merger.startAfter(newest);
    else if (newest) {
      // The next message will queue behind these turns, and their calls may need answers.
      const read = log.merger.listReader(context.clock.now());
      for await (const events of latestTurns(context, { id: log.id, types: EVENT_TYPES })) {
        log.#take(read(events));
      }
    }
    if (showAll) log.#replayUpTo(newest);
    return log;
  }

  /** Whether the list has such an event after those that have been read. */
  async hasNew(context: RunContext, isWanted: (event: SessionEvent) => boolean): Promise<boolean> {
    const { id, merger } = this;
    const pages = logEnd(context, { id, types: EVENT_TYPES }, (last) => merger.resumePointIn(last));
    let found = false;
    for await (const events of pages) {
      const known = merger.resumePointIn(events);
      found = (found && known < 0) ||
        events.slice(known + 1).some((event) => !merger.has(event) && isWanted(event));
    }
    return found;
  }

  #replayUpTo(newest: SessionEvent | undefined): void {
    if (newest && !this.merger.has(newest)) this.watermark = newest;
  }

  #take(entries: readonly LogEntry[]): void {
    for (const entry of entries) this.timeline.add(entry, this.backlog);
  }
}
