// Finds the manifest of a skill, guardrail or roster member that a draft names.
import { dirname, join, relative, sep } from "node:path";
import { findManifestFiles } from "../apply/discover.ts";
import { nameKey, titleOf } from "../apply/identity.ts";
import type { Kind, Manifest } from "../apply/kinds/kind.ts";
import { KINDS } from "../apply/kinds/mod.ts";
import { readManifests } from "../apply/manifests.ts";
import { MARKDOWN_FILE } from "../apply/markdown.ts";
import { placeOf } from "../apply/problems.ts";
import { UsageError } from "../base/errors.ts";
import { MAX_INPUT_BYTES } from "../base/limits.ts";
import { listWords } from "../base/text.ts";
import { isDirectory } from "../system/directories.ts";
import type { Input } from "../system/input.ts";

interface File {
  path: string;
  text: string;
}

export class Neighbours {
  readonly #input: Input;
  /** The draft's folder, as an absolute path. */
  readonly #folder: string;
  readonly #files = new Map<string, Promise<File[]>>();

  constructor(input: Input, folder: string) {
    this.#input = input;
    this.#folder = folder;
  }

  /** The nearest declaration. Throws if two are equally near. */
  async find(kind: Kind, name: string): Promise<Manifest | undefined> {
    for (const folder of this.#foldersFor(kind)) {
      const found: Manifest[] = [];
      for (const file of await this.#filesIn(folder)) {
        if (!mayDeclare(file, kind, name)) continue;
        const { manifests } = await readManifests(this.#input, [file.path]);
        found.push(
          ...manifests.filter((one) => one.kind === kind && nameKey(one.name) === nameKey(name)),
        );
      }
      if (found.length === 1) return found[0];
      if (found.length === 0) continue;
      const places = listWords(found.map(({ source }) => placeOf(source)), "and");
      throw new UsageError(`${titleOf({ kind, name })} is declared at ${places}`, {
        hints: ["A draft uses the nearest manifest. Remove one, or move one nearer to the draft."],
      });
    }
  }

  /** The draft's own, the one that `export` would use, then each above it up to the current one. */
  #foldersFor({ collection }: Kind): string[] {
    const folders = [this.#folder, join(this.#folder, "..", collection.plural)];
    const below = join(this.#input.cwd, sep);
    for (let folder = this.#folder; folder.startsWith(below) && folder !== below;) {
      folders.push(folder = dirname(folder));
    }
    return folders;
  }

  #filesIn(folder: string): Promise<File[]> {
    const files = this.#files.get(folder) ?? this.#read(folder);
    this.#files.set(folder, files);
    return files;
  }

  async #read(folder: string): Promise<File[]> {
    if (!await isDirectory(folder)) return [];
    const shown = relative(this.#input.cwd, folder) || ".";
    const found = await findManifestFiles(this.#input, [shown], { skipUnreadable: true });
    const files: File[] = [];
    for (const path of [...found.manifests, ...found.subagents]) {
      const absolute = await this.#input.resolve(path);
      const info = await Deno.stat(absolute).catch(() => undefined);
      if (!info?.isFile || info.size > MAX_INPUT_BYTES) continue;
      // NULs are dropped so that a manifest saved as UTF-16 is found, and then refused by name.
      const text = (await Deno.readTextFile(absolute).catch(() => "")).replaceAll("\0", "");
      if (MARKDOWN_FILE.test(path) || text.includes("kind")) files.push({ path, text });
    }
    return files;
  }
}

/** A project has YAML and JSON that is no manifest, so only a likely file is read as one. */
function mayDeclare({ path, text }: File, kind: Kind, name: string): boolean {
  const hasKind = MARKDOWN_FILE.test(path)
    ? kind === KINDS.Agent
    : new RegExp(`\\bkind["']?\\s*:\\s*["']?${kind.name}\\b`).test(text);
  // Quotes and letters outside ASCII may be escaped in the file, so only plain words are looked for.
  const words = name.split(/\s+/).filter((word) => /^[\w.-]+$/.test(word));
  return hasKind && words.every((word) => text.includes(word));
}
