import { organizationName } from "../../lib/api/admin.ts";
import { parseRegistryUrl } from "../../lib/api/url.ts";
import { quote, UsageError } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { checkAdminUrl, refuseWorkspaceCredential } from "../../lib/cli/connection/admin.ts";
import { ADMIN_VARIABLES, contextInUse } from "../../lib/cli/connection/resolve.ts";
import {
  activeIn,
  changeConfig,
  contextAt,
  nameFor,
} from "../../lib/cli/connection/saved_contexts.ts";
import { contextSetting, setting, urlSetting } from "../../lib/cli/connection/setting.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { checkContextName, type Config } from "../../lib/config/format.ts";
import { readConfig } from "../../lib/config/store.ts";

export default function login(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Save the admin API's address and key on a context",
    details: "A terminal asks for the key without showing it. The key is tried before it is " +
      "saved, on the context in force. A new context also needs --registry-url.",
    examples: [
      "ork admin login --admin-url https://admin.orca.example.com",
      "ork admin login --admin-url http://localhost:8082 --context prod --with-admin-key < key.txt",
    ],
  })
    .option("--admin-url <url>", "Address of the admin API (ORCA_ADMIN_URL)")
    .addOption(booleanOption("--with-admin-key", "Read the admin key from stdin"))
    .action(async ({ adminUrl, withAdminKey }) => {
      refuseWorkspaceCredential(cli);
      const config = await readConfig(cli.context);
      const target = await targetContext(cli, config);
      const savedUrl = contextAt(config, target)?.admin?.url;
      const url = setting(cli, { flag: "--admin-url", given: adminUrl }, "ORCA_ADMIN_URL") ?? {
        value: savedUrl ?? await ask(cli, "--admin-url", "Address of the admin API"),
        source: savedUrl ? `context ${quote(target.name)}` : "the prompt",
      };
      checkAdminUrl(url, target.url);
      const key = await readKey(cli, withAdminKey);
      const admin = await cli.clientFor({ url, credential: { field: "api_key", ...key } });
      const organization = await organizationName(admin);

      await changeConfig(cli, (config) => {
        if (config.contexts.length === 0) config.currentName = target.name;
        if (!contextAt(config, target)) {
          config.set({ ...target, credential: undefined, environment: undefined });
        }
        config.setAdmin(target.name, { url: url.value, key: key.value });
      });
      await cli.messages.note(
        `Logged in to organization ${quote(organization)} as an admin, on context ${
          quote(target.name)
        }.`,
      );
      if (activeIn(cli, await readConfig(cli.context))?.name !== target.name) {
        await cli.messages.hint(`To use it: ork context use ${target.name}`);
      }
      for (const variable of ADMIN_VARIABLES.filter(cli.context.env)) {
        await cli.messages.warn(`${variable} is set, and takes precedence`);
      }
    });
}

/** The context that is named, else the one in use, else one for the registry URL. */
async function targetContext(cli: Cli, config: Config): Promise<{ name: string; url: string }> {
  const inUse = await contextInUse(cli);
  if (inUse) return { name: inUse.name, url: inUse.url };
  const url = urlSetting(cli)?.value ??
    await ask(cli, "--registry-url", "Address of the engine's workspace API");
  const { base } = parseRegistryUrl(url);
  return { name: checkContextName(contextSetting(cli)?.value ?? nameFor(config, base)), url };
}

async function ask(cli: Cli, flag: string, message: string): Promise<string> {
  if (!cli.interactive) throw new UsageError(`${flag} is required, as the context has none yet`);
  return (await cli.context.prompts.text({ message })).trim();
}

async function readKey(cli: Cli, fromStdin = false): Promise<{ value: string; source: string }> {
  const { stdin, stderr, prompts } = cli.context;
  if (stdin.isTerminal && stderr.isTerminal) {
    return { value: (await prompts.secret({ message: "Admin key" })).trim(), source: "the prompt" };
  }
  if (fromStdin) return { value: (await cli.input.text("-")).trim(), source: "stdin" };
  throw new UsageError("there is no terminal to ask for the admin key on", {
    hints: ["Pipe it in with --with-admin-key."],
  });
}
