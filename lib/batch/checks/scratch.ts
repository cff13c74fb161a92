// The temporary folder in which a command finds a run's files, or the user's code with its patch.
import { basename, dirname, join } from "node:path";
import { cannot, OrkError, quote } from "../../base/errors.ts";
import { applyWhole, diffsOfRun, patchBytes, patchLines, patchOf } from "../../patch/mod.ts";
import type { Mount, PlacedFolder, RunOutputs } from "../../runs/mod.ts";
import { unsafePath } from "../../system/contained_path.ts";
import { versionOf } from "../../system/file_versions.ts";
import type { Folder } from "../../system/folder_listing.ts";
import type { CommandPlace } from "./check.ts";

/** A folder of `--dir`. */
export interface SentFolder {
  /** That of its working copy. */
  name: string;
  root: string;
  /** The digest of each file by its path, as it was when the eval began. */
  files: ReadonlyMap<string, string>;
}

export async function sentFolders(
  folders: readonly PlacedFolder[],
  mounts: readonly Mount[],
): Promise<SentFolder[]> {
  const sent: SentFolder[] = [];
  for (const { name, root } of mounts.flatMap((mount) => "origin" in mount && mount.origin || [])) {
    // A repository has no folder on this machine.
    if (root === undefined) continue;
    const files = new Map<string, string>();
    for (const path of folders.find((folder) => folder.root === root)!.files) {
      files.set(path, await digestAt(join(root, path)).catch(cannot("read", join(root, path))));
    }
    sent.push({ name, root, files });
  }
  return sent;
}

async function digestAt(path: string): Promise<string> {
  return (await versionOf(path, await Deno.stat(path))).digest;
}

/** Where a command runs, and the variables that it gets. */
export interface Scratch {
  cwd: string;
  env: Record<string, string>;
}

/** The folder lasts as long as `work`. */
export async function withScratch<T>(
  outputs: RunOutputs,
  { place, folders }: { place: CommandPlace; folders: readonly SentFolder[] },
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const root = await Deno.makeTempDir({ prefix: "ork-" }).catch(
    cannot("create", "a temporary folder"),
  );
  try {
    const [saved, code, patchFile] = [
      join(root, "outputs"),
      join(root, "code"),
      join(root, "patch.diff"),
    ];
    await saveOutputs(outputs, saved);
    if (place === "outputs") return await work({ cwd: saved, env: { ORK_OUTPUTS: saved } });
    for (const folder of folders) {
      await copyFolder(folder, outputs.copies.length > 1 ? join(code, folder.name) : code);
    }
    await patch(outputs, { code, patchFile, folders });
    return await work({ cwd: code, env: { ORK_OUTPUTS: saved, ORK_PATCH: patchFile } });
  } finally {
    // A command may leave something that cannot be removed, which says nothing about its verdict.
    await Deno.remove(root, { recursive: true }).catch(() => {});
  }
}

async function saveOutputs(outputs: RunOutputs, directory: string): Promise<void> {
  await Deno.mkdir(directory);
  for (const file of outputs.files) {
    const reason = await unsafePath(directory, file.name);
    if (reason) throw new OrkError(`the output ${quote(file.name)} cannot be saved: ${reason}`);
    await write(join(directory, file.name), outputs.read(file));
  }
}

async function write(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true })
    .then(() => Deno.writeFile(path, ReadableStream.from(chunks)))
    .catch(cannot("write", path));
}

/** A link becomes a plain file, so that nothing in the copy leads back to the user's folder. */
async function copyFolder({ root, files }: SentFolder, target: string): Promise<void> {
  for (const [name, digest] of files) {
    const [from, to] = [join(root, name), join(target, name)];
    await Deno.mkdir(dirname(to), { recursive: true }).then(() => Deno.copyFile(from, to))
      .catch(cannot("copy", from));
    if (await digestAt(to) === digest) continue;
    throw new OrkError(`${quote(from)} has changed since it was sent`);
  }
}

async function patch(
  outputs: RunOutputs,
  { code, patchFile, folders }: { code: string; patchFile: string; folders: readonly SentFolder[] },
): Promise<void> {
  const changes = await patchOf(outputs, {
    cwd: code,
    directory: code,
    listFolder(root): Promise<Folder> {
      const { files } = folders.find(({ name }) => name === basename(root)) ?? folders[0]!;
      return Promise.resolve({ root, files: [...files.keys()], skipped: [] });
    },
  });
  async function* text(): AsyncGenerator<Uint8Array> {
    for await (const lines of patchLines(await diffsOfRun(changes), { binaryData: true })) {
      yield patchBytes(lines);
    }
  }
  await write(patchFile, text());
  await applyWhole(changes);
}
