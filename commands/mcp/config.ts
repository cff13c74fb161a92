import { isAbsolute, normalize, sep } from "node:path";
import { withoutUserInfo } from "../../lib/api/url.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { REGISTRY_VARIABLES } from "../../lib/cli/connection/resolve.ts";
import { Argument } from "../../lib/cli/parse/argument.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { completedWith, textOption } from "../../lib/cli/parse/options.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { nonBlank, parseChoice } from "../../lib/cli/parse/values.ts";
import { CLIENT_NAMES, CLIENTS, type McpClient } from "../../lib/mcp/clients.ts";
import { argumentsFor, type ServerFlags, serverOptions, settingsOf } from "./flags.ts";

// Codex hands on few variables by itself, and without XDG_CONFIG_HOME the saved login is not found.
const VARIABLES = [
  ...REGISTRY_VARIABLES,
  "ORCA_CONTEXT",
  "ORCA_CONFIG_DIR",
  "ORCA_ENVIRONMENT",
  "XDG_CONFIG_HOME",
];

const DETAILS = `It changes no file, and with no client it prints the set-up of each. The flags of \
\`ork mcp serve\`, --context and --registry-url go into the set-up. A credential never does: the \
server uses the one that \`ork login\` saved, or the ORCA_ variables that are set now, by name.`;

export default function config(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Print the set-up for an MCP client",
    effect: "reads",
    details: DETAILS,
    examples: [
      "ork mcp config claude-code --root . > .mcp.json",
      "ork mcp config codex --context prod --read-only >> ~/.codex/config.toml",
    ],
  })
    .addArgument(completedWith(new Argument("[client]", "The client to set up"), CLIENT_NAMES))
    .addOption(textOption("--command <path>", "How the client finds ork (default: ork)"));
  return withOptions(chain, serverOptions()).action(async (given, flags) => {
    const { output, messages, context } = cli;
    const name = given === undefined
      ? undefined
      : parseChoice("the client", given, { choices: CLIENT_NAMES, anyCase: true });
    const settings = await settingsOf(cli, flags as ServerFlags);
    const connection = await connectionArguments(cli);
    const variables = VARIABLES.filter((variable) => context.env(variable));
    const setUpOf = (client: McpClient): string => {
      const roots = settings.roots.folders.map((folder, index) =>
        rootFor(client, { folder, typed: (flags as ServerFlags).root?.[index] ?? folder })
      );
      const args = ["mcp", "serve", ...argumentsFor(settings, roots), ...connection];
      return client.setUp({ command: nonBlank(flags.command) ?? "ork", args, variables });
    };
    if (!name) {
      const sections = Object.values(CLIENTS)
        .map((client) => `# ${client.title}: ${client.place}\n${setUpOf(client)}\n`);
      return await output.write(sections.join("\n"));
    }
    const { title, place, passesVariables, trustSetting } = CLIENTS[name];
    await output.write(`${setUpOf(CLIENTS[name])}\n`);
    await messages.hint(`${title} reads this from ${place}.`);
    if (trustSetting && !settings.readOnly) {
      await messages.note(
        `${title} will start runs without asking, as it must to work unattended. ` +
          `Remove \`${trustSetting}\` to be asked.`,
      );
    }
    if (!passesVariables && variables.length > 0) {
      await messages.warn(
        `${title} will not hand on ${variables.join(", ")}; save a context with \`ork login\``,
      );
    }
  });
}

/** A project's set-up is used in other people's checkouts, so a root inside the project stays relative. */
function rootFor(
  { projectFolder }: McpClient,
  { folder, typed }: { folder: string; typed: string },
): string {
  const path = normalize(typed).replaceAll(sep, "/").replace(/\/$/, "");
  if (!projectFolder || isAbsolute(typed) || /^(~|\.\.)(\/|$)/.test(path)) return folder;
  return path === "." ? projectFolder : `${projectFolder}/${path}`;
}

async function connectionArguments({ flags, messages }: Cli): Promise<string[]> {
  const [context, url] = [nonBlank(flags.context), nonBlank(flags.registryUrl)];
  if (nonBlank(flags.apiKey ?? flags.accessToken) || (url && withoutUserInfo(url) !== url)) {
    await messages.warn("the credential is left out of the set-up; save it with `ork login`");
  }
  return [
    ...context ? ["--context", context] : [],
    ...url ? ["--registry-url", withoutUserInfo(url)] : [],
    ...flags.requestTimeout === undefined ? [] : ["--request-timeout", `${flags.requestTimeout}ms`],
  ];
}
