// One run for a person to read: on a terminal, or as a page of Markdown.
import { ENVIRONMENTS, itemPath } from "../../api/collections.ts";
import { listOutputs, type RunHistory, type Runs, summaryOf } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { statusPaint } from "../output/terminal.ts";
import { canvasOf } from "../render/canvas.ts";
import { type Labelled, labelledLines } from "../render/labelled.ts";
import { markdownPage } from "../render/page.ts";
import { asLines } from "../render/region.ts";
import { RunView } from "../render/run_view.ts";
import { estimateText, tokensText } from "../render/status.ts";
import { formatDuration, formatTime } from "../transcript/format.ts";

const MOST_FILES = 10;

/** What the transcript does not say. A fact that the server cannot give is left out. */
async function factsOf(
  runs: Runs,
  run: RunHistory,
  full: boolean,
): Promise<[label: string, value: string][]> {
  const { session, usage, costUsd, status, startedAt, finishedAt } = run;
  const { api, signal } = runs;
  const { id, agent, environment_id: environmentId } = session;
  const { subTask } = summaryOf(run);
  const [environment, outputs] = await Promise.all([
    environmentId && api.json({ path: itemPath(ENVIRONMENTS, environmentId), signal })
      .then((reply) => ENVIRONMENTS.read(reply).name).catch(() => undefined),
    listOutputs(runs, id).catch(() => []),
  ]);
  signal?.throwIfAborted();
  const listed = (paths: string[]): string =>
    (full || paths.length <= MOST_FILES
      ? paths
      : [...paths.slice(0, MOST_FILES), `and ${paths.length - MOST_FILES} more`]).join("\n");
  const outcome = session.outcome_evaluations.at(-1);
  const tokens = usage && tokensText(usage);
  const facts: [string, string | undefined][] = [
    ["Run", id],
    ["Agent", subTask.profile + (agent.version === undefined ? "" : `, version ${agent.version}`)],
    ["Model", agent.model.id],
    ["Environment", environment || environmentId],
    ["Title", subTask.title],
    ["Status", status],
    ["Outcome", [outcome?.result, outcome?.explanation].filter(Boolean).join(": ")],
    ["Started", startedAt && formatTime(startedAt) + (startedAt.endsWith("Z") ? " UTC" : "")],
    ["Duration", finishedAt && formatDuration(startedAt, finishedAt)],
    ["Tokens", tokens],
    ["Cost", tokens && estimateText(costUsd)],
    ["Mounted", listed(session.resources.flatMap(({ mount_path }) => mount_path ?? []))],
    ["Outputs", listed(outputs.map(({ name }) => name))],
  ];
  return facts.flatMap(([label, value]) => value ? [[label, value]] : []);
}

export async function printDetails(
  cli: Cli,
  runs: Runs,
  { run, full }: { run: RunHistory; full: boolean },
): Promise<void> {
  const { output } = cli;
  const { id, events } = run;
  const { subTask } = summaryOf(run);
  const facts = await factsOf(runs, run, full);
  if (output.format === "markdown") {
    return await output.write(markdownPage({
      title: subTask.title || `Run ${id}`,
      facts: facts.filter(([label]) => label !== "Title"),
      agent: subTask.profile,
      events,
      full,
    }));
  }
  const canvas = canvasOf(cli, { full });
  const rows = facts.map(([label, value]): Labelled => [
    `${label}:`,
    value,
    label === "Status" ? statusPaint(value, output.style) : String,
  ]);
  const view = new RunView(canvas, { continues: true });
  await output.write(asLines(labelledLines(rows, canvas())));
  for (const event of events) await output.write(asLines(view.add([event])));
  await output.write(asLines(view.flush()));
}
