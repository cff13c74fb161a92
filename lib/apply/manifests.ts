// Reads manifests and makes every check that needs no server.
import { isAbsolute, join } from "node:path";
import { folderOf } from "../system/folder_of.ts";
import { type Input, sourceName } from "../system/input.ts";
import { UsageError } from "../base/errors.ts";
import { asObject, asText, type Json, type JsonObject } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import { findManifestFiles } from "./discover.ts";
import { identityOf, titleOf } from "./identity.ts";
import type { FieldPath, Finding, Manifest, Source } from "./kinds/kind.ts";
import { declaresAgent, MARKDOWN_FILE, parseMarkdownAgent } from "./markdown.ts";
import { inDependencyOrder } from "./order.ts";
import { locate, placeOf, throwIfAny } from "./problems.ts";
import type { Skipped } from "./skipped_files.ts";
import { parseSubagent } from "./subagents/subagent.ts";
import { kindOf, validate } from "./validate.ts";

interface Document {
  value: Json;
  source: Source;
  /** What the paths in it are relative to. */
  directory: string;
  /** Facts about the fields that the file's format implies. */
  implied?: JsonObject;
  notes?: string[];
  /** What is wrong in a file of another format, before it became this manifest. */
  findings?: Finding[];
}

/** The manifests in files, directories and stdin. Throws one `UsageError` with every problem. */
export async function readManifests(
  input: Input,
  paths: readonly string[],
): Promise<{ manifests: Manifest[]; skipped: Skipped[] }> {
  const found = await findManifestFiles(input, paths);
  const problems: string[] = [];
  const manifests: Manifest[] = [];
  const empty = [...found.emptyDirectories];
  const prompts = new Set<string>();
  async function read(file: string): Promise<void> {
    const documents = await documentsIn(input, file).catch((error: unknown) => {
      problems.push(describe(error));
    });
    if (documents?.length === 0) empty.push(file);
    for (const document of documents ?? []) {
      const prompt = asText(asObject(document.value).system_file);
      if (prompt) prompts.add(await input.resolve(pathIn(document, prompt)));
      const manifest = await toManifest(document, { input, problems });
      if (manifest) manifests.push(manifest);
    }
  }
  for (const file of found.manifests) await read(file);
  for (const file of found.subagents) {
    if (!prompts.has(await input.resolve(file))) await read(file);
  }
  throwIfAny([...problems, ...duplicatesIn(manifests), ...inDependencyOrder(manifests).cycles]);
  const skipped = [
    ...empty.map((path) => ({ path, isEmpty: true })),
    ...found.others.map((path) => ({ path, isEmpty: false })),
  ];
  if (manifests.length > 0) return { manifests, skipped };
  throw new UsageError(`no manifests in ${listWords(paths.map(sourceName), "or")}`, {
    hints: [
      "In a directory, .yaml, .yml and .json files count, except in hidden and skill folders.",
      "A .md file counts if its front matter has `kind: Agent`, if it is a Claude Code subagent, or if -f names it.",
    ],
  });
}

/** The files that declare each resource, by its identity. Those that do not parse are passed over. */
export async function declarationsIn(
  input: Input,
  directory: string,
): Promise<Map<string, string[]>> {
  const found = await findManifestFiles(input, [directory], { skipUnreadable: true });
  const files = new Map<string, string[]>();
  for (const file of [...found.manifests, ...found.subagents]) {
    for (const { value } of await documentsIn(input, file).catch(() => [])) {
      const kind = kindOf(value);
      if ("message" in kind) continue;
      const identity = identityOf(kind.name, asText(asObject(value)[kind.collection.naming.field]));
      files.set(identity, [...files.get(identity) ?? [], file]);
    }
  }
  return files;
}

function describe(error: unknown): string {
  if (error instanceof UsageError) return [error.message, ...error.hints].join(". ");
  throw error;
}

async function documentsIn(input: Input, path: string): Promise<Document[]> {
  const file = sourceName(path);
  const directory = folderOf(path);
  if (MARKDOWN_FILE.test(path)) {
    const text = await input.text(path);
    const subagent = declaresAgent(text)
      ? undefined
      : parseSubagent(text, { source: file, path: await input.resolve(path) });
    const { value, lineOf } = subagent ?? parseMarkdownAgent(text, file);
    const { modelAlias, notes = [], findings = [] } = subagent ?? {};
    const implied = { system_is_trimmed: true, model_alias: modelAlias };
    return [{ value, directory, source: { file, lineOf }, implied, notes, findings }];
  }
  return (await input.documents(path)).flatMap(({ value, lineOf }) => {
    if (!Array.isArray(value)) return [{ value, directory, source: { file, lineOf } }];
    // A list is how a JSON file holds several manifests.
    return value.map((item, index) => ({
      value: item,
      directory,
      source: { file, lineOf: (below: FieldPath) => lineOf([index, ...below]) },
    }));
  });
}

async function toManifest(
  document: Document,
  { input, problems }: { input: Input; problems: string[] },
): Promise<Manifest | undefined> {
  const { value, source, implied, notes = [] } = document;
  const kind = kindOf(value);
  if ("message" in kind) return void problems.push(locate(source, kind));
  const { kind: _kind, $schema: _schema, ...fields } = asObject(value);
  const findings = [...document.findings ?? [], ...validate(kind, fields)].sort((a, b) =>
    source.lineOf(a.path) - source.lineOf(b.path)
  );
  for (const finding of findings) problems.push(locate(source, finding));
  if (findings.length > 0) return undefined;

  const manifest = {
    kind,
    name: asText(fields[kind.collection.naming.field]),
    fields: { ...fields, ...implied },
    source,
    notes,
  };
  const written = kind.localContent && asText(fields[kind.localContent.field]);
  if (!kind.localContent || !written) return manifest;
  const path = pathIn(document, written);
  try {
    // A file may be called "-" here: only -f reads stdin.
    const content = await kind.localContent.read(path === "-" ? "./-" : path, input);
    return { ...manifest, fields: { ...fields, ...content } };
  } catch (error) {
    problems.push(locate(source, { path: [kind.localContent.field], message: describe(error) }));
    return manifest;
  }
}

function pathIn({ directory }: Document, written: string): string {
  return isAbsolute(written) ? written : join(directory, written);
}

function duplicatesIn(manifests: readonly Manifest[]): string[] {
  const groups = Map.groupBy(manifests, ({ kind, name }) => identityOf(kind.name, name));
  return [...groups.values()].flatMap(([first, ...others]) =>
    others.map((other) =>
      `${placeOf(other.source)}: ${titleOf(other)} is also declared at ${
        placeOf((first ?? other).source)
      }`
    )
  );
}
