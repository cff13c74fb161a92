// What a watcher knows of each run. It reads a run's log when its session shows a change.
//
// Memory does not grow with the number of finished runs. Once a pass over all sessions is complete,
// a finished run that is older than the pass is forgotten: its `updated_at` shows if it reopens.
import pLimit from "p-limit";
import { hasStatus } from "../../api/errors.ts";
import { isFailure, OrkError } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { CONCURRENT_PROBES } from "../list.ts";
import { latestOf } from "../listed.ts";
import { fetchSession, hasEnded, hasStarted, type RunSession } from "../log/session.ts";
import { isOver } from "../result.ts";
import { revisionOf, type StatusCache } from "../status_cache.ts";
import { changeIdOf, readWatched, RECENT_MS, type WatchedRun } from "./watched.ts";

export interface BoardOptions {
  /** Used until the first pass is complete. */
  cache: StatusCache;
  /** Whether to find the call that each working run is in. */
  withTools: boolean;
  /** `wasSeen` is false the first time that a run is read. */
  onChange(run: WatchedRun, known: { wasSeen: boolean }): Promise<void>;
}

/** A run whose status can change without a change to its session, or that could not be read. */
interface OpenEntry {
  session: RunSession;
  run: WatchedRun | undefined;
  /** On the server's clock. */
  readAt: number;
  /** Reads in a row that failed. */
  failures: number;
}

interface ClosedEntry {
  revision: string;
  changeId: string;
  movedAt: number;
}

const CONCURRENT_READS = 32;
/** With more unfinished runs than this, a call of the model is no reason to read a log. */
const MOST_DETAILED = 25;
/** How long the event list may trail a session. */
const LONGEST_LAG_MS = 30_000;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 60_000;
const FAILURES_BEFORE_WARNING = 3;
/** A run that is not working is checked this many times less often than one that is. */
const AT_REST_FACTOR = 10;

export class Board {
  readonly #context: RunContext;
  readonly #options: BoardOptions;
  readonly #open = new Map<string, OpenEntry>();
  readonly #closed = new Map<string, ClosedEntry>();
  readonly #reading = new Map<string, Promise<void>>();
  readonly #inTurn = pLimit(CONCURRENT_READS);
  /** Old runs have their own queue, so that they never hold up a change. */
  readonly #oldInTurn = pLimit(CONCURRENT_PROBES);
  /** Every session that has not moved since this time has been read. */
  #horizon = -Infinity;

  constructor(context: RunContext, options: BoardOptions) {
    this.#context = context;
    this.#options = options;
  }

  get unfinished(): WatchedRun[] {
    return [...this.#open.values()].flatMap(({ run }) => run && !isOver(run) ? run : []);
  }

  /** How many runs have an unknown or stale status, because the latest read of them failed. */
  get unreadable(): number {
    return [...this.#open.values()].filter(({ failures }) => failures > 0).length;
  }

  /** The ids of the sessions that the engine called `running` when they were last seen. */
  get active(): string[] {
    return [...this.#open.values()]
      .flatMap(({ session }) =>
        session.status === "running" && !hasEnded(session) ? session.id : []
      );
  }

  /** Takes a session from a list. With `force`, its log is read even if it shows no change. */
  async see(session: RunSession, { force = false } = {}): Promise<void> {
    const { id } = session;
    while (this.#reading.has(id)) await this.#reading.get(id);
    const open = this.#open.get(id);
    // A page can be older than what has been learnt since it was asked for.
    if (open && updatedAt(session) < updatedAt(open.session)) session = open.session;
    if (!force && !this.#needsReading(session, open)) return;
    const isOld = !open && session.status !== "running" &&
      this.#context.api.serverTime() - updatedAt(session) > LONGEST_LAG_MS;
    const reading = (isOld ? this.#oldInTurn : this.#inTurn)(async () =>
      await this.#store(session, await this.#read(this.#context, session))
    ).finally(() => this.#reading.delete(id));
    this.#reading.set(id, reading);
    await reading;
  }

  /** Asks for one run's session, and takes it like one from a list. */
  async refresh(id: string, { context = this.#context, force = false } = {}): Promise<void> {
    const session = await fetchSession(context, id).catch(asFailure);
    if (!(session instanceof OrkError)) return await this.see(session, { force });
    const open = this.#open.get(id);
    if (open) await this.#store(open.session, session);
  }

  /** Reads again the runs that could not be read, and those whose log trailed their session. */
  async retry(): Promise<void> {
    const now = this.#context.api.serverTime();
    const due = [...this.#open.values()].filter(({ session, run, readAt, failures }) => {
      if (failures > 0) return now - readAt > Math.min(1000 * 2 ** failures, LONGEST_RETRY_MS);
      const lagMs = Math.max(readAt - updatedAt(session), FIRST_RETRY_MS);
      const trails = session.status !== "running" && run?.status === "running";
      return trails && lagMs < LONGEST_LAG_MS && now - readAt > lagMs;
    });
    await Promise.all(due.map(({ session }) => this.see(session, { force: true })));
  }

  /**
   * Checks the run that has gone longest without it. An agent's events move no field of a session,
   * and no list shows that one was deleted.
   */
  async checkOne(context: RunContext): Promise<void> {
    const now = context.api.serverTime();
    const urgencyOf = ({ run, readAt }: OpenEntry): number =>
      (now - readAt) / (run?.status === "running" ? 1 : AT_REST_FACTOR);
    // A check moves `readAt`, which would put off the retry of a failed read for ever.
    const [entry] = [...this.#open.values()].filter(({ failures }) => failures === 0)
      .sort((a, b) => urgencyOf(b) - urgencyOf(a));
    if (!entry) return;
    const { id, status } = entry.session;
    if (status !== "running" && entry.run?.status === "waiting") {
      entry.readAt = now;
      return await this.refresh(id, { context });
    }
    // This read can wait long for its turn, so it holds up no other and gives way to a later one.
    const found = await this.#read(context, entry.session);
    if (this.#open.get(id) !== entry || this.#reading.has(id)) return;
    const { session } = entry;
    await this.#store(session, found instanceof OrkError ? found : { ...found, session });
  }

  /** Records that every session which has not moved since `time` has been seen. */
  async completeUntil(time: number): Promise<void> {
    if (this.#horizon === -Infinity) await this.#options.cache.save();
    this.#horizon = time;
    for (const [id, { movedAt }] of this.#closed) if (movedAt < time) this.#closed.delete(id);
  }

  #needsReading(session: RunSession, open: OpenEntry | undefined): boolean {
    if (!hasStarted(session)) return false;
    if (!open) {
      const closed = this.#closed.get(session.id);
      if (closed) return closed.revision !== revisionOf(session);
      const longAgo = this.#context.api.serverTime() - RECENT_MS;
      return !(updatedAt(session) < Math.max(this.#horizon, hasEnded(session) ? longAgo : 0));
    }
    const { run, session: before } = open;
    if (revisionOf(session) === revisionOf(before)) return false;
    const onlySpent = revisionOf({ ...session, updated_at: before.updated_at }) ===
      revisionOf(before);
    const isDetailed = this.#options.withTools && this.#open.size <= MOST_DETAILED;
    if (run?.status !== "running" || !onlySpent || isDetailed) return true;
    open.session = session;
    open.run = { ...run, session, lastActiveAt: latestOf([run.lastActiveAt, session.updated_at]) };
    return false;
  }

  #read(context: RunContext, session: RunSession): Promise<WatchedRun | OrkError> {
    const { cache, withTools: withTool } = this.#options;
    const isFirstPass = this.#horizon === -Infinity;
    return readWatched(context, session, { cache: isFirstPass ? cache : undefined, withTool })
      .catch(asFailure);
  }

  async #store(session: RunSession, found: WatchedRun | OrkError): Promise<void> {
    const { id } = session;
    const open = this.#open.get(id);
    const readAt = this.#context.api.serverTime();
    if (hasStatus(found, 404)) return void this.#open.delete(id);
    if (found instanceof OrkError) {
      const failures = (open?.failures ?? 0) + 1;
      this.#open.set(id, { session, run: open?.run, readAt, failures });
      if (failures !== FAILURES_BEFORE_WARNING) return;
      return await this.#context.warn(`run ${id} cannot be watched for now: ${found.message}`);
    }
    const before = open?.run ? changeIdOf(open.run) : this.#closed.get(id)?.changeId;
    const changeId = changeIdOf(found);
    const finishedAt = Date.parse(found.finishedAt ?? "");
    this.#open.delete(id);
    this.#closed.delete(id);
    if (found.isFinal) {
      const movedAt = Math.max(updatedAt(session), finishedAt || 0);
      this.#closed.set(id, { revision: revisionOf(session), changeId, movedAt });
    } else this.#open.set(id, { session, run: found, readAt, failures: 0 });
    // An edit of a forgotten run's session, or the release of its sandbox, is no new ending.
    const wasForgotten = !open && before === undefined && finishedAt < this.#horizon;
    if (changeId === before || wasForgotten) return;
    await this.#options.onChange(found, { wasSeen: before !== undefined });
  }
}

function updatedAt({ updated_at }: RunSession): number {
  return Date.parse(updated_at ?? "");
}

/** Gives a failed request's error, and throws any other. */
export function asFailure(error: unknown): OrkError {
  if (isFailure(error)) return error;
  throw error;
}
