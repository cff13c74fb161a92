// What `run` does with a turn's files: saves them, applies them, says where they are, and then `--rm`.
import { isFailure, quote, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { RunPatch } from "../../patch/mod.ts";
import type { Run, RunOutputs } from "../../runs/mod.ts";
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
  { input: { cwd }, context }: Cli,
  { repo: [repository, ...others] = [], dir = [] }: MountFlags,
): Promise<void> {
  if (repository === undefined || others.length + dir.length > 0) return;
  const { isCloneOf } = await import("../../system/git_files.ts");
  if (await isCloneOf(context, { folder: cwd, repository })) return;
  throw new UsageError(`--apply would change ${quote(cwd)}, which is no Git clone of --repo`, {
    hints: [
      "Run this at the top of your clone, or leave out --apply and use `ork runs apply --dir`.",
    ],
  });
}

/** Throws if something that the flags ask for is not done. The run is then kept. */
export async function handOver(cli: Cli, run: Run, flags: Handover): Promise<void> {
  const { outputDir, apply, rm, succeeded } = flags;
  const isAsked = outputDir !== undefined || apply === true;
  const waits = isAsked || rm ? true : "for-code";
  // A late file can be downloaded afterwards, unless the run is deleted.
  const expectsFiles = rm && succeeded && outputDir !== undefined;
  const options = { runId: run.id, hasEnded: true, waits, expectsFiles } as const;
  let verdict: { whyKept: string | undefined; fileIds?: readonly string[] };
  try {
    verdict = await withOutputs(cli, options, async (outputs) => {
      const patch = await deliverFiles(cli, outputs, flags);
      const whyKept = !succeeded
        ? "it did not succeed"
        : rm
        ? await whatIsLeft(cli, outputs, { patch, ...flags })
        : undefined;
      return { whyKept, fileIds: outputs.fileIds };
    });
  } catch (error) {
    // The run is over, and a server that has no list of files must not make it a failure.
    if (isAsked || !isFailure(error)) throw error;
    verdict = { whyKept: error.message };
    if (!rm && run.hasMounts) await cli.messages.warn(error.message);
  }
  if (!rm) return;
  if (verdict.whyKept) await cli.messages.warn(`run ${run.id} is kept: ${verdict.whyKept}`);
  else await run.delete(verdict.fileIds);
}

/** Gives the run's patch, if it was sent code. */
async function deliverFiles(
  cli: Cli,
  outputs: RunOutputs,
  { outputDir: directory, force, succeeded, apply, rm, mayHaveFiles }: Handover,
): Promise<RunPatch | undefined> {
  const applies = apply === true && succeeded;
  const code = outputs.copies.length > 0 ? await import("./patch.ts") : undefined;
  const patch = await code?.readPatch(cli, outputs);
  if (code && patch && applies) await code.applyAndReport(cli, patch);
  if (directory !== undefined) await saveOutputs(cli, outputs, { directory, force });
  if (code && patch && !applies) await code.summarize(cli, patch);
  if (directory !== undefined) return patch;

  const loose = outputs.looseFiles().length;
  // Without a patch or `--rm`, the list was not waited for.
  if (loose > 0 || (!patch && (outputs.missing || (!rm && mayHaveFiles)))) {
    const wrote = loose > 0 ? `wrote ${countOf(loose, "file")}` : "may have written files";
    const command = orkCommand(cli, "runs", "download", outputs.runId);
    await cli.messages.note(`The agent ${wrote}. Save with: ${command}`);
  }
  return patch;
}

/** What only the run has, once its files are delivered. */
async function whatIsLeft(
  cli: Cli,
  outputs: RunOutputs,
  { patch, outputDir }: Handover & { patch: RunPatch | undefined },
): Promise<string | undefined> {
  const isSaved = outputDir !== undefined;
  if (outputs.missing || (!isSaved && outputs.looseFiles().length > 0)) {
    return "its files are not saved";
  }
  if (!patch) return undefined;
  const { isApplied, readPatch } = await import("./patch.ts");
  if (!(isSaved && await isAllIn(patch, outputs.files)) && !await isApplied(cli, patch)) {
    return "its changes are not applied";
  }
  for (let number = 1; number <= outputs.earlierPatches; number++) {
    if (await isApplied(cli, await readPatch(cli, outputs, { number }))) continue;
    const command = orkCommand(cli, "runs", "apply", outputs.runId, "--patch", String(number));
    return `its earlier changes are not applied. Apply them with: ${command}`;
  }
}

/** Saved files cannot show a deletion or a mode, and a repository's are not among them. */
async function isAllIn(
  { parts, gaps, warnings }: RunPatch,
  saved: RunOutputs["files"],
): Promise<boolean> {
  const { differs } = await import("../../system/file_versions.ts");
  const names = new Set(saved.map(({ name }) => name));
  return gaps.length + warnings.length === 0 &&
    parts.every(({ copy, change }) =>
      change.files.filter(differs).every(({ path, before, after }) =>
        names.has(copy.outputName(path)) &&
        (after?.executable ?? before?.executable ?? false) === (before?.executable ?? false)
      )
    );
}
