import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { create, extract, WriteEntry } from "tar";
import { type ArchiveEntry, zipEntries } from "../../lib/skills/archive.ts";

/** Writes a zip or a gzipped tar, as the name of `file` says. */
export async function packArchive(file: string, entries: readonly ArchiveEntry[]): Promise<void> {
  if (file.endsWith(".zip")) return await Deno.writeFile(file, zipEntries(entries));
  const mtime = new Date();
  await create(
    { file, gzip: true, portable: true, strict: true },
    entries.map(({ name, bytes, executable }) =>
      new WriteEntry({ path: name, mode: executable ? 0o755 : 0o644, mtime }, bytes)
    ),
  );
}

/** For archives that `packArchive` made: the names in a zip are trusted. */
export async function unpackArchive(file: string, directory: string): Promise<void> {
  if (!file.endsWith(".zip")) return await extract({ file, cwd: directory, strict: true });
  for (const [name, bytes] of Object.entries(unzipSync(await Deno.readFile(file)))) {
    const path = join(directory, name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeFile(path, bytes);
  }
}
