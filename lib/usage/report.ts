// Runs, tokens and estimated cost, added up from the session list.
import type { ApiClient } from "../api/client.ts";
import { SESSIONS } from "../api/collections.ts";
import { LARGEST_PAGE, pages, rowsIn } from "../api/paging.ts";
import { createdWithin, isWithin, type Period } from "../api/period.ts";
import type { Session } from "../api/resources/session.ts";
import { addCosts, addUsage, PriceList, totalTokens, usageOf } from "../runs/mod.ts";
import { type Group, type Grouping, groupOf, identityOf } from "./grouping.ts";

export type Totals = {
  runs: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheCreateTokens: number;
  /** Of the runs whose price is known. `null` when there are runs, and none has one. */
  costUsd: number | null;
  unpricedRuns: number;
};

export type UsageRow = Group & Totals;

export type UsageReport = {
  by: Grouping;
  since: string | null;
  until: string | null;
  /** Days in order, and anything else with the most costly first. */
  data: UsageRow[];
  total: Totals;
  /** The models of the unpriced runs, where the server names them. */
  unpricedModels: string[];
};

const NOTHING: Totals = {
  runs: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheCreateTokens: 0,
  costUsd: 0,
  unpricedRuns: 0,
};

/** Keeps one page of sessions in memory at a time. */
export async function usageReport(
  api: ApiClient,
  { by, period }: { by: Grouping; period: Period },
): Promise<UsageReport> {
  const prices = await PriceList.load(api);
  const rows = new Map<string, UsageRow>();
  const total = { ...NOTHING };
  const unpricedModels = new Set<string>();
  for await (const run of runsWithin(api, period)) {
    const group = groupOf(run, by);
    const identity = identityOf(group);
    // The list starts with the newest, so a renamed agent goes by its latest name.
    const row = rows.get(identity) ?? { ...group, ...NOTHING };
    rows.set(identity, row);
    const cost = prices.costOf(run.agent.model, run.usage);
    for (const totals of [row, total]) addRun(totals, run, cost);
    const { model } = run.agent;
    if (model.id && !prices.hasPrice(model)) unpricedModels.add(model.id);
  }
  return {
    by,
    since: period.since?.toISOString() ?? null,
    until: period.until?.toISOString() ?? null,
    data: [...rows.values()].sort(by === "day" ? byKey : byCost),
    total,
    unpricedModels: [...unpricedModels].sort(),
  };
}

async function* runsWithin(api: ApiClient, period: Period): AsyncGenerator<Session> {
  const request = {
    path: SESSIONS.path(),
    query: { ...createdWithin(period), include_archived: true, limit: LARGEST_PAGE },
    // A price depends on the model's provider, which only the second dialect shows.
    beta: true,
    action: "list sessions",
  };
  for await (const page of pages(api, request)) {
    yield* rowsIn(page).map(SESSIONS.read)
      // A session that was never sent a message is not a run.
      .filter(({ timing, created_at }) =>
        timing.started_at !== null && isWithin(created_at, period)
      );
  }
}

function addRun(totals: Totals, { usage }: Session, cost: number | undefined): void {
  Object.assign(totals, addUsage(totals, usageOf(usage)));
  totals.runs++;
  if (cost === undefined) totals.unpricedRuns++;
  const anyPriced = totals.unpricedRuns < totals.runs;
  totals.costUsd = anyPriced ? addCosts(totals.costUsd ?? 0, cost ?? 0) : null;
}

function byKey(a: UsageRow, b: UsageRow): number {
  return (a.key ?? "") < (b.key ?? "") ? -1 : a.key === b.key ? 0 : 1;
}

function byCost(a: UsageRow, b: UsageRow): number {
  return (b.costUsd ?? -1) - (a.costUsd ?? -1) || totalTokens(b) - totalTokens(a) || byKey(a, b);
}
