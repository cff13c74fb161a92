// One producer and any number of readers. The producer runs only while somebody reads, and waits
// for the slowest reader, so memory does not grow with a stream.
import { abortable } from "../../system/clock.ts";

type Item<T> = { value: T } | { error: unknown } | undefined;

interface Reader<T, Options> {
  options: Options;
  next: PromiseWithResolvers<Item<T>>;
  /** Tells the producer that the reader is done with the last value. */
  release(): void;
}

/** One for all, since a new error's stack would keep its whole run in memory. */
export const STOPPED = new DOMException("the following is over", "AbortError");

export class Broadcast<T, Options> {
  readonly #produce: (signal: AbortSignal) => Promise<void>;
  readonly #readers = new Set<Reader<T, Options>>();
  #producer: { stop: AbortController; done: Promise<void> } | undefined;

  constructor(produce: (signal: AbortSignal) => Promise<void>) {
    this.#produce = produce;
  }

  /** Those of the present readers, oldest first. */
  get options(): Options[] {
    return Array.from(this.#readers, ({ options }) => options);
  }

  /** The values from now on. It ends, or throws, as the producer does. */
  async *read(options: Options, signal: AbortSignal): AsyncGenerator<T> {
    while (this.#producer?.stop.signal.aborted) await this.#producer.done;
    signal.throwIfAborted();
    const reader: Reader<T, Options> = {
      options,
      next: Promise.withResolvers(),
      release(): void {},
    };
    this.#readers.add(reader);
    this.#producer ??= this.#start();
    try {
      for (let item; (item = await abortable(reader.next.promise, signal)); reader.release()) {
        if ("error" in item) throw item.error;
        reader.next = Promise.withResolvers();
        yield item.value;
      }
    } finally {
      this.#readers.delete(reader);
      // Stopped before it is released, so that the producer does not act on a value that nobody took.
      const stopped = this.#readers.size === 0 && this.stop();
      reader.release();
      await stopped;
    }
  }

  /** For the producer, one call at a time. Resolves once every reader is done with the value. */
  async send(value: T): Promise<void> {
    await Promise.all(Array.from(this.#readers, (reader) =>
      new Promise<void>((resolve) => {
        reader.release = resolve;
        reader.next.resolve({ value });
      })));
  }

  async stop(): Promise<void> {
    this.#producer?.stop.abort(STOPPED);
    await this.#producer?.done;
  }

  #start(): { stop: AbortController; done: Promise<void> } {
    const stop = new AbortController();
    const end = (item: Item<T>): void => {
      this.#producer = undefined;
      for (const reader of this.#readers) reader.next.resolve(item);
      this.#readers.clear();
    };
    const done = this.#produce(stop.signal).then(
      () => end(undefined),
      (error: unknown) => end(stop.signal.aborted ? undefined : { error }),
    );
    return { stop, done };
  }
}
