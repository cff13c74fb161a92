// `ork eval`, once its flags are parsed.
import { resolveAgentVersion } from "../../api/agent_versions.ts";
import { ClosedPipeError, OrkError, quote, SilentExit, UsageError } from "../../base/errors.ts";
import { labelOf, pinAgent } from "../../batch/agents.ts";
import type { Case } from "../../batch/cases/mod.ts";
import { type Check, readChecks } from "../../batch/checks/expect.ts";
import type { Judge } from "../../batch/checks/judge.ts";
import { score } from "../../batch/checks/score.ts";
import { agentLabel } from "../../batch/reports/wording.ts";
import { type CaseResult, keyOf, problemOf } from "../../batch/result.ts";
import { evaluate, type Evaluation, forReports, type Gate } from "../../batch/summary.ts";
import type { Batch } from "../../batch/batch.ts";
import { requirePrices } from "../../batch/open.ts";
import type { Cli } from "../cli.ts";
import { CONNECTION_VARIABLES } from "../connection/resolve.ts";
import { showDryRun } from "./dry_run.ts";
import { type BatchInput, readInput } from "./input.ts";
import type { BatchFlags } from "./options.ts";
import { describeStop } from "./progress.ts";
import { planReports, writeReports } from "./reports.ts";
import { printSummary } from "./summary_view.ts";
import { openBatchFor, runWithProgress } from "./open.ts";

export interface EvalFlags extends BatchFlags, Gate {
  repeat?: number;
  judge?: string;
  report?: string[];
}

interface EvalInput extends BatchInput {
  flags: EvalFlags;
  checks: ReadonlyMap<Case, readonly Check[]>;
}

export async function runEval(
  cli: Cli,
  references: readonly string[],
  flags: EvalFlags,
): Promise<void> {
  const { repeat = 1, report = [] } = flags;
  if (flags.failOnRegression && references.length < 2) {
    throw new UsageError("--fail-on-regression needs an agent to compare with", {
      hints: ["Name the earlier one first: AGENT@3 AGENT@4"],
    });
  }
  const read = await readInput(cli, { expect: [], ...flags }, [flags.cases, ...report]);
  const input = { ...read, flags, checks: await readChecks(cli.input, read.file) };
  const reports = await planReports(cli, report, flags);
  await checkJudgeFlag(cli, input);
  if (flags.dryRun) return await showDryRun(cli, input, references.length * repeat);

  // A gate that went on with an older version would pass a newer one unseen.
  const batch = await openBatchFor(cli, input, { agents: references, repeat, keepsVersion: false });
  const evaluation = await runAndScore(cli, batch, input).finally(() => batch.close());
  // A reader that has left must not turn a failed gate into exit 0.
  await printSummary(cli, evaluation).catch((error: unknown) => {
    if (!(error instanceof ClosedPipeError)) throw error;
  });
  await writeReports(cli, reports, evaluation);
  const { gate, agents } = evaluation.summary;
  if (gate.passed) return;
  if (cli.output.forPeople) throw new SilentExit("unmet");
  throw new OrkError(`${agentLabel(agents.at(-1)!)} fails the gate: ${gate.failures.join("; ")}`, {
    kind: "unmet",
  });
}

function firstJudged({ file, checks }: EvalInput): Case | undefined {
  return file.cases.find((item) => checks.get(item)?.some(({ type }) => type === "rubric"));
}

async function checkJudgeFlag(cli: Cli, input: EvalInput): Promise<void> {
  const judged = firstJudged(input);
  const hasJudge = input.flags.judge !== undefined;
  if (judged && !hasJudge) {
    throw new UsageError(`${input.file.source}:${judged.line}: a rubric needs --judge AGENT`);
  }
  if (hasJudge && !judged) await cli.messages.warn("--judge is not used: no case has a rubric");
}

/** The judge shares the environment, metadata and limits, and gets no other setting or mount. */
async function judgeFor({ runs, spec }: Batch, input: EvalInput): Promise<Judge | undefined> {
  const { flags } = input;
  if (flags.judge === undefined || !firstJudged(input)) return undefined;
  const agent = await pinAgent(runs, await resolveAgentVersion(runs.names, flags.judge));
  if (flags.maxTotalCost !== undefined) await requirePrices(runs, [agent]);
  const { environment, metadata, budget } = spec.settings;
  const plan = await runs.plan({ agent, environment, metadata, budget });
  return { agent, plan, earlier: spec.earlier.judges, retryFailed: flags.retryFailed ?? false };
}

async function runAndScore(cli: Cli, batch: Batch, input: EvalInput): Promise<Evaluation> {
  const { flags, checks, file: { cases, directory } } = input;
  const { agents } = batch.spec;
  const twice = agents.find((agent, index) => agents.indexOf(agent) < index);
  if (twice) await cli.messages.warn(`${labelOf(twice)} is named twice, and is run once`);
  const judge = await judgeFor(batch, input);
  const commands = { ...cli.context, directory, hiddenVariables: CONNECTION_VARIABLES };
  const results = new Map<string, CaseResult>();
  const tally = await runWithProgress(cli, batch, (progress) => ({
    score: (runner, { case: item }, result) =>
      score(runner, result, { prompt: item.prompt, checks: checks.get(item)!, commands, judge }),
    async onResult(result): Promise<void> {
      results.set(keyOf(result), forReports(result));
      if (result.outcome !== "error") return;
      await progress.problem(
        `case ${quote(result.id)} of ${agentLabel(result)}: ${problemOf(result)}`,
      );
    },
  }));
  const stop = describeStop(tally);
  if (stop) await cli.messages.warn(stop);
  if (tally.reused > 0) {
    await cli.messages.hint(
      `${tally.reused} of ${tally.total} answers came from ${flags.results}.`,
    );
  }
  const design = { cases, agents, repeat: flags.repeat ?? 1 };
  return evaluate(design, { results, gate: flags, judge: judge?.agent });
}
