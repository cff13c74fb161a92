// Which registry to talk to, and with which credential.
import { OrkError, UsageError } from "../errors.ts";
import type { Context } from "./context.ts";
import type { GlobalFlags } from "./global_options.ts";

/** A value and, for messages, where it came from. */
export interface Setting {
  value: string;
  source: string;
}

export interface Credential extends Setting {
  type: "api-key" | "access-token";
}

export interface Connection {
  url: Setting;
  credential: Credential | undefined;
}

/** Throws when the URL is missing, or the credential is missing or ambiguous and is needed. */
export function resolveConnection(
  context: Context,
  flags: GlobalFlags,
  { anonymous }: { anonymous: boolean },
): Promise<Connection> {
  const url = setting(context, "--registry-url", flags.registryUrl, "ORCA_REGISTRY_URL");
  if (!url) {
    throw new UsageError("no registry URL: pass --registry-url or set ORCA_REGISTRY_URL");
  }
  return Promise.resolve({ url, credential: anonymous ? undefined : credentialOf(context, flags) });
}

// A flag replaces its variable even when it is empty, which is how a script cancels one.
function setting(
  context: Context,
  flag: string,
  given: string | undefined,
  variable: string,
): Setting | undefined {
  const value = (given ?? context.env(variable))?.trim();
  return value ? { value, source: given === undefined ? variable : flag } : undefined;
}

function credentialOf(context: Context, flags: GlobalFlags): Credential {
  const key = setting(context, "--api-key", flags.apiKey, "ORCA_API_KEY");
  const token = setting(context, "--access-token", flags.accessToken, "ORCA_ACCESS_TOKEN");
  if (key && (!token || flags.apiKey !== undefined)) return { ...key, type: "api-key" };
  if (token && (!key || flags.accessToken !== undefined)) return { ...token, type: "access-token" };
  if (key) {
    throw new UsageError("both ORCA_API_KEY and ORCA_ACCESS_TOKEN are set", {
      hints: ["Unset one, or choose with --api-key or --access-token."],
    });
  }
  throw new OrkError("no credential: pass --api-key or --access-token", {
    kind: "auth",
    hints: ["ORCA_API_KEY or ORCA_ACCESS_TOKEN works too."],
  });
}

/** The headers that carry a credential, and any basic authentication written in the URL. */
export function authHeaders(
  credential: Credential | undefined,
  userInfo: string | undefined,
): Record<string, string> {
  const basic = userInfo ? { authorization: `Basic ${btoa(unescape(userInfo))}` } : {};
  if (!credential) return basic;
  // The runtime's own complaint would quote the secret.
  if (/[^\x20-\x7e]/.test(credential.value)) {
    throw new UsageError(
      `the credential from ${credential.source} holds a line break or another character that ` +
        "cannot go in a header",
    );
  }
  return credential.type === "api-key"
    ? { ...basic, "x-api-key": credential.value }
    : { authorization: `Bearer ${credential.value}` };
}
