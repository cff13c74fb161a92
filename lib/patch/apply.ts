// Applies what a run has changed since its last apply to the same folder.
import { join } from "node:path";
import { OrkError, quote } from "../base/errors.ts";
import { asArray, asString, type Json } from "../base/json.ts";
import { differs, type FileChange, type FileVersion } from "../system/file_versions.ts";
import type { GitOptions } from "../system/git_files.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import { type FileStat, statusOf } from "./diff.ts";
import { execute } from "./execute.ts";
import { type FileStep, planSteps, type TargetFolder } from "./plan.ts";
import type { Part, RunPatch } from "./run_patch.ts";
import { checkExists, checkGuess } from "./target.ts";

/** The agent's version of a path when it was last applied. A deleted file has no digest. */
type AppliedFile = [path: string, digest: string | null, executable: boolean | null];

const APPLIED: RecordKind<AppliedFile[]> = {
  name: "applied",
  keepDays: 365,
  read: (value) =>
    asArray(value).map(asArray).map(([path, digest, executable]) => [
      String(path),
      asString(digest) ?? null,
      typeof executable === "boolean" ? executable : null,
    ]),
};

/** The conflicts that `merge` went past without markers, each as `conflictKey` gives it. */
const PASSED: RecordKind<string[]> = {
  name: "passed-conflicts",
  keepDays: APPLIED.keepDays,
  read: (value) => asArray(value).map(String),
};

export interface ApplyOptions {
  context: GitOptions["context"];
  state: StateStore;
  signal: AbortSignal | undefined;
  /** Goes ahead despite conflicts and gaps, with conflict markers where it can write them. */
  merge?: boolean | undefined;
  dryRun?: boolean | undefined;
  /** Also applies what an earlier apply has brought to this folder. */
  all?: boolean | undefined;
}

export type AppliedEntry = Pick<FileStat, "path" | "status" | "from"> & {
  /** Why it does not apply cleanly. */
  conflict: string | undefined;
  /** Whether an earlier merge went past that conflict, so that it holds up nothing. */
  passed: boolean;
  /** Whether the folder was changed for it, or would be in a dry run. */
  written: boolean;
};

export type Applied = {
  /** The folders that the entries belong to. */
  folders: string[];
  /** Those that the folder does not have already. */
  files: AppliedEntry[];
  /** Whether anything was passed over because an earlier apply had brought it. */
  hasEarlier: boolean;
};

/** Throws `WrongFolder`, before it writes anything, if a part has no folder to go to. */
export async function applyPatch(patch: RunPatch, options: ApplyOptions): Promise<Applied> {
  const { context, state, signal, merge, dryRun, all } = options;
  // One lock for all runs, since two of them may change the same folder.
  return await state.withLock({ kind: APPLIED, key: "lock", signal }, async () => {
    const plans = [];
    for (const part of patch.parts) {
      const key: Json = [patch.runId, part.copy.name, part.copy.sentAt, part.root];
      const earlier = new Map(
        (await state.get(APPLIED, key) ?? []).map(([path, digest, executable]) => [
          path,
          digest === null ? undefined : { digest, executable: executable ?? undefined },
        ]),
      );
      // An earlier apply to this folder shows that the user means it.
      if (part.isGuess && earlier.size === 0 && part.change.files.some(differs)) {
        await checkGuess(part, context);
      }
      const passed = new Set(all ? [] : await state.get(PASSED, key));
      const isPassed = (step: FileStep): boolean =>
        isUnmarked(step) && passed.has(conflictKey(step));
      plans.push({ part, key, earlier, isPassed, steps: await stepsFor(part, { earlier, all }) });
    }
    const isClean = patch.gaps.length === 0 &&
      plans.every(({ steps, isPassed }) => steps.every((step) => !step.conflict || isPassed(step)));
    const goesAhead = isClean || merge === true;
    signal?.throwIfAborted();
    const result: Applied = { folders: [], files: [], hasEarlier: false };
    for (const { part: { root, prefix }, key, earlier, isPassed, steps } of plans) {
      result.hasEarlier ||= earlier.size > 0 && !all;
      const open = steps.filter(({ conflict, write, remove }) => conflict ?? write ?? remove);
      if (open.length > 0) result.folders.push(root);
      for (const step of open) {
        const { entry, conflict, write, remove } = step;
        const [status, from] = [statusOf(entry), entry.renamed && prefix + entry.renamed.from];
        const written = goesAhead && (write ?? remove) !== undefined;
        const passed = isPassed(step);
        result.files.push({ path: prefix + entry.path, status, from, conflict, passed, written });
      }
      if (!goesAhead || dryRun || steps.length === 0) continue;
      await execute(root, steps);
      await state.set(APPLIED, key, recordOf(earlier, steps));
      await state.set(PASSED, key, steps.filter(isUnmarked).map(conflictKey));
    }
    return result;
  });
}

/** For a temporary copy of what was sent, so it remembers nothing. Throws for a gap or a conflict. */
export async function applyWhole({ gaps, parts }: RunPatch): Promise<void> {
  if (gaps.length > 0) throw new OrkError(`the patch is incomplete: ${gaps.join("; ")}`);
  for (const part of parts) {
    const steps = await stepsFor(part, { earlier: new Map(), all: true });
    const { entry, conflict } = steps.find((step) => step.conflict) ?? {};
    if (entry) throw new OrkError(`the patch does not apply to ${quote(entry.path)}: ${conflict}`);
    await execute(part.root, steps);
  }
}

type Versions = ReadonlyMap<string, FileVersion | undefined>;

async function stepsFor(
  part: Part,
  { earlier, all }: { earlier: Versions; all: boolean | undefined },
): Promise<FileStep[]> {
  const { change, root } = part;
  const files = change.files
    .map((file) =>
      !all && earlier.has(file.path) ? { ...file, before: earlier.get(file.path) } : file
    )
    .filter(differs);
  if (files.length === 0) return [];
  await checkExists(part);
  const twins = await linkedTwins(files, root);
  const steps = await planSteps(
    { files: files.filter((file) => !twins.has(file)), locate: change.locate },
    { root, isWithheld: withheldIn(part, earlier) },
  );
  return [...steps, ...twins.values().map((entry) => ({ entry }))];
}

/** A link goes to the agent as a copy. These changed as their targets did, so they need no write. */
async function linkedTwins(files: readonly FileChange[], root: string): Promise<Set<FileChange>> {
  const digests = new Map(files.map(({ path, after }) => [join(root, path), after?.digest]));
  const twins = new Set<FileChange>();
  for (const file of files) {
    const path = join(root, file.path);
    if (!file.after || !(await Deno.lstat(path).catch(() => undefined))?.isSymlink) continue;
    const target = await Deno.realPath(path).catch(() => "");
    if (digests.get(target) === file.after.digest) twins.add(file);
  }
  return twins;
}

/** With ork's own record of what was sent, a withheld file has no original, and so is never merged. */
function withheldIn({ copy, change, list }: Part, earlier: Versions): TargetFolder["isWithheld"] {
  let sendable: Set<string> | undefined;
  return async (path) => {
    if (change.sent || earlier.get(path)) return false;
    if (!sendable) {
      const { files, skipped } = await list();
      // A clone has every tracked file, whatever its name.
      sendable = new Set([...files, ...copy.isRepository ? skipped.map(({ path }) => path) : []]);
    }
    return !sendable.has(path);
  };
}

function isUnmarked({ conflict, write }: FileStep): boolean {
  return conflict !== undefined && !write;
}

/** A further change by the agent is a new conflict. */
function conflictKey({ entry: { path, after } }: FileStep): string {
  return `${after?.digest ?? "-"} ${path}`;
}

/** A conflict that wrote nothing stays open, so the change comes once the user has made way. */
function recordOf(earlier: Versions, steps: readonly FileStep[]): AppliedFile[] {
  const versions = new Map(earlier);
  for (const { entry } of steps.filter((step) => !isUnmarked(step))) {
    if (entry.renamed) versions.set(entry.renamed.from, undefined);
    versions.set(entry.path, entry.after);
  }
  return [...versions].map((
    [path, version],
  ) => [path, version?.digest ?? null, version?.executable ?? null]);
}
