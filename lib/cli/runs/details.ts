// One run for a person to read: on a terminal, or as a page of Markdown.
import { ENVIRONMENTS, itemPath } from "../../api/collections.ts";
import { timeZoneOf, zonedTime } from "../../base/time_zone.ts";
import {
  type RunEvent,
  type RunHistory,
  type Runs,
  shownStatusOf,
  summaryOf,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { statusPaint } from "../output/terminal.ts";
import { canvasOf } from "../render/canvas.ts";
import type { DetailCanvas } from "../render/excerpt.ts";
import { type Labelled, labelledLines } from "../render/labelled.ts";
import { markdownPage } from "../render/page.ts";
import { asLines } from "../render/region.ts";
import { RunView } from "../render/run_view.ts";
import { estimateText, tokensText } from "../render/status.ts";
import { formatDuration } from "../transcript/format.ts";

const MOST_FILES = 10;
/** The room for `09:30:00 ` before each line of the transcript. */
const GUTTER = 9;
/** A terminal that is narrower needs all its width for the text. */
const NARROWEST_WITH_TIMES = 60;

/** `2026-09-14 11:30:00 +02:00`, in three parts. */
function localTime(timestamp: string | undefined, timeZone: string): string[] {
  const ms = Date.parse(timestamp ?? "");
  if (Number.isNaN(ms)) return [];
  const time = zonedTime(ms, timeZone);
  const clock = time.toPlainTime().toString({ smallestUnit: "second" });
  return [time.toPlainDate().toString(), clock, time.offsetNanoseconds ? time.offset : "UTC"];
}

/** What the transcript does not say. A fact that the server cannot give is left out. */
async function factsOf(
  runs: Runs,
  run: RunHistory,
  { full, timeZone }: { full: boolean; timeZone: string },
): Promise<[label: string, value: string][]> {
  const { session, usage, costUsd, startedAt, finishedAt, events } = run;
  const { api, signal } = runs;
  const { id, agent, environment_id: environmentId } = session;
  const { subTask } = summaryOf(run);
  const [environment, outputs] = await Promise.all([
    environmentId && api.json({ path: itemPath(ENVIRONMENTS, environmentId), signal })
      .then((reply) => ENVIRONMENTS.read(reply).name).catch(() => undefined),
    runs.withOutputs(id, { waits: false }, ({ files }) => files).catch(() => []),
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
    ["Status", shownStatusOf(run)],
    ["Outcome", [outcome?.result, outcome?.explanation].filter(Boolean).join(": ")],
    ["Started", localTime(startedAt, timeZone).join(" ")],
    finishedAt
      ? ["Finished", localTime(finishedAt, timeZone).join(" ")]
      : ["Last event", localTime(events.findLast(({ ts }) => ts)?.ts, timeZone).join(" ")],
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
  const timeZone = timeZoneOf(cli.context);
  const facts = await factsOf(runs, run, { full, timeZone });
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
  await output.write(asLines(labelledLines(rows, canvas())));
  for (const lines of timedTranscript(events, { canvas: canvas(), timeZone })) {
    await output.write(asLines(lines));
  }
}

/** The transcript, with the time at which each step began, and the date whenever that changes. */
export function* timedTranscript(
  events: readonly RunEvent[],
  { canvas, timeZone }: { canvas: DetailCanvas; timeZone: string },
): Generator<string[]> {
  const gutter = canvas.width < NARROWEST_WITH_TIMES ? 0 : GUTTER;
  const view = new RunView(() => ({ ...canvas, width: canvas.width - gutter }), {
    continues: true,
  });
  const { dim } = canvas.style;
  let [shownDay] = localTime(events.find(({ ts }) => ts)?.ts, timeZone);
  // The view holds a call back until its result, so lines can be older than the latest event.
  let began: string | undefined;
  function timed(lines: string[]): string[] {
    return gutter === 0 ? lines : lines.flatMap((line) => {
      if (line === "") return line;
      const [day = shownDay, clock] = localTime(began, timeZone);
      const heading = day === shownDay ? [] : [dim(day ?? "")];
      [began, shownDay] = [undefined, day];
      return [...heading, (clock ? `${dim(clock)} ` : " ".repeat(gutter)) + line];
    });
  }
  for (const event of events) {
    if (!["usage", "turn_start", "turn_end"].includes(event.type)) began ??= event.ts;
    yield timed(view.add([event]));
  }
  yield timed(view.flush());
}
