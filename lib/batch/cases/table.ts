// CSV and TSV. Papa Parse is large, so load this module with a dynamic import.
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { quote, UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { countOf } from "../../base/text.ts";
import { fieldName, type Row, type RowOptions } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** No text holds it, so a table of one column may have any of the others in its cells. */
const NO_DELIMITER = "\0";
/** How far down a header is looked for, in order to tell a title from a missing column. */
const FIRST_ROWS = 20;
/** An export meant for Excel names its delimiter first. The line's end stays, to be counted. */
const EXCEL_HINT = /^"?sep=."?(?=\n)/i;

export interface TableRow {
  line: number;
  cells: string[];
  hasBadQuotes?: boolean;
}

export function readTable(saved: string, options: RowOptions): Row[] {
  const text = saved.replace(EXCEL_HINT, "");
  const delimiter = delimiterOf(text, options.needed);
  const firstRows = (): TableRow[] =>
    DELIMITERS.flatMap((delimiter) => parse(text, { delimiter, most: FIRST_ROWS }));
  return rowsOfTable(parse(text, { delimiter }), { ...options, delimiter, firstRows });
}

/** `firstRows` gives the rows that might have been meant as the header. */
export function rowsOfTable(
  [header, ...rows]: readonly TableRow[],
  { delimiter, firstRows, ...options }: RowOptions & {
    delimiter?: string;
    firstRows(): TableRow[];
  },
): Row[] {
  const fail = (line: number, problem: string, ...hints: string[]): never => {
    throw new UsageError(`${options.source}:${line}: ${problem}`, { hints });
  };
  if (!header) return [];
  const names = header.cells.map(fieldName);
  const missing = options.needed.find((name) => !names.includes(name));
  if (missing !== undefined) {
    const below = firstRows().find(({ cells }) => holdsAll(cells, options.needed));
    if (below) {
      fail(
        header.line,
        `this stands above the header, which is on line ${below.line}`,
        "Remove what is above the header.",
      );
    }
    fail(
      header.line,
      `the header has no column ${quote(missing)}`,
      ...didYouMean(nearMatches(missing, names)),
      `It has: ${header.cells.filter(Boolean).map(quote).join(", ")}`,
      ...missing === "prompt"
        ? ["--prompt makes a prompt from other columns, each as {{NAME}}."]
        : [],
    );
  }
  const twice = names.find((name, index) => name !== "" && names.indexOf(name) < index);
  if (twice !== undefined) fail(header.line, `two columns are named ${quote(twice)}`);

  return rows.map(({ line, cells, hasBadQuotes }) => {
    if (hasBadQuotes) {
      fail(
        line,
        "a cell starts with a quote, and does not end with one",
        'Put the whole cell in quotes, and write each quote within it as "".',
      );
    }
    if (cells.slice(names.findLastIndex(Boolean) + 1).some(Boolean)) {
      const counts = `${countOf(cells.length, "cell")}, and the header has ${
        names.findLastIndex(Boolean) + 1
      }`;
      const hint = delimiter
        ? `Put a cell that holds ${quote(delimiter)} in quotes.`
        : "Give each column a name.";
      fail(line, `this row has ${counts}`, hint);
    }
    if (
      cells.every((cell, index) => fieldName(cell) === (names[index] ?? "")) && cells.length > 1
    ) {
      fail(line, "this row repeats the header");
    }
    const fields = Object.fromEntries(
      cells.flatMap((cell, index) => names[index] ? [[names[index], cell]] : []),
    );
    return { line, fields, written: fields, isOfTable: true };
  });
}

export function holdsAll(cells: readonly string[], needed: readonly string[]): boolean {
  return needed.every((name) => cells.some((cell) => fieldName(cell) === name));
}

/** The header decides, since prompts are full of commas and semicolons. */
function delimiterOf(text: string, needed: readonly string[]): string {
  const [best] = DELIMITERS.map((delimiter) => {
    const cells = parse(text, { delimiter, most: 1 })[0]?.cells ?? [];
    return { delimiter, columns: cells.length, fits: Number(holdsAll(cells, needed)) };
  }).sort((a, b) => b.fits - a.fits || b.columns - a.columns);
  return best && best.columns > 1 ? best.delimiter : NO_DELIMITER;
}

/** The rows that are not empty, with their cells trimmed. */
function parse(
  text: string,
  { delimiter, most = Infinity }: { delimiter: string; most?: number },
): TableRow[] {
  const rows: TableRow[] = [];
  let line = 1;
  let offset = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step({ data, errors, meta }, parser): void {
      const cells = data.map((cell) => cell.trim());
      if (cells.some(Boolean)) rows.push({ line, cells, hasBadQuotes: errors.length > 0 });
      for (; offset < meta.cursor; offset++) if (text[offset] === "\n") line++;
      if (rows.length >= most) parser.abort();
    },
  });
  return rows;
}
