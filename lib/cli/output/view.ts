// Commands describe what a reply holds. The output layer decides how it is drawn.
import { asArray, asObject, isObject, type Json, type JsonObject } from "../../base/json.ts";
import { type FieldPath, type Shape, valueAt } from "../../base/wire.ts";

/** A field of a typed row, shown just as it was sent, or a function of the row. */
export type Cell<Row> =
  | NamedField<Row>
  | ((row: Row, raw: Json) => Json | undefined);

/** A row of plain JSON has no named fields, so any path into it would go unchecked. */
type NamedField<Row> = Row extends object ? string extends keyof Row ? never : FieldPath<Row>
  : never;

export interface Column<Row = Json> {
  header: string;
  value: Cell<Row>;
  /**
   * On a terminal an id is never cut, a time reads as an age, a status has a colour, a figure is
   * aligned to the right, and a share between 0 and 1 is drawn as a bar.
   */
  kind?: "id" | "time" | "status" | "figure" | "share";
}

export interface Table {
  columns: readonly Column[];
  rows: readonly Json[];
  /** Leaves the header row out of piped output. */
  headless?: boolean | undefined;
  note?: ((row: Json) => string) | undefined;
}

/** A piece of a layout: `Label: value` lines, a table, one line, or several lines. */
export type Block =
  | { fields: readonly (readonly [label: string, value: Json | undefined])[] }
  | { table: Table }
  | { line: string }
  | { text: string };

export interface View<Row = Json> {
  /** Gives a row of a server's reply its type. Rows that ork made itself have theirs already. */
  read?: Shape<Row>;
  /** The table for a list, and for `-o table`. */
  columns?: readonly Column<Row>[];
  /** The items in a reply. By default its `data`, or the array that it is, or itself alone. */
  rows?(reply: Json): Json[];
  /** What `-o id` prints for a row. By default its `id`. */
  id?: Cell<Row>;
  /** The view for people. By default a table for a list, and every field of anything else. */
  layout?(reply: Json): Block[];
  /** Fields that the details of one item show otherwise than they were sent. `undefined` hides one. */
  detailOverrides?(row: Row, raw: JsonObject): JsonObject;
  /** What a pipe gets by default: JSON, unless the Go `ork` prints text. */
  piped?: "json" | "layout";
  headless?: boolean;
  /** A line that a terminal shows under a row, unless it is empty. */
  note?(row: Row): string;
  /** Said on stderr, in place of a table with no rows on a terminal. */
  empty?: string;
}

/** The view of a server's reply, whose rows have no type until they are read. */
export interface ReplyView<Row> extends View<Row> {
  read: Shape<Row>;
}

export function isList(reply: Json): boolean {
  return Array.isArray(reply) || (isObject(reply) && "data" in reply && !("id" in reply));
}

export function rowsOf(reply: Json, view: Pick<View, "rows">): Json[] {
  if (view.rows) return view.rows(reply);
  if (Array.isArray(reply)) return reply;
  if (isList(reply)) return asArray(asObject(reply).data);
  return reply === null ? [] : [reply];
}

export function valueIn<Row>(row: Json, cell: Cell<Row>, read?: Shape<Row>): Json | undefined {
  return typeof cell === "string" ? valueAt(row, cell) : cell(typed(row, read), row);
}

function typed<Row>(row: Json, read: Shape<Row> | undefined): Row {
  return read ? read(row) : row as Row;
}

/** `reply` as one table, with a column for each plain field unless the view names its own. */
export function tableOf<Row>(reply: Json, view: View<Row>): Table {
  const rows = rowsOf(reply, view);
  const columns = view.columns?.map((column): Column => ({
    ...column,
    value: (row) => valueIn(row, column.value, view.read),
  }));
  const note = view.note && ((row: Json): string => view.note?.(typed(row, view.read)) ?? "");
  return { columns: columns ?? plainColumns(rows[0]), rows, headless: view.headless, note };
}

function plainColumns(sample: Json | undefined): Column[] {
  if (!isObject(sample)) return [{ header: "Value", value: (row) => row }];
  return Object.keys(sample)
    .filter((key) => !isObject(sample[key]) && !Array.isArray(sample[key]))
    .map((key) => ({
      header: labelFor(key),
      value: (row) => isObject(row) ? row[key] : undefined,
    }));
}

export function layoutOf<Row>(reply: Json, view: View<Row>): Block[] {
  if (view.layout) return view.layout(reply);
  if (view.rows || isList(reply)) return [{ table: tableOf(reply, view) }];
  if (!isObject(reply)) {
    return [{ text: typeof reply === "string" ? reply : JSON.stringify(reply) }];
  }
  const overrides = view.detailOverrides?.(typed(reply, view.read), reply);
  const fields = Object.entries({ ...reply, ...overrides }).filter(([, value]) => !isBlank(value));
  return [{ fields: fields.map(([key, value]) => [labelFor(key), value]) }];
}

function isBlank(value: Json | undefined): boolean {
  return value === undefined || value === null || value === "" ||
    (typeof value === "object" && Object.keys(value).length === 0);
}

function labelFor(key: string): string {
  return key.replaceAll("_", " ")
    .replace(/\b(id|url|mcp|api)(?=s?\b)/g, (word) => word.toUpperCase())
    .replace(/^./, (first) => first.toUpperCase());
}
