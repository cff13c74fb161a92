// What is wrong with a set of manifests is gathered, and reported in one go.
import { quote, UsageError } from "../base/errors.ts";
import { didYouMean, nearMatches } from "../base/near_matches.ts";
import { countOf, safeLine } from "../base/text.ts";
import type { FieldPath, Finding, Source } from "./kinds/kind.ts";

const MOST_SHOWN = 50;

export function placeOf({ file, lineOf }: Source, path: FieldPath = []): string {
  return `${file}:${lineOf(path)}`;
}

/** `tools[0].name`, or `files["a.md"]` for a key that is not a plain word. */
export function formatPath(path: FieldPath): string {
  return path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    if (!/^[\w$-]{1,200}$/.test(step)) return `[${quote(step)}]`;
    return index === 0 ? step : `.${step}`;
  }).join("");
}

export function describeFinding({ path, message }: Finding): string {
  return path.length > 0 ? `${formatPath(path)}: ${message}` : message;
}

/** `agents.yaml:7: tools[0].type: must be …` */
export function locate(source: Source, finding: Finding): string {
  return `${placeOf(source, finding.path)}: ${describeFinding(finding)}`;
}

export function withNearMatches(
  message: string,
  { typed, known }: { typed: string; known: Iterable<string> },
): string {
  return [message, ...didYouMean(nearMatches(typed, known).map(quote))].join(". ");
}

export function throwIfAny(problems: readonly string[]): void {
  const lines = problems.slice(0, MOST_SHOWN).map(safeLine);
  if (problems.length > MOST_SHOWN) lines.push(`... and ${problems.length - MOST_SHOWN} more`);
  if (lines.length > 1) lines.unshift(`the manifests have ${countOf(problems.length, "problem")}:`);
  if (lines.length > 0) throw new UsageError(lines.join("\n"));
}
