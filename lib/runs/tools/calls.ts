// Tool calls, and what an agent's settings do with them.
import type { Tool } from "../../api/resources/agent.ts";
import type { SessionEvent } from "../../api/resources/event.ts";
import type { Json } from "../../base/json.ts";

/** The engine runs its built-in tools as this MCP server. */
export const BUILT_IN_SERVER = "orca";

export const BUILT_IN_TOOLS: readonly string[] = [
  "bash",
  "read",
  "write",
  "edit",
  "glob",
  "grep",
  "list",
  "delete",
  "web_fetch",
  "web_search",
];

/** The tool through which a coordinator hands work to a member of its roster. */
export const DELEGATION_TOOL = "Agent";

export interface ToolCall {
  id: string;
  /** `bash`, or `server__tool`. Unknown when the log never carried the call itself. */
  name: string | undefined;
  server: string | undefined;
  input: Json | undefined;
  /** What a pause on it asks for: an approval, or the result of a tool that the client runs. */
  needs: "approval" | "result";
  /** Set if a handler of this process could answer it, but has been held back. */
  hold?: Hold | undefined;
}

/**
 * Why a handler was not run. `unapproved`: it is an MCP server's tool. `stopped`: it was begun, and
 * left no result. `untracked`: there is no state folder to say whether it was begun.
 */
export type Hold = "unapproved" | "stopped" | "untracked";

export type ToolResult = { result: string; isError: boolean };

export type Answer =
  | { decision: "allow" }
  /** For a custom tool, a refusal is sent as its failed result. */
  | { decision: "deny"; reason?: string | undefined }
  | ToolResult;

/**
 * Answers a call, or leaves it. To allow a call that has a `hold` is to run its handler. The signal
 * aborts once the call needs no answer.
 */
export type Answerer = (call: ToolCall, signal: AbortSignal) => Promise<Answer | undefined>;

/** Whether an approval is all that the call lacks, be it the engine or ork that asks for one. */
export function needsApproval({ needs, hold }: ToolCall): boolean {
  return needs === "approval" || hold === "unapproved";
}

export function isRefusal(answer: Answer): answer is Extract<Answer, { decision: "deny" }> {
  return "decision" in answer && answer.decision === "deny";
}

export type ToolUse = SessionEvent<
  "agent.tool_use" | "agent.mcp_tool_use" | "agent.custom_tool_use"
>;

export function callOf(event: ToolUse): ToolCall {
  const { name, mcp_server_name: server, input } = event;
  return {
    id: event.tool_use_id ?? event.id ?? "",
    name: name && (server ? `${server}__${name}` : withoutPrefix(name)),
    server,
    input,
    needs: event.type === "agent.custom_tool_use" ? "result" : "approval",
  };
}

/** A call that is known only by a pause that waits for it. */
export function unseenCall(id: string, name?: string): ToolCall {
  const bare = name && withoutPrefix(name);
  return { id, name: bare, server: undefined, input: undefined, needs: "approval" };
}

/** The call that a result or a confirmation belongs to. */
export function answeredCall(
  event: Partial<Record<`${"" | "mcp_" | "custom_"}tool_use_id`, string | undefined>>,
): string | undefined {
  return event.tool_use_id ?? event.mcp_tool_use_id ?? event.custom_tool_use_id;
}

export function withoutPrefix(name: string, server = BUILT_IN_SERVER): string {
  const prefix = `mcp__${server}__`;
  return name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

export type Policy = "runs" | "asks" | "off";

export function isBuiltInToolset({ type }: Tool): boolean {
  return type?.startsWith("agent_toolset") ?? false;
}

/** What one toolset does with one of its tools, or without `name` with those that it does not list. */
export function policyIn(toolset: Tool, name?: string): Policy {
  const { default_config: usual, configs, mcp_server_name: server } = toolset;
  const named = configs.findLast((config) => withoutPrefix(config.name ?? "", server) === name);
  if (!(named?.enabled ?? usual.enabled ?? true)) return "off";
  // A tool that is enabled against the default takes nothing else from it.
  const inherited = usual.enabled === false
    ? "always_allow"
    : configs.findLast((config) => config.name === "*")?.permission_policy?.type ??
      usual.permission_policy?.type ?? (server ? "always_ask" : "always_allow");
  return (named?.permission_policy?.type ?? inherited) === "always_ask" ? "asks" : "runs";
}

/** What an agent with these tools does with a call. Where toolsets disagree, the loosest counts. */
export function policyFor(
  tools: readonly Tool[],
  { name = "", server }: Pick<ToolCall, "name" | "server">,
): Policy {
  const policies = tools
    .filter((tool) => server ? tool.mcp_server_name === server : isBuiltInToolset(tool))
    .map((toolset) => policyIn(toolset, server ? name.slice(server.length + 2) : name));
  return policies.includes("runs") ? "runs" : policies.includes("asks") ? "asks" : "off";
}
