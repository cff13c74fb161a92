import { formatCost, type RunListing, type RunSummary } from "../../runs/mod.ts";
import type { Column, View } from "../output/view.ts";
import { formatDuration, formatTime, squeeze } from "../transcript/format.ts";

const LONGEST_REASON = 300;

/** Runs as rows. A pipe gets the five plain columns; a terminal gets ages and titles. */
export function runsView<Row extends RunSummary = RunSummary>(
  { terminal }: { terminal: boolean },
): View<Row> {
  const columns: Column<Row>[] = [
    { header: "ID", value: ({ id }) => id, kind: "id" },
    { header: "Agent", value: ({ subTask }) => subTask.profile },
    {
      header: "Status",
      value: (run) => terminal ? shownStatus(run) : run.status,
      kind: "status",
    },
    {
      header: "Started",
      value: ({ startedAt }) => terminal ? startedAt : formatTime(startedAt),
      kind: "time",
    },
    { header: "Duration", value: (run) => formatDuration(run.startedAt, run.finishedAt) },
  ];
  if (terminal) columns.push({ header: "Title", value: ({ subTask }) => subTask.title });
  return { columns, piped: "layout", headless: true };
}

function shownStatus({ status, waitingFor, stopping, unmet }: RunSummary): string {
  return waitingFor ? "waiting" : stopping ? "stopping" : unmet ? "unmet" : status;
}

/** `runsView`, to which a terminal adds the cost, and a line for a failure or a wait. */
export function listView({ terminal }: { terminal: boolean }): View<RunListing> {
  const view = runsView<RunListing>({ terminal });
  if (!terminal) return view;
  const cost: Column<RunListing> = { header: "Cost", value: costText, kind: "figure" };
  return { ...view, columns: view.columns?.toSpliced(-1, 0, cost) ?? [], note: reasonText };
}

export function costText({ costUsd }: Pick<RunListing, "costUsd">): string {
  return costUsd === null ? "-" : formatCost(costUsd);
}

/** Why a run failed, or what it waits for. */
export function reasonText({ error, calls = [] }: Pick<RunListing, "error" | "calls">): string {
  const [first, ...others] = calls;
  if (!first) return squeeze(error, LONGEST_REASON);
  const more = others.length > 0 ? `(+${others.length}) ` : "";
  return `${more}${squeeze(first.toolName) || "a tool call"} ${squeeze(first.input)}`.trimEnd();
}
