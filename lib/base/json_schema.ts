// The only importer of the JSON Schema validator. Load this module with a dynamic import.
import schemasafe from "@exodus/schemasafe";
import { OrkError, reasonOf, UsageError } from "./errors.ts";
import { asObject, asString, isObject, type Json, type JsonObject } from "./json.ts";
import { FORMATS } from "./json_schema_formats.ts";
import { MAP_KEYWORDS, slipIn } from "./json_schema_slips.ts";
import { toUnicodePattern } from "./pattern.ts";
import { shorten } from "./text.ts";
import { withTimeLimit } from "./time_limit.ts";

/** What is wrong with a value, which is nothing if it is valid. Throws an `OrkError` if it cannot tell. */
export type SchemaCheck = (value: Json) => string[];

type Validator = ReturnType<typeof schemasafe.validator>;
type Fault = NonNullable<Validator["errors"]>[number];

/** By a part of their address, newest first. */
const DRAFTS = Object.entries({
  "2020-12": "https://json-schema.org/draft/2020-12/schema",
  "2019-09": "https://json-schema.org/draft/2019-09/schema",
  "draft-07": "http://json-schema.org/draft-07/schema#",
  "draft-06": "http://json-schema.org/draft-06/schema#",
  "draft-04": "http://json-schema.org/draft-04/schema#",
});
/** These assert nothing, yet the validator refuses some of their values. */
const ANNOTATIONS = /^(title|description|default|examples?|discriminator)$/;

const MOST_PROBLEMS = 10;
const LONGEST_RULE = 300;
const TIME_LIMIT_SECONDS = 10;

/** `source` names the schema in the error for one that cannot be checked. */
export function compileSchema(given: Json, source: string): SchemaCheck {
  let schema: JsonObject;
  let validate: Validator;
  try {
    if (!isObject(given)) throw new Error("it must be an object");
    schema = asObject(adapted(plain(given)));
    validate = validatorFor(schema);
  } catch (error) {
    throw new UsageError(`${source} is not a usable JSON Schema: ${reasonOf(error)}`);
  }
  return (value) => {
    try {
      if (withTimeLimit(TIME_LIMIT_SECONDS, () => validate(plain(value)))) return [];
    } catch (cause) {
      throw new OrkError(`the check against ${source} failed: ${reasonOf(cause)}`, { cause });
    }
    const problems = validate.errors!.slice(0, MOST_PROBLEMS).map((fault) =>
      describe(fault, schema)
    );
    return [...new Set(problems)];
  };
}

/** For a schema that decides whether an answer passes. It refuses one that a slip has weakened. */
export function compileAnswerSchema(given: Json, source: string): SchemaCheck {
  const slip = slipIn(asObject(given));
  if (slip) throw new UsageError(`${source} is not a usable JSON Schema: ${slip}`);
  return compileSchema(given, source);
}

// The validator knows no exact numbers.
function plain<T>(value: Json): T {
  return JSON.parse(JSON.stringify(value));
}

/** The schema with patterns that the validator can compile, less its annotations and unknown formats. */
function adapted(schema: Json | undefined): Json | undefined {
  if (Array.isArray(schema)) return schema.map((item) => adapted(item)!);
  if (!isObject(schema)) return schema;
  return Object.fromEntries(
    Object.entries(schema).flatMap(([keyword, value]) => {
      if (ANNOTATIONS.test(keyword)) return [];
      if (keyword === "const" || keyword === "enum") return [[keyword, value]];
      if (typeof value === "string") {
        if (keyword === "format" && !Object.hasOwn(FORMATS, value)) return [];
        return [[keyword, keyword === "pattern" ? toUnicodePattern(value) : value]];
      }
      if (!MAP_KEYWORDS.includes(keyword) || !isObject(value)) return [[keyword, adapted(value)]];
      const members = Object.entries(value).map((
        [name, member],
      ) => [keyword === "patternProperties" ? toUnicodePattern(name) : name, adapted(member)]);
      return [[keyword, Object.fromEntries(members)]];
    }),
  );
}

/** A schema that names no draft is read by the newest one in which it is valid. */
function validatorFor(schema: JsonObject): Validator {
  const named = DRAFTS.filter(([name]) => asString(schema.$schema)?.includes(name));
  const errors: unknown[] = [];
  for (const [, $schema] of named.length > 0 ? named : DRAFTS) {
    try {
      return schemasafe.validator(plain({ ...schema, $schema }), {
        mode: "spec",
        includeErrors: true,
        allErrors: true,
        formatAssertion: true,
        formats: FORMATS,
      });
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}

/** The validator gives only two locations, so the rule that was broken is quoted from the schema. */
function describe({ instanceLocation, keywordLocation }: Fault, schema: JsonObject): string {
  const place = instanceLocation.slice(1) || "/";
  const steps = stepsOf(keywordLocation);
  const keyword = steps.at(-1);
  const rule = valueAt(schema, steps);
  if (keyword === "required") return `${place}: is required`;
  if (rule === false) return `${place}: is not allowed`;
  const value = rule === undefined ? "" : `: ${shorten(JSON.stringify(rule), LONGEST_RULE)}`;
  return `${place}: does not meet "${keyword}"${value}`;
}

function stepsOf(pointer: string): string[] {
  return pointer.split("/").slice(1).map((step) =>
    step.replaceAll("~1", "/").replaceAll("~0", "~")
  );
}

/** It follows the references that are pointers into the schema itself. */
function valueAt(root: JsonObject, steps: readonly string[]): Json | undefined {
  return steps.reduce<Json | undefined>((parent, step) => {
    // The validator leaves the keyword out of the location of a tuple's item.
    const { prefixItems, items, [step]: member } = asObject(parent);
    const list = [parent, prefixItems, items].find(Array.isArray);
    const value: Json | undefined = member ?? list?.[Number(step)];
    if (step !== "$ref" || typeof value !== "string") return value;
    return /^#(\/|$)/.test(value) ? valueAt(root, stepsOf(value)) : undefined;
  }, root);
}
