// What a run changed in the user's code: as a patch, as figures, and applied to a folder.
export { type Applied, type ApplyOptions, applyPatch, applyWhole } from "./apply.ts";
export { type FileDiff, type FileStat, statOf } from "./diff.ts";
export { patchBytes, type PatchLine, patchLines } from "./format.ts";
export { diffsOfRun, patchOf, type Place, type RunPatch } from "./run_patch.ts";
export { fromByteString } from "./text.ts";
export { WrongFolder } from "./target.ts";
