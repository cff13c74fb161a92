import { SilentExit } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { FORMATS } from "../../lib/cli/output/formats.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption, enumOption, integerOption } from "../../lib/cli/parse/options.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { atMostOneOf } from "../../lib/cli/parse/values.ts";
import { DEFAULT_RUN_COUNT, NO_RUNS } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import {
  type FilterFlags,
  filterOptions,
  hasFilters,
  readFilters,
} from "../../lib/cli/runs/filters.ts";
import { listView } from "../../lib/cli/runs/view.ts";
import {
  costliestRuns,
  listingOf,
  loadPrices,
  type RunListing,
  selectRuns,
} from "../../lib/runs/mod.ts";

/** Each row can cost a request. */
const MOST_ROWS = 10_000;

type Flags = FilterFlags & { limit?: number; all?: boolean; sort?: "started" | "cost" | "" };

export default function list(cli: Cli): AnyCommand {
  const chain = command({
    summary: "List runs, newest first",
    effect: "reads",
    details: "A pipe gets id, agent, status, start in UTC and duration, separated by tabs. " +
      "A terminal and JSON also get the cost, and why a run failed or what it waits for.",
    examples: [
      "ork runs list",
      "ork runs list --agent helper --status error,interrupted --since 7d --json",
      "ork runs list --since 1d --sort cost",
    ],
    prints: [...FORMATS, "case"],
  });
  return withOptions(chain, [
    ...filterOptions(),
    enumOption("--sort <order>", "Put the newest first, or the costliest of all that match", {
      choices: ["started", "cost"],
    }),
    integerOption("--limit <n>", `How many runs (default: ${DEFAULT_RUN_COUNT})`, { min: 1 }),
    booleanOption("--all", `Every run, up to ${MOST_ROWS}`),
  ]).action(async (flags: Flags) => {
    const { output, messages, context: { stdout } } = cli;
    atMostOneOf({ "--all": flags.all || undefined, "--limit": flags.limit });
    const runs = await runsFor(cli);
    const asText = output.format === "text" || output.format === "table";
    const showsDetails = asText ? stdout.isTerminal : output.format !== "id";
    const selection = await readFilters(cli, flags);
    const prices = showsDetails ? loadPrices(runs) : undefined;
    const byCost = flags.sort === "cost";
    const pages = (byCost ? costliestRuns : selectRuns)(runs, {
      ...selection,
      limit: flags.all ? MOST_ROWS : flags.limit ?? DEFAULT_RUN_COUNT,
      withCalls: showsDetails,
    });
    if (output.format === "case") {
      return await (await import("../../lib/cli/runs/as_cases.ts")).printCases(cli, runs, pages);
    }
    const view = listView({ terminal: stdout.isTerminal });
    const rowByRow = output.format === "ndjson" || output.format === "id";
    const rows: RunListing[] = [];
    let more = false;
    let failed = false;
    for await (const page of pages) {
      const priceList = await prices;
      const listed = page.runs.map((run) => listingOf(run, priceList));
      if (rowByRow) await output.print(listed, view);
      else rows.push(...listed);
      more = page.more;
      for (const { id, error } of page.failures) {
        failed = true;
        await messages.warn(`run ${id} is left out: ${error.message}`);
      }
    }
    await prices;

    if (asText && rows.length === 0 && !failed) {
      return await messages.note(hasFilters(flags) || flags.noEvals ? "No runs match." : NO_RUNS);
    }
    if (!rowByRow) await output.print(rows, view);
    if (more && flags.all) await messages.warn(`stopped at ${MOST_ROWS} runs`);
    else if (more && (asText || flags.limit === undefined)) {
      await messages.hint(`There are ${byCost ? "more" : "older"} runs. Use --limit or --all.`);
    }
    if (failed) throw new SilentExit();
  });
}
