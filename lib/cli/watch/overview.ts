// The live list of `runs watch` as lines: what waits, what works, and what has failed.
import { safeLine } from "../../base/text.ts";
import {
  changeOf,
  type PriceList,
  shownStatusOf,
  type ToolCall,
  type WatchedRun,
} from "../../runs/mod.ts";
import type { Paint, Style } from "../output/style.ts";
import { fit, stringWidth } from "../output/width.ts";
import { glyphsFor } from "../render/glyphs.ts";
import { callTitle } from "../render/tool_form.ts";
import { wrapWords } from "../render/wrap.ts";
import { costText } from "../runs/view.ts";
import { squeeze } from "../transcript/format.ts";

export interface Section {
  title: string;
  paint: Paint;
  runs: readonly WatchedRun[];
  /** Whether further runs may have been left out. */
  hasMore?: boolean;
}

export interface Overview {
  sections: readonly Section[];
  selected: WatchedRun | undefined;
  /** What stands for an empty list. */
  empty: string;
  prices: PriceList | undefined;
  /** On the server's clock. */
  now: number;
}

export interface Area {
  width: number;
  height: number;
  style: Style;
}

const GAP = "  ";
const AGE_WIDTH = 4;
const COST_WIDTH = 7;
const LONGEST_DETAIL = 400;
const NARROWEST_WITH_TITLES = 99;
const NARROWEST_WITH_COSTS = 45;

/** Exactly `height` lines. */
export function overviewLines(overview: Overview, area: Area): string[] {
  const { width, height, style } = area;
  const { selected, empty } = overview;
  const sections = overview.sections.filter(({ runs }) => runs.length > 0);
  const isRoomy = height >= 16;
  const details = isRoomy && selected ? detailLines(selected, overview, area) : [];
  const frame = sections.length * (isRoomy ? 2 : 1);
  const shares = shareOut(sections.map(({ runs }) => runs.length), height - details.length - frame);
  const windows = sections.map(({ runs }, index) => windowOf(runs, shares[index]!, selected));
  const row = rowFormat(windows.flatMap(({ shown }) => shown), overview, area);
  const list = sections.flatMap(({ title, paint, runs, hasMore }, index) => {
    const { shown, first } = windows[index]!;
    const range = shown.length < runs.length ? `${first + 1}-${first + shown.length} of ` : "";
    const count = style.dim(`${shown.length > 0 ? range : ""}${runs.length}${hasMore ? "+" : ""}`);
    return [...isRoomy ? [""] : [], `${style.bold(paint(title))} ${count}`, ...shown.map(row)];
  });
  if (sections.length === 0) {
    list.push("", ...wrapWords([{ text: empty, paint: style.dim }], width));
  }
  const rows = Array.from({ length: height - details.length }, (_, index) => list[index] ?? "");
  return [...rows, ...details];
}

/** Rows go round the sections, so that a long one cannot push another off the screen. */
function shareOut(lengths: readonly number[], rows: number): number[] {
  const shares = lengths.map(() => 0);
  for (let round = 0; round < Math.max(0, ...lengths) && rows > 0; round++) {
    lengths.forEach((length, index) => round < length && rows-- > 0 && shares[index]!++);
  }
  return shares;
}

function windowOf(
  runs: readonly WatchedRun[],
  room: number,
  selected: WatchedRun | undefined,
): { shown: readonly WatchedRun[]; first: number } {
  const centred = runs.findIndex((run) => run === selected) - Math.floor(room / 2);
  const first = Math.max(0, Math.min(centred, runs.length - room));
  return { shown: runs.slice(first, first + room), first };
}

function rowFormat(
  shown: readonly WatchedRun[],
  { selected, prices, now }: Overview,
  { width, style }: Area,
): (run: WatchedRun) => string {
  const { pointer, cut } = glyphsFor(style);
  const widest = (text: (run: WatchedRun) => string, share: number): number =>
    Math.min(Math.floor(width * share), Math.max(0, ...shown.map((run) => stringWidth(text(run)))));
  const agentWidth = widest(agentOf, 0.2);
  const titleWidth = width < NARROWEST_WITH_TITLES ? 0 : widest(titleOf, 0.25);
  const costWidth = width < NARROWEST_WITH_COSTS ? 0 : COST_WIDTH;
  const detailWidth = [agentWidth, titleWidth, AGE_WIDTH, costWidth]
    .reduce((left, used) => used ? left - used - GAP.length : left, width - 2);
  const cell = (text: string, room: number, paint: Paint = String): string => {
    const kept = fit(text, Math.max(room, 0), cut);
    return paint(kept) + " ".repeat(Math.max(0, room - stringWidth(kept)));
  };
  return (run) => {
    const isSelected = run === selected;
    const isThinking = shownStatusOf(run) === "running" && !run.tool;
    const cells = [
      cell(agentOf(run), agentWidth, isSelected ? (text) => style.bold(style.cyan(text)) : String),
      cell(titleOf(run), titleWidth, isSelected ? style.cyan : style.dim),
      cell(activityOf(run), detailWidth, isThinking ? style.dim : String),
      style.dim(ageOf(run.lastActiveAt, now).padStart(AGE_WIDTH)),
      costWidth ? costText(changeOf(run, prices)).padStart(costWidth) : "",
    ];
    return `${isSelected ? style.cyan(pointer) : " "} ${cells.filter(Boolean).join(GAP)}`;
  };
}

/** The run's id, and more of its call or reason than a row has room for. */
function detailLines(run: WatchedRun, { now }: Overview, { width, style }: Area): string[] {
  const { rule, gap, cut } = glyphsFor(style);
  const started = `started ${ageOf(run.startedAt, now)} ago`;
  const heading = [run.id, shownStatusOf(run), started, titleOf(run)].filter(Boolean).join(gap);
  const [first = "", ...rest] = wrapWords([{ text: activityOf(run) }], width);
  const lines = [fit(heading, width, cut), first, fit(rest.join(" "), width, cut)];
  return [style.dim(rule.repeat(width)), ...lines];
}

export function agentOf({ session: { agent } }: WatchedRun): string {
  return squeeze(agent.name ?? agent.id);
}

export function titleOf({ session }: WatchedRun): string {
  return squeeze(session.title);
}

function activityOf({ status, stopping, pending, tool, error }: WatchedRun): string {
  const [first, ...others] = pending;
  if (first) return `${others.length > 0 ? `(+${others.length}) ` : ""}${callText(first)}`;
  if (status !== "running") return squeeze(error, LONGEST_DETAIL) || status;
  return [stopping && "stopping", tool && callText(tool)].filter(Boolean).join(": ") || "thinking";
}

function callText(call: ToolCall): string {
  const title = callTitle(call);
  // Only a built-in tool's title says what it works on.
  const input = title === safeLine(call.name ?? "") ? squeeze(call.input, LONGEST_DETAIL) : "";
  return squeeze(`${title} ${input}`, LONGEST_DETAIL);
}

const UNITS = [["d", 86_400_000], ["h", 3_600_000], ["m", 60_000]] as const;

function ageOf(time: string | undefined, now: number): string {
  const ms = Math.max(0, now - Date.parse(time ?? ""));
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ["s", 1000];
  return Number.isNaN(ms) ? "-" : `${Math.floor(ms / size)}${unit}`;
}
