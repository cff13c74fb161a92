import { ENVIRONMENTS } from "../lib/api/collections.ts";
import { withoutUserInfo } from "../lib/api/url.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { confirmIfProtected } from "../lib/cli/confirm.ts";
import {
  contextInUse,
  defaultEnvironment,
  resolveSettings,
  warnOfOverrides,
} from "../lib/cli/connection/resolve.ts";
import {
  activeIn,
  changeConfig,
  contextCandidates,
  DEFAULT_CONTEXT,
  describeCredential,
  loadConfig,
  masked,
  requireContext,
} from "../lib/cli/connection/saved_contexts.ts";
import { contextSetting } from "../lib/cli/connection/setting.ts";
import { booleanOption, completedWith, textOption } from "../lib/cli/parse/options.ts";
import type { View } from "../lib/cli/output/view.ts";
import { type AnyCommand, Argument } from "../lib/cli/parse/parser.ts";
import { command, group } from "../lib/cli/parse/tree.ts";
import type { SavedContext, SavedCredential } from "../lib/config/format.ts";
import { configPath } from "../lib/config/location.ts";
import { readConfig } from "../lib/config/store.ts";
import { quote, UsageError } from "../lib/base/errors.ts";

const NO_CONTEXTS = "No contexts. Add one with: ork login --registry-url URL";

export default function context(): AnyCommand {
  return group({
    summary: "List, switch, change and delete saved engines",
    details: "A context is an engine's address and a credential for it. `ork login` saves one.",
    section: "Set up",
    examples: ["ork context list", "ork context use prod"],
    subcommands: { list, use, show, set, delete: remove },
  });
}

function nameArgument<Usage extends string>(usage: Usage, description: string): Argument<Usage> {
  return completedWith(new Argument(usage, description), contextCandidates);
}

function credentialFields(
  credential: SavedCredential | undefined,
): Record<"credential_type" | "credential", string | null> {
  return {
    credential_type: credential?.field ?? null,
    credential: credential ? masked(credential) : null,
  };
}

type Listed = { name: string; current: boolean; registry_url: string; credential: string | null };

const LIST_VIEW: View<Listed> = {
  piped: "layout",
  headless: true,
  id: "name",
  empty: NO_CONTEXTS,
  columns: [
    { header: "Current", value: (row) => row.current ? "*" : "" },
    { header: "Name", value: "name", kind: "id" },
    { header: "URL", value: "registry_url" },
    { header: "Credential", value: (row) => row.credential ?? "-" },
  ],
};

function list(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "List the saved contexts, with their secrets masked",
    examples: ["ork context list", "ork context list -o id"],
    prints: true,
  }).action(async () => {
    const { contexts, currentName = DEFAULT_CONTEXT } = await loadConfig(cli);
    const current = contextSetting(cli)?.value ?? currentName;
    const rows = contexts.map(({ name, url, credential, environment, isProtected, admin }) => ({
      name,
      current: name === current,
      registry_url: withoutUserInfo(url),
      ...credentialFields(credential),
      default_environment: environment ?? null,
      protected: isProtected,
      admin_url: admin ? withoutUserInfo(admin.url) : null,
    }));
    await cli.output.print(rows, LIST_VIEW);
  });
}

function use(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Make a context the current one",
    examples: ["ork context use prod", "ork context use"],
  })
    .addArgument(nameArgument("[name]", "Name of the context; a terminal offers them all"))
    .action(async (given) => {
      const saved = await readConfig(cli.context);
      const { name } = requireContext(saved, given ?? await pick(cli, saved.contexts));
      await changeConfig(cli, (config) => {
        config.currentName = requireContext(config, name).name;
      });
      await cli.messages.note(`The current context is ${quote(name)}.`);
      await warnOfOverrides(cli, name);
    });
}

async function pick(cli: Cli, contexts: readonly SavedContext[]): Promise<string> {
  if (contexts.length === 0) {
    throw new UsageError("there is no context to use", { hints: [NO_CONTEXTS] });
  }
  if (!cli.interactive) {
    throw new UsageError("the name of a context is required", {
      hints: ["`ork context list` shows them."],
    });
  }
  const choices = contexts
    .map(({ name, url }) => ({ value: name, label: name, detail: withoutUserInfo(url) }));
  return await cli.context.prompts.pick({ message: "Which context?", choices });
}

function show(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "Show the settings in force, and where each came from",
    examples: ["ork context show", "ork context show prod --json"],
    prints: true,
  })
    .addArgument(nameArgument("[name]", "Same as --context"))
    .action(async (given) => {
      if (given !== undefined) cli.flags.context = given;
      const { url, credential, saved } = await resolveSettings(cli);
      const name = (saved ?? activeIn(cli, await readConfig(cli.context)))?.name ?? null;
      const environment = await defaultEnvironment(cli);
      const { isProtected = false, admin } = await contextInUse(cli) ?? {};
      const adminUrl = admin ? withoutUserInfo(admin.url) : null;
      const path = configPath(cli.context) ?? null;
      const settings = {
        name,
        registry_url: url ? withoutUserInfo(url.value) : null,
        registry_url_source: url?.source ?? null,
        ...credentialFields(credential),
        credential_source: credential?.source ?? null,
        default_environment: environment?.value ?? null,
        default_environment_source: environment?.source ?? null,
        protected: isProtected,
        admin_url: adminUrl,
        config_file: path,
      };
      const fields = Object.entries({
        "Context": name,
        "URL": url && `${withoutUserInfo(url.value)} (from ${url.source})`,
        "Credential": credential && `${describeCredential(credential)} (from ${credential.source})`,
        ...environment && { "Environment": `${environment.value} (from ${environment.source})` },
        ...isProtected && { "Protected": "yes" },
        ...adminUrl && { "Saved admin URL": adminUrl },
        "Config file": path,
      }).map(([label, value]) => [label, value ?? "none"] as const);
      await cli.output.print<typeof settings>(settings, {
        piped: "layout",
        id: "name",
        layout: () => [{ fields }],
      });
    });
}

function set(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Set a context's default environment, or protect it",
    details: "Runs start in the default environment, unless --environment or ORCA_ENVIRONMENT " +
      "names another. In a protected context, a command that destroys asks first or needs --yes.",
    examples: [
      "ork context set --environment sandbox",
      "ork context set prod --environment ''",
      "ork context set prod --protected",
    ],
  })
    .addArgument(nameArgument("[name]", "Name of the context; by default the one in force"))
    .addOption(completedWith(
      textOption("--environment <environment>", "Name or id, or an empty value for none"),
      ENVIRONMENTS,
    ))
    .addOption(booleanOption("--protected", "Protect it; --protected=false undoes that"))
    .action(async (given, flags) => {
      const environment = flags.environment?.trim();
      if (environment === undefined && flags.protected === undefined) {
        throw new UsageError("--environment or --protected is required");
      }
      const saved = await readConfig(cli.context);
      const name = (given === undefined ? activeIn(cli, saved) : requireContext(saved, given))
        ?.name;
      if (!name) {
        throw new UsageError("there is no current context", {
          hints: ["Name one, or add one with `ork login`. ORCA_ENVIRONMENT needs no context."],
        });
      }
      await changeConfig(cli, (config) => {
        const context = requireContext(config, name);
        if (environment !== undefined) config.set({ ...context, environment });
        if (flags.protected !== undefined) config.setProtected(name, flags.protected);
      });
      if (flags.protected !== undefined) {
        await cli.messages.note(
          `Context ${quote(name)} is ${flags.protected ? "" : "not "}protected.`,
        );
      }
      if (environment === undefined) return;
      await cli.messages.note(
        environment
          ? `Runs in context ${quote(name)} start in the environment ${quote(environment)}.`
          : `Context ${quote(name)} has no default environment.`,
      );
      if (cli.context.env("ORCA_ENVIRONMENT")) {
        await cli.messages.warn("ORCA_ENVIRONMENT is set, and takes precedence");
      }
    });
}

function remove(cli: Cli): AnyCommand {
  return command({
    effect: "destroys",
    summary: "Delete a context and its saved credential",
    examples: ["ork context delete staging"],
  })
    .addArgument(nameArgument("<name>", "Name of the context"))
    .action(async (name) => {
      const context = requireContext(await readConfig(cli.context), name);
      await confirmIfProtected(cli, { action: "delete all that is saved", context });
      const wasCurrent = await changeConfig(cli, (config) => {
        const current = config.currentName === name;
        config.delete(name);
        return current;
      });
      await cli.messages.note(`Deleted context ${quote(name)}.`);
      if (wasCurrent) await cli.messages.hint("Choose another with: ork context use");
    });
}
