// Markdown finds emphasis in `src/*.ts and lib/*.js`, `2*3*4` and `__init__.py`, which mean
// something else without their marks. Such marks are masked before the parser sees them.
import { Lexer, type Token } from "marked";

const MARKS = "*_~\\";
/** One for each mark. Unicode reserves these code points for a program's internal use. */
const MASKS = "\ufdd0\ufdd1\ufdd2\ufdd3";

/** A code span, an escape, a name such as `__init__`, or a run of one mark. */
const CANDIDATE = /`[^`]*`|\\.|(?<!_)__[a-z\d]+(?:_[a-z\d]+)*__(?!_)|\*+|_+|~+/gi;

/** The text of its inline tokens has to go through `unmaskLiterals`. */
export class LiteralAwareLexer extends Lexer {
  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return super.inlineTokens(maskLiterals(source), tokens);
  }
}

export function unmaskLiterals(text: string): string {
  return text.replace(/[\ufdd0-\ufdd3]/g, (mask) => MARKS.charAt(MASKS.indexOf(mask)));
}

function masked(text: string): string {
  return text.replace(/[*_~\\]/g, (mark) => MASKS.charAt(MARKS.indexOf(mark)));
}

/** A run of `*` or `_`, with up to two characters from either side. */
interface Run {
  marks: string;
  before: string;
  after: string;
}

function maskLiterals(source: string): string {
  // A backslash before a letter escapes nothing, so its word is a Windows path or a regex.
  const text = source.replace(
    /\S+/g,
    (word) => /\\[a-z]/i.test(word) ? word.replaceAll("\\", masked) : word,
  );
  const open: Run[] = [];
  return text.replace(CANDIDATE, (marks: string, at: number) => {
    if (/^[`\\]|^~~/.test(marks)) return marks;
    if (/[^*_]/.test(marks)) return masked(marks);
    const end = at + marks.length;
    const run = {
      marks,
      before: text.slice(Math.max(0, at - 2), at),
      after: text.slice(end, end + 2),
    };
    const index = open.findLastIndex((opener) => canClose(run, opener));
    if (index >= 0) {
      // What is left of `***` after `**` has closed is still open.
      const [opener = run] = open.splice(index);
      const rest = opener.marks.slice(marks.length);
      if (rest) open.push({ ...opener, marks: rest });
    } else if (canOpen(run)) open.push(run);
    else return masked(marks);
    return marks;
  });
}

function canOpen({ marks, before, after }: Run): boolean {
  // The slash of `**yes**/**no**` is no part of a path.
  const withinWord = /[a-z\d/.)\]\ufdd3]$/i.test(before) && !/[*_]\/$/.test(before);
  return !withinWord && (marks.length === 1 ? /^[^\s/.,)_]/ : /^[^\s,)]/).test(after);
}

function canClose({ marks, before, after }: Run, opener: Run): boolean {
  const pairs = marks[0] === opener.marks[0] &&
    (marks === opener.marks || Math.max(marks.length, opener.marks.length) >= 3);
  if (!pairs || !/\S$/.test(before)) return false;
  const wordContinues = /^\.?[a-z\d]/i.test(after);
  if (marks.length === 1) return !wordContinues && !/[/(]$/.test(before);
  // Bold may end in a slash, as a folder's name does, but a glob goes on or began with one too.
  return !before.endsWith("/") ||
    !(wordContinues || after.startsWith("/") || opener.after.startsWith("/"));
}
