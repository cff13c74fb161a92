// What every route of the stand-in engine shares: errors, validation, ids and paging.
import { Buffer } from "node:buffer";
import * as z from "zod";
import type { Workspace } from "./workspace.ts";

// deno-lint-ignore no-explicit-any
export type Row = Record<string, any>;

export interface Call {
  workspace: Workspace;
  params: Record<string, string>;
  query: URLSearchParams;
  headers: Headers;
  /** Whether the request asked for the second dialect. */
  beta: boolean;
  body: Row;
  form(): Promise<FormData>;
}

/** Keyed by method and path template. A handler returns a `Response` or a JSON value. */
export type Routes = Record<string, (call: Call) => unknown>;

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  409: "conflict_error",
  413: "request_too_large",
  429: "rate_limit_error",
  503: "overloaded_error",
};

export class Refusal extends Error {
  constructor(readonly status: number, message: string, readonly details: Row = {}) {
    super(message);
  }

  response(requestId: string) {
    const { status, message, details } = this;
    const error = { type: ERROR_TYPES[status] ?? "api_error", message, ...details };
    return Response.json({ type: "error", error, request_id: requestId }, { status });
  }
}

export function refuseIf(condition: unknown, status: number, message: string) {
  if (condition) throw new Refusal(status, message);
}

/** Like the engine, it reports only the first problem. */
export function parse(schema: z.ZodType, value: unknown): Row {
  const { data, error } = schema.safeParse(value);
  if (!error) return data as Row;
  const [{ path, message }] = error.issues;
  throw new Refusal(400, path.length > 0 ? `${path.join(".")}: ${message}` : message);
}

export const text = (max = Infinity) => z.string().min(1).max(max);

const metadataKey = text(64);
export const METADATA = z.record(metadataKey, z.string().max(512));
export const METADATA_PATCH = z.record(metadataKey, z.string().max(512).nullable());

/** A string sets a key, `null` removes it, and a `null` patch removes them all. */
export function patched(metadata: Row = {}, patch?: Row | null) {
  const pairs = patch === null ? [] : Object.entries({ ...metadata, ...patch });
  const kept = pairs.filter(([, value]) => value !== null);
  refuseIf(kept.length > 16, 400, "metadata must have at most 16 pairs");
  return Object.fromEntries(kept);
}

export function newId(prefix: string) {
  return `${prefix}_${crypto.randomUUID().replaceAll("-", "").slice(0, 20).toUpperCase()}`;
}

export function omit(row: Row, ...keys: string[]) {
  return Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));
}

export function pick(row: Row, ...keys: string[]) {
  return Object.fromEntries(keys.filter((key) => row[key] !== undefined).map((k) => [k, row[k]]));
}

/** The values of a parameter that may be repeated, comma-separated or written `name[]`. */
export function listParameter(query: URLSearchParams, name: string) {
  return [...query.getAll(name), ...query.getAll(`${name}[]`)].flatMap((item) => item.split(","));
}

export function limitOf(query: URLSearchParams, { usual = 100, most = 100, lenient = false } = {}) {
  const limit = Number(query.get("limit") ?? usual);
  if (Number.isInteger(limit) && limit > 0) return Math.min(limit, most);
  refuseIf(!lenient, 400, "limit must be a positive integer");
  return usual;
}

/** A page whose cursor names its last row, and so stops working once that row is gone. */
export function page(
  rows: Row[],
  query: URLSearchParams,
  { key = (row: Row) => String(row.id), ...limits }: Row = {},
) {
  const cursorOf = (row: Row) => `${btoa(encodeURIComponent(key(row)))}+/=`;
  const cursor = query.get("page");
  const last = cursor && Buffer.from(cursor.slice(0, -3), "base64").toString();
  const start = cursor ? rows.findIndex((row) => encodeURIComponent(key(row)) === last) + 1 : 0;
  refuseIf(cursor && (start === 0 || cursor !== cursorOf(rows[start - 1])), 400, "invalid page");
  const data = rows.slice(start, start + limitOf(query, limits));
  return { data, next_page: start + data.length < rows.length ? cursorOf(data.at(-1)!) : null };
}

/** A page of the admin listener. */
export function pageById(rows: Row[], query: URLSearchParams, idOf = (row: Row): string => row.id) {
  const limit = Number(query.get("limit") ?? 20);
  refuseIf(!Number.isInteger(limit) || limit < 1 || limit > 1000, 400, "limit must be 1 to 1000");
  const [after, before] = [query.get("after_id"), query.get("before_id")];
  refuseIf(after && before, 400, "after_id and before_id cannot be used together");
  const at = rows.findIndex((row) => idOf(row) === (after ?? before));
  refuseIf((after ?? before) && at < 0, 400, "cursor not found");
  const rest = before ? rows.slice(0, at) : rows.slice(at + 1);
  const data = before ? rest.slice(-limit) : rest.slice(0, limit);
  const ids = data.map(idOf);
  return {
    data,
    has_more: rest.length > limit,
    first_id: ids[0] ?? null,
    last_id: ids.at(-1) ?? null,
  };
}

export function withHasMore(listed: ReturnType<typeof page>) {
  return { ...listed, has_more: listed.next_page !== null };
}

/** Applies `created_at[gte]` and its kin. */
export function createdWithin(query: URLSearchParams, field = "created_at") {
  const bounds = ["gt", "gte", "lt", "lte"].map((relation) => {
    const name = `created_at[${relation}]`;
    const bound = Date.parse(query.get(name) ?? "");
    refuseIf(query.has(name) && Number.isNaN(bound), 400, `${name} must be an RFC 3339 timestamp`);
    return bound;
  });
  if (bounds.every(Number.isNaN)) return () => true;
  const [gt, gte, lt, lte] = bounds;
  return (row: Row) => {
    const time = Date.parse(row[field]);
    return !(time <= gt || time < gte || time >= lt || time > lte);
  };
}

export function isNewestFirst(query: URLSearchParams, usual: "asc" | "desc") {
  const order = query.get("order") ?? usual;
  refuseIf(order !== "asc" && order !== "desc", 400, "order must be asc or desc");
  return order === "desc";
}

/** Keeps the rows whose fields equal the parameters of the same names. */
export function matching(query: URLSearchParams, ...fields: string[]) {
  const wanted = [...query].filter(([name]) => fields.includes(name));
  return (row: Row) => wanted.every(([name, value]) => String(row[name]) === value);
}
