import { AGENTS } from "../../lib/api/collections.ts";
import { SilentExit } from "../../lib/base/errors.ts";
import { countOf, listWords } from "../../lib/base/text.ts";
import { neededByBatch } from "../../lib/batch/unfinished.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import { tableOf } from "../../lib/cli/output/view.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import { ageOption } from "../../lib/cli/parse/times.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { requireText } from "../../lib/cli/parse/values.ts";
import { referenceOption } from "../../lib/cli/resource/reference_flags.ts";
import { runsFor, serverTime } from "../../lib/cli/runs/connect.ts";
import { runsView } from "../../lib/cli/runs/view.ts";
import { findLeftovers, removeLeftovers, type Temporary } from "../../lib/drafts/clean_up.ts";
import {
  planPruning,
  prune,
  type PruneOptions,
  type Pruning,
  type Runs,
} from "../../lib/runs/mod.ts";

export default function pruneRuns(cli: Cli): AnyCommand {
  return command({
    summary: "Delete runs that finished long ago",
    effect: "destroys",
    details: "It lists them first, and then asks or needs --yes. Runs that are under way or " +
      "waiting are spared, and so are uploads that another session mounts. The runs of a stopped " +
      "batch or eval stay until it is finished, and those of one from another machine for a " +
      "week. It also deletes the temporary resources of drafts that no run uses.",
    examples: [
      "ork runs prune --older-than 30d --dry-run",
      "ork runs prune --older-than 7d --agent helper --with-uploads --yes",
    ],
    prints: ["text", "json", "yaml", "id"],
  })
    .addOption(
      ageOption("--older-than <age>", "How long ago they finished, such as 30d")
        .makeOptionMandatory(),
    )
    .addOption(referenceOption("--agent <agent>", { what: "Only this agent", collection: AGENTS }))
    .addOption(booleanOption("--with-uploads", "Delete the files that were uploaded for them too"))
    .addOption(booleanOption("--with-batches", "Delete the runs that a stopped batch may need too"))
    .addOption(booleanOption("--dry-run", "Only list them"))
    .action(async ({ olderThan, agent, withUploads = false, withBatches, dryRun }) => {
      const { output, messages } = cli;
      // A script's empty variable must not widen this to every agent.
      const reference = agent === undefined ? undefined : requireText("--agent", agent);
      const runs = await runsFor(cli);
      const options = {
        before: new Date(Math.max(0, await serverTime(runs) - olderThan)),
        agentId: reference && await cli.names.idOf(AGENTS, reference),
        withUploads,
        isNeeded: withBatches ? undefined : neededByBatch(runs),
      };
      const old = await planPruning(runs, options);
      const going = new Set(old.runs.map(({ id }) => id));
      const leftovers = options.agentId ? [] : await findLeftovers(runs, { ...options, going });
      const plan = { ...old, leftovers };
      const isEmpty = plan.runs.length === 0 && leftovers.length === 0;
      const view = runsView({ terminal: cli.context.stdout.isTerminal });
      const list = ({ runs, uploads, leftovers }: Plan, deleted: boolean): Promise<void> =>
        output.print({ runs, uploads, temporary: leftovers.map(({ id }) => id), deleted }, {
          piped: "layout",
          rows: () => runs,
          layout: () => runs.length > 0 ? [{ table: tableOf(runs, view) }] : [],
        });
      const goesAhead = !isEmpty && !dryRun;
      // Data is one document, and so says what did happen.
      const listsFirst = output.format === "text" || !goesAhead || !cli.flags.yes;
      if (listsFirst) await list(plan, false);
      if (old.needed > 0) {
        await messages.note(
          `Spared ${
            countOf(old.needed, "run")
          } that a stopped batch may need. --with-batches includes such runs.`,
        );
      }
      if (goesAhead) await confirm(cli, { action: `delete ${amountOf(plan)}` });
      const done = goesAhead ? await carryOut(runs, plan, options) : undefined;
      if (done && !listsFirst) await list(done, true);
      const failures = [...plan.failures, ...done?.failures ?? []];
      for (const { message } of failures) await messages.warn(message);
      await messages.note(
        done
          ? `Deleted ${amountOf(done)}.`
          : !isEmpty
          ? `Would delete ${amountOf(plan)}.`
          : "No runs to delete.",
      );
      if (failures.length > 0) throw new SilentExit();
    });
}

type Plan = Pruning & { leftovers: Temporary[] };

async function carryOut(runs: Runs, plan: Plan, options: PruneOptions): Promise<Plan> {
  const done = await prune(runs, plan, options);
  const { failures } = done;
  return {
    ...done,
    leftovers: await removeLeftovers(runs, plan.leftovers, { ...options, failures }),
  };
}

function amountOf({ runs, uploads, leftovers }: Plan): string {
  return listWords([
    countOf(runs.length, "run"),
    ...uploads.length > 0 ? [countOf(uploads.length, "upload")] : [],
    ...leftovers.length > 0 ? [`${countOf(leftovers.length, "temporary resource")} of drafts`] : [],
  ], "and");
}
