import { UsageError } from "../lib/base/errors.ts";
import { shellWord } from "../lib/base/shell.ts";
import { safeLine } from "../lib/base/text.ts";
import type { Cli } from "../lib/cli/cli.ts";
import { completedWith } from "../lib/cli/parse/options.ts";
import { type AnyCommand, Argument } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";

const NEXT_STEPS = [
  "ork apply -f agents",
  'ork run starter "What can you do?" --environment starter',
  "ork eval starter --cases evals/starter.yaml --environment starter",
];

export default function init(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Write a small project of manifests to start from",
    section: "Manage resources",
    details: "It has an agent and an environment, both named starter, eval cases, a schema for " +
      "editors, and a GitHub Actions workflow that evaluates a pull request's changed agents and " +
      "applies a merge. A file that exists is kept. Nothing is sent to the engine.",
    examples: ["ork init", "ork init support-agents"],
  })
    .addArgument(completedWith(new Argument("[dir]", "Where to write it (default: here)"), "files"))
    .action(async (dir = ".") => {
      if (dir.trim() === "") throw new UsageError("the directory's name is blank");
      const { join } = await import("node:path");
      const { writeStarter } = await import("../lib/apply/starter.ts");
      const directory = await cli.input.resolve(dir);
      for (const { path, created } of await writeStarter(directory)) {
        await cli.output.write(`${created ? "created" : "kept"}\t${safeLine(join(dir, path))}\n`);
      }
      const enter = directory === await cli.input.resolve(".") ? [] : [`cd ${shellWord(dir)}`];
      if (cli.output.forPeople) {
        await cli.messages.note(["\nNext:", ...enter, ...NEXT_STEPS].join("\n  "));
      }
    });
}
