// A custom tool in the form that gets most of its schema through the engine to the model.
import { asArray, asObject, isObject, type Json, type JsonObject } from "../../base/json.ts";

export const TOOL_LIMITS = { count: 128, name: 128, description: 4096 } as const;

/** Bounds the expansion of references that each use the next several times. */
const MOST_REFERENCES = 500;

export function customTool(name: string, description: string, schema: JsonObject): JsonObject {
  const inlined = asObject(new Inliner(schema).inline(schema, ["#"]));
  const input_schema = { type: "object", ...withNamedProperties(inlined) };
  return { type: "custom", name, description, input_schema };
}

/** Whether the schema allows properties of any name, all of which the engine drops from a call. */
export function losesInput({ input_schema }: JsonObject): boolean {
  const { properties, additionalProperties, patternProperties } = asObject(input_schema);
  return Object.keys(asObject(properties)).length === 0 &&
    Boolean(additionalProperties || patternProperties);
}

/** At the top the engine reads only `properties`, and drops all other input from a call. */
function withNamedProperties(schema: JsonObject): JsonObject {
  const variants = [...asArray(schema.anyOf), ...asArray(schema.oneOf)].map(asObject);
  const own = asObject(schema.properties);
  const alternatives = Map.groupBy(
    variants.flatMap(({ properties }) => Object.entries(asObject(properties))),
    ([name]) => name,
  );
  const required = [schema, ...variants].flatMap((part) => asArray(part.required).map(String));
  const added = [...new Set([...alternatives.keys(), ...required])]
    .filter((name) => !Object.hasOwn(own, name))
    .map((name): [string, Json] => {
      const anyOf = alternatives.get(name)?.map(([, property]) => property ?? {}) ?? [];
      return [name, anyOf.length > 1 ? { anyOf } : anyOf[0] ?? {}];
    });
  if (added.length === 0) return schema;
  return { ...schema, properties: { ...own, ...Object.fromEntries(added) } };
}

/** Rewrites the keywords that the engine drops: `$ref`, `allOf`, and all but the first `type`. */
class Inliner {
  readonly #root: JsonObject;
  #referencesLeft = MOST_REFERENCES;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  /** `open` holds the references being expanded. One that recurs stands for any value. */
  inline(schema: Json, open: readonly string[]): Json {
    if (Array.isArray(schema)) return schema.map((item) => this.inline(item, open));
    if (!isObject(schema)) return schema;
    const { $ref, $defs: _defs, definitions: _definitions, allOf, ...keywords } = schema;
    const own = mapValues(keywords, (value, keyword) => {
      if (/^(const|enum|default|examples?)$/.test(keyword)) return value;
      return /^(properties|patternProperties|dependen\w+)$/.test(keyword) && isObject(value)
        ? mapValues(value, (member) => this.inline(member, open))
        : this.inline(value, open);
    });
    if (Array.isArray(own.type) && !own.enum && !own.anyOf && !own.oneOf) {
      const { type: types, description, ...rest } = own;
      const anyOf = types.map((type) => type === "null" ? { type } : { ...rest, type });
      return { anyOf, ...description && { description } };
    }
    const parts = asArray(allOf).map((part) => this.inline(part, open));
    if (typeof $ref === "string" && !open.includes($ref) && this.#referencesLeft-- > 0) {
      parts.unshift(this.inline(this.#target($ref), [...open, $ref]));
    }
    return [...parts.map(asObject), own].reduce(merge);
  }

  #target(reference: string): Json {
    if (!reference.startsWith("#/")) return {};
    return decodeURIComponent(reference).split("/").slice(1).reduce<Json>((parent, step) => {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      return (Array.isArray(parent) ? parent[Number(key)] : asObject(parent)[key]) ?? {};
    }, this.#root);
  }
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value ?? null, key)]),
  );
}

function merge(one: JsonObject, other: JsonObject): JsonObject {
  const merged = { ...one, ...other };
  if (one.properties && other.properties) {
    merged.properties = { ...asObject(one.properties), ...asObject(other.properties) };
  }
  if (one.required && other.required) {
    merged.required = [...new Set([...asArray(one.required), ...asArray(other.required)])];
  }
  return merged;
}
