// `ork eval --changed`: an eval of each changed agent of a project, against the published one.
import { extname, join } from "node:path";
import { KINDS } from "../../apply/kinds/mod.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { Batch } from "../../batch/batch.ts";
import { type AgentCases, findCaseFiles } from "../../batch/cases/folder.ts";
import { checkSelection } from "../../batch/cases/selection.ts";
import { code, markdownReport } from "../../batch/reports/markdown.ts";
import type { Evaluation } from "../../batch/summary.ts";
import { type ChangedAgent, findChangedAgents, readProject } from "../../drafts/changed.ts";
import type { Cli } from "../cli.ts";
import { nonBlankItems } from "../parse/values.ts";
import { runsFor } from "../runs/connect.ts";
import {
  type EvalFlags,
  type EvalInput,
  gateFailure,
  ignoreClosedPipe,
  readEvalInput,
  runAndReport,
  warnIfJudgeUnused,
} from "./eval.ts";
import { openBatchFor } from "./open.ts";
import { planReports, saveReport } from "./reports.ts";

interface AgentEval extends ChangedAgent {
  /** Unset for an agent that has no cases. */
  input: EvalInput | undefined;
  evaluation?: Evaluation;
}

const NO_CHANGE = "No agent has changed.";

export async function runChanged(
  cli: Cli,
  paths: readonly string[],
  flags: EvalFlags,
): Promise<void> {
  if (new Set(nonBlankItems(flags.model)).size > 1) {
    throw new UsageError(
      "--changed compares drafts with published agents, so it takes one --model",
    );
  }
  const jobs = await findJobs(cli, paths, flags);
  const reports = await planReports(cli, flags.report ?? [], flags);
  if (flags.dryRun) return await printJobs(cli, jobs);

  const batches: Batch[] = [];
  try {
    await evaluateAll(cli, jobs, batches).finally(async () => {
      for (const report of reports.filter(({ name }) => isMarkdown(name))) {
        await saveReport(cli, report, markdownOf(jobs));
      }
    });
    await printJobs(cli, jobs).catch(ignoreClosedPipe);
    // Only now, so that after a stop the agents that were done are not paid for again.
    if (!batches.some(({ isResumable }) => isResumable)) {
      for (const batch of batches) await batch.forgetIfFinished();
    }
  } finally {
    for (const batch of batches) await batch.close();
  }
  const failed = jobs.flatMap(({ evaluation }) => evaluation?.summary ?? [])
    .filter(({ gate }) => !gate.passed);
  if (failed.length > 0) throw gateFailure(cli, failed);
}

/** It reads every agent's cases, so that a mistake in the last is found before the first is paid for. */
async function findJobs(
  cli: Cli,
  paths: readonly string[],
  flags: EvalFlags,
): Promise<AgentEval[]> {
  const { input, messages } = cli;
  const project = await readProject(input, paths);
  const names = project.filter(({ kind }) => kind === KINDS.Agent).map(({ name }) => name);
  const files = await findCaseFiles(input, flags.cases, names);
  const jobs: AgentEval[] = [];
  const wanted = [...files.values()].map((cases) => flagsFor(cases, flags));
  const withheld = [flags, ...wanted].flatMap((
    { cases, results = [], outputDir = [], report = [] },
  ) => [cases, results, outputDir, report].flat());
  for (const agent of await findChangedAgents(await runsFor(cli), { project, input })) {
    const { name } = agent.draft.agent;
    const cases = files.get(name);
    if (!cases) {
      await messages.warn(`${quote(name)} has changed, and has no cases in ${flags.cases}`);
    }
    // A new agent has nothing to be compared with, so it gets the usual gate.
    const failOnRegression = flags.failOnRegression && agent.publishedId !== undefined;
    jobs.push({
      ...agent,
      input: cases &&
        await readEvalInput(cli, { ...flagsFor(cases, flags), failOnRegression }, {
          withheld,
          isOneOfSeveral: true,
        }),
    });
  }
  const inputs = jobs.flatMap((job) => job.input ?? []);
  checkSelection(inputs.map(({ file }) => file), flags);
  await warnIfJudgeUnused(cli, inputs);
  return jobs;
}

function isMarkdown(report: string): boolean {
  return extname(report).toLowerCase() === ".md";
}

/** Markdown reports are joined. Each agent has its own of every other output. */
function flagsFor({ path, stem }: AgentCases, flags: EvalFlags): EvalFlags {
  const { results, outputDir, report = [] } = flags;
  const own = (name: string): string =>
    `${name.slice(0, name.length - extname(name).length)}.${stem}${extname(name)}`;
  return {
    ...flags,
    cases: path,
    report: report.filter((name) => !isMarkdown(name)).map(own),
    ...results?.trim() && results !== "-" && { results: own(results) },
    ...outputDir?.trim() && { outputDir: join(outputDir, stem) },
  };
}

/** The caller closes the batches that it adds. */
async function evaluateAll(cli: Cli, jobs: readonly AgentEval[], batches: Batch[]): Promise<void> {
  const isText = cli.output.format === "text";
  for (const job of jobs) {
    const { input, draft, publishedId } = job;
    if (!input?.file.cases.length) continue;
    const { repeat = 1, maxTotalCost } = input.flags;
    const spent = batches.reduce((sum, { tally }) => sum + tally.costUsd, 0);
    const flags = { ...input.flags, ...maxTotalCost && { maxTotalCost: maxTotalCost - spent } };
    const agents = [publishedId ?? [], draft].flat();
    const batch = await openBatchFor(cli, { ...input, flags }, { agents, repeat, kind: "eval" });
    batches.push(batch);
    job.evaluation = await runAndReport(cli, batch, { input, printsSummary: isText });
    if (isText) await cli.output.write("\n").catch(ignoreClosedPipe);
  }
}

function verdictOf({ input, evaluation }: AgentEval): string {
  if (!input) return "no cases";
  return !evaluation ? "not evaluated" : evaluation.summary.gate.passed ? "passed" : "failed";
}

async function printJobs({ output }: Cli, jobs: readonly AgentEval[]): Promise<void> {
  const agents = jobs.map((job) => ({
    agent: job.draft.agent.name,
    draft: job.draft.label,
    publishedId: job.publishedId ?? null,
    cases: job.input?.file.cases.length ?? 0,
    verdict: verdictOf(job),
    summary: job.evaluation?.summary ?? null,
  }));
  const lines = agents.map(({ agent, publishedId, cases, verdict }) =>
    `${agent} (${publishedId ? "changed" : "new"}): ${verdict}${
      cases ? `, ${countOf(cases, "case")}` : ""
    }`
  );
  await output.print({ agents }, {
    piped: "layout",
    layout: () => (jobs.length > 0 ? lines : [NO_CHANGE]).map((line) => ({ line })),
  });
}

function markdownOf(jobs: readonly AgentEval[]): string {
  const list = jobs.map((job) =>
    `- ${code(job.draft.agent.name)}${job.publishedId ? "" : " (new)"}: ${verdictOf(job)}\n`
  );
  return [
    "## Changed agents\n",
    list.join("") || `${NO_CHANGE}\n`,
    ...jobs.flatMap(({ evaluation }) => evaluation ? markdownReport(evaluation) : []),
  ].join("\n");
}
