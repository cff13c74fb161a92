import type { Cli } from "../../lib/cli/cli.ts";
import { openStack } from "../../lib/cli/connection/local_stack.ts";
import { REGISTRY_VARIABLES } from "../../lib/cli/connection/resolve.ts";
import { booleanOption, durationOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { IN_MEMORY } from "../../lib/local/sandbox.ts";
import { CONTEXT_NAME, saveContext } from "../../lib/local/saved_context.ts";
import { readSetup } from "../../lib/local/variables.ts";
import { DIALECTS, usualShell } from "../../lib/local/shell_exports.ts";
import type { Stack } from "../../lib/local/stack.ts";
import { startStack } from "../../lib/local/start.ts";
import { dataDirOption } from "./data_dir.ts";

const DEFAULT_WAIT_MINUTES = 5;

export default function start(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Start the stack, or bring a running one up to date",
    details: `It succeeds once the workspace API key works, and saves the context ` +
      `"${CONTEXT_NAME}". It is safe to run again, even after an interruption.\n\n` +
      "Agents on this stack can use files but cannot run bash, reach MCP servers only with " +
      "--with-gateway, and run one at a time. For bash, name an outside sandbox in " +
      "ork.override.yaml in the data directory, as docs/local.md shows. The built-in sandbox " +
      "is unisolated, so run only agents that you trust. Vault values are lost when the engine " +
      "restarts.\n\n" +
      "ANTHROPIC_API_KEY, OPENAI_API_KEY and DEEPSEEK_API_KEY go from this shell to the " +
      "containers; ork never writes them to a file. ORCA_LOCAL_REGISTRY_PORT (8080) and " +
      "ORCA_LOCAL_ADMIN_PORT (18082) choose the ports.",
    examples: [
      "ork local start",
      "ork local start --with-gateway",
      "ork local start --data-dir scratch-stack --json",
    ],
    prints: ["text", "json", "yaml"],
  })
    .addOption(dataDirOption())
    .addOption(
      booleanOption(
        "--with-gateway",
        "Run the AI gateway, which MCP servers need; models go through it too",
      ),
    )
    .addOption(durationOption(
      "--wait-timeout <duration>",
      `Limit on the services becoming healthy; 0 for none (default: ${DEFAULT_WAIT_MINUTES}m)`,
    ))
    .action(async ({ dataDir, withGateway = false, waitTimeout }) => {
      const setup = readSetup(cli.context, { withGateway });
      const stack = await openStack(cli, dataDir);
      const { sandbox } = await startStack(stack, {
        setup,
        waitMs: waitTimeout ?? DEFAULT_WAIT_MINUTES * 60_000,
      });
      const { url } = setup.registry;
      const saved = await saveContext(stack, url);

      await cli.output.print({
        registry_url: url,
        api_key_file: stack.keyPath,
        gateway: setup.gateway,
        sandbox,
        context: saved ? CONTEXT_NAME : null,
      }, {
        piped: "layout",
        layout:
          () => [{ line: `Registry: ${url}` }, { line: `Workspace API key: ${stack.keyPath}` }],
      });
      await cli.messages.hint(limitsOf({ sandbox, gateway: setup.gateway }));
      await cli.messages.hint(nextStep(stack, saved));
    });
}

/** One line. A run that meets the lack of bash or of the gateway explains that itself. */
function limitsOf({ sandbox, gateway }: { sandbox: string; gateway: boolean }): string {
  const inMemory = sandbox === IN_MEMORY ? ", unisolated and without bash" : "";
  // Vault values are used only by the gateway.
  const vaults = gateway ? " A restart loses vault values." : "";
  return `Agents here run one at a time${inMemory}.${vaults} See \`ork local start --help\`.`;
}

function nextStep(stack: Stack, saved: { current: boolean } | undefined): string {
  const { env, os } = stack.context;
  if (!saved) {
    const { apply } = DIALECTS[usualShell(env("SHELL"), os)];
    return `To use it from this shell: ${apply(stack.command("env"))}`;
  }
  const isInUse = saved.current && !REGISTRY_VARIABLES.some((name) => env(name));
  const flag = isInUse ? "" : ` --context ${CONTEXT_NAME}`;
  return `Next, create an agent: ork init && ork apply -f agents${flag}`;
}
