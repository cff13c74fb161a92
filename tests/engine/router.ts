// From a request to its route: authentication, body checks and idempotency.
import { AGENT_ROUTES } from "./agents.ts";
import { DISCOVERY_ROUTES, PROBES } from "./discovery.ts";
import { ENVIRONMENT_ROUTES } from "./environments.ts";
import { EVENT_ROUTES } from "./events.ts";
import { FILE_ROUTES } from "./files.ts";
import { GUARDRAIL_ROUTES } from "./guardrails.ts";
import { Refusal, refuseIf, type Routes, type Row } from "./http.ts";
import { MEMORY_ROUTES } from "./memory.ts";
import { RESOURCE_ROUTES } from "./session_resources.ts";
import { SESSION_ROUTES } from "./sessions.ts";
import { SKILL_ROUTES } from "./skills.ts";
import { THREAD_ROUTES } from "./threads.ts";
import { TRIGGER_ROUTES } from "./triggers.ts";
import { VAULT_ROUTES } from "./vaults.ts";
import { keyStatus, type Workspace } from "./workspace.ts";

export const API_KEY = "stand-in-api-key";
export const ACCESS_TOKEN = "stand-in-access-token";

export function compileRoutes(routes: Routes) {
  return Object.entries(routes).map(([template, handle]) => ({
    template,
    pattern: new RegExp(`^${template.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
    handle,
  }));
}

const ROUTES = compileRoutes({
  ...DISCOVERY_ROUTES,
  ...AGENT_ROUTES,
  ...ENVIRONMENT_ROUTES,
  ...SESSION_ROUTES,
  ...EVENT_ROUTES,
  ...THREAD_ROUTES,
  ...RESOURCE_ROUTES,
  ...VAULT_ROUTES,
  ...MEMORY_ROUTES,
  ...FILE_ROUTES,
  ...SKILL_ROUTES,
  ...TRIGGER_ROUTES,
  ...GUARDRAIL_ROUTES,
});

function isAuthenticated({ apiKeys, time }: Workspace, headers: Headers) {
  const key = headers.get("x-api-key");
  return key !== null
    ? key === API_KEY ||
      apiKeys.all().some((row) => row.key === key && keyStatus(row, time()) === "active")
    : headers.get("authorization") === `Bearer ${ACCESS_TOKEN}`;
}

export async function jsonBodyOf(request: Request): Promise<Row> {
  if (!request.headers.get("content-type")?.startsWith("application/json")) return {};
  const bytes = await request.bytes();
  refuseIf(bytes.length > 2 ** 20, 413, "the body is too large");
  try {
    return JSON.parse(new TextDecoder().decode(bytes) || "{}") ?? {};
  } catch {
    throw new Refusal(400, "the body is not JSON");
  }
}

export async function callRoute(
  route: typeof ROUTES[number],
  { workspace, request, target, body }: {
    workspace: Workspace;
    request: Request;
    target: string;
    body: Row;
  },
): Promise<Response> {
  const { headers } = request;
  const captured = Object.entries(route.pattern.exec(target)!.groups ?? {});
  const result = await route.handle({
    workspace,
    params: Object.fromEntries(captured.map(([name, id]) => [name, decodeURIComponent(id)])),
    query: new URL(request.url).searchParams,
    headers,
    beta: Boolean(headers.get("orca-beta")),
    body,
    form: () => request.formData(),
  });
  return result instanceof Response ? result : Response.json(result);
}

export function router(workspace: Workspace) {
  const replays = new Map<string, { sent: string; status: number; reply: string }>();
  let requestCount = 0;

  async function answer(request: Request): Promise<Response> {
    const { method, headers } = request;
    const { pathname, searchParams: query } = new URL(request.url);
    if (pathname in PROBES) return Response.json(PROBES[pathname]);
    refuseIf(!isAuthenticated(workspace, headers), 401, "unauthenticated");
    const target = `${method} ${pathname.replace(/^\/api\/v1\//, "/v1/")}`;
    const route = ROUTES.find(({ pattern }) => pattern.test(target));
    if (!route) throw new Refusal(404, "not found");
    const body = await jsonBodyOf(request);
    for (const name of ["workspace_id", "workspaceId"]) {
      refuseIf(query.has(name) || body[name] !== undefined, 400, `${name} is not accepted`);
    }

    // As on the engine, the ids in the path are not part of the key.
    const given = method !== "GET" && headers.get("idempotency-key");
    const key = given && `${route.template} ${given}`;
    const sent = JSON.stringify(body);
    const replay = key && replays.get(key);
    if (replay) {
      refuseIf(replay.sent !== sent, 409, "idempotency-key reused with different body");
      return new Response(replay.reply || null, { status: replay.status });
    }
    const response = await callRoute(route, { workspace, request, target, body });
    // There is no lock: a retry that arrives before this point acts again.
    if (key && response.ok && workspace.behaviour.honoursKeys) {
      replays.set(key, { sent, status: response.status, reply: await response.clone().text() });
    }
    return response;
  }

  return (request: Request): Promise<Response> =>
    answer(request).catch((error) =>
      (error instanceof Refusal ? error : new Refusal(500, `stand-in fault: ${error.stack}`))
        .response(`req-${++requestCount}`)
    );
}
