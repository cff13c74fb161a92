// Short forms of wire cases, each named after its command line.
import { type Exchange, testWireCases, type WireCase } from "./wire_cases.ts";

/** Splits at spaces, except inside single quotes. */
export function words(line: string) {
  return [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

/** `route` is a method and a path, with any query. */
export function exchange(route: string, details: Partial<Exchange> = {}): Exchange {
  const [method, target] = route.split(" ");
  const { pathname, searchParams } = new URL(target, "http://engine");
  const query = [...searchParams.keys()].map((key) => [key, searchParams.getAll(key)]);
  const reply = { json: { id: "x_1" } };
  return { method, path: pathname, query: Object.fromEntries(query), reply, ...details };
}

export function post(path: string, json: unknown, details: Partial<Exchange> = {}) {
  return exchange(`POST ${path}`, { json, ...details });
}

/** The listing that turns a name into an id. */
export function lookUp(path: string, ...data: object[]) {
  const archived = path === "/v1/skills" ? "" : "&include_archived=true";
  return exchange(`GET ${path}?limit=100${archived}`, { reply: { json: { data } } });
}

export function refusal(status: number, message = "Invalid input") {
  return { reply: { status, json: { type: "error", error: { message } } } };
}

export function sends(line: string, exchanges: Exchange[], more: Partial<WireCase> = {}) {
  testWireCases([{ name: line, argv: words(line), exchanges, exit: 0, ...more }]);
}

/** A usage error that holds `message`, with no request before it. */
export function refuses(line: string, message: string, more: Partial<WireCase> = {}) {
  sends(line, [], { exit: 2, stderr_has: [message], ...more });
}
