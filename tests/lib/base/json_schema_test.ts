import assert from "node:assert/strict";
import { compileAnswerSchema, compileSchema } from "../../../lib/base/json_schema.ts";

const problems = (schema, value) => compileSchema(schema, "s.json")(value);

Deno.test("patterns and formats mean what zod and pydantic mean by them", () => {
  for (
    const [schema, good, bad] of [
      [{ pattern: "^ord\\-" }, ["ord-1"], ["ord1"]],
      [{ pattern: "^[\\w-.]+$" }, ["a-b.c"], ["a,b"]],
      [{ pattern: "^[+-\\d]\\:{x}]$" }, ["-:{x}]"], [",:{x}]"]],
      [{ pattern: "(?i)^yes|^no" }, ["YES", "No"], ["maybe"]],
      [{ pattern: "\\A(?P<n>\\p{L}{2})\\-\\Z" }, ["öl-"], ["pL-Z", "A12-"]],
      [{ patternProperties: { "^x\\-": { type: "string" } } }, [{ "x-a": "" }], [{ "x-a": 1 }]],
      [{ const: { pattern: "\\-" } }, [{ pattern: "\\-" }], [{}]],
      [{ properties: { title: { pattern: "^\\-" } } }, [{ title: "-" }], [{ title: "a" }]],
      [
        { format: "date-time" },
        ["2026-01-02T03:04:05", "2026-01-02T03:04:05.123456+02:00", "2026-01-02T03:04Z"],
        ["2026-02-30T03:04:05", "2026-01-02", "tomorrow"],
      ],
      [{ format: "time" }, ["09:30:00", "09:30", "09:30:00Z"], ["25:00:00", "9am"]],
      [{ format: "duration" }, ["PT1.5S", "-P1DT2H"], ["P", "1h"]],
      [{ format: "uri" }, ["https://köln.example/ö?q=ü"], ["köln", "https://a.example/b c"]],
      [{ format: "email" }, ["jö+a@köln.example"], ["jo", "jo@", "a@b..c"]],
      [{ format: "ipv4" }, ["192.0.2.1"], ["192.0.2.256", "192.0.2"]],
      [{ format: "ipv6" }, ["2001:db8::1"], ["2001:::1"]],
      [{ format: "uuid" }, [crypto.randomUUID()], ["1"]],
      [{ format: "file-path", type: "string" }, ["a"], [1]],
      [{ discriminator: { propertyName: "k" }, oneOf: [{ type: "object" }] }, [{}], [1]],
    ]
  ) {
    const taken = [...good, ...bad].filter((value) => problems(schema, value).length === 0);
    assert.deepEqual(taken, good, JSON.stringify(schema));
  }
});

Deno.test("$dynamicRef is checked", () => {
  const schema = {
    $dynamicAnchor: "list",
    items: { $dynamicRef: "#item" },
    $defs: { text: { $dynamicAnchor: "item", type: "string" } },
  };
  assert.deepEqual([["a"], [1], [[]]].map((value) => problems(schema, value).length), [0, 1, 1]);
});

Deno.test("a schema that names no draft may be written for an old one", () => {
  assert.equal(problems({ items: [{ type: "string" }] }, [1]).length, 1);
});

Deno.test("the first ten problems each name a place and the rule", () => {
  const row = {
    properties: { id: {}, n: { maximum: 5 } },
    required: ["id"],
    additionalProperties: false,
  };
  const schema = { items: { $ref: "#/$defs/row" }, $defs: { row } };
  const found = problems(schema, Array(8000).fill({ n: 6, toString: 1 }));
  assert.deepEqual([found.length, ...found.slice(0, 3)], [
    10,
    "/0/id: is required",
    '/0/n: does not meet "maximum": 5',
    "/0/toString: is not allowed",
  ]);
});

Deno.test("a check that cannot end is an error, and no verdict", () => {
  assert.throws(() => problems({ $ref: "#" }, 1), /the check against s.json failed/);
});

Deno.test("a problem with a tuple's item quotes its rule", () => {
  const tuple = [{ type: "integer" }];
  for (const schema of [{ prefixItems: tuple }, { items: tuple }]) {
    assert.deepEqual(problems(schema, ["a"]), ['/0: does not meet "type": "integer"']);
  }
});

Deno.test("an answer's schema is refused if a slip would let wrong answers pass", () => {
  const object = { type: "object", required: ["a"] };
  for (
    const [schema, problem] of [
      [{ name: "x", strict: true, schema: object }, /"schema" at # .* would be ignored/],
      [{ type: "object", total: { type: "number" } }, /under "properties"/],
      [{ name: "string", total: "number" }, /any JSON would match/],
      [{ type: "object", requried: ["a"] }, /Did you mean "required"/],
      [
        { properties: { a: { anyOf: [{ min_length: 1 }] } } },
        /#\/properties\/a\/anyOf\/0.*"minLength"/,
      ],
    ]
  ) assert.throws(() => compileAnswerSchema(schema, "s.json"), problem);
  for (
    const schema of [
      {},
      { $schema: "https://json-schema.org/draft/2020-12/schema", title: "Anything" },
      {
        ...object,
        id: "a",
        nullable: true,
        note: "",
        "x-ui": { type: "form" },
        default: { type: "a" },
      },
      {
        properties: {
          types: { const: { requried: 1 } },
          item: { discriminator: { propertyName: "k" } },
        },
      },
    ]
  ) compileAnswerSchema(schema, "s.json");
});
