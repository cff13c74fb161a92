// Deleting old runs, and the uploads that only they used.
import pLimit from "p-limit";
import { FILES, itemPath, SESSIONS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { isFailure, OrkError, quote } from "../base/errors.ts";
import { CONCURRENT_PROBES, runsAmong, type SessionPage, sessionPages } from "./list.ts";
import type { RunContext } from "./context.ts";
import { isRunUpload, unusedAmong } from "./files/uploads.ts";
import { probeById } from "./log/probe.ts";
import type { RunSession } from "./log/session.ts";
import { type RunSummary, summaryOf } from "./records.ts";
import { infoOf } from "./result.ts";

export interface PruneOptions {
  /** Runs that finished before this go. */
  before: Date;
  agentId?: string | undefined;
  withUploads: boolean;
  /** Whether a run has to stay, however old it is. */
  isNeeded?: ((session: RunSession) => Promise<boolean>) | undefined;
}

export interface Pruning {
  runs: RunSummary[];
  /** The ids of files. */
  uploads: string[];
  /** For each run or file that had to be left alone. */
  failures: OrkError[];
}

function isOld({ status, finishedAt, startedAt }: RunSummary, before: Date): boolean {
  return status !== "running" && new Date(finishedAt ?? startedAt ?? NaN) < before;
}

function filesOf({ resources }: RunSession): string[] {
  return resources.flatMap(({ file_id }) => file_id ?? []);
}

/** What would be deleted. It changes nothing. */
export async function planPruning(
  context: RunContext,
  options: PruneOptions,
): Promise<Pruning & { needed: number }> {
  const { before, agentId, withUploads, isNeeded } = options;
  const paced = { ...context, api: context.api.paced() };
  const mounted = new Map<string, string[]>();
  async function* listed(): AsyncGenerator<SessionPage> {
    for await (const page of sessionPages(paced, { agentId, period: { until: before } })) {
      for (const session of page.sessions) mounted.set(session.id, filesOf(session));
      yield page;
    }
  }
  const plan: Pruning = { runs: [], uploads: [], failures: [] };
  let needed = 0;
  for await (const { runs, failures } of runsAmong(paced, listed(), { limit: Infinity })) {
    for (const run of runs.filter((run) => isOld(summaryOf(run), before))) {
      if (await isNeeded?.(run.session)) needed++;
      else plan.runs.push(summaryOf(run));
    }
    plan.failures.push(...failures.map(({ error }) => error));
  }
  if (!withUploads) return { ...plan, needed };
  const going = new Set(plan.runs.map(({ id }) => id));
  const candidates = await unusedAmong(
    paced,
    [...going].flatMap((id) => mounted.get(id) ?? []),
    going,
  );
  plan.uploads = await succeeding(candidates, plan.failures, async (id) => {
    const action = `get file ${quote(id)}`;
    return isRunUpload(FILES.read(await paced.api.json({ path: itemPath(FILES, id), action })));
  });
  return { ...plan, needed };
}

/** Deletes what is in the plan and still old and unused, and gives what did go. */
export async function prune(
  context: RunContext,
  plan: Pruning,
  { before }: PruneOptions,
): Promise<Pruning> {
  const paced = { ...context, api: context.api.paced() };
  const failures: OrkError[] = [];
  const remove = (path: string, what: string): Promise<boolean> =>
    paced.api.json({ method: "DELETE", path, action: `delete ${what}` }).then(() => true);
  // The user may have taken a while to agree, and a run may have had a message meanwhile.
  const runs = await succeeding(
    plan.runs,
    failures,
    async ({ id }) =>
      isOld(summaryOf(infoOf(await probeById(paced, id))), before) &&
      await remove(itemPath(SESSIONS, id), `run ${id}`),
  );
  const unused = await unusedAmong(paced, plan.uploads, new Set());
  const uploads = await succeeding(
    unused,
    failures,
    (id) => remove(itemPath(FILES, id), `file ${id}`),
  );
  return { runs, uploads, failures };
}

/** The items for which `work` gives true. One that has gone already is no failure. */
async function succeeding<T>(
  items: readonly T[],
  failures: OrkError[],
  work: (item: T) => Promise<boolean>,
): Promise<T[]> {
  const results = await pLimit(CONCURRENT_PROBES).map(
    items,
    (item) =>
      work(item).catch((error: unknown) => {
        if (!isFailure(error)) throw error;
        if (!hasStatus(error, 404)) failures.push(error);
        return false;
      }),
  );
  return items.filter((_, index) => results[index]);
}
