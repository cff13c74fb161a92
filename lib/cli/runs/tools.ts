// From the flags of `toolOptions` to rules, handlers and declarations.
import { quote, UsageError } from "../../base/errors.ts";
import type { ServerTool } from "../../mcp_client/tools.ts";
import {
  commandHandler,
  type Handler,
  losesInput,
  readToolsFile,
  type ToolCommand,
  toolPatterns,
  type TurnSettings,
} from "../../runs/mod.ts";
import { StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";
import { CONNECTION_VARIABLES } from "../connection/resolve.ts";
import { DEFAULT_TOOL_TIMEOUT_MS, type ToolFlags } from "./options.ts";

/** It starts the servers of `--mcp-config`, which are closed when the command ends. */
export async function readTools(cli: Cli, flags: ToolFlags): Promise<TurnSettings> {
  // A script's unset variable must not leave a tool allowed.
  if (flags.deny?.some((text) => toolPatterns([text]).length === 0)) {
    throw new UsageError("--deny is blank");
  }
  const { context } = cli;
  const declared = flags.tools === undefined ? [] : await readToolsFile(cli.input, flags.tools);
  const commands = new Map([
    ...declared.flatMap(({ name, command }) => command ? [[name, command] as const] : []),
    ...commandsOf(flags.tool ?? [], cli.input.cwd),
  ]);
  if (flags.toolTimeout !== undefined && commands.size === 0 && flags.mcpConfig === undefined) {
    throw new UsageError("--tool-timeout needs --tool, --tools or --mcp-config");
  }
  const host = { run: context.run, os: context.os, hiddenVariables: CONNECTION_VARIABLES };
  const byName = new Map<string, Handler>();
  for (const [name, command] of commands) {
    const schema = declared.find((tool) => tool.name === name)?.schema;
    byName.set(name, { ...commandHandler(command, host), schema });
  }
  const served = flags.mcpConfig === undefined ? [] : await serverTools(cli, flags.mcpConfig);
  for (const { name, handler } of served) {
    if (byName.has(name) || declared.some((tool) => tool.name === name)) {
      throw new UsageError(`two tools are named ${quote(name)}`, {
        hints: [`Rename the other tool, or the MCP server ${quote(handler.server ?? "")}.`],
      });
    }
    byName.set(name, handler);
  }
  const declaredTools = [...declared, ...served].map(({ declaration }) => declaration);
  for (const { name } of declaredTools.filter(losesInput)) {
    await cli.messages.warn(
      `${quote(String(name))} will get no input: the engine passes on only the properties ` +
        "that a schema names",
    );
  }
  return {
    approve: toolPatterns(flags.approve),
    deny: toolPatterns(flags.deny),
    handlers: byName.size === 0 ? undefined : {
      byName,
      timeoutMs: flags.toolTimeout ?? DEFAULT_TOOL_TIMEOUT_MS,
      state: new StateStore(context),
      interrupts: context.interrupts,
    },
    declaredTools,
  };
}

function commandsOf(texts: readonly string[], cwd: string): Map<string, ToolCommand> {
  const commands = new Map<string, ToolCommand>();
  for (const text of texts) {
    const [name = "", command = ""] = text.split(/=(.*)/s).map((part) => part.trim());
    // The value is not repeated: a command may hold a secret.
    if (!name || /\s/.test(name) || !command) throw new UsageError("--tool must be NAME=COMMAND");
    if (commands.has(name)) throw new UsageError(`two --tool flags name ${quote(name)}`);
    commands.set(name, { command, cwd });
  }
  return commands;
}

async function serverTools(cli: Cli, path: string): Promise<ServerTool[]> {
  const [{ readServers }, { McpConnection }, { toolsOf }] = await Promise.all([
    import("../../mcp_client/config.ts"),
    import("../../mcp_client/connection.ts"),
    import("../../mcp_client/tools.ts"),
  ]);
  const { context, input, messages: reporter, signal } = cli;
  const host = { context, reporter, signal, hiddenVariables: CONNECTION_VARIABLES };
  const servers = await readServers(input, path, host);
  const connections = servers.map((server) => new McpConnection(server, host));
  cli.resources.push(...connections);
  return (await Promise.all(connections.map((server) => toolsOf(server, reporter)))).flat();
}
