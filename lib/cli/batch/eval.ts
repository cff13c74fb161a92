// `ork eval`, once its flags are parsed.
import { ClosedPipeError, OrkError, quote, SilentExit, UsageError } from "../../base/errors.ts";
import { agentLabel } from "../../batch/agents.ts";
import type { Batch } from "../../batch/batch.ts";
import { readChecks } from "../../batch/checks/expect.ts";
import { Eval, type EvalRequest } from "../../batch/eval.ts";
import type { Gate } from "../../batch/gate.ts";
import { mostRounds } from "../../batch/regression.ts";
import { problemOf } from "../../batch/result.ts";
import type { Evaluation, Summary } from "../../batch/summary.ts";
import type { Cli } from "../cli.ts";
import { CONNECTION_VARIABLES } from "../connection/resolve.ts";
import { showDryRun } from "./dry_run.ts";
import { type BatchInput, type InputOptions, readInput } from "./input.ts";
import { openBatchFor, withProgress } from "./open.ts";
import type { BatchFlags } from "./options.ts";
import { describeStop } from "./progress.ts";
import { planReports, writeReports } from "./reports.ts";
import { printSummary } from "./summary_view.ts";

export interface EvalFlags extends BatchFlags, Gate {
  repeat?: number;
  judge?: string;
  report?: string[];
}

/** All that an eval reads on this machine, apart from its drafts. */
export interface EvalInput extends BatchInput {
  flags: EvalFlags;
  request: EvalRequest;
}

export async function runEval(
  cli: Cli,
  agents: readonly string[],
  flags: EvalFlags,
): Promise<void> {
  const { repeat = 1, failOnRegression } = flags;
  const input = await readEvalInput(cli, flags);
  await warnIfJudgeUnused(cli, [input]);
  const compared = agents.length * (input.setup.comparedModels.length || 1);
  if (failOnRegression && compared < 2) {
    throw new UsageError("--fail-on-regression needs an agent to compare with", {
      hints: ["Name the earlier one first: AGENT@3 AGENT@4, or AGENT FILE.yaml"],
    });
  }
  if (flags.dryRun) {
    const least = compared * repeat;
    const rounds = failOnRegression
      ? mostRounds({ cases: input.file.cases.length, repeat })
      : repeat;
    return await showDryRun(cli, input, { least, most: least + 2 * (rounds - repeat) });
  }

  const batch = await openBatchFor(cli, input, { agents, repeat, kind: "eval" });
  try {
    const { summary } = await runAndReport(cli, batch, { input, printsSummary: true });
    await batch.forgetIfFinished();
    if (!summary.gate.passed) throw gateFailure(cli, [summary]);
  } finally {
    await batch.close();
  }
}

export async function readEvalInput(
  cli: Cli,
  flags: EvalFlags,
  options: InputOptions = {},
): Promise<EvalInput> {
  const { cases, report = [] } = flags;
  const withheld = [cases, ...report, ...options.withheld ?? []];
  const input = await readInput(cli, { expect: [], ...flags }, { ...options, withheld });
  const request = await requestFor(cli, input, flags);
  await planReports(cli, report, flags);
  return { ...input, request };
}

export async function warnIfJudgeUnused(
  { messages }: Cli,
  inputs: readonly EvalInput[],
): Promise<void> {
  if (inputs[0]?.flags.judge === undefined) return;
  if (inputs.some(({ request }) => request.judge !== undefined)) return;
  await messages.warn("--judge is not used: no case has a rubric");
}

export async function runAndReport(
  cli: Cli,
  batch: Batch,
  { input: { flags, request }, printsSummary }: { input: EvalInput; printsSummary: boolean },
): Promise<Evaluation> {
  // Again, since a draft's Markdown files have been read only now.
  const reports = await planReports(cli, flags.report ?? [], flags);
  const evaluation = await runAndScore(cli, batch, request);
  // The summary comes last, so that it ends with the verdict, and comes even if a report fails.
  await writeReports(cli, reports, { evaluation, runs: batch.runs }).finally(async () => {
    if (printsSummary) await printSummary(cli, evaluation).catch(ignoreClosedPipe);
  });
  return evaluation;
}

async function requestFor(
  cli: Cli,
  { file, setup }: BatchInput,
  flags: EvalFlags,
): Promise<EvalRequest> {
  const checks = await readChecks(cli.input, file);
  const judged = file.cases.find((item) => checks.get(item)?.some(({ type }) => type === "rubric"));
  if (judged && flags.judge === undefined) {
    throw new UsageError(`${file.source}:${judged.line}: a rubric needs --judge AGENT`);
  }
  const patching = file.cases.find((item) =>
    checks.get(item)?.some((check) => check.type === "command" && check.place === "patched")
  );
  if (patching && (!flags.dir || flags.repo)) {
    throw new UsageError(
      `${file.source}:${patching.line}: "in: patched" needs --dir, and no --repo`,
    );
  }
  const patched = patching && setup.mounts?.folders;
  const commands = {
    ...cli.context,
    directory: file.directory,
    hiddenVariables: CONNECTION_VARIABLES,
  };
  return { file, checks, commands, patched, judge: judged && flags.judge, gate: flags };
}

async function runAndScore(cli: Cli, batch: Batch, request: EvalRequest): Promise<Evaluation> {
  const prepared = await Eval.prepare(batch, request);
  const evaluation = await withProgress(cli, batch, (progress, hooks) =>
    prepared.run({
      ...hooks,
      async onResult(result): Promise<void> {
        if (result.outcome !== "error") return;
        const run = result.runId ? ` (${result.runId})` : "";
        await progress.problem(
          `case ${quote(result.id)} of ${agentLabel(result)}${run}: ${problemOf(result)}`,
        );
      },
    }));
  const { tally, spec: { file, isFileTemporary } } = batch;
  const stop = describeStop(tally);
  if (stop) await cli.messages.warn(stop);
  if (tally.reused > 0) {
    const origin = isFileTemporary ? "before the stop" : file?.name;
    await cli.messages.hint(`${tally.reused} of ${tally.total} answers came from ${origin}.`);
  }
  return evaluation;
}

/** A reader that has left must not turn a failed gate into exit 0. */
export function ignoreClosedPipe(error: unknown): void {
  if (!(error instanceof ClosedPipeError)) throw error;
}

/** The text of the summary has given the verdict already. */
export function gateFailure({ output }: Cli, failed: readonly Summary[]): OrkError {
  if (output.format === "text") return new SilentExit("unmet");
  const problems = failed.map(({ gate, agents }) =>
    `${agentLabel(agents.at(-1)!)} fails the gate: ${gate.failures.join("; ")}`
  );
  return new OrkError(problems.join(". "), { kind: "unmet" });
}
