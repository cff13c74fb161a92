// From a log's entries to the events of a run. Its size does not grow with their number.
import type { Tool } from "../../api/resources/agent.ts";
import type { SessionEvent } from "../../api/resources/event.ts";
import { Delegations } from "./delegations.ts";
import { type RunEvent, runEventOf } from "./events.ts";
import type { LogEntry } from "./merge.ts";
import { type Ending, RunState } from "./state.ts";
import { addUsage, NO_USAGE } from "../cost/usage.ts";

/** Which turns are shown: all, none yet, or the one that is current when `closed` has this value. */
type Focus =
  | { on: "all" }
  | { on: "nothing"; until?: (event: SessionEvent) => boolean }
  | { on: "turn"; closed: number; ending?: Ending };

export class Timeline {
  state: RunState;
  /** What the turn that is being shown has logged so far. */
  turnUsage = NO_USAGE;
  /** The last error of the latest turn that was shown. */
  error: string | undefined;
  /** The names of the tools that were called. */
  readonly tools = new Set<string>();
  /** When the engine took the first turn that was shown from its queue. */
  workStartedAt: string | undefined;
  /** The last message that was shown of the agent itself, in the latest such turn. */
  answer: string | undefined;
  readonly #agentTools: readonly Tool[];
  #focus: Focus;
  #delegations = new Delegations();
  /** Calls of a hidden turn that are shown all the same. */
  readonly #revealed = new Set<string | undefined>();
  #turnOver = false;
  #isWorking = false;
  #hidTurn = false;

  constructor(tools: readonly Tool[], { showAll }: { showAll: boolean }) {
    this.#agentTools = tools;
    this.state = new RunState(tools);
    this.#focus = { on: showAll ? "all" : "nothing" };
  }

  /** Shows only the turn of the message that `isOwn` finds, and nothing that it is queued behind. */
  focusOn(isOwn: (event: SessionEvent) => boolean): void {
    this.#focus = { on: "nothing", until: isOwn };
    this.turnUsage = NO_USAGE;
    this.answer = this.error = undefined;
    this.#hidTurn = false;
  }

  /** Whether the message given to `focusOn` has yet to appear. */
  get awaitsOwnMessage(): boolean {
    return this.#focus.on === "nothing";
  }

  /** Whether the current turn is that of the message given to `focusOn`, and no earlier one. */
  get isInFocusedTurn(): boolean {
    return this.#focus.on === "turn" && this.#visible;
  }

  /** How the turn in focus, or with none the run, has ended. */
  get ending(): Ending | undefined {
    const focus = this.#focus;
    if (focus.on === "turn") return focus.ending ?? this.state.settled;
    return focus.on === "all" ? this.state.settled : undefined;
  }

  /** Whether no other turn has shared the session with the one in focus. */
  get showedEveryTurn(): boolean {
    return !this.#hidTurn && this.state.open <= (this.#turnOver ? 0 : 1);
  }

  /** The event among these that ends the turn in focus, or with none the run. */
  lastTurnEnd(events: readonly RunEvent[]): RunEvent<"turn_end"> | undefined {
    const { ending } = this;
    return ending &&
      events.findLast((event): event is RunEvent<"turn_end"> =>
        event.type === "turn_end" && event.ending === ending
      );
  }

  /** Gives up the turns that are open, whose end the log will never have. */
  abandonOpenTurns(): void {
    this.state = new RunState(this.#agentTools);
    this.#delegations = new Delegations();
    this.#focus = { on: "nothing" };
  }

  /** The pending calls of an earlier turn, each once. Nobody should answer a call unseen. */
  revealPending(): RunEvent[] {
    if (this.#visible) return [];
    const unseen = this.state.pending.filter(({ id }) => !this.#revealed.has(id));
    for (const { id } of unseen) this.#revealed.add(id);
    return unseen.map((call) => ({ type: "tool_call", call }));
  }

  /** Takes in one entry, and adds what is to be shown of it to `shown`. */
  add(entry: LogEntry, shown: RunEvent[]): void {
    if (entry.type === "preview" || entry.type === "unparsed") {
      const mayBeMembers = entry.type === "preview" && this.#delegations.any;
      if (!mayBeMembers && (this.#visible || entry.type === "unparsed")) shown.push(entry);
      return;
    }
    const { state } = this;
    const isOwn = this.#focus.on === "nothing" && (this.#focus.until?.(entry) ?? false);
    if (isOwn) this.#focus = { on: "turn", closed: state.closed + state.open };
    const visible = isOwn || this.#visible;
    const { closed } = state;
    const event = runEventOf(entry, state);
    state.apply(entry);

    if (event) {
      if (event.type === "pause") event.calls = state.pending;
      this.#delegations.attribute(event);
      if (visible) this.#show(event, shown);
      else if ("callId" in event && this.#revealed.has(event.callId)) shown.push(event);
    }
    if (state.closed > closed && state.ending) {
      if (visible || this.#revealed.size > 0) this.#explain(state.ending, shown);
      if (visible) this.#endTurn(state.ending, shown);
      else this.#hidTurn = true;
      this.#delegations = new Delegations();
      this.#revealed.clear();
    }
  }

  get #visible(): boolean {
    const focus = this.#focus;
    return focus.on === "all" || (focus.on === "turn" && focus.closed === this.state.closed);
  }

  #show(event: RunEvent, shown: RunEvent[]): void {
    if (this.#turnOver && event.type !== "interrupt") this.answer = this.error = undefined;
    this.#turnOver &&= event.type === "interrupt";
    if (event.type === "usage") this.turnUsage = addUsage(this.turnUsage, event.usage);
    if (event.type === "error") this.error = event.message ?? this.error;
    if (event.type === "tool_call" && event.call.name) this.tools.add(event.call.name);
    if (!this.#isWorking) {
      // A runner logs no start of a turn, so there the message's own time has to do.
      this.workStartedAt = event.type === "turn_start" ? event.ts : this.workStartedAt ?? event.ts;
      this.#isWorking = event.type !== "user_message" && event.type !== "outcome_defined";
    }
    if (event.type === "message" && !event.thread) this.answer = event.text;
    shown.push(event);
  }

  #explain({ reason, at }: Ending, shown: RunEvent[]): void {
    if (reason) shown.push({ type: "error", message: this.error = reason, ts: at });
  }

  #endTurn(ending: Ending, shown: RunEvent[]): void {
    if (this.#turnOver) this.answer = undefined;
    this.#turnOver = true;
    if (this.#focus.on === "turn") this.#focus.ending = ending;
    shown.push({
      type: "turn_end",
      ending,
      answer: this.answer,
      usage: this.turnUsage,
      ts: ending.at,
    });
    this.turnUsage = NO_USAGE;
  }
}
