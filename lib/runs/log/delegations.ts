// Which member of a roster an event belongs to. The engine marks few of them, so the rest is
// worked out from the delegations that are open.
import { asObject, asString } from "../../base/json.ts";
import type { RunEvent, Thread } from "./events.ts";
import { DELEGATION_TOOL, type ToolCall } from "../tools/calls.ts";

export interface Delegation {
  member: string | undefined;
  prompt: string | undefined;
}

/** What a call hands to a member, if it is a delegation. */
export function delegationOf({ name, needs, input }: ToolCall): Delegation | undefined {
  if (name !== DELEGATION_TOOL || needs !== "approval") return undefined;
  const { subagent_type, prompt } = asObject(input);
  return { member: asString(subagent_type), prompt: asString(prompt) };
}

/** The delegations of one turn. */
export class Delegations {
  /** Whether the turn has delegated. A member's previews look like the agent's own. */
  any = false;
  /** By the id of the call. */
  readonly #open = new Map<string, { thread: Thread; prompt: string | undefined }>();
  readonly #threadOfCall = new Map<string, Thread>();

  /** Completes the event's `thread`. */
  attribute(event: RunEvent): void {
    if (event.type === "tool_call") return this.#call(event);
    if (event.type === "tool_result" || event.type === "confirmation") {
      const id = event.callId ?? "";
      event.thread = this.#threadOfCall.get(id);
      if (event.type === "confirmation") return;
      this.#threadOfCall.delete(id);
      this.#open.delete(id);
    } else if (event.thread) event.thread = this.#threadOf(event, event.thread);
  }

  #call(event: RunEvent<"tool_call">): void {
    const delegation = delegationOf(event.call);
    if (delegation) {
      this.any = true;
      const thread = { id: undefined, agent: delegation.member };
      this.#open.set(event.call.id, { thread, prompt: delegation.prompt });
      return;
    }
    // Members have neither MCP tools nor custom ones.
    if (this.#open.size === 0 || event.call.server || event.call.needs === "result") return;
    event.thread = this.#onlyThread() ?? { id: undefined, agent: undefined };
    this.#threadOfCall.set(event.call.id, event.thread);
  }

  #threadOf(event: RunEvent, given: Thread): Thread {
    if (given.id === undefined) return this.#onlyThread() ?? given;
    const open = [...this.#open.values()];
    const unbound = open.filter(({ thread }) => thread.id === undefined);
    const text = event.type === "thread_message" ? event.text : undefined;
    const found = open.find(({ thread }) => thread.id === given.id) ??
      unbound.find(({ prompt }) => prompt === text) ??
      (unbound.length === 1 ? unbound[0] : undefined);
    if (!found) return given;
    return found.thread = { id: given.id, agent: given.agent ?? found.thread.agent };
  }

  #onlyThread(): Thread | undefined {
    return this.#open.size === 1 ? this.#open.values().next().value?.thread : undefined;
  }
}
