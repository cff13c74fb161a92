// The steps of a plan that are more often a slip than meant, and so need a yes.
import { posix } from "node:path";
import { countOf, listWords } from "../base/text.ts";
import type { GitOptions } from "../system/git_files.ts";
import type { Comparison, Side } from "./compare.ts";
import { uncommittedAmong } from "./git_history.ts";
import { isCopy, type SyncStep } from "./plan.ts";
import { STATE_FILE } from "./state.ts";

export interface Risk {
  /** Completes "this would ...". */
  action: string;
  steps: SyncStep[];
}

export async function risksOf(
  comparison: Comparison,
  plan: readonly SyncStep[],
  { target, context }: { target: Side; context: GitOptions["context"] },
): Promise<Risk[]> {
  const copies = plan.filter(isCopy);
  const deletions = plan.filter(({ action }) => action === "delete");
  const unseen = deletions.filter(({ changes }) => changes[target] === "added");
  const count = target === "store" ? countMemories : countFiles;
  const risks = [{ action: `delete ${count(unseen)} that no sync has seen`, steps: unseen }];
  if (target === "folder") {
    risks.push(overwritesUnseen(comparison, copies), mixesStores(comparison, copies));
  } else {
    const seen = deletions.filter((step) => !unseen.includes(step));
    const steps = await uncommittedAmong(comparison, seen, context);
    risks.push(
      { action: `delete ${count(steps)} that no Git commit holds`, steps },
      copiesAcrossStores(comparison, copies),
      copiesInnerFolder(comparison, copies),
    );
  }
  return risks.filter(({ steps }) => steps.length > 0);
}

function countFiles({ length }: readonly SyncStep[]): string {
  return countOf(length, "file");
}

function countMemories({ length }: readonly SyncStep[]): string {
  return countOf(length, "memory", "memories");
}

/** A store keeps a memory's old versions, but a file's are gone. Naming the very file is a yes. */
function overwritesUnseen({ selected }: Comparison, copies: SyncStep[]): Risk {
  const steps = copies.filter(({ path, changes }) =>
    changes.folder === "added" && !selected.includes(path)
  );
  return { action: `overwrite ${countFiles(steps)} that no sync has seen`, steps };
}

/** The first push of a folder above a synced one, such as `.` in place of `./notes`. */
function copiesInnerFolder({ hidden, state }: Comparison, copies: SyncStep[]): Risk {
  const inner = hidden.folder.filter((path) => posix.basename(path) === STATE_FILE)
    .map((path) => posix.dirname(path)).find((folder) => folder !== "/");
  return {
    action: `push the folder above ${inner?.slice(1)}, which is synced by itself`,
    steps: state.isNew && inner ? copies : [],
  };
}

/** The first pull of a store into a folder that belongs to another. */
function mixesStores({ state }: Comparison, copies: SyncStep[]): Risk {
  const others = [...state.otherStores.keys()];
  return {
    action: `pull a new store into a folder that is synced with ${listWords(others, "and")}`,
    steps: state.isNew && others.length > 0 ? copies : [],
  };
}

/** Files that came from another store. What this machine pushed there is the user's own work. */
function copiesAcrossStores({ state, journal }: Comparison, copies: SyncStep[]): Risk {
  const sourcesOf = ({ path, action, fileHash }: SyncStep): string[] =>
    [...state.otherStores].filter(([, hashes]) => {
      const hash = hashes.get(path);
      // A note that is new to this store is the other's even if it was edited after the pull.
      return hash && (action === "create" || hash === fileHash) &&
        !journal.wasPushed({ path, hash });
    }).map(([id]) => id);
  const steps = copies.filter((step) => sourcesOf(step).length > 0);
  const sources = listWords([...new Set(steps.flatMap(sourcesOf))], "and");
  return { action: `copy ${countFiles(steps)} from the store ${sources}`, steps };
}
