// The agent's side of a working copy, worked out from its outputs. The engine keeps the record of a
// deleted file, so a deletion is known only from work.sh's manifest or from the agent's own list.
import { posix } from "node:path";
import { type FileVersion, UNKNOWN_DIGEST } from "../../system/file_versions.ts";
import type { Activity, SentCopy } from "./activity.ts";
import { OUTPUTS_DIRECTORY } from "./mounts.ts";
import type { Downloads, OutputRecord } from "./records.ts";
import type { SavedState } from "./saved_state.ts";
import { deletionsName, savedStateName, WORK_FOLDER, type WorkingCopy } from "./working_copy.ts";

export interface Overlay {
  copy: SentCopy;
  /** Each path that the agent touched. `original` is as the sandbox reports it. */
  files: Map<string, { after: FileVersion | undefined; original: FileVersion | undefined }>;
  /** Those that it has touched since it last got a new sandbox. */
  recent: Set<string>;
  /** The last of each turn, oldest first. */
  states: (SavedState & Moment)[];
  /** The paths that the agent listed for deletion. One may be a folder. */
  listedDeletions: string[];
  /** The position of its newest record, or -1. */
  changedAt: number;
}

/** When a record was registered, and the position of the call that wrote it if that is known. */
interface Moment {
  position: number;
  call: number | undefined;
}

/** One scan registers files in any order, so the calls decide where both are known. */
function isLater(one: Moment, other: Moment): boolean {
  return one.call !== undefined && other.call !== undefined
    ? one.call > other.call
    : one.position > other.position;
}

export async function overlayOf(
  copy: SentCopy,
  { activity, records, downloads }: {
    activity: Activity;
    records: readonly OutputRecord[];
    downloads: Downloads;
  },
): Promise<Overlay> {
  const own = records.filter((record) => isSince(copy, record));
  const writers = new Map(activity.calls.flatMap((call): [string, number][] => {
    if (call.kind === "write") return [[`${call.digest} ${call.path}`, call.position]];
    const saved = call.kind === "command" && call.receipts.get(copy.name);
    return saved ? [[`${saved} ${OUTPUTS_DIRECTORY}/${savedStateName(copy)}`, call.position]] : [];
  }));
  const momentOf = async (record: OutputRecord): Promise<Moment> => ({
    position: record.position,
    call: writers.get(`${await downloads.digestOf(record)} ${OUTPUTS_DIRECTORY}/${record.name}`),
  });
  const turnOf = ({ position }: OutputRecord): number =>
    activity.turns.findLastIndex((start) => start < position);
  // A new sandbox starts these files afresh, so the last of every turn counts.
  const lastOfEachTurn = (name: string): OutputRecord[] => [
    ...new Map(
      own.filter((record) => record.name === name).map((record) => [turnOf(record), record]),
    )
      .values(),
  ];

  const statements = new Map<string, Moment & { after: FileVersion | undefined }>();
  const firstTouched = new Map<string, number>();
  const state = (path: string, after: FileVersion | undefined, moment: Moment): void => {
    const earlier = statements.get(path);
    if (!earlier || isLater(moment, earlier)) statements.set(path, { ...moment, after });
    touch(path, moment);
  };
  const recent = new Set<string>();
  const touch = (path: string, { position }: Pick<Moment, "position">): void => {
    firstTouched.set(path, Math.min(position, firstTouched.get(path) ?? Infinity));
    if (position > (activity.restarts.at(-1) ?? -1)) recent.add(path);
  };

  const newest = new Map<string, OutputRecord>();
  for (const record of own.filter(({ name }) => isBelow(copy, name))) {
    const path = record.name.slice(copy.prefix.length);
    newest.set(path, record);
    touch(path, record);
  }
  const states: Overlay["states"] = [];
  for (const record of lastOfEachTurn(savedStateName(copy))) {
    const [saved, moment] = [await downloads.stateIn(record), await momentOf(record)];
    states.push({ ...saved, ...moment });
    for (const { path, after } of saved.entries) state(path, after, moment);
  }
  const listedDeletions: string[] = [];
  for (const record of lastOfEachTurn(deletionsName(copy))) {
    const moment = await momentOf(record);
    for (const path of pathsIn(await Deno.readTextFile(await downloads.pathOf(record)), copy)) {
      listedDeletions.push(path);
      const inside = [...firstTouched.keys()].filter((other) => other.startsWith(`${path}/`));
      for (const one of [path, ...inside]) state(one, undefined, moment);
    }
  }

  const originals = new Map<string, FileVersion | undefined>();
  for (const { entries, position } of states.toReversed()) {
    const restart = activity.restarts.findLast((at) => at < position) ?? -1;
    // What a restart restored is the agent's own version, and no original.
    for (const { path, before } of entries) {
      if (firstTouched.get(path)! > restart) originals.set(path, before);
    }
  }
  const files: Overlay["files"] = new Map();
  for (const path of firstTouched.keys()) {
    const [record, statement] = [newest.get(path), statements.get(path)];
    let after = statement?.after;
    if (record && (!statement || after || isLater(await momentOf(record), statement))) {
      after = { digest: await downloads.digestOf(record), executable: after?.executable };
    }
    const unknown = { digest: UNKNOWN_DIGEST, executable: undefined };
    files.set(path, { after, original: originals.has(path) ? originals.get(path) : unknown });
  }
  const isOwn = ({ name }: OutputRecord): boolean =>
    isBelow(copy, name) || name === savedStateName(copy) || name === deletionsName(copy);
  const changedAt = own.findLast(isOwn)?.position ?? -1;
  return { copy, files, recent, states, listedDeletions, changedAt };
}

/** A server that logs no registrations leaves only the times to go by. */
export function isSince(copy: SentCopy, record: OutputRecord): boolean {
  return record.isLogged ? record.position > copy.position : !(record.at < copy.at);
}

export function isBelow({ prefix }: WorkingCopy, name: string): boolean {
  return prefix === "" ? !name.startsWith(`${WORK_FOLDER}/`) : name.startsWith(prefix);
}

/** A model may give a path below the mount, or one that starts with `./`. */
function pathsIn(list: string, { path: mountPath }: WorkingCopy): string[] {
  return list.replace(/^\ufeff/, "").split(/\r?\n/)
    .map((line) => line.startsWith(`${mountPath}/`) ? line.slice(mountPath.length + 1) : line)
    .map((line) => posix.normalize(line).replace(/\/$/, ""))
    .filter((path) => path !== "." && path.trim() !== "");
}
