// ork's own credentials and private files, which never leave with a folder.
import { join, resolve } from "node:path";
import { OrkError } from "../../base/errors.ts";
import { SHORTEST_SECRET } from "../../base/secrets.ts";
import { userConfigDirectory } from "../../config/directory.ts";
import { configPath } from "../../config/location.ts";
import { readConfig } from "../../config/store.ts";
import { dataDirectoryOfKey, defaultDataDirectory } from "../../local/location.ts";
import type { OwnSecrets } from "../../system/input.ts";
import { stateDirectory } from "../../system/state.ts";
import type { Invocation } from "../invocation.ts";
import { historyPath } from "../prompt/history.ts";
import { activeContextIfReadable } from "./saved_contexts.ts";

/** Read anew on each call, since a login can change them while the MCP server runs. */
export async function ownSecrets(cli: Invocation): Promise<OwnSecrets> {
  const { context, flags, input } = cli;
  const settings = userConfigDirectory(context);
  // ORCA_CONFIG_DIR may be the project's own folder, so only ork's files in it are private.
  const paths = [
    configPath(context),
    historyPath(context),
    settings && join(settings, "ork"),
    defaultDataDirectory(context),
    stateDirectory(context),
  ];
  const values = [
    flags.apiKey,
    flags.accessToken,
    context.env("ORCA_API_KEY"),
    context.env("ORCA_ACCESS_TOKEN"),
  ];
  for (const { credential } of (await readConfig(context).catch(unlessUnusable))?.contexts ?? []) {
    if (credential?.field === "api_key_file") {
      const path = await input.resolve(credential.value);
      const stack = dataDirectoryOfKey(path);
      paths.push(stack ? join(stack, "secrets") : path);
      if ((await Deno.stat(path).catch(() => undefined))?.isFile) {
        values.push(await input.text(path).catch(unlessUnusable));
      }
    } else if (credential?.field !== "token_command") values.push(credential?.value);
  }
  // Connecting sends no request, but it runs the command and conceals the token.
  if ((await activeContextIfReadable(cli))?.credential?.field === "token_command") await cli.api();
  return {
    paths: paths.flatMap((path) => path ? resolve(context.cwd(), path) : []),
    values: [...new Set([...values, ...cli.messages.secrets].map((value) => value?.trim() ?? ""))]
      .filter(isDistinctive),
  };
}

/** If the connection needs the file, it reports the fault. */
function unlessUnusable(error: unknown): undefined {
  if (!(error instanceof OrkError)) throw error;
}

/** A server that checks no key is given a word such as "anything", which source code has too. */
function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST_SECRET && (value.length >= 12 || /[^a-z_-]/.test(value));
}
