// The cases of a batch or an eval. Every fault in them is found before any run starts.
import { resolve } from "node:path";
import { quote, UsageError } from "../../base/errors.ts";
import { isTextList } from "../../base/json.ts";
import { hasUnsafe } from "../../base/text.ts";
import { checkedPrompt } from "../../runs/mod.ts";
import { folderOf } from "../../system/folder_of.ts";
import { type Input, sourceName } from "../../system/input.ts";
import type { Expectation } from "../checks/types.ts";
import { expectationsOf, type ExpectTemplate } from "./expectations.ts";
import { Fields, type Given, isBlank, isNear, stepsOf, strayField, textOf } from "./fields.ts";
import type { CaseFormat } from "./formats.ts";
import { fieldName, type Row } from "./row.ts";
import { readRows } from "./rows.ts";
import { fieldsIn, fillIn } from "./template.ts";
import { type ToolResults, toolResultsOf } from "./tool_results.ts";
import { type Turn, turnsOf } from "./turns.ts";

export interface Case {
  id: string;
  /** For a reader. That of a conversation has all its messages, each after its number. */
  prompt: string;
  /** What is sent, one for each turn. */
  messages: string[];
  toolResults: ToolResults | undefined;
  /** Absolute paths. */
  files: string[];
  /** Read only for an eval, as is `strict`. */
  expectations: Expectation[];
  /** Whether one run that does not pass fails any gate. */
  strict: boolean;
  /** The line that it starts on. */
  line: number;
}

export interface CaseFile {
  /** Names the file in messages. */
  source: string;
  /** What the paths in it start from. */
  directory: string;
  cases: Case[];
  /** Of all its cases in order, also when only some are to run. */
  suiteIds: ReadonlySet<string>;
}

export interface CaseOptions {
  format?: CaseFormat | undefined;
  encoding?: string | undefined;
  /** Without one, each case has a `prompt`. */
  template?: string | undefined;
  /** Set for an eval, to the checks that every case gets beside its own. */
  expect?: readonly ExpectTemplate[] | undefined;
  /** Fields to drop, whatever their names mean to ork. */
  ignored?: readonly string[] | undefined;
}

/** An id goes into a run's metadata, and into the name of a folder. */
const LONGEST_ID = 200;

export async function readCases(
  input: Input,
  path: string,
  options: CaseOptions = {},
): Promise<CaseFile> {
  const { format, encoding, template, expect = [] } = options;
  const source = sourceName(path);
  const bytes = await input.bytes(path);
  const directory = await input.resolve(folderOf(path));
  const used = template === undefined ? ["prompt"] : fieldsIn(template);
  const needed = [...used, ...expect.flatMap((flag) => fieldsIn(flag.template))]
    .filter((name) => name !== "id");
  const rows = await readRows(bytes, { source, format, encoding, needed });
  if (rows.length === 0) throw new UsageError(`${source} holds no cases`);

  const ignored = options.ignored?.map(fieldName) ?? [];
  const alwaysEmpty = new Set(needed);
  const byId = new Map<string, Case>();
  for (const row of rows) {
    atLine({ source }, row, () => {
      const fields = new Fields(row, ignored);
      const id = idOf(fields.get("id")) ?? String(byId.size + 1);
      const other = byId.get(id);
      if (other) throw new UsageError(`the id ${quote(id)} is also that of line ${other.line}`);
      byId.set(id, caseOf(fields, { ...options, id, line: row.line, used, directory }));
      for (const name of alwaysEmpty) if (!isBlank(fields.get(name))) alwaysEmpty.delete(name);
    });
  }
  const [empty] = alwaysEmpty;
  if (empty !== undefined && template !== undefined) {
    throw new UsageError(`${source}: ${quote(empty)} is empty in every case`);
  }
  return { source, directory, cases: [...byId.values()], suiteIds: new Set(byId.keys()) };
}

/** Puts the file and the line before any `UsageError` of `work`. */
export function atLine<T>(
  file: Pick<CaseFile, "source">,
  row: Pick<Row, "line">,
  work: () => T,
): T {
  const locate = (error: unknown): never => {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${file.source}:${row.line}: ${error.message}`, error);
  };
  try {
    const result = work();
    return result instanceof Promise ? result.catch(locate) as T : result;
  } catch (error) {
    return locate(error);
  }
}

interface CaseSetting extends CaseOptions, Pick<Case, "id" | "line"> {
  /** The fields that the prompt is made from. */
  used: readonly string[];
  directory: string;
}

function caseOf(fields: Fields, setting: CaseSetting): Case {
  const { id, line, expect, directory } = setting;
  const files = filesOf(fields.get("files")).map((name) => resolve(directory, name));
  const turns = conversationOf(fields, setting) ?? [{
    prompt: checkedPrompt(promptOf(fields, setting, { hasFiles: files.length > 0 })),
    expectations: undefined,
  }];
  const results = fields.unread().includes("tool_results") && fields.require("tool_results");
  const toolResults = results ? toolResultsOf(results) : undefined;
  const strict = expect !== undefined && strictOf(fields.get("strict"));
  const expectations = expect
    ? expectationsOf(fields, expect, turns.map((turn) => turn.expectations))
    : [];
  for (const name of fields.unread()) {
    const known = ["files", "tool_results", ...expect ? ["strict"] : []];
    const meant = known.find((other) =>
      isNear(name.replace(/(?<=^tool.?results?)\..*/, ""), other)
    );
    if (meant) throw strayField(name, meant);
    if (isNear(name, "turns") && Array.isArray(fields.get(name)?.value)) {
      throw strayField(name, "turns");
    }
  }
  const messages = turns.map(({ prompt }) => prompt);
  const prompt = messages.length === 1
    ? messages[0]!
    : messages.map((message, index) => `Turn ${index + 1}: ${message}`).join("\n\n");
  return { id, prompt, messages, toolResults, files, expectations, strict, line };
}

/** A dataset's `turns` is only data if it is a count, or if `--prompt` takes a part of it. */
function conversationOf(
  fields: Fields,
  { template, used, expect }: CaseSetting,
): Turn[] | undefined {
  const given = fields.get("turns");
  const hasPrompt = template !== undefined || !isBlank(fields.get("prompt"));
  if (!given || isBlank(given) || used.some((name) => stepsOf(name)[0] === "turns")) {
    return undefined;
  }
  if (!hasPrompt) return turnsOf(given, { isEval: expect !== undefined });
  if (/^\d+$/.test(textOf(given))) return undefined;
  throw new UsageError(`a case with "turns" takes no ${template ? "--prompt" : '"prompt"'}`, {
    hints: ["If they are only data, add --ignore-field turns"],
  });
}

function promptOf(
  fields: Fields,
  { id, template, used }: CaseSetting,
  { hasFiles }: { hasFiles: boolean },
): string {
  const valueOf = (name: string): string => name === "id" ? id : textOf(fields.require(name));
  if (template === undefined && typeof (fields.require("prompt").written ?? "") !== "string") {
    throw new UsageError('"prompt" is a list or a map, and not a text', {
      hints: ["Put it in quotes, or take a part of it, as in --prompt '{{prompt.0.content}}'."],
    });
  }
  const prompt = fillIn(template ?? "{{prompt}}", valueOf);
  if (hasFiles || used.some((name) => valueOf(name).trim() !== "")) return prompt;
  if (used.length > 0) {
    throw new UsageError(
      `${used.map(quote).join(" and ")} ${used.length > 1 ? "are" : "is"} empty`,
    );
  }
  throw new UsageError(
    "--prompt names no field, and this case has no files, so nothing of it would be sent",
    { hints: ["Name a field in --prompt as {{NAME}}."] },
  );
}

function strictOf(field: Given | undefined): boolean {
  const text = field ? textOf(field).trim() : "";
  if (/^(true|yes|1)$/i.test(text)) return true;
  if (/^(false|no|0|)$/i.test(text)) return false;
  throw new UsageError(`"strict" is true or false, and not ${quote(text)}`);
}

function idOf(field: Given | undefined): string | undefined {
  if (isBlank(field)) return undefined;
  const id = typeof field?.written === "string" ? field.written.trim().normalize() : undefined;
  if (id && id.length <= LONGEST_ID && !hasUnsafe(id) && !/[\n\t]/.test(id) && id.isWellFormed()) {
    return id;
  }
  throw new UsageError(`an id is one line of text, of at most ${LONGEST_ID} characters`);
}

/** A cell of a table holds several, between semicolons or on lines of their own. */
function filesOf(field: Given | undefined): string[] {
  if (isBlank(field)) return [];
  const names = typeof field?.written === "string" ? field.written.split(/[;\n]/) : field?.written;
  if (!isTextList(names)) throw new UsageError('"files" is a path, or a list of paths');
  return names.map((name) => name.trim()).filter(Boolean);
}
