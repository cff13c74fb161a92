// What an eval found, on stdout.
import { asArray } from "../../base/json.ts";
import { safeLine, shorten } from "../../base/text.ts";
import { agentLabel } from "../../batch/agents.ts";
import {
  describeChanges,
  describeGate,
  describeSize,
  describeTest,
  failedAnswer,
  FIGURES,
  listChanges,
  notesOn,
  notPassed,
  tellingResult,
} from "../../batch/reports/wording.ts";
import { type Evaluation, type Summary, whyNotPassed } from "../../batch/summary.ts";
import type { Cli } from "../cli.ts";
import type { Block, Column } from "../output/view.ts";

const MOST_EXPLAINED = 10;
const LONGEST_ANSWER = 100;
const LONGEST_REASON = 300;

export async function printSummary({ output }: Cli, evaluation: Evaluation): Promise<void> {
  const { summary } = evaluation;
  const sections = [
    explanations(evaluation),
    [{ line: describeSize(summary) }, tableOf(summary)],
    comparisons(summary),
    notesOn(summary).map((line) => ({ line })),
  ].filter((blocks) => blocks.length > 0);
  await output.print(summary, {
    piped: "layout",
    layout: () => sections.flatMap((blocks) => [...blocks, { line: "" }]),
  });
  if (output.format !== "text") return;
  const { bold, green, red } = output.style;
  await output.write(`${bold((summary.gate.passed ? green : red)(describeGate(summary)))}\n`);
}

function tableOf({ agents }: Summary): Block {
  const cells = { Agent: agentLabel, ...FIGURES };
  const columns = Object.keys(cells).map((header, index): Column => ({
    header,
    value: (row) => asArray(row)[index],
    ...index > 0 && { kind: "figure" },
  }));
  const rows = agents.map((agent) => Object.values(cells).map((cell) => cell(agent)));
  return { table: { columns, rows } };
}

function comparisons(summary: Summary): Block[] {
  const { agents } = summary;
  return agents.flatMap(({ comparison, ...agent }) =>
    !comparison ? [] : [
      `${agentLabel(agent)} against ${agentLabel(agents[0]!)}: ${describeChanges(comparison)}`,
      ...[...listChanges(comparison), describeTest(summary, comparison)].map((line) => `  ${line}`),
    ]
  ).map((line) => ({ line }));
}

function explanations({ summary, rows }: Evaluation): Block[] {
  const short = notPassed(rows);
  if (short.length === 0) return [];
  const lines = short.slice(0, MOST_EXPLAINED).flatMap(({ item, trial }) => {
    const result = tellingResult(trial);
    const { length } = trial.results;
    const facts = [item.strict && "strict", length > 1 && `passed ${trial.passes} of ${length}`]
      .filter(Boolean);
    const passes = facts.length > 0 ? ` (${facts.join(", ")})` : "";
    const answer = safeLine(shorten(failedAnswer(result).trim(), LONGEST_ANSWER));
    return [
      `  ${item.id}${passes}: ${shorten(whyNotPassed(result), LONGEST_REASON)}`,
      ...answer ? [`    answer: ${answer}`] : [],
      ...result?.runId ? [`    run: ${result.runId}`] : [],
    ];
  });
  const hidden = short.length - MOST_EXPLAINED;
  return [
    `Not passed by ${agentLabel(summary.agents.at(-1)!)}:`,
    ...lines,
    ...hidden > 0 ? [`  and ${hidden} more, which --json and --report list`] : [],
  ].map((line) => ({ line }));
}
