// Carries one side's changes over to the other.
import pLimit from "p-limit";
import { hasStatus } from "../api/errors.ts";
import type { Comparison } from "./compare.ts";
import { nestingAmong } from "./file_names.ts";
import { hashOf } from "./folder.ts";
import { isCopy, type SyncOptions, type SyncStep } from "./plan.ts";

export interface SyncResult {
  /** In the order of the plan. After a failure, those that were not carried out are missing. */
  steps: SyncStep[];
  failure?: unknown;
}

export const REQUESTS_AT_ONCE = 8;

/**
 * Carries out a plan, and records what was done even if it fails part way. A step whose file or
 * memory has changed since the comparison becomes a conflict.
 */
export async function runSync(
  comparison: Comparison,
  plan: readonly SyncStep[],
  { target }: Pick<SyncOptions, "target">,
): Promise<SyncResult> {
  const carryOut = target === "store" ? push : pull;
  const done = new Map<SyncStep, boolean>();
  const failures: unknown[] = [];
  const fail = (error: unknown): void => void failures.push(error);
  await comparison.folder.create();
  const carryOutAll = (steps: SyncStep[]): Promise<unknown> =>
    pLimit(REQUESTS_AT_ONCE).map(steps, async (step) => {
      if (failures.length > 0 || done.has(step)) return;
      await carryOut(comparison, step).then((wasDone) => done.set(step, wasDone), fail);
    });
  // Deletions go first: they make way where a folder has become a file or a file a folder, and
  // they remove emptied folders, which must not happen under a file being written.
  const deletions = plan.filter(({ action }) => action === "delete");
  await carryOutAll(deletions);
  const blockersOf = nestingAmong(
    deletions.filter((step) => done.get(step) === false).map(({ path }) => path),
  );
  const copies = plan.filter(isCopy);
  for (const step of copies) if (blockersOf(step.path).length > 0) done.set(step, false);
  await carryOutAll(copies);
  await comparison.state.save().catch(fail);
  await comparison.journal.save();
  const steps = plan.filter((step) => done.has(step) || !(isCopy(step) || step.action === "delete"))
    .map((step): SyncStep => done.get(step) === false ? { ...step, action: "conflict" } : step);
  return { steps, failure: failures[0] };
}

/** Whether the step was done. */
async function push(
  { folder, memories, state, journal }: Comparison,
  step: SyncStep,
): Promise<boolean> {
  const { path, fileHash, memory } = step;
  const content = fileHash && folder.contentWith(path, fileHash);
  if (fileHash && content === undefined) return false;
  try {
    if (!memory) await memories.create(path, content ?? "");
    else await (content === undefined ? memories.delete(memory) : memories.update(memory, content));
  } catch (error) {
    // An archived store answers 409 too, under a type that is not about one memory.
    if (hasStatus(error, 409) && error.errorType?.startsWith("memory_")) return false;
    if (!memory || !hasStatus(error, 404)) throw error;
    if (content !== undefined) return false;
  }
  state.record(path, fileHash);
  journal.recordPushed({ path, hash: fileHash });
  return true;
}

/** Whether the step was done. */
async function pull(
  { folder, memories, state, journal }: Comparison,
  step: SyncStep,
): Promise<boolean> {
  const { path, fileHash, memory } = step;
  let content: string | undefined;
  try {
    content = memory && await memories.content(memory);
  } catch (error) {
    if (hasStatus(error, 404)) return false;
    throw error;
  }
  const untouched = fileHash
    ? folder.contentWith(path, fileHash) !== undefined
    : folder.isFree(path);
  if (!untouched) return false;
  await (content === undefined ? folder.delete(path) : folder.write(path, content));
  const hash = content === undefined ? undefined : hashOf(content);
  state.record(path, hash);
  journal.recordPulled(path, { before: fileHash, after: hash });
  return true;
}
