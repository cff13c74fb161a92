// Listing runs. A session does not say how its turn ended, so most rows cost a request.
import pLimit from "p-limit";
import { SESSIONS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { hasMore, LARGEST_PAGE, pages, rowsIn } from "../api/paging.ts";
import { createdWithin, isWithin, type Period } from "../api/period.ts";
import { OrkError, SilentExit } from "../base/errors.ts";
import type { RunContext } from "./context.ts";
import { listGuardrails } from "./guardrails.ts";
import { probe } from "./log/probe.ts";
import { TURN_STATUSES } from "./log/state.ts";
import { hasEnded, hasStarted, type RunSession, sessionOf } from "./log/session.ts";
import { turnStatusOf } from "./records.ts";
import { infoOf, type RunInfo } from "./result.ts";

/** `waiting` is the part of `running` that is paused. */
export const STATUS_FILTERS = [...TURN_STATUSES, "waiting"] as const;

export interface SessionFilter {
  agentId?: string | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
  /** When the session was made. */
  period?: Period | undefined;
  /** Leaves out those that take no more messages. */
  liveOnly?: boolean | undefined;
}

export interface RunFilter extends SessionFilter {
  status?: typeof STATUS_FILTERS[number] | undefined;
  limit: number;
}

export interface SessionPage {
  sessions: RunSession[];
  more: boolean;
}

export interface RunPage {
  runs: RunInfo[];
  /** The runs whose status could not be read. */
  failures: { id: string; error: OrkError }[];
  /** Whether there are further sessions. */
  more: boolean;
}

/** Sessions, newest first, archived ones included. */
export async function* sessionPages(
  { api, signal }: RunContext,
  { pageSize = LARGEST_PAGE, ...filter }: SessionFilter & { pageSize?: number },
): AsyncGenerator<SessionPage> {
  const { agentId, metadata = {}, period } = filter;
  const pairs = Object.entries(metadata);
  const query = {
    include_archived: true,
    agent_id: agentId,
    ...Object.fromEntries(pairs.map(([key, value]) => [`metadata_${key}`, value])),
    ...period && createdWithin(period),
    limit: pageSize,
  };
  const request = { path: SESSIONS.path(), query, beta: true, action: "list runs", signal };
  for await (const page of pages(api, request)) {
    // A server may ignore a filter, and what is listed here may be continued or deleted.
    const sessions = rowsIn(page).map((row) => sessionOf(row, "")).filter((session) =>
      isWantedSession(session, filter)
    );
    yield { sessions, more: hasMore(page) };
  }
}

export function isWantedSession(
  session: RunSession,
  { agentId, metadata = {}, period, liveOnly }: SessionFilter,
): boolean {
  return session.id !== "" && !(liveOnly && hasEnded(session)) &&
    Object.entries(metadata).every(([key, value]) => session.metadata[key] === value) &&
    (!agentId || isSameAgent(session.agent.id, agentId)) &&
    (!period || isWithin(session.created_at, period));
}

// Requests may spell the prefix `agt_` as `agent_`.
function isSameAgent(one: string | undefined, other: string): boolean {
  const [first, second] = [one, other].map((id) => id?.replace(/^agent_/, "agt_"));
  return first === second;
}

/** A default list is probed in one round trip. */
export const CONCURRENT_PROBES = 10;

/** Runs, newest first, a page at a time. */
export function listRuns(context: RunContext, filter: RunFilter): AsyncGenerator<RunPage> {
  const { status, limit } = filter;
  const pageSize = status ? LARGEST_PAGE : Math.min(limit, LARGEST_PAGE);
  return runsAmong(context, sessionPages(context, { ...filter, pageSize }), filter);
}

export async function* runsAmong(
  context: RunContext,
  listed: AsyncIterable<SessionPage>,
  { status, limit }: Pick<RunFilter, "status" | "limit">,
): AsyncGenerator<RunPage> {
  const paced = { ...context, api: context.api.paced() };
  const inTurn = pLimit(CONCURRENT_PROBES);
  const isWanted = (run: RunInfo): boolean =>
    !status || run.status === status || turnStatusOf(run.status) === status;
  // Each probe needs them, so they share a round trip with the sessions.
  listGuardrails(paced).catch(() => {});
  let wanted = limit;
  for await (const page of listed) {
    const sessions = page.sessions.filter(hasStarted);
    const runs: RunInfo[] = [];
    const failures: RunPage["failures"] = [];
    const lacking = (): number => wanted - runs.length - (status ? 0 : failures.length);
    while (sessions.length > 0 && lacking() > 0) {
      const next = sessions.splice(0, Math.max(lacking(), status ? CONCURRENT_PROBES : 0));
      const probed = await inTurn.map(
        next,
        (session) =>
          probe(paced, session).then((found) => infoOf(found), (error: unknown) => {
            if (!(error instanceof OrkError) || error instanceof SilentExit) {
              throw error;
            }
            // A 404 is a run that was deleted after it was listed.
            if (!hasStatus(error, 404)) failures.push({ id: session.id, error });
          }),
      );
      runs.push(...probed.filter((run) => run !== undefined).filter(isWanted));
    }
    const more = runs.length > wanted || sessions.length > 0 || page.more;
    yield { runs: runs.slice(0, wanted), failures, more };
    wanted = lacking();
    if (wanted <= 0) return;
  }
}
