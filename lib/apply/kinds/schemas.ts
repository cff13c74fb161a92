// The pieces that the kinds' schemas share.
import * as z from "zod";
import { METADATA_LIMITS } from "../../api/metadata.ts";

/**
 * An object that takes no other fields. The issue for an unknown one carries the known fields as
 * its message, because zod does not otherwise say which they are.
 */
export function object<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code }) => code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined,
  });
}

/** A field that may be left out. `null`, which a bare `key:` is in YAML, means the same. */
export function optional(schema: z.ZodType, description: string): z.ZodType {
  return schema.nullish().describe(description);
}

export function filledText(): z.ZodString {
  return z.string().regex(/\S/, "must not be blank");
}

export function identity(maxLength?: number): z.ZodType {
  const text = maxLength === undefined ? filledText() : filledText().max(maxLength);
  return text.describe("With the kind, it identifies the resource.");
}

export function reference(noun: string): z.ZodType {
  return filledText().describe(`The name or id of ${noun}.`);
}

export const METADATA = optional(
  z.record(z.string().min(1).max(METADATA_LIMITS.key), z.string().max(METADATA_LIMITS.value))
    .refine(
      (pairs) => Object.keys(pairs).length <= METADATA_LIMITS.pairs,
      `must have at most ${METADATA_LIMITS.pairs} keys`,
    )
    .meta({ maxProperties: METADATA_LIMITS.pairs }),
  "Labels, as text.",
);

export const PINNED_AGENT = object({
  type: z.literal("agent"),
  id: reference("an agent"),
  version: optional(z.int().min(1), "The version to stay on. By default, the current one."),
});
