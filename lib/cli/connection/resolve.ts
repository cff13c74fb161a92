// Which registry to talk to, and with which credential: flag, then variable, then saved context.
import { isSameRegistry } from "../../api/url.ts";
import type { SavedContext } from "../../config/format.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import type { Connection, Credential, Invocation, Setting } from "../invocation.ts";
import { setting, urlSetting } from "./setting.ts";

/** The variables that beat the current context. */
export const REGISTRY_VARIABLES = ["ORCA_REGISTRY_URL", "ORCA_API_KEY", "ORCA_ACCESS_TOKEN"];
export const ADMIN_VARIABLES = ["ORCA_ADMIN_URL", "ORCA_ADMIN_KEY"];

/** The variables that are hidden from handlers, hooks and checks. A URL can hold a password too. */
export const CONNECTION_VARIABLES = [...REGISTRY_VARIABLES, ...ADMIN_VARIABLES];

export interface ConnectionSettings {
  url: Setting | undefined;
  credential: Credential | undefined;
  /** The context in force, if the config file had to be read and has one. */
  saved: SavedContext | undefined;
}

/** Throws when the URL is missing, or the credential is missing or ambiguous and is needed. */
export async function resolveConnection(
  cli: Invocation,
  { anonymous }: { anonymous: boolean },
): Promise<Connection> {
  const settings = await resolveSettings(cli, { anonymous });
  const { url, credential } = settings;
  if (!url) throw missingUrl();
  if (!credential && !anonymous) throw missingCredential(settings);
  return { url, credential };
}

/** The config file is read only for what flags and variables leave open, so CI needs none. */
export async function resolveSettings(
  cli: Invocation,
  { anonymous = false } = {},
): Promise<ConnectionSettings> {
  const givenUrl = urlSetting(cli);
  const byFlag = Boolean(cli.flags.context?.trim());
  const givenCredential = (): Credential | undefined => anonymous ? undefined : credentialOf(cli);
  if (!byFlag && givenUrl && (anonymous || givenCredential())) {
    return { url: givenUrl, credential: givenCredential(), saved: undefined };
  }

  const saved = await (await import("./saved_contexts.ts")).activeContext(cli);
  if (!saved) return { url: givenUrl, credential: givenCredential(), saved };
  const source = sourceOf(saved);
  const url = urlInUse(cli, saved);
  const own = !anonymous && saved.credential && isSameRegistry(url.value, saved.url)
    ? { ...saved.credential, source }
    : undefined;
  if (!byFlag || cli.flags.apiKey?.trim() || cli.flags.accessToken?.trim()) {
    return { url, credential: givenCredential() ?? own, saved };
  }
  // A key that was exported beside another engine's URL is meant for that engine.
  const exportedForAnother = givenUrl && !isSameRegistry(givenUrl.value, url.value);
  return { url, credential: own ?? (exportedForAnother ? undefined : givenCredential()), saved };
}

function urlInUse(cli: Invocation, saved: SavedContext): Setting {
  const given = urlSetting(cli);
  const givenWins = given && (!cli.flags.context?.trim() || given.source === "--registry-url");
  return givenWins ? given : { value: saved.url, source: sourceOf(saved) };
}

export function sourceOf({ name }: SavedContext): string {
  return `context ${quote(name)}`;
}

/**
 * The name or id of the environment for a run that names none: `ORCA_ENVIRONMENT`, else the default
 * of the context in force, if that context is for the engine in use.
 */
export async function defaultEnvironment(cli: Invocation): Promise<Setting | undefined> {
  const exported = cli.context.env("ORCA_ENVIRONMENT")?.trim();
  if (exported) return { value: exported, source: "ORCA_ENVIRONMENT" };
  const saved = await contextInUse(cli);
  return saved?.environment ? { value: saved.environment, source: sourceOf(saved) } : undefined;
}

/** The context in force, unless a flag or variable points at another engine. */
export async function contextInUse(cli: Invocation): Promise<SavedContext | undefined> {
  const saved = await (await import("./saved_contexts.ts")).activeContextIfReadable(cli);
  return saved && isSameRegistry(urlInUse(cli, saved).value, saved.url) ? saved : undefined;
}

function credentialOf(cli: Invocation): Credential | undefined {
  const { apiKey, accessToken } = cli.flags;
  const key = setting(cli, { flag: "--api-key", given: apiKey }, "ORCA_API_KEY");
  const token = setting(cli, { flag: "--access-token", given: accessToken }, "ORCA_ACCESS_TOKEN");
  if (key && (!token || apiKey !== undefined)) return { ...key, field: "api_key" };
  if (token && (!key || accessToken !== undefined)) return { ...token, field: "access_token" };
  if (!key) return undefined;
  throw new UsageError("both ORCA_API_KEY and ORCA_ACCESS_TOKEN are set", {
    hints: [
      "--access-token and --api-key cannot be used together, and nor can their variables.",
      "Unset one, or choose with one of the flags.",
    ],
  });
}

function missingUrl(): OrkError {
  return new UsageError("no registry URL: --registry-url is required, or ORCA_REGISTRY_URL", {
    hints: ["`ork login --registry-url URL` saves one, and `ork local start` runs an engine here."],
  });
}

export function missingCredential({ url, saved }: ConnectionSettings): OrkError {
  const elsewhere = url && saved?.credential && !isSameRegistry(url.value, saved.url);
  return new OrkError("no credential: one of --access-token or --api-key is required", {
    kind: "auth",
    hints: [
      ...elsewhere
        ? [`Context ${quote(saved.name)} has one, but not for the URL in ${url.source}.`]
        : [],
      "ORCA_API_KEY or ORCA_ACCESS_TOKEN works too, and `ork login` saves one.",
    ],
  });
}

/** Says so when exported variables will be used in place of the context that was just chosen. */
export async function warnOfOverrides(
  { context, messages }: Invocation,
  name: string,
): Promise<void> {
  const exported = [...CONNECTION_VARIABLES, "ORCA_CONTEXT"]
    .filter((variable) => context.env(variable))
    .filter((variable) => variable !== "ORCA_CONTEXT" || context.env(variable) !== name);
  for (const variable of exported) {
    await messages.warn(`${variable} is set, and takes precedence over context ${quote(name)}`);
  }
}
