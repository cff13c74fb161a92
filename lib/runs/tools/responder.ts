// Answering the calls that a run pauses on, beside its stream, each at most once.
import { isRetryable } from "../../api/retry.ts";
import { OrkError, quote } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { sendAnswers } from "./answer.ts";
import type { Answer, ToolCall } from "./calls.ts";

/**
 * Gives the answer to send, finds the call `answered`, or leaves it. `withdrawn` aborts once the call
 * needs no answer, and `signal` also when the following stops.
 */
export type Decider = (
  call: ToolCall,
  signals: Signals,
) => Promise<Answer | "answered" | { unanswered: ToolCall }>;

type Signals = { signal: AbortSignal; withdrawn: AbortSignal };

export interface ResponderListener {
  /** Gets the calls that the decider left, once it is at work on no other. */
  onUnanswered(calls: readonly ToolCall[]): Promise<unknown>;
  onFailure(error: unknown): void;
}

const MOST_TRIES = 5;
const RETRY_MS = 3000;

export class Responder {
  readonly #context: RunContext;
  readonly #runId: string;
  readonly #decide: Decider;
  /** The calls that have had an answer, which no replay may answer again. */
  readonly #answered = new Set<string>();
  /** Results that could not be sent. They are sent again, so that nobody has to type one twice. */
  readonly #unsent = new Map<string, Answer>();
  /** The calls that the decider has been given since the last `close`. */
  readonly #asked = new Set<string>();
  readonly #working = new Map<string, { withdrawal: AbortController; done: Promise<void> }>();
  #closing = new AbortController();
  #unanswered: ToolCall[] = [];
  #hasNewUnanswered = false;

  constructor(context: RunContext, runId: string, decide: Decider) {
    this.#context = context;
    this.#runId = runId;
    this.#decide = decide;
  }

  /** The calls that wait for somebody else. Empty while the decider is at work. */
  get unanswered(): readonly ToolCall[] {
    return this.#working.size > 0 ? [] : this.#unanswered;
  }

  /** Takes the unanswered calls that are not among these as answered by somebody else. */
  recheck(pending: readonly ToolCall[]): void {
    for (const { id } of this.#unanswered) {
      if (!pending.some((call) => call.id === id)) this.#answered.add(id);
    }
    this.#unanswered = this.#unanswered.filter(({ id }) => !this.#answered.has(id));
  }

  /** Takes the calls that are pending now. */
  update(pending: readonly ToolCall[], listener: ResponderListener): void {
    this.withdrawAllBut(pending);
    this.#unanswered = this.#unanswered.filter(({ id }) => pending.some((call) => call.id === id));
    for (const call of pending) {
      if (this.#asked.has(call.id) || this.#answered.has(call.id)) continue;
      this.#asked.add(call.id);
      this.#unanswered = this.#unanswered.filter(({ id }) => id !== call.id);
      const withdrawal = new AbortController();
      const withdrawn = withdrawal.signal;
      const signal = AbortSignal.any(
        [withdrawn, this.#closing.signal, this.#context.signal ?? []].flat(),
      );
      const done = this.#handle(call, { signal, withdrawn }, listener).catch(listener.onFailure);
      this.#working.set(call.id, { withdrawal, done });
    }
  }

  /** Stops the questions and handlers of all other calls, which need no answer any more. */
  withdrawAllBut(pending: readonly ToolCall[]): void {
    for (const [id, { withdrawal }] of this.#working) {
      if (!pending.some((call) => call.id === id)) withdrawal.abort();
    }
  }

  /** Withdraws every question, and waits for the handlers that have started. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(Array.from(this.#working.values(), ({ done }) => done));
    this.#closing = new AbortController();
    this.#asked.clear();
  }

  async #handle(call: ToolCall, signals: Signals, listener: ResponderListener): Promise<void> {
    const { signal } = signals;
    try {
      const answer = await (this.#unsent.get(call.id) ?? this.#ask(call, signals));
      if (answer === "answered") this.#answered.add(call.id);
      else if (!("unanswered" in answer)) await this.#send(call, answer, signals);
      else if (!signal.aborted) {
        this.#unanswered.push(answer.unanswered);
        this.#hasNewUnanswered = true;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#working.delete(call.id);
    }
    if (!this.#hasNewUnanswered || this.unanswered.length === 0) return;
    this.#hasNewUnanswered = false;
    await listener.onUnanswered(this.unanswered);
  }

  /** A decider never runs a handler twice unasked, so it can be tried again. */
  async #ask(call: ToolCall, signals: Signals): ReturnType<Decider> {
    for (let tries = 1;; tries++) {
      try {
        return await this.#decide(call, signals);
      } catch (error) {
        if (!isRetryable(error) || tries === MOST_TRIES) throw error;
        await this.#context.clock.sleep(RETRY_MS, signals.signal);
      }
    }
  }

  async #send(call: ToolCall, answer: Answer, { signal, withdrawn }: Signals): Promise<void> {
    if ("result" in answer) this.#unsent.set(call.id, answer);
    signal.throwIfAborted();
    try {
      await sendAnswers({ ...this.#context, signal }, this.#runId, {
        calls: [call],
        answer,
        withdrawn,
      });
    } catch (error) {
      if (!(error instanceof OrkError)) throw error;
      throw error.addHints(`The call ${quote(call.id)} may still be waiting for its answer.`);
    }
    this.#unsent.delete(call.id);
    this.#answered.add(call.id);
  }
}
