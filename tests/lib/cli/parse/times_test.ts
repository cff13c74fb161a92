import assert from "node:assert/strict";
import { ageOption, periodOf, sinceOption, untilOption } from "../../../../lib/cli/parse/times.ts";

const NOW = Date.parse("2026-09-14T10:00:00Z");

function period(since: string, until = "", timeZone = "UTC") {
  const flags = {
    since: sinceOption("Runs").parse(since, undefined),
    until: untilOption("Runs").parse(until, undefined),
  };
  return Object.values(periodOf(flags, NOW, timeZone)).map((date) => date?.toISOString());
}

Deno.test("--since takes an age, a date or a time", () => {
  for (
    const [text, time] of [
      ["7d", "2026-09-07T10:00:00.000Z"],
      [" 1w1d12h30m ", "2026-09-05T21:30:00.000Z"],
      ["1.5h", "2026-09-14T08:30:00.000Z"],
      ["999999999w", "1970-01-01T00:00:00.000Z"],
      ["2024-02-29", "2024-02-29T00:00:00.000Z"],
      ["2026-09-01T09:30:00.5+02:00", "2026-09-01T07:30:00.500Z"],
      ["2026-09-01 09:30z", "2026-09-01T09:30:00.000Z"],
      ["", undefined],
    ]
  ) assert.equal(period(text)[0], time, text);
});

Deno.test("--until includes the whole of a date, and must come after --since", () => {
  assert.deepEqual(period("2026-09-01", "2026-09-01"), [
    "2026-09-01T00:00:00.000Z",
    "2026-09-02T00:00:00.000Z",
  ]);
  assert.throws(() => period("1d", "7d"), /must be earlier than --until/);
});

Deno.test("today is the day in the user's zone", () => {
  assert.deepEqual(period("today", "today", "Pacific/Kiritimati"), [
    "2026-09-14T10:00:00.000Z",
    "2026-09-15T10:00:00.000Z",
  ]);
});

Deno.test("a time that could mean two things, or nothing, is refused", () => {
  const texts = ["7", "-7d", "1mo", "01/02/2026", "2026-09-01T09:30", "2026-02-30", "2026-13-01"];
  for (const text of [...texts, "2026-09-01T25:00Z", "2026-02-30T01:00Z", "yesterday"]) {
    assert.throws(() => period(text), /for --since: expected an age such as 7d/, text);
  }
});

Deno.test("an age is a length of time", () => {
  const option = ageOption("--older-than <age>", "");
  assert.equal(option.parse("30d", undefined), 30 * 86_400_000);
  assert.throws(() => option.parse("", undefined), /an age such as 30d/);
});

Deno.test("a date is a day of the user's zone, even one of 25 hours or with no midnight", () => {
  assert.deepEqual(period("2026-10-25", "2026-10-25", "Europe/Berlin"), [
    "2026-10-24T22:00:00.000Z",
    "2026-10-25T23:00:00.000Z",
  ]);
  assert.equal(period("2018-11-04", "", "America/Sao_Paulo")[0], "2018-11-04T03:00:00.000Z");
  assert.equal(period("2026-09-01T09:30Z", "", "Asia/Tokyo")[0], "2026-09-01T09:30:00.000Z");
});
