// Days and clock times in the user's time zone.

/** The zone that the `TZ` variable names, or else the system's. */
export function timeZoneOf({ env }: { env(name: string): string | undefined }): string {
  try {
    // POSIX allows a colon before the name.
    return zonedTime(0, env("TZ")?.replace(/^:/, "") ?? "").timeZoneId;
  } catch {
    return Temporal.Now.timeZoneId();
  }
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
