import { distance } from "fastest-levenshtein";

/**
 * Whether `typed` is `word` in any case, or with a typo. It is stricter than `nearMatches`, because
 * it decides whether a file is refused and not what is suggested.
 */
export function resembles(typed: string, word: string): boolean {
  const [a, b] = [typed.toLowerCase(), word.toLowerCase()];
  if (Math.abs(a.length - b.length) > 2) return false;
  const edits = distance(a, b);
  const hasSwappedLetters = [...a].sort().join("") === [...b].sort().join("");
  return edits <= (b.length > 8 || hasSwappedLetters ? 2 : 1);
}
