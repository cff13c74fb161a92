// Papa Parse is large, so load this module with a dynamic import.
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { abridge } from "./text.ts";

/** Excel's limit of 32,767 UTF-16 units, less one for the `'` before a formula. */
const LONGEST_CELL = 32_766;

/**
 * The rows as CSV, each ending in a newline. Text that a spreadsheet would run gets a `'` first,
 * and text that it could not hold loses its middle.
 */
export function formatCsv(given: (string | number)[][]): string {
  const rows = given.map((cells) =>
    cells.map((cell) => typeof cell === "string" ? abridge(cell, LONGEST_CELL) : cell)
  );
  // The library's own pattern misses a formula that spans lines.
  return `${Papa.unparse(rows, { newline: "\n", escapeFormulae: /^[=+\-@\t\r]/ })}\n`;
}
