import type { Cli } from "../lib/cli/cli.ts";
import { booleanOption } from "../lib/cli/parse/options.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { adoptOption, manifestsOption, projectOption } from "./apply.ts";

export default function diff(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "Show what apply would change",
    section: "Manage resources",
    details: "Compares manifests with the server, field by field, and writes nothing. " +
      "Exits with 0 if nothing would change, and with 6 if something would.",
    examples: [
      "ork diff -f agents/",
      "ork diff -f helper.yaml -f nightly.yaml",
      "ork diff -f agents/ --query summary",
    ],
    prints: ["text", "json", "yaml"],
  })
    .addOption(manifestsOption())
    .addOption(projectOption())
    .addOption(adoptOption())
    .addOption(booleanOption("--prune", "Also show what `apply --prune` would archive"))
    .action(async ({ file, ...options }) => {
      await (await import("../lib/cli/manifests/diff.ts")).diff(cli, file, options);
    });
}
