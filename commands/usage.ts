import { invalidValue } from "../lib/base/errors.ts";
import { countOf, listWords } from "../lib/base/text.ts";
import { timeZoneOf } from "../lib/base/time_zone.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { type Column, tableOf, type View } from "../lib/cli/output/view.ts";
import type { AnyCommand } from "../lib/cli/parse/command.ts";
import { completedWith, parsedOption } from "../lib/cli/parse/options.ts";
import { periodOf, sinceOption, untilOption } from "../lib/cli/parse/times.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { runsFor } from "../lib/cli/runs/connect.ts";
import { noEvalsOption } from "../lib/cli/runs/filters.ts";
import { formatCost, totalTokens } from "../lib/runs/mod.ts";
import { type Grouping, GROUPINGS, isGrouping } from "../lib/usage/grouping.ts";
import { type UsageReport, usageReport, type UsageRow } from "../lib/usage/report.ts";

const BY_CHOICES = [...GROUPINGS, "metadata.KEY"];

export default function usage(cli: Cli): AnyCommand {
  const by = parsedOption(
    "--by <field>",
    "One row for each value of this, or of metadata.KEY",
    parseGrouping,
  );
  return command({
    effect: "reads",
    summary: "Total the runs, tokens and estimated cost",
    section: "Run agents",
    details:
      "A cost is an estimate from the tokens and the engine's current prices. Tokens count " +
      "when they were spent, at the model that spent them, and days follow your time zone. " +
      "Runs with no known price are counted apart, and add nothing to the cost.",
    examples: [
      "ork usage --since 7d",
      "ork usage --since 2026-09-01 --until 2026-09-30 --by day -o csv",
      "ork usage --by metadata.team --query total.costUsd",
    ],
    prints: ["text", "json", "yaml", "csv"],
  })
    .addOption(sinceOption("Only tokens spent"))
    .addOption(untilOption("Only tokens spent"))
    .addOption(noEvalsOption())
    .addOption(completedWith(by.default("agent"), GROUPINGS))
    .action(async (flags) => {
      const { output, messages } = cli;
      const timeZone = timeZoneOf(cli.context);
      const period = periodOf(flags, cli.context.clock.now(), timeZone);
      const query = { by: flags.by, period, timeZone, withoutEvals: flags.noEvals };
      const report = await usageReport(await runsFor(cli), query);
      if (output.format === "json" || output.format === "yaml") return await output.print(report);
      await output.print(report.data, output.forPeople ? chartView(report) : exactView(report));
      const { total: { unpricedRuns }, unpricedModels } = report;
      if (unpricedRuns === 0) return;
      const models = unpricedModels.length > 0 ? ` (${unpricedModels.join(", ")})` : "";
      await messages.warn(
        `the cost leaves out ${countOf(unpricedRuns, "run")} with no known price${models}`,
      );
    });
}

function parseGrouping(flag: string, text: string): Grouping {
  const by = text.trim() || "agent";
  if (!isGrouping(by)) throw invalidValue(flag, text, listWords(BY_CHOICES, "or"));
  return by;
}

/** An agent whose name another one shares is shown with its id. */
function keyColumn({ by, data }: UsageReport): Column<UsageRow> {
  const namesakes = Map.groupBy(data, ({ key }) => key);
  return {
    header: by,
    ...by === "run" && { kind: "id" },
    value({ key, agentId }): string {
      const shared = agentId && (namesakes.get(key)?.length ?? 0) > 1;
      return shared ? `${key} (${agentId})` : key ?? "(none)";
    },
  };
}

/** For a pipe or a spreadsheet: whole figures, and no row of totals to be added in twice. */
function exactView(report: UsageReport): View<UsageRow> {
  return {
    piped: "layout",
    columns: [
      keyColumn(report),
      { header: "runs", value: "runs" },
      { header: "input_tokens", value: "inputTokens" },
      { header: "output_tokens", value: "outputTokens" },
      { header: "cache_read_tokens", value: "cacheReadTokens" },
      { header: "cache_create_tokens", value: "cacheCreateTokens" },
      { header: "cost_usd", value: ({ costUsd }) => costUsd ?? "unknown" },
      { header: "unpriced_runs", value: "unpricedRuns" },
    ],
  };
}

/** For a terminal: short figures, a row of totals, and bars of cost, or else of tokens. */
function chartView(report: UsageReport): View<UsageRow> {
  const { data, total } = report;
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  const sizeOf = total.costUsd ? ({ costUsd }: UsageRow): number => costUsd ?? 0 : totalTokens;
  const largest = data.reduce((most, row) => Math.max(most, sizeOf(row)), 0);
  const totalRow = { ...total, key: "Total" };
  const figure = (header: string, value: (row: UsageRow) => string | number): Column<UsageRow> => ({
    header,
    value,
    kind: "figure",
  });
  const columns: Column<UsageRow>[] = [
    keyColumn(report),
    report.by === "run" ? { header: "Agent", value: "agent" } : figure("Runs", ({ runs }) => runs),
    ...total.unpricedRuns > 0 ? [figure("Unpriced", ({ unpricedRuns }) => unpricedRuns || "")] : [],
    figure("Tokens", (row) => compact.format(totalTokens(row))),
    figure("Cost", ({ costUsd }) => formatCost(costUsd ?? undefined)),
    {
      header: "",
      value: (row) => row === totalRow ? 0 : sizeOf(row) / (largest || 1),
      kind: "share",
    },
  ];
  return {
    empty: report.since || report.until ? "No runs in that period." : "No runs.",
    layout: () => [{ table: tableOf(data.length > 1 ? [...data, totalRow] : data, { columns }) }],
  };
}
