// The way to the `yaml` package, which is large, so load this module with a dynamic import.
import {
  Composer,
  CST,
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  Scalar,
  type ScalarTag,
  type Tags,
  visit,
} from "yaml";
import { UsageError } from "./errors.ts";
import { isRawNumber, type Json, NestingError, type RawNumber } from "./json.ts";
import { MAX_NESTING, MAX_YAML_PIECE_VALUES, MAX_YAML_VALUES } from "./limits.ts";
import { escapeUnsafe, hasUnsafe } from "./text.ts";
import { describeFault } from "./yaml_faults.ts";
import { type Fail, TOO_MANY_VALUES, ValueReader } from "./yaml_values.ts";

export interface YamlDocument {
  value: Json;
  /** The line of the key or item at `path`, or of its nearest ancestor that exists. */
  lineOf(path: readonly (string | number)[]): number;
}

export interface YamlOptions {
  /** Names the text in errors. */
  source: string;
  /** Read as the Go `ork` does: YAML 1.1 scalars, and the last of two equal keys wins. */
  legacy?: boolean;
  /** Refuse what is valid YAML but far more likely to be mistyped JSON, such as `[1 2 3]`. */
  resemblesJson?: boolean;
  /** Give each number and boolean as its text, so that `007` and `1.10` keep their zeros. */
  asWritten?: boolean;
  /**
   * To bound memory, give a long top-level list as several documents that are each a list.
   * `lineOf` then knows the lines of the items, and none within them.
   */
  inPieces?: boolean;
}

/** Parses every non-empty document. Throws a `UsageError` that starts with `source:line:`. */
export function parseYaml(given: string, options: YamlOptions): YamlDocument[] {
  const { source, legacy = false, resemblesJson = false, asWritten = false, inPieces = false } =
    options;
  const text = given.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lines.linePos(offset).line);
  const fail = (offset: number, problem: string): never => {
    throw new UsageError(`${source}:${lineAt(offset)}: ${problem}`);
  };
  checkSize(text, source);
  const composer = new Composer({
    version: legacy ? "1.1" : "1.2",
    customTags: (tags: Tags) => (legacy ? withGoNumbers(tags) : tags).filter(isJsonCompatible),
    resolveKnownTags: false,
    intAsBigInt: true,
    merge: true,
    // The library's own check takes quadratic time.
    uniqueKeys: false,
    logLevel: "silent",
  });

  const reader = new ValueReader({ legacy, resemblesJson, asWritten, fail });
  const documents: YamlDocument[] = [];
  for (const document of composer.compose(tokensOf(text, { lines, fail, inPieces }))) {
    const problem = document.errors[0] ?? document.warnings[0];
    if (problem) {
      const line = text.slice(lines.lineStarts[lineAt(problem.pos[0]) - 1]).split("\n", 1)[0] ?? "";
      fail(problem.pos[0], describeFault(problem, line));
    }
    const value = reader.read(document.contents);
    if (value === null) continue;
    documents.push({ value, lineOf: (inPieces ? itemLineFinder : lineFinder)(document, lineAt) });
  }
  return documents;
}

type LineAt = (offset: number) => number;

function lineFinder(document: Document, lineAt: LineAt): YamlDocument["lineOf"] {
  return (path) => lineAt(offsetOf(document, path));
}

/** It keeps no reference to the document. */
function itemLineFinder(document: Document, lineAt: LineAt): YamlDocument["lineOf"] {
  const first = lineAt(offsetOf(document, []));
  const lines: number[] = [];
  const count = isSeq(document.contents) ? document.contents.items.length : 0;
  for (let index = 0; index < count; index++) lines.push(lineAt(offsetOf(document, [index])));
  return ([index]) => lines[Number(index)] ?? first;
}

const VALUE_STARTS = new Set<string | null>([
  "scalar",
  "single-quoted-scalar",
  "double-quoted-scalar",
  "alias",
  "flow-map-start",
  "flow-seq-start",
]);
// Comments and blank lines take memory too, though far less than a value.
const MAX_LEXEMES = 10 * MAX_YAML_VALUES;

// Parsing takes about a kilobyte for each value, and the lexer alone next to nothing.
function checkSize(text: string, source: string): void {
  if (text.length <= MAX_YAML_VALUES) return;
  let values = 0;
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (VALUE_STARTS.has(CST.tokenType(lexeme))) values++;
    if (values > MAX_YAML_VALUES || ++lexemes > MAX_LEXEMES) {
      throw new UsageError(`${source} goes past ${TOO_MANY_VALUES} for YAML`, {
        hints: ["Split it into several files, or write it as JSON."],
      });
    }
  }
}

// Dates, times of day and the like have no JSON form, so they stay strings.
function isJsonCompatible(tag: Tags[number]): boolean {
  return typeof tag === "string" ||
    (!/:(timestamp|binary|omap|pairs|set)$/.test(tag.tag) && tag.format !== "TIME");
}

// The library's YAML 1.1 takes `e3` and `.` for numbers, and `0o10` for text. Go does the opposite.
const GO_NUMBER_TAGS: ScalarTag[] = [
  {
    tag: "tag:yaml.org,2002:int",
    default: true,
    test: /^[-+]?(0x_*[\da-f][\da-f_]*|0o_*[0-7][0-7_]*|0b_*[01][01_]*|0[0-7_]*|[1-9][\d_]*)$/i,
    resolve(text: string): bigint {
      const size = BigInt(text.replace(/[-+_]/g, "").replace(/^0(?=\d)/, "0o"));
      return text.startsWith("-") ? -size : size;
    },
  },
  {
    tag: "tag:yaml.org,2002:float",
    default: true,
    test: /^([-+]?(\.\d[\d_]*|\d[\d_]*(\.[\d_]*)?)(e[-+]?\d+)?|[-+]?\.inf|\.nan)$/i,
    resolve: (text) => Number(text.replaceAll("_", "")),
  },
];

function withGoNumbers(tags: Tags): Tags {
  const others = tags.filter((tag) => typeof tag === "string" || !/:(int|float)$/.test(tag.tag));
  return [...others, ...GO_NUMBER_TAGS];
}

// Composing recurses, so depth is checked while the text is still being parsed.
function* tokensOf(
  text: string,
  { lines, fail, inPieces }: { lines: LineCounter; fail: Fail; inPieces: boolean },
): Generator<CST.Token> {
  let values = 0;
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_NESTING + 2) fail(parser.offset, new NestingError().message);
    if (!inPieces || !VALUE_STARTS.has(CST.tokenType(lexeme))) continue;
    const piece = takeFinishedItems(parser);
    if (piece) yield piece;
    if (piece || parser.stack.length <= 1) values = 0;
    if (++values > MAX_YAML_PIECE_VALUES) {
      fail(
        parser.offset,
        `this item goes past the limit of ${MAX_YAML_PIECE_VALUES} values; ` +
          'start each item of the list with "- ", or write the file as JSON',
      );
    }
  }
  yield* parser.end();
}

/** Moves the items that the parser has finished out of a top-level list, into a document. */
function takeFinishedItems({ stack: [document, list] }: Parser): CST.Document | undefined {
  if (document?.type !== "document" || list?.type !== "block-seq") return undefined;
  // The parser may still add a comment to the item before the last.
  if (list.items.length <= 2) return undefined;
  const piece = { ...list, items: list.items.splice(0, list.items.length - 2) };
  return { ...document, start: [...document.start], value: piece };
}

function offsetOf(document: Document, path: readonly (string | number)[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => isScalar(key) && String(key.value) === String(step))
      : undefined;
    const marker: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

const RAW_NUMBER_TAG: ScalarTag = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  identify: isRawNumber,
  resolve: (digits) => digits,
  stringify: ({ value }) => (value as RawNumber).rawJSON,
};

/** Block YAML that 1.1 and 1.2 readers agree on, and that is safe to show in a terminal. */
export function formatYaml(value: Json): string {
  const document = new Document(value, {
    compat: "yaml-1.1",
    customTags: (tags: Tags) => [RAW_NUMBER_TAG, ...tags],
    aliasDuplicateObjects: false,
  });
  visit(document, {
    Scalar(_key, scalar): void {
      // Only double quotes give escapes a meaning.
      if (typeof scalar.value === "string" && hasUnsafe(scalar.value)) {
        scalar.type = Scalar.QUOTE_DOUBLE;
      }
    },
  });
  return escapeUnsafe(document.toString({ indentSeq: false, lineWidth: 0 }));
}
