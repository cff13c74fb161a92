// Carries one side's changes over to the other.
import pLimit from "p-limit";
import { hasStatus } from "../api/errors.ts";
import type { SecretRule } from "../system/secret_rule.ts";
import { type Comparison, type Difference, refuseProblems, type Side } from "./compare.ts";
import { fileNameProblems } from "./file_names.ts";
import { hashOf, type Problem } from "./folder.ts";

/**
 * What becomes of a path. It is `kept` when the source deleted it and deleting was not asked for,
 * `skipped` when only the target has changed it, and `withheld` when the file may hold a secret.
 */
export type Action = "create" | "update" | "delete" | "conflict" | "kept" | "skipped" | "withheld";

export interface SyncStep extends Difference {
  action: Action;
  /** Why a file is withheld. */
  detail?: string;
}

export interface SyncOptions {
  /** The side that is written: the store for a push, the folder for a pull. */
  target: Side;
  deleting: boolean;
  /** Overrides the target's own changes. */
  force: boolean;
  os: typeof Deno.build.os;
  /** For a push. */
  secrets: Pick<SecretRule, "checkContent"> | undefined;
}

export interface SyncResult {
  /** In the order of the plan. After a failure, those that were not carried out are missing. */
  steps: SyncStep[];
  failure?: unknown;
}

export const REQUESTS_AT_ONCE = 8;

function isWrite({ action }: SyncStep): boolean {
  return action === "create" || action === "update" || action === "delete";
}

/** Throws a `UsageError` if any step is bound to fail for its name, size or encoding. */
export function planSync(comparison: Comparison, options: SyncOptions): SyncStep[] {
  const steps = comparison.differences.map((difference): SyncStep => {
    const action = actionFor(difference, options);
    const { path, fileHash = "" } = difference;
    const detail = (action === "create" || action === "update") &&
      options.secrets?.checkContent(
        path.slice(1),
        comparison.folder.contentWith(path, fileHash) ?? "",
      );
    return detail ? { ...difference, action: "withheld", detail } : { ...difference, action };
  });
  const copied = steps.filter(({ action }) => action === "create" || action === "update");
  refuseProblems(
    options.target === "store"
      ? pushProblems(comparison, copied)
      : pullProblems(comparison, copied, options),
  );
  return steps;
}

function actionFor({ changes, fileHash, memory }: Difference, options: SyncOptions): Action {
  const { target, deleting, force } = options;
  const source = target === "store" ? "folder" : "store";
  const present = { folder: fileHash !== undefined, store: memory !== undefined };
  if (!force && changes[source] === "unchanged") return "skipped";
  if (!present[source] && !deleting) return "kept";
  if (!force && changes[target] !== "unchanged") return "conflict";
  return !present[source] ? "delete" : present[target] ? "update" : "create";
}

function pushProblems({ folder, problems }: Comparison, copied: readonly SyncStep[]): Problem[] {
  const binary = copied.filter(({ path, fileHash = "" }) =>
    folder.contentWith(path, fileHash)?.includes("\0")
  );
  const reason = "it holds NUL bytes, so it is not UTF-8 text";
  return [...problems, ...binary.map(({ path }) => ({ path, reason }))];
}

function pullProblems(
  { folder, blocked, storedPaths }: Comparison,
  copied: readonly SyncStep[],
  { os }: SyncOptions,
): Problem[] {
  const paths = copied.map(({ path }) => path);
  const misnamed = fileNameProblems(paths, { stored: storedPaths, os });
  // A path with a bad name is not looked for, as it may not even be inside the folder.
  const obstructed = misnamed.length > 0 ? [] : paths.flatMap((path) => {
    const reason = folder.obstacleTo(path);
    return reason ? [{ path, reason }] : [];
  });
  return [...blocked, ...misnamed, ...obstructed];
}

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
  // Deleting a file can remove its folder, which must not happen under a file being written.
  for (const actions of [["delete"], ["create", "update"]]) {
    const steps = plan.filter(({ action }) => actions.includes(action));
    await pLimit(REQUESTS_AT_ONCE).map(steps, async (step) => {
      if (failures.length > 0) return;
      await carryOut(comparison, step).then((wasDone) => done.set(step, wasDone), fail);
    });
  }
  await comparison.state.save().catch(fail);
  const steps = plan.filter((step) => !isWrite(step) || done.has(step))
    .map((step): SyncStep => done.get(step) === false ? { ...step, action: "conflict" } : step);
  return { steps, failure: failures[0] };
}

/** Whether the step was done. */
async function push({ folder, memories, state }: Comparison, step: SyncStep): Promise<boolean> {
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
  return true;
}

/** Whether the step was done. */
async function pull({ folder, memories, state }: Comparison, step: SyncStep): Promise<boolean> {
  const { path, fileHash, memory } = step;
  let content: string | undefined;
  try {
    content = memory && await memories.content(memory);
  } catch (error) {
    if (hasStatus(error, 404)) return false;
    throw error;
  }
  const untouched = fileHash ? folder.contentWith(path, fileHash) !== undefined : !folder.has(path);
  if (!untouched) return false;
  await (content === undefined ? folder.delete(path) : folder.write(path, content));
  state.record(path, content === undefined ? undefined : hashOf(content));
  return true;
}
