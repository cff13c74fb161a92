// A check on a tool that no agent has could never fail, or never pass.
import type { Tool } from "../../api/resources/agent.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { BUILT_IN_TOOLS, DELEGATION_TOOL, ToolPattern } from "../../runs/mod.ts";
import type { CallRule, Check } from "./check.ts";

/** Throws for a name that fits no tool. It gives a warning if only an MCP server could tell. */
export function checkToolName(check: Check, tools: readonly Tool[]): string | undefined {
  if (check.type !== "tool_called" && check.type !== "tool_not_called") return undefined;
  const pattern = new ToolPattern("rule" in check ? check.rule.name : check.expected);
  if ("rule" in check) checkInputNames(check, tools);
  const names = [...BUILT_IN_TOOLS, DELEGATION_TOOL, ...tools.flatMap(({ name }) => name ?? [])];
  const listed = tools.flatMap(({ mcp_server_name: server, configs }) =>
    server ? configs.map(({ name }) => ({ name: `${server}__${name}`, server })) : []
  );
  const known = [...names.map((name) => ({ name, server: undefined })), ...listed];
  if (known.some((tool) => pattern.covers(tool))) return undefined;

  const problem = `${check.type}: ${
    quote(pattern.text)
  } is neither built in nor a tool of the agent`;
  const servers = tools.flatMap(({ mcp_server_name: server }) => server ?? []);
  if (servers.some((server) => pattern.mayCoverSomeOf(server))) {
    return pattern.text.includes("__") ? undefined : `${problem}, unless an MCP server has it`;
  }
  const choices = [...new Set([...names, ...servers.map((server) => `${server}__*`)])];
  throw new UsageError(problem, {
    hints: [...didYouMean(nearMatches(pattern.text, names)), `There are: ${choices.join(", ")}`],
  });
}

/** The engine drops all input that the schema of a custom tool does not name. */
function checkInputNames({ type, rule }: Check & { rule: CallRule }, tools: readonly Tool[]): void {
  const versions = tools.filter((tool) => tool.type === "custom" && tool.name === rule.name);
  const known = versions.flatMap(({ input_schema }) =>
    Object.keys(asObject(asObject(input_schema).properties))
  );
  const stray = Object.keys(asObject(rule.input)).find((name) => !known.includes(name));
  if (versions.length === 0 || stray === undefined) return;
  throw new UsageError(`${type}: the tool ${quote(rule.name)} takes no input ${quote(stray)}`, {
    hints: didYouMean(nearMatches(stray, known)),
  });
}
