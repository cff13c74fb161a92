import type { RunSummary } from "../../runs/mod.ts";
import type { Column, View } from "../output/view.ts";
import { formatDuration, formatTime } from "../transcript/format.ts";

/** Runs as rows. A pipe gets the five plain columns; a terminal gets ages and titles. */
export function runsView({ terminal }: { terminal: boolean }): View<RunSummary> {
  const columns: Column<RunSummary>[] = [
    { header: "ID", value: "id", kind: "id" },
    { header: "Agent", value: "subTask.profile" },
    {
      header: "Status",
      value: ({ status, waitingFor, stopping }) =>
        !terminal ? status : waitingFor ? "waiting" : stopping ? "stopping" : status,
      kind: "status",
    },
    {
      header: "Started",
      value: ({ startedAt }) => terminal ? startedAt : formatTime(startedAt),
      kind: "time",
    },
    { header: "Duration", value: (run) => formatDuration(run.startedAt, run.finishedAt) },
  ];
  if (terminal) columns.push({ header: "Title", value: "subTask.title" });
  return { columns, piped: "layout", headless: true };
}
