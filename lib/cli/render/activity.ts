// What a run is doing at this moment, in a few words.
import { safeLine } from "../../base/text.ts";
import { delegationOf, type RunEvent } from "../../runs/mod.ts";
import { callTitle } from "./tool_form.ts";

const PHASES: Partial<Record<RunEvent["type"], string>> = { preview: "writing", retry: "retrying" };

export class Activity {
  #phase = "queued";
  /** What to say of each call that has no result yet, by its id. */
  readonly #calls = new Map<string | undefined, string>();
  readonly #paused = new Set<string | undefined>();

  get text(): string {
    if (this.#paused.size > 0) return "waiting for an answer";
    const calls = [...this.#calls.values()];
    const others = calls.length > 1 ? ` (+${calls.length - 1})` : "";
    return calls.length > 0 ? `${calls.at(-1)}${others}` : this.#phase;
  }

  take(event: RunEvent): void {
    switch (event.type) {
      case "user_message":
      case "outcome_defined":
      case "usage":
        return;
      case "turn_end":
        this.#calls.clear();
        this.#paused.clear();
        this.#phase = "queued";
        return;
      case "tool_call": {
        const { call } = event;
        const member = delegationOf(call)?.member;
        this.#calls.set(call.id, member ? `${safeLine(member)} is working` : callTitle(call));
        break;
      }
      case "pause":
        for (const { id } of event.calls) this.#paused.add(id);
        break;
      case "tool_result":
        this.#calls.delete(event.callId);
        this.#paused.delete(event.callId);
        break;
      case "confirmation":
        this.#paused.delete(event.callId);
    }
    this.#phase = PHASES[event.type] ?? "working";
  }
}
