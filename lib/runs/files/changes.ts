// What a run changed in each folder or repository, against what it was sent.
import { join } from "node:path";
import pLimit from "p-limit";
import { unsafeName } from "../../system/contained_path.ts";
import {
  differs,
  type FileChange,
  type FileVersion,
  type FolderChange,
  UNKNOWN_DIGEST,
} from "../../system/file_versions.ts";
import type { Folder } from "../../system/folder_listing.ts";
import type { Activity, FileCall, SentCopy } from "./activity.ts";
import type { Settled } from "./settle.ts";
import type { Overlay } from "./overlay.ts";
import type { OutputRecord } from "./records.ts";
import { hasDigest, recalledContent, recalledFiles, snapshotOf } from "./snapshot.ts";

const CONCURRENT_DOWNLOADS = 8;

export interface CopyChange extends FolderChange {
  copy: SentCopy;
  /** Paths that cannot be part of any folder, such as those in `.git`, each with the reason. */
  refused: { path: string; reason: string }[];
  /** The files that were sent, by ork's own record. Without one, only the sandbox vouches for them. */
  sent: ReadonlyMap<string, FileVersion> | undefined;
  /** The record that holds a content of the agent's. */
  recordWith(digest: string): OutputRecord | undefined;
}

/** A folder on this machine that may hold the originals. */
export interface LocalFolder {
  root: string;
  list(): Promise<Folder>;
}

/** It has every path that the agent touched, even those that are again as they were sent. */
export async function changeOf(
  { context: { state }, records, downloads }: Settled,
  { copy, files: touched, recent, states, listedDeletions }: Overlay,
  local?: LocalFolder,
): Promise<CopyChange> {
  let sent = copy.kind === "repository" ? undefined : await recalledFiles(state, copy.sent);
  if (copy.kind === "files") {
    sent ??= new Map(
      [...copy.files].map(([path, digest]) => [path, { digest, executable: undefined }]),
    );
  } else if (
    !sent && local && copy.kind === "archive" &&
    touched.values().some(({ original }) => original?.digest === UNKNOWN_DIGEST)
  ) {
    const snapshot = await snapshotOf(await local.list());
    if (snapshot.digest === copy.sent) sent = snapshot.files;
  }

  const changes = [...touched].map(([path, { after, original }]): FileChange => {
    const known = sent?.get(path);
    // The sandbox's mode is the one that the agent saw.
    return { path, after, before: !sent || known?.digest === original?.digest ? original : known };
  });
  for (const [path, before] of sent ?? []) {
    const isListed = listedDeletions.some((folder) => path.startsWith(`${folder}/`));
    if (isListed && !touched.has(path)) changes.push({ path, before, after: undefined });
  }
  const all = changes.sort((a, b) => a.path < b.path ? -1 : 1);
  const files = all.filter(({ path }) => !unsafeName(path));
  // A new sandbox does not get these back, so they hold up no later turn's patch.
  const refused = all.filter(differs).flatMap(({ path }) => {
    const reason = (recent.has(path) || !touched.has(path)) && unsafeName(path);
    return reason ? { path, reason } : [];
  });

  const byDigest = new Map<string, OutputRecord>();
  for (const record of records) {
    if (record.isDeleted || !touched.has(record.name.slice(copy.prefix.length))) continue;
    byDigest.set(await downloads.digestOf(record), record);
  }
  const pathsByOriginal = Map.groupBy(files, ({ before }) => before?.digest);
  async function find(digest: string): Promise<string | undefined> {
    const record = byDigest.get(digest);
    const found = states.find(({ originals }) => originals.has(digest))?.originals.get(digest) ??
      await recalledContent(state, digest) ?? (record && await downloads.pathOf(record));
    if (found || !local) return found;
    for (const { path } of pathsByOriginal.get(digest) ?? []) {
      if (!await hasDigest(join(local.root, path), digest)) continue;
      // A copy, since applying the change may replace that file.
      const kept = downloads.newPath();
      await Deno.copyFile(join(local.root, path), kept);
      return kept;
    }
  }
  const located = new Map<string, Promise<string | undefined>>();
  function locate(digest: string): Promise<string | undefined> {
    if (!located.has(digest)) located.set(digest, find(digest));
    return located.get(digest)!;
  }
  const recordWith = (digest: string): OutputRecord | undefined => byDigest.get(digest);
  return { copy, files, refused, sent, locate, recordWith };
}

/** Downloads several contents at a time, ahead of the code that reads them one by one. */
export async function prefetch({ files, locate }: FolderChange): Promise<void> {
  const digests = files.filter(differs).flatMap(({ before, after }) => [before, after]).flatMap((
    side,
  ) => side?.digest ?? []);
  await pLimit(CONCURRENT_DOWNLOADS).map(digests, locate);
}

/**
 * Whether a repository was changed after work.sh last saved it. A file tool's call shows that it
 * was, and a command that names the checkout only that it may have been.
 */
export function unsavedEdits(
  { calls }: Activity,
  { kind, name, path, position }: SentCopy,
): "certain" | "possible" | undefined {
  if (kind !== "repository") return undefined;
  const isSave = (call: FileCall): boolean => call.kind === "command" && call.receipts.has(name);
  const later = calls.slice(calls.findLastIndex(isSave) + 1).filter((call) =>
    call.position > position
  );
  if (later.some((call) => call.kind !== "command" && call.path.startsWith(`${path}/`))) {
    return "certain";
  }
  return later.some((call) => call.kind === "command" && call.text.includes(path))
    ? "possible"
    : undefined;
}
