import * as z from "zod";
import { AGENTS } from "../../api/collections.ts";
import { shorten } from "../../base/text.ts";
import {
  fetchSession,
  isOver,
  type RunInfo,
  type Runs,
  runsAmong,
  type SessionPage,
  sessionPages,
  summaryOf,
} from "../../runs/mod.ts";
import { rowLimit, TEXT_OFFSET, textPage } from "../bounds.ts";
import { eventText, RUN_STATE, runState, STATUS, STOPPING } from "../run_view.ts";
import { type Call, NEXT, reference, RUN_ID, type ServerState, type Tool, tool } from "../tool.ts";

const LONGEST_TITLE = 200;

const SUMMARY = z.object({
  run_id: z.string(),
  agent: z.string(),
  title: z.string(),
  status: STATUS,
  stopping: STOPPING,
  started_at: z.string().optional(),
  finished_at: z.string().optional(),
});

function rowOf({ redact }: Call, run: RunInfo): z.output<typeof SUMMARY> {
  const { profile, title } = summaryOf(run).subTask;
  return {
    run_id: run.id,
    agent: profile,
    title: shorten(redact(title), LONGEST_TITLE),
    status: run.status,
    stopping: run.stopping || undefined,
    started_at: run.startedAt,
    finished_at: run.finishedAt,
  };
}

export function listRunsTool({ supervisor }: ServerState): Tool {
  return tool({
    name: "list_runs",
    title: "List runs",
    description: "List the workspace's runs, newest first, whoever started them.",
    effect: "reads",
    input: z.strictObject({
      agent: reference("Only runs of the agent with this name or id").optional(),
      status: STATUS.optional().describe("Only runs with this status. running includes waiting"),
      limit: rowLimit({ usual: 10, most: 50 }),
      before: RUN_ID.optional().describe("Only runs older than the one with this id"),
    }),
    output: z.object({
      runs: z.array(SUMMARY),
      unreadable: z.array(z.string()).optional().describe("Ids of runs whose status is unknown"),
      next_before: z.string().optional().describe("Set if there may be more: their `before`"),
      next: NEXT,
    }),
    run: async ({ agent, status, limit, before }, call) => {
      const agentId = agent && await call.runs.names.idOf(AGENTS, agent);
      // One page at a call, since a rare status could take minutes to find.
      const page = await pageBefore(call.runs, { agentId, before });
      const [found] = await Array.fromAsync(
        runsAmong(call.runs, ReadableStream.from([page]), { status, limit }),
      );
      const { runs = [], failures = [], more = false } = found ?? {};
      const shown = new Set([...runs, ...status ? [] : failures].map(({ id }) => id));
      const last = page.sessions.findLast(({ id }) => shown.size < limit || shown.has(id))?.id;
      const summaries = await Promise.all(
        runs.map(async (run) => rowOf(call, await supervisor.confirm(run))),
      );
      return {
        runs: status === "ok" ? summaries.filter((run) => run.status === status) : summaries,
        unreadable: failures.length > 0 ? failures.map(({ id }) => id) : undefined,
        ...more && last && {
          next_before: last,
          next: `There are older runs. Call list_runs with before ${last}.`,
        },
      };
    },
  });
}

async function pageBefore(
  runs: Runs,
  { agentId, before }: { agentId: string | undefined; before: string | undefined },
): Promise<SessionPage> {
  const mark = before === undefined ? undefined : await fetchSession(runs, before);
  const markedAt = Date.parse(mark?.created_at ?? "");
  // Runs can share a millisecond, so that one is listed again, and skipped up to the mark.
  const period = Number.isNaN(markedAt) ? undefined : { until: new Date(markedAt + 1) };
  let passed = !mark;
  for await (const page of sessionPages(runs, { agentId, period })) {
    const sessions = page.sessions.filter(({ id, created_at = "" }) => {
      const isOlder = passed || Date.parse(created_at) < markedAt;
      passed ||= id === mark?.id;
      return isOlder;
    });
    if (sessions.length > 0) return { sessions, more: page.more };
  }
  return { sessions: [], more: false };
}

export function getRun({ supervisor, deliveries }: ServerState): Tool {
  return tool({
    name: "get_run",
    title: "Get a run",
    description: "Show a run as it is now, without waiting: its status, and its answer or its " +
      "whole transcript with the tool calls. Long text comes in pages.",
    effect: "reads",
    input: z.strictObject({
      run_id: RUN_ID,
      show: z.enum(["answer", "transcript"]).default("answer"),
      offset: TEXT_OFFSET,
    }),
    output: RUN_STATE.extend({ ...SUMMARY.shape, transcript: z.string().optional() }),
    run: async ({ run_id: id, show, offset }, call) => {
      const run = await supervisor.confirm(await call.runs.history(id));
      const summary = rowOf(call, run);
      if (isOver(run)) await deliveries.settle(id);
      if (show === "answer") return { ...summary, ...runState(call, run, offset) };
      const lines = run.events.flatMap((event) => eventText(event) ?? []);
      const again = "get_run for the transcript";
      const { text, ...more } = textPage(call.redact(lines.join("\n")), { offset, again });
      const state = runState(call, { ...run, answer: undefined });
      return { ...summary, ...state, transcript: text, ...more };
    },
  });
}

export function cancelRunTool({ supervisor, deliveries }: ServerState): Tool {
  return tool({
    name: "cancel_run",
    title: "Cancel a run",
    description: "Ask the engine to stop a run. A waiting run stops at once. A working one may " +
      "first finish its turn, tool calls included.",
    effect: "stops",
    input: z.strictObject({ run_id: RUN_ID }),
    output: z.object({
      run_id: z.string(),
      requested: z.boolean().describe("False if there was nothing to cancel"),
      status: STATUS,
      next: NEXT,
    }),
    run: async ({ run_id }, { background }) => {
      const run = await background.cancel(run_id);
      const { id, cancelled } = run;
      const status = (await supervisor.confirm(run)).status;
      await deliveries.settle(id);
      const next = cancelled && status === "running"
        ? "It has not stopped yet. wait_for_run tells when it has."
        : undefined;
      return { run_id: id, requested: cancelled, status, next };
    },
  });
}
