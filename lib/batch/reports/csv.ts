// For a spreadsheet: a row for each run.
import { formatCsv } from "../../base/csv.ts";
import { escapeUnsafe } from "../../base/text.ts";
import { type Evaluation, whyNotPassed } from "../summary.ts";

const HEADER = [
  "id",
  "agent",
  "version",
  "repeat",
  "outcome",
  "change",
  "status",
  "problem",
  "prompt",
  "answer",
  "cost_usd",
  "duration_ms",
  "run_id",
  "draft",
  "model",
];

export function csvReport({ summary, rows }: Evaluation): string {
  const runs = rows.flatMap(({ case: { id, prompt }, trials }) =>
    summary.agents.flatMap(({ agent, version, draft, model }, index) =>
      trials[index]!.results.map((result, round) =>
        [
          id,
          agent,
          version,
          round + 1,
          result?.outcome ?? "error",
          trials[index]?.change,
          result?.status,
          whyNotPassed(result),
          prompt,
          result?.answer,
          result?.costUsd,
          result?.durationMs,
          result?.runId,
          draft,
          model,
        ].map((cell) =>
          typeof cell === "string" ? escapeUnsafe(cell.replaceAll("\r\n", "\n")) : cell ?? ""
        )
      )
    )
  );
  // Without the byte order mark, Excel reads UTF-8 as its system's old code page.
  return `\ufeff${formatCsv([HEADER, ...runs])}`;
}
