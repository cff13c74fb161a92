import { UsageError } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { findCommand, splitArguments } from "./parse/argv.ts";
import { argumentValues, flagValues } from "./parse/bind.ts";
import { Cli } from "./cli.ts";
import type { Context } from "../system/context.ts";
import { ERROR_FORMATS, globalOptions } from "./parse/global_options.ts";
import type { GlobalFlags } from "./invocation.ts";
import type { OutputFlags } from "./output/formats.ts";
import { CommandNode } from "./parse/tree.ts";
import type { CommandFactory } from "./parse/command.ts";
import { parseBoolean, parseChoice } from "./parse/values.ts";

/** Runs one command line and returns its exit code. It never throws. */
export async function runProgram(
  root: CommandFactory,
  argv: readonly string[],
  context: Context,
): Promise<number> {
  const cli = new Cli(context);
  try {
    const { action } = await parseCommandLine(cli, root, argv);
    await action();
    return 0;
  } catch (error) {
    return await (await import("./output/report.ts")).reportError(cli, error);
  } finally {
    await context.interrupts.drained();
    await Promise.allSettled(cli.resources.map((resource) => resource.close()));
  }
}

export interface ParsedCommandLine {
  node: CommandNode;
  action(): Promise<void>;
}

/** Checks a command line against the tree, and does nothing more until `action` is called. */
export async function parseCommandLine(
  cli: Cli,
  root: CommandFactory,
  argv: readonly string[],
): Promise<ParsedCommandLine> {
  const { node, rest } = await findCommand(await CommandNode.root(cli, root), argv);
  try {
    return { node, action: await actionFor(cli, node, rest) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.message, {
      hints: [...error.hints, `Run \`${node.path.join(" ")} --help\` for usage.`],
    });
  }
}

async function actionFor(
  cli: Cli,
  node: CommandNode,
  words: readonly string[],
): Promise<() => Promise<void>> {
  const { command, spec } = node;
  const options = [...command.options, ...globalOptions()];
  const split = splitArguments(spec.flagless ? ["--", ...words] : words, options);
  const { flags, positionals, problem } = split;
  const last = (flag: string): string | undefined =>
    flags.findLast(({ option }) => option.long === flag)?.value;
  const isOn = (flag: string): boolean => parseBoolean(flag, last(flag) ?? "false");
  // First, so that a fault in the rest of the line is reported in that format.
  const errorFormat = spec.flagless ? "text" : errorFormatOf(cli, last("--error-format"));
  cli.flags = { errorFormat };

  const [stray] = positionals;
  if (spec.subcommands && stray !== undefined && command.arguments.length === 0) {
    throw await (await import("./parse/unknown_command.ts")).unknownCommand(node, stray);
  }
  const help = async (): Promise<void> =>
    await (await import("./parse/help/terminal.ts")).printHelp(cli, node);
  if (isOn("--help")) return help;
  if (problem) throw problem;
  if (node.path.length === 1 && isOn("--version")) {
    return () => cli.output.write(`ork version ${VERSION}\n`);
  }
  if (!spec.runnable) return help;

  const meant = flags.some(({ option }) => option.completion === "files" || option.takesStar)
    ? await (await import("./parse/shell_habits.ts")).asMeant(cli, split, command.arguments)
    : split;
  const values: GlobalFlags & OutputFlags = flagValues(meant, options);
  const args = argumentValues(meant, command.arguments);
  cli.flags = { ...values, errorFormat };
  if (spec.effect === "destroys") cli.destructiveCommand = node.path.join(" ");
  if (spec.prints) await cli.output.configure(values);
  return () => command.run(args, values);
}

function errorFormatOf(cli: Cli, flag: string | undefined): "text" | "json" {
  const [source, value] = flag?.trim()
    ? ["--error-format", flag]
    : ["ORCA_ERROR_FORMAT", cli.context.env("ORCA_ERROR_FORMAT")?.trim() || "text"];
  return parseChoice(source, value, { choices: ERROR_FORMATS });
}
