// Excel workbooks. The reader is large, so load this module with a dynamic import.
import { strFromU8, type Unzipped, unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { OrkError, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { describeLimit, MIB } from "../../base/limits.ts";
import { listWords } from "../../base/text.ts";
import { NO_VALUE, type Row, type RowOptions } from "./row.ts";
import { holdsAll, rowsOfTable, type TableRow } from "./table.ts";

/** XML takes several times the room of the same cells in CSV. */
const MAX_UNPACKED_BYTES = 64 * MIB;

/** It reads the one sheet that has the columns that are needed. */
export async function workbookRows(bytes: Uint8Array, options: RowOptions): Promise<Row[]> {
  const { source, needed } = options;
  const sheets = (await sheetsOf(bytes, source)).filter(({ rows }) => rows.length > 0);
  const fitting = sheets.filter(({ rows }) => holdsAll(rows[0]!.cells, needed));
  if (fitting.length > 1) {
    const names = listWords(fitting.map(({ name }) => quote(name)), "and");
    throw new UsageError(`${source} has cases on several sheets: ${names}`, {
      hints: ["Save the one that you want as a file of its own."],
    });
  }
  const { rows = [] } = fitting[0] ?? sheets[0] ?? {};
  return rowsOfTable(rows, { ...options, firstRows: () => rows });
}

async function sheetsOf(
  bytes: Uint8Array,
  source: string,
): Promise<{ name: string; rows: TableRow[] }[]> {
  let size = 0;
  try {
    // The reader has no limit on size, and inflates large parts in workers that Deno cannot start.
    const parts = unzipSync(bytes, {
      filter({ name, originalSize }): boolean {
        if (!/\.(xml|rels)$/.test(name)) return false;
        if ((size += originalSize) <= MAX_UNPACKED_BYTES) return true;
        throw new UsageError(`${source} unpacks to more than ${describeLimit(MAX_UNPACKED_BYTES)}`);
      },
    });
    const stored = zipSync(parts, { level: 0 }).buffer;
    const paths = sheetPathsOf(parts);
    // A sheet that is only a chart has no data.
    return (await readWorkbook(stored, { parseNumber: numberText })).map((
      { sheet, data = [] },
      index,
    ) => ({ name: sheet, rows: tableOf(data, xmlOf(parts, paths[index])) }));
  } catch (cause) {
    if (cause instanceof OrkError) throw cause;
    throw new UsageError(`${source} is not an Excel workbook: ${reasonOf(cause)}`, {
      hints: ['Save it as "Excel Workbook (.xlsx)" with no password, or as "CSV UTF-8".'],
      cause,
    });
  }
}

/** Excel stores 1.1 as 1.1000000000000001, and shows 15 digits. */
function numberText(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

function xmlOf(parts: Unzipped, path = ""): string {
  return strFromU8(parts[path] ?? new Uint8Array());
}

/** The attributes of each element of this name, and what it holds. Any prefix is dropped. */
function* elementsOf(
  xml: string,
  name: string,
): Generator<{ attribute(name: string): string | undefined; content: string }> {
  const element = new RegExp(`<((?:\\w+:)?${name})(\\s[^>]*?)?(?:/>|>(.*?)</\\1>)`, "gs");
  for (const [, , attributes = "", content = ""] of xml.matchAll(element)) {
    const attribute = (wanted: string): string | undefined =>
      attributes.matchAll(/(\w+)=["']([^"']*)/g).find(([, key]) => key === wanted)?.[2];
    yield { attribute, content };
  }
}

/** In the order of the sheets. */
function sheetPathsOf(parts: Unzipped): (string | undefined)[] {
  const targets = new Map(
    elementsOf(xmlOf(parts, "xl/_rels/workbook.xml.rels"), "Relationship")
      .map(({ attribute }) => [attribute("Id"), attribute("Target")]),
  );
  return Array.from(
    elementsOf(xmlOf(parts, "xl/workbook.xml"), "sheet"),
    ({ attribute }) => targets.get(attribute("id"))?.replace(/^(?!\/)/, "/xl/").slice(1),
  );
}

/** Both count from 0. */
function placeOf(address = ""): { row: number; column: number } {
  const [, letters = "", row] = /^([A-Z]{1,3})(\d+)$/.exec(address) ?? [];
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(row) - 1, column: column - 1 };
}

/**
 * The reader gives an empty cell for an error, for a formula with no stored value, and for the lower
 * rows of a merged cell. A check in one of those would be skipped, so they are read from the XML.
 */
function tableOf(data: readonly unknown[][], xml: string): TableRow[] {
  const grid = data.map((values) => values.map(cellText));
  for (const { attribute, content } of elementsOf(xml, "c")) {
    const isFormula = /<(\w+:)?f\b/.test(content);
    const isError = attribute("t") === "e";
    if (!isFormula && !isError) continue;
    const value = /<(?:\w+:)?v>([^<]+)/.exec(content)?.[1];
    // The type "str" is that of a calculated text, which may be empty.
    if (!isError && (value || attribute("t") === "str")) continue;
    const { row, column } = placeOf(attribute("r"));
    (grid[row] ??= [])[column] = value ?? NO_VALUE;
  }
  for (const { attribute } of elementsOf(xml, "mergeCell")) {
    const [first, last] = attribute("ref")?.split(":") ?? [];
    const { row, column } = placeOf(first);
    for (const cells of grid.slice(row + 1, placeOf(last).row + 1)) {
      if (cells?.some(Boolean)) cells[column] = grid[row]?.[column] ?? "";
    }
  }
  return grid.map((cells, index) => ({
    line: index + 1,
    cells: Array.from(cells, (cell) => cell ?? ""),
  })).filter(({ cells }) => cells.some(Boolean));
}

function cellText(value: unknown): string {
  if (!(value instanceof Date)) return String(value ?? "").replace(/\r\n?/g, "\n").trim();
  // Excel stores a time as a fraction of a day, counted from the end of 1899.
  return new Date(Math.round(value.getTime() / 1000) * 1000).toISOString()
    .replace(/(T00:00:00)?\.000Z$/, "").replace(/^1899-12-3[01]T/, "");
}
