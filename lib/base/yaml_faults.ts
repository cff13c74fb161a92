// Words for the faults in a YAML text. None quotes the text, which may hold a secret.
import type { ErrorCode, Scalar, YAMLError } from "yaml";

/** Mistakes that show in the line itself, for which the parser's own message is of no help. */
const LINE_MISTAKES: readonly [line: RegExp, cause: string][] = [
  [/^\s*```/, "this is a Markdown fence; remove it, and the one at the end"],
  [/^\s*\/[/*]/, "a comment must start with #"],
  [/^[ -]*\u00a0|^[^:]*:\u00a0/, "this line has a no-break space where a plain one is needed"],
  [
    /^[ -]*[\w.-]+: +[^\s"'{[#&*!|>][^#]*:(\s|$)/,
    "quote the value, since it holds a colon that would start another key",
  ],
  [/^ *\t/, "indent with spaces, not tabs"],
];

/** In place of the messages that repeat part of the text. */
const CAUSES: Readonly<Partial<Record<ErrorCode, string>>> = {
  TAG_RESOLVE_FAILED: "this tag is not known; quote a value that starts with !",
  BAD_COLLECTION_TYPE: "this tag does not fit its value",
  BAD_DIRECTIVE: "this directive is not known; quote a key that starts with %",
  BAD_DQ_ESCAPE: "in double quotes, write a backslash as \\\\, or use single quotes",
  BAD_SCALAR_START: "quote a value that starts with @, `, % or another sign",
};

/** `line` is the line of the text on which the fault starts. */
export function describeFault({ code, message }: YAMLError, line: string): string {
  const start = line.slice(0, 4096);
  const known = LINE_MISTAKES.find(([pattern]) => pattern.test(start))?.[1] ?? CAUSES[code];
  if (known) return known;
  if (/^Block scalar header/.test(message)) return "quote a value that starts with | or >";
  // What follows a colon in these is the offending text.
  return code === "UNEXPECTED_TOKEN" ? message.replace(/: .*/s, "") : message;
}

/** Text without quotes that YAML accepts, and what its author meant by it. */
const MISTYPED_JSON: readonly [text: RegExp, cause: string][] = [
  [/^[“”„‘’]/, 'curly quotes do not quote; use plain ones (")'],
  [/(^|\s)\/[/*]/, "with keys that lack double quotes, a comment must start with #"],
  [/^(None|nil|undefined)$/, "an absent value is spelt null"],
  [/^-?(NaN|Infinity)$/, "this is not a number that JSON can hold; quote it"],
  [/^(-?[\d.]+|true|false|null)\s+(["']|(-?[\d.]+|true|false|null)(\s|$))/, "expected a comma"],
];

/** Why a scalar is more likely mistyped JSON than YAML. Under a `quotedKey`, JSON's rules hold. */
export function jsonMistakeIn(
  { value, source = "", type }: Scalar,
  quotedKey: boolean,
): string | undefined {
  if (type === "QUOTE_SINGLE" && quotedKey && source.includes("\\n")) {
    return "\\n is a line break only in double quotes";
  }
  if (type !== "PLAIN") return undefined;
  const cause = MISTYPED_JSON.find(([pattern]) => pattern.test(source))?.[1];
  if (cause || !quotedKey) return cause;
  if (source === "") return "expected a value";
  if (/^-?0\d/.test(source)) return "a number cannot start with 0";
  return typeof value === "string" ? "text must be in quotes" : undefined;
}
