// A path that an agent chose must stay inside the folder that it is written to.
import { join } from "node:path";
import { isUnfitForWindows } from "../base/windows_names.ts";
import { ALLOW_FILE } from "../base/withheld.ts";

/** Whether any file system takes `part` for a dot file: in another case, as a short name, or padded. */
function isSpellingOf(dotFile: string, part: string): boolean {
  const folded = part.normalize("NFKC").replace(/\p{Cf}/gu, "").replace(/[. ]+$/, "").toLowerCase();
  return folded === dotFile || folded === `${dotFile.slice(1, 7)}~1`;
}

/** Why a relative path with forward slashes may not be written, going by its text alone. */
export function unsafeName(name: string): string | undefined {
  const parts = name.split("/");
  if (
    parts.some((part) => ["", ".", ".."].includes(part)) || /[\\\p{Cc}]/u.test(name) ||
    (Deno.build.os === "windows" && parts.some(isUnfitForWindows))
  ) return "its name is not a plain path within the folder";
  // Git would run a hook or a setting that was put there.
  if (parts.some((part) => isSpellingOf(".git", part))) {
    return "it would be part of a Git repository's own files";
  }
  // At any depth, since a subfolder can be sent by itself.
  if (parts.some((part) => isSpellingOf(ALLOW_FILE, part))) {
    return `only you may change ${ALLOW_FILE}, which lets secrets be sent`;
  }
}

/** Why `name` may not be written below `root`, or `undefined` if it may. */
export async function unsafePath(root: string, name: string): Promise<string | undefined> {
  const reason = unsafeName(name);
  if (reason) return reason;
  let path = root;
  for (const part of name.split("/")) {
    path = join(path, part);
    const info = await Deno.lstat(path).catch(() => undefined);
    if (!info) return undefined;
    if (!info.isFile && !info.isDirectory) {
      return "a link or a device on its path could lead out of the folder";
    }
  }
}
