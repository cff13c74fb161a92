import { SESSIONS } from "../../lib/api/collections.ts";
import { checkedReference } from "../../lib/api/names.ts";
import { type OrkError, UsageError } from "../../lib/base/errors.ts";
import { countOf } from "../../lib/base/text.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import { partialFailure } from "../../lib/cli/output/partial_failure.ts";
import { Argument } from "../../lib/cli/parse/argument.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption, completedWith } from "../../lib/cli/parse/options.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { chooseRun } from "../../lib/cli/runs/choose.ts";
import { runsFor } from "../../lib/cli/runs/connect.ts";
import {
  type FilterFlags,
  filterOptions,
  hasFilters,
  readFilters,
  refuseBlankFilters,
} from "../../lib/cli/runs/filters.ts";
import {
  type Cancellation,
  cancelRuns,
  isOver,
  isStopping,
  mayBeWorking,
  type RunInfo,
  selectRuns,
  shownStatusOf,
  summaryOf,
  turnStatusOf,
} from "../../lib/runs/mod.ts";

type Flags = FilterFlags & { all?: boolean; force?: boolean };

interface Targets {
  ids: string[];
  /** What a question lists. */
  items: string[];
  /** For each run that may match, but could not be read. */
  failures: OrkError[];
}

const DETAILS = `A run that waits for an answer stops at once. The engine may first finish a turn \
that is working, tool calls included.

--force deletes a run that still works 3 seconds later, which ends its turn after the next call of \
the model. Its transcript is saved on this machine for 30 days, and \`ork usage\` no longer counts \
it. It exits 1 if a run could not be stopped.

--all and --force ask first, or need --yes. With --all or several ids, JSON is a list.`;

export default function cancel(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Stop runs",
    effect: "destroys",
    details: DETAILS,
    examples: [
      "ork runs cancel",
      "ork runs cancel ses_4D8N2VQ7KX1M5TRB9CZH",
      "ork runs cancel --all --agent helper --force --yes",
    ],
    prints: true,
  }).addArgument(
    completedWith(new Argument("[id...]", "Ids of runs; a terminal offers the latest"), SESSIONS),
  );
  return withOptions(chain, [
    booleanOption("--all", "Every run that is under way and matches the filters"),
    booleanOption("--force", "Delete the runs that go on working"),
    ...filterOptions(),
  ]).action(async (given, flags: Flags) => {
    const { all = false, force = false } = flags;
    if (all && given.length > 0) throw new UsageError("give either the ids of runs, or --all");
    if (!all && (hasFilters(flags) || flags.noEvals)) throw new UsageError("a filter needs --all");
    const targets = all ? await matching(cli, flags) : await named(cli, given);
    const { ids, items } = targets;
    if (ids.length > 0 && (all || force)) {
      const deletion = force ? ", and delete any that goes on working" : "";
      await confirm(cli, { action: `cancel ${countOf(ids.length, "run")}${deletion}`, items });
    }
    const done = await cancelRuns(await runsFor(cli), ids, { force });
    const failures = [...targets.failures, ...done.failures];
    const isSingle = !all && given.length <= 1;
    const records = done.runs.map((run) => ({ ...run, status: turnStatusOf(run.status) }));
    const data = isSingle ? records[0] : records;
    try {
      const lines = done.runs.map((run) => ({ line: describe(run) }));
      if (data) await cli.output.print(data, { piped: "layout", layout: () => lines });
      if (ids.length === 0 && failures.length === 0) await cli.messages.note("No runs to cancel.");
      for (const note of notesOn(done.runs, { force })) await cli.messages.note(note);
    } finally {
      // Also after a closed pipe, which by itself would exit 0.
      throwFailures(cli, failures, { of: isSingle ? 1 : ids.length + targets.failures.length });
    }
  });
}

async function named(cli: Cli, given: readonly string[]): Promise<Targets> {
  const ids = given.length > 0
    ? [...new Set(given.map(checkedReference))]
    : [await chooseRun(cli, undefined, { status: "running" })];
  return { ids, items: ids, failures: [] };
}

async function matching(cli: Cli, flags: Flags): Promise<Targets> {
  refuseBlankFilters(flags);
  if (flags.status?.some((status) => isOver({ status }))) {
    throw new UsageError("--status must be running or waiting, since other runs have stopped");
  }
  const runs = await runsFor(cli);
  const selection = await readFilters(cli, flags);
  const found: RunInfo[] = [];
  const failures: OrkError[] = [];
  for await (const page of selectRuns(runs, { ...selection, limit: Infinity })) {
    found.push(...page.runs.filter((run) => mayBeWorking(runs, run)));
    failures.push(...page.failures.map(({ error }) => error));
  }
  return { ids: found.map(({ id }) => id), items: found.map(itemOf), failures };
}

function itemOf(run: RunInfo): string {
  const { profile, title } = summaryOf(run).subTask;
  const status = isOver(run) ? "archived" : shownStatusOf(run);
  return [run.id, profile, status, title].join("  ").trimEnd();
}

function describe({ id, cancelled, status, deleted, transcript }: Cancellation): string {
  if (deleted) {
    return `Deleted run ${id}. Its transcript ${
      transcript ? `is in ${transcript}` : "could not be saved."
    }`;
  }
  if (cancelled && status === "running") return `Cancel requested for run ${id}.`;
  if (cancelled && status === "cancelled") return `Cancelled run ${id}.`;
  const why = status === "running" ? "has not started" : `has already finished: ${status}`;
  return `Run ${id} ${why}. Nothing to cancel.`;
}

/** What may still be working. */
function notesOn(runs: readonly Cancellation[], { force }: { force: boolean }): string[] {
  if (force) {
    return runs.some(({ deleted }) => deleted)
      ? ["A deleted run first finishes the tool call under way, and one call of the model."]
      : [];
  }
  const { length } = runs.filter(isStopping);
  return length === 0 ? [] : [
    `${countOf(length, "run")} may still be working: the engine may finish the current turn ` +
    "first, tool calls included. Add --force to stop the spending.",
  ];
}

function throwFailures(cli: Cli, failures: readonly OrkError[], { of }: { of: number }): void {
  cli.signal.throwIfAborted();
  if (failures.length === 0) return;
  throw of === 1
    ? failures[0]
    : partialFailure(`cannot stop ${failures.length} of ${countOf(of, "run")}`, failures);
}
