// A change to a folder as plain values. Contents are looked up by their digests.
import { createHash } from "node:crypto";
import { MIB } from "../base/limits.ts";
import { readChunks } from "./chunks.ts";

export type FileVersion = {
  /** The first 16 hex digits of its SHA-256, or `UNKNOWN_DIGEST`. */
  digest: string;
  /** `undefined` where nothing tells, as for a file that a file tool wrote. */
  executable: boolean | undefined;
};

/** Of an original that may or may not have existed. */
export const UNKNOWN_DIGEST = "";

/** A side is `undefined` where the file does not exist. */
export interface FileChange {
  /** Relative, with forward slashes. */
  path: string;
  before: FileVersion | undefined;
  after: FileVersion | undefined;
}

export interface FolderChange {
  /** Sorted by path. */
  files: FileChange[];
  /** A private local file with that content, or `undefined` if it is nowhere to be had. */
  locate(digest: string): Promise<string | undefined>;
}

export function shortDigest(sha256: string): string {
  return sha256.slice(0, 16).toLowerCase();
}

export function digestOf(content: string | Uint8Array): string {
  return shortDigest(createHash("sha256").update(content).digest("hex"));
}

/** The version of a regular file on this machine. */
export async function versionOf(path: string, { size, mode }: Deno.FileInfo): Promise<FileVersion> {
  const hash = createHash("sha256");
  if (size <= MIB) hash.update(Deno.readFileSync(path));
  else {
    const buffer = new Uint8Array(MIB);
    for await (const chunk of readChunks(path, { shown: path, buffer })) hash.update(chunk);
  }
  const executable = Deno.build.os === "windows" ? undefined : ((mode ?? 0) & 0o100) !== 0;
  return { digest: shortDigest(hash.digest("hex")), executable };
}

export function differs({ before, after }: Omit<FileChange, "path">): boolean {
  if (!before || !after) return before !== after;
  return before.digest !== after.digest ||
    (after.executable !== undefined && after.executable !== (before.executable ?? false));
}
