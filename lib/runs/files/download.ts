// Saving a run's outputs in a folder of the user's.
import { dirname, join, posix } from "node:path";
import pLimit from "p-limit";
import { FILES, itemPath } from "../../api/collections.ts";
import { cannot, isFailure, OrkError, quote } from "../../base/errors.ts";
import { unsafePath } from "../../system/contained_path.ts";
import { shortDigest } from "../../system/file_versions.ts";
import { isReplaceable, sha256OfFile, writeReplaceable } from "../../system/user_files.ts";
import { fetchSession } from "../log/session.ts";
import type { Settled } from "./settle.ts";
import { isSince } from "./overlay.ts";
import { type OutputFile, type OutputRecord, readOutput } from "./records.ts";
import { recalledFiles } from "./snapshot.ts";

const CONCURRENT_DOWNLOADS = 4;

export interface SavedOutputs {
  saved: (OutputFile & { path: string })[];
  /** For the files that were not saved. The others still are. */
  failures: OrkError[];
  /** Whether `force` would have saved any of those. */
  wasRefused: boolean;
}

export interface Destination {
  /** Absolute. Nothing is written outside it. */
  directory: string;
  /** Whether to replace files that ork did not save or upload, or that have changed since. */
  force?: boolean | undefined;
}

export async function downloadOutputs(
  settled: Settled,
  { directory, force }: Destination,
): Promise<SavedOutputs> {
  const { context, runId, files, records } = settled;
  const wasSent = sentContents(settled);
  const versions = Map.groupBy(records, ({ name }) => name);
  let wasRefused = false;
  async function save(file: OutputFile): Promise<SavedOutputs["saved"][number]> {
    const { name } = file;
    const refuse = (why: string): OrkError => new OrkError(`${quote(name)} is not saved: ${why}`);
    const reason = await unsafePath(directory, name);
    if (reason) throw refuse(reason);
    const path = join(directory, name);
    await Deno.mkdir(dirname(path), { recursive: true }).catch(cannot("create", dirname(path)));
    const own = versions.get(name)?.map(({ sha256 }) => sha256?.toLowerCase());
    async function checkReplaceable(): Promise<void> {
      if (force || await isReplaceable(context.state, path, own)) return;
      if (!(await Deno.stat(path)).isFile) throw refuse("a folder has that name");
      if (await wasSent(versions.get(name)!.at(-1)!, await sha256OfFile(path))) return;
      wasRefused = true;
      throw refuse("it would replace a file that ork did not write, or that has changed since");
    }
    async function* content(): AsyncGenerator<Uint8Array> {
      yield* readOutput(context, runId, file);
      // The user may have saved the file during the download.
      await checkReplaceable();
    }
    await checkReplaceable();
    await writeReplaceable(context.state, path, content());
    return { ...file, path };
  }
  const results = await pLimit(CONCURRENT_DOWNLOADS).map(
    files,
    (file) =>
      save(file).catch((error: unknown) => {
        if (!isFailure(error)) throw error;
        return error;
      }),
  );
  return {
    saved: results.flatMap((result) => result instanceof OrkError ? [] : result),
    failures: results.filter((result) => result instanceof OrkError),
    wasRefused,
  };
}

/**
 * Tells whether the agent had this content under the record's name when it wrote the record. What
 * was sent afterwards may hold the user's later edits. It asks the engine only if it must.
 */
function sentContents(
  { context, runId, overlays }: Settled,
): (record: OutputRecord, sha256: string) => Promise<boolean> {
  const { api, signal, state } = context;
  let session: ReturnType<typeof fetchSession> | undefined;
  const listings = new Map<string, ReturnType<typeof recalledFiles>>();
  return async (record, sha256) => {
    const { name, at } = record;
    for (const { copy, files } of overlays) {
      if (!name.startsWith(copy.prefix) || !isSince(copy, record)) continue;
      const path = name.slice(copy.prefix.length);
      if (!listings.has(copy.sent)) listings.set(copy.sent, recalledFiles(state, copy.sent));
      const sent = copy.files.get(path) ?? (await listings.get(copy.sent))?.get(path)?.digest ??
        files.get(path)?.original?.digest;
      if (sent === shortDigest(sha256)) return true;
    }
    const { resources } = await (session ??= fetchSession(context, runId));
    for (const { file_id: id, mount_path: path = "", created_at = "" } of resources) {
      if (!id || posix.basename(path) !== posix.basename(name)) continue;
      if (!(Date.parse(created_at) <= at)) continue;
      const request = { path: itemPath(FILES, id), beta: true, action: `get file ${id}`, signal };
      if (FILES.read(await api.json(request)).sha256 === sha256) return true;
    }
    return false;
  };
}
