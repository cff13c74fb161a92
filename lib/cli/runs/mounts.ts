// From `--file`, `--dir`, `--repo` and `--memory` to mounts.
import { basename, posix } from "node:path";
import { MEMORY_STORES } from "../../api/collections.ts";
import { OrkError, quote, unreadable, UsageError } from "../../base/errors.ts";
import { shellWord } from "../../base/shell.ts";
import {
  checkDistinct,
  checkSizes,
  fileMount,
  type Mount,
  MOUNT_LIMITS,
  OUTPUTS_DIRECTORY,
  type PlacedFolder,
  type Recipient,
  UPLOADS_DIRECTORY,
} from "../../runs/mod.ts";
import { isDirectory } from "../../system/directories.ts";
import { sourceName } from "../../system/input.ts";
import type { Cli } from "../cli.ts";
import { runsFor } from "./connect.ts";
import type { MountFlags } from "./options.ts";
import { repositoryMounts } from "./repositories.ts";

/** What the flags ask for, checked as far as it can be without the engine. */
export interface WantedMounts {
  ready: Mount[];
  folders: PlacedFolder[];
  stores: { reference: string; readOnly: boolean }[];
  needsPatch: boolean;
}

export async function readMounts(
  cli: Cli,
  flags: MountFlags & { apply?: boolean },
): Promise<WantedMounts> {
  const { file = [], dir = [], repo = [], memory = [] } = flags;
  const tooMany = (flag: string, most: number): UsageError =>
    new UsageError(`a run takes ${flag} at most ${most} times`);
  if (repo.length > MOUNT_LIMITS.repositories) throw tooMany("--repo", MOUNT_LIMITS.repositories);
  if (memory.length > MOUNT_LIMITS.memoryStores) {
    throw tooMany("--memory", MOUNT_LIMITS.memoryStores);
  }
  const ready = [...await fileMounts(cli, file), ...await repositoryMounts(cli, flags)];
  const folders = [];
  for (const given of dir) folders.push(await placedFolder(cli, given));
  checkDistinct(ready, folders);
  const stores = memory.map((text) => ({
    reference: text.trim().replace(/:r[ow]$/, ""),
    readOnly: text.trim().endsWith(":ro"),
  }));
  return { ready, folders, stores, needsPatch: flags.apply ?? false };
}

/** Folders that do not fit into the session become archives. */
export async function resolveMounts(
  cli: Cli,
  { ready, folders, stores, needsPatch }: WantedMounts,
  recipient: Recipient,
): Promise<Mount[]> {
  const mounts = [...ready];
  for (const { reference, readOnly } of stores) {
    const storeId = await cli.names.idOf(MEMORY_STORES, reference);
    if (mounts.some((mount) => mount.type === "memory" && mount.storeId === storeId)) {
      throw new UsageError(`two --memory flags name ${quote(reference)}`);
    }
    mounts.push({ type: "memory", storeId, readOnly });
  }
  const runs = await runsFor(cli);
  const all = await runs.withFolders({ input: cli.input, mounts, folders, recipient, needsPatch });
  const names = all.flatMap((mount) => mount.type === "files" && mount.origin?.name || []);
  if ("id" in recipient.to && names.length > 0 && recipient.to.resources.length > 0) {
    await (await import("./patch.ts")).warnOfUnapplied(cli, { runId: recipient.to.id, names });
  }
  return all;
}

/** Checks that each file can be read. Sends nothing. */
export async function fileMounts(cli: Cli, given: readonly string[]): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const text of given) {
    const { path, mount } = splitMount(cli, text);
    if (path !== "-" && await isDirectory(await cli.input.resolve(path))) {
      throw new UsageError(`cannot read ${quote(path)}: it is a directory`, {
        hints: ["--dir sends a folder."],
      });
    }
    const filename = basename(sourceName(path));
    const mountPath = mountPathOf(!mount || mount.endsWith("/") ? mount + filename : mount);
    const content = await cli.input.upload(path).catch(explainColon(text, { path, mount }));
    mounts.push(fileMount(mountPath, { filename, content }));
  }
  checkSizes(mounts);
  return mounts;
}

/** Splits at the last colon, by the text alone. So a path that holds a colon needs one at its end. */
function splitMount({ context }: Cli, text: string): { path: string; mount: string } {
  const colon = text.lastIndexOf(":");
  const isDrive = context.os === "windows" && colon === 1;
  return colon > 0 && !isDrive
    ? { path: text.slice(0, colon), mount: text.slice(colon + 1) }
    : { path: text, mount: "" };
}

/** Rethrows the failure to read `text`'s path, which may have been cut at a colon of its own. */
function explainColon(
  text: string,
  { path, mount }: ReturnType<typeof splitMount>,
): (error: unknown) => never {
  return (error) => {
    const failure = error instanceof OrkError ? error : unreadable(path, error);
    if (!mount || !(failure.cause instanceof Deno.errors.NotFound)) throw failure;
    throw failure.addHints(`If the colon is part of the name, write ${shellWord(`${text}:`)}`);
  };
}

/** The engine keeps these for itself, and fails the turn on a file in or above them. */
const RESERVED = ["/workspace/skills", OUTPUTS_DIRECTORY, "/mnt/memory"];

function mountPathOf(given: string): string {
  const path = posix.resolve(UPLOADS_DIRECTORY, given);
  if (/\p{Cc}/u.test(path)) {
    throw new UsageError(`cannot mount at ${quote(path)}: it holds a control character`);
  }
  const reserved = RESERVED.find((other) => `${path}/`.startsWith(`${other}/`) || other === path);
  if (reserved) {
    throw new UsageError(`cannot mount at ${quote(path)}: the engine keeps ${reserved} for itself`);
  }
  return path;
}

async function placedFolder(cli: Cli, text: string): Promise<PlacedFolder> {
  const { path, mount } = splitMount(cli, text);
  if (path.trim() === "") throw new UsageError("--dir is blank");
  const { describeSkipped, readFolder } = await import("../../system/folder_listing.ts");
  const { input, context } = cli;
  const warn = (message: string): Promise<void> => cli.messages.warn(message);
  const folder = await readFolder(await input.resolve(path), { input, context, warn })
    .catch(explainColon(text, { path, mount }));
  for (const warning of describeSkipped(path, folder)) await warn(warning);
  if (folder.files.length === 0) throw new UsageError(`${quote(path)} holds no file to send`);
  const mountPath = mountPathOf(mount || basename(folder.root) || "root").replace(/^\/$/, "");
  for (const name of folder.files) mountPathOf(`${mountPath}/${name}`);
  return { ...folder, mountPath };
}
