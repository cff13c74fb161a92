// Days and clock times in the user's time zone.

/** The zone that the `TZ` variable names, or else the system's. */
export function timeZoneOf({ env }: { env(name: string): string | undefined }): string {
  // POSIX allows a colon before the name, or the path of the zone's file.
  const name = env("TZ")?.replace(/^:?(.*\/zoneinfo\/)?/, "") ?? "";
  try {
    return zonedTime(0, offsetIn(name) ?? name).timeZoneId;
  } catch {
    return Temporal.Now.timeZoneId();
  }
}

/** POSIX also names a zone by its hours west of UTC, so `JST-9` is `+09:00`. */
function offsetIn(name: string): string | undefined {
  const [, sign, hours, minutes = "00"] =
    /^(?:[a-z]{3,}|<[\w+-]+>)([+-]?)(\d\d?)(?::(\d\d))?$/i.exec(name) ?? [];
  return hours && `${sign === "-" ? "+" : "-"}${hours.padStart(2, "0")}:${minutes}`;
}

export function zonedTime(epochMs: number, timeZone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(timeZone);
}

/** Such as `2026-09-01`. */
export function dayOf(epochMs: number, timeZone: string): string {
  return zonedTime(epochMs, timeZone).toPlainDate().toString();
}

/** The start of a date such as `2026-09-01`, and that of the next. A day need not have 24 hours. */
export function dayBounds(date: string, timeZone: string): { start: number; end: number } {
  const day = Temporal.PlainDate.from(date);
  const startOf = (day: Temporal.PlainDate): number =>
    day.toZonedDateTime(timeZone).epochMilliseconds;
  return { start: startOf(day), end: startOf(day.add({ days: 1 })) };
}
