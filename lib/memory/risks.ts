// The steps of a plan that are more often a slip than meant, and so need a yes.
import { countOf, listWords } from "../base/text.ts";
import type { Comparison, Side } from "./compare.ts";
import { isCopy, type SyncStep } from "./plan.ts";

export interface Risk {
  /** Completes "this would ...". */
  action: string;
  steps: SyncStep[];
}

export function risksOf(comparison: Comparison, plan: readonly SyncStep[], target: Side): Risk[] {
  const unseen = plan.filter(({ action, changes }) =>
    action === "delete" && changes[target] === "added"
  );
  const noun = target === "store" ? ["memory", "memories"] as const : ["file", "files"] as const;
  return [
    {
      action: `delete ${countOf(unseen.length, noun[0], noun[1])} that no sync has seen`,
      steps: unseen,
    },
    (target === "store" ? copiesAcrossStores : mixesStores)(comparison, plan.filter(isCopy)),
  ].filter(({ steps }) => steps.length > 0);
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
  return { action: `copy ${countOf(steps.length, "file")} from the store ${sources}`, steps };
}
