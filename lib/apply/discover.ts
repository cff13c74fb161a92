import { join } from "node:path";
import type { Input } from "../system/input.ts";
import { entriesOf, isDirectory } from "../system/directories.ts";
import { unreadable } from "../base/errors.ts";
import { MAX_INPUT_BYTES } from "../base/limits.ts";
import { declaresAgent, MARKDOWN_FILE } from "./markdown.ts";
import { isFoundSubagent } from "./subagents/subagent.ts";

const MANIFEST_FILE = /\.(ya?ml|json)$/i;

export interface FoundFiles {
  manifests: string[];
  /** Subagent files in directories. One of them may be no more than another agent's prompt. */
  subagents: string[];
  /** The other files in directories. */
  others: string[];
  /** The directories among the paths that hold none of the first two. */
  emptyDirectories: string[];
}

/**
 * The files that `paths` stand for, each once. Directories are searched to any depth, apart from
 * hidden entries and skill folders, whose files belong to the skill.
 */
export async function findManifestFiles(
  input: Input,
  paths: readonly string[],
  { skipUnreadable = false } = {},
): Promise<FoundFiles> {
  const found: FoundFiles = { manifests: [], subagents: [], others: [], emptyDirectories: [] };
  /** Whether each path that has been visited is or holds a manifest. */
  const visited = new Map<string, boolean>();

  async function visit(path: string, { named }: { named: boolean }): Promise<boolean> {
    const absolute = await input.resolve(path);
    const isFile = !await isDirectory(absolute);
    const role = isFile && !named ? await roleOf(absolute) : "manifests";
    if (role === "others") {
      found.others.push(path);
      return false;
    }
    const real = await Deno.realPath(absolute).catch(() => absolute);
    if (visited.has(real)) return visited.get(real) ?? false;
    visited.set(real, isFile);
    if (isFile) found[role].push(path);
    else if (await search(path, absolute)) visited.set(real, true);
    return visited.get(real) ?? false;
  }

  async function search(path: string, absolute: string): Promise<boolean> {
    const entries = await entriesOf(absolute).catch((cause: unknown) => {
      if (skipUnreadable) return [];
      throw unreadable(path, cause);
    });
    const names = entries.filter((name) => !name.startsWith(".") && name !== "node_modules");
    if (names.includes("SKILL.md")) {
      // A stray SKILL.md hides the manifests beside it, which pruning has to notice.
      const hidden = names.filter((name) => MANIFEST_FILE.test(name));
      for (const name of hidden) found.others.push(join(path, name));
      return false;
    }
    let hasManifest = false;
    for (const name of names) {
      hasManifest = await visit(join(path, name), { named: false }) || hasManifest;
    }
    return hasManifest;
  }

  for (const path of paths) {
    if (path === "-" || path.trim() === "") found.manifests.push(path);
    else if (!await visit(path, { named: true })) found.emptyDirectories.push(path);
  }
  return found;
}

/** Prompts and READMEs sit among manifests, so a Markdown file that cannot be read is passed over. */
async function roleOf(path: string): Promise<"manifests" | "subagents" | "others"> {
  if (!MARKDOWN_FILE.test(path)) return MANIFEST_FILE.test(path) ? "manifests" : "others";
  const info = await Deno.stat(path).catch(() => undefined);
  if (!info?.isFile || info.size > MAX_INPUT_BYTES) return "others";
  // NULs are dropped so that an agent saved as UTF-16 is found. Reading it then says what is wrong.
  const text = (await Deno.readTextFile(path).catch(() => ""))
    .replace(/[\0\ufffd]/g, "").replace(/\r\n?/g, "\n");
  if (declaresAgent(text)) return "manifests";
  return isFoundSubagent(text, path) ? "subagents" : "others";
}
