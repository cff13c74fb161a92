import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import * as tar from "tar";
import { type ArchiveEntry, zipEntries } from "../../lib/skills/archive.ts";
import { scratchDirectory } from "./scratch.ts";

/** Writes a zip or a gzipped tar, as the name of `path` says. */
export async function packArchive(path: string, entries: readonly ArchiveEntry[]): Promise<void> {
  if (path.endsWith(".zip")) return await writeFile(path, zipEntries(entries));

  await using scratch = await scratchDirectory();
  for (const { name, bytes } of entries) await writeBelow(scratch.path, name, bytes);
  const executables = entries.filter(({ executable }) => executable).map(({ name }) => name);
  await tar.create({
    file: path,
    cwd: scratch.path,
    gzip: true,
    portable: true,
    strict: true,
    // The modes on disk depend on the umask, and Windows has none.
    onWriteEntry({ stat, path }): void {
      if (stat) stat.mode = executables.includes(path) ? 0o100755 : 0o100644;
    },
  }, entries.map(({ name }) => name));
}

/** For archives that `packArchive` made: the names in a zip are trusted. */
export async function unpackArchive(path: string, directory: string): Promise<void> {
  if (!path.endsWith(".zip")) {
    return await tar.extract({ file: path, cwd: directory, strict: true });
  }
  for (const [name, bytes] of Object.entries(unzipSync(await readFile(path)))) {
    await writeBelow(directory, name, bytes);
  }
}

async function writeBelow(directory: string, name: string, bytes: Uint8Array): Promise<void> {
  const path = join(directory, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes);
}
