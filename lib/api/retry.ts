import type { Clock } from "../system/clock.ts";
import { HttpError, NetworkError } from "./errors.ts";

const RETRIED_STATUSES = [429, 502, 503, 504, 529];
const MAX_RETRIES = 3;
const FIRST_DELAY_MS = 250;
/** All the pauses of one call together. A longer `Retry-After` is reported instead of awaited. */
const WAIT_BUDGET_MS = 10_000;

export interface RetryOptions {
  clock: Clock;
  signal: AbortSignal;
  retryIf?: ((error: unknown) => boolean) | undefined;
  onRetry(error: Error, delayMs: number): void;
}

/** Whether asking again later could work. */
export function isRetryable(error: unknown): error is HttpError | NetworkError {
  if (error instanceof HttpError) return [408, 429].includes(error.status) || error.status >= 500;
  return error instanceof NetworkError && error.fault !== "certificate";
}

/** The part of those that every request repeats at once. After a timeout the first try may still be running. */
function isTransient(error: HttpError | NetworkError): boolean {
  return error instanceof HttpError
    ? RETRIED_STATUSES.includes(error.status)
    : error.fault === "connection";
}

export async function withRetries<T>(
  attempt: () => Promise<T>,
  { clock, signal, retryIf, onRetry }: RetryOptions,
): Promise<T> {
  let waitedMs = 0;
  for (let retries = 0;; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (retries === MAX_RETRIES || !isRetryable(error) || !(retryIf ?? isTransient)(error)) {
        throw error;
      }
      const backoffMs = FIRST_DELAY_MS * 2 ** retries * (0.5 + Math.random() / 2);
      const delayMs = backoffMs + (error instanceof HttpError ? error.retryAfterMs ?? 0 : 0);
      waitedMs += delayMs;
      if (waitedMs > WAIT_BUDGET_MS) throw error;
      onRetry(error, delayMs);
      await clock.sleep(delayMs, signal);
    }
  }
}
