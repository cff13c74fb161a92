// Text from a server, an agent or a file must never steer the terminal that shows it.

// deno-lint-ignore-file no-control-regex

// Controls other than tab and newline, line separators, and bidirectional formatting.
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
// CSI and OSC sequences, so that their parameters do not stay behind as litter.
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

export function hasUnsafe(text: string): boolean {
  return text.search(UNSAFE) !== -1;
}

/** Removes escape sequences and unsafe characters. Tabs and newlines stay. */
export function safeText(text: string): string {
  return hasUnsafe(text) ? text.replace(ESCAPE_SEQUENCE, "").replace(UNSAFE, "") : text;
}

/** `safeText` for one cell or one line: tabs and line breaks become spaces. */
export function safeLine(text: string): string {
  return safeText(text.replace(/\r\n|[\t\n\r\u2028\u2029]/g, " "));
}

/** Writes unsafe characters as `\uXXXX`, which hides nothing and keeps JSON's value the same. */
export function escapeUnsafe(text: string): string {
  return text.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Cuts text of more than `length` characters down to that length, ending in `...`. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  // A character is at most two UTF-16 units, so the rest of a huge text need not be read.
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length <= length ? text : `${characters.slice(0, length - 3).join("")}...`;
}

/** Cuts the middle out of text of more than `length` UTF-16 units, and says so in its place. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const gap = `\n[... cut from ${text.length} characters ...]\n`;
  const half = Math.floor((length - gap.length) / 2);
  // Joining copies the parts. A slice alone would keep the whole text in memory.
  return [text.slice(0, half), gap, text.slice(-half)].join("").toWellFormed();
}

/** "a, b or c" */
export function listWords(words: readonly string[], conjunction: "and" | "or"): string {
  if (words.length < 2) return words.join("");
  return `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}

/** "1 agent", "2 agents" */
export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
