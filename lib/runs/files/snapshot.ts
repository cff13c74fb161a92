// What was sent, remembered on this machine. An upload cannot be downloaded again, and a file that
// the agent wrote with a file tool comes back without its original.
import { join } from "node:path";
import { unreadable } from "../../base/errors.ts";
import { asArray, asString, type Json } from "../../base/json.ts";
import { MAX_INPUT_BYTES } from "../../base/limits.ts";
import { digestOf, type FileVersion, versionOf } from "../../system/file_versions.ts";
import type { Folder } from "../../system/folder_listing.ts";
import type { RecordKind, StateStore } from "../../system/state.ts";

const KEEP_DAYS = 30;

type ListedFile = [path: string, digest: string, executable: boolean];

/** By the listing's digest. */
const LISTINGS: RecordKind<ListedFile[]> = {
  name: "sent-listings",
  keepDays: KEEP_DAYS,
  read: (value: Json) =>
    asArray(value).map(asArray)
      .map(([path, digest, executable]) => [String(path), String(digest), executable === true]),
};

/** A file for each content, by its digest, so sending a folder again adds only what has changed. */
const CONTENTS: RecordKind = { name: "sent-contents", keepDays: KEEP_DAYS, read: asString };

export interface Snapshot {
  /** Of the paths and contents. Modes are left out, since Windows has none. */
  digest: string;
  files: Map<string, FileVersion>;
}

export async function snapshotOf({ root, files: paths }: Folder): Promise<Snapshot> {
  const files = new Map<string, FileVersion>();
  for (const path of paths) {
    try {
      files.set(path, await versionOf(join(root, path), Deno.statSync(join(root, path))));
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return {
    digest: digestOf([...files].map(([path, { digest }]) => `${digest} ${path}\n`).join("")),
    files,
  };
}

/** Does what it can: without the state folder, only merging a file tool's edit is lost. */
export async function remember(state: StateStore, root: string, snapshot: Snapshot): Promise<void> {
  const listing = [...snapshot.files]
    .map(([path, { digest, executable }]): ListedFile => [path, digest, executable ?? false]);
  if (!await state.set(LISTINGS, snapshot.digest, listing)) return;
  const now = new Date();
  for (const [path, digest] of listing) {
    const copy = await state.pathFor(CONTENTS, digest);
    if (!copy) return;
    try {
      // A larger file is never merged, so its digest is enough.
      const { size } = Deno.statSync(join(root, path));
      if (size > MAX_INPUT_BYTES) continue;
      if (sizeOf(copy) !== size) Deno.copyFileSync(join(root, path), copy);
      Deno.utimeSync(copy, now, now);
    } catch {
      // `recalledContent` checks each copy, so a partial one does no harm.
    }
  }
}

function sizeOf(path: string): number | undefined {
  try {
    return Deno.statSync(path).size;
  } catch {
    return undefined;
  }
}

export async function recalledFiles(
  state: StateStore,
  sent: string,
): Promise<Snapshot["files"] | undefined> {
  const listing = await state.get(LISTINGS, sent);
  return listing &&
    new Map(listing.map(([path, digest, executable]) => [path, { digest, executable }]));
}

/** The path of a remembered content. */
export async function recalledContent(
  state: StateStore,
  digest: string,
): Promise<string | undefined> {
  const path = await state.pathFor(CONTENTS, digest);
  return path && await hasDigest(path, digest) ? path : undefined;
}

export async function hasDigest(path: string, digest: string): Promise<boolean> {
  const info = await Deno.stat(path).catch(() => undefined);
  return info?.isFile === true && (await versionOf(path, info)).digest === digest;
}
