// The one reader of the terminal. A key goes to the open question, or else to the next message.
import { abortable, type Clock } from "../../system/clock.ts";
import type { TypingListener } from "../../system/context.ts";
import { Draft } from "./draft.ts";
import { type Key, KeyDecoder } from "./keys.ts";
import type { Tty } from "./tty.ts";

const RECHECK_MS = 2;

export class Keyboard {
  /** What was typed that answered no question. */
  typedAhead = new Draft();
  listener: TypingListener | undefined;
  readonly #tty: Tty;
  readonly #clock: Clock;
  readonly #decoder = new KeyDecoder();
  #queue: Key[] = [];
  #holders = 0;
  #asking = false;
  #lastKeptAt = -Infinity;
  #release = (): void => {};
  #cancelFlush = (): void => {};
  #wake = (): void => {};

  constructor(tty: Tty, clock: Clock) {
    this.#tty = tty;
    this.#clock = clock;
  }

  get hasKeys(): boolean {
    return this.#queue.length > 0;
  }

  /** How long ago the last key came that answered no question. */
  get idleMs(): number {
    return this.#clock.now() - this.#lastKeptAt;
  }

  /** Keeps the terminal captured until the result is called. */
  hold(): () => void {
    if (this.#holders++ === 0) this.#capture();
    return () => {
      if (--this.#holders > 0) return;
      this.#cancelFlush();
      this.#decoder.flush();
      this.#release();
      this.typedAhead = new Draft();
    };
  }

  /** Gives the keys to `read` while `ask` runs. */
  async during<T>(ask: () => Promise<T>): Promise<T> {
    const release = this.hold();
    this.#asking = true;
    try {
      return await ask();
    } finally {
      this.#asking = false;
      this.#deliver([]);
      release();
    }
  }

  /** The next key, or `undefined` once the keyboard has been quiet for `quietMs`. */
  async read(signal: AbortSignal, quietMs?: number): Promise<Key | undefined> {
    signal.throwIfAborted();
    while (!this.hasKeys) {
      const { promise, resolve } = Promise.withResolvers<"woken" | "quiet">();
      this.#wake = () => resolve("woken");
      const cancel = quietMs === undefined ? undefined : this.#whenQuiet(quietMs, () => {
        if (this.#decoder.waitMs === undefined) resolve("quiet");
      });
      if (await abortable(promise, signal).finally(cancel) === "quiet") return undefined;
    }
    return this.#queue.shift();
  }

  /** Adds a key to the next message. Enter only starts a line there, and sends nothing. */
  keep(key: Key): void {
    this.#lastKeptAt = this.#clock.now();
    if (key.name !== "enter") this.typedAhead.press(key);
    else if (!this.typedAhead.isEmpty) this.typedAhead.insert("\n");
  }

  suspend(): void {
    this.#release();
    this.#tty.suspend();
    this.#capture();
  }

  async edit(text: string): Promise<string> {
    this.#release();
    try {
      return await this.#tty.edit(text);
    } finally {
      this.#capture();
    }
  }

  #capture(): void {
    this.#release = this.#tty.capture({
      input: (text) => {
        this.#cancelFlush();
        const decoder = this.#decoder;
        const keys = decoder.push(text);
        if (decoder.waitMs !== undefined) {
          this.#cancelFlush = this.#whenQuiet(decoder.waitMs, () => this.#deliver(decoder.flush()));
        }
        this.#deliver(keys);
      },
      resized: () => this.#deliver(this.#asking ? [{ name: "resize", text: "" }] : []),
    });
  }

  #deliver(keys: readonly Key[]): void {
    this.#queue = this.#queue.concat(keys);
    if (this.#asking) return this.#wake();
    for (const key of this.#queue.splice(0)) {
      if (key.name === "ctrl-c" || key.name === "escape") this.listener?.interrupted(key.name);
      else if (key.name !== "ctrl-z") this.keep(key);
      else if (this.listener) this.listener.suspending(() => this.suspend());
      else this.suspend();
    }
    this.listener?.typed(this.typedAhead.shown);
  }

  /**
   * On a busy machine a timer can fire while input is waiting to be read. The short timers after
   * it give that input its turn.
   */
  #whenQuiet(ms: number, callback: () => void): () => void {
    let cancel: () => void;
    const wait = (delay: number, rechecks: number): void => {
      cancel = this.#clock.after(delay, () => {
        if (rechecks > 0) wait(RECHECK_MS, rechecks - 1);
        else callback();
      });
    };
    wait(ms, 2);
    return () => cancel();
  }
}
