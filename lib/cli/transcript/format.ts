// The plain formats of runs. Scripts read them, so they do not change.
import { asText, type Json } from "../../base/json.ts";
import type { EventRecord, Usage } from "../../runs/mod.ts";
import { safeText, shorten } from "../../base/text.ts";

const LONGEST_VALUE = 120;
/** Anything but printable ASCII with single spaces, which most values are. */
const NEEDS_SQUEEZING = /[^ -~]| {2}/;

/** `2026-07-05 09:57`, as the server's clock read. */
export function formatTime(timestamp: string | undefined): string {
  return /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)/.exec(timestamp ?? "")?.slice(1).join(" ") ?? "-";
}

/** `59s`, `1m0s`, `26h5m`, or `-` without both times. */
export function formatDuration(
  start: string | undefined,
  end: string | number | undefined,
): string {
  const ms = (typeof end === "number" ? end : Date.parse(end ?? "")) - Date.parse(start ?? "");
  if (Number.isNaN(ms)) return "-";
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60
    ? `${minutes}m${seconds % 60}s`
    : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

/** `in 1200 out 340 cache 9000`, without the parts that are zero. */
export function formatTokens({ inputTokens, outputTokens, cacheReadTokens }: Usage): string {
  return Object.entries({ in: inputTokens, out: outputTokens, cache: cacheReadTokens })
    .flatMap(([label, count]) => count ? `${label} ${count}` : []).join(" ");
}

/** A tool's name, input or output on one safe line. */
export function squeeze(value: Json | undefined, length = LONGEST_VALUE): string {
  const text = asText(value);
  const line = NEEDS_SQUEEZING.test(text)
    ? safeText(text.replace(/\r/g, " ")).replace(/\s+/g, " ")
    : text;
  return shorten(line.trim(), length);
}

/** An event's line, made safe, or `undefined` for one that has none. */
export function plainLine(event: EventRecord): string | undefined {
  switch (event.type) {
    case "tool_call":
      return `tool ${squeeze(event.toolName) || "?"} ${squeeze(event.input)}`.trimEnd();
    case "tool_result":
      return `  -> ${event.isError ? "error " : ""}${squeeze(event.output || event.message)}`
        .trimEnd();
    case "error":
      return `error: ${safeText(event.message || "unknown")}`;
    case "usage":
      return undefined;
    default:
      return event.message ? safeText(event.message) : undefined;
  }
}

/** `plainLine`, with a call's input on one line and a result's further lines indented. */
export function uncutLine(event: EventRecord): string | undefined {
  if (event.type === "tool_call") {
    return `tool ${squeeze(event.toolName) || "?"} ${safeText(asText(event.input))}`.trimEnd();
  }
  if (event.type !== "tool_result") return plainLine(event);
  const output = safeText((event.output ?? "").replace(/\r\n?/g, "\n")).trimEnd();
  return `  -> ${event.isError ? "error " : ""}${output.replaceAll("\n", "\n     ")}`.trimEnd();
}
