// JSON Schema ignores a key that it does not know, so a slip in a schema makes every value valid.
import { quote } from "./errors.ts";
import { asObject, isObject, type Json, type JsonObject } from "./json.ts";
import { resembles } from "./typos.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** These hold schemas under names of the user's choice. */
export const MAP_KEYWORDS = words(`
  properties patternProperties $defs definitions dependencies dependentSchemas dependentRequired
`);
/** These hold a schema, or a list of them. */
const SCHEMA_KEYWORDS = words(`
  items prefixItems additionalItems unevaluatedItems contains additionalProperties
  unevaluatedProperties propertyNames allOf anyOf oneOf not if then else
`);
const KEYWORDS = [
  ...MAP_KEYWORDS,
  ...SCHEMA_KEYWORDS,
  ...words(`
    $ref $dynamicRef $recursiveRef type enum const required format pattern minLength maxLength
    minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems
    minContains maxContains minProperties maxProperties
  `),
];
/** Keys that are meant to assert nothing. */
const INERT = /^(\$|x-)|^(title|description|default|examples?|contentSchema)$/;

/** Why the schema would check less than its author meant, if that is so. */
export function slipIn(root: JsonObject): string | undefined {
  const [first] = unknownKeysOf(root);
  const checksNothing = first && !KEYWORDS.some((keyword) => Object.hasOwn(root, keyword));
  return slipsBelow(root, "#")[0] ??
    (checksNothing ? `${quote(first)} is no keyword, and any JSON would match` : undefined);
}

function unknownKeysOf(schema: JsonObject): string[] {
  return Object.keys(schema).filter((key) => !KEYWORDS.includes(key) && !INERT.test(key));
}

function slipsBelow(schema: Json | undefined, place: string): string[] {
  if (Array.isArray(schema)) return schema.flatMap((item, n) => slipsBelow(item, `${place}/${n}`));
  if (!isObject(schema)) return [];
  const own = unknownKeysOf(schema).flatMap((key) => {
    const unknown = `${quote(key)} at ${place} is no keyword`;
    const meant = KEYWORDS.find((keyword) => keyword.length > 3 && resembles(key, keyword));
    if (meant) return `${unknown}. Did you mean ${quote(meant)}?`;
    return asObject(schema[key]).type === undefined
      ? []
      : `${unknown}, so the schema in it would be ignored; give that alone, or under "properties"`;
  });
  return [
    ...own,
    ...SCHEMA_KEYWORDS.flatMap((key) => slipsBelow(schema[key], `${place}/${key}`)),
    ...MAP_KEYWORDS.flatMap((key) =>
      Object.entries(asObject(schema[key]))
        .flatMap(([name, member]) => slipsBelow(member, `${place}/${key}/${name}`))
    ),
  ];
}
