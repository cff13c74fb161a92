// Waits until the engine has listed all that a run wrote.
import { OrkError, quote } from "../../base/errors.ts";
import { listWords } from "../../base/text.ts";
import type { RunContext } from "../context.ts";
import { type Activity, readActivity, updateRegistrations } from "./activity.ts";
import { outlookOf } from "./expected.ts";
import { isSince, type Overlay, overlayOf } from "./overlay.ts";
import { Downloads, listRecords, type OutputFile, type OutputRecord } from "./records.ts";
import { WORK_FOLDER } from "./working_copy.ts";

const POLL_MS = { first: 250, most: 2000 };
/** How long the list of events may lag behind the stream that showed a turn's end. */
const LOG_LAG_MS = 5000;
const MOST_NAMED = 5;

export interface Settled {
  context: RunContext;
  runId: string;
  /** The newest version of each file that is for the user, sorted by name. */
  files: OutputFile[];
  /** The names that the agent wrote and the engine has not listed. */
  missing: string[];
  /** Every version of every file, ork's own included, oldest first. */
  records: OutputRecord[];
  overlays: Overlay[];
  activity: Activity;
  downloads: Downloads;
}

export interface SettleOptions {
  /** Whether the turn is known to have ended. By default the log decides. */
  hasEnded?: boolean;
  /** Otherwise it gives what is listed now. `for-code` waits only in a run that was sent code. */
  waits?: boolean | "for-code";
  /** Waits for the engine's last scan before it believes that a turn's commands wrote nothing. */
  expectsFiles?: boolean | undefined;
  /** Called once, before a wait of more than a moment. */
  onWait?: (() => Promise<void>) | undefined;
}

/** Waits for an ended turn's last files. What was downloaded is removed when `work` ends. */
export async function withSettled<T>(
  given: RunContext,
  { runId, ...options }: SettleOptions & { runId: string; activity?: Activity },
  work: (settled: Settled) => T | Promise<T>,
): Promise<T> {
  const context = { ...given, api: given.api.paced() };
  const downloads = new Downloads(context, runId);
  try {
    return await work(await settle({ context, runId, downloads }, options));
  } finally {
    await downloads.close();
  }
}

async function settle(
  { context, runId, downloads }: Pick<Settled, "context" | "runId" | "downloads">,
  { hasEnded = false, waits = true, expectsFiles, onWait, activity: known }: SettleOptions & {
    activity?: Activity;
  },
): Promise<Settled> {
  const { api, clock, signal } = context;
  let activity = known ?? await readActivity(context, runId);
  const startedAt = api.serverTime();
  let now = startedAt;
  for (let pollMs = POLL_MS.first;; pollMs = Math.min(2 * pollMs, POLL_MS.most)) {
    const listing = await listRecords(context, runId, activity);
    const { records } = listing;
    const overlays = await overlaysOf({ activity, records, downloads });
    const outlook = outlookOf(activity, { ...listing, overlays, startedAt, expectsFiles });
    const { missing, waitUntil, polls } = outlook;
    now = Math.max(now, api.serverTime());
    const logLags = hasEnded && !activity.isOver && now < startedAt + LOG_LAG_MS;
    const isPatient = waits === "for-code" ? overlays.length > 0 : waits;
    if (!isPatient || !(hasEnded || activity.isOver) || (!logLags && now >= waitUntil)) {
      const files = filesAmong(records, overlays);
      return { context, runId, files, missing, records, overlays, activity, downloads };
    }
    const ms = logLags ? pollMs : Math.min(waitUntil - now, polls ? pollMs : Infinity);
    if (now + ms > startedAt + POLL_MS.most) {
      await onWait?.();
      onWait = undefined;
    }
    await clock.sleep(ms, signal);
    now += ms;
    if (logLags) activity = await readActivity(context, runId);
    else await updateRegistrations(context, runId, activity);
  }
}

async function overlaysOf(
  source: Pick<Settled, "activity" | "records" | "downloads">,
): Promise<Overlay[]> {
  const overlays = [];
  for (const copy of source.activity.copies.values()) overlays.push(await overlayOf(copy, source));
  return overlays;
}

/** The run as it stood before the message at `end`, with the copies that this message replaced. */
export async function settledBefore(settled: Settled, end: number): Promise<Settled> {
  const { activity: whole, downloads } = settled;
  const activity: Activity = {
    ...whole,
    calls: whole.calls.filter(({ position }) => position < end),
    copies: new Map(whole.replaced.get(end)?.map((copy) => [copy.name, copy])),
    replaced: new Map(),
    restarts: whole.restarts.filter((position) => position < end),
    isOver: true,
  };
  const successor = [...whole.copies.values(), ...[...whole.replaced.values()].flat()]
    .find(({ position }) => position === end)!;
  const records = settled.records.filter((record) => !isSince(successor, record));
  const overlays = await overlaysOf({ activity, records, downloads });
  const { missing } = outlookOf(activity, { records, unplaced: [], overlays, startedAt: 0 });
  return { ...settled, activity, records, overlays, missing, files: filesAmong(records, overlays) };
}

function filesAmong(records: readonly OutputRecord[], overlays: readonly Overlay[]): OutputFile[] {
  const deleted = new Set(
    overlays.flatMap(({ copy, files }) =>
      [...files].flatMap(([path, { after }]) => after ? [] : copy.prefix + path)
    ),
  );
  return [...new Map(records.map((record) => [record.name, record])).values()]
    .filter(({ name, isDeleted }) =>
      !isDeleted && !deleted.has(name) && !name.startsWith(`${WORK_FOLDER}/`)
    )
    .map(({ id, name, sizeBytes, sha256 }) => ({ id, name, sizeBytes, sha256 }))
    .sort((a, b) => a.name < b.name ? -1 : 1);
}

/** The error for files that were written and never listed, if there are any. */
export function missingError({ runId, missing }: Settled): OrkError | undefined {
  if (missing.length === 0) return undefined;
  const more = missing.length > MOST_NAMED ? [`${missing.length - MOST_NAMED} more`] : [];
  const names = listWords([...missing.slice(0, MOST_NAMED).map(quote), ...more], "and");
  return new OrkError(`the engine has not listed what run ${runId} wrote to ${names}`);
}
