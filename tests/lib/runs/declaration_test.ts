import assert from "node:assert/strict";
import { customTool, losesInput } from "../../../lib/runs/mod.ts";

const schemaOf = (schema) => customTool("t", "d", schema).input_schema;
const [text, number] = [{ type: "string" }, { type: "number" }];

Deno.test("a schema is rewritten in the keywords that the engine reads", () => {
  const cases = [
    [{}, {}],
    [{ required: ["id"] }, { required: ["id"], properties: { id: {} } }],
    [
      { $ref: "#/definitions/a~1b", definitions: { "a/b": { properties: { $ref: text } } } },
      { properties: { $ref: text } },
    ],
    [
      { allOf: [{ properties: { a: text }, required: ["a"] }, { properties: { b: number } }] },
      { properties: { a: text, b: number }, required: ["a"] },
    ],
    [
      { properties: { a: { type: ["null", "string"], description: "A" }, self: { $ref: "#" } } },
      { properties: { a: { anyOf: [{ type: "null" }, text], description: "A" }, self: {} } },
    ],
  ];
  for (const [given, wanted] of cases) {
    assert.deepEqual(schemaOf(given), { type: "object", ...wanted });
  }
  const oneOf = [{ properties: { a: text } }, { properties: { a: number, b: text } }];
  assert.deepEqual(schemaOf({ oneOf }).properties, { a: { anyOf: [text, number] }, b: text });
});

Deno.test("references that multiply stay small", () => {
  const $defs = Array.from({ length: 40 }, (_, n) => {
    const next = { $ref: `#/$defs/${n + 1}` };
    return { properties: { left: next, right: next } };
  });
  assert.ok(JSON.stringify(schemaOf({ $ref: "#/$defs/0", $defs })).length < 50_000);
});

Deno.test("only a schema that is open and names no property loses its input", () => {
  const schemas = [{ additionalProperties: text }, {}, {
    additionalProperties: true,
    required: ["a"],
  }];
  assert.deepEqual(schemas.map((schema) => losesInput(customTool("t", "d", schema))), [
    true,
    false,
    false,
  ]);
});
