// A loopback server that records requests. Use it with `await using`.
import assert from "node:assert/strict";

export interface Received {
  method: string;
  /** As sent, still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: Headers;
  body: Uint8Array;
  text: string;
  // deno-lint-ignore no-explicit-any
  json(): any;
  form(): Promise<FormData>;
}

export type Handler = (request: Received) => Response | Promise<Response>;

export function serve(handler: Handler) {
  const requests: Received[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal },
    async (request) => {
      const url = new URL(request.url);
      const { method, headers } = request;
      const body = await request.bytes();
      const text = new TextDecoder().decode(body);
      const received: Received = {
        method,
        path: url.pathname,
        query: url.searchParams,
        headers,
        body,
        text,
        json: () => JSON.parse(text),
        form: () => new Response(body, { headers }).formData(),
      };
      requests.push(received);
      return handler(received);
    },
  );
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

export const ALL_GROUPS = [
  "cloud.sn.io",
  "policy.runorca.ai",
  "pricing.runorca.ai",
  "runtime.runorca.ai",
];

export function discovery(groups: string[]) {
  return {
    kind: "APIGroupList",
    groups: groups.map((name) => {
      const version = { group_version: `${name}/v1`, version: "v1" };
      return { name, versions: [version], preferred_version: version };
    }),
  };
}

export function apiError(status: number, message: string, headers: HeadersInit = {}) {
  const body = { type: "error", error: { type: "api_error", message }, request_id: "req-1" };
  return Response.json(body, { status, headers });
}

/** `"POST /v1/agents"` and its reply: a JSON value, a `Response`, or a handler. */
export type Stub = [route: string, reply: unknown];

/**
 * Expects exactly these requests, in order, and fails the test on any other or on one left over.
 * `GET /apis` is answered with `groups`, and kept out of `requests`, unless it is stubbed.
 */
export function expectRequests(stubs: Stub[], { groups = ALL_GROUPS } = {}) {
  const requests: Received[] = [];
  const answersDiscovery = stubs.every(([route]) => route !== "GET /apis");
  const server = serve((request) => {
    const route = `${request.method} ${request.path}`;
    if (answersDiscovery && route === "GET /apis") return Response.json(discovery(groups));
    const [expected, reply] = stubs[requests.push(request) - 1] ?? [];
    if (route !== expected) return apiError(400, `unexpected request ${route}`);
    if (typeof reply === "function") return reply(request);
    return reply instanceof Response ? reply : Response.json(reply);
  });
  return {
    url: server.url,
    requests,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      assert.deepEqual(
        requests.map(({ method, path }) => `${method} ${path}`),
        stubs.map(([route]) => route),
      );
    },
  };
}
