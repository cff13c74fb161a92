// The local files that a model may hand to an agent: those in the folders named with `--root`.
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { OrkError, quote, unreadable, UsageError } from "../base/errors.ts";
import { sha256Hex } from "../base/crypto.ts";
import { explainSecrets } from "../base/withheld.ts";
import type { Context } from "../system/context.ts";
import { describeSkipped, type Folder, readFolder } from "../system/folder_listing.ts";
import { relativePath } from "../system/ignore_walk.ts";
import { SecretRule } from "../system/secret_rule.ts";
import {
  fileMount,
  type Mount,
  type PlacedFolder,
  type Recipient,
  type Runs,
  UPLOADS_DIRECTORY,
} from "../runs/mod.ts";
import { isDirectory } from "../system/directories.ts";
import type { Input } from "../system/input.ts";
import { sha256OfFile } from "../system/user_files.ts";

export class Roots {
  /** With their links resolved. A relative path starts from the first. */
  readonly folders: readonly string[];
  readonly #input: Input;
  readonly #context: Context;

  private constructor(input: Input, folders: readonly string[], context: Context) {
    this.#input = input;
    this.folders = folders;
    this.#context = context;
  }

  static async open(
    input: Input,
    { given, context }: { given: readonly string[]; context: Context },
  ): Promise<Roots> {
    const folders = await Promise.all(given.map(async (path) => {
      const absolute = await input.resolve(path);
      if (path.trim() === "" || !await isDirectory(absolute)) {
        throw new UsageError(`--root ${quote(path)} is not a folder`);
      }
      return await Deno.realPath(absolute);
    }));
    return new Roots(input, folders, context);
  }

  /** Checks each path, and sends nothing. */
  async mounts(
    paths: readonly string[],
  ): Promise<
    { mountsFor(runs: Runs, recipient: Recipient): Promise<Mount[]>; warnings: string[] }
  > {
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
        folders.push({ ...await this.#folder(real, path, warnings), mountPath });
      } else {mounts.push(
          fileMount(mountPath, { filename, content: await this.#input.upload(real) }),
        );}
    }
    const wanted = { input: this.#input, mounts, folders };
    return { mountsFor: (runs, recipient) => runs.withFolders({ ...wanted, recipient }), warnings };
  }

  list(folder: string): Promise<Folder> {
    return this.#folder(folder, folder, []);
  }

  async #folder(real: string, shown: string, warnings: string[]): Promise<Folder> {
    const warn = (message: string): void => void warnings.push(message);
    const folder = await readFolder(real, { input: this.#input, context: this.#context, warn })
      .catch((error: unknown) => {
        throw error instanceof OrkError ? error : unreadable(shown, error);
      });
    if (folder.files.length === 0) throw new UsageError(`${quote(shown)} holds no file to send`);
    warnings.push(...describeSkipped(shown, folder));
    return folder;
  }

  /** Changes when any file that these paths would send does. */
  async fingerprint(paths: readonly string[]): Promise<string> {
    const hashes: [string, string][] = [];
    for (const path of paths) {
      const real = await this.#locate(path);
      const files = await isDirectory(real)
        ? (await this.#folder(real, path, [])).files.map((file) => resolve(real, file))
        : [real];
      for (const file of files) {
        const hash = await sha256OfFile(file).catch((cause: unknown) => {
          throw unreadable(path, cause);
        });
        hashes.push([relative(real, file), hash]);
      }
    }
    return await sha256Hex(JSON.stringify(hashes));
  }

  /** A model chose the path, so naming a file does not exempt it as `--file` would. */
  async #refuseSecret(real: string, shown: string): Promise<void> {
    const { isFile, isDirectory } = await Deno.stat(real);
    // Opening a named pipe would wait for ever.
    if (!isFile && !isDirectory) throw new UsageError(`${quote(shown)} is not a plain file`);
    let why: string | undefined;
    for (const root of this.folders.filter((root) => holds(root, real))) {
      const rule = await SecretRule.forFolder(this.#input, root);
      const path = relativePath(root, real);
      if (/(^|\/)\.git(\/|$)/i.test(path)) why = "Git's own file";
      else why = isFile ? rule.checkFile(path) : rule.checkPath(`${path}/`);
      if (!why) return;
    }
    throw new UsageError(`not sent, as it ${explainSecrets([{ path: shown, detail: why }])}`, {
      hints: ["That is for the user to decide."],
    });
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
    await this.#refuseSecret(real, path);
    return real;
  }
}

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

async function nearestExisting(path: string): Promise<string> {
  const parent = dirname(path);
  return await Deno.realPath(path).catch(() => parent === path ? path : nearestExisting(parent));
}
