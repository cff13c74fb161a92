// The calls that a start makes to Registry, and where its admin listener is.
import { createApiKey, WORKSPACES } from "../api/admin.ts";
import type { ApiClient } from "../api/client.ts";
import { AGENTS } from "../api/collections.ts";
import { HEALTH_PROBE } from "../api/discovery.ts";
import { hasStatus, HttpError, NetworkError } from "../api/errors.ts";
import { listAll } from "../api/paging.ts";
import { readSecret } from "./secrets.ts";
import type { Stack } from "./stack.ts";
import { adminListener, registryListener } from "./variables.ts";

export async function answersHealthCheck(admin: ApiClient): Promise<boolean> {
  try {
    await admin.text({ ...HEALTH_PROBE, once: true, timeoutMs: 3000 });
    return true;
  } catch (error) {
    if (error instanceof HttpError || error instanceof NetworkError) return false;
    throw error;
  }
}

/** Asks once only: the engine blocks a source after two unknown keys in a minute. */
export async function acceptsKey(registry: ApiClient): Promise<boolean> {
  try {
    const action = "test the workspace API key";
    await registry.json({ path: AGENTS.path(), query: { limit: 1 }, once: true, action });
    return true;
  } catch (error) {
    if (hasStatus(error, 401)) return false;
    throw error;
  }
}

/** The id of the oldest workspace that is not archived, which is the one that bootstrap made. */
export async function firstWorkspace(admin: ApiClient): Promise<string | undefined> {
  const workspaces = await listAll(admin, {
    path: WORKSPACES.path(),
    once: true,
    action: "list the local workspaces",
  });
  const [oldest] = workspaces.map(WORKSPACES.read).filter(({ archived_at }) => !archived_at)
    .sort((a, b) => (a.created_at ?? "").localeCompare(b.created_at ?? ""));
  return oldest?.id;
}

export async function createWorkspaceKey(admin: ApiClient, workspaceId: string): Promise<string> {
  return (await createApiKey(admin, { workspaceId, name: "ork local" })).secret;
}

/** What `ork admin` needs to reach the stack, or `undefined` if it has no admin key. */
export async function savedAdminListener(
  stack: Stack,
): Promise<{ url: string; key: string; registryUrl: string } | undefined> {
  const { context, directory } = stack;
  const key = await readSecret(stack, "admin-api-key");
  if (!key) return undefined;
  // The Go `ork` keeps no record of the ports that it used.
  return {
    key,
    url: await directory.read("admin-url") || adminListener(context).url,
    registryUrl: await directory.read("registry-url") || registryListener(context).url,
  };
}
