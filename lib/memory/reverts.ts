// A file that went back to older content, as after `git stash`, looks like an edit. Pushing it would
// undo what an agent has written since.
import pLimit from "p-limit";
import type { Comparison } from "./compare.ts";
import { isCopy, type SyncStep } from "./plan.ts";
import { REQUESTS_AT_ONCE } from "./sync.ts";

const DETAIL = "the file is back at an older version";

/** The plan of a push, with a conflict for each step that would undo someone else's change. */
export async function withRevertsAsConflicts(
  { folder, journal, memories }: Comparison,
  plan: readonly SyncStep[],
): Promise<SyncStep[]> {
  const deleted = plan.some(({ action }) => action === "create")
    ? await memories.deletedIds()
    : new Map<string, string>();

  async function isRevert({ path, memory }: SyncStep): Promise<boolean> {
    const hashes = folder.hashesOf(path);
    if (hashes.some((hash) => journal.wasReplaced({ path, hash }))) return true;
    const id = memory?.id ?? deleted.get(path);
    const history = id ? await memories.history(id) : [];
    const age = history.findIndex((hash) => hash !== undefined && hashes.includes(hash));
    // Taking back one's own pushes, as with `git revert`, loses nothing.
    return age > 0 && history.slice(0, age).some((hash) => !journal.wasPushed({ path, hash }));
  }

  const limit = pLimit(REQUESTS_AT_ONCE);
  return await limit.map(
    plan,
    async (step): Promise<SyncStep> =>
      isCopy(step) && await isRevert(step) ? { ...step, action: "conflict", detail: DETAIL } : step,
  ).finally(() => limit.clearQueue());
}
