// The list of triggers on a terminal: how each one's latest run ended, and why the engine paused it.
import pLimit from "p-limit";
import type { Trigger } from "../../../lib/api/resources/trigger.ts";
import { OrkError, quote } from "../../../lib/base/errors.ts";
import { asText } from "../../../lib/base/json.ts";
import type { Cli } from "../../../lib/cli/cli.ts";
import { type Column, type ReplyView, tableOf } from "../../../lib/cli/output/view.ts";
import { runsFor } from "../../../lib/cli/runs/connect.ts";
import { lastRunOf, type Runs, shownStatusOf } from "../../../lib/runs/mod.ts";

const CONCURRENT_READS = 10;

export async function withResults(
  cli: Cli,
  triggers: readonly Trigger[],
  view: ReplyView<Trigger>,
): Promise<ReplyView<Trigger>> {
  const connected = await runsFor(cli);
  const runs = connected.with({ api: connected.api.paced() });
  const results = new Map(
    await pLimit(CONCURRENT_READS).map(
      triggers.filter(({ last_fired_at }) => last_fired_at),
      async ({ id = "" }) => [id, await resultOf(runs, id)] as const,
    ),
  );
  const result: Column<Trigger> = {
    header: "Result",
    value: ({ id = "" }) => results.get(id),
    kind: "status",
  };
  // A narrow terminal drops the last columns, and would cut an error short.
  const columns = (view.columns ?? [])
    .flatMap((column) => column.value === "status" ? [column, result] : column);
  const errors = triggers.filter(({ error }) => error).map(({ name = "", status, error }) => ({
    line: `${quote(name)} ${status === "paused" ? "was paused" : "failed"}: ${asText(error)}`,
  }));
  return {
    ...view,
    columns,
    layout: (reply) => [
      { table: tableOf(reply, { ...view, columns }) },
      ...errors.length > 0 ? [{ line: "" }, ...errors] : [],
    ],
  };
}

/** A run that cannot be read must not hide the list. */
async function resultOf(runs: Runs, triggerId: string): Promise<string | undefined> {
  try {
    const run = await lastRunOf(runs, triggerId);
    return run && shownStatusOf(run);
  } catch (error) {
    runs.signal?.throwIfAborted();
    if (!(error instanceof OrkError)) throw error;
    return "unknown";
  }
}
