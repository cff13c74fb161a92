// Which files of a folder go to an agent.
import { join, posix } from "node:path";
import { quote, unreadable } from "../base/errors.ts";
import { explainSecrets, listWithheld, type Withheld } from "../base/withheld.ts";
import { systemClock } from "./clock.ts";
import { type GitOptions, unignoredPaths } from "./git_files.ts";
import { relativePath } from "./ignore_walk.ts";
import type { Input } from "./input.ts";
import { SecretRule } from "./secret_rule.ts";

export interface Skipped extends Withheld {
  reason: "secret" | "link" | "unusable";
}

export interface Folder {
  /** With its links resolved. */
  root: string;
  /** Relative, with forward slashes, sorted. */
  files: string[];
  /** What was left out although Git does not ignore it, sorted. A folder covers all below it. */
  skipped: Skipped[];
}

/** Files are read synchronously, so other work and Ctrl-C get a turn after this many. */
const FILES_PER_TURN = 200;

export async function readFolder(
  path: string,
  { input, ...options }: GitOptions & { input: Input },
): Promise<Folder> {
  const root = await Deno.realPath(path);
  if (!(await Deno.stat(root)).isDirectory) throw new Error("it is not a directory");
  const paths = (await unignoredPaths(root, options)).sort();
  const secrets = await SecretRule.forFolder(input, root);
  const infoOf = lstatWithin(root);
  const folder: Folder = { root, files: [], skipped: [] };
  const links: string[] = [];
  for (const [index, path] of paths.entries()) {
    if (index % FILES_PER_TURN === FILES_PER_TURN - 1) {
      await systemClock.sleep(0, options.context.interrupts.signal);
    }
    const info = infoOf(path);
    // A name that is not UTF-8 is listed with U+FFFD, and cannot be found by that.
    if (info ? info.isDirectory && isReadable(join(root, path)) : !path.includes("\ufffd")) {
      continue;
    }
    const isUsable = info && (info.isFile || info.isSymlink) && !/\p{Cc}/u.test(path);
    const detail = isUsable && info.isFile ? secrets.checkFile(path) : secrets.checkPath(path);
    if (detail) folder.skipped.push({ path, reason: "secret", detail });
    else if (!isUsable) folder.skipped.push({ path, reason: "unusable" });
    else (info.isSymlink ? links : folder.files).push(path);
  }

  // A link is followed only to a file that is sent anyway.
  const sent = new Set(folder.files);
  for (const path of links) {
    const target = await Deno.realPath(join(root, path)).catch(() => root);
    if (sent.has(relativePath(root, target))) folder.files.push(path);
    else folder.skipped.push({ path, reason: "link" });
  }
  folder.files.sort();
  folder.skipped.sort((a, b) => a.path < b.path ? -1 : 1);
  return folder;
}

/**
 * Examines paths without following any link on the way. Git still lists a tracked file that was
 * deleted, or whose folder was replaced by a link, and both count as missing.
 */
function lstatWithin(root: string): (path: string) => Deno.FileInfo | undefined {
  const isFolder = new Map([[".", true]]);
  return function infoOf(path): Deno.FileInfo | undefined {
    const parent = posix.dirname(path);
    if (!isFolder.has(parent)) isFolder.set(parent, infoOf(parent)?.isDirectory ?? false);
    try {
      return isFolder.get(parent) ? Deno.lstatSync(join(root, path)) : undefined;
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      throw unreadable(path, error);
    }
  };
}

function isReadable(folder: string): boolean {
  try {
    return Boolean([...Deno.readDirSync(folder)]);
  } catch {
    return false;
  }
}

const REASONS: Readonly<Record<Skipped["reason"], (files: Skipped[]) => string>> = {
  secret: explainSecrets,
  link: (files) => `links to a folder, or to a file that is not sent: ${listWithheld(files)}`,
  unusable: (files) =>
    `is no plain file, or has a name that cannot be mounted: ${listWithheld(files)}`,
};

/** A warning for each reason. `shown` is the folder as the user gave it. */
export function describeSkipped(shown: string, { skipped }: Pick<Folder, "skipped">): string[] {
  return [...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) =>
    `left out of ${quote(shown)}, as it ${REASONS[reason](files)}`
  );
}
