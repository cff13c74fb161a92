// A run as a watcher knows it, and the record of a change that pipes and hooks get.
import { timeOf } from "../../api/resources/event.ts";
import { DAY_MS } from "../../system/clock.ts";
import type { RunContext } from "../context.ts";
import type { PriceList } from "../cost/prices.ts";
import { latestOf, type ListedRun, readListed } from "../listed.ts";
import { logPages } from "../log/pages.ts";
import type { RunSession } from "../log/session.ts";
import { type CallRecord, listingOf } from "../records.ts";
import { shownStatusOf } from "../result.ts";
import type { StatusCache } from "../status_cache.ts";
import { answeredCall, callOf, type ToolCall } from "../tools/calls.ts";

export const WATCH_STATUSES = [
  "running",
  "waiting",
  "stopping",
  "ok",
  "unmet",
  "error",
  "interrupted",
  "cancelled",
] as const;
export type WatchStatus = typeof WATCH_STATUSES[number];

/** How far back finished runs are of interest when the watch starts. */
export const RECENT_MS = DAY_MS;

export interface WatchedRun extends ListedRun {
  /** The call that a working run is in. */
  tool?: ToolCall | undefined;
}

export type RunChange = {
  /** The same in every process that sees this change. */
  id: string;
  runId: string;
  agent: string;
  status: WatchStatus;
  title: string;
  at: string | undefined;
  error: string | undefined;
  calls: CallRecord[] | undefined;
  costUsd: number | null;
};

export function changeIdOf(run: ListedRun): string {
  return [run.id, shownStatusOf(run), run.eventId].filter(Boolean).join(":");
}

export function changeOf(run: ListedRun, prices: PriceList | undefined): RunChange {
  const { subTask: { profile: agent, title }, error, calls, costUsd } = listingOf(run, prices);
  const [id, status, at] = [changeIdOf(run), shownStatusOf(run), run.lastActiveAt];
  return { id, runId: run.id, agent, status, title, at, error, calls, costUsd };
}

/** `withTool` costs a working run one more request. */
export async function readWatched(
  context: RunContext,
  session: RunSession,
  { cache, withTool }: { cache?: StatusCache | undefined; withTool: boolean },
): Promise<WatchedRun> {
  const [run, activity] = await Promise.all([
    readListed(context, session, { cache, withCalls: true }),
    withTool && session.status === "running" ? readActivity(context, session.id) : undefined,
  ]);
  if (!activity || run.status !== "running") return run;
  return { ...run, tool: activity.tool, lastActiveAt: latestOf([run.lastActiveAt, activity.at]) };
}

const CALLS = ["agent.tool_use", "agent.mcp_tool_use", "agent.custom_tool_use"] as const;
const RESULTS = ["agent.tool_result", "agent.mcp_tool_result", "user.custom_tool_result"] as const;
/** Few, since a tool's result can be long. */
const RECENT_EVENTS = 6;

async function readActivity(
  context: RunContext,
  id: string,
): Promise<{ tool: ToolCall | undefined; at: string | undefined }> {
  const types = [...CALLS, ...RESULTS, "agent.message", "user.message"] as const;
  const page = await logPages(context, { id, types, limit: RECENT_EVENTS, order: "desc" }).next();
  const events = page.done ? [] : page.value.events;
  const open = new Map<string | undefined, ToolCall>();
  for (const event of events.toReversed()) {
    switch (event.type) {
      case "agent.tool_use":
      case "agent.mcp_tool_use":
      case "agent.custom_tool_use":
        open.set(callOf(event).id, callOf(event));
        break;
      case "agent.tool_result":
      case "agent.mcp_tool_result":
      case "user.custom_tool_result":
        open.delete(answeredCall(event));
        break;
      case "user.message":
        open.clear();
    }
  }
  return { tool: [...open.values()].at(-1), at: latestOf(events.map(timeOf)) };
}
