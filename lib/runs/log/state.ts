// The engine has no run resource. A run is a session, and its status is this fold of its events.
import type { Tool } from "../../api/resources/agent.ts";
import { type EventType, type SessionEvent, timeOf } from "../../api/resources/event.ts";
import { quote } from "../../base/errors.ts";
import { answeredCall, callOf, policyFor, type ToolCall, unseenCall } from "../tools/calls.ts";
import { isBudgetRefusal, judgeFailure, NO_VERDICT, REVISION_PREFIX } from "./failures.ts";

export const TURN_STATUSES = ["running", "ok", "error", "cancelled", "interrupted"] as const;
export type TurnStatus = typeof TURN_STATUSES[number];
export type FinalStatus = Exclude<TurnStatus, "running">;

export interface Ending {
  status: FinalStatus;
  at: string | undefined;
  /** Why it is not `ok`, where the log's own errors do not say. */
  reason?: string | undefined;
  /** Why the judge rejected a turn that ended `ok`. */
  unmet?: string | undefined;
}

/** The types that decide a status on the engine. `needsWholeLog` says when others matter too. */
export const LIFECYCLE_TYPES: readonly EventType[] = [
  "user.message",
  "user.define_outcome",
  "user.interrupt",
  "user.tool_confirmation",
  "user.custom_tool_result",
  "user.tool_result",
  "session.status_running",
  "session.status_idle",
  "session.status_terminated",
  "session.error",
  "agent.error",
  "agent.requires_action",
  "agent.turn_completed",
  "span.outcome_evaluation_end",
];

export type Failure = SessionEvent<"session.error" | "agent.error">;

/** Reads the retry flag of either dialect. */
export function isRetrying({ retry_status, error }: Failure): boolean {
  return retry_status.will_retry === true || error.retry_status.type === "retrying";
}

const LOST_ANSWER = "the engine no longer knew the call that was answered, which happens when " +
  "its harness restarts during a pause. The turn cannot go on: send a new message to continue";

class Turn {
  begun = false;
  /** From the pause until the last answer. An interrupt after that queues behind the resumed turn. */
  waiting = false;
  failed = false;
  /** Even one that was retried. */
  loggedError = false;
  /** The words with which a budget refused a call. */
  overBudget: string | undefined;
  verdict: SessionEvent<"span.outcome_evaluation_end"> | undefined;
  /** Calls with no result yet. */
  readonly calls = new Map<string, ToolCall>();
  readonly pending = new Set<string>();
  /** Since the pause: the calls answered, the events that did so, and answers that matched none. */
  readonly answered = new Set<string>();
  readonly answerEvents = new Set<string | undefined>();
  strayAnswers = 0;
}

export class RunState {
  /** Turns asked for and not yet closed. */
  open = 0;
  closed = 0;
  /** Of the turn that closed last. */
  ending: Ending | undefined;
  /** Whether an idle was met that can be judged only with the turn's messages and tool calls. */
  needsWholeLog = false;
  readonly #tools: readonly Tool[];
  #turn = new Turn();
  /** For each open turn, whether it was asked for with a rubric. */
  readonly #judged: boolean[] = [];
  #cancelled = false;
  /** The session was archived, terminated or deleted. */
  #sessionEnded = false;
  /** A harness may end one turn with both an idle and a `turn_completed`. */
  #justClosedByIdle = false;

  /** `tools` are those of the session's agent. */
  constructor(tools: readonly Tool[]) {
    this.#tools = tools;
  }

  /** Whether anything has picked up the current turn. */
  get begun(): boolean {
    return this.#turn.begun;
  }

  get failed(): boolean {
    return this.#turn.failed;
  }

  /** Whether an interrupt would end the run at once. The engine finishes a turn that is working. */
  get endsOnInterrupt(): boolean {
    return this.#turn.waiting && this.open === 1;
  }

  /** Whether a turn that is still open has been asked to stop. */
  get isInterrupted(): boolean {
    return this.#cancelled;
  }

  /** The calls that the run is paused on. */
  get pending(): ToolCall[] {
    return Array.from(this.#turn.pending, (id) => this.call(id) ?? unseenCall(id));
  }

  /** A call of the current turn that has no result yet. */
  call(id: string | undefined): ToolCall | undefined {
    return this.#turn.calls.get(id ?? "");
  }

  /** The end that the events alone decide, if they do. */
  get settled(): Ending | undefined {
    if (this.open === 0 && this.ending) return this.ending;
    return this.#sessionEnded ? this.abandoned() : undefined;
  }

  /** How the current turn ends if the log never closes it. */
  abandoned(): Ending {
    const status = this.#cancelled ? "cancelled" : this.failed ? "error" : "interrupted";
    return { status, at: undefined };
  }

  apply(event: SessionEvent): void {
    const turn = this.#turn;
    const followsClosingIdle = this.#justClosedByIdle;
    if (LIFECYCLE_TYPES.includes(event.type)) this.#justClosedByIdle = false;
    switch (event.type) {
      case "user.message":
      case "user.define_outcome":
        this.open++;
        this.#cancelled = false;
        return void this.#judged.push(
          event.type === "user.define_outcome" ||
            Boolean(event.content[0]?.startsWith(REVISION_PREFIX)),
        );
      case "span.outcome_evaluation_end":
        return void (turn.verdict = event);
      case "user.interrupt":
        if (this.open === 0) return;
        this.#cancelled = true;
        if (turn.waiting) this.#close(event);
        return;
      case "user.tool_confirmation":
        return this.#answer(answeredCall(event), event);
      case "user.custom_tool_result":
      case "user.tool_result":
        this.#answer(answeredCall(event), event);
        return void turn.calls.delete(answeredCall(event) ?? "");
      case "agent.tool_result":
      case "agent.mcp_tool_result":
        if (event.is_error && isBudgetRefusal(event.content[0] ?? "")) {
          turn.overBudget = event.content[0];
        }
        turn.pending.delete(answeredCall(event) ?? "");
        return void turn.calls.delete(answeredCall(event) ?? "");
      case "agent.tool_use":
      case "agent.mcp_tool_use":
      case "agent.custom_tool_use": {
        const call = callOf(event);
        turn.begun ||= this.open > 0;
        return void turn.calls.set(call.id, call);
      }
      case "agent.message":
        turn.begun ||= this.open > 0;
        return;
      case "agent.requires_action": {
        const { tool_use_id: id, tool_name } = event;
        if (!id || this.open === 0 || turn.answered.has(id)) return;
        if (!turn.calls.has(id)) turn.calls.set(id, unseenCall(id, tool_name));
        return void turn.pending.add(id);
      }
      case "session.status_running":
        return this.#resume(event);
      case "session.status_idle":
        return this.#idle(event);
      case "agent.turn_completed":
        if (!followsClosingIdle) this.#stop(event, event.stop_reason.type ?? "end_turn");
        return;
      case "session.error":
      case "agent.error":
        return this.#fail(event);
      case "session.archived":
      case "session.deleted":
      case "session.status_terminated":
        this.#sessionEnded = true;
    }
  }

  #answer(id: string | undefined, event: SessionEvent): void {
    const turn = this.#turn;
    if (id !== undefined && turn.pending.delete(id)) turn.answerEvents.add(event.id);
    else turn.strayAnswers++;
    if (id !== undefined) turn.answered.add(id);
    turn.waiting &&= turn.pending.size > 0;
  }

  #resume(event: SessionEvent): void {
    // A paused turn resumes only once all is answered, so this is the next message's turn.
    if (this.#turn.pending.size > 0 && this.open > 1) this.#close(event, { status: "interrupted" });
    this.open = Math.max(this.open, 1);
    const turn = this.#turn;
    turn.begun = true;
    turn.waiting = turn.failed = false;
    turn.strayAnswers = 0;
    for (const ids of [turn.pending, turn.answered, turn.answerEvents]) ids.clear();
  }

  #idle(event: SessionEvent<"session.status_idle">): void {
    if (this.open === 0) return;
    const { type: reason, event_ids } = event.stop_reason;
    if (reason === "requires_action" && event_ids.length > 0) return this.#pause(event, event_ids);
    if (reason === undefined || !this.#turn.begun) this.needsWholeLog = true;
    // An interrupt sent to a sleeping session is answered with an idle that ends no turn.
    if (!this.#turn.begun && (reason ?? "end_turn") === "end_turn") return;
    const closed = this.closed;
    if (reason === undefined) this.#idleWithoutReason(event);
    else this.#stop(event, reason);
    this.#justClosedByIdle = this.closed > closed;
  }

  #pause(event: SessionEvent, ids: readonly string[]): void {
    if (this.#cancelled) return this.#close(event);
    const turn = this.#turn;
    turn.begun = true;
    turn.pending.clear();
    // A list may have been written just before an answer reached the harness.
    for (const id of ids) if (!turn.answered.has(id)) turn.pending.add(id);
    turn.waiting = turn.pending.size > 0;
  }

  #stop(event: SessionEvent, stopReason: string): void {
    if (stopReason === "end_turn") return this.#close(event);
    const reason = stopReason === "requires_action"
      ? "the server paused the run and named no call to answer, so how it ended is unknown"
      : `the turn stopped with the reason ${quote(stopReason)}`;
    const explained = stopReason === "retries_exhausted" && this.#turn.failed;
    this.#close(event, { status: "error", reason: explained ? undefined : reason });
  }

  #idleWithoutReason(event: SessionEvent): void {
    const { calls, loggedError, failed, answered } = this.#turn;
    const left = [...calls.values()];
    if (failed || (left.length === 0 && !loggedError)) return this.#close(event);
    const awaitsAnswer = (call: ToolCall): boolean =>
      !answered.has(call.id) &&
      (call.needs === "result" || policyFor(this.#tools, call) === "asks");
    if (left.length > 0 && left.every(awaitsAnswer)) return this.#pause(event, [...calls.keys()]);
    const problem = left.length > 0 ? "a tool call has no result" : "the turn logged an error";
    const reason =
      `the server gave no reason for stopping, and ${problem}, so how it ended is unknown`;
    this.#close(event, { status: "error", reason });
  }

  #fail(event: Failure): void {
    if (this.open === 0) return;
    const turn = this.#turn;
    if (event.error.type === "unapplied_event") return this.#unapplied(event);
    turn.loggedError = true;
    if (!isRetrying(event)) turn.failed = turn.begun = true;
  }

  #unapplied(event: Failure): void {
    const turn = this.#turn;
    const { source_event_id: source, user_event_kind: kind = event.error.user_event_kind } = event;
    if (/message|outcome/.test(kind ?? "")) return this.#close(event, { status: "error" });
    // A second answer to a call is refused in the same words, while the turn is fine.
    const wasNeeded = source === undefined
      ? turn.strayAnswers-- <= 0 && turn.answerEvents.size > 0
      : turn.answerEvents.has(source);
    if (wasNeeded) this.#close(event, { status: "error", reason: LOST_ANSWER });
  }

  #close(event: SessionEvent, how?: Omit<Ending, "at">): void {
    if (this.open === 0) return;
    const { failed, overBudget, verdict } = this.#turn;
    const isJudged = this.#judged.shift() && !failed;
    const unjudged = isJudged && (verdict ? judgeFailure(verdict) : NO_VERDICT);
    const problem = overBudget ?? (unjudged || undefined);
    const usual = { status: failed || problem ? "error" : "ok", reason: problem } as const;
    const { status, reason } = this.#cancelled ? { status: "cancelled" as const } : how ?? usual;
    const isRejected = isJudged && status === "ok" && verdict?.result !== "satisfied";
    const unmet = isRejected
      ? `the rubric is not met: ${verdict?.explanation || verdict?.result}`
      : undefined;
    this.ending = { status, at: timeOf(event), reason, unmet };
    this.open--;
    this.closed++;
    this.#cancelled &&= this.open > 0;
    this.#turn = new Turn();
  }
}
