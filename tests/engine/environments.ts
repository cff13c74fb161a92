import * as z from "zod";
import {
  METADATA,
  METADATA_PATCH,
  omit,
  parse,
  patched,
  refuseIf,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import { usualRoutes, type Workspace } from "./workspace.ts";

const MANAGERS = ["apt", "cargo", "gem", "go", "npm", "pip"];
const names = z.array(text()).nullish();

const CREATE = z.object({
  name: text(200),
  description: z.string().max(1024).nullish(),
  metadata: METADATA.optional(),
  scope: z.enum(["organization", "account"]).nullish(),
  config: z.object({
    type: z.enum(["cloud", "self_hosted"]).optional(),
    networking: z.object({
      type: z.enum(["unrestricted", "limited"]),
      allowed_hosts: names,
      allow_mcp_servers: z.boolean().nullish(),
      allow_package_managers: z.boolean().nullish(),
    }).nullish(),
    packages: z.object(Object.fromEntries(MANAGERS.map((name) => [name, names]))).nullish(),
  }).nullish(),
});
const UPDATE = CREATE.partial().extend({ metadata: METADATA_PATCH.optional() });

function configAfter(old: Row, given: Row | null = {}): Row {
  if (given === null) return configAfter({});
  refuseIf(given.networking && given.type !== "cloud", 400, 'networking needs config.type "cloud"');
  const { type = "cloud", networking, packages } = { ...old, ...given };
  if (type === "self_hosted") {
    refuseIf(given.packages, 400, "a self_hosted environment takes no packages");
    return { type };
  }
  const limits = { ...old.networking, ...networking };
  return {
    type,
    networking: networking?.type !== "limited" ? { type: "unrestricted" } : {
      type: "limited",
      allowed_hosts: limits.allowed_hosts ?? [],
      allow_mcp_servers: limits.allow_mcp_servers ?? false,
      allow_package_managers: limits.allow_package_managers ?? false,
    },
    packages: {
      type: "packages",
      ...Object.fromEntries(MANAGERS.map((name) => [name, packages?.[name] ?? []])),
    },
  };
}

function revised({ environments }: Workspace, old: Row, given: Row): Row {
  const { name, description, scope } = { ...old, ...given };
  const taken = environments.all().some((other) => other.name === name && other !== old);
  refuseIf(taken, 409, "an environment with this name already exists");
  const config = configAfter(old.config ?? {}, given.config);
  refuseIf(given.scope && config.type === "cloud", 400, "scope is only for self_hosted");
  return {
    name,
    description: description ?? "",
    metadata: patched(old.metadata, given.metadata),
    config,
    scope: config.type === "cloud" ? undefined : scope ?? undefined,
  };
}

export const ENVIRONMENT_ROUTES: Routes = {
  ...usualRoutes("/v1/environments", ({ environments }) => environments, {
    beforeDelete({ id }, { sessions }) {
      refuseIf(sessions.all().some((session) => session.environment_id === id), 409, "in use");
    },
  }),
  "POST /v1/environments": ({ workspace, body }) =>
    workspace.environments.add({
      ...revised(workspace, {}, parse(CREATE, body)),
      archived_at: null,
    }),
  "POST /v1/environments/:id"({ workspace, params, body }) {
    const old = workspace.environments.get(params.id, { live: true });
    const given = parse(UPDATE, body);
    const next = revised(workspace, old, given);
    const blanked = Object.keys(given.metadata ?? {}).filter((key) => given.metadata[key] === "");
    return workspace.environments.update(old, {
      ...next,
      metadata: omit(next.metadata, ...blanked),
    });
  },
  "GET /v1/environments/:id/work_stats"({ workspace, params }) {
    const { config } = workspace.environments.get(params.id);
    return { depth: 0, in_flight: 0, worker_connected: config.type === "self_hosted" };
  },
};
