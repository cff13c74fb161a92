// Runs and their events as scripts get them. These types and fields are released, so they may only gain more.
import type { Json } from "../base/json.ts";
import type { PriceList } from "./cost/prices.ts";
import type { ListedRun } from "./listed.ts";
import type { RunEvent } from "./log/events.ts";
import type { FinalStatus, TurnStatus } from "./log/state.ts";
import type { RunHistory, RunInfo, RunStatus } from "./result.ts";
import type { ToolCall } from "./tools/calls.ts";
import type { Usage } from "./cost/usage.ts";

export type RunSummary = {
  id: string;
  subTask: { profile: string; title: string; sessionId: string };
  status: TurnStatus;
  startedAt: string | undefined;
  finishedAt: string | undefined;
  /** The ids of the tool calls that a paused run needs answers to. */
  waitingFor: string[] | undefined;
  /** Set while a run that was asked to stop still works. */
  stopping: true | undefined;
  /** Set if the turn ended `ok`, but the work missed its rubric. */
  unmet: true | undefined;
};

/** A row of `runs list`. */
export type RunListing = RunSummary & {
  /** Why it did not end `ok`. */
  error: string | undefined;
  /** The calls of `waitingFor`. */
  calls: CallRecord[] | undefined;
  lastActiveAt: string | undefined;
  costUsd: number | null;
};

export type RunRecord = RunSummary & {
  usage: Usage | null;
  costUsd: number | null;
  events: EventRecord[];
};

export function turnStatusOf(status: RunStatus): TurnStatus {
  return status === "waiting" ? "running" : status === "unmet" ? "ok" : status;
}

export function summaryOf(
  { id, session, status, stopping, startedAt, finishedAt, pending }: RunInfo,
): RunSummary {
  const { agent, title = "" } = session;
  return {
    id,
    subTask: { profile: agent.name ?? agent.id ?? "", title, sessionId: id },
    status: turnStatusOf(status),
    stopping: stopping || undefined,
    unmet: status === "unmet" || undefined,
    startedAt,
    finishedAt,
    waitingFor: pending.length > 0 ? pending.map((call) => call.id) : undefined,
  };
}

export function listingOf(run: ListedRun, prices: PriceList | undefined): RunListing {
  const { session: { agent, usage }, error, pending, lastActiveAt } = run;
  return {
    ...summaryOf(run),
    error,
    calls: pending.length > 0 ? pending.map(callRecord) : undefined,
    lastActiveAt,
    costUsd: prices?.costOf(agent.model, usage) ?? null,
  };
}

export function runRecord(run: RunHistory): RunRecord {
  const { id, usage = null, costUsd = null, events } = run;
  return {
    ...summaryOf(run),
    usage,
    costUsd,
    events: events.flatMap((event) => recordOf(event, id) ?? []),
  };
}

export type EventRecord = {
  type: "assistant" | "tool_call" | "tool_result" | "usage" | "error" | "progress" | "result";
  message?: string | undefined;
  toolCallId?: string | undefined;
  toolName?: string | undefined;
  input?: Json | undefined;
  output?: string;
  isError?: boolean;
  usage?: Usage;
  /** On a pause. */
  calls?: CallRecord[];
  /** On a result. */
  status?: FinalStatus;
  answer?: string | null;
  costUsd?: number | null;
  ts?: string | undefined;
  thread?: { id: string | null; agent: string | null };
  runId?: string;
};

export type CallRecord = {
  toolCallId: string;
  toolName: string | undefined;
  input: Json | undefined;
  needs: ToolCall["needs"];
};

export function callRecord({ id, name, input, needs }: ToolCall): CallRecord {
  return { toolCallId: id, toolName: name, input, needs };
}

/** `undefined` for an event that scripts do not get. */
export function recordOf(event: RunEvent, runId: string): EventRecord | undefined {
  const record = fieldsOf(event);
  if (!record) return undefined;
  const { ts, thread } = event;
  record.ts = ts;
  if (thread) record.thread = { id: thread.id ?? null, agent: thread.agent ?? null };
  record.runId = runId;
  return record;
}

function progress(message: string): EventRecord {
  return { type: "progress", message };
}

function fieldsOf(event: RunEvent): EventRecord | undefined {
  switch (event.type) {
    case "turn_start":
    case "preview":
    case "notice":
    case "unanswered":
      return undefined;
    case "message":
      return { type: "assistant", message: event.text };
    case "tool_call": {
      const { id, name, input } = event.call;
      return { type: "tool_call", toolCallId: id || undefined, toolName: name, input };
    }
    case "tool_result": {
      const { callId: toolCallId, call, output, isError } = event;
      return { type: "tool_result", toolCallId, output, isError, toolName: call?.name };
    }
    case "usage":
      return { type: "usage", usage: event.usage };
    case "error":
      return { type: "error", message: event.message };
    case "turn_end": {
      const { ending: { status }, answer = null, costUsd = null } = event;
      return { type: "result", message: `turn finished: ${status}`, status, answer, costUsd };
    }
    case "pause":
      return { ...progress("waiting for an answer"), calls: event.calls.map(callRecord) };
    case "user_message":
      return progress(`user: ${event.text}`);
    case "outcome_defined":
      return progress(`outcome: ${event.description}`);
    case "interrupt":
      return progress("cancel requested");
    case "confirmation": {
      const message = `tool call ${event.allowed ? "approved" : "denied"}`;
      return { ...progress(message), toolCallId: event.callId };
    }
    case "retry":
      return progress(`retrying: ${event.message ?? "unknown error"}`);
    case "compaction":
      return progress("context compacted");
    case "thread_message":
      return progress(`thread message ${event.direction}: ${event.text}`);
    case "thread_status":
      return progress(`thread ${event.label} ${event.status}`);
    case "verdict":
      return progress([`outcome ${event.result}`, event.explanation].filter(Boolean).join(": "));
    case "unparsed":
      return progress(event.text);
  }
}
