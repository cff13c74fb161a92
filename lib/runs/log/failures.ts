// Failures that the engine reports only through wording, while the turn itself ends normally.

/** Starts ork's request for a revision, whose turn the engine judges like the first. */
export const REVISION_PREFIX = "The work does not meet the rubric yet.";

/** The engine cuts a reply of its judge to this length when it cannot parse it. */
const RAW_REPLY_LENGTH = 500;

/** Whether a tool's error is a budget's refusal. */
export function isBudgetRefusal(output: string): boolean {
  return /^(This session|This subagent|Today's spend) (has reached its (\S+ )?budget|is using a model with no price data)/
    .test(output);
}

/** Why a verdict says nothing about the work. The engine reports most of these as "not achieved". */
export function judgeFailure(
  { result = "", explanation = "" }: {
    result?: string | undefined;
    explanation?: string | undefined;
  },
): string | undefined {
  if (result === "satisfied") return undefined;
  const isRawReply = explanation.length === RAW_REPLY_LENGTH ||
    /^(\{|```)|"achieved"\s*:/.test(explanation);
  if (isRawReply) return "the rubric's judge failed: its reply was cut off, or was no verdict";
  const failed = !["needs_revision", "max_iterations_reached"].includes(result) ||
    /^(outcome judge|unparseable judge response)/.test(explanation);
  return failed ? `the rubric's judge failed: ${explanation || result}` : undefined;
}

export const NO_VERDICT = "the engine gave no verdict on the rubric";
