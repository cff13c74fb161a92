import type { Cli } from "../../lib/cli/cli.ts";
import type { Block } from "../../lib/cli/output/view.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import { command } from "../../lib/cli/parse/tree.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import { runsView } from "../../lib/cli/runs/view.ts";
import { howToAnswer } from "../../lib/cli/transcript/commands.ts";
import {
  formatDuration,
  formatTime,
  formatTokens,
  plainLine,
  uncutLine,
} from "../../lib/cli/transcript/format.ts";
import { turnsOf } from "../../lib/cli/transcript/turns.ts";
import { type RunRecord, runRecord } from "../../lib/runs/mod.ts";

export default function get(cli: Cli): AnyCommand {
  return command({
    summary: "Show a run and its transcript",
    effect: "reads",
    details: "It exits 0 whatever the run's status. -o markdown is for pasting into an issue, " +
      "and -o case makes the run a case for `ork eval`.",
    examples: [
      "ork runs get",
      "ork runs get ses_4D8N2VQ7KX1M5TRB9CZH --last --full",
      "ork runs get ses_4D8N2VQ7KX1M5TRB9CZH -o markdown",
      "ork runs get ses_4D8N2VQ7KX1M5TRB9CZH -o case",
      "ork runs get ses_4D8N2VQ7KX1M5TRB9CZH --query status",
    ],
    prints: ["text", "json", "yaml", "table", "id", "ndjson", "markdown", "case"],
  })
    .addArgument(runArgument())
    .addOption(booleanOption("--last", "Show only the latest turn"))
    .addOption(booleanOption("--full", "Show every tool call and result whole"))
    .action(async (given, { last, full = false }) => {
      const { output, context: { stdout: { isTerminal } } } = cli;
      const id = await chooseRun(cli, given);
      const runs = await runsFor(cli);
      const run = await runs.history(id);
      if (last) run.events = turnsOf(run.events).at(-1) ?? [];
      if (output.format === "case") {
        await (await import("../../lib/cli/runs/as_cases.ts")).printCase(cli, run);
      } else if (output.format === "markdown" || (output.format === "text" && isTerminal)) {
        const { printDetails } = await import("../../lib/cli/runs/details.ts");
        await printDetails(cli, runs, { run, full });
      } else {
        const record = runRecord(run);
        const view = runsView({ terminal: isTerminal });
        await output.print(record, { ...view, layout: () => pipedLayout(record, full) });
      }
      if (output.format !== "text") return;
      if (run.stopping) {
        await cli.messages.note(`Run ${id} was asked to stop, and is still working.`);
      }
      for (const call of run.pending) {
        await cli.messages.note(howToAnswer(cli, run.session, call).join("\n"));
      }
    });
}

function pipedLayout(run: RunRecord, full: boolean): Block[] {
  const { id, subTask, status, startedAt, finishedAt } = run;
  const field = (label: string, value: string): Block => ({ line: `${label}:`.padEnd(10) + value });
  const transcript = run.events.flatMap((event) => (full ? uncutLine : plainLine)(event) ?? []);
  const tokens = run.usage && formatTokens(run.usage);
  return [
    field("Run", id),
    field("Agent", subTask.profile),
    field("Title", subTask.title),
    field("Status", status),
    field("Started", formatTime(startedAt)),
    ...finishedAt ? [field("Duration", formatDuration(startedAt, finishedAt))] : [],
    ...transcript.length > 0 ? [{ text: `\n${transcript.join("\n")}` }] : [],
    ...tokens ? [{ line: "" }, field("Tokens", tokens)] : [],
  ];
}
