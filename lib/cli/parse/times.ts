// Flags that name a time: an age such as `7d`, a date, or an RFC 3339 time.
import type { Period } from "../../api/period.ts";
import { invalidValue, UsageError } from "../../base/errors.ts";
import { dayBounds, dayOf } from "../../base/time_zone.ts";
import { DAY_MS } from "../../system/clock.ts";
import { completedWith, type Flag, parsedOption } from "./options.ts";

/** A time that may depend on the present or on the user's zone, in milliseconds since the epoch. */
export type Moment = (now: number, timeZone: string) => number;

export interface PeriodFlags {
  since?: Moment | undefined;
  until?: Moment | undefined;
}

const UNIT_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
};
const FORMS =
  "an age such as 7d or 12h, today, a date such as 2026-09-01, or a time with its zone " +
  "such as 2026-09-01T09:30:00Z";

const COMMON_AGES = ["12h", "7d", "30d"];

/** `what` starts the help: "Only runs that began". */
export function sinceOption(what: string): Flag<"--since <time>", Moment | undefined> {
  const option = parsedOption(
    "--since <time>",
    `${what} since a local date, an RFC 3339 time, or an age like these`,
    (flag, text) => parseMoment(flag, text, "start"),
  );
  return completedWith(option, COMMON_AGES);
}

/** A date counts whole, so that `--since 2026-09-01 --until 2026-09-30` is all of September. */
export function untilOption(what: string): Flag<"--until <time>", Moment | undefined> {
  const option = parsedOption(
    "--until <time>",
    `${what} by the end of a date, or before a time or an age`,
    (flag, text) => parseMoment(flag, text, "end"),
  );
  return completedWith(option, COMMON_AGES);
}

/** An age such as `30d` or `1d12h`, in milliseconds. */
export function ageOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, number> {
  const option = parsedOption(usage, description, (flag, text) => {
    const age = ageOf(text.trim());
    if (age === undefined) throw invalidValue(flag, text, "an age such as 30d, 2w or 12h");
    return age;
  });
  return completedWith(option, COMMON_AGES);
}

export function periodOf(flags: PeriodFlags, now: number, timeZone: string): Period {
  const [since, until] = [flags.since, flags.until]
    .map((moment) => moment && new Date(Math.max(0, moment(now, timeZone))));
  if (since && until && since >= until) {
    throw new UsageError(
      `--since (${since.toISOString()}) must be earlier than --until (${until.toISOString()})`,
    );
  }
  return { since, until };
}

/** A blank value, which scripts pass to mean "not set", is no moment. */
function parseMoment(
  flag: string,
  given: string,
  edgeOfDay: "start" | "end",
): Moment | undefined {
  const text = given.trim();
  if (text === "") return undefined;
  const age = ageOf(text);
  if (age !== undefined) return (now) => now - age;
  if (text === "today") return (now, zone) => dayBounds(dayOf(now, zone), zone)[edgeOfDay];
  const [, date = "", clock] = DATE_AND_TIME.exec(text.toUpperCase()) ?? [];
  const time = Date.parse(clock ? `${date}T${clock}` : date);
  // `Date.parse` would take 30 February for a day in March.
  if (Number.isNaN(time) || !new Date(date).toISOString().startsWith(date)) {
    throw invalidValue(flag, given, FORMS);
  }
  return (_now, timeZone) => clock ? time : dayBounds(date, timeZone)[edgeOfDay];
}

const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)))?$/;

function ageOf(text: string): number | undefined {
  if (!/^(\d{1,9}(\.\d+)?[smhdw])+$/.test(text)) return undefined;
  return [...text.matchAll(/([\d.]+)([a-z])/g)]
    .reduce((total, [, amount, unit = ""]) => total + Number(amount) * (UNIT_MS[unit] ?? NaN), 0);
}
