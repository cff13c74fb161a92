// Whether a folder is the one that a patch was made for. New files apply cleanly anywhere, so a merge
// cannot tell.
import { join } from "node:path";
import { OrkError, quote } from "../base/errors.ts";
import { isDirectory } from "../system/directories.ts";
import { type GitOptions, isCloneOf } from "../system/git_files.ts";
import type { Part } from "./run_patch.ts";

export class WrongFolder extends OrkError {}

export async function checkExists({ root, copy }: Part): Promise<void> {
  if (await isDirectory(root)) return;
  throw new WrongFolder(`there is no folder ${quote(root)} for the changes to ${quote(copy.name)}`);
}

export async function checkGuess(
  { root, copy, change }: Part,
  context: GitOptions["context"],
): Promise<void> {
  if (copy.isRepository) {
    if (await isCloneOf(context, { folder: root, repository: copy.name })) return;
    throw new WrongFolder(`${quote(root)} is not the top of a clone of ${quote(copy.name)}`);
  }
  const gone = new Set(change.files.flatMap(({ path, after }) => after ? [] : path));
  const expected = [...change.sent?.keys() ?? []].filter((path) => !gone.has(path));
  let absent = 0;
  for (const path of expected) {
    if (!await Deno.lstat(join(root, path)).catch(() => undefined)) absent++;
  }
  if (absent > expected.length / 2) {
    throw new WrongFolder(
      `${quote(root)} lacks most of the files that were sent as ${quote(copy.name)}`,
    );
  }
}
