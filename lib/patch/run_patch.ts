// A run's changes, each with the folder on this machine that it belongs to.
import { join } from "node:path";
import { OrkError, quote } from "../base/errors.ts";
import type { ChangedCopy, CopyChange, RunOutputs } from "../runs/mod.ts";
import { isDirectory } from "../system/directories.ts";
import { differs } from "../system/file_versions.ts";
import type { Folder } from "../system/folder_listing.ts";
import { diffsOf, type FileDiff } from "./diff.ts";

export interface Place {
  /** Absolute. It stands in for a folder whose origin this machine does not know. */
  cwd: string;
  /** Absolute. The user's choice, which beats the origin. */
  directory?: string | undefined;
  /** What would be sent of a folder now. */
  listFolder(root: string): Promise<Folder>;
}

export interface Part {
  copy: ChangedCopy;
  change: CopyChange;
  /** With its links resolved, if it exists. */
  root: string;
  /** Whether `root` stands in for a folder that neither the user nor this machine's record names. */
  isGuess: boolean;
  list(): Promise<Folder>;
  /** What its paths start with in the run's one patch. */
  prefix: string;
}

export interface RunPatch {
  runId: string;
  isFinal: boolean;
  parts: Part[];
  /** Why the patch is not all that the agent did. */
  gaps: string[];
  warnings: string[];
}

/** With several folders or repositories, each is a subfolder of the patch, by its name. */
export async function patchOf(outputs: RunOutputs, place: Place): Promise<RunPatch> {
  const { runId, copies, isFinal, missing } = outputs;
  if (copies.length === 0) {
    throw new OrkError(`run ${runId} was given no folder or repository, so it has no patch`, {
      hints: ["--dir and --repo send one. `ork runs download` saves any run's files."],
    });
  }
  const patch: RunPatch = { runId, isFinal, parts: [], gaps: [], warnings: [] };
  if (missing && isFinal) patch.gaps.push(missing.message);
  for (const copy of copies) {
    const prefix = copies.length > 1 ? `${copy.name}/` : "";
    const origin = place.directory === undefined ? await copy.origin() : undefined;
    const known = origin && await isDirectory(origin)
      ? origin
      : place.directory && join(place.directory, prefix);
    const path = known ?? join(place.cwd, prefix);
    const root = await Deno.realPath(path).catch(() => path);
    let listing: Promise<Folder> | undefined;
    const list = (): Promise<Folder> => listing ??= place.listFolder(root);
    const change = await copy.change(await isDirectory(root) ? { root, list } : undefined);
    patch.parts.push({ copy, change, root, isGuess: !known, list, prefix });
    for (const { path, reason } of change.refused) {
      patch.gaps.push(`${quote(prefix + path)} is left out: ${reason}`);
    }
    if (copy.unsaved === "certain" && isFinal) {
      patch.gaps.push(
        `the agent edited ${
          quote(copy.name)
        } after it last saved its changes. For about a minute, ` +
          "a further message can ask it to save them",
      );
    } else if (copy.unsaved === "possible") {
      patch.warnings.push(
        `the agent ran commands in ${
          quote(copy.name)
        } without saving, so any change that they made is missing`,
      );
    }
  }
  return patch;
}

/** All that changed since each folder was last sent. */
export async function diffsOfRun({ parts }: RunPatch): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  for (const { change, prefix } of parts) {
    const files = change.files.filter(differs).map((file) => ({
      ...file,
      path: prefix + file.path,
    }));
    diffs.push(...await diffsOf({ files, locate: change.locate }));
  }
  return diffs;
}
