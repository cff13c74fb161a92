// The one rule for which files are withheld as secrets, from a run, a memory store or a skill.
import { join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { unreadable } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";
import { findSecret, isSecretPath } from "../base/secret_patterns.ts";
import { ALLOW_FILE, OWN_CREDENTIAL, OWN_FILE } from "../base/withheld.ts";
import type { Input, OwnSecrets } from "./input.ts";

const CHUNK_BYTES = MIB;
/** Chunks overlap by this much, so that no secret is cut in two. */
const OVERLAP_BYTES = 16 * 1024;
/** Reading more would delay the error for a file that is too large to send. */
const MOST_TEXT_BYTES = 64 * MIB;
const MOST_BINARY_BYTES = 16 * 1024;

let buffer: Uint8Array | undefined;

/**
 * Judges the files of one folder, by their `/`-separated paths within it. Each check returns why the
 * file is withheld, or `undefined`. The folder's allow file exempts all but ork's own secrets.
 */
export class SecretRule {
  readonly #root: string;
  readonly #own: OwnSecrets;
  readonly #allowed: Ignore | undefined;

  private constructor(root: string, own: OwnSecrets, allowed: Ignore | undefined) {
    this.#root = root;
    this.#own = own;
    this.#allowed = allowed;
  }

  /** `folder` is absolute. */
  static async forFolder(input: Input, folder: string): Promise<SecretRule> {
    const real = (path: string): Promise<string> => Deno.realPath(path).catch(() => path);
    const { paths, values } = await input.ownSecrets();
    const patterns = await input.textIfPresent(join(folder, ALLOW_FILE));
    return new SecretRule(
      await real(folder),
      { paths: await Promise.all(paths.map(real)), values },
      patterns ? ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) : undefined,
    );
  }

  /** Reads nothing. A folder's path ends in `/`. */
  checkPath(path: string): string | undefined {
    const absolute = join(this.#root, path) + sep;
    if (this.#own.paths.some((own) => absolute.startsWith(own + sep))) return OWN_FILE;
    return isSecretPath(path) && !this.#isAllowed(path) ? "by its name" : undefined;
  }

  /** For content that is in memory already. */
  checkContent(path: string, content: string | Uint8Array): string | undefined {
    const text = typeof content === "string" ? content : decode(content);
    return this.checkPath(path) ?? this.#checkText(path, text, { isStart: true });
  }

  /** For a regular file. It reads synchronously, which is several times faster for small files. */
  checkFile(path: string): string | undefined {
    try {
      return this.checkPath(path) ?? this.#scanFile(path);
    } catch (error) {
      throw unreadable(path, error);
    }
  }

  #scanFile(path: string): string | undefined {
    const file = Deno.openSync(join(this.#root, path));
    try {
      buffer ??= new Uint8Array(CHUNK_BYTES);
      for (let offset = 0; offset < MOST_TEXT_BYTES; offset += CHUNK_BYTES - OVERLAP_BYTES) {
        if (offset > 0) file.seekSync(offset, Deno.SeekMode.Start);
        const bytes = buffer.subarray(0, file.readSync(buffer) ?? 0);
        const why = this.#checkText(path, decode(bytes), { isStart: offset === 0 });
        if (why || bytes.length < CHUNK_BYTES || isBinary(bytes)) return why;
      }
    } finally {
      file.close();
    }
  }

  #checkText(path: string, text: string, { isStart }: { isStart: boolean }): string | undefined {
    if (this.#own.values.some((value) => text.includes(value))) return OWN_CREDENTIAL;
    const found = findSecret(text, path);
    if (!found || this.#isAllowed(path)) return undefined;
    if (!isStart) return found.kind;
    return `${found.kind} on line ${text.slice(0, found.index).split("\n").length}`;
  }

  #isAllowed(path: string): boolean {
    return this.#allowed?.ignores(path) ?? false;
  }
}

function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, MOST_BINARY_BYTES).includes(0);
}

const decoder = new TextDecoder();

function decode(bytes: Uint8Array): string {
  if (!isBinary(bytes)) return decoder.decode(bytes);
  // Without its NUL bytes, a token in a UTF-16 file reads as it would in UTF-8.
  return decoder.decode(bytes.subarray(0, MOST_BINARY_BYTES)).replaceAll("\0", "");
}
