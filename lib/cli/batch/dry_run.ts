import { relative } from "node:path";
import { quote } from "../../base/errors.ts";
import { asText, isObject } from "../../base/json.ts";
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
  const first = cases.slice(0, SHOWN_CASES).map((item) => {
    const { id, prompt, messages, files, expectations, toolResults } = item;
    const expect = expectations.map(({ type = "contains", value, written, turn }) => ({
      type,
      expected: isObject(written) ? value : written,
      turn,
    }));
    return {
      id,
      prompt,
      turns: messages.length > 1 ? messages : undefined,
      files,
      toolResults: toolResults && [...toolResults.keys()],
      expect: expect.length > 0 ? expect : undefined,
    };
  });
  const shown = first.flatMap(({ id, prompt, turns, files, toolResults = [], expect = [] }) => {
    const checksOf = (wanted: number | undefined, indent: string): Block[] =>
      expect.filter(({ turn }) => turn === wanted).map(({ type, expected }) => ({
        line: `${indent}(${type} ${
          typeof expected === "string" ? quote(expected) : asText(expected)
        })`,
      }));
    const text = (message: string, indent: string): Block => ({
      text: shorten(message, LONGEST_PROMPT).replace(/^(?=.)/gm, indent),
    });
    return [
      { line: `Case ${id}:` },
      ...turns?.flatMap((message, index) => [
        { line: `  Turn ${index + 1}:` },
        text(message, "    "),
        ...checksOf(index + 1, "    "),
      ]) ?? [text(prompt, "  ")],
      ...files.map((path) => ({ line: `  (with ${relative(input.cwd, path)})` })),
      ...toolResults.map((name) => ({ line: `  (with results for ${name})` })),
      ...checksOf(undefined, "  "),
    ];
  });
  const range = mostRuns > runs ? `, and at most ${mostRuns} with confirming runs` : "";
  const count = `${countOf(cases.length, "case")}, ${
    countOf(runs, "run")
  }${range}. Nothing was started.`;
  await output.print({ cases: cases.length, runs, mostRuns, first }, {
    piped: "layout",
    layout: () => [...shown, { line: count }],
  });
}
