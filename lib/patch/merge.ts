import { diff3Merge } from "node-diff3";
import { linesOf } from "./text.ts";

/** Merges three byte strings by line. Where `conflicted`, the text holds Git's conflict markers. */
export function mergeText(
  { base, yours, agents }: { base: string; yours: string; agents: string },
): { text: string; conflicted: boolean } {
  const usesCrlf = yours.includes("\r\n") && !/(?<!\r)\n/.test(yours);
  // A checkout on Windows has CRLF where the repository, and so the sandbox, has LF.
  const converts = usesCrlf && !base.includes("\r") && !agents.includes("\r");
  const split = (text: string): string[] =>
    linesOf(converts ? text.replaceAll("\n", "\r\n") : text);
  const newline = usesCrlf ? "\r\n" : "\n";
  const block = (lines: string[]): string => lines.join("").replace(/[^\n]$/, `$&${newline}`);
  const regions = diff3Merge(linesOf(yours), split(base), split(agents));
  const text = regions.map(({ ok, conflict }) =>
    ok?.join("") ??
      `<<<<<<< yours${newline}${block(conflict?.a ?? [])}=======${newline}` +
        `${block(conflict?.b ?? [])}>>>>>>> agent${newline}`
  ).join("");
  return { text, conflicted: regions.some(({ conflict }) => conflict) };
}
