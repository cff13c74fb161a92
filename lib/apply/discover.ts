import { join, resolve } from "node:path";
import type { Input } from "../cli/input.ts";
import { quote, reasonOf, UsageError } from "../errors.ts";

const MANIFEST_FILE = /\.(ya?ml|json)$/i;

/**
 * The files that `paths` stand for, each once. Directories are searched to any depth, apart from
 * hidden entries and skill folders, whose YAML and JSON files belong to the skill.
 */
export async function findManifestFiles(input: Input, paths: readonly string[]): Promise<string[]> {
  const files: string[] = [];
  const visited = new Set<string>();

  async function visit(path: string, { named }: { named: boolean }): Promise<void> {
    const absolute = resolve(input.cwd, path);
    // What cannot be examined is passed on as a file, and reading it then says what is wrong.
    const isDirectory = await Deno.stat(absolute).then((info) => info.isDirectory, () => false);
    if (!isDirectory && !named && !MANIFEST_FILE.test(path)) return;
    const real = await Deno.realPath(absolute).catch(() => absolute);
    if (visited.has(real)) return;
    visited.add(real);
    if (!isDirectory) return void files.push(path);

    const names = await entriesOf(absolute, path);
    if (names.includes("SKILL.md")) return;
    for (const name of names) {
      if (name.startsWith(".") || name === "node_modules") continue;
      await visit(join(path, name), { named: false });
    }
  }

  for (const path of paths) {
    if (path === "-" || path.trim() === "") files.push(path);
    else await visit(path, { named: true });
  }
  return files;
}

async function entriesOf(directory: string, shown: string): Promise<string[]> {
  try {
    return (await Array.fromAsync(Deno.readDir(directory), ({ name }) => name)).sort();
  } catch (cause) {
    throw new UsageError(`cannot read ${quote(shown)}: ${reasonOf(cause)}`, { cause });
  }
}
