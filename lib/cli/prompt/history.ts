// The messages of earlier chats, in a file that only the user can read.
import { dirname, join } from "node:path";
import { OrkError, quote } from "../../base/errors.ts";
import { isObject, type Json, parseJson } from "../../base/json.ts";
import { configPath } from "../../config/location.ts";
import type { Context } from "../../system/context.ts";
import { makePrivateDirectory } from "../../system/directories.ts";
import { writeFileAtomically } from "../../system/files.ts";
import { Input } from "../../system/input.ts";
import { withLock } from "../../system/lock.ts";

const VERSION = 1;
const MOST_MESSAGES = 500;
/** With the limit above, this keeps the file small enough to read at every start. */
const LONGEST_MESSAGE = 4000;

function withNewest(message: string, messages: readonly string[]): string[] {
  return [message, ...messages.filter((other) => other !== message)].slice(0, MOST_MESSAGES);
}

/** Beside the config file, or nowhere for a user with no home. */
export function historyPath(context: Context): string | undefined {
  const config = configPath(context);
  return config && join(dirname(config), "history.json");
}

export class History {
  /** Newest first. */
  messages: readonly string[] = [];
  readonly #context: Context;
  readonly #warn: (text: string) => Promise<void>;
  /** Unset while the history is only in memory. */
  #path: string | undefined;

  private constructor(context: Context, warn: (text: string) => Promise<void>) {
    this.#context = context;
    this.#warn = warn;
    this.#path = context.env("ORCA_NO_HISTORY") ? undefined : historyPath(context);
  }

  /** A file that cannot be used is warned of once and left as it is. It never stops a chat. */
  static async open(context: Context, warn: (text: string) => Promise<void>): Promise<History> {
    const history = new History(context, warn);
    await history.#withFile(async (path) => {
      history.messages = await history.#read(path);
    });
    return history;
  }

  /** As in a shell, a message that starts with a space is not saved. Nor is one with a token. */
  async add(message: string): Promise<void> {
    this.messages = withNewest(message, this.messages);
    if (message.startsWith(" ") || message.length > LONGEST_MESSAGE) return;
    const { indexOfToken } = await import("../../base/secret_patterns.ts");
    if (indexOfToken(message) !== -1) return;
    const { clock, interrupts: { signal } } = this.#context;
    await this.#withFile(async (path) => {
      await makePrivateDirectory(dirname(path));
      await withLock(`${path}.lock`, { clock, signal }, async () => {
        // Another chat may have added to it meanwhile.
        const saved = { version: VERSION, messages: withNewest(message, await this.#read(path)) };
        await writeFileAtomically(path, `${JSON.stringify(saved, null, 2)}\n`, { mode: 0o600 });
      });
    });
  }

  async #read(path: string): Promise<string[]> {
    const text = await new Input(this.#context).textIfPresent(path);
    if (!text?.trim()) return [];
    let saved: Json;
    try {
      saved = parseJson(text);
    } catch (cause) {
      // The parser's own message quotes the text, which is private.
      throw new OrkError(`${quote(path)} is not valid JSON`, { cause });
    }
    const { version, messages } = isObject(saved) ? saved : {};
    if (version !== VERSION || !Array.isArray(messages)) {
      throw new OrkError(`${quote(path)} is not a history of version ${VERSION}`);
    }
    return messages.filter((message) => typeof message === "string");
  }

  async #withFile(use: (path: string) => Promise<void>): Promise<void> {
    try {
      if (this.#path) await use(this.#path);
    } catch (error) {
      if (!(error instanceof OrkError) || this.#context.interrupts.signal.aborted) throw error;
      this.#path = undefined;
      await this.#warn(`this chat's history is not saved: ${error.message}`);
    }
  }
}
