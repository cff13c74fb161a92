// The part of a suite that `--only` and `--limit` ask for.
import { quote, UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { escapePattern } from "../../base/pattern.ts";
import { listWords } from "../../base/text.ts";
import type { CaseFile } from "./mod.ts";

export interface Selection {
  /** Ids, in which `*` is any text and `?` one character. */
  only?: readonly string[] | undefined;
  limit?: number | undefined;
}

export function selectCases(file: CaseFile, { only, limit }: Selection): CaseFile {
  const ids = [...file.suiteIds];
  const wanted = new Set(only ? only.flatMap((glob) => idsMatching(glob, ids)) : ids);
  const cases = file.cases.filter(({ id }) => wanted.has(id)).slice(0, limit);
  return { ...file, cases };
}

/** Throws for a pattern that matches no case of any of the files. */
export function checkSelection(files: readonly CaseFile[], { only = [] }: Selection): void {
  const ids = files.flatMap(({ suiteIds }) => [...suiteIds]);
  const stray = only.find((glob) => idsMatching(glob, ids).length === 0);
  if (stray === undefined || files.length === 0) return;
  const sources = listWords(files.map(({ source }) => source), "or");
  throw new UsageError(`--only ${quote(stray)} matches no case of ${sources}`, {
    hints: stray.includes(",")
      ? ["Give --only once for each."]
      : didYouMean(nearMatches(stray.trim(), ids)),
  });
}

function idsMatching(given: string, ids: readonly string[]): string[] {
  const glob = given.trim().normalize();
  if (ids.includes(glob)) return [glob];
  const parts = glob.split(/\*+/).map((part) => part.split("?").map(escapePattern).join("."));
  const pattern = new RegExp(`^${parts.join(".*")}$`, "su");
  return ids.filter((id) => pattern.test(id));
}
