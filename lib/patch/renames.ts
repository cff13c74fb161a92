// Pairs deleted files with new ones, so that the user's edits can follow a file that moved.
import { posix } from "node:path";
import type { FileChange, FolderChange } from "../system/file_versions.ts";
import { linesOf, readText } from "./text.ts";

export interface PatchEntry extends FileChange {
  /** For a rename: where `before` was, and the percentage of it that stayed. */
  renamed?: { from: string; similarity: number };
}

/** Git's threshold. */
const LEAST_SIMILARITY = 50;
/** Beyond this many pairs, only files that moved unchanged are found. */
const MOST_PAIRS = 40_000;

interface Pair {
  from: FileChange;
  to: FileChange;
  similarity: number;
}

export async function withRenames({ files, locate }: FolderChange): Promise<PatchEntry[]> {
  const gone = new Set(files.filter(({ after }) => !after));
  const fresh = new Set(files.filter(({ before }) => !before));
  const renames: PatchEntry[] = [];
  const take = ({ from, to, similarity }: Pair): void => {
    if (!gone.has(from) || !fresh.has(to)) return;
    gone.delete(from);
    fresh.delete(to);
    renames.push({ ...to, before: from.before, renamed: { from: from.path, similarity } });
  };

  const byDigest = Map.groupBy(gone, ({ before }) => before?.digest);
  for (const to of fresh) {
    const equal = byDigest.get(to.after?.digest)?.filter((from) => gone.has(from)) ?? [];
    const from = equal.find(({ path }) => posix.basename(path) === posix.basename(to.path)) ??
      equal[0];
    const content = from && to.after && await locate(to.after.digest);
    // Two empty files have nothing to do with each other.
    if (content && (await Deno.stat(content)).size > 0) take({ from, to, similarity: 100 });
  }
  if (gone.size > 0 && fresh.size > 0 && gone.size * fresh.size <= MOST_PAIRS) {
    const weighed = new Map<FileChange, Map<string, number>>();
    for (const file of [...gone, ...fresh]) {
      const content = await locate((file.before ?? file.after)!.digest);
      weighed.set(file, bytesByLine(content && await readText(content) || ""));
    }
    [...gone].flatMap((from) =>
      [...fresh].map((to) => ({
        from,
        to,
        similarity: similarityOf(weighed.get(from)!, weighed.get(to)!),
      }))
    ).filter(({ similarity }) => similarity >= LEAST_SIMILARITY)
      .sort((a, b) => b.similarity - a.similarity).forEach(take);
  }
  return [...files.filter(({ before, after }) => before && after), ...gone, ...fresh, ...renames]
    .sort((a, b) => a.path < b.path ? -1 : 1);
}

function bytesByLine(text: string): Map<string, number> {
  const bytes = new Map<string, number>();
  for (const line of linesOf(text)) bytes.set(line, (bytes.get(line) ?? 0) + line.length);
  return bytes;
}

function similarityOf(one: Map<string, number>, other: Map<string, number>): number {
  let shared = 0;
  for (const [line, bytes] of one) shared += Math.min(bytes, other.get(line) ?? 0);
  const sizes = [one, other].map((lines) => lines.values().reduce((sum, bytes) => sum + bytes, 1));
  return Math.floor(100 * shared / Math.max(...sizes));
}
