// What `batch` and `eval` share on the terminal: opening the batch, its progress, and advice.
import { OrkError, SilentExit } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { Batch, Hooks, Tally } from "../../batch/batch.ts";
import { BATCH_KEY } from "../../batch/earlier_runs.ts";
import { type BatchRequest, openBatch } from "../../batch/open.ts";
import type { Cli } from "../cli.ts";
import { warnIfNoGateway } from "../connection/local_stack.ts";
import { runsFor } from "../runs/connect.ts";
import { mountsFor } from "../runs/setup.ts";
import { orkCommand } from "../transcript/commands.ts";
import type { BatchInput } from "./input.ts";
import { DEFAULT_JOBS } from "./options.ts";
import { Progress } from "./progress.ts";

/** The caller closes the batch, which holds the lock on its results. */
export async function openBatchFor(
  cli: Cli,
  { flags, setup, file, attachments, mountsDigest }: BatchInput,
  request: Pick<BatchRequest, "agents" | "repeat" | "keepsVersion">,
): Promise<Batch> {
  return await openBatch(await runsFor(cli), {
    ...request,
    cases: file.cases,
    attachments,
    settings: setup.settings,
    goals: setup.goals,
    mounts: await mountsFor(cli, setup),
    mountsDigest,
    results: flags.results === undefined
      ? undefined
      : { name: flags.results, path: await cli.input.resolve(flags.results) },
    outputs: flags.outputDir === undefined
      ? undefined
      : { root: flags.outputDir, cwd: cli.input.cwd },
    concurrency: flags.jobs ?? DEFAULT_JOBS,
    retryFailed: flags.retryFailed ?? false,
    timeoutMs: flags.caseTimeout ?? 0,
    maxTotalCostUsd: flags.maxTotalCost,
  });
}

/** A hook that writes to the terminal does so within `progress.aside`. */
export async function runWithProgress(
  cli: Cli,
  batch: Batch,
  hooksFor: (progress: Progress) => Omit<Hooks, "onNotice">,
): Promise<Tally> {
  await warnIfNoGateway(cli, ...batch.spec.agents);
  const progress = new Progress(cli, batch.tally);
  await batch.uploadSharedFiles();
  try {
    await progress.during(() =>
      batch.run({ ...hooksFor(progress), onNotice: (notice) => progress.explainWait(notice) })
    );
  } catch (error) {
    const advice = adviceAfterStop(cli, batch);
    if (error instanceof SilentExit) await cli.messages.note(advice.join("\n  "));
    else if (error instanceof OrkError) error.addHints(...advice);
    throw error;
  }
  return batch.tally;
}

function adviceAfterStop(cli: Cli, { spec: { id, file }, tally }: Batch): string[] {
  const { done, total, running } = tally;
  const goOn = running > 0 ? ` ${countOf(running, "run")} may still be under way.` : "";
  return [
    `Stopped with ${done} of ${total} done.${goOn}`,
    file
      ? "The same command finishes the job."
      : "Only a batch with --results can be finished later.",
    `List the runs: ${orkCommand(cli, "runs", "list", "--metadata", `${BATCH_KEY}=${id}`)}`,
  ];
}
