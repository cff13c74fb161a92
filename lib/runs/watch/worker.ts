// Answering the calls of every run that a watcher finds, each through a `Run` handle of its own.
import { hasStatus } from "../../api/errors.ts";
import { OrkError, UsageError } from "../../base/errors.ts";
import { abortable } from "../../system/clock.ts";
import { attachRun } from "../attach.ts";
import type { RunContext } from "../context.ts";
import { STOPPED } from "../log/broadcast.ts";
import type { RunSession } from "../log/session.ts";
import { isOver, type RunInfo } from "../result.ts";
import type { TurnSettings } from "../settings.ts";
import type { Answer, ToolCall } from "../tools/calls.ts";
import { Rivals } from "./rivals.ts";
import type { WatchedRun } from "./watched.ts";
import type { RunWatcher } from "./watcher.ts";
import { handlersOf } from "./worker_checks.ts";

export interface WorkerOptions {
  settings: TurnSettings;
  watcher: RunWatcher;
  /** Called once for each call, when its answer has been sent. */
  onAnswer(session: RunSession, call: ToolCall, answer: Answer): Promise<void>;
  /** Called once for each call that the worker leaves to somebody else. */
  onLeft(session: RunSession, call: ToolCall): Promise<void>;
  /** Gets a waiting run once the worker has left it, or has failed to answer it. */
  onStuck(run: WatchedRun): Promise<void>;
}

interface Following {
  stop: AbortController;
  done: Promise<void>;
  /** Whether a call of the run may be under way here. */
  isBusy: boolean;
}

/** What the worker knows of an unfinished run. */
interface Notes {
  /** It is not followed again before this time. */
  restsUntil: number;
  /** The calls that are left to somebody else. */
  left: Set<string>;
  /** Set if the settings cannot be applied to the run, so that none of its calls is answered. */
  isRefused?: boolean;
  /** The event of the last wait that went to `onStuck`. */
  stuckAt?: string | undefined;
  /** The last warning about it, until it gets an answer. */
  problem?: string | undefined;
}

/** Each has a stream. The watcher finds the pauses of any others. */
const MOST_FOLLOWED = 100;
const TICK_MS = 250;
const AFTER_FOLLOWING_MS = 1000;
const AFTER_FAILURE_MS = 5000;
const MOST_WARNINGS_KEPT = 1000;

export class RunWorker {
  readonly #context: RunContext & { signal: AbortSignal };
  readonly #options: WorkerOptions;
  readonly #rivals: Rivals;
  readonly #stop = new AbortController();
  readonly #following = new Map<string, Following>();
  readonly #notes = new Map<string, Notes>();
  readonly #warned = new Set<string>();
  #wake = (): void => {};

  constructor(context: RunContext, options: WorkerOptions) {
    const signal = AbortSignal.any([this.#stop.signal, context.signal ?? []].flat());
    const warn = (text: string): void | Promise<void> => {
      // Every run of an agent gives the same warnings.
      if (this.#warned.has(text)) return;
      if (this.#warned.size === MOST_WARNINGS_KEPT) this.#warned.clear();
      this.#warned.add(text);
      return context.warn(text);
    };
    this.#context = { ...context, api: context.api.paced(), signal, warn };
    this.#options = options;
    this.#rivals = new Rivals(this.#context, (reason) => this.#stop.abort(reason));
  }

  /** Looks at the watcher's runs now, instead of at the next tick. */
  wake(): void {
    this.#wake();
  }

  /** Rejects when the signal aborts or a rival is found, once the calls under way are answered. */
  async run(): Promise<never> {
    const { clock, signal } = this.#context;
    try {
      while (true) {
        const { promise: woken, resolve } = Promise.withResolvers<void>();
        this.#wake = resolve;
        await this.#takeRuns();
        await abortable(woken, signal).finally(clock.after(TICK_MS, resolve));
      }
    } finally {
      this.#stop.abort(STOPPED);
      await Promise.all(Array.from(this.#following.values(), ({ done }) => done));
    }
  }

  /** Goes by the runs' present state and not by their changes, so whatever failed is tried again. */
  async #takeRuns(): Promise<void> {
    const { watcher, onStuck } = this.#options;
    const { unfinished } = watcher;
    const ids = new Set(unfinished.map(({ id }) => id));
    for (const id of this.#notes.keys()) {
      if (!ids.has(id) && !this.#following.has(id)) this.#notes.delete(id);
    }
    const { waiting = [], running = [] } = Object.groupBy(unfinished, ({ status }) => status);
    let crowdedOut = 0;
    for (const run of [...waiting, ...running]) {
      const notes = this.#notes.get(run.id) ?? { restsUntil: 0, left: new Set() };
      this.#notes.set(run.id, notes);
      const waits = run.status === "waiting";
      const isStuck = waits &&
        (notes.isRefused || run.pending.every(({ id }) => notes.left.has(id)));
      if ((isStuck || (waits && notes.problem)) && notes.stuckAt !== run.eventId) {
        notes.stuckAt = run.eventId;
        await onStuck(run);
      }
      const isResting = notes.isRefused || notes.restsUntil > this.#context.clock.now();
      if (isStuck || isResting || this.#following.has(run.id) || watcher.problem) continue;
      if (this.#following.size < MOST_FOLLOWED) this.#start(run, notes);
      else if (waits) crowdedOut++;
    }
    const working = running.flatMap(({ id }) => this.#following.get(id) ?? []);
    for (const { stop } of working.filter(({ isBusy }) => !isBusy).slice(0, crowdedOut)) {
      stop.abort(STOPPED);
    }
  }

  #start({ id, session }: WatchedRun, notes: Notes): void {
    const { clock, signal } = this.#context;
    const following = { stop: new AbortController(), done: Promise.resolve(), isBusy: true };
    const stop = (): void => following.stop.abort(signal.reason);
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();
    following.done = this.#follow(session, { following, notes })
      .then(() => AFTER_FOLLOWING_MS, (error: unknown) => this.#failed(id, notes, error))
      .then(async (restMs) => {
        notes.restsUntil = clock.now() + restMs;
        this.#following.delete(id);
        signal.removeEventListener("abort", stop);
        this.wake();
        await this.#options.watcher.refresh(id);
      })
      .catch((error: unknown) => this.#stop.abort(error));
    this.#following.set(id, following);
  }

  /** Until the run is over, or waits only on calls that the worker cannot answer. */
  async #follow(
    session: RunSession,
    { following, notes }: { following: Following; notes: Notes },
  ): Promise<void> {
    const { settings: { approve, deny, handlers }, onAnswer, onLeft } = this.#options;
    const context: RunContext = {
      ...this.#context,
      signal: following.stop.signal,
      onAnswer: async (call, answer) => {
        notes.problem = undefined;
        await onAnswer(session, call, answer);
        if ("result" in answer) await this.#rivals.mark(session, call);
      },
    };
    const run = await attachRun(context, session.id, {
      from: "turn",
      check(info: RunInfo): void {
        if (isOver(info)) throw STOPPED;
      },
      // No tool is declared, since a run that is under way cannot get one.
      settings: {
        approve,
        deny,
        handlers: handlers && {
          ...handlers,
          byName: handlersOf(handlers, session.agent),
          claim: (call, signals) => this.#rivals.claim(session, call, signals),
        },
      },
    });
    for await (const event of run.events()) {
      if (event.type !== "notice") following.isBusy = event.type === "pause";
      if (event.type !== "unanswered") continue;
      const known = notes.left;
      notes.left = new Set(event.calls.map(({ id }) => id));
      for (const call of event.calls) if (!known.has(call.id)) await onLeft(run.session, call);
    }
  }

  /** Gives how long to leave the run alone. */
  async #failed(id: string, notes: Notes, error: unknown): Promise<number> {
    if (error === STOPPED || this.#context.signal.aborted || hasStatus(error, 404)) {
      return AFTER_FOLLOWING_MS;
    }
    if (!(error instanceof OrkError)) throw error;
    notes.isRefused = error instanceof UsageError;
    const problem = notes.isRefused ? "gets no answers here" : "cannot be answered for now";
    // In an outage the watcher's one warning stands for all.
    if (notes.problem !== problem && (notes.isRefused || !this.#options.watcher.problem)) {
      notes.problem = problem;
      await this.#context.warn(`run ${id} ${problem}: ${error.message}`);
    }
    return AFTER_FAILURE_MS;
  }
}
