// Listing runs. A session does not say how its turn ended, so most rows cost a request.
import pLimit from "p-limit";
import { SESSIONS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { ROLE_KEY } from "../api/metadata.ts";
import { hasMore, LARGEST_PAGE, pages, rowsIn } from "../api/paging.ts";
import { createdWithin, isWithin, type Period } from "../api/period.ts";
import { isFailure, OrkError } from "../base/errors.ts";
import { countOf } from "../base/text.ts";
import type { RunContext } from "./context.ts";
import { PriceList } from "./cost/prices.ts";
import { totalTokens, usageOf } from "./cost/usage.ts";
import { listGuardrails } from "./guardrails.ts";
import { type ListedRun, readListed, type ReadOptions } from "./listed.ts";
import { TURN_STATUSES } from "./log/state.ts";
import { hasEnded, hasStarted, type RunSession, sessionOf } from "./log/session.ts";
import { turnStatusOf } from "./records.ts";
import type { RunInfo, RunStatus } from "./result.ts";

/** `waiting` is the part of `running` that is paused, and `unmet` that of `ok` which was rejected. */
export const STATUS_FILTERS = [...TURN_STATUSES, "waiting", "unmet"] as const;
export type StatusFilter = typeof STATUS_FILTERS[number];

export interface SessionFilter {
  agentId?: string | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
  /** When the session was made. */
  period?: Period | undefined;
  /** Leaves out those that take no more messages. */
  liveOnly?: boolean | undefined;
  /** Leaves out the runs of evals and their judges. */
  withoutEvals?: boolean | undefined;
}

export interface PageOptions {
  pageSize?: number;
  /** Only sessions that the engine calls `running`. Their runs may be paused, or even finished. */
  activeOnly?: boolean;
}

/** The sessions that match some filter, newest first. */
export type SessionSource = (
  context: RunContext,
  options: PageOptions,
) => AsyncGenerator<SessionPage>;

export interface RunQuery extends ReadOptions {
  /** Any of them. None means every status. */
  status?: RunStatus | readonly StatusFilter[] | undefined;
  limit: number;
}

export interface SessionPage {
  sessions: RunSession[];
  more: boolean;
}

export interface RunPage {
  runs: ListedRun[];
  /** The runs whose status could not be read. */
  failures: { id: string; error: OrkError }[];
  /** Whether there are further sessions. */
  more: boolean;
}

/** Sessions, newest first, archived ones included. */
export async function* sessionPages(
  { api, signal }: RunContext,
  { pageSize = LARGEST_PAGE, ...filter }: SessionFilter & PageOptions,
): AsyncGenerator<SessionPage> {
  const { agentId, metadata = {}, period, activeOnly } = filter;
  const pairs = Object.entries(metadata);
  const query = {
    // Archiving freezes a session's status.
    include_archived: !activeOnly,
    statuses: activeOnly ? "running" : undefined,
    agent_id: agentId,
    ...Object.fromEntries(pairs.map(([key, value]) => [`metadata_${key}`, value])),
    ...period && createdWithin(period),
    // The engine cannot leave evals out, and one eval can fill many pages.
    limit: filter.withoutEvals ? LARGEST_PAGE : pageSize,
  };
  const request = { path: SESSIONS.path(), beta: true, action: "list runs", signal };
  /** The sessions that have been given of the oldest millisecond so far. */
  let oldest: RunSession[] = [];
  while (true) {
    const resumedAfter = oldest;
    const since = Date.parse(oldest[0]?.created_at ?? "");
    const rest = Number.isNaN(since) ? {} : { "created_at[lt]": new Date(since + 1).toISOString() };
    try {
      for await (const page of pages(api, { ...request, query: { ...query, ...rest } })) {
        const rows = rowsIn(page).map((row) => sessionOf(row, "")).filter((session) =>
          !(Date.parse(session.created_at ?? "") > since) &&
          !resumedAfter.some(({ id }) => id === session.id)
        );
        const time = rows.at(-1)?.created_at;
        if (time) oldest = [...oldest, ...rows].filter(({ created_at }) => created_at === time);
        // A server may ignore a filter, and what is listed here may be continued or deleted.
        const sessions = rows.filter((session) => isWantedSession(session, filter));
        yield { sessions, more: hasMore(page) };
      }
      return;
    } catch (error) {
      // The engine refuses a cursor whose session was deleted or has stopped matching the filter.
      if (!hasStatus(error, 400) || oldest === resumedAfter) throw error;
    }
  }
}

export function isWantedSession(
  session: RunSession,
  { agentId, metadata = {}, period, liveOnly, activeOnly, withoutEvals }:
    & SessionFilter
    & PageOptions,
): boolean {
  return session.id !== "" && !(liveOnly && hasEnded(session)) &&
    (!activeOnly || session.status === "running") &&
    !(withoutEvals && ROLE_KEY in session.metadata) &&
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

export function hasStatusIn(
  { status }: Pick<RunInfo, "status">,
  wanted: RunQuery["status"],
): boolean {
  const statuses: readonly string[] = [wanted ?? []].flat();
  return statuses.length === 0 || statuses.includes(status) ||
    statuses.includes(turnStatusOf(status));
}

/** Runs, newest first, a page at a time. */
export function listRuns(
  context: RunContext,
  filter: SessionFilter & RunQuery,
): AsyncGenerator<RunPage> {
  const sessions: SessionSource = (context, page) => sessionPages(context, { ...filter, ...page });
  return selectRuns(context, { ...filter, sessions });
}

/** `listRuns` for any source of sessions. It saves the cache when it ends. */
export async function* selectRuns(
  context: RunContext,
  query: RunQuery & { sessions: SessionSource },
): AsyncGenerator<RunPage> {
  const { sessions, status, limit, cache } = query;
  const pageSize = status?.length ? LARGEST_PAGE : Math.min(limit, LARGEST_PAGE);
  try {
    yield* runsAmong(context, sessions(context, { pageSize }), query);
  } finally {
    await cache?.save();
  }
}

/**
 * The costliest runs of all that match, as one page. A session shows its own cost, so only the
 * runs that could be among them are read.
 */
export async function* costliestRuns(
  context: RunContext,
  query: RunQuery & { sessions: SessionSource },
): AsyncGenerator<RunPage> {
  const { limit, cache } = query;
  const prices = await PriceList.load(context.api);
  const costOf = ({ agent, usage }: RunSession): number => prices.costOf(agent.model, usage) ?? -1;
  const top: RunPage = { runs: [], failures: [], more: false };
  let unpriced = 0;
  for await (const page of query.sessions(context, {})) {
    const last = top.runs[limit - 1];
    const started = page.sessions.filter(hasStarted);
    const sessions = started.filter((session) => !last || costOf(session) > costOf(last.session))
      .sort((a, b) => costOf(b) - costOf(a));
    unpriced += started.filter((one) => costOf(one) < 0 && totalTokens(usageOf(one.usage))).length;
    const candidates = [{ sessions, more: sessions.length < started.length }];
    for await (const { runs, failures, more } of runsAmong(context, candidates, query)) {
      const ranked = [...top.runs, ...runs].sort((a, b) => costOf(b.session) - costOf(a.session));
      top.runs = ranked.slice(0, limit);
      top.failures.push(...failures);
      top.more ||= more || ranked.length > limit;
    }
  }
  await cache?.save();
  if (unpriced > 0) {
    await context.warn(`the model of ${countOf(unpriced, "run")} has no price, which sorts last`);
  }
  yield top;
}

export async function* runsAmong(
  context: RunContext,
  listed: AsyncIterable<SessionPage> | Iterable<SessionPage>,
  query: RunQuery,
): AsyncGenerator<RunPage> {
  const { limit } = query;
  const hasStatusFilter = Boolean(query.status?.length);
  const paced = { ...context, api: context.api.paced() };
  const inTurn = pLimit(CONCURRENT_PROBES);
  const isWanted = (run: RunInfo): boolean => hasStatusIn(run, query.status);
  // Each probe needs them, so they share a round trip with the sessions.
  listGuardrails(paced).catch(() => {});
  let wanted = limit;
  for await (const page of listed) {
    const sessions = page.sessions.filter(hasStarted);
    const runs: ListedRun[] = [];
    const failures: RunPage["failures"] = [];
    const lacking = (): number => wanted - runs.length - (hasStatusFilter ? 0 : failures.length);
    while (sessions.length > 0 && lacking() > 0) {
      const next = sessions.splice(0, Math.max(lacking(), hasStatusFilter ? CONCURRENT_PROBES : 0));
      const probed = await inTurn.map(
        next,
        (session) =>
          readListed(paced, session, query).catch((error: unknown) => {
            if (!isFailure(error)) throw error;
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
