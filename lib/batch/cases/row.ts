// One case as its file has it.
import type { JsonObject } from "../../base/json.ts";
import type { CaseFormat } from "./formats.ts";

export interface Row {
  line: number;
  fields: JsonObject;
  /** `fields`, with each number and boolean as the text that the file has for it. */
  written: JsonObject;
  isOfTable?: boolean;
}

/** Stands for a formula that a program wrote, and no spreadsheet has calculated. */
export const NO_VALUE = "#UNCALCULATED!";

export interface RowOptions {
  /** Names the file in errors. */
  source: string;
  format: CaseFormat | undefined;
  /** A label of the Encoding Standard. A byte order mark overrules it. */
  encoding?: string | undefined;
  /** The fields that every case needs, as `fieldName` gives them. They show which row is a header. */
  needed: readonly string[];
}

/** Names differ in neither letter case nor spacing. */
export function fieldName(text: string): string {
  return text.normalize().trim().replace(/\s+/g, " ").toLowerCase();
}
