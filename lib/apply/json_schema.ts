import * as z from "zod";
import { ALL_KINDS } from "./kinds/mod.ts";

/** The JSON Schema of a manifest file, for editors, as the text that is shipped. */
export function manifestSchemaText(): string {
  const definitions = ALL_KINDS.map(({ name, schema }) => {
    const fields = { $schema: z.string().optional(), kind: z.literal(name), ...schema.shape };
    const { $schema: _, ...definition } = z.toJSONSchema(z.strictObject(fields), {
      target: "draft-7",
    });
    return [name, definition];
  });
  const manifest = {
    type: "object",
    required: ["kind"],
    properties: { kind: { enum: ALL_KINDS.map(({ name }) => name) } },
    // With `oneOf`, an editor would report one slip as seven.
    allOf: ALL_KINDS.map(({ name }) => ({
      if: { required: ["kind"], properties: { kind: { const: name } } },
      then: { $ref: `#/definitions/${name}` },
    })),
  };
  const one = { $ref: "#/definitions/manifest" };
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "ork manifest",
    description: "A resource for `ork apply`, or a list of them.",
    if: { type: "array" },
    then: { items: one },
    else: one,
    definitions: { manifest, ...Object.fromEntries(definitions) },
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}
