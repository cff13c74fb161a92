// The checks that need nothing but a result.
import { isDeepStrictEqual } from "node:util";
import { OrkError, quote } from "../../base/errors.ts";
import { asText } from "../../base/json.ts";
import { escapePattern } from "../../base/pattern.ts";
import { formatCost, jsonIn, OUTPUTS_DIRECTORY, ToolPattern } from "../../runs/mod.ts";
import type { CaseResult, CheckResult } from "../result.ts";
import type { PlainCheck } from "./check.ts";
import { containsWhole, isSameNumber } from "./numbers.ts";

export type Verdict = Pick<CheckResult, "pass" | "detail" | "judge">;

function unless(holds: boolean, detail: string): Verdict {
  return holds ? { pass: true } : { pass: false, detail };
}

/** Text that reads the same is the same. */
export function canonical(text: string): string {
  return text.normalize().replaceAll("\r\n", "\n");
}

/** A pattern or a schema that reaches its time limit gives no verdict. */
export function plainVerdict(check: PlainCheck, result: CaseResult): Verdict {
  try {
    return verdictOf(check, result);
  } catch (error) {
    if (!(error instanceof OrkError)) throw error;
    return { pass: null, detail: error.message };
  }
}

function verdictOf(check: PlainCheck, result: CaseResult): Verdict {
  const answer = canonical(result.answer ?? "");
  const shown = quote(asText(check.expected));
  switch (check.type) {
    case "equals":
      return unless(isEqual(answer, check), `the answer is not ${shown}`);
    case "contains":
    case "icontains": {
      const [text, part] = comparable(answer, check);
      return unless(containsWhole(text, part), `the answer lacks ${shown}`);
    }
    case "contains_any":
      return unless(
        check.expected.some((part) =>
          containsWhole(...comparable(answer, { type: "contains", expected: part }))
        ),
        `the answer has none of ${check.expected.map(quote).join(", ")}`,
      );
    case "not_contains":
    case "not_icontains": {
      // Part of a number counts here, since what must not leak may be the start of a card's number.
      const [text, part] = comparable(answer, check);
      return unless(!text.includes(part) && !containsWhole(text, part), `the answer has ${shown}`);
    }
    case "matches":
      return unless(check.test(answer.trim()), `the answer does not match ${shown}`);
    case "json_schema": {
      const value = jsonIn(answer);
      const problems = value === undefined ? ["the answer is not JSON"] : check.problemsOf(value);
      return unless(problems.length === 0, problems.join("; "));
    }
    case "tool_called":
      return unless(callsOf(check.expected, result).length > 0, `${shown} was not called`);
    case "tool_not_called": {
      const called = callsOf(check.expected, result);
      return unless(called.length === 0, `the agent called ${called.join(", ")}`);
    }
    case "file_written": {
      const pattern = filePattern(check.expected);
      const written = result.files?.some((name) => pattern.test(name.normalize()));
      return unless(written ?? false, `no output file is named ${shown}`);
    }
    case "max_cost": {
      const { costUsd } = result;
      if (costUsd === null) return { pass: null, detail: "the run's cost is not known" };
      return unless(
        costUsd <= check.limit,
        `it cost ${formatCost(costUsd)}, more than $${check.limit}`,
      );
    }
    case "max_duration": {
      const { durationMs } = result;
      if (durationMs === null) return { pass: null, detail: "the run's duration is not known" };
      return unless(
        durationMs <= check.limit,
        `it took ${durationMs / 1000}s, more than ${check.expected}`,
      );
    }
  }
}

/** Models and spreadsheets both write curly quotes, and spaces and hyphens that do not break. */
function withPlainPunctuation(text: string): string {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[\u00a0\u202f]/g, " ")
    .replace(/[\u2010\u2011]/g, "-");
}

function comparable(
  answer: string,
  { type, expected }: { type: PlainCheck["type"]; expected: string },
): [text: string, part: string] {
  // A text of punctuation alone is a check on typography.
  const hasWords = /[\p{L}\p{N}]/u.test(expected);
  const fold = (text: string): string => {
    const plain = hasWords ? withPlainPunctuation(text) : text;
    return type.includes("icontains") ? plain.toUpperCase() : plain;
  };
  return [fold(answer), fold(canonical(expected))];
}

function isEqual(answer: string, { expected, byValue }: PlainCheck & { type: "equals" }): boolean {
  if (typeof expected !== "string") return isDeepStrictEqual(jsonIn(answer), expected);
  return answer.trim() === canonical(expected).trim() ||
    (byValue && isSameNumber(answer, expected));
}

/** A tool is named as in `--deny`, so an MCP tool's server may be left out. */
function callsOf(text: string, { tools }: CaseResult): string[] {
  const pattern = new ToolPattern(text.trim());
  return tools.filter((name) => pattern.covers({ name, server: /^(.+?)__/.exec(name)?.[1] }));
}

/** A path below the outputs folder, in which `*` is any text. */
export function filePattern(path: string): RegExp {
  const name = path.trim().normalize().replace(`${OUTPUTS_DIRECTORY}/`, "").replace(/^\.\//, "");
  return new RegExp(`^${name.split(/\*+/).map(escapePattern).join(".*")}$`, "s");
}
