// A run as its user saw it: each of their messages, with what the agent did about it.
import { isCorrection } from "./goals.ts";
import type { RunEvent } from "./log/events.ts";
import type { Ending } from "./log/state.ts";
import type { ToolCall, ToolResult } from "./tools/calls.ts";
import { addCosts } from "./cost/prices.ts";

export interface MadeCall extends ToolCall {
  /** Unset while it has none. */
  outcome?: ToolResult;
}

/** The turn of one message, and the further turns in which ork asked for a correction. */
export interface Exchange {
  /** Without ork's notes. */
  prompt: string;
  /** The types of the message's blocks that are not text, such as `image`. */
  attachments: readonly string[];
  calls: MadeCall[];
  answer: string | undefined;
  /** Unset while one of its turns is open. */
  ending: Ending | undefined;
  /** When the engine took it from its queue. */
  startedAt: string | undefined;
  costUsd: number | undefined;
}

/** Folds a run's events, from its first on. */
export class Exchanges {
  readonly all: Exchange[] = [];
  /** The exchange of each open turn. A message that is sent during a turn waits behind it. */
  readonly #open: Exchange[] = [];
  readonly #unanswered = new Map<string | undefined, MadeCall>();
  readonly #begun = new Set<Exchange>();

  add(event: RunEvent): void {
    const [current] = this.#open;
    if (event.type === "user_message") this.#ask(event.text, event);
    else if (event.type === "outcome_defined") this.#ask(event.description, event);
    else if (event.type === "tool_call") this.#call({ ...event.call });
    else if (event.type === "tool_result") {
      const call = this.#unanswered.get(event.callId);
      if (call) call.outcome = { result: event.output, isError: event.isError };
      this.#unanswered.delete(event.callId);
    } else if (current && event.type === "turn_start" && !this.#begun.has(current)) {
      this.#begun.add(current);
      current.startedAt = event.ts;
    } else if (current && event.type === "turn_end") {
      this.#open.shift();
      current.answer = event.answer;
      current.ending = this.#open.includes(current) ? undefined : event.ending;
      current.costUsd = current.costUsd === undefined || event.costUsd === undefined
        ? undefined
        : addCosts(current.costUsd, event.costUsd);
    }
  }

  #call(call: MadeCall): void {
    const { calls = [] } = this.#open[0] ?? this.all.at(-1) ?? {};
    // A guardrail asks about a custom tool with an ordinary call, which the real one then follows.
    const asked = call.needs !== "result"
      ? -1
      : calls.findIndex(({ name, needs, outcome }) =>
        name === call.name && needs === "approval" && !outcome
      );
    if (asked >= 0) calls.splice(asked, 1);
    calls.push(call);
    this.#unanswered.set(call.id, call);
  }

  #ask(
    prompt: string,
    { ts, attachments = [] }: Pick<RunEvent<"user_message">, "ts" | "attachments">,
  ): void {
    if (this.all.length === 0 || !isCorrection(prompt)) {
      const unanswered = { calls: [], answer: undefined, ending: undefined, costUsd: 0 };
      this.all.push({ prompt, attachments, startedAt: ts, ...unanswered });
    }
    const exchange = this.all.at(-1)!;
    exchange.ending = undefined;
    this.#open.push(exchange);
  }
}

export function exchangesOf(events: Iterable<RunEvent>): Exchange[] {
  const exchanges = new Exchanges();
  for (const event of events) exchanges.add(event);
  return exchanges.all;
}
