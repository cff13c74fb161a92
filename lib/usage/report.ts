// Runs, tokens and estimated cost, added up from the session list and, where needed, the logs.
import pLimit from "p-limit";
import { SESSIONS, TRIGGER_SESSIONS, TRIGGERS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { LARGEST_PAGE, listAll, pages, rowsIn } from "../api/paging.ts";
import { isWithin, type Period } from "../api/period.ts";
import { isNotFound } from "../base/errors.ts";
import { dayOf } from "../base/time_zone.ts";
import {
  addCosts,
  addUsage,
  fetchAgent,
  hasStarted,
  MODEL_CHANGED_KEY,
  PriceList,
  type Runs,
  type RunSession,
  sessionPages,
  totalTokens,
  usageOf,
} from "../runs/mod.ts";
import { type Charge, loggedCharges, membersOf, wholeCharge } from "./charges.ts";
import { type Group, type Grouping, groupOf, identityOf } from "./grouping.ts";

export type Totals = {
  runs: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheCreateTokens: number;
  /** Of the tokens whose price is known. `null` when there are runs, and no token has one. */
  costUsd: number | null;
  unpricedRuns: number;
};

export type UsageRow = Group & Totals;

export type UsageReport = {
  by: Grouping;
  since: string | null;
  until: string | null;
  /** The zone of the days. */
  timeZone: string;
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
  costUsd: null,
  unpricedRuns: 0,
};

const CONCURRENT_READS = 10;

export interface UsageQuery {
  by: Grouping;
  period: Period;
  timeZone: string;
  withoutEvals?: boolean | undefined;
}

type PricedCharge = Charge & { costUsd: number | undefined };

/** Keeps one page of sessions in memory at a time. */
export async function usageReport(given: Runs, query: UsageQuery): Promise<UsageReport> {
  const { by, period, timeZone, withoutEvals } = query;
  const runs = given.with({ api: given.api.paced() });
  const prices = await PriceList.load(runs.api);
  const triggerNames = by === "trigger" ? await triggerNamesByRun(runs) : new Map();
  const rows = new Map<string, UsageRow>();
  const total = { ...NOTHING };
  const unpricedModels = new Set<string>();
  // A run of any age may have worked in the period, and the list has no filter for that.
  for await (const page of sessionPages(runs, { period: { until: period.until }, withoutEvals })) {
    const found = await pLimit(CONCURRENT_READS).map(
      page.sessions.filter(hasStarted),
      async (session) => ({ session, charges: await chargesWithin(runs, session, query) }),
    );
    for (const { session, charges } of found.filter(({ charges }) => charges.length > 0)) {
      const priced = charges.map((charge) => withCost(charge, { session, prices }));
      addRun(total, priced);
      const byRow = Map.groupBy(priced, (charge) => {
        const group = groupOf(session, charge, { by, timeZone, triggerNames });
        const identity = identityOf(group);
        // The list starts with the newest, so a renamed agent goes by its latest name.
        const row = rows.get(identity) ?? { ...group, ...NOTHING };
        rows.set(identity, row);
        return row;
      });
      for (const [row, part] of byRow) addRun(row, part);
      for (const { model } of charges) {
        if (model.id && !prices.hasPrice(model)) unpricedModels.add(model.id);
      }
    }
  }
  return {
    by,
    since: period.since?.toISOString() ?? null,
    until: period.until?.toISOString() ?? null,
    timeZone,
    data: [...rows.values()].sort(by === "day" ? byKey : byCost),
    total: total.runs > 0 ? total : { ...total, costUsd: 0 },
    unpricedModels: [...unpricedModels].sort(),
  };
}

async function chargesWithin(
  runs: Runs,
  session: RunSession,
  query: UsageQuery,
): Promise<Charge[]> {
  const { period } = query;
  if (!isWithin(lastChangeOf(session), { since: period.since })) return [];
  const charges = await needsLog(runs, session, query)
    ? await loggedCharges(runs, session).catch((error: unknown) => {
      // The run was deleted after it was listed.
      if (hasStatus(error, 404)) return [];
      throw error;
    })
    : [wholeCharge(session)];
  return charges.filter(({ at }) => isWithin(new Date(at).toJSON(), period));
}

/** No token was spent after this. Other servers may have only one of these times. */
function lastChangeOf({ created_at, updated_at, timing }: RunSession): string | undefined {
  return [updated_at, timing.last_active_at, created_at].filter((time) => time !== undefined)
    .sort((a, b) => Date.parse(b) - Date.parse(a))[0];
}

/** Whether the run's tokens may belong to several rows or prices, or partly outside the period. */
async function needsLog(
  runs: Runs,
  session: RunSession,
  { by, period, timeZone }: UsageQuery,
): Promise<boolean> {
  const { agent, metadata, usage, created_at } = session;
  const ends = [created_at, lastChangeOf(session)].filter((time) => time !== undefined);
  if (!ends.every((time) => isWithin(time, period))) return true;
  const days = by === "day" ? ends.map(Date.parse).filter(Number.isFinite) : [];
  if (new Set(days.map((at) => dayOf(at, timeZone))).size > 1) return true;
  if (totalTokens(usageOf(usage)) === 0) return false;
  if (metadata[MODEL_CHANGED_KEY]) return true;
  if (membersOf(session).some(({ model }) => model.id && model.id !== agent.model.id)) return true;
  // Another client changes a run's model without a mark, which shows against the agent's own.
  return agent.version !== undefined && await storedModelOf(runs, session) !== agent.model.id;
}

/** `undefined` if the agent has been deleted, which is asked only once too. */
function storedModelOf(runs: Runs, { agent }: RunSession): Promise<unknown> {
  const key = `model of ${agent.id}@${agent.version}`;
  const loading = runs.cache.get(key) ??
    fetchAgent(runs, agent).then(({ agent }) => agent.model.id, (error: unknown) => {
      if (!isNotFound(error)) throw error;
    });
  runs.cache.set(key, loading);
  return loading;
}

/** A session does not name its trigger, so this reads the history of each. */
async function triggerNamesByRun({ api, signal }: Runs): Promise<Map<string, string>> {
  const query = { limit: LARGEST_PAGE, include_archived: true };
  const triggers = await listAll(api, {
    path: TRIGGERS.path(),
    query,
    action: "list triggers",
    signal,
  });
  const names = new Map<string, string>();
  await pLimit(CONCURRENT_READS).map(triggers.map(TRIGGERS.read), async ({ id = "", name }) => {
    const path = TRIGGER_SESSIONS.path(id);
    for await (const page of pages(api, { path, query, action: "list a trigger's runs", signal })) {
      for (const row of rowsIn(page)) names.set(SESSIONS.read(row).id ?? "", name ?? id);
    }
  });
  return names;
}

/** Only the session tells one-hour cache writes from others, so each charge gets its share of them. */
function withCost(
  charge: Charge,
  { session: { usage: counts }, prices }: { session: RunSession; prices: PriceList },
): PricedCharge {
  const { model, usage } = charge;
  const share = usage.cacheCreateTokens / (usageOf(counts).cacheCreateTokens || 1);
  const oneHourWrites = (counts.cache_creation.ephemeral_1h_input_tokens ?? 0) * share;
  return { ...charge, costUsd: prices.costOfUsage(model, usage, oneHourWrites) };
}

/** `charges` are all of one run. */
function addRun(totals: Totals, charges: readonly PricedCharge[]): void {
  totals.runs++;
  if (charges.some(({ costUsd }) => costUsd === undefined)) totals.unpricedRuns++;
  for (const { usage, costUsd } of charges) {
    Object.assign(totals, addUsage(totals, usage));
    if (costUsd !== undefined) totals.costUsd = addCosts(totals.costUsd ?? 0, costUsd);
  }
}

function byKey(a: UsageRow, b: UsageRow): number {
  return (a.key ?? "") < (b.key ?? "") ? -1 : a.key === b.key ? 0 : 1;
}

function byCost(a: UsageRow, b: UsageRow): number {
  return (b.costUsd ?? -1) - (a.costUsd ?? -1) || totalTokens(b) - totalTokens(a) || byKey(a, b);
}
