// Applies ignore files without Git: outside a work tree, in an ignored folder, or where Git fails.
import { dirname, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { unreadable } from "../base/errors.ts";

/** The patterns of one ignore file, which hold below `base`. */
interface IgnoreFile {
  base: string;
  patterns: Ignore;
}

export function hasGitEntry(folder: string): boolean {
  try {
    // Most paths that are asked about are files, and a failed look-up costs more than this one.
    return Deno.statSync(folder).isDirectory && Boolean(Deno.lstatSync(join(folder, ".git")));
  } catch {
    return false;
  }
}

/** The top of the work tree that holds this absolute path, if any does. */
export function workTreeOf(folder: string): string | undefined {
  if (hasGitEntry(folder)) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

/**
 * The relative paths below `root` that no ignore file names. A repository, or a folder that cannot
 * be read, is listed as one path and not entered.
 */
export async function walkFolder(root: string, globalIgnoreFile?: string): Promise<string[]> {
  const paths: string[] = [];
  async function walk(folder: string, inherited: readonly IgnoreFile[]): Promise<void> {
    const entries = await Array.fromAsync(Deno.readDir(folder)).catch((error: unknown) => {
      if (folder === root) throw error;
    });
    if (!entries || (folder !== root && entries.some(({ name }) => name === ".git"))) {
      return void paths.push(relativePath(root, folder));
    }
    const rules = [...inherited, ...await ignoreFile(folder, ".gitignore")];
    for (const { name, isDirectory } of entries) {
      const absolute = join(folder, name);
      if (name === ".git" || isIgnored(absolute, { rules, isDirectory })) continue;
      if (isDirectory) await walk(absolute, rules);
      else paths.push(relativePath(root, absolute));
    }
  }
  await walk(root, await rulesAbove(root, globalIgnoreFile));
  return paths;
}

/** With forward slashes. */
export function relativePath(from: string, to: string): string {
  return relative(from, to).split(sep).join("/");
}

async function ignoreFile(base: string, name: string): Promise<IgnoreFile[]> {
  const path = resolve(base, name);
  try {
    const text = new TextDecoder().decode(await Deno.readFile(path));
    return [{ base, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return [];
    }
    throw unreadable(path, error);
  }
}

/** The rules of the repository that holds `root`, outermost first, less those that ignore `root`. */
async function rulesAbove(root: string, globalFile: string | undefined): Promise<IgnoreFile[]> {
  const workTree = workTreeOf(root);
  if (workTree === undefined) return [];
  const rules: IgnoreFile[] = [];
  for (let folder = root; folder !== workTree;) {
    folder = dirname(folder);
    rules.unshift(...await ignoreFile(folder, ".gitignore"));
  }
  rules.unshift(...await ignoreFile(workTree, ".git/info/exclude"));
  if (globalFile) rules.unshift(...await ignoreFile(workTree, globalFile));
  return rules.filter((rule) =>
    rule.base === root || !isIgnored(root, { rules: [rule], isDirectory: true })
  );
}

/** As in Git, the innermost file that says anything of a path decides. */
function isIgnored(
  absolute: string,
  { rules, isDirectory }: { rules: readonly IgnoreFile[]; isDirectory: boolean },
): boolean {
  for (const { base, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(
      relativePath(base, absolute) + (isDirectory ? "/" : ""),
    );
    if (ignored || unignored) return ignored;
  }
  return false;
}
