// `ork batch`, once its flags are parsed.
import { ClosedPipeError, type FailureKind, OrkError, quote } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { Batch, Tally } from "../../batch/batch.ts";
import { type CaseStatus, problemOf } from "../../batch/result.ts";
import type { Cli } from "../cli.ts";
import { showDryRun } from "./dry_run.ts";
import { readInput } from "./input.ts";
import type { BatchFlags } from "./options.ts";
import { describeCost, describeStop } from "./progress.ts";
import { openBatchFor, withProgress } from "./open.ts";

export async function runBatch(cli: Cli, agent: string, flags: BatchFlags): Promise<void> {
  const input = await readInput(cli, flags);
  if (flags.dryRun) return await showDryRun(cli, input);
  const batch = await openBatchFor(cli, input, { agents: [agent], repeat: 1, kind: "batch" });
  await runAndShow(cli, batch, flags).finally(() => batch.close());
}

async function runAndShow(cli: Cli, batch: Batch, flags: BatchFlags): Promise<void> {
  const { output, messages } = cli;
  const printsLines = flags.results === undefined || output.format !== "text";
  const failures = new Map<CaseStatus, number>();
  await withProgress(cli, batch, (progress, hooks) =>
    batch.run(batch.spec.trials, {
      ...hooks,
      async onResult(result): Promise<void> {
        const { id, status } = result;
        if (printsLines) await progress.aside(() => output.jsonLines([result])).catch(failIfClosed);
        if (status === "ok") return;
        failures.set(status, (failures.get(status) ?? 0) + 1);
        await progress.problem(`case ${quote(id)}: ${problemOf(result)}`);
      },
    }));
  await batch.forgetIfFinished();

  const { tally } = batch;
  const counts = [["ok", tally.done - tally.failed], ...failures]
    .map(([status, count]) => `${count} ${status}`).join(", ");
  const reused = tally.reused > 0
    ? ` (${tally.reused} already ${flags.results ? `in ${flags.results}` : "done"})`
    : "";
  await messages.note(
    `${countOf(tally.total, "case")}${reused}: ${counts}, ${describeCost(tally)}`,
  );
  if (tally.done < tally.total || tally.failed > 0) {
    throw failureOf(tally, { statuses: [...failures.keys()], spec: batch.spec });
  }
}

/** Other commands end quietly with 0 when their reader leaves. Here 0 says that every case is ok. */
function failIfClosed(error: unknown): never {
  throw error instanceof ClosedPipeError ? new OrkError("stdout was closed") : error;
}

const KINDS: Partial<Record<CaseStatus, FailureKind>> = { waiting: "waiting", unmet: "unmet" };

function failureOf(
  tally: Tally,
  { statuses, spec: { file, isFileTemporary } }: {
    statuses: readonly CaseStatus[];
    spec: Batch["spec"];
  },
): OrkError {
  const { failed, total, stopped } = tally;
  const problems = [
    failed > 0 && `${failed} of ${countOf(total, "case")} did not end ok`,
    describeStop(tally),
  ];
  const hints = !file ? [] : [
    statuses.includes("waiting") &&
    "With --approve, --tool or `ork runs approve`, the same command finishes those that wait.",
    (statuses.includes("unfinished") || stopped === "outage" || stopped === "overrun") &&
    "The same command resumes those that are unfinished.",
    stopped === "cost" && "With a higher --max-total-cost, the same command goes on.",
    !isFileTemporary &&
    statuses.some((status) => status !== "waiting" && status !== "unfinished") &&
    "--retry-failed runs the failures again.",
  ];
  const kind = statuses.length === 1 && !stopped && KINDS[statuses[0]!];
  return new OrkError(problems.filter(Boolean).join("; "), {
    kind: kind || "failure",
    hints: hints.filter((hint) => hint !== false),
  });
}
