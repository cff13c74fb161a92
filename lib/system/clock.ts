export const DAY_MS = 86_400_000;

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** A deliberate pause, such as a backoff. Rejects with the signal's reason. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** A deadline or a tick. Returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void;
}

// setTimeout fires at once when given more than a signed 32-bit delay.
const LONGEST_TIMER_MS = 2 ** 31 - 1;
// The first setTimeout loads Node's timers, which is a tenth of a quick command's time. Until this
// moment a deadline waits on an AbortSignal, so that such a command never needs them.
const timersFrom = Date.now() + 250;

export const systemClock: Clock = {
  now: Date.now,
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const cancel = startTimer(ms, resolve);
    try {
      await abortable(promise, signal);
    } finally {
      cancel();
    }
  },
  after(ms: number, callback: () => void): () => void {
    const waitMs = timersFrom - Date.now();
    if (waitMs <= 0 || waitMs >= ms) return startTimer(ms, callback);
    const wait = AbortSignal.timeout(waitMs);
    let cancel = (): void => void (wait.onabort = null);
    wait.onabort = () => cancel = startTimer(ms - waitMs, callback);
    return () => cancel();
  },
};

function startTimer(ms: number, callback: () => void): () => void {
  const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER_MS));
  return () => clearTimeout(timer);
}

/** Stops waiting for work that cannot itself be cancelled. Rejects with the signal's reason. */
export async function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return await work;
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const onAbort = (): void => reject(signal.reason);
  if (signal.aborted) onAbort();
  signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}

/** The result of `work`, or `undefined` if it takes longer than `ms`. */
export async function within<T>(
  clock: Clock,
  ms: number,
  work: Promise<T>,
): Promise<T | undefined> {
  const { promise: tooLate, resolve } = Promise.withResolvers<undefined>();
  const cancel = clock.after(ms, () => resolve(undefined));
  return await Promise.race([work, tooLate]).finally(cancel);
}

/** A signal that aborts with `reason()` once the deadline has been armed for `ms`. 0 is no limit. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #start: () => () => void;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock, ms: number, reason: () => unknown) {
    this.#start = () => ms > 0 ? clock.after(ms, () => this.#controller.abort(reason())) : () => {};
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Starts the countdown, or starts it over. */
  arm(): this {
    this.disarm();
    this.#cancel = this.#start();
    return this;
  }

  disarm(): void {
    this.#cancel?.();
  }
}
