// What happens in a run, in ork's own terms.
import { type SessionEvent, timeOf } from "../../api/resources/event.ts";
import { type Ending, type Failure, isRetrying, type RunState } from "./state.ts";
import { answeredCall, callOf, type ToolCall } from "../tools/calls.ts";
import { totalTokens, type Usage, usageOf } from "../cost/usage.ts";

/** A roster member's thread. The engine tells little of it, so either field may be unknown. */
export interface Thread {
  id: string | undefined;
  /** The member's name. */
  agent: string | undefined;
}

type EventFields =
  /** `notes` are what ork added to the user's text for the agent's sake. */
  | { type: "outcome_defined"; outcomeId: string | undefined; description: string; notes: string[] }
  | { type: "user_message"; text: string; notes: string[]; attachments?: string[] }
  | { type: "turn_start" }
  /** A piece of the message with this id, which is still being written. */
  | { type: "preview"; messageId: string; text: string }
  | { type: "message"; messageId: string | undefined; text: string }
  | { type: "tool_call"; call: ToolCall }
  | {
    type: "tool_result";
    callId: string | undefined;
    call: ToolCall | undefined;
    output: string;
    isError: boolean;
  }
  | { type: "pause"; calls: ToolCall[] }
  | {
    type: "confirmation";
    callId: string | undefined;
    call: ToolCall | undefined;
    allowed: boolean;
  }
  | { type: "interrupt" }
  | { type: "usage"; usage: Usage }
  | { type: "retry"; message: string | undefined }
  | { type: "error"; message: string | undefined; errorType?: string | undefined }
  | { type: "thread_message"; direction: "sent" | "received"; text: string }
  /** `label` is the name or id that the engine's own event gave. */
  | { type: "thread_status"; status: string; label: string }
  | { type: "compaction" }
  | { type: "verdict"; outcomeId: string | undefined; result: string; explanation: string }
  /** A stream's payload that is no event. */
  | { type: "unparsed"; text: string }
  /** Why nothing is happening. This and `unanswered` come from the follower, not from the log. */
  | {
    type: "notice";
    cause: "outage" | "no message" | "no worker" | "queued" | "quiet";
    message: string;
  }
  /** The run is paused on calls that nothing in this process answers. */
  | { type: "unanswered"; calls: readonly ToolCall[] }
  /** `answer` is the turn's last message from the agent itself, and `usage` is what it logged. */
  | {
    type: "turn_end";
    ending: Ending;
    answer: string | undefined;
    usage: Usage;
    costUsd?: number | undefined;
  };

/** `thread` is unset for the agent that was asked. */
export type RunEvent<Type extends EventFields["type"] = EventFields["type"]> =
  & Extract<EventFields, { type: Type }>
  & { ts?: string | undefined; thread?: Thread | undefined };

/** Starts a block of a message that ork wrote, and the user did not. */
export const NOTE_MARK = "[ork] ";

/** What an event of the log means, given the state before it. */
export function runEventOf(event: SessionEvent, before: RunState): RunEvent | undefined {
  const meant = meaningOf(event, before);
  if (meant) meant.ts = timeOf(event);
  return meant;
}

export function errorMessageOf({ error, message, content }: Failure): string | undefined {
  return error.message ?? message ?? (content.join("\n") || error.type);
}

function meaningOf(event: SessionEvent, before: RunState): RunEvent | undefined {
  switch (event.type) {
    case "user.message": {
      const isNote = (text: string, index: number): boolean =>
        index > 0 && text.startsWith(NOTE_MARK);
      const text = event.content.filter((block, index) => !isNote(block, index)).join("\n");
      const attached = event.attachments.length > 0 && { attachments: event.attachments };
      return { type: "user_message", text, notes: event.content.filter(isNote), ...attached };
    }
    case "user.define_outcome": {
      const [description = "", ...rest] = event.description?.split(`\n\n${NOTE_MARK}`) ?? [];
      const notes = rest.map((note) => NOTE_MARK + note);
      return { type: "outcome_defined", outcomeId: event.outcome_id, description, notes };
    }
    case "user.interrupt":
      return { type: "interrupt" };
    case "user.tool_confirmation": {
      // A server that logs neither the call nor the decision leaves nothing true to show.
      const { tool_use_id: callId, result } = event;
      if (callId === undefined && result === undefined) return undefined;
      return {
        type: "confirmation",
        callId,
        call: before.call(callId),
        allowed: result === "allow",
      };
    }
    case "session.status_running":
      return before.begun ? undefined : { type: "turn_start" };
    case "agent.message": {
      const text = event.content.join("\n");
      const thread = event.parent_tool_use_id ? { id: undefined, agent: undefined } : undefined;
      return text ? { type: "message", messageId: event.id, text, thread } : undefined;
    }
    case "agent.tool_use":
    case "agent.mcp_tool_use":
    case "agent.custom_tool_use":
      return { type: "tool_call", call: callOf(event) };
    case "agent.tool_result":
    case "agent.mcp_tool_result":
    case "user.custom_tool_result":
    case "user.tool_result": {
      const callId = answeredCall(event);
      const [output, isError] = [event.content.join("\n"), event.is_error === true];
      return { type: "tool_result", callId, call: before.call(callId), output, isError };
    }
    case "session.status_idle":
      return event.stop_reason.type === "requires_action"
        ? { type: "pause", calls: [] }
        : undefined;
    case "agent.requires_action":
      return { type: "pause", calls: [] };
    case "span.model_request_end": {
      // A server that counts no tokens reports zeros.
      const usage = usageOf(event.model_usage);
      return totalTokens(usage) > 0 ? { type: "usage", usage } : undefined;
    }
    case "session.error":
    case "agent.error": {
      const message = errorMessageOf(event);
      return isRetrying(event)
        ? { type: "retry", message }
        : { type: "error", message, errorType: event.error.type };
    }
    case "agent.thread_context_compacted":
      return { type: "compaction" };
    case "agent.thread_message_sent":
    case "agent.thread_message_received":
      return {
        type: "thread_message",
        direction: event.type === "agent.thread_message_sent" ? "sent" : "received",
        text: event.content.join("\n"),
        thread: {
          id: event.session_thread_id ?? event.to_session_thread_id ?? event.from_session_thread_id,
          agent: event.to_agent_name ?? event.from_agent_name,
        },
      };
    case "session.thread_created":
    case "session.thread_status_running":
    case "session.thread_status_idle":
    case "session.thread_status_rescheduled":
    case "session.thread_status_terminated":
      return {
        type: "thread_status",
        label: event.agent_name ?? event.session_thread_id ?? "",
        status: event.type.slice(event.type.lastIndexOf("_") + 1),
        thread: { id: event.session_thread_id, agent: event.agent_name },
      };
    case "span.outcome_evaluation_end": {
      const { outcome_id: outcomeId, result = "", explanation = "" } = event;
      return { type: "verdict", outcomeId, result, explanation };
    }
  }
}
