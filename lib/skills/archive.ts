import { type Zippable, zipSync } from "fflate";

export interface ArchiveEntry {
  name: string;
  bytes: Uint8Array;
  executable: boolean;
}

// A zip keeps a Unix file mode in the upper half of each entry's attributes.
const UNIX = 3;
const REGULAR_FILE = 0o100000;

export function zipEntries(entries: readonly ArchiveEntry[]): Uint8Array {
  const archive: Zippable = {};
  for (const { name, bytes, executable } of entries) {
    const mode = REGULAR_FILE | (executable ? 0o755 : 0o644);
    archive[name] = [bytes, { os: UNIX, attrs: mode * 2 ** 16 }];
  }
  return zipSync(archive);
}
