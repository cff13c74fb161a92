// Finding every change of status among many runs. The engine has no feed for a workspace, and lists
// sessions only by their creation, so several polls share one small allowance of requests.
import { isRetryable } from "../../api/retry.ts";
import type { OrkError } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { listGuardrails } from "../guardrails.ts";
import type { SessionPage, SessionSource } from "../list.ts";
import { hasStarted, type RunSession } from "../log/session.ts";
import { isOver } from "../result.ts";
import { asFailure, Board, type BoardOptions } from "./board.ts";
import type { WatchedRun } from "./watched.ts";

export interface WatcherOptions extends Pick<BoardOptions, "cache" | "withTools"> {
  sessions: SessionSource;
  /** Gets each run as it is found, and at each change. `isPast` marks an end before the watch began. */
  onChange(run: WatchedRun, when: { isPast: boolean }): Promise<void>;
  /** Gets the problem when the engine stops answering, and `undefined` when it answers again. */
  onOutage(problem: string | undefined): Promise<void>;
}

type Poll = "active" | "newest" | "all" | "check" | "retry";

/** Between the requests that only look for a change. Reading a change is not held back. */
const REQUEST_GAP_MS = 550;
const TICK_MS = 200;
const AFTER_FAILURE_MS = 2000;
/** How long a refusal, such as that of a credential, may last before the watch gives up. */
const PATIENCE_MS = 300_000;
/** Allows for a session that is written a while after its `updated_at` was taken. */
const HORIZON_MARGIN_MS = 60_000;
/** How long after its creation a session is expected to get its message. */
const STARTING_MS = 15_000;
const NEWEST_PAGE = 25;
/** Prices and guardrails are loaded again after this long. */
const SHARED_REPLIES_MS = 600_000;

export class RunWatcher {
  /** Whether every session has been looked at once. */
  hasSeenAll = false;
  readonly #context: RunContext & { signal: AbortSignal };
  readonly #throttled: RunContext;
  readonly #options: WatcherOptions;
  readonly #board: Board;
  readonly #stop = new AbortController();
  readonly #problems = new Map<Poll, { error: OrkError; refusedSince: number | undefined }>();
  readonly #beganAt: number;
  #sharedRepliesAt: number;
  #listedAt: number;
  /** Every session that was created until this time has been listed, with its message. */
  #listedUntil: number | undefined;

  constructor(context: RunContext, options: WatcherOptions) {
    const signal = AbortSignal.any([this.#stop.signal, context.signal ?? []].flat());
    this.#context = { ...context, signal, api: context.api.paced() };
    this.#throttled = { ...this.#context, api: this.#context.api.throttled(REQUEST_GAP_MS) };
    this.#options = options;
    this.#beganAt = this.#sharedRepliesAt = this.#listedAt = context.clock.now();
    // In an outage every run would have its own warning.
    const warn: RunContext["warn"] = (text) => this.problem ? undefined : context.warn(text);
    this.#board = new Board({ ...this.#context, warn }, {
      ...options,
      onChange: (run, { wasSeen }) =>
        options.onChange(run, {
          isPast: !wasSeen && isOver(run) && !(Date.parse(run.finishedAt ?? "") >= this.startedAt),
        }),
    });
  }

  /** On the server's clock, which is known once the server has replied. */
  get startedAt(): number {
    const { api, clock } = this.#context;
    return api.serverTime() - (clock.now() - this.#beganAt);
  }

  get unfinished(): WatchedRun[] {
    return this.#board.unfinished;
  }

  get unreadable(): number {
    return this.#board.unreadable;
  }

  /** Set while the engine does not answer. */
  get problem(): string | undefined {
    return this.#problems.values().next().value?.error.message;
  }

  /** How long ago a list last arrived. A request that hangs is no `problem` until it times out. */
  get silentMs(): number {
    return this.#context.clock.now() - this.#listedAt;
  }

  /** Reads a run now, after something that must have changed it. */
  refresh(id: string): Promise<void> {
    return this.#board.refresh(id, { force: true });
  }

  /** Goes on until the context's signal aborts. It outlasts any outage, but not a failure to start. */
  async run(): Promise<void> {
    // Each read needs them, so they share a round trip with the sessions.
    listGuardrails(this.#context).catch(() => {});
    const polls = [
      this.#keep("active", (context) => this.#pollActive(context)),
      this.#pollNewest(this.#context)
        .then(() => this.#keep("newest", (context) => this.#pollNewest(context))),
      this.#keep("all", (context) => this.#pollAll(context)),
      this.#keep("check", () => this.problem ? undefined : this.#board.checkOne(this.#throttled)),
      this.#keep("retry", () => this.problem ? undefined : this.#board.retry()),
    ];
    try {
      await Promise.all(polls);
    } catch (error) {
      this.#stop.abort(error);
      await Promise.allSettled(polls);
      await this.#options.cache.save();
      throw error;
    }
  }

  /** Repeats a poll, which is throttled once it has succeeded. */
  async #keep(
    name: Poll,
    poll: (context: RunContext) => Promise<void> | undefined,
  ): Promise<never> {
    const { clock, signal } = this.#context;
    let isFirst = name !== "newest";
    while (true) {
      const failure = await poll(isFirst ? this.#context : this.#throttled)?.catch(asFailure);
      signal.throwIfAborted();
      isFirst &&= failure !== undefined;
      await this.#report(name, failure || undefined);
      await clock.sleep(failure ? AFTER_FAILURE_MS : TICK_MS, signal);
    }
  }

  async #report(poll: Poll, error: OrkError | undefined): Promise<void> {
    const hadProblem = this.#problems.size > 0;
    if (error) {
      const now = this.#context.clock.now();
      const refusedSince = isRetryable(error)
        ? undefined
        : this.#problems.get(poll)?.refusedSince ?? now;
      if (now - (refusedSince ?? now) > PATIENCE_MS) throw error;
      this.#problems.set(poll, { error, refusedSince });
    } else this.#problems.delete(poll);
    if (hadProblem !== this.#problems.size > 0) await this.#options.onOutage(this.problem);
  }

  /** The working runs, however old. One that has left this list has paused or ended. */
  async #pollActive(context: RunContext): Promise<void> {
    const missing = new Set(this.#board.active);
    for await (const page of this.#options.sessions(context, { activeOnly: true })) {
      for (const { id } of page.sessions) missing.delete(id);
      await this.#see(page);
    }
    const stillActive = new Set(this.#board.active);
    await Promise.all(
      Array.from(missing.intersection(stillActive), (id) => this.#board.refresh(id)),
    );
  }

  /** The new runs, including those that were never seen at work. */
  async #pollNewest(context: RunContext): Promise<void> {
    const { sessions } = this.#options;
    const known = this.#listedUntil;
    let [newest, unstarted] = [known ?? 0, Infinity];
    const take = async (page: SessionPage): Promise<boolean> => {
      const recently = context.api.serverTime() - STARTING_MS;
      for (const session of page.sessions) {
        const time = createdAt(session);
        if (time > newest) newest = time;
        if (!hasStarted(session) && time > recently) unstarted = Math.min(unstarted, time - 1);
      }
      await this.#see(page);
      return page.more && createdAt(page.sessions.at(-1)) > (known ?? Infinity);
    };
    const first = await sessions(context, { pageSize: NEWEST_PAGE }).next();
    if (!first.done && await take(first.value)) {
      for await (const page of sessions(this.#context, {})) if (!await take(page)) break;
    }
    this.#listedUntil = Math.min(newest, unstarted);
  }

  /** Every session. Nothing else finds an old run that worked and paused between two polls. */
  async #pollAll(context: RunContext): Promise<void> {
    const { api, clock, cache } = this.#context;
    const began = clock.now();
    if (began - this.#sharedRepliesAt > SHARED_REPLIES_MS) {
      this.#sharedRepliesAt = began;
      cache.clear();
    }
    for await (const page of this.#options.sessions(context, {})) {
      await this.#see(page);
      // A pass can take minutes, and its problem is over as soon as one page arrives.
      await this.#report("all", undefined);
    }
    await this.#board.completeUntil(api.serverTime() - (clock.now() - began) - HORIZON_MARGIN_MS);
    this.hasSeenAll = true;
  }

  async #see({ sessions }: SessionPage): Promise<void> {
    this.#listedAt = this.#context.clock.now();
    await Promise.all(sessions.map((session) => this.#board.see(session)));
  }
}

function createdAt(session: RunSession | undefined): number {
  return Date.parse(session?.created_at ?? "");
}
