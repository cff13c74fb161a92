// The run of a listed session: from the cache if it is finished and unchanged, else from its log.
import { timeOf } from "../api/resources/event.ts";
import type { RunContext } from "./context.ts";
import { checkedEnding, type Probe, probe } from "./log/probe.ts";
import type { RunSession } from "./log/session.ts";
import { RunState } from "./log/state.ts";
import { infoOf, type RunInfo } from "./result.ts";
import type { StatusCache } from "./status_cache.ts";

export interface ListedRun extends RunInfo {
  lastActiveAt: string | undefined;
  /** Of the event that gave it its status, or added the latest call that it waits on. */
  eventId: string | undefined;
  /** Whether its status can change only together with its session. */
  isFinal: boolean;
}

export interface ReadOptions {
  cache?: StatusCache | undefined;
  /** Whether the calls that a run waits on need their names and inputs, which costs a request. */
  withCalls?: boolean | undefined;
}

/** The harness reports a session as idle within this long of logging the turn's end. */
const SAME_MOMENT_MS = 1000;
/** The event list is taken to have caught up with a session that has been unchanged this long. */
const CAUGHT_UP_MS = 60_000;
/** A harness may still close a turn that looks lost, or whose session was archived. */
export const ABANDONED_MS = 3_600_000;

export async function readListed(
  context: RunContext,
  session: RunSession,
  { cache, withCalls = false }: ReadOptions = {},
): Promise<ListedRun> {
  const cached = await cache?.get(session);
  if (cached) {
    const ending = await checkedEnding(context, session, cached);
    const info = infoOf({ session, state: new RunState([]), ending, error: undefined });
    return { ...info, lastActiveAt: cached.at, eventId: cached.eventId, isFinal: true };
  }
  const readAt = context.api.serverTime();
  const found = await probe(context, session, { withCalls });
  const info = infoOf(found);
  const { ending, changedBy, newest } = found;
  const eventId = changedBy && (changedBy.id ?? timeOf(changedBy));
  const isFinal = isFinalAt(found, readAt);
  if (ending && isFinal) await cache?.set(session, { ...ending, reason: info.error, eventId });
  // `last_active_at` stands still during a turn, and moves when an idle sandbox is released.
  const times = [newest && timeOf(newest), info.status === "running" && session.updated_at];
  const lastActiveAt = ending?.at ?? latestOf(times) ?? session.timing.last_active_at;
  return { ...info, lastActiveAt, eventId, isFinal };
}

/** Whether the log that was read at this time holds every event that the session has had. */
function isFinalAt({ session, state, ending }: Probe, readAt: number): boolean {
  const updatedAt = Date.parse(session.updated_at ?? "");
  const loggedAt = Date.parse(state.settled?.at ?? "");
  if (Number.isNaN(loggedAt)) return ending !== undefined && readAt - updatedAt > ABANDONED_MS;
  return updatedAt - loggedAt <= SAME_MOMENT_MS || readAt - updatedAt > CAUGHT_UP_MS;
}

export function latestOf(times: readonly (string | false | undefined)[]): string | undefined {
  return times.flatMap((time) => time || []).sort((a, b) => Date.parse(b) - Date.parse(a))[0];
}
