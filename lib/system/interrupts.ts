import { InterruptedError, SilentExit } from "../base/errors.ts";

/** Ctrl-C, SIGTERM and SIGHUP as an `AbortSignal`, whose reason is the error to end with. */
export class Interrupts {
  readonly #first = new AbortController();
  readonly #second = new AbortController();
  readonly #protected = new Set<Promise<unknown>>();
  #interceptor: (() => void) | undefined;

  get signal(): AbortSignal {
    return this.#first.signal;
  }

  /** Aborts at the second signal, which stops protected work too. */
  get forced(): AbortSignal {
    return this.#second.signal;
  }

  get hasProtectedWork(): boolean {
    return this.#protected.size > 0;
  }

  interrupt(): void {
    if (this.#interceptor && !this.signal.aborted) this.#interceptor();
    else this.#abort(new InterruptedError());
  }

  terminate(): void {
    this.#abort(new SilentExit("terminated"));
  }

  /** The terminal has closed. */
  hangUp(): void {
    this.#abort(new SilentExit("hangup"));
  }

  /** Gives Ctrl-C to `handler` instead of ending the command, until the result is called. */
  intercept(handler: () => void): () => void {
    const previous = this.#interceptor;
    this.#interceptor = handler;
    return () => this.#interceptor = previous;
  }

  /** Keeps the process alive until `work` settles, even after a signal. `work` must obey `forced`. */
  protect<T>(work: Promise<T>): Promise<T> {
    this.#protected.add(work);
    return work.finally(() => this.#protected.delete(work));
  }

  /** Resolves once no protected work is left. */
  async drained(): Promise<void> {
    while (this.hasProtectedWork) await Promise.allSettled(this.#protected);
  }

  #abort(reason: SilentExit): void {
    (this.signal.aborted ? this.#second : this.#first).abort(reason);
  }
}
