import { abortable } from "./clock.ts";
import { reasonOf, unreadable, UsageError } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, parseJson } from "../base/json.ts";
import { describeLimit, MAX_INPUT_BYTES, readLimited } from "../base/limits.ts";
import type { DocumentOptions } from "../base/documents.ts";
import type { YamlDocument } from "../base/yaml.ts";
import { exactly, readChunks, sizeOf } from "./chunks.ts";
import type { Context } from "./context.ts";
import { resolvePath } from "./paths.ts";

const STDIN = "-";

/** Bytes to upload. `open` is called once per attempt. */
export interface Upload {
  /** Unknown for a pipe, which can also be read only once. */
  size: number | undefined;
  /**
   * Yields exactly `size` bytes, or throws. Given `buffer`, it may read every chunk into that, so
   * a chunk is then valid only until the next is asked for.
   */
  open(buffer?: Uint8Array): AsyncIterable<Uint8Array>;
}

export interface TextOptions {
  /** Keep line ends as they are. By default they become LF. */
  exact?: boolean;
  /** Called with a warning if bytes that are not UTF-8 were replaced. Without it they are refused. */
  onInvalidBytes?(warning: string): void | Promise<void>;
}

/** What must never be sent with a folder, whatever it looks like. */
export interface OwnSecrets {
  /** Absolute paths of files and folders. */
  paths: readonly string[];
  /** Credentials. */
  values: readonly string[];
}

/** How messages refer to a path that the user gave. */
export function sourceName(path: string): string {
  return path === STDIN ? "stdin" : path;
}

/** Reads what the user points at. `-` is stdin. Every fault is a `UsageError` naming the file. */
export class Input {
  readonly #context: Context;
  readonly ownSecrets: () => Promise<OwnSecrets>;
  #stdinTaken = false;
  /** The absolute path of each file that has been opened. */
  readonly pathsRead = new Set<string>();

  constructor(
    context: Context,
    ownSecrets = (): Promise<OwnSecrets> => Promise.resolve({ paths: [], values: [] }),
  ) {
    this.ownSecrets = ownSecrets;
    this.#context = context;
  }

  /** What relative paths start from. */
  get cwd(): string {
    return this.#context.cwd();
  }

  /** Whether `-` has been named. */
  get stdinIsTaken(): boolean {
    return this.#stdinTaken;
  }

  /** An absolute path. A shell leaves the tilde in `--file=~/a` and `@~/a`, so it is expanded here. */
  async resolve(path: string): Promise<string> {
    const { env, os } = this.#context;
    const home = env(os === "windows" ? "USERPROFILE" : "HOME");
    const fromHome = home && /^~([\\/]|$)/.test(path);
    return await resolvePath(this.cwd, fromHome ? home + path.slice(1) : path);
  }

  /** Checks now that the file can be read, and streams it later. */
  async upload(path: string): Promise<Upload> {
    const { size, chunks } = await this.#source(path);
    return {
      size,
      open: (buffer) => size === undefined ? chunks(buffer) : exactly(size, chunks(buffer), path),
    };
  }

  async #source(path: string): Promise<{ size: number | undefined; chunks: Upload["open"] }> {
    if (path === STDIN) {
      if (this.#stdinTaken) throw new UsageError("stdin (-) is named twice, but can be read once");
      this.#stdinTaken = true;
      return { size: undefined, chunks: () => this.#context.stdin.open() };
    }
    if (path.trim() === "") throw new UsageError("the file name is blank");
    const absolute = await this.resolve(path);
    try {
      const size = await sizeOf(absolute);
      this.pathsRead.add(absolute);
      return { size, chunks: (buffer) => readChunks(absolute, { shown: path, buffer }) };
    } catch (error) {
      throw unreadable(path, error);
    }
  }

  async bytes(path: string): Promise<Uint8Array> {
    const tooLarge = (): Error =>
      new UsageError(`${sourceName(path)} is larger than ${describeLimit(MAX_INPUT_BYTES)}`);
    const { size = 0, chunks } = await this.#source(path);
    if (size > MAX_INPUT_BYTES) throw tooLarge();
    return await abortable(
      readLimited(chunks(), MAX_INPUT_BYTES, tooLarge),
      this.#context.interrupts.signal,
    );
  }

  /** UTF-8 text without its byte order mark. */
  async text(path: string, { exact = false, onInvalidBytes }: TextOptions = {}): Promise<string> {
    const name = sourceName(path);
    const bytes = await this.bytes(path);
    const hints = ["Save it as UTF-8."];
    let text: string;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch (cause) {
      if (!onInvalidBytes || bytes.includes(0)) {
        throw new UsageError(`${name} is not UTF-8 text`, { hints, cause });
      }
      text = new TextDecoder().decode(bytes);
      await onInvalidBytes(`${name} holds bytes that are not UTF-8; each was replaced by U+FFFD`);
    }
    if (text.includes("\0")) {
      throw new UsageError(`${name} holds NUL bytes, so it is not UTF-8 text`, { hints });
    }
    return exact ? text : text.replace(/\r\n?/g, "\n");
  }

  /** `text`, or `undefined` when there is no such file. */
  async textIfPresent(path: string): Promise<string | undefined> {
    try {
      return await this.text(path);
    } catch (error) {
      if (error instanceof UsageError && error.cause instanceof Deno.errors.NotFound) return;
      throw error;
    }
  }

  /** The trimmed text of the file that `flag` names. */
  async secret(flag: string, path: string): Promise<string> {
    if (path !== STDIN) {
      await Deno.stat(await this.resolve(path)).catch((error: unknown) => {
        // The path is not repeated: it may be the secret itself, given here by mistake.
        throw new UsageError(`${flag} names no file: ${reasonOf(error)}`, {
          hints: ["It takes the path of a file that holds the secret, or - for stdin."],
        });
      });
    }
    return (await this.text(path)).trim();
  }

  /** Every document of a YAML or JSON file, with its line numbers. */
  async documents(path: string, { legacy = false } = {}): Promise<YamlDocument[]> {
    const options = { source: sourceName(path), legacy, uniqueKeys: !legacy };
    return await parseDocuments(await this.text(path), options);
  }

  /** The one value in a YAML or JSON file. */
  async value(path: string): Promise<Json> {
    const source = sourceName(path);
    const text = await this.text(path);
    try {
      return parseJson(text);
    } catch {
      // The slower parsers take more forms, and can say on which line a fault is.
    }
    const [first, second] = await parseDocuments(text, { source, uniqueKeys: false });
    if (!first) throw new UsageError(`${source} is empty`);
    if (second) throw new UsageError(`${source}:${second.lineOf([])}: expected one document only`);
    return first.value;
  }

  async object(path: string): Promise<JsonObject> {
    return expectObject(await this.value(path), sourceName(path));
  }

  /** The value of a flag that takes JSON, `@file` or `@-`. Errors never quote it: it may be secret. */
  async jsonFlag(flag: string, given: string): Promise<Json> {
    if (given.startsWith("@")) {
      return await this.value(given.slice(1)).catch((error: unknown) => {
        if (!(error instanceof UsageError)) throw error;
        throw new UsageError(`${flag}: ${error.message}`, error);
      });
    }
    try {
      return parseJson(given);
    } catch {
      return await parseTypedJson(flag, given);
    }
  }

  async objectFlag(flag: string, given: string): Promise<JsonObject> {
    return expectObject(await this.jsonFlag(flag, given), flag);
  }

  /** `objectFlag` for each occurrence of a repeatable flag. */
  async objectsFlag(
    flag: string,
    given: readonly string[] | undefined,
  ): Promise<JsonObject[] | undefined> {
    if (!given) return undefined;
    const objects: JsonObject[] = [];
    for (const item of given) objects.push(await this.objectFlag(flag, item));
    return objects;
  }
}

async function parseDocuments(text: string, options: DocumentOptions): Promise<YamlDocument[]> {
  return await (await import("../base/documents.ts")).parseDocuments(text, options);
}

async function parseTypedJson(flag: string, given: string): Promise<Json> {
  const { JsonFault, parseJsonc } = await import("../base/jsonc.ts");
  try {
    return parseJsonc(given).value;
  } catch (fault) {
    if (!(fault instanceof JsonFault)) throw fault;
    const place = `line ${fault.line}, column ${fault.column}`;
    throw new UsageError(`${flag} is not valid JSON at ${place}: ${fault.message}`, {
      hints: [`Check the shell's quoting, or read the value from a file: ${flag} @FILE`],
    });
  }
}

function expectObject(value: Json, source: string): JsonObject {
  if (isObject(value)) return value;
  throw new UsageError(`${source} must hold an object, such as {"key": "value"}`);
}
