// Writes an export as a tree that `apply -f` reads back: KIND/NAME.yaml, with its files beside it.
import { createHash } from "node:crypto";
import { basename, dirname, join, relative } from "node:path";
import type { ApiClient } from "../api/client.ts";
import { readSkill } from "../api/resources/skill.ts";
import { sha256Hex } from "../base/crypto.ts";
import { cannot, quote } from "../base/errors.ts";
import { statIfPresent } from "../system/files.ts";
import type { Input } from "../system/input.ts";
import type { StateStore } from "../system/state.ts";
import { isReplaceable, writeReplaceable } from "../system/user_files.ts";
import { asText, type JsonObject } from "../base/json.ts";
import { listSkillFiles } from "../skills/directory.ts";
import { isUnfitForWindows } from "../base/windows_names.ts";
import { formatYaml } from "../base/yaml.ts";
import type { Export, Exported } from "./export.ts";
import { identityOf, titleOf } from "./identity.ts";
import { KINDS } from "./kinds/mod.ts";
import { declarationsIn } from "./manifests.ts";
import { declaresAgent, formatMarkdownAgent, survivesInFile } from "./markdown.ts";
import type { UnpackedFile } from "../skills/archive.ts";
import { downloadSkill } from "../skills/download.ts";
import { idOf } from "./workspace.ts";

const LONGEST_STEM = 60;

interface Destination {
  api: ApiClient;
  input: Input;
  state: StateStore;
  /** An absolute path. */
  directory: string;
  /** Whether agents are written as Markdown. */
  markdown: boolean;
  /** Replaces files that ork did not write, or that have changed since. */
  force: boolean;
}

interface OutputFile {
  /** Below the directory. */
  path: string;
  content: string | Uint8Array;
  mode?: number;
}

export interface WrittenExport {
  /** The manifests that were written. All paths are below the directory. */
  manifests: string[];
  /** The files that hold something else, each of which kept its resource from being written. */
  conflicts: string[];
}

/**
 * Adds to the warnings and omissions. One resource is written at a time, so that only one skill is
 * in memory, and it is written whole or not at all.
 */
export async function writeExport(result: Export, to: Destination): Promise<WrittenExport> {
  await makeDirectory(to.directory);
  const written: WrittenExport = { manifests: [], conflicts: [] };
  const declarations = await declarationsIn(to.input, to.directory);
  for (const resource of result.resources) {
    const folder = resource.kind.collection.plural.replaceAll(" ", "-");
    const base = join(folder, await stemOf(resource.name));
    const isMarkdown = to.markdown && resource.kind === KINDS.Agent;
    const files = resource.kind === KINDS.Skill
      ? await skillFiles(resource, { api: to.api, base, result })
      : isMarkdown
      ? [{ path: `${base}.md`, content: formatMarkdownAgent(resource.manifest) }]
      : yamlFiles(resource.manifest, base);
    const declaredIn = (declarations.get(identityOf(resource.kind.name, resource.name)) ?? [])
      .map((file) => relative(to.directory, file));
    const rival = await rivalAmong(declaredIn, { base, files, to });
    if (rival) {
      result.omissions.push(
        `${titleOf(resource)} (${idOf(resource.row)}): ${rival} declares it already`,
      );
      continue;
    }
    const conflicts = to.force ? [] : await conflictsAmong(files, to);
    written.conflicts.push(...conflicts);
    if (files.length === 0 || conflicts.length > 0) continue;
    for (const { path, content, ...options } of files) {
      await makeDirectory(dirname(join(to.directory, path)));
      await writeReplaceable(to.state, join(to.directory, path), content, options);
    }
    written.manifests.push(`${base}.${isMarkdown ? "md" : "yaml"}`);
    const warning = await removeLeftovers(resource, { base, files, to });
    if (warning) result.warnings.push(`${titleOf(resource)}: ${warning}`);
  }
  return written;
}

/** A file that would stay and declare the resource a second time, which apply refuses. */
async function rivalAmong(
  declaredIn: readonly string[],
  { base, files, to }: { base: string; files: readonly OutputFile[]; to: Destination },
): Promise<string | undefined> {
  for (const path of declaredIn.filter((path) => !files.some((file) => file.path === path))) {
    const isLeftover = [`${base}.yaml`, `${base}.md`].includes(path) &&
      await isReplaceable(to.state, join(to.directory, path));
    if (!isLeftover) return path;
  }
}

async function conflictsAmong(
  files: readonly OutputFile[],
  { state, directory }: Destination,
): Promise<string[]> {
  const conflicts: string[] = [];
  for (const { path, content } of files) {
    const hash = createHash("sha256").update(content).digest("hex");
    const absolute = join(directory, path);
    if (!await isReplaceable(state, absolute, [hash]).catch(cannot("read", absolute))) {
      conflicts.push(path);
    }
  }
  return conflicts;
}

/**
 * Removes what an earlier export wrote for the resource and this one does not, since apply would
 * read it. Resolves to a warning of the user's own files in a skill's folder.
 */
async function removeLeftovers(
  { kind }: Exported,
  { base, files, to }: { base: string; files: readonly OutputFile[]; to: Destination },
): Promise<string | undefined> {
  const candidates = kind === KINDS.Skill
    ? (await listSkillFiles(join(to.directory, base))).files.map(({ name }) => join(base, name))
    : [`${base}.yaml`, `${base}.md`];
  const current = new Set(files.map(({ path }) => path.normalize()));
  const kept: string[] = [];
  for (const path of candidates.filter((path) => !current.has(path.normalize()))) {
    const absolute = join(to.directory, path);
    if (!await statIfPresent(absolute)) continue;
    if (await isReplaceable(to.state, absolute)) {
      await Deno.remove(absolute).catch(cannot("remove", absolute));
    } else if (kind === KINDS.Skill) kept.push(path);
  }
  if (kept.length === 0) return undefined;
  const names = kept.map((path) => relative(base, path)).join(", ");
  return `its folder also holds ${names}, which apply would add to the skill`;
}

/**
 * A file name that is safe on every system. A name that had to be changed gets a digest after a
 * dot, which no unchanged name has. So no two names share a file, even in separate exports.
 */
async function stemOf(name: string): Promise<string> {
  const plain = name.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9_-]+/g, "-").slice(0, LONGEST_STEM).replace(/^-+|-+$/g, "");
  const isReserved = isUnfitForWindows(plain) || ["", "skill", "node_modules"].includes(plain);
  if (plain === name && !isReserved) return name;
  const digest = (await sha256Hex(name)).slice(0, 8);
  return `${isReserved ? `_${plain}` : plain}.${digest}`;
}

/** A prompt of several lines gets a file, unless reading that file back would alter it. */
function yamlFiles(manifest: JsonObject, base: string): OutputFile[] {
  const system = asText(manifest.system);
  // A prompt that starts like an agent in Markdown would be taken for one.
  const survives = survivesInFile(system) && !declaresAgent(system);
  if (!system.trim().includes("\n") || !survives) {
    return [{ path: `${base}.yaml`, content: formatYaml(manifest) }];
  }
  const fields = Object.entries(manifest)
    .map(([key, value]) =>
      key === "system" ? ["system_file", `${basename(base)}.md`] : [key, value]
    );
  return [
    { path: `${base}.md`, content: system },
    { path: `${base}.yaml`, content: formatYaml(Object.fromEntries(fields)) },
  ];
}

/** None for a skill that has to be left out. */
async function skillFiles(
  resource: Exported,
  { api, base, result }: { api: ApiClient; base: string; result: Export },
): Promise<OutputFile[]> {
  const title = titleOf(resource);
  const { files, leftOut } = await downloadSkill(api, readSkill(resource.row));
  const obstacle = files.length === 0 ? "it has no files" : clashAmong(files);
  if (obstacle) {
    result.omissions.push(`${title} (${idOf(resource.row)}): ${obstacle}`);
    return [];
  }
  if (leftOut.length > 0) {
    result.warnings.push(`${title}: hidden files are left out: ${leftOut.join(", ")}`);
  }
  return [
    ...files.map(({ name, bytes, executable }) => ({
      path: join(base, name),
      content: bytes,
      mode: executable ? 0o755 : 0o644,
    })),
    { path: `${base}.yaml`, content: formatYaml({ ...resource.manifest, path: basename(base) }) },
  ];
}

/** Why the files cannot all be written: some file systems ignore letter case in names. */
function clashAmong(files: readonly UnpackedFile[]): string | undefined {
  const taken = new Map<string, string>();
  for (const { name } of files) {
    const parts = name.split("/");
    if (Deno.build.os === "windows" && parts.some(isUnfitForWindows)) {
      return `Windows cannot hold a file named ${quote(name)}`;
    }
    for (let depth = 1; depth <= parts.length; depth++) {
      const path = parts.slice(0, depth).join("/");
      const spelling = depth < parts.length ? `${path}/` : path;
      const key = path.normalize().toLowerCase();
      const other = taken.get(key) ?? spelling;
      if (other !== spelling) return `its paths ${quote(other)} and ${quote(spelling)} would clash`;
      taken.set(key, spelling);
    }
  }
  return undefined;
}

async function makeDirectory(path: string): Promise<void> {
  await Deno.mkdir(path, { recursive: true }).catch(cannot("make the directory", path));
}
