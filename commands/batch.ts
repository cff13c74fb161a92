import { AGENTS } from "../lib/api/collections.ts";
import { type BatchFlags, batchOptions } from "../lib/cli/batch/options.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { Argument } from "../lib/cli/parse/argument.ts";
import type { AnyCommand } from "../lib/cli/parse/command.ts";
import { completedWith } from "../lib/cli/parse/options.ts";
import { command, withOptions } from "../lib/cli/parse/tree.ts";

const DETAILS = `A case has a prompt, or fields for --prompt, and may have an id and files. Each \
gets a run of its own, and a line of JSON when it ends: in --results, or else on stdout.

No case is paid for twice. After Ctrl-C or a crash, the same command rejoins the runs under way \
and finishes the job. --fresh starts anew instead.

It exits 0 only if every case ended ok.`;

export default function batch(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Run an agent on each case in a file",
    effect: "writes",
    details: DETAILS,
    section: "Run agents",
    examples: [
      "ork batch triage --cases tickets.csv --prompt 'Route this: {{body}}' --dry-run",
      "ork batch triage --cases tickets.csv --prompt 'Route this: {{body}}' -j 16 --results out.jsonl",
      "ork batch helper --cases questions.txt --query answer",
    ],
    prints: ["text", "json", "ndjson"],
  });
  return withOptions(chain, batchOptions())
    .addArgument(
      completedWith(
        new Argument("<agent>", "Name or id of the agent, with any @VERSION, or a manifest"),
        AGENTS,
      ),
    )
    .action(async (agent, flags) => {
      const { runBatch } = await import("../lib/cli/batch/batch.ts");
      await runBatch(cli, agent, flags as BatchFlags);
    });
}
