// ork replaces a user's file only if ork wrote it, and it has not changed since.
import { asString } from "../base/json.ts";
import { readChunks } from "./chunks.ts";
import { statIfPresent, writeFileAtomically, type WriteOptions } from "./files.ts";
import type { RecordKind, StateStore } from "./state.ts";

/** The SHA-256 of each file that ork has written, by its absolute path. */
const WRITTEN: RecordKind<string> = { name: "written", keepDays: 365, read: asString };

export async function sha256OfFile(path: string): Promise<string> {
  // Only this module can hash a stream, and it is slow to load.
  const hash = (await import("node:crypto")).createHash("sha256");
  for await (const chunk of readChunks(path, { shown: path, buffer: undefined })) {
    hash.update(chunk);
  }
  return hash.digest("hex");
}

/**
 * Whether nothing is lost by replacing the file at this absolute path. `knownHashes` are further
 * contents that may go, such as the new content itself or what ork uploaded from there.
 */
export async function isReplaceable(
  state: StateStore,
  path: string,
  knownHashes: readonly (string | undefined)[] = [],
): Promise<boolean> {
  const existing = await statIfPresent(path);
  if (!existing?.isFile) return existing === undefined;
  const hash = await sha256OfFile(path);
  return knownHashes.includes(hash) || await state.get(WRITTEN, path) === hash;
}

/** Writes the file whole, and remembers that a later command may replace it. */
export async function writeReplaceable(
  state: StateStore,
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  options: WriteOptions = {},
): Promise<void> {
  await writeFileAtomically(path, content, options);
  await state.set(WRITTEN, path, await sha256OfFile(path));
}
