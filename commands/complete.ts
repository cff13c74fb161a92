// The command behind the completion scripts. Given words as arguments, it also answers the scripts
// that the Go `ork` installed.
import type { Cli } from "../lib/cli/cli.ts";
import { complete } from "../lib/cli/parse/completion/candidates.ts";
import { quotedForBash, readLine } from "../lib/cli/parse/completion/line.ts";
import type { Candidate } from "../lib/cli/parse/option.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command, CommandNode } from "../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../lib/cli/parse/command.ts";
import { safeLine, shorten } from "../lib/base/text.ts";

const OFFER_FILES = ":0";
const OFFER_NO_FILES = ":4";

export function completeCommand(
  cli: Cli,
  { root, descriptions }: { root: CommandFactory; descriptions: boolean },
): AnyCommand {
  return command({
    effect: "reads",
    summary: "Complete a command line",
    hidden: true,
    flagless: true,
    examples: [],
  })
    .argument("[words...]")
    .action(async (given) => {
      const { env } = cli.context;
      const shell = env("ORK_COMPLETE_SHELL");
      const line = env("ORK_COMPLETE_LINE") ?? "";
      const words = shell
        ? readLine(line, { escape: shell === "powershell" ? "`" : "\\" }).words.slice(1)
        : given;
      const found = await complete(cli, await CommandNode.root(cli, root), words);
      if (found === "files") return await cli.output.line(OFFER_FILES);
      const lines = shell === "bash"
        ? forBash(found, { line, replaced: env("ORK_COMPLETE_WORD") ?? "" })
        : found.map(({ value, description }) =>
          descriptions && description ? `${value}\t${safeLine(shorten(description, 80))}` : value
        );
      await cli.output.write(`${[...lines, OFFER_NO_FILES].join("\n")}\n`);
    });
}

/** Bash replaces only what follows the last `=`, `:` or opening quote of a word. */
function forBash(
  found: readonly Candidate[],
  { line, replaced }: { line: string; replaced: string },
): string[] {
  const { words, quote } = readLine(line.slice(0, line.length - replaced.length));
  const kept = words.at(-1)?.replace(/^-[^=]*=/, "") ?? "";
  return found.map(({ value }) => quotedForBash(value.slice(kept.length), quote));
}
