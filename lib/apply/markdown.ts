// An agent as a Markdown file: front matter for its fields, and the body as its system prompt.
import { UsageError } from "../base/errors.ts";
import { splitFrontMatter } from "../base/front_matter.ts";
import { asText, isObject, type JsonObject } from "../base/json.ts";
import { formatYaml, parseYaml, type YamlDocument } from "../base/yaml.ts";
import { resembles } from "../base/typos.ts";

export const MARKDOWN_FILE = /\.(md|markdown)$/i;

// A pattern and not a parse, so that a slip in an agent's front matter is an error, and does not
// turn the file into one that is passed over.
const WORD_FIELD =
  /(?:^|^\{[ \t]*|,(?<=^\{.{0,999})[ \t]*)["']?(\w+)["']?[ \t]*:[ \t\u00a0]*["']?(\w+)["']?[ \t]*(?=[,}#]|$)/gm;

/** Whether a file that was found in a directory says that it is an agent, perhaps with a typo. */
export function declaresAgent(text: string): boolean {
  const header = splitFrontMatter(text)?.header ??
    (/^\s*---/.test(text) ? text.split("\n\n")[0] : "");
  return (header ?? "").matchAll(WORD_FIELD)
    .some(([, key = "", value = ""]) => resembles(key, "kind") && resembles(value, "Agent"));
}

/** The manifest in a Markdown file. Its `kind` may be left out, as in a file for `ant apply`. */
export function parseMarkdownAgent(text: string, source: string): YamlDocument {
  const refuse = (line: number, problem: string): UsageError =>
    new UsageError(`${source}:${line}: ${problem}`);
  const parts = splitFrontMatter(text);
  const [document] = parts ? parseYaml(parts.header, { source }) : [];
  if (!parts || !document || !isObject(document.value)) {
    throw refuse(1, "an agent in Markdown must start with its fields between two --- lines");
  }
  const { value, lineOf } = document;
  const { kind = "Agent", type, ...fields } = value;
  const typo = Object.keys(fields).find((key) => resembles(key, "kind"));
  if (typo) throw refuse(lineOf([typo]), `${typo}: unknown field. Did you mean "kind"?`);
  if (kind !== "Agent" || (type ?? "agent") !== "agent") {
    throw refuse(
      lineOf([type ? "type" : "kind"]),
      "only an Agent can be written in Markdown, with `kind: Agent`",
    );
  }
  const system = parts.body.trim();
  const other = ["system", "system_file"].find((field) => fields[field]);
  if (system && other) {
    throw refuse(
      lineOf([other]),
      `${other}: cannot be used, as the text below the front matter is the prompt`,
    );
  }
  return { value: { kind, ...fields, ...system && { system } }, lineOf };
}

/** Whether reading a prompt back from a file would give the same text. */
export function survivesInFile(prompt: string): boolean {
  return prompt.isWellFormed() && !/^\ufeff|\r|\0/.test(prompt);
}

/** A prompt that the body could not hold as it is stays in the front matter. */
export function formatMarkdownAgent(manifest: JsonObject): string {
  const { system, ...fields } = manifest;
  const prompt = asText(system);
  return survivesInFile(prompt) && /^\S/.test(prompt)
    ? `---\n${formatYaml(fields)}---\n\n${prompt.trimEnd()}\n`
    : `---\n${formatYaml(manifest)}---\n`;
}
