// ork's side of one run of a case: the messages that it sends, and the results that it gives.
//
// How far it has come is read from the run's log alone, so a rerun repeats nothing.
import { OrkError } from "../base/errors.ts";
import {
  Exchanges,
  type Goals,
  type Handlers,
  type Message,
  type RunEvent,
  type ToolCall,
  type ToolResult,
} from "../runs/mod.ts";
import type { ToolResults } from "./cases/tool_results.ts";
import type { CaseResult, TurnResult } from "./result.ts";

export interface Script {
  prompt: string;
  /** Each is sent once the turn before it has ended `ok`. */
  followUps?: readonly string[] | undefined;
  /** Only the last message has to meet them. */
  goals?: Goals | undefined;
  toolResults?: ToolResults | undefined;
}

export class Conversation {
  readonly messages: readonly string[];
  readonly #goals: Goals | undefined;
  readonly #toolResults: ToolResults | undefined;
  readonly #exchanges = new Exchanges();
  /** The ids of the calls of each custom tool, in the order of the log. */
  readonly #calls = new Map<string, string[]>();
  /** How many of the messages have had a turn that ended `ok`, as far as `next` has seen. */
  #done = 0;

  constructor({ prompt, followUps = [], goals, toolResults }: Script) {
    this.messages = [prompt, ...followUps];
    this.#goals = goals;
    this.#toolResults = toolResults;
  }

  /** Needs every event of the run, from its first on. */
  observe(event: RunEvent): void {
    if (event.type === "tool_call") {
      const { id, name = "", needs } = event.call;
      if (needs === "result") this.#calls.set(name, [...this.#calls.get(name) ?? [], id]);
    } else if (this.messages.length > 1) this.#exchanges.add(event);
  }

  /** Call when the run has ended `ok`. Throws if its log is not the start of this conversation. */
  next(runId: string): Message | undefined {
    if (this.messages.length === 1) return undefined;
    const logged = this.#exchanges.all.length;
    if (logged <= this.#done || this.#endedWell() < logged) {
      throw new OrkError("the run has had a message that is not the next of its case");
    }
    this.#done = logged;
    const prompt = this.messages[logged];
    if (prompt === undefined) return undefined;
    const goals = logged === this.messages.length - 1 ? this.#goals : undefined;
    // The same message of a process that was killed may still be on its way.
    return { prompt, goals, requestKey: `${runId}-message-${logged + 1}` };
  }

  /** What a conversation adds to its result. The time between its turns is not the agent's. */
  figures(
    { status }: Pick<CaseResult, "status">,
  ): Partial<Pick<CaseResult, "turns" | "durationMs">> {
    if (this.messages.length === 1) return {};
    const count = Math.min(this.#endedWell(), this.messages.length - (status === "ok" ? 0 : 1));
    const turns = this.#exchanges.all.slice(0, count).map((exchange): TurnResult => {
      const durationMs = Date.parse(exchange.ending?.at ?? "") -
        Date.parse(exchange.startedAt ?? "");
      return {
        answer: exchange.answer ?? null,
        costUsd: exchange.costUsd ?? null,
        durationMs: durationMs >= 0 ? durationMs : null,
      };
    });
    if (status !== "ok") return { turns };
    const times = turns.flatMap(({ durationMs }) => durationMs ?? []);
    const durationMs = times.length === turns.length ? times.reduce((a, b) => a + b) : null;
    return { turns, durationMs };
  }

  /** Without those of the tools that the case answers, even once their results have run out. */
  handlersLeft(handlers: Handlers | undefined): Handlers | undefined {
    if (!handlers || !this.#toolResults) return handlers;
    const left = [...handlers.byName].filter(([name]) => !this.#toolResults!.has(name));
    return { ...handlers, byName: new Map(left) };
  }

  resultFor({ id, name = "", needs }: ToolCall): ToolResult | undefined {
    const results = needs === "result" ? this.#toolResults?.get(name) : undefined;
    return Array.isArray(results) ? results[this.#numberOf(name, id) - 1] : results;
  }

  /** Why the run cannot go on from these calls. */
  explainWait(pending: readonly ToolCall[]): string {
    const names = [...new Set(pending.map(({ name = "a tool" }) => name))].join(", ");
    const { id = "", name } = pending.find(({ needs }) => needs === "result") ?? {};
    return this.#toolResults && name
      ? `tool_results has no result for call ${this.#numberOf(name, id)} of ${name}`
      : `it needs an answer to its call of ${names}`;
  }

  #numberOf(name: string, id: string): number {
    return (this.#calls.get(name) ?? []).indexOf(id) + 1;
  }

  /** How many of the first exchanges are those of the case, and ended `ok`. */
  #endedWell(): number {
    const { all } = this.#exchanges;
    const other = all.findIndex(({ prompt, ending }, index) =>
      ending?.status !== "ok" || prompt.trim() !== this.messages[index]?.toWellFormed()
    );
    return other < 0 ? all.length : other;
  }
}
