// The organization's resources, which only the admin listener serves.
import { OrkError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { ApiClient } from "./client.ts";
import {
  type Collection,
  GUARDRAILS,
  itemPath,
  MODEL_PRICES,
  type NamedCollection,
} from "./collections.ts";
import {
  type ApiKey,
  readApiKey,
  readOrganization,
  readWorkspace,
  type Workspace,
} from "./resources/admin.ts";
import type { Guardrail } from "./resources/guardrail.ts";
import type { ModelPrice } from "./resources/model_price.ts";

const ADMIN = { listener: "admin", pagedById: true, largestPage: 1000 } as const;

export const WORKSPACES: NamedCollection<Workspace> = {
  ...ADMIN,
  noun: "workspace",
  plural: "workspaces",
  read: readWorkspace,
  path: () => "/v1/organizations/workspaces",
  archivable: true,
  naming: { field: "name", idPrefixes: ["wrkspc_"] },
};

export const API_KEYS: NamedCollection<ApiKey> = {
  ...ADMIN,
  noun: "key",
  plural: "keys",
  read: readApiKey,
  path: () => "/v1/organizations/api_keys",
  naming: { field: "name", idPrefixes: ["apikey_"] },
};

export const ORGANIZATION_GUARDRAILS: NamedCollection<Guardrail> = {
  ...GUARDRAILS,
  ...ADMIN,
  path: () => "/v1/organizations/guardrails",
  archivable: false,
  updateMethod: "PATCH",
};

/** The list has the rows of every source. An item's path leads only to the organization's own. */
export const ORGANIZATION_PRICES: Collection<ModelPrice> = {
  ...MODEL_PRICES,
  ...ADMIN,
  path: () => "/v1/organizations/modelprices",
  updateMethod: "PATCH",
};

/** The name of the organization. Any admin key may ask, so this also proves the key. */
export async function organizationName(admin: ApiClient): Promise<string> {
  const [path, action] = ["/v1/organizations/me", "check the admin key"];
  const { id, name = id } = readOrganization(await admin.json({ path, action }));
  if (name) return name;
  throw new OrkError(`cannot ${action}: ${admin.baseUrl}${path} gave no organization`);
}

/** The client never resends this, because each attempt that arrives makes another key. */
export async function createApiKey(
  admin: ApiClient,
  { workspaceId, name, expiresAt }: {
    workspaceId: string;
    name: string;
    expiresAt?: Date | undefined;
  },
): Promise<{ secret: string; reply: Json }> {
  const action = "create the workspace API key";
  const reply = await admin.json({
    method: "POST",
    path: `${itemPath(WORKSPACES, workspaceId)}/api_keys`,
    json: { name, expires_at: expiresAt?.toISOString() },
    action,
  });
  const { key } = readApiKey(reply);
  if (!key) throw new OrkError(`cannot ${action}: the reply holds no key`);
  return { secret: key, reply };
}
