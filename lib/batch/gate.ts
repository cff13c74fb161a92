// The verdict on the last agent of an eval. Its sentences hold no text of the user's.
import { countOf } from "../base/text.ts";
import type { Assessment } from "./regression.ts";
import type { CaseResult } from "./result.ts";

export interface Gate {
  minPass?: number | undefined;
  failOnRegression?: boolean | undefined;
}

export type GateVerdict = { passed: boolean; rules: string[]; failures: string[] };

/** The runs of one case, by round. One that was never started has no result. */
type Rounds = readonly (CaseResult | undefined)[];

export interface GateEvidence {
  cases: readonly { strict: boolean; baseline: Rounds; candidate: Rounds }[];
  repeat: number;
  /** Set with `failOnRegression`. */
  assessment: Assessment | undefined;
  /** A job that compares the versions before and after an apply gets one twice if nothing changed. */
  isSameAgent: boolean;
}

/** `wantsRuns` is whether only the assessment's further runs stand between it and a verdict. */
export function judgeGate(
  gate: Gate,
  evidence: GateEvidence,
): GateVerdict & { wantsRuns: boolean } {
  const { cases, repeat, assessment, isSameAgent } = evidence;
  const rules: string[] = [];
  const failures: string[] = [];
  const planned = cases.flatMap(({ candidate }) => candidate.slice(0, repeat));
  const hasSlip = ({ candidate }: typeof cases[number]): boolean =>
    candidate.some((result) => !result?.pass);
  if (gate.minPass !== undefined) {
    const least = `${Number((gate.minPass * 100).toFixed(4))}%`;
    const passed = passesIn(planned);
    rules.push(`at least ${least} of the runs pass`);
    if (passed / planned.length < gate.minPass) {
      failures.push(
        `${passed} of ${countOf(planned.length, "run")} passed, which is under ${least}`,
      );
    }
  }
  if (assessment) {
    rules.push(
      isSameAgent
        ? "the two agents are one version, so nothing was compared"
        : "no regression was confirmed",
    );
    failures.push(...regressions(assessment, cases));
  }
  const strict = cases.filter(({ strict }) => strict);
  if (rules.length === 0) {
    rules.push("every case passes");
    const short = cases.filter(hasSlip).length;
    if (short > 0) failures.push(`${short} of ${countOf(cases.length, "case")} did not pass`);
  } else if (strict.length > 0) {
    rules.push("every strict case passes every run");
    const short = strict.filter(hasSlip).length;
    if (short > 0) failures.push(`${countOf(short, "strict case")} did not pass every run`);
  }
  const notRun = planned.filter((result) => !result).length;
  if (notRun > 0) failures.push(`${notRun} of ${countOf(planned.length, "run")} never started`);

  const wantsRuns = failures.length === 0 && assessment?.wanted !== undefined;
  if (failures.length === 0 && assessment) failures.push(...doubts(assessment));
  if (failures.length === 0 && cases.every(({ candidate }) => passesIn(candidate) === 0)) {
    failures.push("no run passed, so nothing shows that the agent works");
  }
  return { passed: failures.length === 0, rules, failures, wantsRuns };
}

function passesIn(rounds: Rounds): number {
  return rounds.filter((result) => result?.pass).length;
}

function regressions(assessment: Assessment, cases: GateEvidence["cases"]): string[] {
  const broken = assessment.cases.filter((finding) => finding === "worse").length;
  const [before, after] = (["baseline", "candidate"] as const).map((side) =>
    passesIn(cases.flatMap((item) => item[side].slice(0, assessment.suiteRounds)))
  );
  const runs = cases.length * assessment.suiteRounds;
  return [
    broken > 0 &&
    `${countOf(broken, "case")} that used to pass now ${broken > 1 ? "fail" : "fails"}, ` +
      "and fresh runs confirmed it",
    assessment.suite === "worse" &&
    `passes fell from ${before} to ${after} in ${runs} runs, which is more than chance explains`,
  ].filter((failure) => failure !== false);
}

function doubts({ cases, suite, wanted }: Assessment): string[] {
  const undecided = cases.filter((finding) => finding === "undecided").length;
  if (undecided === 0 && suite !== "undecided") return [];
  const subject = undecided > 0 ? countOf(undecided, "case") : "the pass rate";
  const cause = wanted ? "the runs that would tell were not made" : "errors hide the answer";
  return [`${subject} may have got worse, and ${cause}`];
}
