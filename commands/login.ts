import { ENVIRONMENTS } from "../lib/api/collections.ts";
import { checkCredential } from "../lib/api/credential_check.ts";
import { Names } from "../lib/api/names.ts";
import { isSameRegistry, parseRegistryUrl } from "../lib/api/url.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { warnOfOverrides } from "../lib/cli/connection/resolve.ts";
import type { Credential } from "../lib/cli/invocation.ts";
import { changeConfig, DEFAULT_CONTEXT, nameFor } from "../lib/cli/connection/saved_contexts.ts";
import { contextSetting, urlSetting } from "../lib/cli/connection/setting.ts";
import { booleanOption, completedWith, textOption } from "../lib/cli/parse/options.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { atMostOneOf, requireText } from "../lib/cli/parse/values.ts";
import { checkContextName, type Config } from "../lib/config/format.ts";
import { readConfig } from "../lib/config/store.ts";
import { quote, UsageError } from "../lib/base/errors.ts";

const DETAILS = `A terminal asks for the API key without showing it. The secret is tried on the \
engine before it is saved, and the context becomes the current one.

With no --context, the context that has this URL is updated. A first context is called "default", \
and later ones after their host.`;

interface LoginFlags {
  withApiKey?: boolean;
  withAccessToken?: boolean;
  tokenCommand?: string;
}

export default function login(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Save an engine's address and a credential for it",
    details: DETAILS,
    section: "Set up",
    examples: [
      "ork login --registry-url https://orca.example.com",
      "ork login --registry-url https://orca.example.com --context prod --with-api-key < key.txt",
      "ork login --context prod --token-command 'gcloud auth print-identity-token'",
    ],
  })
    .addOption(booleanOption("--with-api-key", "Read a workspace API key from stdin"))
    .addOption(booleanOption("--with-access-token", "Read an OIDC access token from stdin"))
    .addOption(
      textOption("--token-command <command>", "Save a shell command that prints an access token"),
    )
    .addOption(completedWith(
      textOption("--environment <environment>", "Save the environment in which runs start"),
      ENVIRONMENTS,
    ))
    .action(async (flags) => {
      atMostOneOf({
        "--with-api-key": flags.withApiKey || undefined,
        "--with-access-token": flags.withAccessToken || undefined,
        "--token-command": flags.tokenCommand,
        "--api-key": cli.flags.apiKey || undefined,
        "--access-token": cli.flags.accessToken || undefined,
      });
      const given = contextSetting(cli)?.value;
      const chosen = given === undefined ? undefined : checkContextName(given);
      // A file that cannot be saved to is reported before anybody types a secret.
      const address = await addressFor(cli, await readConfig(cli.context), chosen);
      const { base, userInfo } = parseRegistryUrl(address);
      const credential = await credentialFrom(cli, flags);
      const api = await cli.clientFor({
        url: { value: address, source: "--registry-url" },
        credential,
      });
      await checkCredential(api);
      const environment = flags.environment?.trim();
      if (environment) await new Names(() => Promise.resolve(api)).idOf(ENVIRONMENTS, environment);

      const url = userInfo ? base.replace("//", () => `//${userInfo}@`) : base;
      const { name, lostAdmin } = await changeConfig(cli, (config) => {
        const name = chosen ?? nameFor(config, base);
        const before = config.get(name);
        const kept = before && isSameRegistry(before.url, url) ? before : undefined;
        config.set({ name, url, credential, environment: environment ?? kept?.environment });
        // With another engine's admin key, `ork admin` would change that engine under this name.
        if (!kept) config.setAdmin(name, undefined);
        config.currentName = name;
        return { name, lostAdmin: !kept && before?.admin !== undefined };
      });
      if (lostAdmin) await cli.messages.warn("the address changed, so the admin key was forgotten");
      await cli.messages.note(`Logged in to ${base}. The current context is ${quote(name)}.`);
      await warnOfOverrides(cli, name);
    });
}

async function addressFor(cli: Cli, config: Config, chosen: string | undefined): Promise<string> {
  const given = urlSetting(cli);
  const saved = config.get(chosen ?? config.currentName ?? DEFAULT_CONTEXT)?.url;
  const contextWins = cli.flags.context && given?.source !== "--registry-url";
  const address = contextWins ? saved ?? given?.value : given?.value ?? saved;
  if (address) return address;
  if (!cli.interactive) throw new UsageError("--registry-url is required for a new context");
  return await cli.context.prompts.text({ message: "Address of the engine" });
}

async function credentialFrom(cli: Cli, flags: LoginFlags): Promise<Credential> {
  const { context: { stdin, stderr, prompts }, flags: { apiKey, accessToken } } = cli;
  if (flags.tokenCommand !== undefined) {
    const source = "--token-command";
    return { field: "token_command", value: requireText(source, flags.tokenCommand), source };
  }
  const field = flags.withAccessToken || accessToken ? "access_token" : "api_key";
  const flag = field.replace("_", "-");
  const inArguments = apiKey || accessToken;
  if (inArguments) {
    await cli.messages.warn(`other users can see --${flag}; --with-${flag} reads it from stdin`);
    return { field, value: inArguments.trim(), source: `--${flag}` };
  }
  if (stdin.isTerminal && stderr.isTerminal) {
    const message = field === "api_key" ? "API key" : "Access token";
    return { field, value: (await prompts.secret({ message })).trim(), source: "the prompt" };
  }
  if (!flags.withApiKey && !flags.withAccessToken) {
    throw new UsageError("there is no terminal to ask for the API key on", {
      hints: ["Pipe it in with --with-api-key or --with-access-token, or use --token-command."],
    });
  }
  return { field, value: (await cli.input.text("-")).trim(), source: "stdin" };
}
