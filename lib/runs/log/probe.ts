// A run's status, from as little of its log as decides it.
import {
  EVENT_TYPES,
  type EventType,
  opensTurn,
  type SessionEvent,
} from "../../api/resources/event.ts";
import type { RunContext } from "../context.ts";
import { budgetsOf, unloggedRefusal } from "../cost/budget.ts";
import { errorMessageOf } from "./events.ts";
import { logEnd } from "./pages.ts";
import { LIST_LAG_MS } from "./merge.ts";
import { type Ending, isRetrying, LIFECYCLE_TYPES, RunState } from "./state.ts";
import { fetchSession, hasEnded, type RunSession, unloggedEnding } from "./session.ts";

export interface Probe {
  session: RunSession;
  state: RunState;
  /** Unset while the run is under way. */
  ending: Ending | undefined;
  /** The last error that the latest turn logged. */
  error: string | undefined;
  /** The last event that `state` has taken in. */
  newest: SessionEvent | undefined;
  /** The event that gave the run its status, or added the latest call that it waits on. */
  changedBy: SessionEvent | undefined;
  /** Whether a message has yet to be picked up. */
  queued: boolean;
}

/** Metadata that says why a run is no success whatever its log shows, such as a denied tool that ran. */
export const ERROR_KEY = "ork_error";

/** Enough for the whole of nearly every log. */
const PROBE_PAGE = 50;

/** The log from a point at which no turn was open. */
export function latestTurns(
  context: RunContext,
  { id, types }: { id: string; types: readonly EventType[] },
): AsyncGenerator<SessionEvent[]> {
  return logEnd(context, { id, types, limit: PROBE_PAGE }, (events) => {
    // A message after anything but a turn's end may be queued behind that turn.
    const lifecycle = events.filter(({ type }) => LIFECYCLE_TYPES.includes(type));
    const first = lifecycle.find((event, index) =>
      opensTurn(event) && endsTurn(lifecycle[index - 1])
    );
    return first ? events.indexOf(first) : -1;
  });
}

function endsTurn(event: SessionEvent | undefined): boolean {
  if (event?.type === "agent.turn_completed") return true;
  return event?.type === "session.status_idle" && event.stop_reason.type !== "requires_action";
}

/** With `withCalls`, the pending calls have their names and inputs. */
export async function probe(
  context: RunContext,
  session: RunSession,
  { withCalls = false } = {},
): Promise<Probe> {
  const [brief, mayHaveBudget] = await Promise.all([
    fold(context, session, LIFECYCLE_TYPES),
    budgetsOf(context, session).then(({ length }) => length > 0, () => true),
  ]);
  const { needsWholeLog, pending } = brief.state;
  // Only a tool's result shows that a budget refused it.
  const needsMore = needsWholeLog || (withCalls && pending.length > 0) ||
    (mayHaveBudget && brief.ending?.status === "ok");
  const found = needsMore ? await fold(context, session, EVENT_TYPES) : brief;
  return { ...found, ending: await checkedEnding(context, session, found.ending) };
}

export async function probeById(
  context: RunContext,
  id: string,
  options?: { withCalls: boolean },
): Promise<Probe> {
  return await probe(context, await fetchSession(context, id), options);
}

/** `probeById`, but it gives the list a moment to show the end of a turn that the session has. */
export async function probeAtRest(
  context: RunContext,
  id: string,
  options?: { withCalls: boolean },
): Promise<Probe> {
  for (let waitedMs = 0;; waitedMs += LIST_LAG_MS / 3) {
    const found = await probeById(context, id, options);
    const { session, state, ending, newest } = found;
    const listTrails = hasEnded(session)
      ? !session.archived_at && !state.settled
      : session.status === "idle" && newest && !ending && state.pending.length === 0;
    if (!listTrails || waitedMs >= LIST_LAG_MS) return found;
    await context.clock.sleep(LIST_LAG_MS / 3, context.signal);
  }
}

async function fold(
  context: RunContext,
  session: RunSession,
  types: readonly EventType[],
): Promise<Probe> {
  const state = new RunState(session.agent.tools);
  let newest: SessionEvent | undefined;
  let changedBy: SessionEvent | undefined;
  let queued = false;
  let error: string | undefined;
  for await (const events of latestTurns(context, { id: session.id, types })) {
    for (const event of events) {
      if (opensTurn(event) && state.open === 0) error = undefined;
      const [wasOpen, waited] = [state.open > 0, state.pending.length];
      state.apply(event);
      const waits = state.pending.length;
      if (wasOpen !== state.open > 0 || waits > waited || (waited && !waits)) changedBy = event;
      const isError = event.type === "session.error" || event.type === "agent.error";
      if (isError && !isRetrying(event)) error = errorMessageOf(event) ?? error;
      if (opensTurn(event)) queued = event.processed_at === null;
      newest = event;
    }
  }
  return {
    session,
    state,
    newest,
    changedBy,
    queued,
    error,
    ending: endingOf(context, { session, state, queued }),
  };
}

/** How the run has ended by its log and its session, if it has. */
export function endingOf(
  { api }: RunContext,
  { session, state, queued }: Pick<Probe, "session" | "state" | "queued">,
): Ending | undefined {
  const { settled } = state;
  if (settled?.at) return settled;
  const unlogged = unloggedEnding(state, { session, queued, now: api.serverTime() });
  return settled
    ? { ...settled, ...unlogged, at: unlogged?.at ?? session.timing.last_active_at }
    : unlogged;
}

/** The ending, as an error if the session shows a failure that its log does not. */
export async function checkedEnding<Given extends Ending | undefined>(
  context: RunContext,
  session: RunSession,
  ending: Given,
): Promise<Given> {
  const reason = ending && (session.metadata[ERROR_KEY] ??
    (ending.status === "ok" ? await unloggedRefusal(context, session) : undefined));
  return reason ? { ...ending, status: "error", reason } : ending;
}
