// Merges a change three ways with a folder as it is now. It writes nothing.
import { join } from "node:path";
import { quote, unreadable } from "../base/errors.ts";
import {
  digestOf,
  type FileVersion,
  type FolderChange,
  versionOf,
} from "../system/file_versions.ts";
import { unsafePath } from "../system/contained_path.ts";
import { mergeText } from "./merge.ts";
import { type PatchEntry, withRenames } from "./renames.ts";
import { fromByteString, readText } from "./text.ts";

export interface TargetFolder {
  /** Absolute, with its links resolved. */
  root: string;
  /** Whether an existing file was kept from the agent. */
  isWithheld(path: string): Promise<boolean>;
}

export interface FileStep {
  entry: PatchEntry;
  /** Why the entry cannot be applied cleanly. With `write`, that content has conflict markers. */
  conflict?: string;
  /** For `entry.path`. Without content only the mode changes, and a string names a local file. */
  write?: { content: string | Uint8Array | undefined; mode: number | undefined };
  remove?: string;
  /** The digest that each of its paths had when it was planned, or `undefined` for no file. */
  found?: ReadonlyMap<string, string | undefined>;
}

type LocalFile = FileVersion & { path: string; mode: number };

class Conflict extends Error {}

/** A step for each entry. One with no write, removal or conflict is applied already. */
export async function planSteps(change: FolderChange, target: TargetFolder): Promise<FileStep[]> {
  const entries = withoutBlockingMoves(await withRenames(change));
  let removals = new Set(
    entries.flatMap(({ path, after, renamed }) => renamed?.from ?? (after ? [] : path)),
  );
  const byFoldedName = Map.groupBy(removals, folded);
  // A new file may need the place of one that goes, so a removal that conflicts means a new plan.
  while (true) {
    const planner = new Planner(change, target, { removals, byFoldedName });
    const steps: FileStep[] = [];
    for (const entry of entries) steps.push(await planner.stepFor(entry));
    const possible = new Set(steps.flatMap(({ remove }) => remove ?? [])).intersection(removals);
    if (possible.size === removals.size) return steps;
    removals = possible;
  }
}

/**
 * A file in a new one's way is removed before anything is written. If it moved, the user's edits to
 * it would then be in memory alone, so it counts as a deletion, which conflicts with any edit.
 */
function withoutBlockingMoves(entries: PatchEntry[]): PatchEntry[] {
  const isInTheWay = inTheWayOf(entries.flatMap(({ path, after }) => after ? path : []));
  return entries.flatMap(({ renamed, ...file }): PatchEntry[] =>
    renamed && isInTheWay(renamed.from)
      ? [{ ...file, path: renamed.from, after: undefined }, { ...file, before: undefined }]
      : [{ ...file, ...renamed && { renamed } }]
  );
}

/** Tells whether a file is where one of `paths` needs a folder, or in a folder where one goes. */
export function inTheWayOf(paths: readonly string[]): (file: string) => boolean {
  const [files, folders] = [new Set(paths), new Set(paths.flatMap(parentsOf))];
  return (file) => folders.has(file) || parentsOf(file).some((parent) => files.has(parent));
}

class Planner {
  readonly #change: FolderChange;
  readonly #target: TargetFolder;
  readonly #removals: ReadonlySet<string>;
  /** All that the change asks for, possible or not. */
  readonly #removalsByFoldedName: Map<string, string[]>;
  readonly #found = new Map<string, string | undefined>();

  constructor(
    change: FolderChange,
    target: TargetFolder,
    { removals, byFoldedName }: {
      removals: ReadonlySet<string>;
      byFoldedName: Map<string, string[]>;
    },
  ) {
    this.#change = change;
    this.#target = target;
    this.#removals = removals;
    this.#removalsByFoldedName = byFoldedName;
  }

  async stepFor(entry: PatchEntry): Promise<FileStep> {
    try {
      const { path, renamed } = entry;
      const step = await (renamed ? this.#rename(entry, renamed.from) : this.#edit(entry));
      const paths = renamed ? [path, renamed.from] : [path];
      return { entry, ...step, found: new Map(paths.map((one) => [one, this.#found.get(one)])) };
    } catch (error) {
      if (error instanceof Conflict) return { entry, conflict: error.message };
      throw error;
    }
  }

  async #edit(entry: PatchEntry): Promise<Omit<FileStep, "entry">> {
    const { path, before, after } = entry;
    const local = await this.#inspect(path, { forWriting: after !== undefined });
    if (!after) {
      if (!local) return {};
      await this.#refuseWithheld(local);
      if (local.digest !== before?.digest) {
        throw new Conflict("the agent deleted it, and yours differs");
      }
      return { remove: path };
    }
    if (!local) {
      if (before) throw new Conflict("the agent changed it, and it is not in this folder");
      const mode = after.executable ? 0o755 : undefined;
      return { write: { content: await this.#locate(after), mode } };
    }
    const { content, digest, mode, conflict } = await this.#merge(entry, local);
    if (digest === local.digest && mode === local.mode) return {};
    await this.#refuseWithheld(local);
    return {
      write: { content: digest === local.digest ? undefined : content, mode },
      ...conflict && { conflict },
    };
  }

  async #rename(entry: PatchEntry, from: string): Promise<Omit<FileStep, "entry">> {
    const source = await this.#inspect(from, { forWriting: false });
    const existing = await this.#inspect(entry.path, { forWriting: true });
    const local = source ?? existing;
    if (!local) {
      throw new Conflict(`the agent moved ${quote(from)} here, which is not in this folder`);
    }
    const { content, digest, mode, conflict } = await this.#merge(entry, local);
    if (source) await this.#refuseWithheld(source);
    if (!existing) return { write: { content, mode }, remove: from, ...conflict && { conflict } };
    if (existing.digest !== digest) throw new Conflict(UNSEEN);
    return source ? { remove: from } : {};
  }

  async #merge(
    { before, after }: PatchEntry,
    local: LocalFile,
  ): Promise<{ content: string | Uint8Array; digest: string; mode: number; conflict?: string }> {
    const theirs = after!;
    const keepsMode = theirs.executable === undefined || theirs.executable === before?.executable ||
      theirs.executable === (local.executable ?? theirs.executable);
    // Whoever may read the file may run it.
    const mode = keepsMode
      ? local.mode
      : theirs.executable
      ? local.mode | (local.mode & 0o444) >> 2
      : local.mode & ~0o111;
    const absolute = join(this.#target.root, local.path);
    if (local.digest === theirs.digest || local.digest === before?.digest) {
      return { content: await this.#locate(theirs), digest: theirs.digest, mode };
    }
    if (!before) throw new Conflict(UNSEEN);
    if (before.digest === theirs.digest) {
      return { content: await Deno.readFile(absolute), digest: local.digest, mode };
    }
    const texts = [await this.#locate(before), absolute, await this.#locate(theirs)].map(readText);
    const [base, yours, agents] = await Promise.all(texts);
    if (base === undefined || yours === undefined || agents === undefined) {
      throw new Conflict("you and the agent both changed it, and it is binary");
    }
    const { text, conflicted } = mergeText({ base, yours, agents });
    const content = fromByteString(text);
    const conflict = conflicted && { conflict: "you and the agent changed the same lines" };
    return { content, digest: digestOf(content), mode, ...conflict };
  }

  async #locate({ digest }: FileVersion): Promise<string> {
    const path = await this.#change.locate(digest);
    if (path) return path;
    throw new Conflict("it may differ from what was sent, which is not on this machine");
  }

  async #refuseWithheld({ path }: LocalFile): Promise<void> {
    if (await this.#target.isWithheld(path)) throw new Conflict(UNSEEN);
  }

  /** The regular file at `path`. For writing, nothing that stays may be in its way. */
  async #inspect(
    path: string,
    { forWriting }: { forWriting: boolean },
  ): Promise<LocalFile | undefined> {
    const { root } = this.#target;
    const reason = await unsafePath(root, path);
    if (reason) throw new Conflict(reason);
    const info = await Deno.lstat(join(root, path)).catch(() => undefined);
    if (!info?.isFile) {
      const obstacle = forWriting && await this.#obstacleTo(path, info);
      if (obstacle) throw new Conflict(`${quote(obstacle)} is in its way`);
      return undefined;
    }
    // Where names ignore case, removing the old name would remove the new file.
    for (const other of forWriting ? this.#removalsByFoldedName.get(folded(path)) ?? [] : []) {
      if ((await Deno.lstat(join(root, other)).catch(() => undefined))?.ino !== info.ino) continue;
      throw new Conflict(`this file system takes it for ${quote(other)}, so rename that yourself`);
    }
    const version = await versionOf(join(root, path), info)
      .catch((error: unknown) => Promise.reject(unreadable(path, error)));
    this.#found.set(path, version.digest);
    return { ...version, path, mode: (info.mode ?? 0o644) & 0o777 };
  }

  /** A file that stays, either where `path` needs a folder, or in a folder at `path`. */
  async #obstacleTo(path: string, info: Deno.FileInfo | undefined): Promise<string | undefined> {
    const { root } = this.#target;
    if (info) {
      const inside = await Array.fromAsync(Deno.readDir(join(root, path)));
      for (const { name, isDirectory } of inside) {
        const child = `${path}/${name}`;
        const obstacle = isDirectory
          ? await this.#obstacleTo(child, info)
          : !this.#removals.has(child) && child;
        if (obstacle) return obstacle;
      }
      return inside.length === 0 ? path : undefined;
    }
    for (const parent of parentsOf(path)) {
      const found = await Deno.lstat(join(root, parent)).catch(() => undefined);
      if (found?.isFile && !this.#removals.has(parent)) return parent;
    }
  }
}

const UNSEEN = "a file that the agent was not sent is there";

function folded(path: string): string {
  return path.normalize().toLowerCase();
}

/** The folders of a relative path, innermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)).reverse();
}
