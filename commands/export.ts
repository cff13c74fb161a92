import type { Cli } from "../lib/cli/cli.ts";
import { booleanOption, completedWith } from "../lib/cli/parse/options.ts";
import { type AnyCommand, Argument } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { fileOption } from "../lib/cli/resource/long_values.ts";

const KINDS = ["agent", "environment", "guardrail", "memory-store", "skill", "trigger", "vault"];

export default function exportCommand(cli: Cli): AnyCommand {
  return command({
    effect: "writes",
    summary: "Print resources as manifests",
    section: "Manage resources",
    details: "Manifests have names for ids, and no server fields, defaults or secrets. " +
      "Archived resources are left out. If a resource cannot be a manifest, as when two share a " +
      "name, the rest is exported and the exit code is 1.",
    examples: [
      "ork export agent helper",
      "ork export triggers --json",
      "ork export --output-dir agents/",
      "ork export agent helper --markdown",
    ],
    prints: ["text", "json", "yaml"],
  })
    .addArgument(completedWith(new Argument("[kind]", "Only resources of this kind"), KINDS))
    .addArgument(new Argument("[name]", "Only the resource with this name or id"))
    .addOption(
      fileOption("--output-dir <dir>", "Write a file for each resource, with prompts and skills"),
    )
    .addOption(booleanOption("--markdown", "Write agents as Markdown, with the prompt as the body"))
    .addOption(
      booleanOption("--force", "Replace files that ork did not write, or that have changed since"),
    )
    .action(async (kind, name, flags) => {
      const { exportManifests } = await import("../lib/cli/manifests/export.ts");
      const { outputDir, markdown = false, force = false } = flags;
      await exportManifests(cli, {
        kind,
        name,
        outputDir,
        markdown,
        force,
        filtered: "query" in flags,
      });
    });
}
