// Whether a run's list of outputs is complete. The engine scans for files after each tool result,
// takes any time to do so, and never says that it has finished.
import { shortDigest } from "../../system/file_versions.ts";
import type { Activity, FileCall } from "./activity.ts";
import { OUTPUTS_DIRECTORY } from "./mounts.ts";
import type { Overlay } from "./overlay.ts";
import type { Listing, OutputRecord } from "./records.ts";
import { savedStateName } from "./working_copy.ts";

/** The engine's target for 95 scans in 100. */
const USUAL_SCAN_MS = 5000;
/** After a command that may have written anything, while no scan has shown any sign of it. */
const SLOW_SCAN_MS = 10_000;
/** A scan registers one file at a time. */
const BETWEEN_FILES_MS = 2000;
/** For a file that a command only names, and so may never have written. */
const NAMED_FILE_MS = 30_000;
/** The last scan comes when the sandbox is released, after 60 idle seconds. */
const LAST_SCAN_MS = 90_000;

const NAMED_FILE = new RegExp(`${OUTPUTS_DIRECTORY}/([\\w./-]*\\w\\.\\w+)`, "g");

export interface Outlook {
  /** What is known to have been written, and is not listed or not in its last version. */
  missing: string[];
  /** Until when, on the server's clock, to wait for `missing` or for what nothing announces. */
  waitUntil: number;
  /** Whether a file that appears sooner could end the wait. */
  polls: boolean;
}

/** `startedAt` stands in for any time that the server did not give. */
export function outlookOf(
  activity: Activity,
  { records, unplaced, overlays, startedAt, expectsFiles }: Listing & {
    overlays: readonly Overlay[];
    startedAt: number;
    expectsFiles?: boolean | undefined;
  },
): Outlook {
  const timeOf = ({ at }: { at: number }): number => Number.isNaN(at) ? startedAt : at;
  const latest = (times: { at: number }[]): number =>
    times.reduce((most, item) => Math.max(most, timeOf(item)), -Infinity);
  const newest = new Map(records.map((record) => [record.name, record]));
  const missing = [...expectedFiles(activity, overlays)]
    .filter(([name, digest]) => !matches(newest.get(name), digest)).map(([name]) => name);
  missing.push(...unplaced.map(({ name }) => name).filter((name) => !missing.includes(name)));
  missing.push(...unsavedStates(activity, { overlays, records }));
  const lastListed = latest([...records, ...unplaced]);
  if (missing.length > 0) {
    const waitUntil = Math.max(latest(activity.calls), lastListed) + LAST_SCAN_MS;
    return { missing, waitUntil, polls: true };
  }

  const vague = activity.calls
    .filter((call) =>
      call.kind === "command" || (call.kind === "write" && !call.digest && nameOf(call))
    );
  if (vague.length === 0) return { missing, waitUntil: -Infinity, polls: false };
  const named = vague.filter((call) =>
    call.kind === "command" && call.text.matchAll(NAMED_FILE).some(([, name]) => !newest.has(name!))
  );
  const unseen = vague.filter((call) =>
    timeOf(call) > lastListed && !(call.kind === "command" && call.receipts.size > 0)
  );
  const quiet = Math.max(
    latest(vague) + USUAL_SCAN_MS,
    latest(unseen) + SLOW_SCAN_MS,
    lastListed + BETWEEN_FILES_MS,
  );
  // No scan has shown that the engine keeps up with this turn.
  const turn = activity.turns.at(-1) ?? -1;
  const unscanned = expectsFiles && records.every(({ position }) => position < turn)
    ? unseen.filter(({ position }) => position > turn)
    : [];
  const patient = Math.max(latest(named) + NAMED_FILE_MS, latest(unscanned) + LAST_SCAN_MS);
  return { missing, waitUntil: Math.max(quiet, patient), polls: patient > quiet };
}

/** The archives that work.sh last reported, and that no record holds yet. */
function unsavedStates(
  { calls }: Activity,
  { overlays, records }: { overlays: readonly Overlay[]; records: readonly OutputRecord[] },
): string[] {
  return overlays.flatMap(({ copy }) => {
    const digest = calls.flatMap((call) =>
      call.kind === "command" && call.receipts.get(copy.name) || []
    )
      .findLast((digest) => digest !== "-");
    const name = savedStateName(copy);
    return digest && !records.some((record) => record.name === name && matches(record, digest))
      ? name
      : [];
  });
}

function matches(record: OutputRecord | undefined, digest: string | undefined): boolean {
  return record !== undefined &&
    (!digest || !record.sha256 || shortDigest(record.sha256) === digest);
}

function nameOf({ path }: Extract<FileCall, { path: string }>): string | undefined {
  return path.startsWith(`${OUTPUTS_DIRECTORY}/`)
    ? path.slice(OUTPUTS_DIRECTORY.length + 1)
    : undefined;
}

/** The outputs that must exist, each with its digest if no later call could have changed it. */
function expectedFiles(
  { calls }: Activity,
  overlays: readonly Overlay[],
): Map<string, string | undefined> {
  const expected = new Map<string, string | undefined>();
  const drop = (isGone: (name: string) => boolean): void =>
    [...expected.keys()].filter(isGone).forEach((name) => expected.delete(name));
  const takeManifest = ({ copy, states }: Overlay, { exact }: { exact: boolean }): void => {
    for (const { path, after } of states.at(-1)?.entries ?? []) {
      if (!after) expected.delete(copy.prefix + path);
      else if (exact || !expected.has(copy.prefix + path)) {
        expected.set(copy.prefix + path, exact ? after.digest : undefined);
      }
    }
  };
  for (const call of calls) {
    if (call.kind !== "command") {
      const name = nameOf(call);
      if (name && call.kind === "write") expected.set(name, call.digest);
      else if (name) drop((other) => `${other}/`.startsWith(name.replace(/\/?$/, "/")));
      continue;
    }
    // The command may have changed any file, or removed one that it names before a scan saw it.
    for (const name of expected.keys()) expected.set(name, undefined);
    if (/\b(rm|mv)\b/.test(call.text)) {
      drop((name) =>
        name.split("/").some((part) => call.text.includes(part)) || call.text.includes("*")
      );
    }
    for (const overlay of overlays) {
      if (overlay.states.at(-1)?.call === call.position) takeManifest(overlay, { exact: true });
    }
  }
  for (const overlay of overlays) {
    const state = overlay.states.at(-1);
    // The agent may have discarded the receipt.
    if (state && state.call === undefined) takeManifest(overlay, { exact: false });
  }
  return expected;
}
