// A folder as mounts: file by file where the engine has room for that, and else as one archive.
import type { SessionResource } from "../../api/resources/session.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { describeLimit, MIB } from "../../base/limits.ts";
import { shellWord } from "../../base/shell.ts";
import { countOf } from "../../base/text.ts";
import { writeAll } from "../../system/files.ts";
import type { Input, Upload } from "../../system/input.ts";
import type { Folder } from "../../system/folder_listing.ts";
import {
  isReplacedBy,
  MAX_FILE_BYTES,
  type Mount,
  MOUNT_LIMITS,
  type MountedFile,
  OUTPUTS_DIRECTORY,
} from "./mounts.ts";

export interface PlacedFolder extends Folder {
  mountPath: string;
}

const HOW_TO_RETURN = `Put each file that you change or create in ${OUTPUTS_DIRECTORY}, at the ` +
  "same relative path, since only those reach the user.";

export interface FolderMounts {
  /** The other mounts of the same message. */
  mounts: readonly Mount[];
  folders: readonly PlacedFolder[];
  /** What the session has already. */
  existing?: readonly SessionResource[];
  onArchive?(folder: PlacedFolder): Promise<void>;
}

/** `mounts` and the folders, within the engine's limits. */
export async function withFolders(
  input: Input,
  { mounts, folders, existing = [], onArchive }: FolderMounts,
): Promise<Mount[]> {
  checkDistinct(mounts, folders);
  const all = [...mounts];
  const replacing = folders.map(({ mountPath: folder }): Mount => ({
    type: "files",
    files: [],
    note: "",
    folder,
  }));
  const staying = existing.filter((old) => !isReplacedBy([...mounts, ...replacing], old));
  const taken = filesIn(mounts).length + mounts.filter(({ type }) => type !== "files").length;
  // Each folder needs one place at least. The smallest get the first claim on the rest.
  let room = MOUNT_LIMITS.resources - staying.length - taken - folders.length;
  if (room < 0) {
    throw new UsageError(
      `a run has room for ${MOUNT_LIMITS.resources} files, repositories and stores`,
      {
        hints: ["A folder can hold any number of files."],
      },
    );
  }
  for (const folder of folders.toSorted((a, b) => a.files.length - b.files.length)) {
    const fits = folder.files.length - 1 <= room;
    if (fits) room -= folder.files.length - 1;
    else await onArchive?.(folder);
    all.push(await (fits ? fileByFile(input, folder) : asArchive(folder)));
  }
  checkSizes(all);
  return all;
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function filesIn(mounts: readonly Mount[]): MountedFile[] {
  return mounts.flatMap((mount) => mount.type === "files" ? mount.files : []);
}

export function checkDistinct(mounts: readonly Mount[], folders: readonly PlacedFolder[]): void {
  const paths = [
    ...filesIn(mounts).map(({ mountPath }) => mountPath),
    ...folders.flatMap(({ mountPath, files }) => files.map((name) => `${mountPath}/${name}`)),
  ];
  const seen = new Set<string>();
  const twice = paths.find((path) => seen.size === seen.add(path).size);
  if (twice === undefined) return;
  throw new UsageError(`two files would be mounted at ${quote(twice)}`, {
    hints: ["Give one of them another place: PATH:MOUNT"],
  });
}

export function checkSizes(mounts: readonly Mount[]): void {
  for (const { source } of filesIn(mounts)) {
    if (typeof source === "string" || (source.content.size ?? 0) <= MAX_FILE_BYTES) continue;
    throw new UsageError(
      `${quote(source.filename)} is larger than ${describeLimit(MAX_FILE_BYTES)}`,
    );
  }
}

async function fileByFile(
  input: Input,
  { root, files, mountPath }: PlacedFolder,
): Promise<Mount> {
  const mounted = [];
  for (const file of files) {
    const content = await input.upload(`${root}/${file}`);
    mounted.push({
      mountPath: `${mountPath}/${file}`,
      source: { filename: baseName(file), content },
    });
  }
  // The agent's file tools can read each mounted file, but cannot list the folder that holds them.
  const note = `The user's folder is at ${mountPath}, read-only. ${HOW_TO_RETURN} Its files:\n` +
    files.join("\n");
  return { type: "files", files: mounted, note, folder: mountPath };
}

async function asArchive(folder: PlacedFolder): Promise<Mount> {
  const { mountPath, files } = folder;
  const name = baseName(mountPath);
  const [archive, target] = [`${mountPath}.tar.gz`, shellWord(`/tmp/${name}`)];
  const note =
    `The user's folder (${countOf(files.length, "file")}) is in an archive. /tmp may be ` +
    "emptied between commands, so start each command that needs the folder with: " +
    `mkdir -p ${target} && tar -xzf ${shellWord(archive)} -C ${target}\n${HOW_TO_RETURN}`;
  const source = { filename: `${name}.tar.gz`, content: await pack(folder) };
  return { type: "files", files: [{ mountPath: archive, source }], note, folder: mountPath };
}

// Through a file, so that the upload has a length and can be tried again. The file has no name
// from the start, so nothing is left however ork ends.
async function pack({ root, files }: Folder): Promise<Upload> {
  const { create } = await import("tar");
  const path = await Deno.makeTempFile({ prefix: "ork-" });
  const file = await Deno.open(path, { read: true, write: true }).finally(() => Deno.remove(path));
  let size = 0;
  // To this library a name that starts with @ is another archive.
  const names = files.map((name) => name.startsWith("@") ? `./${name}` : name);
  for await (
    const chunk of create(
      { cwd: root, gzip: true, portable: true, follow: true, strict: true },
      names,
    )
  ) {
    if ((size += chunk.length) > MAX_FILE_BYTES) {
      throw new UsageError(
        `the archive of ${quote(root)} is larger than ${describeLimit(MAX_FILE_BYTES)}`,
      );
    }
    await writeAll(file, chunk);
  }
  return {
    size,
    async *open(): AsyncGenerator<Uint8Array> {
      for (let offset = 0; offset < size;) {
        const buffer = new Uint8Array(MIB / 4);
        file.seekSync(offset, Deno.SeekMode.Start);
        const length = file.readSync(buffer) ?? size;
        offset += length;
        yield buffer.subarray(0, length);
      }
    },
  };
}
