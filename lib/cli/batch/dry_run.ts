import { relative } from "node:path";
import { quote } from "../../base/errors.ts";
import { asText } from "../../base/json.ts";
import { countOf, shorten } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import type { Block } from "../output/view.ts";
import type { BatchInput } from "./input.ts";

const SHOWN_CASES = 3;
const LONGEST_PROMPT = 2000;

/** It needs no engine, and leaves `--results` alone. */
export async function showDryRun(
  { output, input }: Cli,
  { file: { cases } }: BatchInput,
  perCase = { least: 1, most: 1 },
): Promise<void> {
  const [runs, mostRuns] = [cases.length * perCase.least, cases.length * perCase.most];
  const first = cases.slice(0, SHOWN_CASES).map(({ id, prompt, files, expectations }) => {
    const expect = expectations.map(({ type = "contains", written }) => ({
      type,
      expected: written,
    }));
    return { id, prompt, files, expect: expect.length > 0 ? expect : undefined };
  });
  const shown = first.flatMap(({ id, prompt, files, expect = [] }): Block[] => [
    { line: `Case ${id}:` },
    { text: shorten(prompt, LONGEST_PROMPT).replace(/^(?=.)/gm, "  ") },
    ...files.map((path) => ({ line: `  (with ${relative(input.cwd, path)})` })),
    ...expect.map(({ type, expected }) => ({ line: `  (${type} ${quote(asText(expected))})` })),
  ]);
  const range = mostRuns > runs ? `, and at most ${mostRuns} with confirming runs` : "";
  const count = `${countOf(cases.length, "case")}, ${
    countOf(runs, "run")
  }${range}. Nothing was started.`;
  await output.print({ cases: cases.length, runs, mostRuns, first }, {
    piped: "layout",
    layout: () => [...shown, { line: count }],
  });
}
