// An MCP server, its authorization server and a registry, all behind an injected `fetch`, and a
// user with a browser. Only the callback crosses a socket.
import assert from "node:assert/strict";
import { startOrk } from "../../support/cli.ts";

export const MCP = "https://mcp.example.com/mcp";
export const ISSUER = "https://auth.example.com";
export const REGISTRY = "https://registry.example.org";
export const VAULT = `${REGISTRY}/v1/vaults/vlt_1`;
export const CREDENTIALS = `${VAULT}/credentials`;
export const RESOURCE_METADATA = "https://mcp.example.com/.well-known/oauth-protected-resource";
export const SERVER_METADATA = `${ISSUER}/.well-known/oauth-authorization-server`;

/** The five requests of a flow, in order. */
export const STAGES = {
  probe: `POST ${MCP}`,
  resource: `GET ${RESOURCE_METADATA}/mcp`,
  server: `GET ${SERVER_METADATA}`,
  registration: `POST ${ISSUER}/register`,
  token: `POST ${ISSUER}/token`,
};

export const CREATE = ["agent", "vaults", "credentials", "create", "--vault", "vlt_1"];
export const AUTHORIZE_URL = /^Open this URL to authorize:\n(\S+)\n/m;

export const status = (code, init = {}) => () => new Response(null, { status: code, ...init });
export const challenge = (...headers) =>
  status(401, { headers: headers.map((header) => ["www-authenticate", header]) });

export function serverMetadata(changes = {}, origin = ISSUER) {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: ["none"],
    ...changes,
  };
}

/**
 * `resource`, `server`, `registration` and `token` change fields of those replies. `routes` replaces
 * whole replies with a JSON value or a function; any other route is a 404.
 */
export function fakeNetwork({ resource, server, registration, token, routes } = {}) {
  const replies = {
    [STAGES.probe]: status(401),
    [STAGES.resource]: { resource: MCP, authorization_servers: [ISSUER], ...resource },
    [STAGES.server]: serverMetadata(server),
    [STAGES.registration]: ({ json }) =>
      Response.json({
        client_id: "client-1",
        client_secret: "hidden-client",
        token_endpoint_auth_method: json.token_endpoint_auth_method,
        ...registration,
      }, { status: 201 }),
    [STAGES.token]: {
      access_token: "hidden-access",
      refresh_token: "hidden-refresh",
      token_type: "Bearer",
      ...token,
    },
    [`GET ${VAULT}`]: { id: "vlt_1" },
    [`GET ${CREDENTIALS}`]: { data: [] },
    [`POST ${CREDENTIALS}`]: ({ json }) => Response.json({ id: "vcrd_1", ...json }),
    ...routes,
  };
  const requests = [];
  return {
    requests,
    sent: (route) => requests.find((request) => request.route === route),
    async fetch(url, { method, headers, body, redirect, signal }) {
      signal.throwIfAborted();
      const { origin, pathname } = new URL(url);
      const request = {
        route: `${method} ${origin}${pathname}`,
        headers: new Headers(headers),
        body,
        json: body?.startsWith("{") ? JSON.parse(body) : undefined,
        form: Object.fromEntries(new URLSearchParams(body ?? "")),
        signal,
        redirect,
      };
      requests.push(request);
      const { [request.route]: reply = status(404) } = replies;
      return typeof reply === "function" ? await reply(request) : Response.json(reply);
    },
  };
}

/** Where the authorization server would send the browser. `undefined` leaves a parameter out. */
export function callbackUrl(authorizeUrl, changes = {}) {
  const asked = new URL(authorizeUrl).searchParams;
  const query = Object.entries({ code: "hidden-code", state: asked.get("state"), ...changes })
    .filter(([, value]) => value !== undefined);
  return `${asked.get("redirect_uri")}?${new URLSearchParams(query)}`;
}

export async function visit(url, init = {}) {
  const response = await fetch(url, init);
  return { status: response.status, headers: response.headers, text: await response.text() };
}

/** Runs the command. `callback` changes the callback's query, and `user` replaces the browser. */
export async function authorize(scenario = {}) {
  const { flags = [], url = MCP, callback, options, browser = false } = scenario;
  const { user = (link) => visit(callbackUrl(link, callback)) } = scenario;
  const network = fakeNetwork(scenario);
  const running = startOrk(
    [...CREATE, "--mcp-server-url", url, ...browser ? [] : ["--no-browser"], ...flags],
    {
      server: { url: REGISTRY },
      fetch: network.fetch,
      run: () => Promise.reject(new Deno.errors.NotFound()),
      ...options,
    },
  );
  const link = await running.waitFor(AUTHORIZE_URL).then((match) => match[1], () => undefined);
  const page = link && await user(link, running);
  const stored = () => network.sent(`POST ${CREDENTIALS}`)?.json;
  return {
    ...await running.result,
    ...network,
    link,
    page,
    asked: link && Object.fromEntries(new URL(link).searchParams),
    body: stored(),
    auth: stored()?.auth,
    /** The requests that did not go to the registry. */
    routes: network.requests.map(({ route }) => route).filter((route) => !route.includes(REGISTRY)),
  };
}

export async function accepted(scenario) {
  const result = await authorize(scenario);
  assert.equal(result.code, 0, `${JSON.stringify(scenario)}\n${result.stderr}`);
  assert.equal(result.auth.access_token, scenario?.token?.access_token ?? "hidden-access");
  return result;
}

/** The command fails for this reason, stores nothing and prints no data. */
export async function refused(scenario, reason, code = 1) {
  const result = await authorize(scenario);
  const context = `${JSON.stringify(scenario).slice(0, 300)}\n${result.stderr}`;
  assert.deepEqual([result.code, result.stdout, result.body], [code, "", undefined], context);
  assert.match(result.stderr.slice(result.stderr.indexOf("Error:")), reason, context);
  assert.doesNotMatch(result.stderr, /hidden|unexpected:/, context);
  return result;
}

/** A clock whose deadlines pass only when the test says so. */
export function manualClock(now = 0) {
  const timers = new Set();
  return {
    now: () => now,
    sleep: () => Promise.resolve(),
    after(ms, callback) {
      const timer = { ms, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    /** Ends the pending deadlines of this length, of which there must be one. */
    expire(ms) {
      const due = [...timers].filter((timer) => timer.ms === ms);
      assert.equal(due.length, 1);
      due[0].callback();
    },
  };
}

export function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

export function assertPortFree(redirectUri) {
  Deno.listen({ hostname: "127.0.0.1", port: Number(new URL(redirectUri).port) }).close();
}
