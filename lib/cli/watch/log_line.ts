import { safeLine } from "../../base/text.ts";
import { timeZoneOf, zonedTime } from "../../base/time_zone.ts";
import type { Cli } from "../cli.ts";

/** The local time, and then these parts. */
export function logLine({ output, context }: Cli, parts: readonly string[]): string {
  const time = zonedTime(output.now(), timeZoneOf(context)).toPlainTime();
  return safeLine([time.toString({ smallestUnit: "second" }), ...parts].filter(Boolean).join("  "));
}
