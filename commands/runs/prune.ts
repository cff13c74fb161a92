import { AGENTS } from "../../lib/api/collections.ts";
import { SilentExit } from "../../lib/base/errors.ts";
import { countOf } from "../../lib/base/text.ts";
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
import { planPruning, prune, type Pruning } from "../../lib/runs/mod.ts";

export default function pruneRuns(cli: Cli): AnyCommand {
  return command({
    summary: "Delete runs that finished long ago",
    effect: "destroys",
    details: "It lists them first, and then asks or needs --yes. Runs that are under way or " +
      "waiting are spared, and so are uploads that another session mounts.",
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
    .addOption(booleanOption("--dry-run", "Only list them"))
    .action(async ({ olderThan, agent, withUploads = false, dryRun }) => {
      const { output, messages } = cli;
      // A script's empty variable must not widen this to every agent.
      const reference = agent === undefined ? undefined : requireText("--agent", agent);
      const runs = await runsFor(cli);
      const options = {
        before: new Date(Math.max(0, await serverTime(runs) - olderThan)),
        agentId: reference && await cli.names.idOf(AGENTS, reference),
        withUploads,
      };
      const plan = await planPruning(runs, options);
      const view = runsView({ terminal: cli.context.stdout.isTerminal });
      const list = ({ runs, uploads }: Pruning, deleted: boolean): Promise<void> =>
        output.print({ runs, uploads, deleted }, {
          piped: "layout",
          rows: () => runs,
          layout: () => runs.length > 0 ? [{ table: tableOf(runs, view) }] : [],
        });
      const goesAhead = plan.runs.length > 0 && !dryRun;
      // Data is one document, and so says what did happen.
      const listsFirst = output.format === "text" || !goesAhead || !cli.flags.yes;
      if (listsFirst) await list(plan, false);
      if (goesAhead) await confirm(cli, { action: `delete ${amountOf(plan)}` });
      const done = goesAhead ? await prune(runs, plan, options) : undefined;
      if (done && !listsFirst) await list(done, true);
      const failures = [...plan.failures, ...done?.failures ?? []];
      for (const { message } of failures) await messages.warn(message);
      await messages.note(
        done
          ? `Deleted ${amountOf(done)}.`
          : plan.runs.length > 0
          ? `Would delete ${amountOf(plan)}.`
          : "No runs to delete.",
      );
      if (failures.length > 0) throw new SilentExit();
    });
}

function amountOf({ runs, uploads }: Pruning): string {
  return countOf(runs.length, "run") +
    (uploads.length > 0 ? ` and ${countOf(uploads.length, "upload")}` : "");
}
