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
  const perCase = input.setup.comparedModels.length || 1;
  if (flags.dryRun) return await showDryRun(cli, input, { least: perCase, most: perCase });
  const batch = await openBatchFor(cli, input, { agents: [agent], repeat: 1, kind: "batch" });
  await runAndShow(cli, batch, flags).finally(() => batch.close());
}

async function runAndShow(cli: Cli, batch: Batch, flags: BatchFlags): Promise<void> {
  const { output, messages } = cli;
  const printsLines = flags.results === undefined || output.format !== "text";
  const failures = new Map<CaseStatus, number>();
  const okByModel = new Map(batch.spec.agents.map(({ comparedModel }) => [comparedModel, 0]));
  await withProgress(cli, batch, (progress, hooks) =>
    batch.run(batch.spec.trials, {
      ...hooks,
      async onResult(result): Promise<void> {
        const { id, status, model } = result;
        if (printsLines) await progress.aside(() => output.jsonLines([result])).catch(failIfClosed);
        if (status === "ok") return void okByModel.set(model, okByModel.get(model)! + 1);
        failures.set(status, (failures.get(status) ?? 0) + 1);
        await progress.problem(
          `case ${quote(id)}${model ? ` on ${model}` : ""}: ${problemOf(result)}`,
        );
      },
    }));
  await batch.forgetIfFinished();

  const { tally } = batch;
  const counts = [["ok", tally.done - tally.failed], ...failures]
    .map(([status, count]) => `${count} ${status}`).join(", ");
  const reused = tally.reused > 0
    ? ` (${tally.reused} already ${flags.results ? `in ${flags.results}` : "done"})`
    : "";
  for (const [model, ok] of okByModel) {
    if (model) await messages.note(`${model}: ${ok} of ${batch.spec.cases.length} ok`);
  }
  await messages.note(
    `${countOf(tally.total, unitOf(batch.spec))}${reused}: ${counts}, ${describeCost(tally)}`,
  );
  if (tally.done < tally.total || tally.failed > 0) {
    throw failureOf(tally, { statuses: [...failures.keys()], spec: batch.spec });
  }
}

/** With several models, a case has several runs. */
function unitOf({ agents }: Batch["spec"]): string {
  return agents.length > 1 ? "run" : "case";
}

/** Other commands end quietly with 0 when their reader leaves. Here 0 says that every case is ok. */
function failIfClosed(error: unknown): never {
  throw error instanceof ClosedPipeError ? new OrkError("stdout was closed") : error;
}

const KINDS: Partial<Record<CaseStatus, FailureKind>> = { waiting: "waiting", unmet: "unmet" };

function failureOf(
  tally: Tally,
  { statuses, spec }: {
    statuses: readonly CaseStatus[];
    spec: Batch["spec"];
  },
): OrkError {
  const { failed, total, stopped } = tally;
  const { file, isFileTemporary } = spec;
  const problems = [
    failed > 0 && `${failed} of ${countOf(total, unitOf(spec))} did not end ok`,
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
