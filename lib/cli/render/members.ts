// What the members of a roster have said. The engine reports each text up to three times.
import { delegationOf, type RunEvent, type Thread } from "../../runs/mod.ts";

/** A step in a member's branch of the tree. */
export type MemberEvent =
  & { thread: Thread }
  & (
    | { type: "asked"; text: string; opens: boolean }
    | { type: "said"; text: string }
    | { type: "finished"; problem: string | undefined }
  );

export function memberName({ agent }: Thread): string {
  return agent ?? "a member";
}

export class Members {
  /** For each text of this turn, how often each kind of event has carried it. */
  readonly #reports = new Map<string, Map<string, number>>();
  readonly #lastSaid = new Map<string | undefined, string>();
  #open = 0;

  /** The event as steps in a member's branch, each text once, or unchanged if it is none. */
  take(event: RunEvent): (MemberEvent | RunEvent)[] {
    switch (event.type) {
      case "tool_call": {
        const delegation = delegationOf(event.call);
        if (!delegation) return [event];
        const { member: agent, prompt: text = "" } = delegation;
        this.#open++;
        this.#isNew(`asked ${text}`, "call");
        return [{ type: "asked", text, opens: true, thread: { id: undefined, agent } }];
      }
      case "tool_result": {
        const delegation = event.call && delegationOf(event.call);
        if (!delegation) return [event];
        const { output, isError } = event;
        const thread = { id: undefined, agent: delegation.member };
        const said = this.#lastSaid.get(thread.agent);
        const repeats = isError || (said !== undefined && output.includes(said));
        this.#open = Math.max(0, this.#open - 1);
        return [
          ...repeats ? [] : this.#said(output, thread, "result"),
          { type: "finished", problem: isError ? output : undefined, thread },
        ];
      }
      case "message":
        if (!event.thread) return [event];
        // With several members at work, only the thread's own copy says whose it is.
        if (event.thread.agent === undefined && this.#open > 1) return [];
        return this.#said(event.text, event.thread, "message");
      case "thread_message": {
        const { text, thread = { id: undefined, agent: undefined } } = event;
        if (event.direction === "received") return this.#said(text, thread, "mirror");
        const isNew = text !== "" && this.#isNew(`asked ${text}`, "mirror");
        return isNew ? [{ type: "asked", text, opens: false, thread }] : [];
      }
      case "thread_status":
        return [];
      case "turn_end":
        this.#reports.clear();
        this.#lastSaid.clear();
        this.#open = 0;
    }
    return [event];
  }

  #said(text: string, thread: Thread, source: string): MemberEvent[] {
    if (text.trim() === "" || !this.#isNew(`said ${text}`, source)) return [];
    this.#lastSaid.set(thread.agent, text);
    return [{ type: "said", text, thread }];
  }

  /** Whether this source has now carried the text more often than any other has. */
  #isNew(text: string, source: string): boolean {
    const counts = this.#reports.get(text) ?? new Map<string, number>();
    const count = (counts.get(source) ?? 0) + 1;
    const isNew = count > Math.max(0, ...counts.values());
    this.#reports.set(text, counts.set(source, count));
    return isNew;
  }
}
