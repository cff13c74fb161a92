import { AGENTS, TRIGGERS } from "../../lib/api/collections.ts";
import { OrkError, SilentExit } from "../../lib/base/errors.ts";
import { timeZoneOf } from "../../lib/base/time_zone.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import {
  booleanOption,
  enumOption,
  integerOption,
  keyValueOption,
} from "../../lib/cli/parse/options.ts";
import { periodOf, sinceOption, untilOption } from "../../lib/cli/parse/times.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { atMostOneOf, nonBlank } from "../../lib/cli/parse/values.ts";
import { referenceOption } from "../../lib/cli/resource/reference_flags.ts";
import { DEFAULT_RUN_COUNT, NO_RUNS } from "../../lib/cli/runs/choose.ts";
import { runsFor, serverTime } from "../../lib/cli/runs/connect.ts";
import { runsView } from "../../lib/cli/runs/view.ts";
import {
  listRuns,
  runsAmong,
  type RunSummary,
  type SessionFilter,
  type SessionPage,
  STATUS_FILTERS,
  summaryOf,
  triggerSessions,
} from "../../lib/runs/mod.ts";

/** Each row can cost a request. */
const MOST_ROWS = 10_000;

export default function list(cli: Cli): AnyCommand {
  return command({
    summary: "List runs, newest first",
    effect: "reads",
    details: "A pipe gets id, agent, status, start in UTC and duration, separated by tabs.",
    examples: ["ork runs list", "ork runs list --agent helper --status error --since 7d --json"],
    prints: true,
  })
    .addOption(referenceOption("--agent <agent>", { what: "Only this agent", collection: AGENTS }))
    .addOption(enumOption("--status <status>", "Only this status", { choices: STATUS_FILTERS }))
    .addOption(
      referenceOption("--trigger <trigger>", {
        what: "Only runs of this trigger",
        collection: TRIGGERS,
      }),
    )
    .addOption(keyValueOption("--metadata <key=value>", "Only runs with this metadata"))
    .addOption(sinceOption("Only runs that began"))
    .addOption(untilOption("Only runs that began"))
    .addOption(
      integerOption("--limit <n>", `How many runs (default: ${DEFAULT_RUN_COUNT})`, { min: 1 }),
    )
    .addOption(booleanOption("--all", `Every run, up to ${MOST_ROWS}`))
    .action(async (flags) => {
      const { output, messages } = cli;
      atMostOneOf({ "--all": flags.all || undefined, "--limit": flags.limit });
      const agent = nonBlank(flags.agent);
      const trigger = nonBlank(flags.trigger);
      const hasPeriod = Boolean(flags.since ?? flags.until);
      const runs = await runsFor(cli);
      const filter = {
        period: hasPeriod
          ? periodOf(flags, await serverTime(runs), timeZoneOf(cli.context))
          : undefined,
        agentId: agent && await cli.names.idOf(AGENTS, agent),
        status: flags.status || undefined,
        metadata: flags.metadata,
        limit: flags.all ? MOST_ROWS : flags.limit ?? DEFAULT_RUN_COUNT,
      };
      const pages = trigger
        ? runsAmong(runs, await sessionsOfTrigger(cli, trigger, filter), filter)
        : listRuns(runs, filter);
      const view = runsView({ terminal: cli.context.stdout.isTerminal });
      const rowByRow = output.format === "ndjson" || output.format === "id";
      const rows: RunSummary[] = [];
      let more = false;
      let failed = false;
      for await (const batch of pages) {
        if (rowByRow) await output.print(batch.runs.map(summaryOf), view);
        else rows.push(...batch.runs.map(summaryOf));
        more = batch.more;
        for (const { id, error } of batch.failures) {
          failed = true;
          await messages.warn(`run ${id} is left out: ${error.message}`);
        }
      }

      const asText = output.format === "text" || output.format === "table";
      if (asText && rows.length === 0 && !failed) {
        return await messages.note(
          agent || trigger || filter.status || filter.metadata || hasPeriod
            ? "No runs match."
            : NO_RUNS,
        );
      }
      if (!rowByRow) await output.print(rows, view);
      if (more && flags.all) await messages.warn(`stopped at ${MOST_ROWS} runs`);
      else if (more && asText) await messages.hint("There are older runs. Use --limit or --all.");
      if (failed) throw new SilentExit();
    });
}

async function sessionsOfTrigger(
  cli: Cli,
  reference: string,
  filter: SessionFilter,
): Promise<AsyncIterable<SessionPage>> {
  const runs = await runsFor(cli);
  try {
    const id = await cli.names.idOf(TRIGGERS, reference);
    const { name } = (await cli.names.rows(TRIGGERS)).map(TRIGGERS.read).find((row) =>
      row.id === id
    ) ?? {};
    return triggerSessions(runs, { id, name }, filter);
  } catch (error) {
    if (!(error instanceof OrkError && error.kind === "not-found")) throw error;
    // The runs of a trigger that has been deleted may still carry its name.
    const deleted = { id: undefined, name: reference };
    const { value: first } = await triggerSessions(runs, deleted, {}).next();
    if (!first?.sessions.length) throw error;
    return triggerSessions(runs, deleted, filter);
  }
}
