// What `batch` and `eval` share on the terminal: opening the batch, its progress, and advice.
import { OrkError, SilentExit } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { Batch, Hooks } from "../../batch/batch.ts";
import { BATCH_KEY } from "../../batch/earlier_runs.ts";
import { type BatchRequest, openBatch } from "../../batch/open.ts";
import { StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";
import { warnIfNoGateway } from "../connection/local_stack.ts";
import { runsFor } from "../runs/connect.ts";
import { draftsFor } from "../runs/drafts.ts";
import { mountsFor } from "../runs/setup.ts";
import { orkCommand } from "../transcript/commands.ts";
import type { BatchInput } from "./input.ts";
import { DEFAULT_JOBS } from "./options.ts";
import { describeOverruns, Progress } from "./progress.ts";

/** The caller closes the batch, which holds the lock on its results. */
export async function openBatchFor(
  cli: Cli,
  { flags, setup, file, attachments, mountsDigest }: BatchInput,
  request: Pick<BatchRequest, "agents" | "repeat" | "kind">,
): Promise<Batch> {
  return await openBatch(await runsFor(cli), {
    ...request,
    models: setup.comparedModels,
    drafts: draftsFor(cli),
    cases: file.cases,
    suiteIds: file.suiteIds,
    fresh: flags.fresh ?? false,
    state: new StateStore(cli.context),
    attachments,
    settings: setup.settings,
    goals: setup.goals,
    mountsFor: (agents) => mountsFor(cli, setup, agents),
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

/** `work` gets the hook for notices. It writes to the terminal only within `progress.aside`. */
export async function withProgress<T>(
  cli: Cli,
  batch: Batch,
  work: (progress: Progress, hooks: Pick<Hooks, "onNotice">) => Promise<T>,
): Promise<T> {
  const { agents, file, isFileTemporary } = batch.spec;
  await warnIfNoGateway(cli, ...agents);
  if (isFileTemporary && file?.isResumed) {
    await cli.messages.note("Resuming this command where it stopped. To start anew, add --fresh.");
  }
  const progress = new Progress(cli, batch);
  await batch.uploadSharedFiles();
  try {
    const onNotice: Hooks["onNotice"] = (notice) => progress.explainWait(notice);
    const result = await progress.during(() => work(progress, { onNotice }));
    const overruns = describeOverruns(batch.tally);
    if (overruns) await cli.messages.warn(overruns);
    return result;
  } catch (error) {
    const advice = adviceAfterStop(cli, batch);
    if (error instanceof SilentExit) await cli.messages.note(advice.join("\n  "));
    else if (error instanceof OrkError) error.addHints(...advice);
    throw error;
  }
}

function adviceAfterStop(cli: Cli, { spec: { id, file, fresh }, tally }: Batch): string[] {
  const { done, total, running } = tally;
  const goOn = running > 0 ? ` ${countOf(running, "run")} may still be under way.` : "";
  return [
    `Stopped with ${done} of ${total} done.${goOn}`,
    file
      ? `The same command${fresh ? ", without --fresh," : ""} finishes the job.`
      : "Only a batch with --results can be finished later.",
    `List the runs: ${orkCommand(cli, "runs", "list", "--metadata", `${BATCH_KEY}=${id}`)}`,
  ];
}
