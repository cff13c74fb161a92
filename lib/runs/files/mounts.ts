// What a run is given to work on. The engine tells the model of none of it, so each has a note.
import pLimit from "p-limit";
import { itemPath, SESSION_RESOURCES } from "../../api/collections.ts";
import { LARGEST_PAGE, listAll } from "../../api/paging.ts";
import type { SessionResource } from "../../api/resources/session.ts";
import { quote, UsageError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { describeLimit, MIB } from "../../base/limits.ts";
import type { Folder } from "../../system/folder_listing.ts";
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

export interface PlacedFolder extends Folder {
  mountPath: string;
}

export interface FilesMount {
  type: "files";
  files: MountedFile[];
  note: string;
  /** The paths of further mounts that it removes. One that ends in a slash covers all below it. */
  replaces?: string[];
  /** The working copy that it sets up. `root` is where a folder is on this machine. */
  origin?: { name: string; sent: string; root?: string };
}

export type Mount =
  | FilesMount
  | { type: "memory"; storeId: string; readOnly: boolean }
  | {
    type: "repository";
    url: string;
    /** The engine accepts a commit too, but never checks it out. */
    checkout: { type: "branch"; name: string } | undefined;
    token: string;
    mountPath: string;
  };

export function fileMount(mountPath: string, source: LocalFile): Mount {
  return { type: "files", files: [{ mountPath, source }], note: `Attached file: ${mountPath}` };
}

const CONCURRENT_REQUESTS = 16;

/** `work` on each item, several at a time. After a failure it starts no more, and lets the rest end. */
export async function eachAtOnce<T>(
  items: readonly T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(CONCURRENT_REQUESTS).map(items, async (item) => {
    if (failures.length === 0) await work(item).catch((error: unknown) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}

export function filesIn(mounts: readonly Mount[]): MountedFile[] {
  return mounts.flatMap((mount) => mount.type === "files" ? mount.files : []);
}

export function resourceCount(mounts: readonly Mount[]): number {
  return filesIn(mounts).length + mounts.filter(({ type }) => type !== "files").length;
}

export function checkDistinct(mounts: readonly Mount[], folders: readonly PlacedFolder[]): void {
  const paths = [
    ...filesIn(mounts).map(({ mountPath }) => mountPath),
    ...folders.flatMap(({ mountPath, files }) => files.map((name) => `${mountPath}/${name}`)),
  ];
  const seen = new Set<string>();
  const isRepeated = (path: string): boolean => seen.size === seen.add(path).size;
  const twice = paths.find(isRepeated);
  const hints = ["Give one of them another place: PATH:MOUNT"];
  if (twice) throw new UsageError(`two files would be mounted at ${quote(twice)}`, { hints });
  const shared = folders.map(({ mountPath }) => mountPath).find(isRepeated);
  if (shared) throw new UsageError(`two folders would be mounted at ${quote(shared)}`, { hints });
}

export const LARGE_FOLDER_HINT = "With --mcp-config an agent works on a folder in place: see " +
  '"Work on a folder of any size" in docs/recipes.md.';

export function checkSizes(mounts: readonly Mount[]): void {
  for (const { source } of filesIn(mounts)) {
    if (typeof source === "string" || (source.content.size ?? 0) <= MAX_FILE_BYTES) continue;
    throw new UsageError(
      `${quote(source.filename)} is larger than ${describeLimit(MAX_FILE_BYTES)}`,
    );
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
        const { url, token, checkout, mountPath } = mount;
        return {
          type: "github_repository",
          url,
          authorization_token: token,
          checkout,
          mount_path: mountPath,
        };
      }
    }
  });
}

/** What to tell the agent. The engine chooses some paths, which its `resources` show. */
export function notesOn(mounts: readonly Mount[], resources: readonly SessionResource[]): string[] {
  return mounts.flatMap((mount) => {
    if (mount.type === "files") return mount.note;
    // A repository's note comes with its script.
    if (mount.type === "repository") return [];
    const found = resources.find(({ memory_store_id }) => memory_store_id === mount.storeId);
    const use = mount.readOnly ? "read-only" : "what you write there is kept for later runs";
    return `Memory: ${found?.mount_path ?? "a folder in /mnt/memory"} (${use})`;
  });
}

export async function listMounts(
  { api, signal }: RunContext,
  sessionId: string,
): Promise<SessionResource[]> {
  const rows = await listAll(api, {
    path: SESSION_RESOURCES.path(sessionId),
    query: { limit: LARGEST_PAGE },
    // A memory store's resource has an id only in the second dialect.
    beta: true,
    action: "list the run's mounts",
    signal,
  });
  return rows.map(SESSION_RESOURCES.read);
}

/** Adds uploaded mounts to a session, each in place of any of the same path or store. */
export async function addMounts(
  context: RunContext,
  { sessionId, mounts }: { sessionId: string; mounts: readonly Mount[] },
): Promise<SessionResource[]> {
  if (mounts.length === 0) return [];
  const { api, signal } = context;
  const current = await listMounts(context, sessionId);
  await eachAtOnce(current.filter((old) => isReplacedBy(mounts, old)), ({ id = "" }) => {
    const path = itemPath(SESSION_RESOURCES, sessionId, id);
    return api.json({ method: "DELETE", path, signal, action: "replace a mount" });
  });
  const added: SessionResource[] = [];
  await eachAtOnce(resourcesOf(mounts), async (json) => {
    const reply = await api.json({
      method: "POST",
      path: SESSION_RESOURCES.path(sessionId),
      json,
      beta: true,
      signal,
      action: "add a mount",
    });
    added.push(SESSION_RESOURCES.read(reply));
  });
  return added;
}

export function isReplacedBy(mounts: readonly Mount[], old: Partial<SessionResource>): boolean {
  const { mount_path: path = "" } = old;
  return mounts.some((mount) => {
    if (mount.type === "memory") return mount.storeId === old.memory_store_id;
    if (mount.type === "repository") return isSameRepository(mount.url, old.url);
    const { replaces = [], files } = mount;
    return old.type === "file" && (files.some(({ mountPath }) => mountPath === path) ||
      replaces.some((other) => other.endsWith("/") ? path.startsWith(other) : path === other));
  });
}

export function isSameRepository(one: string, other: string | undefined): boolean {
  const [first, second] = [one, other].map((url) => url?.replace(/(\.git)?\/*$/, ""));
  return first === second;
}
