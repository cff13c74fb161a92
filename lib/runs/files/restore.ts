// Gives a later turn the changes of the earlier ones. The engine drops an idle sandbox with all
// that it holds, and nothing tells whether it has. Changing a mount makes it certain.
import { dirname, join, posix } from "node:path";
import { UsageError } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { readActivity } from "./activity.ts";
import { changeOf, type CopyChange, prefetch, unsavedEdits } from "./changes.ts";
import {
  type FilesMount,
  isReplacedBy,
  listMounts,
  type Mount,
  MOUNT_LIMITS,
  resourceCount,
} from "./mounts.ts";
import { manifestOf } from "./saved_state.ts";
import { type Settled, withSettled } from "./settle.ts";
import { earlierChangesPath, restartNoteOn, scriptPath } from "./working_copy.ts";

/** What to mount beside a message's own `mounts`. */
export async function restoringMounts(
  context: RunContext,
  { runId, mounts }: { runId: string; mounts: readonly Mount[] },
): Promise<Mount[]> {
  const activity = await readActivity(context, runId);
  if (activity.copies.size === 0) return [];
  if (!activity.isOver) {
    // A message that is queued behind a turn finds that turn's sandbox.
    if (mounts.length === 0) return [];
    // A new sandbox would lack that turn's changes. And if the folder is sent again, its edits to
    // the old files would pass for edits to the new ones, and undo the user's.
    throw new UsageError(`run ${runId} is still working on your code, so it takes no new mounts`, {
      hints: ["Wait for its turn to end, or send the message alone."],
    });
  }
  return await withSettled(context, { runId, activity }, async (settled) => {
    const { overlays, activity } = settled;
    // Only the sandbox that is there has those edits, and the agent can still save them.
    if (
      mounts.length === 0 && overlays.some(({ copy }) => unsavedEdits(activity, copy) === "certain")
    ) return [];
    const kept = overlays.filter(({ copy }) =>
      !isReplacedBy(mounts, { type: "file", mount_path: scriptPath(copy) })
    );
    const lastRestart = activity.restarts.at(-1) ?? -1;
    if (kept.every(({ changedAt }) => changedAt <= lastRestart)) return [];
    const existing = await listMounts(context, runId);
    const restoring: FilesMount[] = [];
    for (const overlay of kept.filter(({ files }) => files.size > 0)) {
      const used = (): number =>
        existing.filter((old) => !isReplacedBy([...mounts, ...restoring], old)).length +
        resourceCount([...mounts, ...restoring]);
      const change = await changeOf(settled, overlay);
      const mount: FilesMount = { type: "files", files: [], note: "", replaces: [] };
      restoring.push(mount);
      if (existing.some(({ mount_path }) => mount_path === scriptPath(change.copy))) {
        mount.files.push(await archiveOf(settled, change));
      }
      const unmounted: string[] = [];
      // File tools read a small folder's mounts, so those have to show the changes too.
      if (change.copy.kind === "files") {
        const paths = new Set(existing.map(({ mount_path }) => mount_path));
        const pathOf = ({ path }: { path: string }): string => `${change.copy.path}/${path}`;
        mount.replaces = change.files.map(pathOf);
        // Those that replace a mount come first, since they need no room.
        const isNew = (file: { path: string }): number => Number(!paths.has(pathOf(file)));
        for (const file of change.files.toSorted((a, b) => isNew(a) - isNew(b))) {
          const record = file.after && change.recordWith(file.after.digest);
          if (!record) continue;
          if (used() >= MOUNT_LIMITS.resources) unmounted.push(file.path);
          else mount.files.push({ mountPath: pathOf(file), source: record.id });
        }
      }
      mount.note = restartNoteOn(change.copy, unmounted);
    }
    return restoring;
  });
}

async function archiveOf(
  { downloads }: Settled,
  change: CopyChange,
): Promise<FilesMount["files"][number]> {
  const { pack } = await import("./archive.ts");
  await prefetch({
    ...change,
    files: change.files.map((file) => ({ ...file, before: undefined })),
  });
  const root = downloads.newPath();
  const files = ["manifest"];
  await Deno.mkdir(root);
  // work.sh deletes a path only if the manifest says that it existed.
  const existed = { digest: "", executable: undefined };
  await Deno.writeTextFile(
    join(root, "manifest"),
    manifestOf(change.files.map((file) => ({ ...file, before: existed }))),
  );
  for (const { path, after } of change.files) {
    const content = after && await change.locate(after.digest);
    if (!content) continue;
    const target = join(root, "files", path);
    await Deno.mkdir(dirname(target), { recursive: true });
    await Deno.copyFile(content, target);
    files.push(`files/${path}`);
  }
  const mountPath = earlierChangesPath(change.copy);
  const source = { filename: posix.basename(mountPath), content: await pack({ root, files }) };
  return { mountPath, source };
}
