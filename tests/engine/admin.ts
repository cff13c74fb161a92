// The admin listener. It ignores `Idempotency-Key`, and its errors are `{"error": "text"}`.
import { ADMIN_PRICE_ROUTES } from "./admin_prices.ts";
import { PROBES } from "./discovery.ts";
import { ADMIN_GUARDRAIL_ROUTES } from "./guardrails.ts";
import {
  type Call,
  matching,
  omit,
  pageById,
  Refusal,
  refuseIf,
  type Routes,
  type Row,
} from "./http.ts";
import { callRoute, compileRoutes, jsonBodyOf } from "./router.ts";
import { keyStatus, type Workspace } from "./workspace.ts";

export const ADMIN_KEY = "orca_admin_stand-in-admin-key-0123456789abcdef";

const showWorkspace = (row: Row) => omit(row, "updated_at");
const showKey = (row: Row, workspace: Workspace): Row => ({
  ...omit(row, "updated_at", "key"),
  status: keyStatus(row, workspace.time()),
});

function nameIn({ name }: Row): string {
  const trimmed = typeof name === "string" ? name.trim() : "";
  refuseIf(!trimmed || trimmed.length > 200, 400, "name must have 1 to 200 characters");
  return trimmed;
}

/** An archived workspace keeps its name. */
function freeName({ workspace: { workspaces }, body, params }: Call): string {
  const name = nameIn(body);
  const isTaken = workspaces.all().some((row) => row.name === name && row.id !== params.id);
  refuseIf(isTaken, 409, "the name is taken");
  return name;
}

function liveWorkspace({ workspace, params }: Call): Row {
  const row = workspace.workspaces.get(params.id);
  refuseIf(row.archived_at, 409, "the workspace is archived");
  return row;
}

const WORKSPACE_ROUTES: Routes = {
  "GET /me": ({ workspace }) => ({
    type: "organization",
    id: "org_STANDIN",
    name: "Stand-in",
    status: "active",
    created_at: workspace.now(),
  }),
  "GET /workspaces": ({ workspace, query }) =>
    pageById(workspace.workspaces.listed(query).reverse().map(showWorkspace), query),
  "POST /workspaces": (call) =>
    showWorkspace(call.workspace.workspaces.add({ name: freeName(call), archived_at: null })),
  "GET /workspaces/:id": ({ workspace, params }) =>
    showWorkspace(workspace.workspaces.get(params.id)),
  "POST /workspaces/:id": (call) =>
    showWorkspace(call.workspace.workspaces.update(liveWorkspace(call), { name: freeName(call) })),
  "POST /workspaces/:id/archive"({ workspace: { workspaces, apiKeys }, params: { id } }) {
    for (const key of apiKeys.within(id)) apiKeys.update(key, { status: "archived" });
    return showWorkspace(workspaces.archive(workspaces.get(id)));
  },
};

const KEY_ROUTES: Routes = {
  "POST /workspaces/:id/api_keys"(call) {
    const { workspace, body } = call;
    const { expires_at = null } = body;
    const isFuture = Date.parse(expires_at) > workspace.time();
    const key = `orca_${(crypto.randomUUID() + crypto.randomUUID()).replaceAll("-", "").slice(24)}`;
    refuseIf(expires_at !== null && !isFuture, 400, "expires_at must be in the future");
    const row = workspace.apiKeys.add({
      workspace_id: liveWorkspace(call).id,
      name: nameIn(body),
      key,
      partial_key_hint: `...${key.slice(-4)}`,
      status: "active",
      expires_at,
      created_by: { type: "principal", id: "admin-api-key:stand-in" },
    });
    return Response.json({ ...showKey(row, workspace), key }, { status: 201 });
  },
  "GET /api_keys": ({ workspace, query }) =>
    pageById(
      workspace.apiKeys.all().map((row) => showKey(row, workspace))
        .filter(matching(query, "workspace_id", "status")).sort((a, b) => a.id < b.id ? -1 : 1),
      query,
    ),
  "GET /api_keys/:id": ({ workspace, params }) =>
    showKey(workspace.apiKeys.get(params.id), workspace),
  "POST /api_keys/:id"({ workspace, params, body }) {
    const row = workspace.apiKeys.get(params.id);
    const { name = row.name, status = row.status } = body;
    refuseIf(!("name" in body || "status" in body), 400, "name or status is required");
    refuseIf(!["active", "inactive", "archived"].includes(status), 400, "invalid status");
    const isFinal = ["archived", "expired"].includes(keyStatus(row, workspace.time()));
    refuseIf(isFinal, 409, "an archived or expired key cannot change");
    return showKey(workspace.apiKeys.update(row, { name: nameIn({ name }), status }), workspace);
  },
};

const ROUTES = compileRoutes({
  ...WORKSPACE_ROUTES,
  ...KEY_ROUTES,
  ...ADMIN_GUARDRAIL_ROUTES,
  ...ADMIN_PRICE_ROUTES,
});

export function adminRouter(workspace: Workspace) {
  async function answer(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (pathname in PROBES) return Response.json(PROBES[pathname]);
    refuseIf(request.headers.get("x-api-key") !== ADMIN_KEY, 401, "unauthenticated");
    const target = `${request.method} ${/^(?:\/api)?\/v1\/organizations(.*)/.exec(pathname)?.[1]}`;
    const route = ROUTES.find(({ pattern }) => pattern.test(target));
    if (!route) throw new Refusal(404, "not found");
    return await callRoute(route, { workspace, request, target, body: await jsonBodyOf(request) });
  }
  return (request: Request): Promise<Response> =>
    answer(request).catch(({ message, status = 500 }) =>
      Response.json({ error: message }, { status })
    );
}
