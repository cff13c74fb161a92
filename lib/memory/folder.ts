// The folder's side of a sync. Files go by the paths of their memories, such as `/ops/oncall.md`.
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { MEMORY_LIMITS, memoryPathFault } from "../api/memories.ts";
import { cannot, quote, reasonOf, unreadable } from "../base/errors.ts";
import { entriesOf, isDirectory } from "../system/directories.ts";
import { writeFileAtomically } from "../system/files.ts";

/** Something that keeps a path from being synced. */
export interface Problem {
  path: string;
  reason: string;
}

export interface Scan {
  /** For each file, the hashes of its `readings`. */
  files: Map<string, string[]>;
  /** Files that no memory could hold. */
  problems: Problem[];
  hidden: string[];
}

export function hashOf(content: string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** These are never synced: a file such as `.env` holds secrets, and one in `.git` can run code. */
export function isHidden(path: string): boolean {
  return /\/\.(?!\.?(\/|$))/.test(path);
}

/**
 * The texts that a file can stand for, since editors and git add a byte order mark and CRLF
 * unasked. The first is the one to send when the file is new or changed.
 */
export function readings(text: string): [string, ...string[]] {
  const unmarked = text.replace(/^\ufeff/, "");
  const others = new Set([text, unmarked.replaceAll("\r\n", "\n")]);
  others.delete(unmarked);
  return [unmarked, ...others];
}

export class Folder {
  readonly root: string;
  /** Where a name is not composed as a memory's must be, which macOS is apt to leave so. */
  readonly #spellings = new Map<string, string>();
  readonly #hashes = new Map<string, string[]>();

  /** `root` is absolute, and need not exist yet. */
  constructor(root: string) {
    this.root = root;
  }

  /** Follows no link. */
  async scan(): Promise<Scan> {
    const scan: Scan = { files: this.#hashes, problems: [], hidden: [] };
    const visit = async (spelling: string): Promise<void> => {
      const path = spelling.normalize();
      if (isHidden(path)) return void scan.hidden.push(path);
      if (Deno.lstatSync(join(this.root, spelling)).isDirectory) return await visitAll(spelling);
      if (this.#spellings.has(path)) throw new Error("two files have this name, spelt differently");
      this.#spellings.set(path, spelling);
      const fault = memoryPathFault(path);
      if (fault) throw new Error(fault);
      scan.files.set(path, readings(this.#text(path)).map(hashOf));
    };
    const visitAll = async (folder: string): Promise<void> => {
      for (const name of await entriesOf(join(this.root, folder))) {
        const child = `${folder}/${name}`;
        await visit(child).catch((error) => {
          scan.problems.push({ path: child.normalize(), reason: reasonOf(error) });
        });
      }
    };
    if (await isDirectory(this.root)) {
      await visitAll("").catch((error) => Promise.reject(unreadable(this.root, error)));
    }
    return scan;
  }

  /** The file's text if it can still be read as `hash`, and so has not changed since the scan. */
  contentWith(path: string, hash: string): string | undefined {
    try {
      return readings(this.#text(path)).find((text) => hashOf(text) === hash);
    } catch {
      return undefined;
    }
  }

  /** The hashes of the file's `readings`, as the scan found them. */
  hashesOf(path: string): readonly string[] {
    return this.#hashes.get(path) ?? [];
  }

  /** Whether a file can be written at `path` without replacing anything. */
  isFree(path: string): boolean {
    return !this.obstacleTo(path) && !this.#infoOf(path)?.isFile;
  }

  /** What stands in the way of writing a file at `path`, once the `deleted` files are gone. */
  obstacleTo(path: string, deleted: ReadonlySet<string> = new Set()): string | undefined {
    let walked = "";
    for (const part of path.split("/").slice(1)) {
      walked += `/${part}`;
      const info = this.#infoOf(walked);
      if (!info || deleted.has(walked)) return undefined;
      if (info.isSymlink) return `${quote(walked)} is a link in the folder`;
      if (walked !== path && !info.isDirectory) return `${quote(walked)} is a file in the folder`;
      if (walked === path && !info.isFile && !(info.isDirectory && this.#isEmpty(path, deleted))) {
        return "the folder has something else by that name";
      }
    }
  }

  /** Whether it holds no file but the `deleted` ones and those that a file manager leaves behind. */
  #isEmpty(folder: string, deleted: ReadonlySet<string>): boolean {
    return [...Deno.readDirSync(this.#fileOf(folder))].every(({ name, isDirectory }) => {
      const path = `${folder}/${name}`;
      if (isDirectory) return this.#isEmpty(path, deleted);
      return name === ".DS_Store" || deleted.has(path.normalize());
    });
  }

  async create(): Promise<void> {
    await Deno.mkdir(this.root, { recursive: true }).catch(cannot("create", this.root));
  }

  async write(path: string, content: string): Promise<void> {
    const file = this.#fileOf(path);
    await Deno.mkdir(dirname(file), { recursive: true }).catch(cannot("create", dirname(file)));
    if (this.#infoOf(path)?.isDirectory && this.#isEmpty(path, new Set())) {
      await Deno.remove(file, { recursive: true }).catch(cannot("delete", file));
    }
    await writeFileAtomically(file, content);
  }

  /** Also removes the folders that this leaves empty. */
  async delete(path: string): Promise<void> {
    const file = this.#fileOf(path);
    await Deno.remove(file).catch(cannot("delete", file));
    for (let folder = dirname(file); folder.length > this.root.length; folder = dirname(folder)) {
      if (!await Deno.remove(folder).then(() => true, () => false)) return;
    }
  }

  #fileOf(path: string): string {
    return join(this.root, this.#spellings.get(path) ?? path);
  }

  #infoOf(path: string): Deno.FileInfo | undefined {
    try {
      return Deno.lstatSync(this.#fileOf(path));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      throw unreadable(this.#fileOf(path), error);
    }
  }

  // Memories are small and many, and handing each read to another thread would take longer than it.
  #text(path: string): string {
    const { isFile, isSymlink, size } = Deno.lstatSync(this.#fileOf(path));
    if (!isFile) throw new Error(isSymlink ? "it is a link" : "it is not a regular file");
    if (size > MEMORY_LIMITS.content) {
      throw new Error(`its ${size} bytes are more than the limit of ${MEMORY_LIMITS.content}`);
    }
    const bytes = Deno.readFileSync(this.#fileOf(path));
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      throw new Error("it is not UTF-8 text");
    }
  }
}
