// How finished runs ended, kept on this machine so that a list need not read their logs again.
//
// A finished run reopens only through a client's event, and the engine moves `updated_at` after it
// has logged one. An agent's events move no field of the session, and on the runner path neither
// does a pause or the end of a turn. So the status of an unfinished run is never cached.
import { asArray, asString, isObject, type JsonObject } from "../base/json.ts";
import { VERSION } from "../base/version.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import type { RunSession } from "./log/session.ts";
import { type Ending, TURN_STATUSES } from "./log/state.ts";

/**
 * The runs that were created on one day: `[revision, status, at, reason, eventId]` by id. An `ok`
 * with a reason is a run that missed its rubric.
 */
const ENDINGS: RecordKind<JsonObject> = {
  name: "run-endings",
  keepDays: 30,
  read: (value) => isObject(value) ? value : undefined,
};

export interface CachedEnding extends Ending {
  /** Of the event that gave the run its status. */
  eventId: string | undefined;
}

/** Differs whenever the session has had a client's event, a new status or an edit. */
export function revisionOf(session: RunSession): string {
  const { status, updated_at, timing, archived_at, distribution_state } = session;
  return [status, updated_at, timing.last_active_at, archived_at, distribution_state].join();
}

export class StatusCache {
  readonly #store: StateStore;
  readonly #server: string;
  readonly #days = new Map<string, Promise<JsonObject>>();
  readonly #unsaved = new Set<string>();

  constructor(store: StateStore, server: string) {
    this.#store = store;
    this.#server = server;
  }

  /** `undefined` unless the session is just as it was when its ending was cached. */
  async get(session: RunSession): Promise<CachedEnding | undefined> {
    const day = dayOf(session);
    const entry = day ? (await this.#load(day))[session.id] : undefined;
    const [revision, given, at, reason, eventId] = asArray(entry).map(asString);
    const status = TURN_STATUSES.find((known) => known === given);
    if (revision !== revisionOf(session) || !status || status === "running") return undefined;
    return { status, at, eventId, ...status === "ok" ? { unmet: reason } : { reason } };
  }

  async set(session: RunSession, ending: CachedEnding): Promise<void> {
    const day = dayOf(session);
    if (!day) return;
    const { status, at = null, reason = null, eventId = null } = ending;
    (await this.#load(day))[session.id] = [revisionOf(session), status, at, reason, eventId];
    this.#unsaved.add(day);
  }

  /** Of two processes that save together one wins, which only costs the other some requests. */
  async save(): Promise<void> {
    for (const day of this.#unsaved) {
      this.#unsaved.delete(day);
      await this.#store.set(ENDINGS, this.#keyOf(day), await this.#load(day));
    }
  }

  #load(day: string): Promise<JsonObject> {
    const loading = this.#days.get(day) ??
      this.#store.get(ENDINGS, this.#keyOf(day)).then((endings) => endings ?? {});
    this.#days.set(day, loading);
    return loading;
  }

  // Another release may judge the same log differently.
  #keyOf(day: string): string[] {
    return [VERSION, this.#server, day];
  }
}

/** `undefined` on a server without the engine's `timing`, whose `updated_at` promises nothing. */
function dayOf({ created_at, updated_at, timing }: RunSession): string | undefined {
  return updated_at && timing.last_active_at ? created_at?.slice(0, 10) : undefined;
}
