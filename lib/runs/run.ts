// The handle of one run: send it messages, read its events, and get its result.
import { interruptEvent, sendEvents } from "../api/events.ts";
import { OrkError, reasonOf } from "../base/errors.ts";
import { Deadline, within } from "../system/clock.ts";
import type { RunContext } from "./context.ts";
import {
  FIGURES_LIMIT_MS,
  loadPrices,
  type Spend,
  spendOf,
  TurnAccounts,
  UNKNOWN_SPEND,
} from "./cost/spend.ts";
import { NO_USAGE, type Usage } from "./cost/usage.ts";
import { addMounts, notesOn } from "./files/mounts.ts";
import { rememberOrigins } from "./files/origins.ts";
import { Uploads } from "./files/uploads.ts";
import { type Goals, GoalTracker } from "./goals.ts";
import { Broadcast } from "./log/broadcast.ts";
import type { RunEvent } from "./log/events.ts";
import { follow } from "./log/follow.ts";
import { checkedEnding, ERROR_KEY, probeAtRest, probeById } from "./log/probe.ts";
import type { LogReader } from "./log/reader.ts";
import { deleteSession, fetchSession, type RunSession, updateSession } from "./log/session.ts";
import type { Ending } from "./log/state.ts";
import { eventFor, type Message } from "./message.ts";
import { Outbox } from "./outbox.ts";
import { infoOf, resultOf, type RunResult } from "./result.ts";
import { type Answering, BreachDetector, deciderFor } from "./tools/answering.ts";
import type { Answerer } from "./tools/calls.ts";
import { Responder } from "./tools/responder.ts";
import { denialsOf } from "./tools/rules.ts";

export interface FollowOptions {
  /** Stops the wait, and not the run. 0 is no limit. */
  timeoutMs?: number | undefined;
  /** Unlike a timeout, this rejects with its reason. */
  signal?: AbortSignal | undefined;
  /** Keeps waiting while the run is paused on a call that nothing here answers. */
  waitForOthers?: boolean | undefined;
  /** Gets the calls that no rule or handler answers. */
  ask?: Answerer | undefined;
  /** Whether messages also arrive piece by piece. The first reader decides. */
  previews?: boolean | undefined;
}

export interface RunSetup {
  session: RunSession;
  log: LogReader;
  /** Unset for a run that is only watched. */
  answering: Answering | undefined;
  /** What the session had used before the turns that will be shown. Unset if that is unknown. */
  usedBefore: Usage | undefined;
  /** Whether it may show turns from before a denial was stored. */
  replaysOldTurns?: boolean;
  /** Set if the run may have had no more messages than this. `goals` are those of the last. */
  plannedMessages?: number | undefined;
  goals?: Goals | undefined;
  /** For a run that was just created. */
  uploads?: Uploads | undefined;
}

/** A message may or may not have reached the run. Sending it again looks in the log first. */
export class UnconfirmedError extends OrkError {
  readonly run: Run;

  constructor(run: Run, cause: unknown) {
    const { kind = "failure", hints = [] } = cause instanceof OrkError ? cause : {};
    super(reasonOf(cause), { kind, hints, cause });
    this.run = run;
  }
}

const TIMED_OUT = new DOMException("the wait is over", "TimeoutError");

export class Run {
  readonly id: string;
  /** As it was when the handle was made. */
  readonly session: RunSession;
  /** Whether this handle created the session. */
  readonly isNew: boolean;
  /** Whether the session has any, counting those that this handle has added. */
  hasMounts: boolean;
  /** When the run began, or the handle's latest message was sent, on the server's clock. */
  startedAt: string | undefined;
  /** The newest that has been read, for a reader that joins late. */
  lastEvent: RunEvent | undefined;
  readonly #context: RunContext;
  readonly #log: LogReader;
  readonly #outbox: Outbox;
  readonly #uploads: Uploads;
  readonly #accounts: TurnAccounts;
  readonly #responder: Responder;
  readonly #breaches: BreachDetector;
  readonly #readers = new Broadcast<readonly RunEvent[], FollowOptions>((signal) =>
    this.#follow(signal)
  );
  #knowsEarlierUsage: boolean;
  #goals: GoalTracker;
  /** The end of the last turn, which is shown once the session has given its status and cost. */
  #lastTurnEnd: RunEvent<"turn_end"> | undefined;
  #result: RunResult | undefined;

  constructor(context: RunContext, setup: RunSetup) {
    const {
      session,
      log,
      answering,
      usedBefore,
      goals,
      uploads,
      replaysOldTurns,
      plannedMessages,
    } = setup;
    this.id = session.id;
    this.session = session;
    this.isNew = uploads !== undefined;
    this.startedAt = session.timing.started_at ?? session.created_at;
    this.#context = context;
    this.#log = log;
    this.#outbox = new Outbox(this.id, log, (cause) => new UnconfirmedError(this, cause));
    this.hasMounts = session.resources.length > 0;
    this.#uploads = uploads ?? new Uploads(context);
    this.#accounts = new TurnAccounts(context, {
      model: session.agent.model,
      before: usedBefore ?? NO_USAGE,
    });
    this.#knowsEarlierUsage = usedBefore !== undefined;
    this.#goals = new GoalTracker(goals, plannedMessages);
    this.#breaches = new BreachDetector(answering && !replaysOldTurns ? denialsOf(session) : []);
    const decide = deciderFor(context, {
      session,
      answering,
      ask: async (call, signal) =>
        await this.#readers.options.find(({ ask }) => ask)?.ask?.(call, signal),
      isOwnTurn: () => log.timeline.isInFocusedTurn,
    });
    this.#responder = new Responder(context, this.id, decide);
  }

  /** Sends a message. The events and the result are then those of its turn alone. */
  async send(given: string | Message): Promise<void> {
    const message = typeof given === "string" ? { prompt: given } : given;
    if (this.#outbox.isUnconfirmed(message.prompt)) return void await this.resend();
    await this.#readers.stop();
    const own = message.mounts ?? [];
    const restoring = !this.hasMounts ? [] : await (await import("./files/restore.ts"))
      .restoringMounts(this.#context, { runId: this.id, mounts: own });
    const mounts = await this.#uploads.send([...restoring, ...own]);
    this.hasMounts ||= mounts.length > 0;
    // Some may be mounted even if adding them fails, and the run would break without them.
    this.#uploads.keep();
    const resources = await addMounts(this.#context, { sessionId: this.id, mounts });
    await rememberOrigins(this.#context.state, { runId: this.id, mounts });
    await this.post(message, notesOn(mounts, resources));
  }

  /** `send` for a message whose mounts the session has. `notes` describe them. */
  async post(message: Message, notes: readonly string[]): Promise<void> {
    this.#result = this.#lastTurnEnd = undefined;
    this.#goals = new GoalTracker(message.goals);
    this.#accounts.startMessage();
    this.startedAt = new Date(this.now()).toISOString();
    await this.#outbox.deliver(this.#context, { ...message, event: eventFor(message, notes) });
  }

  /** After an `UnconfirmedError`, sends the message unless the log has it. Gives whether it did. */
  resend(context = this.#context): Promise<boolean> {
    return this.#outbox.resend(context);
  }

  /** The events as they happen, until `result` with the same options would resolve. */
  async *events(options?: FollowOptions): AsyncGenerator<RunEvent> {
    for await (const events of this.batches(options)) yield* events;
  }

  /** `events`, grouped as they arrive. A call is answered only after every reader has had it. */
  async *batches(options: FollowOptions = {}): AsyncGenerator<readonly RunEvent[]> {
    const { timeoutMs = 0, signal, waitForOthers } = options;
    const deadline = new Deadline(this.#context.clock, timeoutMs, () => TIMED_OUT).arm();
    const stop = AbortSignal.any([deadline.signal, signal ?? []].flat());
    try {
      if (!waitForOthers && await this.#isStillWaiting(stop)) return;
      if (this.#result) return;
      for await (const events of this.#readers.read(options, stop)) {
        yield events;
        if (!waitForOthers && events.at(-1)?.type === "unanswered") return;
      }
    } catch (error) {
      if (error !== TIMED_OUT) throw error;
    } finally {
      deadline.disarm();
    }
  }

  /** Follows the run until it ends, waits for an answer, or the time is up. */
  async result(options?: FollowOptions): Promise<RunResult> {
    for await (const _ of this.batches(options));
    return await this.snapshot();
  }

  /** The result as far as the run has been followed. */
  async snapshot(): Promise<RunResult> {
    if (this.#result) return this.#result;
    const { timeline } = this.#log;
    // A wait that has timed out must not hang on its figures.
    const fresh = await within(
      this.#context.clock,
      FIGURES_LIMIT_MS,
      this.#freshSession(this.#context),
    );
    const spend = fresh ? await spendOf(this.#context, fresh) : UNKNOWN_SPEND;
    const facts = { state: timeline.state, ending: undefined, error: undefined };
    const info = infoOf({ ...facts, session: fresh ?? this.session }, this.#responder.unanswered);
    return this.#result ?? resultOf(info, { timeline, spend, accounts: this.#accounts });
  }

  /** The spend of all its turns so far. The session counts every call of the model as it happens. */
  async spend(signal?: AbortSignal): Promise<Spend> {
    const context = { ...this.#context, ...signal && { signal } };
    return await spendOf(context, await fetchSession(context, this.id));
  }

  /** The time on the server's clock, by which `startedAt` goes. */
  now(): number {
    return this.#context.api.serverTime();
  }

  /** Asks the engine to stop. It may finish the current turn first. */
  async interrupt(): Promise<void> {
    await sendEvents(this.#context.api, { session: this.id, events: [interruptEvent()] });
  }

  /** Deletes the run, and the files that this handle uploaded for it. The engine would keep its `outputs`. */
  async delete(outputs: readonly string[] = []): Promise<void> {
    await deleteSession(this.#context, this.id);
    await this.#uploads.discard({ keptToo: true, also: outputs });
  }

  /** For a reader that joins during a pause, which somebody else may just have answered. */
  async #isStillWaiting(signal: AbortSignal): Promise<boolean> {
    const { unanswered } = this.#responder;
    if (unanswered.length === 0) return false;
    const { state } = await probeById({ ...this.#context, signal }, this.id);
    this.#responder.recheck(state.pending);
    return this.#responder.unanswered.length > 0;
  }

  /** The one follower: the turn of the last message, and as many more as its goals need. */
  async #follow(stop: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([stop, this.#context.signal ?? []].flat());
    const context = { ...this.#context, signal };
    void loadPrices(context);
    await this.resend(context);
    while (!this.#result) {
      const ending = await follow(context, this.#log, {
        previews: this.#readers.options[0]?.previews ?? false,
        responder: this.#responder,
        publish: (events) => this.#publish(events),
      });
      const result = await this.#endTurn(context, ending);
      const next = await this.#goals.assess(result);
      if (next && "prompt" in next) {
        await this.#outbox.deliver(context, { ...next, event: eventFor(next, []) });
      } else this.#result = { ...result, ...next };
    }
  }

  /** Gives an ending if the run has to stop at once. */
  async #publish(given: readonly RunEvent[]): Promise<Ending | undefined> {
    // In a replay, what looked like the last turn may turn out not to be.
    const all = this.#lastTurnEnd ? [this.#lastTurnEnd, ...given] : given;
    const last = this.#lastTurnEnd = this.#log.timeline.lastTurnEnd(all);
    const events = last ? all.filter((event) => event !== last) : all;
    this.lastEvent = events.at(-1) ?? this.lastEvent;
    for (const event of events) this.#goals.observe(event);
    await this.#accounts.price(events);
    if (events.length > 0) await this.#readers.send(events);
    const reason = this.#breaches.find(events);
    if (!reason) return undefined;
    await this.interrupt();
    await updateSession(this.#context, this.id, { metadata: { [ERROR_KEY]: reason } })
      .catch((error: unknown) => this.#context.warn(reasonOf(error)));
    return { status: "error", at: undefined, reason };
  }

  /** Completes what the log says of a turn with what only the session and the list say. */
  async #endTurn(context: RunContext, logged: Ending): Promise<RunResult> {
    const { timeline } = this.#log;
    const fresh = await this.#freshSession(context);
    const session = fresh ?? this.session;
    // A stream may carry the end of a session without the error that ended it.
    const listed = logged.status === "interrupted" && fresh
      ? await probeAtRest(context, this.id).catch(() => context.signal?.throwIfAborted())
      : undefined;
    const ending = listed?.ending?.status === "error"
      ? { ...listed.ending, reason: listed.ending.reason ?? listed.error }
      : await checkedEnding(context, session, logged);
    const last = this.#lastTurnEnd;
    const { total, turnCostUsd } = await this.#accounts.close(fresh, {
      logged: last?.usage ?? timeline.turnUsage,
      isAlone: this.#knowsEarlierUsage && timeline.showedEveryTurn,
    });
    this.#knowsEarlierUsage = fresh !== undefined;
    this.#lastTurnEnd = undefined;
    const events: RunEvent[] = [];
    if (ending.reason && ending.reason !== timeline.error) {
      events.push({ type: "error", message: ending.reason, ts: ending.at });
    }
    if (last) events.push({ ...last, ending, costUsd: turnCostUsd });
    const info = infoOf({ session, state: timeline.state, ending, error: timeline.error });
    // Without the session, nothing counts the tokens of a roster.
    const spend = !fresh && session.agent.multiagent ? UNKNOWN_SPEND : total;
    const result = resultOf(info, { timeline, spend, accounts: this.#accounts });
    if (!timeline.ending) timeline.abandonOpenTurns();
    if (events.length > 0) await this.#readers.send(events);
    return result;
  }

  /** `undefined` if it cannot be read, as after its deletion. */
  async #freshSession(context: RunContext): Promise<RunSession | undefined> {
    const session = await fetchSession(context, this.id).catch(() => undefined);
    context.signal?.throwIfAborted();
    return session;
  }
}
