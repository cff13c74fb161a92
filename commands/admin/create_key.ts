import { API_KEYS, createApiKey, WORKSPACES } from "../../lib/api/admin.ts";
import { itemPath } from "../../lib/api/collections.ts";
import { checkCredential } from "../../lib/api/credential_check.ts";
import { hasStatus, HttpError } from "../../lib/api/errors.ts";
import { parseRegistryUrl, withoutUserInfo } from "../../lib/api/url.ts";
import { OrkError, quote, reasonOf, UsageError } from "../../lib/base/errors.ts";
import { asObject, type Json } from "../../lib/base/json.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import { resolveAdminConnection } from "../../lib/cli/connection/admin.ts";
import { changeConfig, contextAt } from "../../lib/cli/connection/saved_contexts.ts";
import type { OutputFlags } from "../../lib/cli/output/formats.ts";
import { yesOption } from "../../lib/cli/parse/global_options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { ageOption } from "../../lib/cli/parse/times.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { requireText } from "../../lib/cli/parse/values.ts";
import { referenceOption } from "../../lib/cli/resource/reference_flags.ts";
import { checkContextName } from "../../lib/config/format.ts";
import { readConfig } from "../../lib/config/store.ts";

/** RFC 3339 has four digits for the year. */
const LATEST_EXPIRY = Date.UTC(9999, 0);

const MAY_EXIST = "the key may have been created; look for it with `ork admin keys list`, " +
  "and archive it before you try again";

/** The shape of the engine's reply. */
const SAMPLE_KEY = {
  type: "api_key",
  id: "apikey_sample",
  name: "sample",
  workspace_id: "wrkspc_sample",
  key: "orca_secret",
  partial_key_hint: "...cret",
  status: "active",
  created_at: "2026-01-01T00:00:00Z",
  expires_at: "2026-04-01T00:00:00Z",
  created_by: { type: "principal", id: "admin" },
};

interface Destination {
  name: string;
  url: string;
}

export default function createKey(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Create a key, and show its secret this once",
    details: "A key has full access to its workspace. With --save-context the secret is saved " +
      "and not shown. Replacing a context's credential asks first, or needs --yes.",
    examples: [
      "ork admin keys create --workspace support --name ci --expires 90d --query key",
      "ork admin keys create --workspace support --name laptop --save-context support",
    ],
    // `-o id` and `-o table` would lose the secret.
    prints: ["text", "json", "yaml"],
  })
    .addOption(
      referenceOption("--workspace <workspace>", { what: "Its workspace", collection: WORKSPACES })
        .makeOptionMandatory(),
    )
    .requiredOption("--name <name>", "Name of the key")
    .addOption(ageOption("--expires <duration>", "How long it lasts, such as 90d; else for ever"))
    .option("--save-context <name>", "Save it as this context's credential")
    .addOption(yesOption())
    .action(async ({ workspace, expires, saveContext, ...flags }) => {
      const name = requireText("--name", flags.name);
      if (expires === 0 || cli.context.clock.now() + (expires ?? 0) > LATEST_EXPIRY) {
        throw new UsageError("--expires must be more than 0, and end before the year 9999");
      }
      if (saveContext === undefined) await checkQuery(flags as OutputFlags);
      const destination = saveContext === undefined
        ? undefined
        : await confirmDestination(cli, checkContextName(saveContext));
      const workspaceId = await cli.names.idOf(WORKSPACES, workspace);
      const admin = await cli.adminApi();
      const expiresAt = expires === undefined ? undefined : new Date(admin.serverTime() + expires);
      const { secret, reply } = await createApiKey(admin, { workspaceId, name, expiresAt })
        .catch(async (error: unknown) => {
          const isRefusal = error instanceof UsageError ||
            (error instanceof HttpError && error.status < 500);
          if (!isRefusal) await cli.messages.warn(MAY_EXIST);
          throw error;
        });
      cli.messages.conceal(secret);
      if (!destination) return await handOver(cli, reply);

      const doubt = await tryKey(cli, destination, secret);
      if (hasStatus(doubt, 401)) {
        await withdraw(cli, reply);
        throw doubt.addHints("That address may be another engine's. Give --registry-url.");
      }
      try {
        await save(cli, destination, secret);
      } catch (error) {
        await handOver(cli, reply);
        await cli.messages.warn("the key was created but not saved, so it was printed instead");
        throw error;
      }
      await printKey(cli, { ...asObject(reply), key: undefined });
      const url = withoutUserInfo(destination.url);
      await cli.messages.note(`Saved the key as context ${quote(destination.name)}, for ${url}.`);
      cli.signal.throwIfAborted();
      if (doubt) await cli.messages.warn(doubt.message);
    });
}

/** The secret is shown only once, so a query that would drop it is refused before there is a key. */
async function checkQuery({ query }: OutputFlags): Promise<void> {
  if (query === undefined) return;
  const { compileQuery } = await import("../../lib/cli/output/query.ts");
  if (JSON.stringify(compileQuery(query)(SAMPLE_KEY)).includes(SAMPLE_KEY.key)) return;
  throw new UsageError(`--query ${quote(query)} leaves out the secret, which is shown only once`, {
    hints: ["`--query key` prints it."],
  });
}

/** Prints a key with its secret. One whose secret reached nobody is withdrawn. */
async function handOver(cli: Cli, reply: Json): Promise<void> {
  try {
    await printKey(cli, reply);
  } catch (cause) {
    await withdraw(cli, reply);
    // A closed pipe would otherwise exit 0.
    throw new OrkError(`the key could not be printed: ${reasonOf(cause)}`, { cause });
  }
  if (cli.output.forPeople) await cli.messages.hint("Copy the key now. It cannot be shown again.");
}

async function withdraw(cli: Cli, reply: Json): Promise<void> {
  const { id = "" } = API_KEYS.read(reply);
  const admin = await cli.adminApi();
  const json = { status: "archived" };
  await admin.json({ method: "POST", path: itemPath(API_KEYS, id), json }).then(
    () => cli.messages.note(`Archived the new key ${id}, since nobody has its secret.`),
    () => cli.messages.warn(`the new key is still active: run \`ork admin keys archive ${id}\``),
  );
}

/** All that could keep a key from being saved is checked before the key exists. */
async function confirmDestination(cli: Cli, name: string): Promise<Destination> {
  const { registryUrl: url } = await resolveAdminConnection(cli);
  if (url === undefined) {
    throw new UsageError("--save-context needs the address of the engine's workspace API", {
      hints: ["Give it with --registry-url."],
    });
  }
  parseRegistryUrl(url);
  const context = contextAt(await readConfig(cli.context), { name, url });
  if (context?.credential) {
    await confirm(cli, { action: `replace the credential saved as ${quote(name)}`, context });
  }
  return { name, url };
}

function save(cli: Cli, destination: Destination, secret: string): Promise<void> {
  return changeConfig(cli, (config) => {
    const credential = { field: "api_key", value: secret } as const;
    config.set({
      environment: undefined,
      ...contextAt(config, destination),
      ...destination,
      credential,
    });
  });
}

function printKey({ output }: Cli, reply: Json): Promise<void> {
  return output.print(reply, {
    read: API_KEYS.read,
    detailOverrides: () => ({ created_by: undefined, partial_key_hint: undefined }),
  });
}

/**
 * Gives the failure, if the key does not work at the address. The admin API does not say where the
 * workspace API is, so that may be another engine's.
 */
async function tryKey(
  cli: Cli,
  { url }: Destination,
  secret: string,
): Promise<OrkError | undefined> {
  const source = "`ork admin keys create`";
  try {
    const credential = { field: "api_key", value: secret, source } as const;
    await checkCredential(await cli.clientFor({ url: { value: url, source }, credential }));
  } catch (error) {
    if (!(error instanceof OrkError)) throw error;
    return error;
  }
}
