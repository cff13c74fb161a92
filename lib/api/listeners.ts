// The engine has two listeners, each with its own routes and its own kind of key.
import { UsageError } from "../base/errors.ts";

export function isAdminRoute(path: string): boolean {
  return /^(\/api)?\/v1\/(organizations|platform)\//.test(path);
}

/** Throws before a key that was put in the wrong place can be sent to the other listener. */
export function refuseMisdirectedKey(key: string | undefined, path: string): void {
  if (!key?.startsWith("orca_")) return;
  const isAdminKey = /^orca_(admin|platform)_/.test(key);
  if (isAdminKey === isAdminRoute(path)) return;
  throw isAdminKey
    ? new UsageError("the API key is an admin key, so it was not sent to the workspace API", {
      hints: ["It belongs in ORCA_ADMIN_KEY. `ork admin keys create` makes a workspace key."],
    })
    : new UsageError("the key is a workspace key, so it was not sent to the admin API", {
      hints: ["An admin key starts with orca_admin_."],
    });
}
