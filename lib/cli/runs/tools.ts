// From `--approve`, `--deny`, `--tool` and `--tools` to rules, handlers and declarations.
import { quote, UsageError } from "../../base/errors.ts";
import { type Handler, readToolsFile, toolPatterns, type TurnSettings } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { CONNECTION_VARIABLES } from "../connection/resolve.ts";
import { DEFAULT_TOOL_TIMEOUT_MS, type ToolFlags } from "./options.ts";

export async function readTools(cli: Cli, flags: ToolFlags): Promise<TurnSettings> {
  // A script's unset variable must not leave a tool allowed.
  if (flags.deny?.some((text) => toolPatterns([text]).length === 0)) {
    throw new UsageError("--deny is blank");
  }
  const { run, os } = cli.context;
  const declared = flags.tools === undefined ? [] : await readToolsFile(cli.input, flags.tools);
  const given = new Map<string, Handler>();
  for (const text of flags.tool ?? []) {
    const [name = "", command = ""] = text.split(/=(.*)/s).map((part) => part.trim());
    // The value is not repeated: a command may hold a secret.
    if (!name || /\s/.test(name) || !command) throw new UsageError("--tool must be NAME=COMMAND");
    if (given.has(name)) throw new UsageError(`two --tool flags name ${quote(name)}`);
    given.set(name, { command, cwd: cli.input.cwd });
  }
  const commands = new Map([
    ...declared.flatMap(({ name, handler }) => handler ? [[name, handler] as const] : []),
    ...given,
  ]);
  if (flags.toolTimeout !== undefined && commands.size === 0) {
    throw new UsageError("--tool-timeout needs --tool or --tools");
  }
  const timeoutMs = flags.toolTimeout ?? DEFAULT_TOOL_TIMEOUT_MS;
  return {
    approve: toolPatterns(flags.approve),
    deny: toolPatterns(flags.deny),
    handlers: commands.size === 0
      ? undefined
      : { commands, run, os, timeoutMs, hiddenVariables: CONNECTION_VARIABLES },
    declaredTools: declared.map(({ declaration }) => declaration),
  };
}
