import { booleanOption, enumOption, textOption } from "../parse/options.ts";
import type { AnyOption } from "../parse/option.ts";

export const FORMATS = ["text", "json", "yaml", "table", "id", "ndjson"] as const;
/** `csv`, `markdown` and `case` are offered only by the commands that list them. */
export type Format = typeof FORMATS[number] | "csv" | "markdown" | "case";

export interface OutputFlags {
  output?: Format | "";
  json?: boolean;
  query?: string;
}

export function outputOptions(formats: true | readonly Format[]): AnyOption[] {
  const choices = formats === true ? FORMATS : formats;
  return [
    enumOption("-o, --output <format>", "Output format", { choices }),
    booleanOption("--json", "Same as -o json"),
    textOption("--query <expression>", "Filter the JSON with JMESPath; a string prints bare"),
  ];
}
