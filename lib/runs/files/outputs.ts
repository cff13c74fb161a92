// The files that an agent wrote for the user.
import pLimit from "p-limit";
import { itemPath, SESSION_FILES } from "../../api/collections.ts";
import { listAll } from "../../api/paging.ts";
import { cannot, OrkError, quote, SilentExit } from "../../base/errors.ts";
import { writeFileAtomically } from "../../system/files.ts";
import type { RunContext } from "../context.ts";

export type OutputFile = {
  id: string;
  /** Relative, with its subfolders. The agent chose it, so it may be anything. */
  name: string;
  sizeBytes: number | undefined;
  sha256: string | undefined;
};

/** The engine finds files by a scan that the end of a turn does not wait for, and never reports done. */
export const OUTPUT_LAG_MS = 5000;
const CONCURRENT_DOWNLOADS = 4;

/** The newest file of each name, sorted by name. */
export async function listOutputs(
  { api, signal }: RunContext,
  runId: string,
): Promise<OutputFile[]> {
  const rows = await listAll(api, {
    path: SESSION_FILES.path(runId),
    query: { limit: SESSION_FILES.largestPage },
    // Only the second dialect has the hash.
    beta: true,
    action: `list the files of run ${quote(runId)}`,
    signal,
  });
  const newest = new Map<string, OutputFile>();
  const files = rows.map(SESSION_FILES.read).filter(({ downloadable }) => downloadable !== false)
    .sort((a, b) => Date.parse(b.created_at ?? "") - Date.parse(a.created_at ?? "") || 0);
  for (const { id, filename: name, size_bytes: sizeBytes, sha256 } of files) {
    if (id && name && !newest.has(name)) newest.set(name, { id, name, sizeBytes, sha256 });
  }
  return [...newest.values()].sort((a, b) => a.name < b.name ? -1 : 1);
}

/** How much longer files may appear, for a turn that ended at this time on the server's clock. */
export function outputsDueInMs({ api }: RunContext, endedAt: string | undefined): number {
  const elapsedMs = api.serverTime() - Date.parse(endedAt ?? "");
  return Number.isNaN(elapsedMs)
    ? OUTPUT_LAG_MS
    : Math.min(Math.max(OUTPUT_LAG_MS - elapsedMs, 0), OUTPUT_LAG_MS);
}

/** A file's bytes. It throws at their end if they are not those that the engine recorded. */
export async function* readOutput(
  { api, signal }: RunContext,
  runId: string,
  { id, name, sha256, sizeBytes }: OutputFile,
): AsyncGenerator<Uint8Array> {
  // It takes 5 MB of memory, and most who import this module download nothing.
  const { createHash } = await import("node:crypto");
  const action = `download ${quote(name)}`;
  const reply = await api.open({
    path: `${itemPath(SESSION_FILES, runId, id)}/content`,
    action,
    signal,
  });
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of reply.body) {
    hash.update(chunk);
    size += chunk.length;
    yield chunk;
  }
  const intact = sha256
    ? hash.digest("hex") === sha256.toLowerCase()
    : size === (sizeBytes ?? size);
  if (!intact) {
    throw new OrkError(
      `cannot ${action}: its content does not match its ${sha256 ? "hash" : "size"}`,
    );
  }
}

export interface SavedOutputs {
  saved: (OutputFile & { path: string })[];
  /** One for each file that was not saved. The others still are. */
  failures: OrkError[];
}

/** Saves a run's files under `directory`, an absolute path, and never outside it. */
export async function downloadOutputs(
  context: RunContext,
  { runId, directory }: { runId: string; directory: string },
): Promise<SavedOutputs> {
  const paced = { ...context, api: context.api.paced() };
  const results = await pLimit(CONCURRENT_DOWNLOADS).map(
    await listOutputs(paced, runId),
    async (file) => {
      try {
        const path = await placeFor(directory, file.name);
        await writeFileAtomically(path, readOutput(paced, runId, file));
        return { ...file, path };
      } catch (error) {
        if (!(error instanceof OrkError) || error instanceof SilentExit) throw error;
        return error;
      }
    },
  );
  return {
    saved: results.flatMap((result) => result instanceof OrkError ? [] : result),
    failures: results.filter((result) => result instanceof OrkError),
  };
}

/** The path of a file within `directory`, with the folders that lead to it made. */
async function placeFor(directory: string, name: string): Promise<string> {
  const refuse = (why: string): OrkError => new OrkError(`${quote(name)} is not saved: ${why}`);
  const parts = name.split("/");
  const forbidden = Deno.build.os === "windows" ? /[\\:\p{Cc}]/u : /[\\\p{Cc}]/u;
  if (parts.some((part) => ["", ".", ".."].includes(part)) || forbidden.test(name)) {
    throw refuse("its name is not a plain path within the folder");
  }
  // Git would run a hook or a setting that was put there.
  if (parts.some((part) => part.toLowerCase() === ".git")) {
    throw refuse("it would be part of a Git repository's own files");
  }
  const { dirname, join } = await import("node:path");
  let path = directory;
  for (const part of parts) {
    path = join(path, part);
    const info = await Deno.lstat(path).catch(() => undefined);
    if (info && !info.isFile && !info.isDirectory) {
      throw refuse(`${quote(path)} is a link or a device, which could lead out of the folder`);
    }
  }
  await Deno.mkdir(dirname(path), { recursive: true }).catch(cannot("create", dirname(path)));
  return path;
}
