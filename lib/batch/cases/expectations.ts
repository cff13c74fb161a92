// What a case expects, gathered from every place where that can be written.
import { quote, UsageError } from "../../base/errors.ts";
import { asObject, isObject, isTextList, type Json } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { escapePattern } from "../../base/pattern.ts";
import { shellQuote } from "../../base/shell.ts";
import { CHECK_TYPES, type CheckType, checkTypeOf, type Expectation } from "../checks/types.ts";
import { type Fields, type Given, isBlank, isNear, strayField, textOf } from "./fields.ts";
import { isListOfAssertions, promptfooExpectations } from "./promptfoo.ts";
import { fieldsIn, fillIn, loneFieldOf } from "./template.ts";

/** One `--expect`. */
export interface ExpectTemplate {
  type: CheckType | undefined;
  template: string;
}

/** What datasets call their column of answers, most telling first. */
const ANSWER_NAMES = [
  /expect/,
  /(correct|best|final|gold|reference).?answer|ground.?truth/,
  /answer|ideal|target|gold|reference/,
  /label|solution|output|response|completion|category|class/,
];

/** GSM8K and its kin give the working and then `#### 18`. No agent would repeat the working. */
const WORKED_ANSWER = /\n#### (-?\d[\d,.]*)\s*$/;

/** Reads `TEMPLATE` or `CHECK=TEMPLATE`. */
export function parseExpectFlag(given: string): ExpectTemplate {
  const [prefix = "", name] = /^([a-z][a-z_-]{3,})=/i.exec(given) ?? [];
  const type = name === undefined ? undefined : knownType(name);
  const template = given.slice(prefix.length);
  if (template.trim() === "") throw new UsageError("--expect is blank");
  if (type === "command" && fieldsIn(template).length > 0) {
    throw new UsageError("--expect puts no field into a command, since the shell would run it");
  }
  return { type, template };
}

/** Throws for a case that has none, since a misspelt `expect` would otherwise pass every answer. */
export function expectationsOf(
  fields: Fields,
  flags: readonly ExpectTemplate[],
  ofTurns: readonly (Expectation[] | undefined)[],
): Expectation[] {
  const whole = fields.get("expect") && fields.require("expect");
  const expectations = [
    ...ofTurns.flatMap((own = [], index) =>
      ofTurns.length > 1 ? own.map((expectation) => ({ ...expectation, turn: index + 1 })) : own
    ),
    ...flags.map((flag) => fromFlag(flag, fields)),
    ...ownExpectations(whole, fields),
    ...promptfooExpectations(fields),
  ];
  for (const name of fields.unread()) {
    const check = name.replace(/^expect\w{0,2}?[\s_.:-]+/, "");
    const type = CHECK_TYPES.find((known) => known === check) ??
      CHECK_TYPES.find((known) => isNear(check, known));
    if (type) throw strayField(name, `expect.${type}`);
    if (isMapOfChecks(fields.peek(name))) throw strayField(name, "expect");
    if (isListOfAssertions(fields.peek(name))) throw strayField(name, "assert");
  }
  if (expectations.length === 0 && isBlank(whole) && !ofTurns.some(Boolean)) {
    throw missingExpect(fields);
  }
  // With a field in --expect, the user has said which of a dataset's columns holds the answers.
  const stray = flags.every(({ template }) => fieldsIn(template).length === 0) &&
    fields.unread().find((name) => isNear(name, "expect") || isNear(name, "expected"));
  if (stray) throw strayField(stray, "expect");
  return expectations;
}

function isMapOfChecks(value: Json | undefined): boolean {
  const names = Object.keys(asObject(value));
  return names.length > 0 && names.every(checkTypeOf);
}

/** A table has no maps, so it gives each check a column, such as `expect.matches`. */
export function ownExpectations(whole: Given | undefined, fields: Fields): Expectation[] {
  const origin = fields.areCells ? "cell" : "typed";
  const columns = fields.unread().filter((name) => name.startsWith("expect."))
    .map((name): Expectation => ({
      ...fields.require(name),
      type: knownType(name.slice("expect.".length)),
      origin,
    }));
  if (!whole || isBlank(whole)) return columns;
  const { value, written } = whole;
  if (!isObject(value) || !isObject(written)) {
    return [{ ...whole, type: undefined, origin }, ...columns];
  }
  const members = Object.keys(written).map((name): Expectation => ({
    type: knownType(name),
    value: value[name] ?? null,
    written: written[name] ?? null,
    origin,
  }));
  return [...members, ...columns];
}

function fromFlag({ type, template }: ExpectTemplate, fields: Fields): Expectation {
  const blank = fieldsIn(template).filter((name) => isBlank(fields.require(name)));
  if (blank.length > 0) throw new UsageError(`${quote(blank[0]!)} is empty, and --expect needs it`);
  // An answer may itself be `[1, 2]`, but as one text a list of banned words would ban nothing.
  const origin = type?.startsWith("not_") || type === "contains_any" ? "cell" : "data";
  const lone = loneFieldOf(template);
  if (lone === undefined || type === "rubric") {
    const escape = type === "matches" ? escapePattern : String;
    const text = fillIn(template, (name) => escape(textOf(fields.require(name))));
    return { type, value: text, written: text, origin };
  }
  const field = fields.require(lone);
  if (type === undefined && isTextList(field.written) && field.written.length > 1) {
    throw new UsageError(`${quote(lone)} is a list of answers`, {
      hints: [
        `If one of them is enough: --expect ${shellQuote(`contains_any=${template}`)}`,
        `If all are needed: --expect ${shellQuote(`contains=${template}`)}`,
      ],
    });
  }
  const final = WORKED_ANSWER.exec(textOf(field))?.[1];
  const isOfAnswer = type === undefined || type === "contains" || type === "equals";
  return {
    ...final && isOfAnswer ? { value: final, written: final } : field,
    type,
    origin,
  };
}

function knownType(name: string): CheckType {
  const type = checkTypeOf(name);
  if (type) return type;
  throw new UsageError(`${quote(name)} is not a check`, {
    hints: [...didYouMean(nearMatches(name, CHECK_TYPES)), `There are: ${CHECK_TYPES.join(", ")}`],
  });
}

function missingExpect(fields: Fields): UsageError {
  const unread = fields.unread();
  const paths = fields.paths().filter((path) => path.includes(".") || unread.includes(path))
    .filter((path) => !isObject(fields.get(path)?.value));
  const likely = ANSWER_NAMES.flatMap((words) => paths.filter((path) => words.test(path)))[0] ??
    (unread.length === 1 && !fields.get("expect") ? unread[0] : undefined);
  return new UsageError('this case has no "expect"', {
    hints: [
      likely === undefined
        ? "Give a text that the answer must contain, or a map of checks. With {}, a run need only end ok."
        : `If ${quote(likely)} holds the answers, add --expect ${shellQuote(`{{${likely}}}`)}`,
    ],
  });
}
