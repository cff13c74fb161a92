// What `run` does with a turn's files: saves them, applies them, says where they are, and then `--rm`.
import { join } from "node:path";
import { OrkError, quote, SilentExit, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { RunPatch } from "../../patch/mod.ts";
import type { Run, RunOutputs } from "../../runs/mod.ts";
import { statIfPresent } from "../../system/files.ts";
import type { Cli } from "../cli.ts";
import { orkCommand } from "../transcript/commands.ts";
import type { MountFlags } from "./options.ts";
import { saveOutputs, withOutputs } from "./outputs.ts";

interface Handover {
  succeeded: boolean;
  /** Whether a call named the outputs folder. */
  mayHaveFiles: boolean;
  outputDir?: string;
  force?: boolean;
  apply?: boolean;
  rm?: boolean;
}

/** A repository's changes go to the current folder, and it is better to learn now that they cannot. */
export async function checkApply(
  { input }: Cli,
  { repo = [], dir = [] }: MountFlags,
): Promise<void> {
  if (repo.length !== 1 || dir.length > 0 || await statIfPresent(join(input.cwd, ".git"))) return;
  throw new UsageError(`--apply would change ${quote(input.cwd)}, which is no Git clone`, {
    hints: ["Run this at the top of your clone of the repository."],
  });
}

/** Throws if something that the flags ask for is not done. The run is then kept. */
export async function handOver(cli: Cli, run: Run, flags: Handover): Promise<void> {
  const { outputDir, apply, rm, succeeded } = flags;
  const isAsked = outputDir !== undefined || apply === true;
  const waits = isAsked || rm ? true : "for-code";
  let why = succeeded ? "its files are not saved" : "it did not succeed";
  let fileIds: readonly string[] | undefined;
  try {
    fileIds = await withOutputs(
      cli,
      { runId: run.id, hasEnded: true, waits },
      async (outputs) => await deliverFiles(cli, outputs, flags) ? outputs.fileIds : undefined,
    );
  } catch (error) {
    // The run is over, and a server that has no list of files must not make it a failure.
    if (isAsked || !(error instanceof OrkError) || error instanceof SilentExit) throw error;
    why = error.message;
    if (!rm && run.hasMounts) await cli.messages.warn(error.message);
  }
  if (rm && succeeded && fileIds) await run.delete(fileIds);
  else if (rm) await cli.messages.warn(`run ${run.id} is kept: ${why}`);
}

/** Gives whether the user now has all that the run made. */
async function deliverFiles(cli: Cli, outputs: RunOutputs, flags: Handover): Promise<boolean> {
  const { outputDir: directory, force, succeeded } = flags;
  const applies = flags.apply === true && succeeded;
  const code = outputs.copies.length > 0 ? await import("./patch.ts") : undefined;
  const patch = await code?.readPatch(cli, outputs);
  if (code && patch && applies) await code.applyAndReport(cli, patch);
  if (directory !== undefined) await saveOutputs(cli, outputs, { directory, force });
  if (code && patch && !applies) await code.summarize(cli, patch);

  const inPatch = new Set(
    patch?.parts.flatMap(({ copy, change }) =>
      change.files.map(({ path }) => copy.outputName(path))
    ),
  );
  const others = directory === undefined
    ? outputs.files.filter(({ name }) => !inPatch.has(name))
    : [];
  const isLate = directory === undefined && outputs.missing !== undefined;
  const wasWaitedFor = patch !== undefined || directory !== undefined || flags.rm;
  if (others.length > 0 || (!patch && isLate) || (!wasWaitedFor && flags.mayHaveFiles)) {
    const wrote = others.length > 0
      ? `wrote ${countOf(others.length, "file")}`
      : "may have written files";
    const command = orkCommand(cli, "runs", "download", outputs.runId);
    await cli.messages.note(`The agent ${wrote}. Save with: ${command}`);
  }
  if (others.length > 0 || isLate) return false;
  if (!patch) return true;
  if (patch.gaps.length + patch.warnings.length > 0) return false;
  return applies || await isAllIn(patch, directory === undefined ? [] : outputs.files);
}

/** Saved files cannot show a deletion or a mode, and a repository's are not among them. */
async function isAllIn({ parts }: RunPatch, saved: RunOutputs["files"]): Promise<boolean> {
  const { differs } = await import("../../system/file_versions.ts");
  const names = new Set(saved.map(({ name }) => name));
  return parts.every(({ copy, change }) =>
    change.files.filter(differs).every(({ path, before, after }) =>
      names.has(copy.outputName(path)) &&
      (after?.executable ?? before?.executable ?? false) === (before?.executable ?? false)
    )
  );
}
