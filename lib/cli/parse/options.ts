// Typed flags with the grammar of the Go `ork`. Each carries its own check, help and completion.
import { exactInteger, type RawNumber } from "../../base/json.ts";
import { parseDecimal, parseDuration } from "../../base/quantities.ts";
import {
  type Completion,
  type KeyOf,
  Option,
  type ValueParser,
  type ValueTraits,
} from "./option.ts";
import {
  parseBoolean,
  parseChoice,
  parseInt64,
  parseInteger,
  parseKeyValue,
  type Range,
} from "./values.ts";

/** The type of a flag that was declared with this usage. */
export type Flag<Usage extends string, Value, Always extends boolean = false> = Option<
  KeyOf<Usage>,
  Value,
  Always
>;

/** A flag whose value `parse` checks. `traits` tell help and completion what it accepts. */
export function parsedOption<Usage extends string, Value>(
  usage: Usage,
  description: string,
  parse: ValueParser<Value>,
  traits: ValueTraits = {},
): Flag<Usage, Value> {
  return new Option(usage, description, { ...traits, parse });
}

export function textOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, string> {
  return parsedOption(usage, description, (_flag, text) => text);
}

/** `--flag` or `--flag=false`. It is `undefined` when absent, and never takes the next word. */
export function booleanOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, boolean> {
  return parsedOption(usage, description, parseBoolean, { type: "boolean" });
}

export function integerOption<Usage extends string>(
  usage: Usage,
  description: string,
  range: Range = {},
): Flag<Usage, number> {
  return parsedOption(usage, description, (flag, text) => parseInteger(flag, text, range), {
    type: "integer",
  });
}

/** An integer that goes into a JSON body exactly, however large. */
export function int64Option<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, number | RawNumber> {
  return parsedOption(usage, description, (flag, text) => exactInteger(parseInt64(flag, text)), {
    type: "integer",
  });
}

export function decimalOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, number> {
  return parsedOption(usage, description, parseDecimal, { type: "number" });
}

/** A duration, in milliseconds. */
export function durationOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, number> {
  return parsedOption(usage, description, parseDuration, { type: "duration" });
}

/** One of `choices`, or `""` for a blank value, which scripts pass to mean "not set". */
export function enumOption<Usage extends string, const Choice extends string>(
  usage: Usage,
  description: string,
  allowed: { choices: readonly Choice[]; anyCase?: boolean },
): Flag<Usage, Choice | ""> {
  return parsedOption<Usage, Choice | "">(
    usage,
    description,
    (flag, text) => text.trim() === "" ? "" : parseChoice(flag, text, allowed),
    { choices: allowed.choices },
  );
}

/** A repeatable flag: one item per occurrence, never split at commas. */
export function listOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, string[]> {
  return parsedOption<Usage, string[]>(
    usage,
    description,
    (_flag, text, items = []) => {
      items.push(text);
      return items;
    },
    { repeatable: true },
  );
}

/** A repeatable `key=value`. A later value of a key wins. */
export function keyValueOption<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, Record<string, string>> {
  return parsedOption<Usage, Record<string, string>>(
    usage,
    description,
    (flag, text, previous = {}) =>
      Object.fromEntries([...Object.entries(previous), parseKeyValue(flag, text)]),
    { type: "key=value", repeatable: true },
  );
}

/** Says how a flag's or an argument's value completes. Fixed words are also listed in help. */
export function completedWith<Target extends { completion: Completion | undefined }>(
  target: Target,
  completion: Completion,
): Target {
  target.completion = completion;
  return target;
}
