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
import { nearMatches } from "../base/near_matches.ts";
import { listWords } from "../base/text.ts";
import { isDirectory } from "../system/directories.ts";
import type { Input } from "../system/input.ts";

interface File {
  path: string;
  text: string;
}

export class Neighbours {
  readonly #input: Input;
  readonly #files = new Map<string, Promise<File[]>>();

  constructor(input: Input) {
    this.#input = input;
  }

  /** The declaration that is nearest to `agent`. Throws if two are equally near. */
  async find(agent: Manifest, kind: Kind, name: string): Promise<Manifest | undefined> {
    const own = dirname(await this.#input.resolve(agent.source.file));
    for (const folder of this.#foldersFor(kind, own)) {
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
  #foldersFor({ collection }: Kind, own: string): string[] {
    const folders = [own, join(own, "..", collection.plural)];
    const below = join(this.#input.cwd, sep);
    for (let folder = own; folder.startsWith(below) && folder !== below;) {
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
      if (MARKDOWN_FILE.test(path) || /kind/i.test(text)) files.push({ path, text });
    }
    return files;
  }
}

/**
 * A project has YAML and JSON that is no manifest, so only a likely file is read as one. That
 * includes one with a mistyped kind, for which the published resource would otherwise run unnoticed.
 */
function mayDeclare({ path, text }: File, kind: Kind, name: string): boolean {
  const field = kind.collection.naming.field;
  const hasNameField = new RegExp(`\\b${field}["']?\\s*:`).test(text);
  const hasKind = MARKDOWN_FILE.test(path)
    ? kind === KINDS.Agent
    : text.matchAll(/\bkind["']?\s*:\s*["']?(\w+)/gi).some(([, typed = ""]) =>
      typed === kind.name || (hasNameField && isTypoOf(kind.name, typed))
    );
  // Quotes and letters outside ASCII may be escaped in the file, so only plain words are looked for.
  const words = name.split(/\s+/).filter((word) => /^[\w.-]+$/.test(word));
  return hasKind && words.every((word) => text.includes(word));
}

/** The first letter tells another tool's kind, such as `Event`, from a mistyped `Agent`. */
function isTypoOf(kind: string, typed: string): boolean {
  return typed[0]?.toUpperCase() === kind[0] && nearMatches(typed, [kind]).length > 0;
}
