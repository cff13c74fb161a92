// What a client says to a session, and where it listens.
import { quote } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { ApiClient, ApiRequest } from "./client.ts";
import { SESSION_EVENTS } from "./collections.ts";
import { apiPath } from "./url.ts";

export const DECISIONS = ["allow", "deny"] as const;
export type Decision = typeof DECISIONS[number];

/** The event types that a stream can preview while they are being written. */
export const PREVIEW_TYPES = ["agent.message", "agent.thinking"] as const;

function textBlocks(...texts: string[]): Json[] {
  return texts.map((text) => ({ type: "text", text }));
}

export function messageEvent(...texts: string[]): JsonObject {
  return { type: "user.message", content: textBlocks(...texts) };
}

/** Without `thread` it is meant for the whole session. */
export function interruptEvent(thread?: string): JsonObject {
  return { type: "user.interrupt", session_thread_id: thread };
}

/** The engine takes `denyMessage` only with a denial. */
export function toolConfirmationEvent(
  toolUseId: string,
  { decision, denyMessage }: { decision: Decision; denyMessage?: string | undefined },
): JsonObject {
  return {
    type: "user.tool_confirmation",
    tool_use_id: toolUseId,
    result: decision,
    deny_message: denyMessage,
  };
}

/** Without `text` the result has no content. */
export function customToolResultEvent(
  toolUseId: string,
  { text, isError }: { text: string | undefined; isError: boolean | undefined },
): JsonObject {
  return {
    type: "user.custom_tool_result",
    custom_tool_use_id: toolUseId,
    content: text ? textBlocks(text) : undefined,
    is_error: isError,
  };
}

export function outcomeEvent(
  description: string,
  { rubric, maxIterations }: { rubric: Json; maxIterations: number },
): JsonObject {
  return { type: "user.define_outcome", description, rubric, max_iterations: maxIterations };
}

/** Appends to a session's log. The reply's `data` echoes each event with its new id. */
export function sendEvents(
  api: ApiClient,
  { session, events, idempotencyKey, signal }: {
    session: string;
    events: Json[];
    /** For a caller that sends them again itself. */
    idempotencyKey?: string;
    signal?: AbortSignal | undefined;
  },
): Promise<Json> {
  return api.json({
    method: "POST",
    path: SESSION_EVENTS.path(session),
    json: { events },
    ...idempotencyKey && { headers: { "idempotency-key": idempotencyKey } },
    action: "send events",
    signal,
  });
}

/** Large enough to be quick, and small enough that long tool results rarely overflow a reply. */
export const EVENTS_PER_PAGE = 250;

/** Asks for the second dialect: only it shows every harness's turn ends, real errors, and a span's model. */
export function eventListRequest(
  session: string,
  { types, limit = EVENTS_PER_PAGE, order = "asc", signal }: {
    types: readonly string[];
    limit?: number | undefined;
    order?: "asc" | "desc" | undefined;
    signal: AbortSignal | undefined;
  },
): ApiRequest {
  return {
    path: SESSION_EVENTS.path(session),
    query: { limit, order, "types[]": types },
    beta: true,
    action: `read the events of run ${quote(session)}`,
    signal,
  };
}

export interface StreamOptions {
  /** Follow this thread instead of the whole session. */
  thread?: string | undefined;
  /** The first frame id to replay, inclusive. Without it the stream is live only. */
  fromCursor?: string | undefined;
  /** Event types to preview. */
  deltas?: readonly string[] | undefined;
  subpath?: string | undefined;
}

/** The request to give to `openEventStream`. */
export function streamRequest(
  session: string,
  { thread, fromCursor, deltas, subpath }: StreamOptions,
): ApiRequest {
  return {
    path: thread === undefined
      ? apiPath`/v1/sessions/${session}/events/stream`
      : apiPath`/v1/sessions/${session}/threads/${thread}/stream`,
    query: { from_cursor: fromCursor, event_deltas: deltas, subpath },
    action: "stream events",
  };
}
