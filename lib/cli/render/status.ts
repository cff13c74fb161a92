// The line under a run that is working, and the one that closes it.
import { safeLine } from "../../base/text.ts";
import { formatCost, type Usage } from "../../runs/mod.ts";
import { statusPaint } from "../output/terminal.ts";
import { fit, stringWidth } from "../output/width.ts";
import { glyphsFor } from "./glyphs.ts";
import { type Canvas, hang, wrapWords } from "./wrap.ts";

/** On a narrow terminal, figures give way until the activity has this much room. */
const NARROWEST_ACTIVITY = 22;

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });

export interface Figures {
  duration: string | undefined;
  usage: Usage | undefined;
  costUsd: number | undefined;
}

/** `124K in, 2.4K out, 1.2M cached`, without the parts that are zero. */
export function tokensText(usage: Usage): string {
  const cached = usage.cacheReadTokens + usage.cacheCreateTokens;
  return Object.entries({ in: usage.inputTokens, out: usage.outputTokens, cached })
    .flatMap(([label, count]) => count ? `${COMPACT.format(count)} ${label}` : []).join(", ");
}

export function estimateText(costUsd: number | undefined): string {
  return formatCost(costUsd) + (costUsd === undefined ? "" : " (estimated)");
}

/** Both are empty while no token has been counted. */
function spendTexts({ usage, costUsd }: Figures): [tokens: string, cost: string] {
  const tokens = usage ? tokensText(usage) : "";
  return [tokens, tokens && (costUsd === undefined ? "cost unknown" : formatCost(costUsd))];
}

export function statusLine(
  status: Figures & { activity: string; keyHint: string; ticks: number },
  { width, style }: Canvas,
): string {
  const { activity, duration, keyHint, ticks } = status;
  const { spinner, gap, cut } = glyphsFor(style);
  const [tokens, cost] = spendTexts(status);
  const tails = [
    [duration, tokens, cost, keyHint],
    [duration, tokens, cost],
    [duration, cost],
    [duration],
  ].map((facts) => facts.map((fact) => fact ? gap + fact : "").join(""));
  const roomBeside = (tail: string): number => width - 2 - tail.length;
  const wanted = Math.min(stringWidth(activity), NARROWEST_ACTIVITY);
  const tail = tails.find((tail) => roomBeside(tail) >= wanted) ?? tails.at(-1) ?? "";
  return `${style.cyan(spinner.charAt(ticks % spinner.length))} ` +
    fit(activity, roomBeside(tail), cut) + style.dim(tail);
}

/** Figures that do not fit beside the status go under it, in rows that break between them. */
export function closingLines(
  ending: Figures & { id: string; status: string },
  { width, style }: Canvas,
): string[] {
  const { id, status, duration } = ending;
  const { dot, gap } = glyphsFor(style);
  const paint = statusPaint(status, style);
  const opening = `run ${safeLine(id)} finished: `;
  const facts = [duration, ...spendTexts(ending)].flatMap((fact) => fact || []);
  const rows: string[] = [];
  for (const fact of facts) {
    const joined = `${rows.at(-1)}${gap}${fact}`;
    if (rows.length > 0 && joined.length <= width - 2) rows[rows.length - 1] = joined;
    else rows.push(fact);
  }
  const beside = facts.map((fact) => gap + fact).join("");
  const fits = opening.length + status.length + beside.length <= width - 2;
  const after = fits ? beside : rows.map((row) => `\n${row}`).join("");
  const spans = [{ text: opening }, { text: status, paint }, { text: after, paint: style.dim }];
  return hang(wrapWords(spans, width - 2), `${paint(dot)} `);
}
