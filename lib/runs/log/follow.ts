// Following a log until its turn is over: the events are published, and the calls go to a responder.
import { hasStatus } from "../../api/errors.ts";
import type { RunContext } from "../context.ts";
import { isSelfHosted } from "../environment.ts";
import type { Responder } from "../tools/responder.ts";
import { STOPPED } from "./broadcast.ts";
import type { RunEvent } from "./events.ts";
import { Feed } from "./feed.ts";
import { LIST_LAG_MS, type LogEntry } from "./merge.ts";
import { probe } from "./probe.ts";
import type { LogReader } from "./reader.ts";
import { fetchSession, hasStarted, type RunSession, unloggedEnding } from "./session.ts";
import type { Ending } from "./state.ts";

interface FollowerOptions {
  previews: boolean;
  responder: Responder;
  /** Called one at a time, and awaited. An ending that it gives stops the following. */
  publish(events: readonly RunEvent[]): Promise<Ending | undefined>;
}

const QUIET_CAUSES = {
  "no message": " The session has had no message yet.",
  "queued": " The run is queued; the engine has not started on it.",
  "no worker":
    " Nothing has picked the run up; a self-hosted environment needs a connected worker.",
  "quiet": "",
} as const;

/** How long the log is quiet before the session is looked at, and how often after that. */
const FIRST_CHECK_MS = 1500;
const CHECK_EVERY_MS = 10_000;
/** How long a wait goes on before it is explained. Each further notice takes twice as long. */
const NOTICE_AFTER_MS = 30_000;
const QUEUE_NOTICE_AFTER_MS = 10_000;

export function follow(
  context: RunContext,
  log: LogReader,
  options: FollowerOptions,
): Promise<Ending> {
  return new Follower(context, log, options).run();
}

class Follower {
  readonly #context: RunContext & { signal: AbortSignal };
  readonly #log: LogReader;
  readonly #options: FollowerOptions;
  readonly #stop = new AbortController();
  readonly #result = Promise.withResolvers<Ending>();
  #shown: Promise<void> = Promise.resolve();
  #quiet: { since: number; nextCheck: number; noticedMs: number; endSeenAt?: number };

  constructor(context: RunContext, log: LogReader, options: FollowerOptions) {
    const signal = AbortSignal.any([this.#stop.signal, context.signal ?? []].flat());
    this.#context = { ...context, signal };
    this.#log = log;
    this.#options = options;
    this.#quiet = this.#quietFromNow();
  }

  async run(): Promise<Ending> {
    const { id, merger } = this.#log;
    const { previews, responder } = this.#options;
    try {
      this.#context.signal.throwIfAborted();
      this.#take([]);
      if (!this.#stop.signal.aborted) {
        new Feed(this.#context, {
          id,
          merger,
          previews,
          take: (entries) => this.#take(entries),
          onQuiet: () => this.#check(),
          onOutage: (problem) =>
            this.#show([{ type: "notice", cause: "outage", message: `Reconnecting: ${problem}` }]),
        }).run().catch((error: unknown) => this.#feedStopped(error));
      }
      return await this.#result.promise;
    } finally {
      this.#stop.abort(STOPPED);
      await responder.close();
      await this.#shown;
    }
  }

  async #feedStopped(error: unknown): Promise<void> {
    const deleted = hasStatus(error, 404) && await fetchSession(this.#context, this.#log.id)
      .then(() => false, (other: unknown) => hasStatus(other, 404));
    if (this.#stop.signal.aborted) return;
    if (deleted) this.#end(this.#log.timeline.state.abandoned());
    else this.#result.reject(error);
  }

  /** Folds the entries at once, so that they keep their order however slowly they are shown. */
  #take(entries: readonly LogEntry[]): Promise<void> {
    const log = this.#log;
    const { timeline, merger } = log;
    const events = log.backlog.splice(0);
    for (const entry of entries) timeline.add(entry, events);
    if (entries.length > 0) this.#quiet = this.#quietFromNow();
    if (log.watermark) {
      const { type, id } = log.watermark;
      const reached = entries.some((entry) =>
        entry.type === type && "id" in entry && entry.id === id
      );
      if (reached || merger.has(log.watermark)) log.watermark = undefined;
    } else if (entries.length > 0) log.unloggedEnding = undefined;
    if (log.watermark) return this.#show(events);

    const { ending } = timeline;
    if (ending) {
      this.#show(events);
      return this.#end(ending);
    }
    // Calls of an earlier turn wait until the log has caught up with the message just sent.
    const pending = timeline.awaitsOwnMessage ? [] : timeline.state.pending;
    if (pending.length > 0) events.push(...timeline.revealPending());
    this.#show(events);
    // A call is answered only once it has been shown.
    return this.#after(() => {
      if (this.#context.signal.aborted) return;
      const current = timeline.state.pending;
      this.#options.responder.update(
        pending.filter(({ id }) => current.some((call) => call.id === id)),
        {
          onUnanswered: (calls) => this.#show([{ type: "unanswered", calls }]),
          onFailure: this.#result.reject,
        },
      );
    });
  }

  #show(events: readonly RunEvent[]): Promise<void> {
    if (events.length === 0) return this.#shown;
    return this.#after(async () => {
      const ending = await this.#options.publish(events);
      if (!ending) return;
      this.#options.responder.withdrawAllBut([]);
      this.#stop.abort(STOPPED);
      this.#result.resolve(ending);
    });
  }

  #after(step: () => void | Promise<void>): Promise<void> {
    return this.#shown = this.#shown.then(step).catch((error: unknown) => {
      this.#stop.abort(STOPPED);
      this.#result.reject(error);
    });
  }

  #end(ending: Ending): Promise<void> {
    this.#options.responder.withdrawAllBut([]);
    this.#stop.abort(STOPPED);
    this.#log.unloggedEnding = undefined;
    return this.#after(() => this.#result.resolve(ending));
  }

  #quietFromNow(): { since: number; nextCheck: number; noticedMs: number } {
    const since = this.#context.clock.now();
    return { since, nextCheck: since + FIRST_CHECK_MS, noticedMs: 0 };
  }

  /** Asks the session about a run whose log is quiet. Some turns never log their end. */
  async #check(): Promise<void> {
    const log = this.#log;
    const quiet = this.#quiet;
    const now = this.#context.clock.now();
    // The list has nothing more, so the replay is over.
    if (log.watermark) {
      log.watermark = undefined;
      return await this.#take([]);
    }
    if (log.unloggedEnding && now - (quiet.endSeenAt ?? -Infinity) >= LIST_LAG_MS) {
      return await this.#end(log.unloggedEnding);
    }
    if (log.unloggedEnding || now < quiet.nextCheck) return;
    quiet.nextCheck = now + CHECK_EVERY_MS;
    const session = await fetchSession(this.#context, log.id);
    const ending = await this.#unloggedEnding(session);
    if (quiet !== this.#quiet) return;
    log.unloggedEnding = ending;
    quiet.endSeenAt = now;
    if (!ending) await this.#explainWait(session, now - quiet.since);
  }

  async #unloggedEnding(session: RunSession): Promise<Ending | undefined> {
    const { state } = this.#log.timeline;
    const seen = { session, now: this.#context.api.serverTime() };
    const certain = unloggedEnding(state, { ...seen, queued: true });
    if (certain || !unloggedEnding(state, { ...seen, queued: false })) return certain;
    // Only the list shows whether a message has been picked up.
    const { queued } = await probe(this.#context, session);
    return unloggedEnding(state, { ...seen, queued });
  }

  async #explainWait(session: RunSession, ms: number): Promise<void> {
    const { begun, pending } = this.#log.timeline.state;
    const dueMs = this.#quiet.noticedMs * 2 + (begun ? NOTICE_AFTER_MS : QUEUE_NOTICE_AFTER_MS);
    if (pending.length > 0 || ms < dueMs) return;
    this.#quiet.noticedMs = ms;
    const cause = !hasStarted(session)
      ? "no message"
      : begun
      ? "quiet"
      : await this.#lacksWorker(session)
      ? "no worker"
      : "queued";
    const message = `No events for ${Math.round(ms / 1000)}s; still waiting.${QUIET_CAUSES[cause]}`;
    await this.#show([{ type: "notice", cause, message }]);
  }

  // A cloud session is `pending` too, for all its life.
  async #lacksWorker({ distribution_state, environment_id: id }: RunSession): Promise<boolean> {
    if (distribution_state !== "pending" || !id) return false;
    return await isSelfHosted(this.#context, id).catch(() => false);
  }
}
