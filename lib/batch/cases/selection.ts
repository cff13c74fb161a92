// The part of a suite that `--only` and `--limit` ask for.
import { quote, UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { escapePattern } from "../../base/pattern.ts";
import type { CaseFile } from "./mod.ts";

export interface Selection {
  /** Ids, in which `*` is any text and `?` one character. Each has to match a case. */
  only?: readonly string[] | undefined;
  limit?: number | undefined;
}

export function selectCases(file: CaseFile, { only, limit }: Selection): CaseFile {
  const ids = [...file.suiteIds];
  const wanted = new Set(only ? only.flatMap((glob) => idsMatching(glob, ids, file.source)) : ids);
  const cases = file.cases.filter(({ id }) => wanted.has(id)).slice(0, limit);
  return { ...file, cases };
}

function idsMatching(given: string, ids: readonly string[], source: string): string[] {
  const glob = given.trim().normalize();
  if (ids.includes(glob)) return [glob];
  const parts = glob.split(/\*+/).map((part) => part.split("?").map(escapePattern).join("."));
  const pattern = new RegExp(`^${parts.join(".*")}$`, "su");
  const matching = ids.filter((id) => pattern.test(id));
  if (matching.length > 0) return matching;
  throw new UsageError(`--only ${quote(given)} matches no case of ${source}`, {
    hints: glob.includes(",") ? ["Give --only once for each."] : didYouMean(nearMatches(glob, ids)),
  });
}
