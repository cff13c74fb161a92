// The front matter of a Claude Code subagent file. Claude Code reads it more loosely than YAML does.
import { UsageError } from "../../base/errors.ts";
import { parseYaml, type YamlDocument } from "../../base/yaml.ts";
import { resembles } from "../../base/typos.ts";

/** The fields that decide what the agent is and may do. A typo in one of these is an error. */
export const READ_FIELDS = [
  "name",
  "description",
  "model",
  "effort",
  "tools",
  "allowedTools",
  "disallowedTools",
  "permissionMode",
  "hooks",
];

/** Claude Code's other fields, which an agent on the engine has no counterpart for. */
const UNREAD_FIELDS = [
  "color",
  "maxTurns",
  "skills",
  "mcpServers",
  "memory",
  "background",
  "isolation",
  "initialPrompt",
];

const KEY_LINE = /^([\w-]+)[ \t]*:[ \t]*(.*)$/;

/** `disallowedTools` for `disallowed-tools` too. */
export function fieldNamed(key: string): string | undefined {
  const plain = key.replace(/[-_]/g, "").toLowerCase();
  return [...READ_FIELDS, ...UNREAD_FIELDS].find((field) => field.toLowerCase() === plain);
}

export function fieldMeantBy(key: string): string | undefined {
  return fieldNamed(key) ?? READ_FIELDS.find((field) => resembles(key.replace(/[-_]/g, ""), field));
}

/** Also takes an unquoted description or list of tools that is not YAML, as with `Examples: …`. */
export function parseLooseHeader(header: string, source: string): YamlDocument | undefined {
  try {
    return parseYaml(header, { source })[0];
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return parseYaml(withQuotes(header), { source })[0];
  }
}

/** Every field stays on its line, so that errors give the file's own line numbers. */
function withQuotes(header: string): string {
  const lines = header.split("\n");
  const startsField = (line: string): boolean => !!fieldMeantBy(KEY_LINE.exec(line)?.[1] ?? "");
  for (let index = 0; index < lines.length; index++) {
    const [, key = "", value = ""] = KEY_LINE.exec(lines[index] ?? "") ?? [];
    const field = fieldNamed(key) ?? "";
    if (/tools$/i.test(field) && /^[\w*]/.test(value)) {
      lines[index] = `${key}: ${JSON.stringify(value.replace(/\s#.*/, ""))}`;
    }
    if (field !== "description" || /^([|>][+-]?|"([^"\\]|\\.)*"|'[^']*')\s*$/.test(value)) continue;
    // Examples often follow on lines of their own, such as `user: "Review this"`.
    const [start, text] = [index, [value]];
    while (index + 1 < lines.length && !startsField(lines[index + 1] ?? "")) {
      text.push(lines[++index] ?? "");
      lines[index] = "";
    }
    lines[start] = `${key}: ${JSON.stringify(text.join("\n").trim())}`;
  }
  return lines.join("\n");
}
