// A stand-in for Orca Agent Engine, for tests and the demo. See docs/stand-in-engine.md.
import assert from "node:assert/strict";
import { abortable } from "../../lib/system/clock.ts";
import { ADMIN_KEY, adminRouter } from "./admin.ts";
import { type Behaviour, USUAL_BEHAVIOUR } from "./behaviour.ts";
import { restartHarness } from "./harness.ts";
import { type Fault, Network } from "./network.ts";
import { ACCESS_TOKEN, API_KEY, router } from "./router.ts";
import { fireTrigger } from "./triggers.ts";
import { Workspace } from "./workspace.ts";

export type { Behaviour, Fault };

/** Listens on loopback until it is disposed of. Use it with `await using`. */
export function startEngine({ port = 0, ...chosen }: Partial<Behaviour> & { port?: number } = {}) {
  const stop = new AbortController();
  const behaviour: Behaviour = { ...USUAL_BEHAVIOUR, ...chosen };
  const workspace = new Workspace(behaviour, stop.signal);
  const answer = router(workspace);
  const network = new Network(workspace, answer);

  const servers: Deno.HttpServer[] = [];
  function listen(on: Network, port: number) {
    const server = Deno.serve(
      { hostname: "127.0.0.1", port, onListen() {}, signal: stop.signal },
      (request) => on.handle(request),
    );
    servers.push(server);
    return `http://127.0.0.1:${server.addr.port}`;
  }
  const url = listen(network, port);

  /** Reaches the engine with no socket between, so a fault that throws is a lost connection. */
  const directFetch: typeof fetch = async (input, init) => {
    const signal = init?.signal ?? undefined;
    signal?.throwIfAborted();
    const reply = network.handle(new Request(input, init));
    const response = await abortable(reply, signal).catch((error) => {
      // The engine still acts on a request whose sender has left.
      reply.then(({ body }) => body?.cancel()).catch(() => {});
      throw error;
    });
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
    ).then((response) => network.dated(response));
  }

  return {
    url,
    apiKey: API_KEY,
    accessToken: ACCESS_TOKEN,
    behaviour,
    workspace,
    /** Each as `GET /path?query`. */
    requests: network.requests,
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
    inject: network.inject,
    /** Starts the admin listener, for an organization with the one workspace `default`. */
    serveAdmin() {
      const admin = new Network(workspace, adminRouter(workspace));
      workspace.workspaces.add({ name: "default", archived_at: null });
      return {
        url: listen(admin, 0),
        key: ADMIN_KEY,
        requests: admin.requests,
        inject: admin.inject,
      };
    },
    /** Every turn under way is forgotten, with the calls that it waits on. Nothing is logged. */
    restartHarness: () => restartHarness(workspace),
    /** Fires an active trigger now. Returns the new session's id, if one could be created. */
    fireTrigger: (id: string) => fireTrigger(workspace, id),
    async [Symbol.asyncDispose]() {
      stop.abort();
      await Promise.all(servers.map(({ finished }) => finished));
    },
  };
}

export type Engine = ReturnType<typeof startEngine>;
