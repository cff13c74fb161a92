// What each file of a change gains and loses.
import { structuredPatch, type StructuredPatchHunk } from "diff";
import { OrkError, quote } from "../base/errors.ts";
import type { FileVersion, FolderChange } from "../system/file_versions.ts";
import { type PatchEntry, withRenames } from "./renames.ts";
import { linesOf, readText } from "./text.ts";

const CONTEXT_LINES = 3;
/** The search for the shortest diff is quadratic in this. */
const MOST_CHANGED_LINES = 3000;

export interface FileDiff extends PatchEntry {
  /** The lines of a unified diff's hunks, as byte strings. None for a binary file. */
  hunks: string[];
  additions: number;
  deletions: number;
  /** The local files that hold the two sides, if they differ and either is binary. */
  binary?: { before: string | undefined; after: string | undefined };
}

export type FileStat = {
  path: string;
  status: "added" | "deleted" | "modified" | "renamed";
  from: string | undefined;
  additions: number;
  deletions: number;
  binary: boolean;
};

export function statusOf({ before, after, renamed }: PatchEntry): FileStat["status"] {
  return renamed ? "renamed" : !before ? "added" : !after ? "deleted" : "modified";
}

export function statOf(diff: FileDiff): FileStat {
  const { path, renamed, additions, deletions, binary } = diff;
  return {
    path,
    status: statusOf(diff),
    from: renamed?.from,
    additions,
    deletions,
    binary: !!binary,
  };
}

/** Throws if the original of a changed file is nowhere to be had. */
export async function diffsOf(change: FolderChange): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  for (const entry of await withRenames(change)) {
    const unchanged = { ...entry, hunks: [], additions: 0, deletions: 0 };
    if (entry.before?.digest === entry.after?.digest) {
      diffs.push(unchanged);
      continue;
    }
    const locate = async (version: FileVersion | undefined): Promise<string | undefined> =>
      version && (await change.locate(version.digest) ?? noOriginal(entry.path));
    const [before, after] = [await locate(entry.before), await locate(entry.after)];
    const [old, fresh] = [before ? await readText(before) : "", after ? await readText(after) : ""];
    diffs.push(
      old === undefined || fresh === undefined
        ? { ...unchanged, binary: { before, after } }
        : { ...entry, ...unified(old, fresh) },
    );
  }
  return diffs;
}

function noOriginal(path: string): never {
  throw new OrkError(`cannot compare ${quote(path)}: what was sent is not on this machine`, {
    hints: ["Run this in a folder whose files equal those sent, or name one with --dir."],
  });
}

function unified(old: string, fresh: string): Pick<FileDiff, "hunks" | "additions" | "deletions"> {
  const found = structuredPatch("", "", old, fresh, "", "", {
    context: CONTEXT_LINES,
    maxEditLength: MOST_CHANGED_LINES,
  });
  const range = (start: number, length: number): string =>
    length === 1 ? `${start}` : `${length === 0 ? start - 1 : start},${length}`;
  const hunks = (found?.hunks ?? [rewrite(linesOf(old), linesOf(fresh))]).flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const count = (sign: string): number => hunks.filter((line) => line.startsWith(sign)).length;
  return { hunks, additions: count("+"), deletions: count("-") };
}

/** One hunk that replaces every line. */
function rewrite(old: string[], fresh: string[]): StructuredPatchHunk {
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap((line) =>
      line.endsWith("\n") ? sign + line.slice(0, -1) : [sign + line, "\\ No newline at end of file"]
    );
  const lines = [...signed("-", old), ...signed("+", fresh)];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines };
}
