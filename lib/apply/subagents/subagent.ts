// A Claude Code subagent file, read as an Agent manifest.
import { UsageError } from "../../base/errors.ts";
import { splitFrontMatter } from "../../base/front_matter.ts";
import { asObject, asString, isObject, type Json, type JsonObject } from "../../base/json.ts";
import { listWords, shorten } from "../../base/text.ts";
import type { YamlDocument } from "../../base/yaml.ts";
import { LONGEST_DESCRIPTION } from "../kinds/agent.ts";
import { INHERIT, MODEL_ALIASES } from "../kinds/agent_model.ts";
import { compact } from "../kinds/fields.ts";
import type { FieldPath, Finding } from "../kinds/kind.ts";
import { fieldMeantBy, fieldNamed, parseLooseHeader, READ_FIELDS } from "./header.ts";
import { convertTools } from "./tools.ts";

const CLAUDE_FOLDER = /[\\/]\.claude[\\/]agents[\\/]/;
const AGENTS_FOLDER = /[\\/]agents[\\/][^\\/]+$/;
/** A file that has one of these is in ork's own format. */
const MANIFEST_FIELDS = [
  "kind",
  "system",
  "system_file",
  "mcp_servers",
  "guardrail_ids",
  "multiagent",
];
/** These do not tell a subagent from a manifest. */
const SHARED_FIELDS = ["name", "description", "model", "effort", "tools", "skills"];

export interface Subagent extends YamlDocument {
  /** Set when the file leaves the exact model open. */
  modelAlias: string | undefined;
  /** What each part of the file became. */
  notes: string[];
  findings: Finding[];
}

/** Whether a file that a search of a directory came upon, at this absolute path, is a subagent. */
export function isFoundSubagent(text: string, path: string): boolean {
  const header = splitFrontMatter(text)?.header ?? "";
  if (!/^name[ \t]*:/m.test(header) || !/^description[ \t]*:/m.test(header)) return false;
  const isAmongAgents = CLAUDE_FOLDER.test(path) || AGENTS_FOLDER.test(path);
  const document = looseDocument(header, path);
  // Reading it then reports the fault.
  if (!document) return isAmongAgents || /^(tools|model)[ \t]*:/m.test(header);
  const fields = asObject(document.value);
  return isSubagent(fields, path) && (isAmongAgents || hasClaudeCodeField(fields));
}

/** The manifest that the file stands for, or `undefined` if it is no subagent file. */
export function parseSubagent(
  text: string,
  { source, path }: { source: string; path: string },
): Subagent | undefined {
  const parts = splitFrontMatter(text);
  if (!parts || /^kind[ \t]*:/m.test(parts.header)) return undefined;
  const document = parseLooseHeader(parts.header, source);
  const written = asObject(document?.value);
  if (!document || !isSubagent(written, path)) return undefined;

  const keys = Object.keys(written);
  const fields = Object.fromEntries(keys.map((key) => [fieldNamed(key) ?? key, written[key]]));
  const { tools, notes, findings } = convertTools(fields);
  const modelAlias = aliasOf(fields.model);
  const id = modelAlias ? MODEL_ALIASES.get(modelAlias) : fields.model;
  const description = asString(fields.description)?.trim() ?? fields.description;
  const isTooLong = typeof description === "string" && description.length > LONGEST_DESCRIPTION;
  if (isTooLong) {
    notes.push(`the description is cut to the engine's ${LONGEST_DESCRIPTION} characters`);
  }
  const unread = keys.filter((key) => !isRead(fieldNamed(key), fields));
  if (unread.length > 0) notes.push(`these fields have no effect: ${listWords(unread, "and")}`);
  return {
    value: compact({
      kind: "Agent",
      name: fields.name,
      description: isTooLong ? cut(description) : description,
      model: fields.effort ? { id, effort: fields.effort } : id,
      system: parts.body.trim(),
      tools,
    }),
    lineOf(path: FieldPath): number {
      const field = path[1] === "effort" ? "effort" : path[0];
      const key = keys.find((key) => key === field) ??
        keys.find((key) => fieldNamed(key) === field);
      return document.lineOf(key === undefined ? [] : [key]);
    },
    modelAlias,
    notes,
    findings: [...keys.flatMap((key) => checkKey(key, keys)), ...findings],
  };
}

function looseDocument(header: string, source: string): YamlDocument | undefined {
  try {
    return parseLooseHeader(header, source);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/**
 * A file that would also do as a manifest is one, since there no `tools` means none and here it
 * means all. Only Claude Code's own folder decides otherwise.
 */
function isSubagent(fields: JsonObject, path: string): boolean {
  const isManifest = MANIFEST_FIELDS.some((field) => field in fields) || fields.type === "agent" ||
    asObject(fields.metadata).harness !== undefined || isObject(fields.model) ||
    [fields.tools, fields.skills].flat().some((item) => isObject(item) && "type" in item);
  if (isManifest || !("name" in fields)) return false;
  return hasClaudeCodeField(fields) || CLAUDE_FOLDER.test(path) ||
    (!("model" in fields) && "description" in fields);
}

function hasClaudeCodeField(fields: JsonObject): boolean {
  return [fields.tools].flat().some((entry) => typeof entry === "string") ||
    (typeof fields.model === "string" && aliasOf(fields.model) !== undefined) ||
    Object.keys(fields).some((key) => !SHARED_FIELDS.includes(fieldNamed(key) ?? "name"));
}

function aliasOf(model: Json | undefined): string | undefined {
  // `sonnet[1m]` asks for a larger context window, which is no setting of an agent.
  const alias = asString(model ?? INHERIT)?.trim().toLowerCase().replace(/\[1m\]$/, "");
  if (alias === "default") return INHERIT;
  return MODEL_ALIASES.has(alias ?? "") ? alias : undefined;
}

function isRead(field: string | undefined, fields: JsonObject): boolean {
  if (field === "permissionMode") return fields.permissionMode === "plan";
  if (field === "allowedTools") return !("tools" in fields);
  return field !== "hooks" && READ_FIELDS.includes(field ?? "");
}

function checkKey(key: string, keys: readonly string[]): Finding[] {
  const [field, meant] = [fieldNamed(key), fieldMeantBy(key)];
  if (!field) {
    return meant ? [{ path: [key], message: `unknown field. Did you mean "${meant}"?` }] : [];
  }
  const first = keys.find((other) => fieldNamed(other) === field);
  return first === key ? [] : [{ path: [key], message: `repeats ${first}` }];
}

// The engine counts UTF-16 units, and `shorten` counts characters.
function cut(description: string): string {
  const start = description.slice(0, LONGEST_DESCRIPTION + 1);
  return shorten(description, Array.from(start).length - 1);
}
