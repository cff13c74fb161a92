// Saved contexts as commands meet them: choosing one, and showing one without its secret.
import { isSameRegistry, withoutUserInfo } from "../../api/url.ts";
import type { Config, SavedContext, SavedCredential } from "../../config/format.ts";
import { exposedConfigPath, readConfig, updateConfig } from "../../config/store.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import type { Invocation } from "../invocation.ts";
import { contextSetting } from "./setting.ts";
import type { Candidate } from "../parse/option.ts";

export const DEFAULT_CONTEXT = "default";

/** Reads the config file, with a warning if other users can read it too. */
export async function loadConfig(cli: Invocation): Promise<Config> {
  const config = await readConfig(cli.context);
  const exposed = await exposedConfigPath(cli.context);
  if (exposed) await cli.messages.warn(`other users can read ${exposed}; run chmod 600 on it`);
  return config;
}

export function changeConfig<T>(cli: Invocation, change: (config: Config) => T): Promise<T> {
  return updateConfig(cli.context, change, cli.messages);
}

export async function activeContext(cli: Invocation): Promise<SavedContext | undefined> {
  return activeIn(cli, await loadConfig(cli));
}

/** For a setting that is optional. If the connection needs the file, that reports its faults. */
export async function activeContextIfReadable(cli: Invocation): Promise<SavedContext | undefined> {
  try {
    return activeIn(cli, await readConfig(cli.context));
  } catch (error) {
    if (!(error instanceof OrkError) || cli.signal.aborted) throw error;
  }
}

/** The context that a flag or variable names, else the current one, else `default`. */
export function activeIn(cli: Invocation, config: Config): SavedContext | undefined {
  const chosen = contextSetting(cli);
  if (chosen) return requireContext(config, chosen.value, chosen.source);
  return config.currentName === undefined
    ? config.get(DEFAULT_CONTEXT)
    : requireContext(config, config.currentName, "the config file");
}

export function requireContext(config: Config, name: string, source?: string): SavedContext {
  const saved = config.get(name);
  if (saved) return saved;
  const near = nearMatches(name, config.contexts.map((other) => other.name));
  throw new UsageError(
    `there is no context ${quote(name)}${source ? `, named in ${source}` : ""}`,
    {
      hints: [
        ...didYouMean(near.map(quote)),
        "`ork context list` shows the saved ones, and `ork login` adds one.",
      ],
    },
  );
}

/** The context of this name, if any. It is an error if that context is for another address. */
export function contextAt(
  config: Config,
  { name, url }: { name: string; url: string },
): SavedContext | undefined {
  const saved = config.get(name);
  if (!saved || isSameRegistry(saved.url, url)) return saved;
  throw new UsageError(
    `context ${quote(name)} is for ${withoutUserInfo(saved.url)}, not ${withoutUserInfo(url)}`,
    { hints: ["Choose another name, or delete that context first."] },
  );
}

/** The name of the context that has this URL, or a free name for a new one. */
export function nameFor(config: Config, url: string): string {
  // The context of `ork local` has to keep pointing at its key file.
  const same = config.contexts.filter((saved) =>
    isSameRegistry(saved.url, url) && saved.credential?.field !== "api_key_file"
  );
  const known = same.find(({ name }) => name === config.currentName) ?? same[0];
  if (known) return known.name;
  if (!config.get(DEFAULT_CONTEXT)) return DEFAULT_CONTEXT;
  const host = new URL(url).host.replace(/^\W+|\]/g, "");
  let name = host;
  for (let count = 2; config.get(name); count++) name = `${host}-${count}`;
  return name;
}

export async function contextCandidates({ context }: Invocation): Promise<Candidate[]> {
  return (await readConfig(context)).contexts
    .map(({ name, url }) => ({ value: name, description: withoutUserInfo(url) }));
}

const SHORTEST_RECOGNISABLE = 13;

/** Enough of a credential to recognise it by, and too little to use it. */
export function masked({ field, value }: SavedCredential): string {
  if (field === "api_key_file") return value;
  // Its arguments may be secret, and so may a variable that is set in front of it.
  if (field === "token_command") return `${/^[\w./-]+(?=\s|$)/.exec(value)?.[0] ?? "****"} ...`;
  if (value.length < SHORTEST_RECOGNISABLE) return "****";
  const prefix = /^[a-z]{1,5}[_-](?=.{12})/i.exec(value)?.[0] ?? "";
  return `${prefix}****${value.slice(-4)}`;
}

export function describeCredential(credential: SavedCredential): string {
  return `${credential.field.replaceAll("_", " ").replace("api", "API")} ${masked(credential)}`;
}
