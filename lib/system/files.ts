import { OrkError, quote, reasonOf } from "../base/errors.ts";
import { readChunks, withFile } from "./chunks.ts";

export interface WriteOptions {
  /** Exact permission bits. By default an existing file keeps its own and a new one follows umask. */
  mode?: number;
}

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const WINDOWS = Deno.build.os === "windows";
const FILE_NAME = WINDOWS ? /[^\\/]*$/ : /[^/]*$/;
const MAX_LINKS = 40;
const DESCRIPTOR = /^\/(?:dev|proc\/[\w-]+)\/fd\/(\d+)$/;

/** What is at `path`, following links, or `undefined` when nothing is. */
export async function statIfPresent(path: string): Promise<Deno.FileInfo | undefined> {
  try {
    return await Deno.stat(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

/** Whether `path` is a name for this process's stdout, such as `/dev/stdout`. */
export async function isStdout(path: string): Promise<boolean> {
  return DESCRIPTOR.exec(await followLinks(path))?.[1] === "1";
}

/**
 * Replaces a file only once all of `content` is there, through a temporary file. Links, the owner
 * and the permissions stay. An error thrown by a streamed `content` passes through unchanged.
 */
export async function writeFileAtomically(
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  { mode }: WriteOptions = {},
): Promise<void> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const chunks = bytes instanceof Uint8Array ? [bytes] : bytes;
  try {
    const target = await followLinks(path);
    const existing = await statIfPresent(target);
    // A device, a pipe or a descriptor that the shell opened is added to, and never replaced.
    if (DESCRIPTOR.test(target) || (existing && !existing.isFile)) {
      await withFile(target, { write: true, append: existing?.isFile ?? false }, async (file) => {
        for await (const chunk of chunks) await writeAll(file, chunk);
      });
    } else await replace(target, chunks, { existing, mode });
  } catch (error) {
    if (error instanceof OrkError) throw error;
    throw new OrkError(`cannot write ${quote(path)}: ${reasonOf(error)}`, { cause: error });
  }
}

/** Throws unless `writeFileAtomically` could write `path`, once its missing folders are made. */
export async function checkWritable(path: string): Promise<void> {
  const { dirname } = await import("node:path");
  let target = await followLinks(path);
  const existing = await statIfPresent(target);
  if (existing?.isDirectory) throw new Error("it is a directory");
  if (existing && !existing.isFile) return;
  // Folders are made for the path as it was given, and not for the target of a link.
  if (target === path) { while (!await statIfPresent(dirname(target))) target = dirname(target); }
  try {
    temporaryFor(target, { bits: undefined, exists: false }).remove();
  } catch (error) {
    if (!existing) throw error;
    (await Deno.open(target, { write: true })).close();
  }
}

// `Deno.realPath` fails on a link to a file that is not there yet, and looks through descriptors.
async function followLinks(path: string): Promise<string> {
  const { dirname, resolve } = await import("node:path");
  let current = path;
  for (let links = 0; links < MAX_LINKS && !DESCRIPTOR.test(current); links++) {
    const next = await Deno.readLink(current).catch(() => undefined);
    if (next === undefined) break;
    current = resolve(await Deno.realPath(dirname(current)), next);
  }
  return current;
}

async function replace(
  target: string,
  chunks: Chunks,
  { existing, mode }: { existing: Deno.FileInfo | undefined; mode: number | undefined },
): Promise<void> {
  const bits = mode ?? (existing?.mode ? existing.mode & 0o777 : undefined);
  const { path: temporary, remove } = temporaryFor(target, {
    bits,
    exists: existing !== undefined,
  });
  const rename = (): Promise<void> => Deno.rename(temporary, target);
  const copy = async (): Promise<void> => {
    if (mode !== undefined && !WINDOWS) await Deno.chmod(target, mode);
    const source = readChunks(temporary, { shown: temporary, buffer: undefined });
    await withFile(target, { write: true }, (file) => overwrite(file, source));
  };
  try {
    await withFile(temporary, { write: true }, (file) => overwrite(file, chunks));
    // A secret is not handed to whoever put a file of its name into a shared directory.
    const kept = existing && (mode === undefined || await ownsDirectory(existing, target));
    const ownerLost = kept && !WINDOWS &&
      await Deno.chown(temporary, existing.uid, existing.gid).then(() => false, () => true);
    if (bits !== undefined && !WINDOWS) await Deno.chmod(temporary, bits);
    if (!kept) await rename();
    else if (ownerLost) await copy().catch(rename);
    // A mounted file cannot be renamed over.
    else await rename().catch(copy);
  } finally {
    remove();
  }
}

async function ownsDirectory({ uid }: Deno.FileInfo, path: string): Promise<boolean> {
  return uid === Deno.uid() || uid === (await Deno.stat(path.replace(FILE_NAME, "."))).uid;
}

/** Removes the temporary files that a killed process left in `folder`. */
export async function removeTemporaries(folder: string): Promise<void> {
  for (const { name } of await Array.fromAsync(Deno.readDir(folder)).catch(() => [])) {
    if (/^\.ork-[\da-f-]{36}\.tmp$/.test(name)) {
      await Deno.remove(`${folder}/${name}`).catch(() => {});
    }
  }
}

/** An empty file, beside `target` if that can be. It is removed even if the process exits first. */
function temporaryFor(
  target: string,
  { bits, exists }: { bits: number | undefined; exists: boolean },
): { path: string; remove(): void } {
  let path = target.replace(FILE_NAME, `.ork-${crypto.randomUUID()}.tmp`);
  try {
    // Whatever the final permissions, its owner has to write it first.
    Deno.openSync(path, { write: true, createNew: true, mode: bits === undefined ? 0o666 : 0o600 })
      .close();
  } catch (error) {
    // A file may be writable in a directory that is not.
    if (!exists || !["EACCES", "EPERM", "EROFS"].includes(Object(error).code)) throw error;
    path = Deno.makeTempFileSync({ prefix: "ork-" });
  }
  const remove = (): void => {
    removeEventListener("unload", remove);
    try {
      Deno.removeSync(path);
    } catch {
      // It has been renamed.
    }
  };
  addEventListener("unload", remove);
  return { path, remove };
}

// A regular file never blocks for long, and writing from this thread saves handing each chunk over.
async function overwrite(file: Deno.FsFile, chunks: Chunks): Promise<void> {
  let size = 0;
  for await (const chunk of chunks) {
    await writeAll({ write: (bytes) => file.writeSync(bytes) }, chunk);
    size += chunk.length;
  }
  await file.truncate(size);
}

/** Deno's `write` may take only part of its buffer. */
export async function writeAll(
  writer: { write(bytes: Uint8Array): number | Promise<number> },
  bytes: Uint8Array,
): Promise<void> {
  let written = 0;
  while (written < bytes.length) written += await writer.write(bytes.subarray(written));
}
