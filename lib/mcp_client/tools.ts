// An MCP server's tools as custom tools of a run, named SERVER__TOOL.
import { quote, reasonOf } from "../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import { compileSchema } from "../base/json_schema.ts";
import { customTool, type Handler, TOOL_LIMITS, type ToolResult } from "../runs/mod.ts";
import type { Reporter } from "../system/reporter.ts";
import type { McpConnection } from "./connection.ts";

export interface ServerTool {
  name: string;
  declaration: JsonObject;
  handler: Handler;
}

/** The model's limit on a name also counts the prefix that the engine adds. */
const LONGEST_NAME = TOOL_LIMITS.name - "mcp__orca__".length;

/** A tool that cannot be offered is left out with a warning. */
export async function toolsOf(server: McpConnection, reporter: Reporter): Promise<ServerTool[]> {
  const listed = await server.listTools();
  if (listed.length === 0) await reporter.warn(`the MCP server ${quote(server.name)} has no tools`);
  const tools: ServerTool[] = [];
  for (const given of listed) {
    try {
      const tool = toolOf(server, given);
      if (tools.some(({ name }) => name === tool.name)) {
        throw new Error(`another one is named ${quote(tool.name)} too`);
      }
      tools.push(tool);
    } catch (error) {
      const what = `the tool ${quote(String(given.name))} of ${quote(server.name)}`;
      await reporter.warn(`${what} is left out: ${reasonOf(error)}`);
    }
  }
  return tools;
}

function toolOf(server: McpConnection, tool: JsonObject): ServerTool {
  const ownName = String(tool.name);
  const name = `${server.name}__${ownName}`.replace(/[^\w-]/g, "_");
  if (name.length > LONGEST_NAME) throw new Error(`its name passes ${LONGEST_NAME} characters`);
  if (asObject(tool.execution).taskSupport === "required") {
    throw new Error("it runs only as an MCP task");
  }
  const schema = asObject(tool.inputSchema);
  if ((schema.type ?? "object") !== "object") throw new Error("its input is not an object");
  compileSchema(schema, "its schema");
  const text = asString(tool.description)?.trim() || asString(tool.title)?.trim() || ownName;
  const description = text.length <= TOOL_LIMITS.description
    ? text
    : `${text.slice(0, TOOL_LIMITS.description - 3).toWellFormed()}...`;
  return {
    name,
    declaration: customTool(name, description, schema),
    handler: {
      server: server.name,
      schema,
      run: async ({ input }, { signal }) => resultOf(await server.callTool(ownName, input, signal)),
    },
  };
}

function resultOf({ content, structuredContent, isError }: JsonObject): ToolResult {
  const parts = asArray(content).map((block) => textOf(asObject(block)));
  if (parts.length === 0 && structuredContent) parts.push(JSON.stringify(structuredContent));
  return { result: parts.join("\n"), isError: isError === true };
}

/** The engine would give the model any other block as JSON, with its data in base64. */
function textOf(block: JsonObject): string {
  const { text, uri, mimeType } = block.type === "resource" ? asObject(block.resource) : block;
  if (typeof text === "string") return text;
  if (block.type === "resource_link") return `[Link: ${uri}]`;
  return `[Not shown, as it is not text: ${[mimeType ?? block.type, uri ?? []].flat().join(", ")}]`;
}
