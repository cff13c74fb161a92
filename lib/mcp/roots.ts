// The local files that a model may hand to an agent: those in the folders named with `--root`.
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { SessionResource } from "../api/resources/session.ts";
import { OrkError, quote, unreadable, UsageError } from "../base/errors.ts";
import { countOf, shorten } from "../base/text.ts";
import {
  type Folder,
  holdsPrivateKey,
  isSecretName,
  readFolder,
} from "../system/folder_listing.ts";
import { type PlacedFolder, withFolders } from "../runs/folder_mount.ts";
import { fileMount, type Mount, UPLOADS_DIRECTORY } from "../runs/mounts.ts";
import { isDirectory } from "../system/directories.ts";
import type { Input, Upload } from "../system/input.ts";

export class Roots {
  /** With their links resolved. A relative path starts from the first. */
  readonly folders: readonly string[];
  readonly #input: Input;
  readonly #private: readonly string[];

  private constructor(input: Input, folders: readonly string[], privatePaths: readonly string[]) {
    this.#input = input;
    this.folders = folders;
    this.#private = privatePaths;
  }

  /** `privatePaths` hold ork's own credentials and history, and stay out of reach inside a root too. */
  static async open(
    input: Input,
    { given, privatePaths }: { given: readonly string[]; privatePaths: readonly string[] },
  ): Promise<Roots> {
    const folders = await Promise.all(given.map(async (path) => {
      const absolute = await input.resolve(path);
      if (path.trim() === "" || !await isDirectory(absolute)) {
        throw new UsageError(`--root ${quote(path)} is not a folder`);
      }
      return await Deno.realPath(absolute);
    }));
    return new Roots(input, folders, privatePaths);
  }

  /** Checks each path, and sends nothing. `existing` is what the run has mounted already. */
  async mounts(
    paths: readonly string[],
    existing: readonly SessionResource[] = [],
  ): Promise<{ mounts: Mount[]; warnings: string[] }> {
    const mounts: Mount[] = [];
    const folders: PlacedFolder[] = [];
    const warnings: string[] = [];
    const names = new Set<string>();
    for (const path of paths) {
      const real = await this.#locate(path);
      const filename = basename(this.#absolute(path)) || "root";
      if (names.has(filename)) throw new UsageError(`two paths are named ${quote(filename)}`);
      names.add(filename);
      const mountPath = `${UPLOADS_DIRECTORY}/${filename}`;
      if (await isDirectory(real)) {
        const folder = await this.#folder(real, path);
        folders.push({ ...folder, mountPath });
        if (folder.skipped.length > 0) warnings.push(leftOut(path, folder));
      } else mounts.push(fileMount(mountPath, { filename, content: await this.#file(real, path) }));
    }
    return { mounts: await withFolders(this.#input, { mounts, folders, existing }), warnings };
  }

  async #file(real: string, shown: string): Promise<Upload> {
    // Opening a named pipe would wait for ever.
    if (!(await Deno.stat(real)).isFile) {
      throw new UsageError(`${quote(shown)} is not a plain file`);
    }
    if (await holdsPrivateKey(real, shown)) throw mayBeSecret(shown);
    return await this.#input.upload(real);
  }

  async #folder(real: string, shown: string): Promise<Folder> {
    const { files: found, ...folder } = await readFolder(real).catch((error: unknown) => {
      throw error instanceof OrkError ? error : unreadable(shown, error);
    });
    const isPrivate = await this.#privacyTest();
    const files = [];
    for (const path of found) {
      if (!isPrivate(await Deno.realPath(join(real, path)))) files.push(path);
      else folder.skipped.push({ path, reason: "secret" });
    }
    if (files.length === 0) throw new UsageError(`${quote(shown)} holds no file to send`);
    return { ...folder, files };
  }

  /** Resolved at each use, since a login can make these paths at any time. */
  async #privacyTest(): Promise<(real: string) => boolean> {
    const places = await Promise.all(
      this.#private.map((place) => Deno.realPath(place).catch(() => place)),
    );
    return (real) => places.some((place) => holds(place, real));
  }

  #absolute(path: string): string {
    return resolve(this.folders[0] ?? "", path);
  }

  /** Where `path` really leads, if that is allowed. */
  async #locate(path: string): Promise<string> {
    const isAllowed = (place: string): boolean => this.folders.some((root) => holds(root, place));
    const absolute = this.#absolute(path);
    // The same words whether or not it exists, so that nothing is learnt of what lies outside.
    const outside = new UsageError(`${quote(path)} leads outside the folders named with --root`, {
      hints: [`They are: ${this.folders.join(", ")}`],
    });
    const real = await Deno.realPath(absolute).catch(async (cause: unknown) => {
      throw isAllowed(await nearestExisting(absolute)) ? unreadable(path, cause) : outside;
    });
    if (!isAllowed(real)) throw outside;
    const isOpenIn = (root: string): boolean =>
      holds(root, real) &&
      !relative(root, real).split(sep).some((name) => isSecretName(name) || /^\.git$/i.test(name));
    if (!this.folders.some(isOpenIn) || (await this.#privacyTest())(real)) throw mayBeSecret(path);
    return real;
  }
}

function mayBeSecret(path: string): UsageError {
  return new UsageError(`${quote(path)} may hold secrets, so it is not sent`);
}

function leftOut(path: string, { skipped }: Folder): string {
  const names = skipped.map(({ path, reason }) => `${quote(path)} (${reason})`).join(", ");
  return shorten(`${countOf(skipped.length, "path")} of ${quote(path)} not sent: ${names}`, 500);
}

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

async function nearestExisting(path: string): Promise<string> {
  const parent = dirname(path);
  return await Deno.realPath(path).catch(() => parent === path ? path : nearestExisting(parent));
}
