// Answering the calls that a run pauses on, beside its stream, each at most once.
import { isRetryable } from "../../api/retry.ts";
import { OrkError, quote } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { sendAnswers } from "./answer.ts";
import type { Answer, Answerer, ToolCall } from "./calls.ts";

export interface ResponderListener {
  /** Gets the calls that the answerer left, once it is at work on no other. */
  onUnanswered(calls: readonly ToolCall[]): Promise<unknown>;
  onFailure(error: unknown): void;
}

const MOST_TRIES = 5;
const RETRY_MS = 3000;

export class Responder {
  readonly #context: RunContext;
  readonly #runId: string;
  readonly #answerer: Answerer;
  /** The calls that have had an answer, which no replay may answer again. */
  readonly #answered = new Set<string>();
  /** Results that could not be sent. They are sent again, since a handler must not run again. */
  readonly #unsent = new Map<string, Answer>();
  /** The calls that the answerer has been given since the last `close`. */
  readonly #asked = new Set<string>();
  readonly #working = new Map<string, { withdrawal: AbortController; done: Promise<void> }>();
  #unanswered: ToolCall[] = [];
  #hasNewUnanswered = false;

  constructor(context: RunContext, runId: string, answerer: Answerer) {
    this.#context = context;
    this.#runId = runId;
    this.#answerer = answerer;
  }

  /** The calls that wait for somebody else. Empty while the answerer is at work. */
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
    for (const [id, { withdrawal }] of this.#working) {
      if (!pending.some((call) => call.id === id)) withdrawal.abort();
    }
    this.#unanswered = this.#unanswered.filter(({ id }) => pending.some((call) => call.id === id));
    for (const call of pending) {
      if (this.#asked.has(call.id) || this.#answered.has(call.id)) continue;
      this.#asked.add(call.id);
      this.#unanswered = this.#unanswered.filter(({ id }) => id !== call.id);
      const withdrawal = new AbortController();
      const done = this.#handle(call, withdrawal.signal, listener).catch(listener.onFailure);
      this.#working.set(call.id, { withdrawal, done });
    }
  }

  /** Withdraws every question and stops every handler, and waits until they have gone. */
  async close(): Promise<void> {
    const working = [...this.#working.values()];
    for (const { withdrawal } of working) withdrawal.abort();
    await Promise.all(working.map(({ done }) => done));
    this.#asked.clear();
  }

  async #handle(call: ToolCall, signal: AbortSignal, listener: ResponderListener): Promise<void> {
    try {
      const answer = await (this.#unsent.get(call.id) ?? this.#ask(call, signal));
      if (answer && answer !== "answered") await this.#send(call, answer, signal);
      else if (!answer && !signal.aborted) {
        this.#unanswered.push(call);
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

  /** An answerer fails only in its reads, before it has done anything, so it can be asked again. */
  async #ask(call: ToolCall, signal: AbortSignal): ReturnType<Answerer> {
    for (let tries = 1;; tries++) {
      try {
        return await this.#answerer(call, signal);
      } catch (error) {
        if (!isRetryable(error) || tries === MOST_TRIES) throw error;
        await this.#context.clock.sleep(RETRY_MS, signal);
      }
    }
  }

  async #send(call: ToolCall, answer: Answer, signal: AbortSignal): Promise<void> {
    if ("result" in answer) this.#unsent.set(call.id, answer);
    signal.throwIfAborted();
    try {
      await sendAnswers({ ...this.#context, signal }, this.#runId, { calls: [call], answer });
    } catch (error) {
      if (!(error instanceof OrkError)) throw error;
      throw error.addHints(`The call ${quote(call.id)} may still be waiting for its answer.`);
    }
    this.#unsent.delete(call.id);
    this.#answered.add(call.id);
  }
}
