import { METADATA_LIMITS } from "../lib/api/metadata.ts";
import { invalidValue } from "../lib/base/errors.ts";
import type { Cli } from "../lib/cli/cli.ts";
import {
  booleanOption,
  completedWith,
  type Flag,
  listOption,
  parsedOption,
} from "../lib/cli/parse/options.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";

export function manifestsOption(): Flag<"-f, --file <path>", string[], true> {
  const option = listOption(
    "-f, --file <path>",
    "Manifest file, directory of them, or - for stdin",
  );
  return completedWith(option.makeOptionMandatory(), "files");
}

export function projectOption(): Flag<"--project <name>", string> {
  return parsedOption(
    "--project <name>",
    "Mark the agents, environments, guardrails and triggers as this project's own",
    (flag, text) => {
      const name = text.trim();
      if (name !== "" && name.length <= METADATA_LIMITS.value) return name;
      throw invalidValue(flag, text, `a name of 1 to ${METADATA_LIMITS.value} characters`);
    },
  );
}

export function adoptOption(): Flag<"--adopt", boolean> {
  return booleanOption("--adopt", "Take over resources that belong to another project");
}

export default function apply(cli: Cli): AnyCommand {
  return command({
    effect: "destroys",
    summary: "Create and update resources from manifests",
    section: "Manage resources",
    details: `A manifest is a YAML or JSON document with a kind (Agent, Environment, Guardrail, \
MemoryStore, Skill, Trigger or Vault) and the fields of the API's create body:

  kind: Agent
  name: helper
  model: claude-sonnet-4-6
  system_file: prompts/helper.md
  tools: [{type: agent_toolset}]

An agent may also be a Markdown file, with those fields as front matter and the prompt as its body, \
or a Claude Code subagent file.

A resource is found by its kind and name, so there is no state file. A reference to another \
resource may be its name. A field that a manifest leaves out is cleared, but a trigger \
stays paused until its manifest says paused: false.

Everything is checked before the first write. Nothing is deleted or archived, except what \
--replace replaces and --prune prunes. After a failure, apply carries on from where it stopped.`,
    examples: [
      "ork apply -f agents/",
      "ork apply -f helper.yaml -f nightly.yaml --replace",
      "ork apply -f agents/ --project support --prune",
    ],
    prints: ["text", "json", "yaml"],
  })
    .addOption(manifestsOption())
    .addOption(booleanOption(
      "--replace",
      "Replace what cannot change in place: archives the old agent, deletes the old trigger",
    ))
    .addOption(projectOption())
    .addOption(adoptOption())
    .addOption(
      booleanOption(
        "--prune",
        "Archive what has the mark of --project and no manifest; a trigger is deleted",
      ),
    )
    .addOption(
      booleanOption("--prune-most", "Let --prune remove more of the project than it keeps"),
    )
    .action(async ({ file, ...options }) => {
      await (await import("../lib/cli/manifests/apply.ts")).apply(cli, file, options);
    });
}
