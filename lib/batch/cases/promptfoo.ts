// promptfoo's assertions: the `__expected` columns of its tables, and the `assert` lists of its YAML.
// One that ork has no check for is refused, since skipping it would pass wrong answers.
import { quote, UsageError } from "../../base/errors.ts";
import { asArray, asObject, asString, asText, isTextList, type Json } from "../../base/json.ts";
import { escapePattern } from "../../base/pattern.ts";
import type { CheckType, Expectation } from "../checks/types.ts";
import { type Fields, stepsOf, strayField, textOf } from "./fields.ts";
import { fillIn } from "./template.ts";

type Translation = (texts: string[]) => [type: CheckType, expected: Json];

const same = (type: CheckType): Translation => (texts) => [type, texts];

const ASSERTIONS: Readonly<Record<string, Translation>> = {
  "equals": ([text = ""]) => ["equals", text],
  "contains": same("contains"),
  "contains-all": same("contains"),
  "contains-any": same("contains_any"),
  "icontains": same("icontains"),
  "icontains-all": same("icontains"),
  "icontains-any": (texts) => ["matches", `(?i)${texts.map(escapePattern).join("|")}`],
  "not-contains": same("not_contains"),
  "not-contains-any": same("not_contains"),
  "not-icontains": same("not_icontains"),
  "not-icontains-any": same("not_icontains"),
  "regex": same("matches"),
  "starts-with": ([text = ""]) => ["matches", `^${escapePattern(text)}`],
  "is-json": ([schema = "{}"]) => ["json_schema", schema],
  "llm-rubric": same("rubric"),
  "grade": same("rubric"),
};

/** `type: value`, or a type that needs no value. Any other text is compared whole. */
const PREFIX = /^(?!https?:)([a-z][a-z-]+)(?:\([\d.]+\))?:|^((?:not-)?(?:is|contains)-[a-z-]+)$/;
/** These change the prompt or the verdict. */
const UNSUPPORTED_COLUMN = /^__(prefix|suffix|threshold|provideroutput|config)/;
/** The same in YAML, in a test or among its `options`. */
const UNSUPPORTED_SETTING =
  /^(options\.(prefix|suffix|transform|transformvars|postprocess)|threshold|provideroutput|assertscoringfunction)$/;

export function isListOfAssertions(value: Json | undefined): boolean {
  return asArray(value).some((item) => {
    const type = asString(asObject(item).type);
    return type !== undefined && Object.hasOwn(ASSERTIONS, type);
  });
}

/** Call it once the prompt has been made. */
export function promptfooExpectations(fields: Fields): Expectation[] {
  const expectations = assertionsIn(fields);
  if (expectations.length === 0) return [];
  const setting = fields.paths().find((path) => UNSUPPORTED_SETTING.test(path));
  if (setting !== undefined && fields.unread().includes(stepsOf(setting)[0]!)) {
    throw new UsageError(`ork does not read promptfoo's ${quote(setting)}`, {
      hints: [`Remove it, or add --ignore-field ${stepsOf(setting)[0]}`],
    });
  }
  for (const [path, { written }] of fields.required()) {
    refuseFile(written);
    if (path.startsWith("vars.") && isTextList(written)) {
      throw new UsageError(
        `${quote(path)} is a list, of which promptfoo would make several tests`,
        {
          hints: ["Give each value a case of its own."],
        },
      );
    }
  }
  return expectations;
}

/** promptfoo would put in the file's text. Its path would make another prompt, or another check. */
function refuseFile(value: Json): void {
  const path = asString(value);
  if (!path?.startsWith("file://")) return;
  throw new UsageError(`ork does not load promptfoo's ${quote(path)}`, {
    hints: ["Put the file's text in its place."],
  });
}

function assertionsIn(fields: Fields): Expectation[] {
  return fields.unread().flatMap((name) => {
    if (UNSUPPORTED_COLUMN.test(name)) {
      throw new UsageError(`ork does not read promptfoo's column ${quote(name)}`, {
        hints: ["Remove it, or name it with --ignore-field."],
      });
    }
    if (/^_expected\d*$/.test(name)) throw strayField(name, `_${name}`);
    if (/^__expected\d*$/.test(name)) return fromColumn(textOf(fields.require(name)), fields);
    if (name !== "assert") return [];
    return [fields.require(name).written].flat().map((item) => fromList(item, fields));
  });
}

function fromColumn(text: string, fields: Fields): Expectation {
  const [prefix = "", named, bare] = PREFIX.exec(text) ?? [];
  return translate(named ?? bare ?? "equals", text.slice(prefix.length).trim(), fields);
}

function fromList(item: Json, fields: Fields): Expectation {
  const { type, value = "", transform } = asObject(item);
  if (transform !== undefined) throw new UsageError('ork does not run promptfoo\'s "transform"');
  if (typeof type !== "string") throw strayField("assert", "expect");
  if (typeof value === "string" || /-(any|all)$/.test(type)) return translate(type, value, fields);
  // A schema, or a value to compare with, needs its numbers as numbers.
  const index = asArray(fields.require("assert").written).indexOf(item);
  const given = fields.get(`assert.${index}.value`);
  if (given && (type === "equals" || type === "is-json")) {
    return { ...given, type: type === "equals" ? type : "json_schema", origin: "data" };
  }
  return translate(type, value, fields);
}

function translate(name: string, value: Json, fields: Fields): Expectation {
  if (!Object.hasOwn(ASSERTIONS, name)) {
    throw new UsageError(`ork has no check for promptfoo's ${quote(name)}`, {
      hints: [
        `It reads ${Object.keys(ASSERTIONS).join(", ")}.`,
        "If the whole text is the answer, put equals: in front.",
      ],
    });
  }
  const isList = /-(any|all)$/.test(name);
  const parts = isList && typeof value === "string" ? value.split(",") : [value].flat();
  const valueOf = (field: string): string =>
    textOf(fields.require(fields.get(`vars.${field}`) ? `vars.${field}` : field));
  const texts = parts.map((part) => fillIn(asText(part), valueOf).trim()).filter(Boolean);
  texts.forEach(refuseFile);
  if (texts.length === 0 && name !== "is-json") throw new UsageError(`${quote(name)} is empty`);
  const [type, expected] = ASSERTIONS[name]!(texts);
  return { type, value: expected, written: expected, origin: "data" };
}
