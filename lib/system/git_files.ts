// The paths in a folder that Git does not ignore: from Git itself in a work tree, else by a walk.
import { basename, dirname, join } from "node:path";
import { quote } from "../base/errors.ts";
import type { Context } from "./context.ts";
import { hasGitEntry, walkFolder, workTreeOf } from "./ignore_walk.ts";
import type { ProcessResult } from "./subprocess.ts";

export interface GitOptions {
  context: Pick<Context, "run" | "env" | "interrupts">;
  warn(message: string): void | Promise<void>;
}

/** A repository's own configuration can name programs to run, and ork may not trust it. */
const SAFE_SETTINGS = ["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"];
const ENVIRONMENT = {
  // Inside a Git hook these name the hook's repository, which may not be the folder's.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  // A partial clone would fetch a missing .gitignore, through a command that it may configure.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
  GIT_OPTIONAL_LOCKS: "0",
};

/**
 * Relative to `root`, with forward slashes, in no order. Submodules and nested repositories are
 * listed too. A tracked path need not exist, and may be of any type.
 */
export async function unignoredPaths(root: string, options: GitOptions): Promise<string[]> {
  const paths = new Set<string>();
  for (const listed of await pathsInOneRepository(root, options)) {
    const path = listed.replace(/\/$/, "");
    const absolute = join(root, path);
    if (!hasGitEntry(absolute) || Deno.lstatSync(absolute).isSymlink) paths.add(path);
    else for (const inner of await unignoredPaths(absolute, options)) paths.add(`${path}/${inner}`);
  }
  return [...paths];
}

async function pathsInOneRepository(root: string, options: GitOptions): Promise<string[]> {
  const workTree = workTreeOf(root);
  if (workTree === undefined) return await walkFolder(root);
  const git = (folder: string, ...args: string[]): Promise<ProcessResult> =>
    runGit(options.context, ["-C", folder, ...args]);

  // Whoever names an ignored folder, such as a build's output, wants what is in it.
  const isIgnored = root !== workTree &&
    (await git(dirname(root), "check-ignore", "--quiet", `./${basename(root)}`)).code === 0;
  if (!isIgnored) {
    const { code, stdout, stderr } = await git(
      root,
      ...["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    );
    const [complaint] = stderr.trim().split("\n");
    if (code === 0) {
      if (complaint) await options.warn(`git, listing ${quote(root)}: ${complaint}`);
      return stdout.split("\0").filter((path) => path !== "" && path !== "./");
    }
    await options.warn(
      `git cannot list ${quote(root)} (${complaint}), so tracked files that match an ignore ` +
        "pattern are left out",
    );
  }
  const { env } = options.context;
  const configured = (await git(root, "config", "--path", "core.excludesFile")).stdout.trim();
  const configHome = env("XDG_CONFIG_HOME") ?? (env("HOME") && `${env("HOME")}/.config`);
  return await walkFolder(root, configured || (configHome && `${configHome}/git/ignore`));
}

/**
 * Whether `folder` is the top of a work tree whose remotes, if it has any, include a repository of
 * this name or address. The owner does not count, so that a fork will do.
 */
export async function isCloneOf(
  context: GitOptions["context"],
  { folder, repository }: { folder: string; repository: string },
): Promise<boolean> {
  if (!hasGitEntry(folder)) return false;
  const { stdout } = await runGit(context, ["-C", folder, "config", "--get-regexp", REMOTE_URL]);
  const remotes = stdout.split("\n").filter(Boolean).map(repositoryName);
  return remotes.length === 0 || remotes.includes(repositoryName(repository));
}

const REMOTE_URL = String.raw`^remote\..*\.url$`;

/** Its letters alone, since a run's name for a repository may differ in punctuation or a number. */
function repositoryName(address: string): string {
  return address.trim().replace(/\/*(\.git)?\/*(#.*)?$/, "").replace(/.*[ /:\\]/, "")
    .replace(/\P{L}/gu, "").toLowerCase();
}

export async function runGit(
  context: GitOptions["context"],
  args: string[],
): Promise<ProcessResult> {
  const { signal } = context.interrupts;
  try {
    return await context.run("git", [...SAFE_SETTINGS, ...args], { env: ENVIRONMENT, signal });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    return { code: 127, stdout: "", stderr: "it is not installed" };
  }
}
