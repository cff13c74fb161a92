// The results with which a case answers custom tools, so that nothing real runs.
import { readTool, type Tool } from "../../api/resources/agent.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { asArray, asObject, isObject, type Json } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { BUILT_IN_TOOLS, DELEGATION_TOOL, type ToolResult } from "../../runs/mod.ts";
import { type Given, textOf } from "./fields.ts";

/** By the tool's name. One result answers every call, and a list has one for each call in turn. */
export type ToolResults = ReadonlyMap<string, ToolResult | ToolResult[]>;

export function toolResultsOf({ value, written }: Given): ToolResults {
  if (!isObject(written)) {
    throw new UsageError('"tool_results" is a map from the name of a tool to its result', {
      hints: ["A table cannot hold one. If it is only data, add --ignore-field tool_results"],
    });
  }
  return new Map(
    Object.entries(written).map(([name, given = null]) => {
      const typed = asObject(value)[name];
      const results = Array.isArray(given)
        ? given.map((item, index) => resultOf(name, asArray(typed)[index], item))
        : resultOf(name, typed, given);
      return [name, results];
    }),
  );
}

function resultOf(name: string, value: Json | undefined, written: Json): ToolResult {
  if (written === null) {
    throw new UsageError(`the result of ${quote(name)} is missing`, {
      hints: ['For an empty one, write "".'],
    });
  }
  const { error, ...others } = asObject(written);
  return typeof error === "string" && Object.keys(others).length === 0
    ? { result: error, isError: true }
    : { result: textOf({ value: value ?? null, written }), isError: false };
}

/** The inverse of `toolResultsOf`, for the results that one tool gave. */
export function writtenResults(results: readonly ToolResult[]): Json {
  const written = results.map(({ result, isError }) => isError ? { error: result } : result);
  return new Set(written.map((item) => JSON.stringify(item))).size === 1 ? written[0]! : written;
}

/** Throws for a tool that the engine would run itself, since no result of a case could stop that. */
export function checkToolResults(
  cases: readonly { toolResults: ToolResults | undefined }[],
  agents: readonly { tools: readonly Tool[] }[],
  declaredTools: readonly Json[] = [],
): void {
  const toolsets = agents.map((
    { tools },
  ) => [...tools, ...declaredTools.map((tool) => readTool(tool))]);
  const names = new Set(cases.flatMap(({ toolResults }) => [...toolResults?.keys() ?? []]));
  for (const name of names) checkAnswerable(name, toolsets);
}

function checkAnswerable(name: string, toolsets: readonly (readonly Tool[])[]): void {
  const customIn = (tools: readonly Tool[]): string[] =>
    tools.flatMap((tool) => tool.type === "custom" && tool.name || []);
  const mayRunOnEngine = (tools: readonly Tool[]): boolean => {
    const servers = tools.flatMap(({ mcp_server_name: server }) => server ?? []);
    return [...BUILT_IN_TOOLS, DELEGATION_TOOL].includes(name) ||
      servers.some((server) => name.startsWith(`${server}__`)) ||
      (servers.length > 0 && !customIn(tools).includes(name));
  };
  const custom = toolsets.flatMap(customIn);
  if (custom.includes(name) && !toolsets.some(mayRunOnEngine)) return;
  const whose = toolsets.length > 1 ? "every agent" : "the agent";
  throw new UsageError(`tool_results: ${quote(name)} is not a custom tool of ${whose}`, {
    hints: [
      ...didYouMean(nearMatches(name, custom.filter((other) => other !== name))),
      "A tool that the engine runs, built in or of an MCP server, cannot be answered. --deny stops it.",
      "--tools and --mcp-config declare custom tools for a run.",
    ],
  });
}
