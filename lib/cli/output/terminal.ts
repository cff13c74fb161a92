// Layouts for a terminal: tables fitted to its width, and indented detail views.
import { asText, isObject, type Json } from "../../base/json.ts";
import { countOf, safeLine, safeText, shorten } from "../../base/text.ts";
import type { Paint, Style } from "./style.ts";
import { type Block, type Column, type Table, valueIn } from "./view.ts";
import { fit, stringWidth } from "./width.ts";

export interface Screen {
  width: number;
  style: Style;
  now: number;
}

const GAP = 2;
const LONGEST_BAR = 24;
const NARROWEST_COLUMN = 12;
// More than any terminal shows, and few enough characters to measure quickly.
const LONGEST_CELL = 1000;

export function renderTerminal(blocks: readonly Block[], screen: Screen): string[] {
  return blocks.flatMap((block) => {
    if ("line" in block) return safeLine(block.line);
    if ("text" in block) return safeText(block.text);
    if ("table" in block) return tableLines(block.table, screen);
    return fieldLines(block.fields, screen.style.bold, screen.style);
  });
}

function tableLines({ columns, rows, note }: Table, { width, style, now }: Screen): string[] {
  const grid = [
    columns.map(({ header }) => safeLine(header).toUpperCase()),
    ...rows.map((row) => columns.map((column) => cellText(row, column, now))),
  ];
  const natural = columns.map(({ kind }, index) =>
    kind === "share"
      ? LONGEST_BAR
      : grid.reduce((widest, cells) => Math.max(widest, stringWidth(cells[index] ?? "")), 0)
  );
  const widths = fitColumns(columns, natural, width);
  const ellipsis = style.unicode ? "…" : "...";
  const lines = grid.map((cells, line) =>
    widths.map((room, index) => {
      const column = columns[index];
      const cell = cells[index] ?? "";
      const text = line > 0 && column?.kind === "share"
        ? bar(Number(cell), room, style)
        : fit(cell, room, ellipsis);
      const painted = (line === 0 ? style.dim : cellPaint(column, text, style))(text);
      const padding = " ".repeat(room - stringWidth(text));
      return (column?.kind === "figure" ? padding + painted : painted + padding) + " ".repeat(GAP);
    }).join("").trimEnd()
  );
  return lines.flatMap((line, index) => {
    const text = index > 0 && note?.(rows[index - 1] ?? null);
    return text ? [line, `  ${fit(safeLine(text), width - 2, ellipsis)}`] : line;
  });
}

/** The widths of the columns that fit. Long text is cut first; then the last columns are dropped. */
function fitColumns(columns: readonly Column[], natural: number[], available: number): number[] {
  const total = (widths: number[]): number =>
    widths.reduce((sum, width) => sum + width + GAP, -GAP);
  const capped = (cap: number): number[] =>
    natural.map((width, index) => canShrink(columns[index]) ? Math.min(width, cap) : width);
  let count = columns.length;
  while (count > 1 && total(capped(NARROWEST_COLUMN).slice(0, count)) > available) count--;
  let cap = available;
  while (cap > NARROWEST_COLUMN && total(capped(cap).slice(0, count)) > available) cap--;
  return capped(cap).slice(0, count);
}

function canShrink(column: Column | undefined): boolean {
  return column?.kind === undefined || column.kind === "share";
}

/** Any share above zero shows, however small. */
function bar(share: number, room: number, { unicode }: Style): string {
  if (!(share > 0)) return "";
  const steps = unicode ? 8 : 1;
  const length = Math.max(1, Math.round(Math.min(share, 1) * room * steps));
  return (unicode ? "█" : "#").repeat(Math.floor(length / steps)) +
    " ▏▎▍▌▋▊▉".charAt(length % steps).trim();
}

function cellText(row: Json, { value, kind }: Column, now: number): string {
  const text = safeLine(shorten(asText(valueIn(row, value)), LONGEST_CELL));
  return kind === "time" ? age(text, now) : text;
}

function cellPaint(column: Column | undefined, text: string, style: Style): Paint {
  if (column?.kind === "id" || column?.kind === "share") return style.cyan;
  if (column?.kind === "time") return style.dim;
  return column?.kind === "status" ? statusPaint(text, style) : String;
}

export function statusPaint(status: string, style: Style): Paint {
  if (/^(ok|active|healthy|valid|true|pass|ready)$/i.test(status)) return style.green;
  if (/^(error|fail|failed|unhealthy|invalid|interrupted|unmet|conflict)$/i.test(status)) {
    return style.red;
  }
  if (/^(running|stopping|rescheduling|paused|pending|waiting|warn)$/i.test(status)) {
    return style.yellow;
  }
  return /^(archived|terminated|cancelled|skip|skipped)$/i.test(status) ? style.dim : String;
}

const AGE_UNITS = [
  ["year", 365 * 86_400_000],
  ["month", 30 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

function age(timestamp: string, now: number): string {
  const elapsed = /^\d{4}-\d\d-\d\dT/.test(timestamp) ? now - Date.parse(timestamp) : NaN;
  if (Number.isNaN(elapsed)) return timestamp;
  const unit = AGE_UNITS.find(([, ms]) => Math.abs(elapsed) >= ms);
  if (!unit) return "just now";
  const amount = countOf(Math.floor(Math.abs(elapsed) / unit[1]), unit[0]);
  return elapsed < 0 ? `in ${amount}` : `${amount} ago`;
}

type Fields = Extract<Block, { fields: unknown }>["fields"];

function fieldLines(fields: Fields, paint: Paint, style: Style): string[] {
  const entries = fields.map(([name, value]) => {
    const lines = valueLines(value, style);
    const inline = lines.length === 1 && !hasMembers(value);
    return { label: `${safeLine(name)}:`, lines, inline };
  });
  const column = entries.filter(({ inline }) => inline)
    .reduce((widest, { label }) => Math.max(widest, stringWidth(label)), 0);
  return entries.flatMap(({ label, lines, inline }) =>
    inline
      ? `${paint(label)}${" ".repeat(column - stringWidth(label))} ${lines[0]}`.trimEnd()
      : [paint(label), ...lines.map((line) => `  ${line}`)]
  );
}

function hasMembers(value: Json | undefined): boolean {
  return (isObject(value) || Array.isArray(value)) && Object.keys(value).length > 0;
}

function valueLines(value: Json | undefined, style: Style): string[] {
  if (!hasMembers(value)) return safeText(asText(value)).trimEnd().split("\n");
  if (!Array.isArray(value)) return fieldLines(Object.entries(value ?? {}), style.dim, style);
  return value.flatMap((item) =>
    valueLines(item, style).map((line, index) => `${index === 0 ? "-" : " "} ${line}`)
  );
}
