// Carries out a plan. Each file is whole at any moment, and a second attempt finishes the first.
import { dirname, join } from "node:path";
import { cannot, OrkError, quote } from "../base/errors.ts";
import { readChunks } from "../system/chunks.ts";
import { versionOf } from "../system/file_versions.ts";
import { removeTemporaries, writeFileAtomically } from "../system/files.ts";
import { type FileStep, inTheWayOf, parentsOf } from "./plan.ts";

export async function execute(root: string, steps: readonly FileStep[]): Promise<void> {
  const written = steps.flatMap(({ write, entry }) => write ? entry.path : []);
  for (const folder of new Set(written.map((path) => dirname(join(root, path))))) {
    await removeTemporaries(folder);
  }
  const isInTheWay = inTheWayOf(written);
  async function removeAll({ inTheWay }: { inTheWay: boolean }): Promise<void> {
    for (const { remove: path, found } of steps) {
      if (path === undefined || isInTheWay(path) !== inTheWay) continue;
      await checkUnchanged(join(root, path), found?.get(path));
      await removeFile(root, path);
    }
  }
  // Only what is in a new file's way goes first. A moved file is never missing from both places.
  await removeAll({ inTheWay: true });
  for (const { entry, write, found } of steps) {
    if (!write) continue;
    for (const [path, digest] of found ?? []) await checkUnchanged(join(root, path), digest);
    await writeFile(join(root, entry.path), write);
  }
  await removeAll({ inTheWay: false });
}

/** An editor may save a file between the plan and its turn to be written. */
async function checkUnchanged(path: string, digest: string | undefined): Promise<void> {
  const info = await Deno.lstat(path).catch(() => undefined);
  if ((info?.isFile ? (await versionOf(path, info)).digest : undefined) === digest) return;
  throw new OrkError(`${quote(path)} changed while the patch was being applied`, {
    hints: ["Apply it again to merge with that change, and to finish."],
  });
}

async function writeFile(
  path: string,
  { content, mode }: NonNullable<FileStep["write"]>,
): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true }).catch(cannot("create", dirname(path)));
  if (content !== undefined) {
    const isNew = !await Deno.lstat(path).then(Boolean, () => false);
    await writeFileAtomically(
      path,
      typeof content === "string"
        ? readChunks(content, { shown: path, buffer: undefined })
        : content,
      // Giving the mode for an existing file could change its owner.
      isNew && mode !== undefined ? { mode } : {},
    );
  }
  if (mode === undefined || Deno.build.os === "windows") return;
  if (((await Deno.stat(path)).mode! & 0o777) === mode) return;
  await Deno.chmod(path, mode).catch(cannot("change the mode of", path));
}

/** As Git does, it also removes the folders that this leaves empty. */
async function removeFile(root: string, path: string): Promise<void> {
  await Deno.remove(join(root, path)).catch(cannot("delete", join(root, path)));
  for (const parent of parentsOf(path)) {
    if (!await Deno.remove(join(root, parent)).then(() => true, () => false)) return;
  }
}
