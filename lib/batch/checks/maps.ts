// The checks that are written as maps. A key that is not known is refused, never passed over.
import { quote, UsageError } from "../../base/errors.ts";
import { asArray, asObject, isObject, type Json, type JsonObject } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { listWords } from "../../base/text.ts";
import { toolPatterns } from "../../runs/mod.ts";
import type { Given } from "../cases/fields.ts";
import { type Check, COMMAND_PLACES } from "./check.ts";
import { patternTest, textsOf } from "./texts.ts";

export async function callCheck(
  type: "tool_called" | "tool_not_called",
  { value, written }: Given,
): Promise<Check> {
  const keys = ["name", "input", "result", ...type === "tool_called" ? ["times"] : []];
  const given = withKeys(type, written, keys);
  const [name, ...others] = toolPatterns([textAt(type, given, "name")]).map(({ text }) => text);
  if (name === undefined || others.length > 0) {
    throw new UsageError(`${type}: "name" is that of one tool`);
  }
  const input = "input" in given ? literal(asObject(value).input, given.input) : undefined;
  if (input !== undefined && Object.keys(asObject(input)).length === 0) {
    throw new UsageError(`${type}: "input" is a map of some of the call's input`);
  }
  const result = "result" in given ? textAt(type, given, "result") : undefined;
  const count = "times" in given ? textAt(type, given, "times") : undefined;
  if (count !== undefined && !/^\d+$/.test(count)) {
    throw new UsageError(`${type}: "times" is a whole number, and not ${quote(count)}`);
  }
  const times = count === undefined ? undefined : Number(count);
  const exactly = type === "tool_not_called" ? 0 : times;
  const testResult = result === undefined ? undefined : await patternTest("result", result);
  return {
    type,
    expected: { name, input, result, times },
    rule: { name, input, testResult, least: exactly ?? 1, most: exactly ?? Infinity },
  };
}

export function fileChecks(written: Json): Check[] {
  const names = Object.keys(asObject(written));
  if (names.length === 0 || names.some((name) => /^(name|path|file|\s*)$/i.test(name))) {
    throw new UsageError('"file_contains" is a map from the name of a file to a text', {
      hints: ["For example: file_contains: { report.md: Total }"],
    });
  }
  return names.map((name) => {
    const texts = textsOf(name, asObject(written)[name] ?? null);
    return { type: "file_contains", expected: { [name]: texts }, name, texts };
  });
}

export function commandCheck(written: Json): Check {
  if (!isObject(written)) {
    const [command = ""] = textsOf("command", written);
    const [variable] = /\bORK_(OUTPUTS|PATCH)\b/.exec(command) ?? [];
    if (variable) throw unsetVariable(variable);
    return { type: "command", expected: command, command, place: undefined };
  }
  const given = withKeys("command", written, ["run", "in"]);
  const [command, named] = [textAt("command", given, "run"), textAt("command", given, "in")];
  const place = COMMAND_PLACES.find((known) => known === named);
  if (!place) {
    throw new UsageError(
      `command: "in" is ${listWords(COMMAND_PLACES, "or")}, and not ${quote(named)}`,
    );
  }
  if (place === "outputs" && /\bORK_PATCH\b/.test(command)) throw unsetVariable("ORK_PATCH");
  return { type: "command", expected: { run: command, in: place }, command, place };
}

/** With an empty path, a command such as `! grep` would pass any run. */
function unsetVariable(name: string): UsageError {
  return new UsageError(`${name} is not set for this command`, {
    hints: [`Write it as { run: COMMAND, in: ${name === "ORK_PATCH" ? "patched" : "outputs"} }`],
  });
}

function withKeys(type: string, written: Json, known: readonly string[]): JsonObject {
  const stray = Object.keys(asObject(written)).find((key) => !known.includes(key));
  if (stray === undefined) return asObject(written);
  throw new UsageError(`${type} takes ${listWords(known, "and")}, and no ${quote(stray)}`, {
    hints: didYouMean(nearMatches(stray, known)),
  });
}

function textAt(type: string, map: JsonObject, key: string): string {
  const text = map[key];
  if (typeof text === "string" && text.trim() !== "") return text.replace(/\n+$/, "");
  throw new UsageError(`${type} needs a text for ${quote(key)}`);
}

/** The value, with a number such as `007` or `1.50` as the text that the file has for it. */
function literal(value: Json | undefined, written: Json | undefined): Json {
  if (Array.isArray(value)) {
    return value.map((item, index) => literal(item, asArray(written)[index]));
  }
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, literal(member, asObject(written)[key])]),
    );
  }
  return (typeof value === "number" && String(value) !== written ? written : value) ?? null;
}
