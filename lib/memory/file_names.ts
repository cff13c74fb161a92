// Agents choose the paths of memories, and not every path can be a file on every system.
import { memoryPathFault } from "../api/memories.ts";
import { quote } from "../base/errors.ts";
import { isUnfitForWindows } from "../base/windows_names.ts";
import type { Problem } from "./folder.ts";

const LONGEST_NAME_BYTES = 255;
/** Such as `NOTES~1.MD`, by which Windows also knows a file with a longer name. */
const SHORT_ALIAS = /~\d/;

/** Why any of `paths` cannot be a file, in a folder that is to hold all of `stored`. */
export function fileNameProblems(
  paths: readonly string[],
  { stored, os }: { stored: readonly string[]; os: typeof Deno.build.os },
): Problem[] {
  const ignoresCase = os === "darwin" || os === "windows";
  const fold = (path: string): string => ignoresCase ? path.toLowerCase() : path;
  const byName = Map.groupBy(stored, fold);

  function faultOf(path: string): string | undefined {
    const parts = path.split("/");
    if (parts.some((part) => new TextEncoder().encode(part).length > LONGEST_NAME_BYTES)) {
      return `a file's name cannot be longer than ${LONGEST_NAME_BYTES} bytes`;
    }
    if (os === "windows" && (parts.some(isUnfitForWindows) || SHORT_ALIAS.test(path))) {
      return "Windows does not allow this name";
    }
    const twin = byName.get(fold(path))?.find((other) => other !== path);
    if (twin) return `it and ${quote(twin)} would be one file on this system`;
    const [outer] = parts.flatMap((_, end) =>
      byName.get(fold(parts.slice(0, end).join("/"))) ?? []
    );
    if (outer) return `${quote(outer)} is a memory too, so it cannot be a folder`;
  }

  return paths.flatMap((path) => {
    const reason = memoryPathFault(path) ?? faultOf(path);
    return reason ? [{ path, reason }] : [];
  });
}

/** Finds those of `paths` that lie above or below a path, which no folder could hold beside it. */
export function nestingAmong(paths: readonly string[]): (path: string) => string[] {
  const all = new Set(paths);
  const below = Map.groupBy(
    paths.flatMap((path) => foldersOf(path).map((folder) => ({ folder, path }))),
    ({ folder }) => folder,
  );
  return (path) => [
    ...foldersOf(path).filter((folder) => all.has(folder)),
    ...below.get(path)?.map(({ path }) => path) ?? [],
  ];
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/(?<!^)\//g)].map(({ index }) => path.slice(0, index));
}
