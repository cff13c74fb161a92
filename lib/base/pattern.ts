// Users' regular expressions, which are often written for Python, Rust or JavaScript's lax mode.

/** Spellings that JavaScript would refuse, or read as plain letters. */
const FOREIGN_SYNTAX: Readonly<Record<string, string>> = {
  "(?P<": "(?<",
  "\\A": "(?<![^])",
  "\\Z": "(?![^])",
  "\\z": "(?![^])",
};
const FLAGS = /^\(\?([imsu]+)\)/;
/** An escape, a class, a quantifier, Python's named group, or a bracket that stands alone. */
const TOKEN = /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?P<|[{}\]]/gsu;
const CLASS_TOKEN = /-?\\(?:[dswDSW]|[pP]\{[^}]*\})-?|\\./gsu;

/** The same pattern for JavaScript's Unicode mode, which refuses `\-`, `[\w-.]` and `(?i)yes`. */
export function toUnicodePattern(text: string): string {
  const flags = FLAGS.exec(text)?.[1]?.replace("u", "");
  const source = text.replace(FLAGS, "").replace(TOKEN, (token) => {
    if (token.startsWith("[")) return token.replace(CLASS_TOKEN, withinClass);
    return FOREIGN_SYNTAX[token] ?? (token.length === 1 ? `\\${token}` : strictEscape(token));
  });
  return flags ? `(?${flags}:${source})` : source;
}

/** A hyphen beside `\w` is no range. */
function withinClass(token: string): string {
  return /\\[dswp]/i.test(token) ? token.replace(/^-|-$/g, "\\-") : strictEscape(token);
}

function strictEscape(token: string): string {
  return /^\\[^a-zA-Z\d]$/u.test(token) ? `\\u{${token.codePointAt(1)!.toString(16)}}` : token;
}

/** Throws a `SyntaxError`. */
export function compilePattern(text: string): RegExp {
  try {
    return new RegExp(toUnicodePattern(text), "u");
  } catch {
    // The lax mode takes a few more forms, and its error quotes the user's own text.
    return new RegExp(
      text.replace(FLAGS, ""),
      FLAGS.exec(text)?.[1] ?? (/\\p\{/i.test(text) ? "u" : ""),
    );
  }
}

/** A pattern that matches exactly `text`. */
export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
