// The archive that work.sh writes and reads: a manifest of changes, and a folder of contents.
import { entries } from "tar";
import { OrkError, reasonOf } from "../../base/errors.ts";
import { describeLimit, MAX_INPUT_BYTES, MIB } from "../../base/limits.ts";
import { type FileChange, type FileVersion, versionOf } from "../../system/file_versions.ts";

/** The sandbox chooses what the archive holds, and a small one can unpack to any size. */
const MAX_UNPACKED_BYTES = 2048 * MIB;

export interface SavedState {
  /** Every path that has been among the outputs, so some may be unchanged. */
  entries: FileChange[];
  /** The local file that holds each original, by its digest. */
  originals: Map<string, string>;
}

export function manifestOf(changes: readonly FileChange[]): string {
  const side = (version: FileVersion | undefined): string =>
    version
      ? `${version.executable === undefined ? "?" : version.executable ? 755 : 644} ${
        version.digest || "?"
      }`
      : "- -";
  return changes.map(({ before, after, path }) => `${side(before)} ${side(after)} ${path}\n`).join(
    "",
  );
}

function readManifest(text: string): FileChange[] {
  const side = (mode: string | undefined, digest: string | undefined): FileVersion | undefined =>
    digest ? { digest, executable: mode === "755" } : undefined;
  return text.split("\n").filter(Boolean).map((line) => {
    const match = /^(?:(644|755) ([\da-f]{16})|- -) (?:(644|755) ([\da-f]{16})|- -) (.+)$/s.exec(
      line,
    );
    if (!match) throw new Error("its manifest is malformed");
    return { path: match[5]!, before: side(match[1], match[2]), after: side(match[3], match[4]) };
  });
}

/** No name in the archive is used as a path: each file goes to a `newPath`. */
export async function readSavedState(
  archive: AsyncIterable<Uint8Array>,
  newPath: () => string,
): Promise<SavedState> {
  const originals = new Map<string, string>();
  let manifest: string | undefined;
  let unpacked = 0;
  try {
    for await (const entry of entries(archive, { strict: true })) {
      const isManifest = entry.path === "manifest";
      const limit = isManifest ? MAX_INPUT_BYTES : MAX_UNPACKED_BYTES - unpacked;
      if (entry.size > limit) {
        throw new Error(`it passes ${describeLimit(isManifest ? limit : MAX_UNPACKED_BYTES)}`);
      }
      unpacked += entry.size;
      if (isManifest) manifest = await entry.text();
      else if (entry.type === "File") {
        const path = newPath();
        await Deno.writeFile(path, entry.body);
        originals.set((await versionOf(path, await Deno.stat(path))).digest, path);
      }
    }
    if (manifest === undefined) throw new Error("it has no manifest");
    return { entries: readManifest(manifest), originals };
  } catch (cause) {
    if (cause instanceof OrkError) throw cause;
    throw new OrkError(`cannot read the changes that the sandbox saved: ${reasonOf(cause)}`, {
      cause,
    });
  }
}
