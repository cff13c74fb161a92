// A stand-in for Orca Agent Engine, for tests and the demo. See docs/stand-in-engine.md.
import assert from "node:assert/strict";
import { ACCESS_TOKEN, API_KEY, router } from "./router.ts";
import { usualScript } from "./turn.ts";
import { type Behaviour, Workspace } from "./workspace.ts";

/** Answers in the engine's place. `pass` lets the engine handle the request as well, or instead. */
export type Fault = (pass: () => Promise<Response>) => Response | Promise<Response>;

/** Listens on loopback until it is disposed of. Use it with `await using`. */
export function startEngine({ port = 0, ...chosen }: Partial<Behaviour> & { port?: number } = {}) {
  const stop = new AbortController();
  const behaviour: Behaviour = {
    script: usualScript,
    heartbeatMs: 15_000,
    paceMs: 0,
    streamBytes: () => Infinity,
    ...chosen,
  };
  const workspace = new Workspace(behaviour, stop.signal);
  const answer = router(workspace);
  const requests: string[] = [];
  const faults: { route: RegExp; fault: Fault; times: number }[] = [];

  async function handle(request: Request) {
    const { pathname, search } = new URL(request.url);
    const route = `${request.method} ${pathname}${search}`;
    requests.push(route);
    const due = faults.find((entry) => entry.times > 0 && entry.route.test(route));
    if (!due) return await answer(request);
    due.times--;
    return await due.fault(() => answer(request));
  }

  const server = Deno.serve(
    { hostname: "127.0.0.1", port, onListen() {}, signal: stop.signal },
    handle,
  );
  const url = `http://127.0.0.1:${server.addr.port}`;

  /** Reaches the engine with no socket between, so a fault that throws is a lost connection. */
  const directFetch: typeof fetch = async (input, init) => {
    const signal = init?.signal ?? undefined;
    signal?.throwIfAborted();
    const response = await handle(new Request(input, init));
    return new Response(response.body?.pipeThrough(new TransformStream(), { signal }), response);
  };

  /** A request of the test's own, such as `POST /v1/agents`. It meets no fault and is not recorded. */
  function request(route: string, body?: object, { beta = false, headers = {} } = {}) {
    const [method, path] = route.split(" ");
    return answer(
      new Request(url + path, {
        method,
        headers: {
          "x-api-key": API_KEY,
          "content-type": "application/json",
          ...beta && { "orca-beta": "1" },
          ...headers,
        },
        body: body && JSON.stringify(body),
      }),
    );
  }

  return {
    url,
    apiKey: API_KEY,
    accessToken: ACCESS_TOKEN,
    behaviour,
    workspace,
    /** Each as `GET /path?query`. */
    requests,
    fetch: directFetch,
    request,
    /** The JSON reply to a `request` that has to succeed. */
    async api(...args: Parameters<typeof request>) {
      const response = await request(...args);
      const reply = await response.json();
      assert.ok(response.ok, JSON.stringify(reply));
      return reply;
    },
    /** Has the next `times` requests that match `route` meet a fault. */
    inject(route: RegExp, fault: Fault, { times = 1 } = {}) {
      faults.push({ route, fault, times });
    },
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

export type Engine = ReturnType<typeof startEngine>;
