import * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import { dayBounds } from "../../base/time_zone.ts";
import { DAY_MS } from "../../system/clock.ts";
import { type Grouping, GROUPINGS, isGrouping } from "../../usage/grouping.ts";
import { type Totals, usageReport } from "../../usage/report.ts";
import { NEXT_OFFSET, ROW_OFFSET, rowLimit, rowPage } from "../bounds.ts";
import { TOKENS, tokensOf } from "../run_view.ts";
import { NEXT, type ServerState, type Tool, tool } from "../tool.ts";

const CHOICES = `${GROUPINGS.join(", ")} or metadata.KEY`;

const TOTALS = z.object({
  runs: z.int(),
  tokens: TOKENS,
  cost_usd: z.number().nullable().describe("An estimate. null if no run has a known price"),
  unpriced_runs: z.int().describe("Runs that the cost leaves out"),
});

function totalsOf(totals: Totals): z.input<typeof TOTALS> {
  const { runs, costUsd, unpricedRuns } = totals;
  return { runs, tokens: tokensOf(totals), cost_usd: costUsd, unpriced_runs: unpricedRuns };
}

export function getUsage({ timeZone }: ServerState): Tool {
  return tool({
    name: "get_usage",
    title: "Get usage and cost",
    description:
      "Total the workspace's runs, tokens and estimated cost, over all time or a period.",
    effect: "reads",
    input: z.strictObject({
      by: z.string().min(1).refine(isGrouping, `expected ${CHOICES}`).default("agent")
        .describe(`One row for each value of this: ${CHOICES}`),
      last_days: z.number().positive().max(36_500).optional().describe("In place of `since`"),
      since: z.iso.date().optional().describe(`The first day that counts, in ${timeZone}`),
      until: z.iso.date().optional().describe(`The last day that counts, in ${timeZone}`),
      limit: rowLimit({ usual: 31, most: 100 }),
      offset: ROW_OFFSET,
    }),
    output: z.object({
      rows: z.array(TOTALS.extend({ key: z.string().nullable(), agent_id: z.string().optional() }))
        .describe("Days in order, and anything else with the most costly first"),
      total: TOTALS,
      next_offset: NEXT_OFFSET,
      next: NEXT,
    }),
    run: async ({ by, last_days: days, since: first, until: last, limit, offset }, call) => {
      const { api } = call.runs;
      if (days && first) throw new UsageError("give `since` or `last_days`, and not both");
      const since = days
        ? new Date(api.serverTime() - days * DAY_MS)
        : first && new Date(dayBounds(first, timeZone).start);
      const until = last && new Date(dayBounds(last, timeZone).end);
      if (since && until && since >= until) {
        throw new UsageError("the period ends before it starts");
      }
      call.progress("adding up the runs");
      const period = { since: since || undefined, until: until || undefined };
      const { data, total } = await usageReport(call.runs, {
        by: by as Grouping,
        period,
        timeZone,
      });
      const { rows, ...more } = rowPage(data, { offset, limit, again: "get_usage" });
      return {
        ...more,
        rows: rows.map((row) => ({ key: row.key, agent_id: row.agentId, ...totalsOf(row) })),
        total: totalsOf(total),
      };
    },
  });
}
