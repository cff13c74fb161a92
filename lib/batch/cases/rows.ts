// From the bytes of a file of cases to its rows, whatever its format.
import { parseDocuments } from "../../base/documents.ts";
import { UsageError } from "../../base/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  NestingError,
  tryParseJson,
} from "../../base/json.ts";
import { JsonFault, parseJsonc } from "../../base/jsonc.ts";
import { decoded, gunzipped } from "./decode.ts";
import { stepsOf } from "./fields.ts";
import type { CaseFormat } from "./formats.ts";
import { fieldName, type Row, type RowOptions } from "./row.ts";

export const EXTENSIONS: Readonly<Record<string, CaseFormat>> = {
  jsonl: "jsonl",
  ndjson: "jsonl",
  json: "json",
  yaml: "yaml",
  yml: "yaml",
  csv: "csv",
  tsv: "tsv",
  xlsx: "xlsx",
};

export async function readRows(saved: Uint8Array, options: RowOptions): Promise<Row[]> {
  const bytes = await gunzipped(saved, options.source);
  const extension = /\.(\w+?)(\.gz)?$/i.exec(options.source)?.[1]?.toLowerCase() ?? "";
  const named = options.format ?? EXTENSIONS[extension];
  if (named === "xlsx") return await (await import("./workbook.ts")).workbookRows(bytes, options);
  const text = decoded(bytes, options);
  const format = named ?? formatOf(text, options.needed);
  switch (format) {
    case "csv":
    case "tsv":
      return (await import("./table.ts")).readTable(text, options);
    case "text":
      return linesOf(text).map(({ line, content }) => rowOf(content, content, line, options));
    case "jsonl":
    case "json":
      return isJsonLines(text, format) ? jsonLines(text, options) : await listRows(text, options);
    case "yaml":
      return await listRows(text, options);
  }
}

/** For stdin, and for a name that does not tell. Taking a table for prompts would pay for each row. */
function formatOf(text: string, needed: readonly string[]): Exclude<CaseFormat, "xlsx"> {
  if (/^\s*(\{\s*"|\[\s*[{"])/.test(text)) return "json";
  if (/^(\s*(#.*|---)\n)*\s*-\s+(\{\s*)?[\w-]+:\s/.test(text.slice(0, 2000))) return "yaml";
  // A header may stand below a title, which the reader of tables then reports.
  const hasHeader = linesOf(text.slice(0, 2000)).slice(0, 10).some(({ content }, index) => {
    const cells = content.split(/[,;\t|]/).map((cell) => fieldName(cell.replaceAll('"', "")));
    return (index === 0 || cells.length > 1) && cells.some((cell) => needed.includes(cell));
  });
  return hasHeader ? "csv" : "text";
}

function linesOf(text: string): { line: number; content: string }[] {
  return text.split("\n").map((content, index) => ({ line: index + 1, content: content.trim() }))
    .filter(({ content }) => content !== "");
}

/** People save either kind under either name. */
function isJsonLines(text: string, named: "json" | "jsonl"): boolean {
  if (/^\s*\[/.test(text)) return false;
  try {
    return named === "jsonl" || isObject(tryParseJson(text.trim().split("\n", 1)[0] ?? "")) &&
        text.trim().includes("\n");
  } catch (error) {
    if (error instanceof NestingError) return false;
    throw error;
  }
}

function jsonLines(text: string, options: RowOptions): Row[] {
  const isComment = (content: string): boolean => /^(#|\/\/)/.test(content);
  return linesOf(text).filter(({ content }) => !isComment(content)).map(({ line, content }) => {
    try {
      const { value } = parseJsonc(content, { uniqueKeys: true });
      const written = isAllText(value) ? value : parseJsonc(content, { asWritten: true }).value;
      return rowOf(value, written, line, options);
    } catch (fault) {
      if (!(fault instanceof JsonFault)) throw fault;
      throw new UsageError(`${options.source}:${line}: ${fault.message}`, {
        hints: ["In JSON Lines, each line is one whole case."],
      });
    }
  });
}

async function listRows(text: string, options: RowOptions): Promise<Row[]> {
  const items = await itemsIn(text, options, { asWritten: false });
  const written = items.every(({ value }) => isAllText(value))
    ? items
    : await itemsIn(text, options, { asWritten: true });
  return items.map(({ value, line }, index) =>
    rowOf(value, written[index]?.value ?? null, line, options)
  );
}

/** It keeps nothing of the parsed documents, which take a kilobyte for each value. */
async function itemsIn(
  text: string,
  { source, needed }: RowOptions,
  { asWritten }: { asWritten: boolean },
): Promise<{ value: Json; line: number }[]> {
  const documents = await parseDocuments(text, {
    source,
    uniqueKeys: true,
    asWritten,
    inPieces: true,
  });
  return documents.flatMap(({ value, lineOf }) => {
    if (Array.isArray(value)) {
      return value.map((item, index) => ({ value: item, line: lineOf([index]) }));
    }
    if (isObject(value) && !wrapsList(value, needed)) return { value, line: lineOf([]) };
    throw new UsageError(`${source}:${lineOf([])}: expected a list of cases, at the top level`, {
      hints: ["Give the list a file of its own. --prompt and --expect apply to every case."],
    });
  });
}

/** Such as `cases: [...]`. */
function wrapsList(value: JsonObject, needed: readonly string[]): boolean {
  return Object.values(value).some((member) => Array.isArray(member) && member.some(isObject)) &&
    !Object.keys(value).some((key) =>
      [...needed, "turns"].some((path) => stepsOf(path)[0] === fieldName(key))
    );
}

function isAllText(value: Json | undefined): boolean {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).every(isAllText);
  return typeof value === "string" || value === null;
}

/** An item that is only a text is a prompt. */
function rowOf(value: Json, written: Json, line: number, { source }: RowOptions): Row {
  if (isObject(value) && isObject(written)) return { line, fields: value, written };
  if (typeof written !== "string") {
    throw new UsageError(`${source}:${line}: a case is a prompt, or a map of fields`);
  }
  const fields = { prompt: written };
  return { line, fields, written: fields };
}
