// The engine's records of a run's outputs, one for each version of each file, and their contents.
import { createHash } from "node:crypto";
import { join, posix } from "node:path";
import { itemPath, SESSION_FILES } from "../../api/collections.ts";
import { listAll } from "../../api/paging.ts";
import { OrkError, quote } from "../../base/errors.ts";
import { shortDigest, versionOf } from "../../system/file_versions.ts";
import { writeFileAtomically } from "../../system/files.ts";
import type { RunContext } from "../context.ts";
import type { Activity, Registration } from "./activity.ts";
import type { SavedState } from "./saved_state.ts";

export type OutputFile = {
  id: string;
  /** Relative, with its subfolders. The agent chose it, so it may be anything. */
  name: string;
  sizeBytes: number | undefined;
  sha256: string | undefined;
};

export type OutputRecord = OutputFile & Registration & { isLogged?: boolean; isDeleted?: boolean };

export interface Listing {
  /** Oldest first. */
  records: OutputRecord[];
  /** Listed files whose paths the log does not give yet. Their names have no folders. */
  unplaced: OutputRecord[];
}

/** Call it after `activity` was read: the engine lists a file before it logs it. */
export async function listRecords(
  { api, signal }: RunContext,
  runId: string,
  { registrations, logsRegistrations, length }: Activity,
): Promise<Listing> {
  const rows = await listAll(api, {
    path: SESSION_FILES.path(runId),
    query: { limit: SESSION_FILES.largestPage },
    // Only the second dialect has the hash.
    beta: true,
    action: `list the files of run ${quote(runId)}`,
    signal,
  });
  const listed = rows.map(SESSION_FILES.read).filter(({ downloadable }) => downloadable !== false)
    .flatMap(({ id, filename: name, size_bytes: sizeBytes, sha256, created_at }) =>
      id && name ? { id, name, sizeBytes, sha256, at: Date.parse(created_at ?? "") } : []
    )
    .reverse().sort((a, b) => a.at - b.at || 0)
    .map((file, index): OutputRecord => ({ ...file, position: length + index }));
  if (!logsRegistrations) return { records: listed, unplaced: [] };
  const byId = new Map(listed.map((file) => [file.id, file]));
  const records = [...registrations].map(([id, registration]): OutputRecord => ({
    ...byId.get(id) ?? { id, sizeBytes: undefined, sha256: undefined, isDeleted: true },
    ...registration,
    isLogged: true,
  }));
  // When a reply is lost the engine registers the file again, and logs only the second record.
  const placed = new Set(records.map(({ name, sha256 }) => `${sha256} ${posix.basename(name)}`));
  const unplaced = listed
    .filter(({ id, name, sha256 }) => !registrations.has(id) && !placed.has(`${sha256} ${name}`));
  return { records, unplaced };
}

/** A file's bytes. It throws at their end if they are not those that the engine recorded. */
export async function* readOutput(
  { api, signal }: RunContext,
  runId: string,
  { id, name, sha256, sizeBytes }: OutputFile,
): AsyncGenerator<Uint8Array> {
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

/** Downloads each record at most once, into a private folder that `close` removes. */
export class Downloads {
  readonly #context: RunContext;
  readonly #runId: string;
  readonly #paths = new Map<string, Promise<string>>();
  readonly #states = new Map<string, Promise<SavedState>>();
  #scratch: string | undefined;

  constructor(context: RunContext, runId: string) {
    this.#context = context;
    this.#runId = runId;
  }

  /** A path in the private folder at which nothing is yet. */
  newPath(): string {
    return join(this.#scratch ??= Deno.makeTempDirSync({ prefix: "ork-" }), crypto.randomUUID());
  }

  pathOf(record: OutputFile): Promise<string> {
    return once(this.#paths, record.id, async () => {
      const path = this.newPath();
      await writeFileAtomically(path, readOutput(this.#context, this.#runId, record));
      return path;
    });
  }

  /** Only a server that gives no hashes costs a download. */
  async digestOf(record: OutputFile): Promise<string> {
    if (record.sha256) return shortDigest(record.sha256);
    const path = await this.pathOf(record);
    return (await versionOf(path, await Deno.stat(path))).digest;
  }

  stateIn(record: OutputFile): Promise<SavedState> {
    return once(this.#states, record.id, async () => {
      const { readSavedState } = await import("./saved_state.ts");
      return await readSavedState(
        readOutput(this.#context, this.#runId, record),
        () => this.newPath(),
      );
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#paths.values(), ...this.#states.values()]);
    if (this.#scratch) await Deno.remove(this.#scratch, { recursive: true });
  }
}

function once<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}
