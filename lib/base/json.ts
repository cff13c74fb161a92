import { MAX_NESTING } from "./limits.ts";

/** A number that a double cannot hold, kept as its digits. `JSON.stringify` writes it bare. */
export interface RawNumber {
  readonly rawJSON: string;
}

/** A member that is `undefined` is left out when the object is sent or printed. */
export interface JsonObject {
  [key: string]: Json | undefined;
}

export type Json = null | boolean | number | string | RawNumber | Json[] | JsonObject;

// TypeScript does not declare JSON source text access yet.
const exactJson = JSON as unknown as {
  rawJSON(digits: string): RawNumber;
  isRawJSON(value: unknown): value is RawNumber;
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source: string }) => unknown,
  ): Json;
};

export class NestingError extends Error {
  constructor() {
    super(`nested deeper than the limit of ${MAX_NESTING} levels`);
  }
}

/** Parses JSON and keeps big integers exact. Throws `SyntaxError` or `NestingError`. */
export function parseJson(text: string): Json {
  const value: Json = JSON.parse(text);
  // A reviver makes parsing several times slower, so only texts that need one pay for it.
  if (!holdsInexactNumber(value, 1)) return value;
  return exactJson.parse(
    text,
    (_key, member, { source }) => isInexact(member) ? exactJson.rawJSON(source) : member,
  );
}

/** The text's value, or `undefined` when it is not JSON. Still throws `NestingError`. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function isInexact(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

function holdsInexactNumber(value: Json | undefined, depth: number): boolean {
  if (typeof value !== "object" || value === null) return isInexact(value);
  if (depth > MAX_NESTING) throw new NestingError();
  let found = false;
  if (Array.isArray(value)) {
    for (const member of value) found = holdsInexactNumber(member, depth + 1) || found;
  } else {
    // `Object.values` would copy every object of every event of a stream.
    for (const key in value) {
      found = holdsInexactNumber((value as JsonObject)[key], depth + 1) || found;
    }
  }
  return found;
}

export function exactInteger(value: bigint): number | RawNumber {
  return Number.isSafeInteger(Number(value)) ? Number(value) : exactJson.rawJSON(String(value));
}

export function isRawNumber(value: unknown): value is RawNumber {
  return exactJson.isRawJSON(value);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) &&
    !isRawNumber(value);
}

export function isTextList(value: Json | undefined): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

// These read a value of any type without failing. For a reply's fields, use a shape from wire.ts.

export function asString(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: Json | undefined): number | undefined {
  return typeof value === "number" ? value : undefined;
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

/** A string as it is, nothing for a missing value, and anything else as compact JSON. */
export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Equality in which the order of keys does not count, since a database may change it. */
export function isSameJson(one: Json | undefined, other: Json | undefined): boolean {
  const sorted = (_key: string, value: Json): Json =>
    isObject(value)
      ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]]))
      : value;
  return one === other || JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}

/** The object, unless none of its members is set. */
export function unlessEmpty<T extends JsonObject>(object: T): T | undefined {
  return Object.values(object).some((member) => member !== undefined) ? object : undefined;
}
