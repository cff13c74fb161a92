// Saving a run's files, and saying what became of them.
import { relative } from "node:path";
import { OrkError, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import { isOver, type RunOutputs, type SavedOutputs, type SettleOptions } from "../../runs/mod.ts";
import { statIfPresent } from "../../system/files.ts";
import type { Cli } from "../cli.ts";
import { type Flag, integerOption } from "../parse/options.ts";
import { orkCommand } from "../transcript/commands.ts";
import { runsFor } from "./connect.ts";

export function patchOption(): Flag<"--patch <number>", number> {
  return integerOption(
    "--patch <number>",
    "Which patch, from 1, if a folder was sent again; the latest by default",
    { min: 1 },
  );
}

/** The absolute path of `--output-dir`, if a folder is or could be there. It creates nothing. */
export async function outputDirectory(cli: Cli, given: string): Promise<string> {
  if (given.trim() === "") throw new UsageError("--output-dir is blank");
  const directory = await cli.input.resolve(given);
  try {
    if ((await statIfPresent(directory))?.isDirectory === false) throw new Error("it is a file");
  } catch (cause) {
    throw new UsageError(`cannot save files in ${quote(given)}: ${reasonOf(cause)}`, { cause });
  }
  return directory;
}

/** Without `hasEnded`, it asks the engine whether the run is over. */
export async function withOutputs<T>(
  cli: Cli,
  { runId, ...options }: SettleOptions & { runId: string },
  work: (outputs: RunOutputs) => T | Promise<T>,
): Promise<T> {
  const runs = await runsFor(cli);
  const info = options.hasEnded ? undefined : await runs.info(runId);
  const onWait = cli.context.stderr.isTerminal
    ? (): Promise<void> => cli.messages.hint("Waiting for the engine to list the run's last files.")
    : undefined;
  const hasEnded = !info || isOver(info);
  return await runs.withOutputs(info?.id ?? runId, { ...options, hasEnded, onWait }, work);
}

/** Saves what it can, and then throws if any file is missing. */
export async function saveOutputs(
  cli: Cli,
  outputs: RunOutputs,
  { directory, force }: { directory: string; force?: boolean | undefined },
): Promise<SavedOutputs["saved"]> {
  const { messages } = cli;
  const { runId } = outputs;
  const absolute = await outputDirectory(cli, directory);
  if (!outputs.isFinal) await messages.warn(`run ${runId} is under way, so it may write more`);
  const { saved, failures, wasRefused } = await outputs.save({ directory: absolute, force });
  for (const { message } of failures) await messages.warn(message);
  if (saved.length > 0) {
    await messages.note(`Saved ${countOf(saved.length, "file")} in ${directory}`);
  }
  const missing = outputs.isFinal ? outputs.missing : undefined;
  const again = (...flags: string[]): string =>
    orkCommand(cli, "runs", "download", runId, "--output-dir", directory, ...flags);
  const hints = [
    wasRefused ? `To replace them: ${again("--force")}` : `Try again with: ${again()}`,
  ];
  if (failures.length > 0) {
    if (missing) await messages.warn(missing.message);
    const count = countOf(failures.length, "file");
    throw new OrkError(`${count} of run ${runId} could not be saved`, { hints });
  }
  if (missing) throw missing.addHints(...hints);
  if (saved.length === 0) await messages.note(`Run ${runId} wrote no files.`);
  return saved.map((file) => ({ ...file, path: relative(cli.input.cwd, file.path) }));
}
