// Saving a run's files, and saying what became of them.
import { relative } from "node:path";
import { OrkError, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import { downloadOutputs, type SavedOutputs } from "../../runs/mod.ts";
import { statIfPresent } from "../../system/files.ts";
import type { Cli } from "../cli.ts";
import { runsFor } from "./connect.ts";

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

export interface Download {
  runId: string;
  directory: string;
  /** How much longer files may appear. */
  waitMs?: number;
}

/** Saves what it can, and then throws if any file is missing. */
export async function saveOutputs(
  cli: Cli,
  { runId, directory, waitMs = 0 }: Download,
): Promise<SavedOutputs["saved"]> {
  const { messages, context: { clock, stderr } } = cli;
  const absolute = await outputDirectory(cli, directory);
  if (waitMs > 0) {
    if (stderr.isTerminal) await messages.hint("Waiting a few seconds for the run's last files.");
    await clock.sleep(waitMs, cli.signal);
  }
  const { saved, failures } = await downloadOutputs(await runsFor(cli), {
    runId,
    directory: absolute,
  });
  for (const { message } of failures) await messages.warn(message);
  if (saved.length > 0) {
    await messages.note(`Saved ${countOf(saved.length, "file")} in ${directory}`);
  }
  if (failures.length > 0) {
    throw new OrkError(`${countOf(failures.length, "file")} of run ${runId} could not be saved`);
  }
  if (saved.length === 0) await messages.note(`Run ${runId} wrote no files.`);
  return saved.map((file) => ({ ...file, path: relative(cli.input.cwd, file.path) }));
}
