// Excel workbooks. The reader is large, so load this module with a dynamic import.
import { unzipSync, zipSync } from "fflate";
import readWorkbook, { type Sheet } from "read-excel-file/universal";
import { OrkError, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { describeLimit, MIB } from "../../base/limits.ts";
import { listWords } from "../../base/text.ts";
import type { Row, RowOptions } from "./row.ts";
import { holdsAll, rowsOfTable, type TableRow } from "./table.ts";

/** XML takes several times the room of the same cells in CSV. */
const MAX_UNPACKED_BYTES = 64 * MIB;

/** It reads the one sheet that has the columns that are needed. */
export async function workbookRows(bytes: Uint8Array, options: RowOptions): Promise<Row[]> {
  const { source, needed } = options;
  const sheets = (await sheetsOf(bytes, source))
    .map(({ sheet, data }) => ({ name: sheet, rows: tableOf(data) }))
    .filter(({ rows }) => rows.length > 0);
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

async function sheetsOf(bytes: Uint8Array, source: string): Promise<Sheet<string>[]> {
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
    return await readWorkbook(zipSync(parts, { level: 0 }).buffer, { parseNumber: numberText });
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

function tableOf(data: Sheet<string>["data"]): TableRow[] {
  return data.map((values, index) => ({ line: index + 1, cells: values.map(cellText) }))
    .filter(({ cells }) => cells.some(Boolean));
}

function cellText(value: unknown): string {
  if (!(value instanceof Date)) return String(value ?? "").replace(/\r\n?/g, "\n").trim();
  // Excel stores a time as a fraction of a day, counted from the end of 1899.
  return new Date(Math.round(value.getTime() / 1000) * 1000).toISOString()
    .replace(/(T00:00:00)?\.000Z$/, "").replace(/^1899-12-3[01]T/, "");
}
