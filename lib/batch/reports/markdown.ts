// For a pull request. Foreign text stands only in code, where no link, mention or tag is live.
import { escapeUnsafe, safeLine, shorten } from "../../base/text.ts";
import { agentLabel } from "../agents.ts";
import { type CaseRow, type Evaluation, whyNotPassed } from "../summary.ts";
import {
  describeComparison,
  describeGate,
  describeSize,
  failedAnswer,
  FIGURES,
  listChanges,
  notesOn,
  notPassed,
  tellingResult,
} from "./wording.ts";

// These keep a report well within the 65,536 characters of a comment on GitHub.
const MOST_DETAILED = 20;
const LONGEST_TEXT = 600;

function fenceFor(text: string, shortest: number): string {
  const runs = Array.from(text.matchAll(/`+/g), ([ticks]) => ticks.length + 1);
  return "`".repeat(Math.max(shortest, ...runs));
}

export function code(given: string): string {
  const text = shorten(safeLine(given), LONGEST_TEXT);
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function block(given: string): string {
  const text = shorten(escapeUnsafe(given.replaceAll("\r\n", "\n")), LONGEST_TEXT);
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

export function markdownReport({ summary, rows }: Evaluation): string {
  const { agents } = summary;
  const [first = "", ...others] = agents.map((agent) => code(agentLabel(agent)));
  const table = [
    ["Agent", ...Object.keys(FIGURES)],
    ["---", ...Object.keys(FIGURES).map(() => "---:")],
    // A bar ends a cell even within code, and renderers differ on how to escape one.
    ...agents.map((agent) => [
      code(agentLabel(agent).replaceAll("|", "¦")),
      ...Object.values(FIGURES).map((figure) => figure(agent).replace("<", "&lt;")),
    ]),
  ];
  const comparisons = agents.flatMap(({ comparison }, index) => {
    if (!comparison) return [];
    const lists = listChanges(comparison, code).map((line) => `- ${line}`);
    return [
      `${others[index - 1]} against ${first}: ${describeComparison(summary, comparison)}`,
      lists.join("\n"),
    ];
  });
  return `${
    [
      `## Eval of ${others.at(-1) ?? first}`,
      `**${describeGate(summary)}** ${describeSize(summary)}.`,
      table.map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
      notesOn(summary, code).join(" "),
      ...comparisons,
      ...details(rows),
    ].filter(Boolean).join("\n\n")
  }\n`;
}

function details(rows: readonly CaseRow[]): string[] {
  const short = notPassed(rows);
  const shown = short.slice(0, MOST_DETAILED).flatMap(({ item, trial }) => {
    const result = tellingResult(trial);
    const answer = failedAnswer(result);
    const passes = trial.results.length > 1
      ? `, passed ${trial.passes} of ${trial.results.length}`
      : "";
    return [
      `### ${code(item.id)}: ${trial.change ?? trial.outcome}${
        item.strict ? ", strict" : ""
      }${passes}`,
      code(whyNotPassed(result)),
      result?.runId ? `Run: ${code(result.runId)}` : "",
      `Prompt:\n\n${block(item.prompt)}`,
      answer && `Answer:\n\n${block(answer)}`,
    ];
  });
  const hidden = short.length - MOST_DETAILED;
  return [
    ...shown,
    hidden > 0 ? `${hidden} more did not pass. An HTML or CSV report has them all.` : "",
  ];
}
