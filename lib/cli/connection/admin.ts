// Which admin listener to talk to, and with which key: variable, saved context, then local stack.
import { isSameRegistry, parseRegistryUrl } from "../../api/url.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import type { SavedContext } from "../../config/format.ts";
import type { Connection, Invocation, Setting } from "../invocation.ts";
import { openStack } from "./local_stack.ts";
import { contextInUse, sourceOf } from "./resolve.ts";
import { activeContext } from "./saved_contexts.ts";
import { urlSetting } from "./setting.ts";

export interface AdminConnection extends Connection {
  /** The address of the same engine's workspace API, if it is known. */
  registryUrl: string | undefined;
}

function variableSetting({ context }: Invocation, name: string): Setting | undefined {
  const value = context.env(name)?.trim();
  return value ? { value, source: name } : undefined;
}

export async function resolveAdminConnection(cli: Invocation): Promise<AdminConnection> {
  refuseWorkspaceCredential(cli);
  const givenUrl = variableSetting(cli, "ORCA_ADMIN_URL");
  const givenKey = variableSetting(cli, "ORCA_ADMIN_KEY");
  const byFlag = Boolean(cli.flags.context?.trim());
  const needsSaved = byFlag || !givenUrl || !givenKey;
  // `contextInUse` passes over a broken config file and a mistyped name, which this reports.
  if (needsSaved) await activeContext(cli);
  const context = await contextInUse(cli);
  const own = savedListener(context) ??
    (needsSaved ? await localListener(cli, context) : undefined);
  if (own && byFlag) return own;

  const url = givenUrl ?? own?.url;
  if (!url) throw missingUrl(context);
  const isOwn = own !== undefined && isSameRegistry(url.value, own.url.value);
  // A saved key goes only to the address that it was saved with.
  const credential = givenKey
    ? { ...givenKey, field: "api_key" as const }
    : isOwn
    ? own.credential
    : undefined;
  if (!credential) throw missingKey(url);
  const inUse = context?.url ?? urlSetting(cli)?.value;
  checkAdminUrl(url, inUse);
  // A context that has another admin listener is for another engine.
  const isForeign = context !== undefined && own !== undefined && !isOwn;
  return { url, credential, registryUrl: isOwn ? own.registryUrl : isForeign ? undefined : inUse };
}

export function refuseWorkspaceCredential({ flags: { apiKey, accessToken } }: Invocation): void {
  if (!apiKey && !accessToken) return;
  throw new UsageError(`${apiKey ? "--api-key" : "--access-token"} is not for the admin API`, {
    hints: ["The admin key comes from ORCA_ADMIN_KEY, or from `ork admin login`."],
  });
}

export function checkAdminUrl(url: Setting, registryUrl: string | undefined): void {
  parseRegistryUrl(url.value, "admin URL");
  if (registryUrl === undefined || !isSameRegistry(url.value, registryUrl)) return;
  throw new UsageError(`the admin URL from ${url.source} is the address of the workspace API`, {
    hints: ["The admin API has a listener of its own, by default on port 8082."],
  });
}

function savedListener(context: SavedContext | undefined): AdminConnection | undefined {
  if (!context?.admin) return undefined;
  const source = sourceOf(context);
  return {
    url: { value: context.admin.url, source },
    credential: { field: "api_key", value: context.admin.key, source },
    registryUrl: context.url,
  };
}

/** The listener of an `ork local` stack, unless another engine is in use. */
async function localListener(
  cli: Invocation,
  context: SavedContext | undefined,
): Promise<AdminConnection | undefined> {
  const inUse = context?.url ?? urlSetting(cli)?.value;
  if (inUse !== undefined && !inUse.startsWith("http://127.0.0.1:")) return undefined;
  const { dataDirectoryOfKey } = await import("../../local/location.ts");
  const { field, value = "" } = context?.credential ?? {};
  const stack = await openStack(
    cli,
    field === "api_key_file" ? dataDirectoryOfKey(value) : undefined,
  );
  const listener = await (await import("../../local/admin.ts")).savedAdminListener(stack);
  if (!listener || !isSameRegistry(inUse ?? listener.registryUrl, listener.registryUrl)) {
    return undefined;
  }
  const source = `the local stack in ${stack.directory.path}`;
  return {
    url: { value: listener.url, source },
    credential: { field: "api_key", value: listener.key, source },
    registryUrl: listener.registryUrl,
  };
}

function missingUrl(context: SavedContext | undefined): OrkError {
  const saved = context
    ? `context ${quote(context.name)} has none`
    : "none is saved for this engine";
  return new UsageError(`no admin URL: ORCA_ADMIN_URL is not set, and ${saved}`, {
    hints: ["`ork admin login --admin-url URL` saves one, with its key."],
  });
}

function missingKey({ source }: Setting): OrkError {
  return new OrkError(`no admin key for the URL in ${source}: ORCA_ADMIN_KEY is not set`, {
    kind: "auth",
    hints: ["`ork admin login` saves one."],
  });
}
