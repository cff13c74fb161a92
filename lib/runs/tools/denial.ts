// Making a denial hold. Most tools run without asking, so there would be no call to refuse: the
// session's own copy of the agent's tools has to change.
import { type Agent, readTool, type Tool } from "../../api/resources/agent.ts";
import { quote } from "../../base/errors.ts";
import { asObject, type Json, type JsonObject } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { isDenied, type ToolPattern } from "./rules.ts";
import {
  BUILT_IN_TOOLS,
  DELEGATION_TOOL,
  isBuiltInToolset,
  policyFor,
  policyIn,
  withoutPrefix,
} from "./calls.ts";

export interface Denial {
  /** The tools for the session. They are the agent's own unless `changed`. */
  tools: Json[];
  changed: boolean;
  /** The MCP servers that now ask before every call, since their tools' names are not known. */
  askingServers: string[];
}

const OFF = { enabled: false };
const ASK = { permission_policy: { type: "always_ask" } };
/** The engine takes these names only in the map form of `configs`. */
const MAP_ONLY_TOOLS = ["list", "delete"];

/** `stored` must be as the second dialect shows it: the default one fills in policies wrongly. */
export function withDenials(
  stored: readonly Json[],
  { deny, hasSkills }: { deny: readonly ToolPattern[]; hasSkills: boolean },
): Denial {
  const tools = stored.map((tool) => readTool(tool));
  const unasked = unaskedBuiltIns(tools, deny);
  const denial: Denial = { tools: [], changed: false, askingServers: [] };
  for (const [index, tool] of tools.entries()) {
    const { mcp_server_name: server } = tool;
    const changes = isBuiltInToolset(tool)
      // An agent with skills cannot start without `read`.
      ? { named: unasked.map((name): Named => [name, name === "read" && hasSkills ? ASK : OFF]) }
      : server
      ? serverChanges(tool, { server, deny, otherTools: ownNames(tools) })
      : { named: [] };
    const changed = changes.named.length > 0 || changes.usual !== undefined;
    denial.changed ||= changed;
    if (server && changes.usual === ASK) denial.askingServers.push(server);
    denial.tools.push({
      ...asObject(stored[index]),
      ...isBuiltInToolset(tool) && { type: "agent_toolset_20260401" },
      ...changed && changedToolset(tool, changes),
    });
  }
  return denial;
}

/** The denied built-in tools that these settings would run without asking. */
export function unaskedBuiltIns(tools: readonly Tool[], deny: readonly ToolPattern[]): string[] {
  return BUILT_IN_TOOLS.filter((name) => {
    const tool = { name, server: undefined };
    return isDenied(deny, tool) && policyFor(tools, tool) === "runs";
  });
}

type Named = [name: string, settings: JsonObject];

interface ToolsetChanges {
  named: Named[];
  usual?: JsonObject | undefined;
}

function serverChanges(
  toolset: Tool,
  { server, deny, otherTools }: {
    server: string;
    deny: readonly ToolPattern[];
    otherTools: readonly string[];
  },
): ToolsetChanges {
  const isOtherTool = ({ text }: ToolPattern): boolean => otherTools.includes(text.toLowerCase());
  const known = [
    ...toolset.configs.map(({ name = "" }) => withoutPrefix(name, server)),
    ...deny.filter(isOtherTool).map(({ text }) => text.toLowerCase()),
  ];
  const named = [...new Set(known)]
    .filter((name) => name !== "*" && policyIn(toolset, name) === "runs")
    .filter((name) => isDenied(deny, { name: `${server}__${name}`, server }))
    .map((name): Named => [name, OFF]);
  if (policyIn(toolset) !== "runs") return { named };
  if (deny.some((pattern) => pattern.coversAllOf(server))) {
    // Against a disabled default, a tool that was to ask would run.
    return { named: toolset.configs.map(({ name = "" }) => [name, OFF]), usual: OFF };
  }
  if (!deny.some((pattern) => !isOtherTool(pattern) && pattern.mayCoverSomeOf(server))) {
    return { named };
  }
  const wildcard = toolset.configs.some(({ name }) => name === "*");
  return { named: wildcard ? [...named, ["*", ASK]] : named, usual: ASK };
}

function changedToolset(toolset: Tool, { named, usual }: ToolsetChanges): JsonObject {
  const bare = (name = ""): string => withoutPrefix(name, toolset.mcp_server_name);
  const configs = new Map<string, JsonObject>(
    toolset.configs.map(({ name, ...settings }) => [bare(name), settings]),
  );
  for (const [name, settings] of named) {
    configs.set(bare(name), { ...configs.get(bare(name)), ...settings });
  }
  const asMap = isBuiltInToolset(toolset) &&
    [...configs.keys()].some((name) =>
      MAP_ONLY_TOOLS.includes(name) || !BUILT_IN_TOOLS.includes(name)
    );
  return {
    ...usual && { default_config: { ...toolset.default_config, ...usual } },
    configs: asMap
      ? Object.fromEntries(configs)
      : Array.from(configs, ([name, settings]) => ({ name, ...settings })),
  };
}

/** The names that stand for a tool of the agent's own, and so are not taken for a server's. */
function ownNames(tools: readonly Tool[]): string[] {
  return [...BUILT_IN_TOOLS, DELEGATION_TOOL, ...tools.flatMap(({ name }) => name ?? [])]
    .filter((name) => !name.includes("__")).map((name) => name.toLowerCase());
}

/** A warning for each pattern that names no tool of these agents. */
export function unmatchedDenials(agents: readonly Agent[], deny: readonly ToolPattern[]): string[] {
  const tools = agents.flatMap((agent) => agent.tools);
  const servers = tools.flatMap((tool) => tool.mcp_server_name ?? []);
  const names = [
    ...tools.some(isBuiltInToolset) ? BUILT_IN_TOOLS : [],
    ...tools.flatMap(({ name }) => name ?? []),
    ...agents.some(({ multiagent }) => multiagent) ? [DELEGATION_TOOL] : [],
  ];
  const listed = tools.flatMap(({ mcp_server_name: server, configs }) =>
    server ? configs.map(({ name }) => ({ name: `${server}__${name}`, server })) : []
  );
  const known = [...names.map((name) => ({ name, server: undefined })), ...listed];
  return deny.flatMap((pattern) => {
    const { text } = pattern;
    const mayBeRemote = servers.some((server) => pattern.mayCoverSomeOf(server));
    const namesServer = text.includes("__") || text === "*";
    if (known.some((tool) => pattern.covers(tool)) || (mayBeRemote && namesServer)) return [];
    const tool = text.includes("__") ? text.slice(text.lastIndexOf("__") + 2) : "*";
    const near = nearMatches(text, [...names, ...servers.map((server) => `${server}__${tool}`)]);
    const scope = mayBeRemote ? ", unless an MCP server has it" : "";
    const warning = `the denial ${quote(text)} matches none of the agent's tools${scope}.`;
    return [warning, ...didYouMean(near)].join(" ");
  });
}
