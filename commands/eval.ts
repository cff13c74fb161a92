import { AGENTS } from "../lib/api/collections.ts";
import { invalidValue, UsageError } from "../lib/base/errors.ts";
import { listWords } from "../lib/base/text.ts";
import { CHECK_TYPES } from "../lib/batch/checks/types.ts";
import type { EvalFlags } from "../lib/cli/batch/eval.ts";
import { batchOptions } from "../lib/cli/batch/options.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { Argument } from "../lib/cli/parse/argument.ts";
import type { AnyCommand } from "../lib/cli/parse/command.ts";
import {
  booleanOption,
  completedWith,
  integerOption,
  listOption,
  parsedOption,
  textOption,
} from "../lib/cli/parse/options.ts";
import { command, withOptions } from "../lib/cli/parse/tree.ts";
import { under } from "../lib/cli/runs/options.ts";

const DETAILS = `Each case has an expect: a text that the answer must contain, or a map of checks. \
They are ${listWords(CHECK_TYPES, "and")}. Each agent is compared with the first.

--changed takes the place of the agents. It compares each changed agent in those manifests with \
the published one. --cases is then a folder, with a file named after each agent. A Markdown report \
covers all of them, and any other output gets the agent's name added.

The same command finishes an interrupted eval. With --results, a changed expect scores the stored \
answers again with no new run.

It exits 7 if the last agent fails the gate, which by default is that every case passes.`;

const MOST_REPEATS = 100;

export default function evaluate(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Check agents against cases, and compare them",
    effect: "writes",
    details: DETAILS,
    section: "Run agents",
    examples: [
      "ork eval triage --cases cases.yaml",
      "ork eval triage@3 triage@4 --cases cases.yaml --fail-on-regression --report report.html",
      "ork eval triage agents/triage.yaml --cases cases.yaml --fail-on-regression",
      "ork eval triage --model claude-sonnet-4-6 --model claude-haiku-4-5 --cases cases.yaml",
      "ork eval --changed agents --cases evals --fail-on-regression --report summary.md",
      "ork eval solver --cases math.jsonl --prompt '{{question}}' --expect '{{answer}}'",
      "ork eval writer --cases cases.yaml --judge grader --min-pass 0.9 --results writer.jsonl",
    ],
    prints: ["text", "json", "yaml"],
  });
  return withOptions(chain, [
    ...under("Scoring", [
      completedWith(
        listOption("--changed <path>", "Evaluate each changed agent in this manifest or folder"),
        "files",
      ),
      integerOption("--repeat <k>", "Run each case this many times (default: 1)", {
        min: 1,
        max: MOST_REPEATS,
      }),
      listOption(
        "--expect <template>",
        "A check for every case, such as '{{answer}}' or 'equals={{answer}}'",
      ),
      completedWith(textOption("--judge <agent>", "The agent that judges by rubrics"), AGENTS),
      completedWith(
        parsedOption(
          "--min-pass <share>",
          "Gate: this share of the runs passes, from 0 to 1",
          parseShare,
        ),
        ["0.8", "0.9", "1"],
      ),
      booleanOption(
        "--fail-on-regression",
        "Gate: fresh runs confirm no regression from the first agent",
      ),
      completedWith(
        listOption("--report <path>", "Write a report: .md, .xml (JUnit), .csv or .html"),
        "files",
      ),
    ]),
    ...batchOptions(),
  ])
    .addArgument(
      completedWith(
        new Argument("[agent...]", "Names or ids, each with any @VERSION, or manifests"),
        AGENTS,
      ),
    )
    .action(async (agents, given) => {
      const { changed, ...flags } = given as EvalFlags & { changed?: string[] };
      if (changed) {
        if (agents.length > 0) {
          throw new UsageError("--changed finds the agents itself, so name none");
        }
        return await (await import("../lib/cli/batch/changed.ts")).runChanged(cli, changed, flags);
      }
      if (agents.length === 0) throw new UsageError("missing required argument 'agent'");
      const { runEval } = await import("../lib/cli/batch/eval.ts");
      await runEval(cli, agents, flags);
    });
}

function parseShare(flag: string, text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)(%)?$/.exec(text.trim()) ?? [];
  // Dividing by 100 would round differently from the rate that this is compared with.
  const share = Number(percent ? `${digits}e-2` : digits);
  if (share <= 1) return share;
  throw invalidValue(flag, text, "a share from 0 to 1, such as 0.9 or 90%");
}
