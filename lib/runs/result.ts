// The one result of a run, of which every command, a batch and the MCP server show a projection.
import { EVENT_TYPES, opensTurn } from "../api/resources/event.ts";
import type { Json } from "../base/json.ts";
import type { RunContext } from "./context.ts";
import { type Spend, TurnAccounts } from "./cost/spend.ts";
import { NO_USAGE } from "./cost/usage.ts";
import type { RunEvent } from "./log/events.ts";
import { logPages } from "./log/pages.ts";
import { checkedEnding, endingOf, type Probe } from "./log/probe.ts";
import { fetchSession, type RunSession } from "./log/session.ts";
import type { TurnStatus } from "./log/state.ts";
import { Timeline } from "./log/timeline.ts";
import type { ToolCall } from "./tools/calls.ts";

/** `waiting` is paused on calls. `unmet` ended well, but missed its rubric or schema. */
export type RunStatus = TurnStatus | "waiting" | "unmet";

/** Where a run stands. The end of its log is enough to tell. */
export interface RunInfo {
  id: string;
  session: RunSession;
  status: RunStatus;
  /** It was asked to stop, and still works. Its status is `running` until it has stopped. */
  stopping: boolean;
  /** Why it did not end `ok`. */
  error: string | undefined;
  /** The calls that it waits on. */
  pending: readonly ToolCall[];
  startedAt: string | undefined;
  finishedAt: string | undefined;
}

/** The spend is that of all its turns. A wait that timed out has the status `running`. */
export interface RunResult extends RunInfo, Spend {
  /** The agent's last message in the latest turn. */
  answer: string | undefined;
  /** The answer's JSON, where it matches the schema that was asked for. */
  value?: Json | undefined;
  /** The tools that the agent called, each once. */
  tools: string[];
  /** When the engine took the first turn that was followed from its queue. */
  workStartedAt: string | undefined;
  /** The spend of the turns since the last message that was sent through the handle. */
  sinceMessage: Spend;
}

export interface RunHistory extends RunResult {
  events: RunEvent[];
}

export function isOver({ status }: { status: RunStatus }): boolean {
  return status !== "running" && status !== "waiting";
}

/** For a person, to whom a run that was asked to stop and still works is not just `running`. */
export function shownStatusOf(
  { status, stopping }: Pick<RunInfo, "status" | "stopping">,
): RunStatus | "stopping" {
  return stopping ? "stopping" : status;
}

export function infoOf(
  { session, state, ending, error }: Pick<Probe, "session" | "state" | "ending" | "error">,
  pending: readonly ToolCall[] = ending ? [] : state.pending,
): RunInfo {
  const { started_at: startedAt } = session.timing;
  const unmet = ending?.status === "ok" ? ending.unmet : undefined;
  return {
    id: session.id,
    session,
    status: unmet ? "unmet" : ending?.status ?? (pending.length > 0 ? "waiting" : "running"),
    stopping: !ending && state.isInterrupted,
    error: ending && ending.status !== "ok" ? ending.reason ?? error : unmet,
    pending,
    // A server that keeps no `timing` still knows when the session was made.
    startedAt: startedAt === null ? undefined : startedAt ?? session.created_at,
    finishedAt: ending?.at,
  };
}

export function resultOf(
  info: RunInfo,
  { timeline, spend, accounts }: { timeline: Timeline; spend: Spend; accounts: TurnAccounts },
): RunResult {
  const { answer, tools, workStartedAt } = timeline;
  const { sinceMessage } = accounts;
  return { ...info, ...spend, answer, tools: [...tools], workStartedAt, sinceMessage };
}

/** A run as it is now, with all its events. */
export async function readHistory(context: RunContext, id: string): Promise<RunHistory> {
  const session = await fetchSession(context, id);
  const timeline = new Timeline(session.agent.tools, { showAll: true });
  const events: RunEvent[] = [];
  let queued = false;
  for await (const page of logPages(context, { id, types: EVENT_TYPES })) {
    for (const event of page.events) {
      timeline.add(event, events);
      if (opensTurn(event)) queued = event.processed_at === null;
    }
  }
  const { state, error } = timeline;
  const ending = await checkedEnding(
    context,
    session,
    endingOf(context, { session, state, queued }),
  );
  const last = timeline.lastTurnEnd(events);
  const accounts = new TurnAccounts(context, { model: session.agent.model, before: NO_USAGE });
  await accounts.price(events.filter((event) => event !== last));
  const { total: spend, turnCostUsd } = await accounts.close(session, {
    logged: last?.usage ?? timeline.turnUsage,
    isAlone: true,
  });
  if (last && ending) Object.assign(last, { ending, costUsd: turnCostUsd });
  const info = infoOf({ session, state, ending, error });
  return { ...resultOf(info, { timeline, spend, accounts }), events };
}
