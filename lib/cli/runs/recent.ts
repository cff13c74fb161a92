// The runs that this user has started, by agent and folder, for `--continue`.
import { hasStatus } from "../../api/errors.ts";
import { isTextList } from "../../base/json.ts";
import { fetchSession, hasEnded, type Runs } from "../../runs/mod.ts";
import { type RecordKind, StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";

/** Ids, newest first. */
const RECENT_RUNS: RecordKind<string[]> = {
  name: "recent-runs",
  keepDays: 90,
  read: (value) => isTextList(value) ? value : undefined,
};
/** The latest may have been deleted or archived since. */
const MOST_KEPT = 10;

/** In place of an agent's id, for the runs of any agent that were sent a folder or repository. */
export const WITH_CODE = "with code";

function keyOf({ input }: Cli, { api }: Runs, agentId: string): string[] {
  // Requests may spell the prefix `agt_` as `agent_`.
  return [api.baseUrl, agentId.replace(/^agent_/, "agt_"), input.cwd];
}

export async function rememberRun(
  cli: Cli,
  runs: Runs,
  { agentId, runId }: { agentId: string; runId: string },
): Promise<void> {
  const [state, key] = [new StateStore(cli.context), keyOf(cli, runs, agentId)];
  await state.withLock({ kind: RECENT_RUNS, key, signal: undefined }, async () => {
    const earlier = await state.get(RECENT_RUNS, key) ?? [];
    await state.set(RECENT_RUNS, key, [runId, ...earlier].slice(0, MOST_KEPT));
  });
}

/** The id of the latest that can still take a message. */
export async function recentRun(
  cli: Cli,
  runs: Runs,
  agentId: string,
): Promise<string | undefined> {
  for (
    const id of await new StateStore(cli.context).get(RECENT_RUNS, keyOf(cli, runs, agentId)) ?? []
  ) {
    const session = await fetchSession(runs, id)
      .catch((error: unknown) => hasStatus(error, 404) ? undefined : Promise.reject(error));
    if (session && !hasEnded(session)) return id;
  }
}
