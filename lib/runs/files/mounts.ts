// What a run is given to work on. The engine tells the model of none of it, so each has a note.
import pLimit from "p-limit";
import { FILES, itemPath, SESSION_RESOURCES } from "../../api/collections.ts";
import { createdId } from "../../api/names.ts";
import { LARGEST_PAGE, listAll } from "../../api/paging.ts";
import type { SessionResource } from "../../api/resources/session.ts";
import { quote } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { MIB } from "../../base/limits.ts";
import type { Upload } from "../../system/input.ts";
import type { RunContext } from "../context.ts";

export const UPLOADS_DIRECTORY = "/mnt/session/uploads";
export const OUTPUTS_DIRECTORY = "/mnt/session/outputs";
/** The engine's limits on a session. */
export const MOUNT_LIMITS = { resources: 100, memoryStores: 8, repositories: 8 } as const;
export const MAX_FILE_BYTES = 500 * MIB;

export interface LocalFile {
  filename: string;
  content: Upload;
}

export interface MountedFile {
  mountPath: string;
  /** The id of a file that has been uploaded already. */
  source: LocalFile | string;
}

export type Checkout = { type: "branch"; name: string } | { type: "commit"; sha: string };

export type Mount =
  /** A `folder` takes the place of all that was mounted there before. */
  | { type: "files"; files: MountedFile[]; note: string; folder?: string }
  | { type: "memory"; storeId: string; readOnly: boolean }
  | { type: "repository"; url: string; checkout: Checkout | undefined; token: string };

export function fileMount(mountPath: string, source: LocalFile): Mount {
  return { type: "files", files: [{ mountPath, source }], note: `Attached file: ${mountPath}` };
}

const CONCURRENT_REQUESTS = 16;

/** `work` on each item, several at a time. After a failure it starts no more, and lets the rest end. */
async function eachAtOnce<T>(
  items: readonly T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(CONCURRENT_REQUESTS).map(items, async (item) => {
    if (failures.length === 0) await work(item).catch((error: unknown) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}

/** Uploads files, and remembers them so that they can be deleted if the start fails. */
export class Uploads {
  readonly #context: RunContext;
  readonly #ids = new Map<LocalFile, string>();
  readonly #kept: string[] = [];

  constructor(context: RunContext) {
    this.#context = context;
  }

  /** The mounts with ids in place of their local files. If one upload fails, the others are deleted. */
  async send(mounts: readonly Mount[]): Promise<Mount[]> {
    const local = mounts.flatMap((mount) => mount.type === "files" ? mount.files : [])
      .flatMap(({ source }) => typeof source === "string" || this.#ids.has(source) ? [] : source);
    if (local.length > 0) {
      const { contentTypeOf } = await import("../../base/content_type.ts");
      const api = this.#context.api.paced();
      await eachAtOnce(local, async (file) => {
        const reply = await api.json({
          method: "POST",
          path: FILES.path(),
          multipart: [{ name: "file", ...file, contentType: contentTypeOf(file.filename) }],
          action: `upload ${quote(file.filename)}`,
          signal: this.#context.signal,
        });
        this.#ids.set(file, createdId(reply, FILES));
      }).catch(async (error: unknown) => {
        await this.discard();
        throw error;
      });
    }
    const withId = ({ mountPath, source }: MountedFile): MountedFile => ({
      mountPath,
      source: typeof source === "string" ? source : this.#ids.get(source) ?? source,
    });
    return mounts.map((mount) =>
      mount.type === "files" ? { ...mount, files: mount.files.map(withId) } : mount
    );
  }

  /** Spares what has been uploaded from `discard`, since a run uses it. */
  keep(): void {
    this.#kept.push(...this.#ids.values());
    this.#ids.clear();
  }

  /** Deletes what has been uploaded, even after Ctrl-C. */
  async discard({ keptToo = false } = {}): Promise<void> {
    const api = this.#context.api.forCleanUp();
    const remaining: string[] = [];
    await eachAtOnce(
      [...this.#ids.values(), ...keptToo ? this.#kept.splice(0) : []],
      (id) =>
        api.json({ method: "DELETE", path: itemPath(FILES, id) }).catch(() => remaining.push(id)),
    );
    this.#ids.clear();
    if (remaining.length > 0) await this.#context.warn(`could not delete ${remaining.join(", ")}`);
  }
}

/** The session resources of mounts whose files have been uploaded. */
export function resourcesOf(mounts: readonly Mount[]): JsonObject[] {
  return mounts.flatMap<JsonObject>((mount) => {
    switch (mount.type) {
      case "files":
        return mount.files.map(({ mountPath, source }) => {
          if (typeof source !== "string") throw new TypeError(`${mountPath} is not uploaded`);
          return { type: "file", file_id: source, mount_path: mountPath };
        });
      case "memory": {
        const access = mount.readOnly ? "read_only" : "read_write";
        return { type: "memory_store", memory_store_id: mount.storeId, access };
      }
      case "repository": {
        const { url, token, checkout } = mount;
        return { type: "github_repository", url, authorization_token: token, checkout };
      }
    }
  });
}

/** What to tell the agent. The engine chooses some paths, which its `resources` show. */
export function notesOn(mounts: readonly Mount[], resources: readonly SessionResource[]): string[] {
  return mounts.map((mount) => {
    if (mount.type === "files") return mount.note;
    if (mount.type === "memory") {
      const found = resources.find(({ memory_store_id }) => memory_store_id === mount.storeId);
      const use = mount.readOnly ? "read-only" : "what you write there is kept for later runs";
      return `Memory: ${found?.mount_path ?? "a folder in /mnt/memory"} (${use})`;
    }
    const sameUrl = resources.find(({ url }) => isSameRepository(mount.url, url));
    return `The repository ${mount.url} is checked out in ${sameUrl?.mount_path ?? "/workspace"}`;
  });
}

/** Adds uploaded mounts to a session, each in place of any of the same path or store. */
export async function addMounts(
  { api, signal }: RunContext,
  { sessionId, mounts }: { sessionId: string; mounts: readonly Mount[] },
): Promise<SessionResource[]> {
  if (mounts.length === 0) return [];
  // A memory store's resource has an id only in the second dialect.
  const list = { path: SESSION_RESOURCES.path(sessionId), beta: true, signal };
  const query = { limit: LARGEST_PAGE };
  const current = (await listAll(api, { ...list, query, action: "list the run's mounts" }))
    .map(SESSION_RESOURCES.read);
  await eachAtOnce(current.filter((old) => isReplacedBy(mounts, old)), ({ id = "" }) => {
    const path = itemPath(SESSION_RESOURCES, sessionId, id);
    return api.json({ method: "DELETE", path, signal, action: "replace a mount" });
  });
  const added: SessionResource[] = [];
  await eachAtOnce(resourcesOf(mounts), async (json) => {
    const reply = await api.json({ ...list, method: "POST", json, action: "add a mount" });
    added.push(SESSION_RESOURCES.read(reply));
  });
  return added;
}

export function isReplacedBy(mounts: readonly Mount[], old: SessionResource): boolean {
  const { mount_path: path = "" } = old;
  return mounts.some((mount) => {
    if (mount.type === "memory") return mount.storeId === old.memory_store_id;
    if (mount.type === "repository") return isSameRepository(mount.url, old.url);
    const { folder, files } = mount;
    return old.type === "file" && (files.some(({ mountPath }) => mountPath === path) ||
      (folder !== undefined && (path.startsWith(`${folder}/`) || path === `${folder}.tar.gz`)));
  });
}

export function isSameRepository(one: string, other: string | undefined): boolean {
  const [first, second] = [one, other].map((url) => url?.replace(/(\.git)?\/*$/, ""));
  return first === second;
}
