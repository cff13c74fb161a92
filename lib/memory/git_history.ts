// Git takes untracked files away, as with `git stash -u` or `git clean`. To a push, a note that was
// pulled and then taken away like that looks deleted.
import { createHash } from "node:crypto";
import pLimit from "p-limit";
import { type GitOptions, runGit } from "../system/git_files.ts";
import { workTreeOf } from "../system/ignore_walk.ts";
import type { Comparison } from "./compare.ts";
import { readings } from "./folder.ts";
import type { SyncStep } from "./plan.ts";
import { REQUESTS_AT_ONCE } from "./sync.ts";

const LOG = ["log", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--format="];

/** The steps whose memory is in no commit of the current branch. None outside a work tree. */
export async function uncommittedAmong(
  { folder, memories }: Comparison,
  steps: readonly SyncStep[],
  context: GitOptions["context"],
): Promise<SyncStep[]> {
  if (steps.length === 0 || workTreeOf(await Deno.realPath(folder.root)) === undefined) return [];
  // If Git fails, no memory counts as committed.
  const { stdout } = await runGit(context, ["-C", folder.root, ...LOG, "--", "."]);
  const blobs = new Set(stdout.match(/\b[\da-f]{40}\b/g));
  const limit = pLimit(REQUESTS_AT_ONCE);
  const committed = await limit.map(
    steps,
    async ({ memory }) =>
      memory && readings(await memories.content(memory)).some((text) => blobs.has(blobIdOf(text))),
  ).finally(() => limit.clearQueue());
  return steps.filter((_, index) => !committed[index]);
}

function blobIdOf(text: string): string {
  const bytes = new TextEncoder().encode(text);
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
