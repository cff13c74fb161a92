// The events of a session's log that a run is made of, in either dialect.
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
} from "../../base/json.ts";
import * as wire from "../../base/wire.ts";
import { readTokenCounts } from "./session.ts";

/** The texts in `content`, which is a list of blocks or a bare string. */
function readTexts(content: Json | undefined): string[] {
  if (typeof content === "string") return [content];
  return asArray(content).map((block) => asString(asObject(block).text))
    .filter((text) => text !== undefined);
}

const ENVELOPE = {
  id: wire.text,
  // Null on a client's event until the harness has picked it up.
  processed_at: wire.nullable(wire.text),
  // Second dialect only.
  produced_at: wire.text,
  seq: wire.text,
};

function event<Fields extends Record<string, wire.Shape<unknown>>>(
  fields: Fields,
): ReturnType<typeof wire.object<typeof ENVELOPE & Fields>> {
  return wire.object({ ...ENVELOPE, ...fields });
}

const readStopReason = wire.orShorthand(
  "type",
  wire.object({ type: wire.text, event_ids: wire.list(wire.text) }),
);

const TOOL_USE = event({
  name: wire.text,
  mcp_server_name: wire.text,
  input: wire.json,
  // The call's id on the runner path. Elsewhere that is the event's own.
  tool_use_id: wire.text,
});

const TOOL_RESULT = event({
  tool_use_id: wire.text,
  mcp_tool_use_id: wire.text,
  custom_tool_use_id: wire.text,
  content: readTexts,
  is_error: wire.flag,
});

const FAILURE = event({
  error: wire.orShorthand(
    "message",
    wire.object({
      type: wire.text,
      message: wire.text,
      retry_status: wire.object({ type: wire.text }),
      user_event_kind: wire.text,
    }),
  ),
  retry_status: wire.object({ will_retry: wire.flag }),
  message: wire.text,
  content: readTexts,
  // For an `unapplied_event`: the type and the id of the client's event.
  user_event_kind: wire.text,
  source_event_id: wire.text,
});

const THREAD_MESSAGE = event({
  content: readTexts,
  session_thread_id: wire.text,
  to_session_thread_id: wire.text,
  from_session_thread_id: wire.text,
  to_agent_name: wire.text,
  from_agent_name: wire.text,
});

const THREAD_STATUS = event({ session_thread_id: wire.text, agent_name: wire.text });

const SHAPES = {
  // `attachments` is ork's own: the types of the blocks in `content` that are not text.
  "user.message": event({ content: readTexts, attachments: wire.list(wire.text) }),
  "user.define_outcome": event({ description: wire.text, outcome_id: wire.text }),
  "user.interrupt": event({}),
  "user.tool_confirmation": event({ tool_use_id: wire.text, result: wire.text }),
  "user.custom_tool_result": TOOL_RESULT,
  "user.tool_result": TOOL_RESULT,
  // `parent_tool_use_id` marks what a roster member says.
  "agent.message": event({ content: readTexts, parent_tool_use_id: wire.text }),
  "agent.tool_use": TOOL_USE,
  "agent.mcp_tool_use": TOOL_USE,
  "agent.custom_tool_use": TOOL_USE,
  "agent.tool_result": TOOL_RESULT,
  "agent.mcp_tool_result": TOOL_RESULT,
  "agent.requires_action": event({ tool_use_id: wire.text, tool_name: wire.text }),
  "agent.turn_completed": event({ stop_reason: readStopReason }),
  "agent.error": FAILURE,
  "agent.thread_context_compacted": event({}),
  "agent.thread_message_sent": THREAD_MESSAGE,
  "agent.thread_message_received": THREAD_MESSAGE,
  "session.status_running": event({}),
  "session.status_idle": event({ stop_reason: readStopReason }),
  "session.status_terminated": event({}),
  "session.error": FAILURE,
  "session.archived": event({}),
  "session.deleted": event({}),
  "session.thread_created": THREAD_STATUS,
  "session.thread_status_running": THREAD_STATUS,
  "session.thread_status_idle": THREAD_STATUS,
  "session.thread_status_rescheduled": THREAD_STATUS,
  "session.thread_status_terminated": THREAD_STATUS,
  "span.model_request_end": event({ model_usage: readTokenCounts }),
  "span.outcome_evaluation_end": event({
    outcome_id: wire.text,
    result: wire.text,
    explanation: wire.text,
  }),
};

export type EventType = keyof typeof SHAPES;

export type SessionEvent<Type extends EventType = EventType> = {
  [T in Type]: { type: T } & ReturnType<typeof SHAPES[T]>;
}[Type];

export const EVENT_TYPES = Object.keys(SHAPES) as EventType[];

/** `undefined` for an event of any other type. */
export function readEvent(value: Json): SessionEvent | undefined {
  const fields = flattened(asObject(value));
  const { type } = fields;
  if (typeof type !== "string" || !Object.hasOwn(SHAPES, type)) return undefined;
  return SHAPES[type as EventType](fields) as SessionEvent;
}

// Other servers wrap an event in `data`, or keep a tool's call or result in a block of `content`.
// Without those fields no call could be paired with its result.
function flattened(given: JsonObject): JsonObject {
  const fields = given.id === undefined && isObject(given.data) ? given.data : given;
  const block = asObject(asArray(fields.content)[0]);
  if (block.type === "tool_use" && fields.type === "agent.tool_use") {
    return { name: block.name, input: block.input, tool_use_id: block.id, ...fields };
  }
  if (block.type === "tool_result" && fields.type === "agent.tool_result") {
    const { tool_use_id, is_error, content } = block;
    return { tool_use_id, is_error, ...fields, content };
  }
  if (fields.type !== "user.message") return fields;
  const types = asArray(fields.content).flatMap((item) => asString(asObject(item).type) ?? []);
  return { ...fields, attachments: types.filter((type) => type !== "text") };
}

/** A frame that announces a message, or carries a piece of one. Only streams have them. */
export const readPreviewFrame = wire.object({
  event: wire.object({ id: wire.text }),
  event_id: wire.text,
  delta: wire.object({ content: wire.object({ text: wire.text }) }),
});

/** The engine has registered an output. No run is made of these, so `readEvent` passes them over. */
export const OUTPUT_INDEXED = "session.output_indexed";
/** Only `key` has the file's folders. */
export const readOutputIndexed = event({ type: wire.text, file_id: wire.text, key: wire.text });

export function timeOf({ produced_at, processed_at }: SessionEvent): string | undefined {
  return produced_at ?? processed_at ?? undefined;
}

export function opensTurn(
  event: SessionEvent,
): event is SessionEvent<"user.message" | "user.define_outcome"> {
  return event.type === "user.message" || event.type === "user.define_outcome";
}

export function isFromClient({ type }: SessionEvent): boolean {
  return type.startsWith("user.");
}
