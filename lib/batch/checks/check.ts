// A check that is ready to be applied.
import type { Json } from "../../base/json.ts";
import type { SchemaCheck } from "../../base/json_schema.ts";
import type { CheckType, Expectation } from "./types.ts";

export const COMMAND_PLACES = ["outputs", "patched"] as const;
export type CommandPlace = typeof COMMAND_PLACES[number];

export interface CallRule {
  /** As in `--deny`. */
  name: string;
  /** A map that has to be a part of the call's input. */
  input?: Json | undefined;
  /** Throws an `OrkError` at its time limit. */
  testResult?: ((text: string) => boolean) | undefined;
  /** How many calls may match. */
  least: number;
  most: number;
}

type SpecialCheck =
  /** With `byValue`, a number equals any spelling of it. */
  | { type: "equals"; expected: Json; byValue: boolean }
  | { type: "contains_any"; expected: string[] }
  /** `test` throws an `OrkError` at its time limit. */
  | { type: "matches"; expected: string; test(text: string): boolean }
  | { type: "json_schema"; expected: Json; problemsOf: SchemaCheck }
  /** `limit` is in dollars, or in milliseconds. */
  | { type: "max_cost" | "max_duration"; expected: string; limit: number };

/** These need more than a result's line. */
type RunCheck =
  | { type: "file_contains"; expected: Json; name: string; texts: string[] }
  /** Without a place, it runs in the folder of the cases. */
  | { type: "command"; expected: Json; command: string; place: CommandPlace | undefined }
  | { type: "rubric"; expected: string };

export type PlainCheck =
  | SpecialCheck
  | { type: Exclude<CheckType, (SpecialCheck | RunCheck)["type"]>; expected: string };

export type CallCheck = { type: "tool_called" | "tool_not_called"; expected: Json; rule: CallRule };

export type Check = (PlainCheck | RunCheck | CallCheck) & Pick<Expectation, "turn">;
