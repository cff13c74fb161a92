// A run's patch on the terminal: showing it, summing it up and applying it.
import { relative } from "node:path";
import { invalidValue, OrkError, quote, UsageError } from "../../base/errors.ts";
import { countOf, escapeUnsafe, safeLine } from "../../base/text.ts";
import {
  type Applied,
  type ApplyOptions,
  applyPatch,
  diffsOfRun,
  type FileDiff,
  type FileStat,
  fromByteString,
  patchBytes,
  type PatchLine,
  patchLines,
  patchOf,
  type RunPatch,
  statOf,
  WrongFolder,
} from "../../patch/mod.ts";
import type { RunOutputs } from "../../runs/mod.ts";
import { isDirectory } from "../../system/directories.ts";
import { relativePath, workTreeOf } from "../../system/ignore_walk.ts";
import { StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";
import type { Style } from "../output/style.ts";
import { orkCommand } from "../transcript/commands.ts";
import { withOutputs } from "./outputs.ts";

const LETTERS = { added: "A", deleted: "D", modified: "M", renamed: "R" } as const;
const MOST_IN_SUMMARY = 20;

export interface PatchChoice {
  /** The folder to compare with or to change, if not the one that was sent. */
  dir?: string | undefined;
  /** Counted from 1. By default the latest. */
  number?: number | undefined;
}

export async function readPatch(
  cli: Cli,
  outputs: RunOutputs,
  { dir, number = outputs.earlierPatches + 1 }: PatchChoice = {},
): Promise<RunPatch> {
  const { input, context, messages } = cli;
  const latest = outputs.earlierPatches + 1;
  if (number > latest) throw invalidValue("--patch", String(number), `at most ${latest}`);
  const directory = dir === undefined ? undefined : await input.resolve(dir);
  if (directory !== undefined && (dir?.trim() === "" || !await isDirectory(directory))) {
    throw new UsageError(`--dir ${quote(dir ?? "")} is not a folder`);
  }
  const patch = await patchOf(number < latest ? await outputs.earlier(number) : outputs, {
    cwd: input.cwd,
    directory,
    listFolder: async (root) =>
      (await import("../../system/folder_listing.ts")).readFolder(root, {
        input,
        context,
        warn: (text) => messages.warn(text),
      }),
  });
  for (const warning of patch.warnings) await messages.warn(warning);
  return patch;
}

/** Prints all that there is, and then throws if that is not all that the agent did. */
export async function showPatch(
  cli: Cli,
  patch: RunPatch,
  { stat = false }: { stat?: boolean | undefined } = {},
): Promise<void> {
  const { output, messages, context: { stdout } } = cli;
  if (!patch.isFinal) await messages.warn(`run ${patch.runId} is under way, so it may change more`);
  const isForGit = output.format === "text" && !stat;
  const diffs = await diffsOfRun(isForGit ? fromRepositoryTop(patch, cli.input.cwd) : patch);
  if (output.format !== "text") await output.print({ files: diffs.map(statOf) });
  else if (diffs.length === 0) await messages.note(`Run ${patch.runId} changed no files.`);
  else if (stat) {
    const lines = [...statLines(diffs.map(statOf), output.style), totalOf(diffs)];
    await output.write(`${lines.join("\n")}\n`);
  } else {
    for await (const lines of patchLines(diffs, { binaryData: !stdout.isTerminal })) {
      await output.write(
        stdout.isTerminal
          ? lines.map((line) => `${painted(line, output.style)}\n`).join("")
          : patchBytes(lines),
      );
    }
  }
  if (patch.gaps.length > 0) throw new OrkError("the patch is incomplete", { hints: patch.gaps });
}

/** In a subfolder, `git apply` silently skips any path that does not start at the repository's top. */
function fromRepositoryTop(patch: RunPatch, cwd: string): RunPatch {
  const folder = patch.parts.length === 1 ? patch.parts[0]!.root : cwd;
  const below = relativePath(workTreeOf(folder) ?? folder, folder);
  const parts = patch.parts.map((part) => ({ ...part, prefix: `${below}/${part.prefix}` }));
  return below ? { ...patch, parts } : patch;
}

function painted({ kind, text }: PatchLine, { bold, cyan, green, red }: Style): string {
  // Escaping shows what an agent may have hidden in a file, where removing it would not.
  const shown = escapeUnsafe(new TextDecoder().decode(fromByteString(text)).replace(/\r$/, "^M"));
  if (kind !== "hunk") return kind === "header" ? bold(shown) : shown;
  return ({ "+": green, "-": red, "@": cyan }[text.charAt(0)] ?? String)(shown);
}

function labelOf({ status, path, from }: Pick<FileStat, "status" | "path" | "from">): string {
  return safeLine(`${LETTERS[status]} ${from === undefined ? "" : `${from} -> `}${path}`);
}

function statLines(stats: readonly FileStat[], { green, red }: Style): string[] {
  const width = Math.min(stats.reduce((most, stat) => Math.max(most, labelOf(stat).length), 0), 60);
  return stats.map((stat) => {
    const { binary, additions, deletions } = stat;
    const counts = [
      binary && "binary",
      additions && green(`+${additions}`),
      deletions && red(`-${deletions}`),
    ];
    return `${labelOf(stat).padEnd(width)}  ${counts.filter(Boolean).join(" ")}`.trimEnd();
  });
}

function totalOf(diffs: readonly FileDiff[]): string {
  const sum = (count: "additions" | "deletions"): number =>
    diffs.reduce((total, diff) => total + diff[count], 0);
  return `${countOf(diffs.length, "file")} changed, +${sum("additions")} -${sum("deletions")}`;
}

/** Says on stderr what changed, and what to do next, unless the folder has it all. */
export async function summarize(cli: Cli, patch: RunPatch): Promise<void> {
  const { messages, context } = cli;
  for (const gap of patch.gaps) await messages.warn(gap);
  const diffs = await diffsOfRun(patch);
  if (diffs.length === 0 || await isApplied(cli, patch)) return;
  const lines = statLines(diffs.slice(0, MOST_IN_SUMMARY).map(statOf), messages.style);
  if (diffs.length > MOST_IN_SUMMARY) lines.push(`and ${diffs.length - MOST_IN_SUMMARY} more`);
  await context.stderr.write(messages.redact(lines.map((line) => `  ${line}\n`).join("")));
  await messages.note(
    `${totalOf(diffs)}\n  See them:   ${orkCommand(cli, "runs", "diff", patch.runId)}` +
      `\n  Apply them: ${orkCommand(cli, "runs", "apply", patch.runId)}`,
  );
}

/** For folders and repositories that are about to be sent again, and so start a new patch. */
export async function warnOfUnapplied(
  cli: Cli,
  { runId, names }: { runId: string; names: readonly string[] },
): Promise<void> {
  await withOutputs(cli, { runId }, async (outputs) => {
    if (!outputs.isFinal || !outputs.copies.some(({ name }) => names.includes(name))) return;
    const patch = await readPatch(cli, outputs);
    const parts = patch.parts.filter(({ copy }) => names.includes(copy.name));
    if (await isApplied(cli, { ...patch, parts })) return;
    const number = String(outputs.earlierPatches + 1);
    await cli.messages.warn(
      "the agent starts again from what you send, without its changes that are not applied. " +
        `They stay in: ${orkCommand(cli, "runs", "apply", runId, "--patch", number)}`,
    );
  });
}

/** Whether the patch is whole, and an apply would find nothing new. */
export async function isApplied(cli: Cli, patch: RunPatch): Promise<boolean> {
  if (patch.gaps.length + patch.warnings.length > 0) return false;
  const plan = await planOrApply(cli, patch, { dryRun: true }).catch((error: unknown) => {
    if (!(error instanceof WrongFolder)) throw error;
  });
  if (!plan) return false;
  // Any folder lacks a deleted file, even one that has nothing to do with the run.
  const deletes = patch.parts.some(({ change }) =>
    change.files.some(({ before, after }) => before && !after)
  );
  return plan.files.length === 0 && (plan.hasEarlier || !deletes);
}

export type ApplyFlags = Pick<ApplyOptions, "merge" | "dryRun" | "all">;

function planOrApply(cli: Cli, patch: RunPatch, flags: ApplyFlags): Promise<Applied> {
  const { context, signal } = cli;
  return applyPatch(patch, { ...flags, context, state: new StateStore(context), signal });
}

/** Throws unless the folder then has all of the patch. `print` gets the result first. */
export async function applyAndReport(
  cli: Cli,
  patch: RunPatch,
  { print, dir, number, ...flags }: ApplyFlags & PatchChoice & {
    print?(applied: Applied, lines: string[]): Promise<void>;
  } = {},
): Promise<void> {
  const { messages, input } = cli;
  const { runId, gaps } = patch;
  if (!patch.isFinal) {
    throw new OrkError(`run ${runId} is under way, so its changes may be half done`, {
      hints: [`Wait for it with: ${orkCommand(cli, "runs", "tail", runId)}`],
    });
  }
  const applyCommand = (...words: string[]): string =>
    orkCommand(cli, "runs", "apply", runId, ...number ? ["--patch", `${number}`] : [], ...words);
  const applied = await planOrApply(cli, patch, flags).catch((error: unknown) => {
    if (!(error instanceof WrongFolder)) throw error;
    throw error.addHints(`Name the folder to change: ${applyCommand("--dir", "FOLDER")}`);
  });
  const written = applied.files.filter(({ written }) => written);
  const lines = written.map(labelOf);
  if (print) await print(applied, lines);
  else if (lines.length > 0) await messages.note(lines.map((line) => `  ${line}`).join("\n"));
  const again = (flag: string): string => applyCommand(...dir ? ["--dir", dir] : [], flag);
  const where = applied.folders.map((folder) => relative(input.cwd, folder) || "this folder").join(
    ", ",
  );
  if (written.length > 0) {
    await messages.note(
      `${flags.dryRun ? "Would change" : "Changed"} ${
        countOf(written.length, "file")
      } in ${where}.`,
    );
  }
  const problems: string[] = [];
  for (const { path, conflict, passed, written } of applied.files) {
    if (!conflict) continue;
    const text = `${safeLine(path)}: ${conflict}${written && !flags.dryRun ? " (marked)" : ""}`;
    if (passed) await messages.warn(`still not applied: ${text}`);
    else problems.push(text);
  }
  problems.push(...gaps);
  if (problems.length > 0 && flags.merge) {
    throw new OrkError(`${countOf(problems.length, "conflict")} to resolve`, { hints: problems });
  }
  if (problems.length > 0) {
    throw new OrkError(`nothing was changed, because of ${countOf(problems.length, "conflict")}`, {
      hints: [...problems, `To apply the rest and write conflict markers: ${again("--merge")}`],
    });
  }
  if (applied.files.length > 0) return;
  await messages.note(
    applied.hasEarlier
      ? `Nothing new to apply. To bring back what you have undone: ${again("--all")}`
      : `Nothing to apply from run ${runId}.`,
  );
}
