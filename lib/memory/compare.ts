// Where a folder and a store differ, and which of them changed.
import type { ListedMemory, Memories } from "../api/memories.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import { countOf } from "../base/text.ts";
import type { StateStore } from "../system/state.ts";
import { type Folder, isHidden, type Problem } from "./folder.ts";
import { Journal } from "./journal.ts";
import { SyncState } from "./state.ts";

export type Side = "folder" | "store";

/** What one side has done to a path since the two were last the same. */
export type Change = "added" | "modified" | "deleted" | "unchanged";

export interface Difference {
  path: string;
  changes: Record<Side, Change>;
  /** The hash of the file, if there is one. */
  fileHash: string | undefined;
  memory: ListedMemory | undefined;
}

export interface Comparison {
  folder: Folder;
  memories: Memories;
  /** Brought up to date for the paths that are the same on both sides, but not yet saved. */
  state: SyncState;
  journal: Journal;
  /** Sorted by path. */
  differences: Difference[];
  same: number;
  /** Files that no memory could hold. Their paths are not compared. */
  problems: Problem[];
  /** The memories at or below those paths. */
  blocked: Problem[];
  hidden: Record<Side, string[]>;
  /** The path of every memory, selected or not. */
  storedPaths: string[];
  /** The paths that `only` names. */
  selected: string[];
}

/** `only` limits it to these paths, and what is below them. It reads no memory's content. */
export async function compare(
  folder: Folder,
  memories: Memories,
  { only = [], machine }: { only?: readonly string[] | undefined; machine: StateStore },
): Promise<Comparison> {
  const state = await SyncState.load(folder.root, memories.storeId);
  const { files, problems, hidden } = await folder.scan();
  const stored = new Map((await memories.list()).map((memory) => [memory.path, memory]));
  const paths = [...new Set([...files.keys(), ...stored.keys(), ...state.hashes.keys()])].sort();
  const selected = only.map((given) => `/${given}`.normalize().replace(/\/(\.?\/)+/g, "/"))
    .map((root) => root.replace(/\/$/, ""));
  const isSelected = selection(selected, [...paths, ...problems.map(({ path }) => path)]);
  const comparison: Comparison = {
    folder,
    memories,
    state,
    journal: await Journal.load(machine, folder.root),
    differences: [],
    same: 0,
    problems: problems.filter(({ path }) => isSelected(path)),
    blocked: [],
    hidden: {
      folder: hidden.filter(isSelected),
      store: [...stored.keys()].filter((path) => isHidden(path) && isSelected(path)),
    },
    storedPaths: [...stored.keys()],
    selected,
  };
  for (const path of paths.filter((path) => isSelected(path) && !isHidden(path))) {
    const memory = stored.get(path);
    const problem = problems.find((problem) => isWithin(path, problem.path));
    if (problem) {
      const reason = `in the folder, ${quote(problem.path)} is in the way: ${problem.reason}`;
      if (memory) comparison.blocked.push({ path, reason });
      continue;
    }
    const last = state.hashes.get(path);
    const hashes = files.get(path) ?? [];
    const fileHash = [memory?.hash, last].find((hash) => hash && hashes.includes(hash)) ??
      hashes[0];
    if (fileHash !== memory?.hash) {
      const changes = { folder: changeOf(last, fileHash), store: changeOf(last, memory?.hash) };
      comparison.differences.push({ path, changes, fileHash, memory });
      continue;
    }
    state.record(path, fileHash);
    if (memory) comparison.same++;
  }
  return comparison;
}

function changeOf(last: string | undefined, now: string | undefined): Change {
  if (now === last) return "unchanged";
  return last === undefined ? "added" : now === undefined ? "deleted" : "modified";
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}/`);
}

function selection(roots: readonly string[], known: readonly string[]): (path: string) => boolean {
  const unknown = roots.find((root) => root && !known.some((path) => isWithin(path, root)));
  if (unknown) {
    throw new OrkError(`neither the folder nor the store has ${quote(unknown)}`, {
      kind: "not-found",
    });
  }
  return (path) => roots.length === 0 || roots.some((root) => isWithin(path, root));
}

const MOST_PROBLEMS_SHOWN = 20;

/** Throws one error that names the problems, if there are any. */
export function refuseProblems(problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  const more = problems.length - MOST_PROBLEMS_SHOWN;
  throw new UsageError(
    `${countOf(problems.length, "path")} cannot be synced; nothing was written`,
    {
      hints: [
        ...problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ path, reason }) =>
          `${quote(path)}: ${reason}`
        ),
        ...more > 0 ? [`and ${more} more`] : [],
      ],
    },
  );
}
