import { create } from "tar";
import { quote, UsageError } from "../../base/errors.ts";
import { describeLimit, MIB } from "../../base/limits.ts";
import { writeAll } from "../../system/files.ts";
import type { Folder } from "../../system/folder_listing.ts";
import type { Upload } from "../../system/input.ts";
import { LARGE_FOLDER_HINT, MAX_FILE_BYTES } from "./mounts.ts";

/**
 * A gzipped tar. It goes through a file, so that the upload has a length and can be tried again.
 * That file has no name from the start, so nothing is left however ork ends.
 */
export async function pack({ root, files }: Pick<Folder, "root" | "files">): Promise<Upload> {
  const path = await Deno.makeTempFile({ prefix: "ork-" });
  const file = await Deno.open(path, { read: true, write: true }).finally(() => Deno.remove(path));
  let size = 0;
  // To this library a name that starts with @ is another archive.
  const names = files.map((name) => name.startsWith("@") ? `./${name}` : name);
  const options = { cwd: root, gzip: true, portable: true, follow: true, strict: true };
  for await (const chunk of create(options, names)) {
    if ((size += chunk.length) > MAX_FILE_BYTES) {
      throw new UsageError(
        `the archive of ${quote(root)} is larger than ${describeLimit(MAX_FILE_BYTES)}`,
        { hints: [LARGE_FOLDER_HINT] },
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
