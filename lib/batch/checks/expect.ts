// From a case's expectations to its checks.
import { resolve } from "node:path";
import { quote, UsageError } from "../../base/errors.ts";
import { asArray, isObject, isTextList, type Json } from "../../base/json.ts";
import type { SchemaCheck } from "../../base/json_schema.ts";
import { parseDecimal, parseDuration } from "../../base/quantities.ts";
import { toolPatterns } from "../../runs/mod.ts";
import type { Input } from "../../system/input.ts";
import { atLine, type Case, type CaseFile } from "../cases/mod.ts";
import type { Given } from "../cases/fields.ts";
import type { CallCheck, Check } from "./check.ts";
import { callCheck, commandCheck, fileChecks } from "./maps.ts";
import { patternTest, textsOf } from "./texts.ts";
import type { Expectation } from "./types.ts";

/** A run's files are known only as they are at its end. */
const NEEDS_FILES = /^(file_|command)/;
/** In the other checks, brackets have a meaning of their own. */
const TAKES_BRACKETS = /contains|file_written/;

export async function readChecks(input: Input, file: CaseFile): Promise<Map<Case, Check[]>> {
  const schemas = new SchemaReader(input, file.directory);
  const checks = new Map<Case, Check[]>();
  for (const item of file.cases) {
    const lists = [];
    for (const expectation of item.expectations) {
      const { type = "", turn } = expectation;
      const found = await atLine(file, item, () => {
        if (turn && turn < item.messages.length && NEEDS_FILES.test(type)) {
          throw new UsageError(`turn ${turn}: ${quote(type)} sees the run as it is at its end`, {
            hints: ["Put it in the last turn, or in the case's own expect."],
          });
        }
        return checksOf(expectation, schemas);
      });
      lists.push(found.map((check) => ({ ...check, turn })));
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
  if (type === "file_contains") {
    return (await itemsOf(expectation)).flatMap(({ written }) => fileChecks(written));
  }
  if (type === "command") {
    return (await itemsOf(expectation)).map(({ written }) => commandCheck(written));
  }
  if (type === "tool_called" || type === "tool_not_called") {
    const items = await itemsOf(expectation);
    return (await Promise.all(items.map((item) => toolChecks(type, item, expectation)))).flat();
  }
  const listed = origin === "cell" && TAKES_BRACKETS.test(type) && await listInCell(written);
  const texts = textsOf(expectation.type ?? "expect", listed || written);
  switch (type) {
    case "contains_any":
      return [{ type, expected: texts }];
    case "matches":
      return await Promise.all(
        texts.map(async (expected) => ({
          type,
          expected,
          test: await patternTest(type, expected),
        })),
      );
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

/** A result names the tools of the whole run, so only the log can tell those of one turn. */
async function toolChecks(
  type: CallCheck["type"],
  item: Given,
  { turn }: Expectation,
): Promise<Check[]> {
  if (isObject(item.written)) return [await callCheck(type, item)];
  const texts = textsOf(type, item.written).map((text) => text.replace(/[[\]"';]/g, " "));
  const names = textsOf(type, toolPatterns(texts).map(({ text }) => text));
  if (turn === undefined) return names.map((expected) => ({ type, expected }));
  const [least, most] = type === "tool_called" ? [1, Infinity] : [0, 0];
  return names.map((name) => ({ type, expected: name, rule: { name, least, most } }));
}

/** The texts and maps of a check that takes one or a list. A cell or a flag spells a map in YAML. */
async function itemsOf({ type, origin, ...given }: Expectation): Promise<Given[]> {
  let { value, written } = given;
  if (origin !== "typed" && typeof written === "string" && /^[\s[]*\{\s*[^\s:]+:/.test(written)) {
    const { parseYaml } = await import("../../base/yaml.ts");
    const text = written;
    [value = null, written = null] = [false, true].map((asWritten) =>
      parseYaml(text, { source: quote(type ?? ""), asWritten })[0]?.value
    );
  }
  if (!Array.isArray(written) || written.length === 0) return [{ value, written }];
  return written.map((item, index) => ({ value: asArray(value)[index] ?? null, written: item }));
}

/** `[a, b]` and `["a"]` are lists, and `[a, b` is a broken one. `[REDACTED]` is a text. */
async function listInCell(cell: Json): Promise<string[] | undefined> {
  if (typeof cell !== "string" || !/^\[(.*\]|[^\]]*)$/s.test(cell) || !/[,"']/.test(cell)) {
    return undefined;
  }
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
      const { compileAnswerSchema } = await import("../../base/json_schema.ts");
      const isPath = typeof expected === "string" && !expected.trimStart().startsWith("{");
      const source = isPath ? expected : '"json_schema"';
      const schema = isPath
        ? await this.#input.value(resolve(this.#directory, expected))
        : typeof expected === "string"
        ? await this.#input.jsonFlag(source, expected)
        : expected;
      problemsOf = compileAnswerSchema(schema, source);
      this.#known.set(key, problemsOf);
    }
    return { expected, problemsOf };
  }
}
