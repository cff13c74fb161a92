// From a case's expectations to its checks.
import { resolve } from "node:path";
import { quote, reasonOf, UsageError } from "../../base/errors.ts";
import { isTextList, type Json } from "../../base/json.ts";
import type { SchemaCheck } from "../../base/json_schema.ts";
import { compilePattern } from "../../base/pattern.ts";
import { parseDecimal, parseDuration } from "../../base/quantities.ts";
import { toolPatterns } from "../../runs/mod.ts";
import type { Input } from "../../system/input.ts";
import { atLine, type Case, type CaseFile } from "../cases/mod.ts";
import type { CheckType, Expectation } from "./types.ts";

type SpecialCheck =
  /** With `byValue`, a number equals any spelling of it. */
  | { type: "equals"; expected: Json; byValue: boolean }
  | { type: "contains_any"; expected: string[] }
  /** `test` throws an `OrkError` at its time limit. */
  | { type: "matches"; expected: string; test(text: string): boolean }
  | { type: "json_schema"; expected: Json; problemsOf: SchemaCheck }
  /** `limit` is in dollars, or in milliseconds. */
  | { type: "max_cost" | "max_duration"; expected: string; limit: number };

export type Check =
  | SpecialCheck
  | { type: Exclude<CheckType, SpecialCheck["type"]>; expected: string };

const PATTERN_SECONDS = 2;
/** In the other checks, brackets have a meaning of their own. */
const TAKES_BRACKETS = /contains|file_written/;

export async function readChecks(input: Input, file: CaseFile): Promise<Map<Case, Check[]>> {
  const schemas = new SchemaReader(input, file.directory);
  const checks = new Map<Case, Check[]>();
  for (const item of file.cases) {
    const lists = [];
    for (const expectation of item.expectations) {
      lists.push(await atLine(file, item, () => checksOf(expectation, schemas)));
    }
    checks.set(item, lists.flat());
  }
  return checks;
}

/** Except for `equals`, `contains_any` and `json_schema`, a list is several checks. */
async function checksOf(expectation: Expectation, schemas: SchemaReader): Promise<Check[]> {
  const { type = "contains", value, written, origin } = expectation;
  if (type === "json_schema") return [{ type, ...await schemas.read(value) }];
  if (type === "equals") {
    if (written === null) throw new UsageError('"equals" is empty');
    const byValue = origin !== "typed" || typeof value !== "string";
    return [{ type, expected: typeof written === "string" ? written : value, byValue }];
  }
  const listed = origin === "cell" && TAKES_BRACKETS.test(type) && await listInCell(written);
  const texts = textsOf(expectation.type ?? "expect", listed || written);
  switch (type) {
    case "contains_any":
      return [{ type, expected: texts }];
    case "tool_called":
    case "tool_not_called": {
      const names = toolPatterns(texts.map((text) => text.replace(/[[\]"';]/g, " ")));
      return textsOf(type, names.map(({ text }) => text)).map((expected) => ({ type, expected }));
    }
    case "matches": {
      const { withTimeLimit } = await import("../../base/time_limit.ts");
      return texts.map((expected) => {
        const pattern = patternOf(expected);
        return {
          type,
          expected,
          test: (text) => withTimeLimit(PATTERN_SECONDS, () => pattern.test(text)),
        };
      });
    }
    case "max_cost":
      return texts.map((expected) => ({
        type,
        expected,
        limit: parseDecimal(type, expected.replace(/^\$/, "")),
      }));
    case "max_duration":
      return texts.map((expected) => ({ type, expected, limit: parseDuration(type, expected) }));
    default:
      return texts.map((expected) => ({ type, expected }));
  }
}

/** `[a, b]` and `["a"]` are lists. `[REDACTED]` is a text. */
async function listInCell(cell: Json): Promise<string[] | undefined> {
  if (typeof cell !== "string" || !/^\[.*\]$/s.test(cell) || !/[,"']/.test(cell)) return undefined;
  const { parseYaml } = await import("../../base/yaml.ts");
  try {
    const list = parseYaml(cell, { source: "the cell", asWritten: true })[0]?.value;
    if (isTextList(list)) return list;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  throw new UsageError(`${quote(cell)} is not a list of texts`, {
    hints: ['Put each text in quotes, as in ["a: b", "[c]"].'],
  });
}

/** An empty text or list would be a check that cannot fail. */
function textsOf(name: string, written: Json): string[] {
  const texts = typeof written === "string" ? [written] : written ?? [];
  if (!isTextList(texts)) throw new UsageError(`${quote(name)} takes a text, or a list of texts`);
  if (texts.length === 0 || texts.some((text) => text.trim() === "")) {
    throw new UsageError(`${quote(name)} is empty`);
  }
  // YAML ends a block of text with a line break that its writer never meant.
  return [...new Set(texts.map((text) => text.replace(/\n+$/, "")))];
}

function patternOf(text: string): RegExp {
  try {
    return compilePattern(text.normalize());
  } catch (error) {
    throw new UsageError(`"matches": ${reasonOf(error)}`);
  }
}

/** Compiles each schema once, however many cases name it. */
class SchemaReader {
  readonly #input: Input;
  readonly #directory: string;
  readonly #known = new Map<string, SchemaCheck>();

  constructor(input: Input, directory: string) {
    this.#input = input;
    this.#directory = directory;
  }

  /** `expected` is a schema, or the path of one. */
  async read(expected: Json): Promise<{ expected: Json; problemsOf: SchemaCheck }> {
    const key = JSON.stringify(expected);
    let problemsOf = this.#known.get(key);
    if (!problemsOf) {
      const { compileSchema } = await import("../../base/json_schema.ts");
      problemsOf = typeof expected !== "string"
        ? compileSchema(expected, '"json_schema"')
        : expected.trimStart().startsWith("{")
        ? compileSchema(await this.#input.jsonFlag('"json_schema"', expected), '"json_schema"')
        : compileSchema(await this.#input.value(resolve(this.#directory, expected)), expected);
      this.#known.set(key, problemsOf);
    }
    return { expected, problemsOf };
  }
}
