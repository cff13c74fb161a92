// Decides what a sync does with each path that differs.
import { conflictLine } from "../base/conflict_markers.ts";
import { quote } from "../base/errors.ts";
import type { SecretRule } from "../system/secret_rule.ts";
import { type Comparison, type Difference, refuseProblems, type Side } from "./compare.ts";
import { fileNameProblems, nestingAmong } from "./file_names.ts";
import type { Problem } from "./folder.ts";

/**
 * What becomes of a path. It is `kept` when the source deleted it and deleting was not asked for,
 * `skipped` when only the target has changed it, and `withheld` when the file may hold a secret.
 */
export type Action = "create" | "update" | "delete" | "conflict" | "kept" | "skipped" | "withheld";

export interface SyncStep extends Difference {
  action: Action;
  /** Why a file is withheld, or why it conflicts although only one side changed it. */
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
  secrets?: Pick<SecretRule, "checkContent">;
}

export function isCopy({ action }: Pick<SyncStep, "action">): boolean {
  return action === "create" || action === "update";
}

/** Throws a `UsageError` if any step is bound to fail for its name, size or encoding. */
export function planSync(comparison: Comparison, options: SyncOptions): SyncStep[] {
  const steps = comparison.differences.map((difference): SyncStep => {
    const action = actionFor(difference, options);
    const step = { ...difference, action };
    return options.target === "store" && isCopy(step) ? checked(step, comparison, options) : step;
  });
  refuseProblems(
    options.target === "store"
      ? pushProblems(comparison, steps)
      : pullProblems(comparison, steps, options),
  );
  return steps;
}

/** A step of a push, unless the file's content should not be sent. */
function checked(step: SyncStep, { folder }: Comparison, options: SyncOptions): SyncStep {
  const content = folder.contentWith(step.path, step.fileHash ?? "") ?? "";
  const secret = options.secrets?.checkContent(step.path.slice(1), content);
  if (secret) return { ...step, action: "withheld", detail: secret };
  const line = options.force ? undefined : conflictLine(content);
  const detail = `the file has an unresolved merge conflict on line ${line}`;
  return line ? { ...step, action: "conflict", detail } : step;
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

function pathsOf(steps: readonly SyncStep[], ...actions: Action[]): Set<string> {
  return new Set(steps.filter(({ action }) => actions.includes(action)).map(({ path }) => path));
}

/** Adds advice to an obstacle that deleting the kept paths would remove. */
function obstacles(
  steps: readonly SyncStep[],
  obstacleTo: (path: string, deleted: ReadonlySet<string>) => string | undefined,
): Problem[] {
  const [deleted, deletable] = [pathsOf(steps, "delete"), pathsOf(steps, "delete", "kept")];
  return steps.filter(isCopy).flatMap(({ path }) => {
    const reason = obstacleTo(path, deleted);
    if (!reason) return [];
    return {
      path,
      reason: obstacleTo(path, deletable) ? reason : `${reason}; --delete removes it`,
    };
  });
}

function pushProblems(
  { folder, problems, storedPaths }: Comparison,
  steps: readonly SyncStep[],
): Problem[] {
  const binary = steps.filter(isCopy).filter(({ path, fileHash = "" }) =>
    folder.contentWith(path, fileHash)?.includes("\0")
  );
  const reason = "it holds NUL bytes, so it is not UTF-8 text";
  // The engine takes `/ops` beside `/ops/a`, but no folder, and so no pull, can hold both.
  const stored = new Set(storedPaths);
  const nestedWith = nestingAmong(storedPaths);
  const clashes = obstacles(steps, (path, deleted) => {
    const other = !stored.has(path) && nestedWith(path).find((other) => !deleted.has(other));
    return other ? `the memory ${quote(other)} is in the way` : undefined;
  });
  return [...problems, ...binary.map(({ path }) => ({ path, reason })), ...clashes];
}

function pullProblems(
  { folder, blocked, storedPaths }: Comparison,
  steps: readonly SyncStep[],
  { os }: SyncOptions,
): Problem[] {
  const paths = steps.filter(isCopy).map(({ path }) => path);
  const misnamed = fileNameProblems(paths, { stored: storedPaths, os });
  // A path with a bad name is not looked for, as it may not even be inside the folder.
  const obstructed = misnamed.length > 0
    ? []
    : obstacles(steps, (path, deleted) => folder.obstacleTo(path, deleted));
  return [...blocked, ...misnamed, ...obstructed];
}
