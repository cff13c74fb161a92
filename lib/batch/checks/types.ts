import type { Given } from "../cases/fields.ts";

export const CHECK_TYPES = [
  "equals",
  "contains",
  "icontains",
  "contains_any",
  "not_contains",
  "not_icontains",
  "matches",
  "json_schema",
  "tool_called",
  "tool_not_called",
  "file_written",
  "file_contains",
  "max_cost",
  "max_duration",
  "command",
  "rubric",
] as const;
export type CheckType = typeof CHECK_TYPES[number];

/** A check as a case gives it. */
export interface Expectation extends Given {
  /** Without one, it is a text that the answer must contain. */
  type: CheckType | undefined;
  /**
   * `typed` is YAML or JSON, in which quotes tell a text from a number. A `cell` of a table may
   * spell a list as `[a, b]`. `data` is a dataset's value, which is never taken apart.
   */
  origin: "typed" | "cell" | "data";
  /** Set if it is that of one turn of a conversation. It counts from 1. */
  turn?: number | undefined;
}

/** Names differ in neither letter case nor what parts their words. */
export function checkTypeOf(name: string): CheckType | undefined {
  const wanted = name.trim().toLowerCase().replace(/[- ]/g, "_");
  return CHECK_TYPES.find((type) => type === wanted);
}
