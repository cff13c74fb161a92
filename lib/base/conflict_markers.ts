const MARKERS = [/^<{7} /, /^={7}$/, /^>{7} /];

/** The line on which an unresolved merge conflict starts. One inside a code block is an example. */
export function conflictLine(text: string): number | undefined {
  let inCode = false;
  let [start, seen] = [0, 0];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (seen === 0 && /^\s*```/.test(line)) inCode = !inCode;
    if (inCode || !MARKERS[seen]?.test(line)) continue;
    if (seen === 0) start = index + 1;
    if (++seen === MARKERS.length) return start;
  }
}
