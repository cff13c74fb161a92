// A file of custom tools: a list of `name`, `description`, `schema` and `command`.
import { quote, UsageError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { type Input, sourceName } from "../../system/input.ts";
import { BUILT_IN_TOOLS } from "./calls.ts";
import type { ToolCommand } from "./command.ts";
import { customTool, TOOL_LIMITS } from "./declaration.ts";

export interface DeclaredTool {
  name: string;
  /** As the engine takes it. */
  declaration: JsonObject;
  /** As the file has it. */
  schema: JsonObject;
  command: ToolCommand | undefined;
}

/** `type` and `input_schema` let a tool be copied from an agent as it is. */
const FIELDS = ["name", "description", "schema", "command", "type", "input_schema"];

/** A command runs in the file's folder. */
export async function readToolsFile(input: Input, path: string): Promise<DeclaredTool[]> {
  const documents = await input.documents(path);
  const [{ compileSchema }, { folderOf }] = await Promise.all([
    import("../../base/json_schema.ts"),
    import("../../system/folder_of.ts"),
  ]);
  const cwd = await input.resolve(folderOf(path));
  const tools: DeclaredTool[] = [];
  for (const { value, lineOf } of documents) {
    const wrapped = isObject(value) && Object.keys(value).join() === "tools";
    const listed = wrapped ? value.tools ?? null : value;
    for (const [index, entry] of (Array.isArray(listed) ? listed : [listed]).entries()) {
      const steps = [...wrapped ? ["tools"] : [], ...Array.isArray(listed) ? [index] : []];
      const place = (field?: string): string =>
        `${sourceName(path)}:${lineOf(field ? [...steps, field] : steps)}`;
      const tool = toolOf(entry, { place, cwd });
      compileSchema(tool.schema, `${place("schema")}: the schema`);
      if (tools.some(({ name }) => name === tool.name)) {
        throw new UsageError(`${place("name")}: the tool ${quote(tool.name)} is declared twice`);
      }
      tools.push(tool);
    }
  }
  if (tools.length === 0) throw new UsageError(`${sourceName(path)} declares no tool`);
  return tools;
}

function toolOf(
  entry: Json,
  { place, cwd }: { place(field?: string): string; cwd: string },
): DeclaredTool {
  if (!isObject(entry)) {
    throw new UsageError(`${place()}: a tool has a name, a description, a schema and a command`);
  }
  const wrong = (field: string, problem: string): UsageError =>
    new UsageError(`${place(field)}: ${field} ${problem}`);
  const unknown = Object.keys(entry).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined) {
    throw new UsageError(`${place(unknown)}: a tool has no field ${quote(unknown)}`, {
      hints: didYouMean(nearMatches(unknown, FIELDS)),
    });
  }
  const { name, description, command, schema = entry.input_schema ?? { type: "object" } } = entry;
  if (typeof name !== "string" || !/^[\w-]{1,128}$/.test(name)) {
    throw wrong("name", "must be 1 to 128 letters, digits, _ or -");
  }
  if (BUILT_IN_TOOLS.includes(name)) {
    throw wrong("name", `${quote(name)} is that of a built-in tool`);
  }
  if (
    typeof description !== "string" || !description.trim() ||
    description.length > TOOL_LIMITS.description
  ) {
    throw wrong("description", `must be text of 1 to ${TOOL_LIMITS.description} characters`);
  }
  if (command !== undefined && (typeof command !== "string" || !command.trim())) {
    throw wrong("command", "must be one line for the shell, as text");
  }
  if (!isObject(schema) || (schema.type ?? "object") !== "object") {
    throw wrong("schema", "must be the JSON Schema of an object");
  }
  return {
    name,
    declaration: customTool(name, description, schema),
    schema,
    command: command === undefined ? undefined : { command, cwd },
  };
}
