// Sending events at most once. The engine's idempotency keys have no lock, and other servers ignore
// them, so after a failure only the log can tell whether the events arrived.
import { hasStatus } from "../../api/errors.ts";
import { sendEvents } from "../../api/events.ts";
import { isRetryable } from "../../api/retry.ts";
import type { Json } from "../../base/json.ts";
import type { RunContext } from "../context.ts";

/** The pause before each look in the log, which lets a request that is still under way finish. */
const PAUSES_MS = [1000, 2000, 4000];
const MOST_TRIES = 3;

/** Gives the reply, or `null` if the reply was lost and `isLogged` found the events. */
export async function sendOnce(
  { api, clock, signal }: RunContext,
  { id, events, isLogged, requestKey }: {
    id: string;
    events: Json[];
    isLogged(): Promise<boolean>;
    requestKey?: string | undefined;
  },
): Promise<Json> {
  const idempotencyKey = requestKey ?? crypto.randomUUID();
  for (let tries = 1;; tries++) {
    try {
      return await sendEvents(api, { session: id, events, idempotencyKey, signal });
    } catch (error) {
      // The client has already repeated a 429, which is a refusal.
      if (!isRetryable(error) || hasStatus(error, 429)) throw error;
      let found: boolean | void = undefined;
      for (const pauseMs of PAUSES_MS) {
        await clock.sleep(pauseMs, signal);
        found = await isLogged().catch(() => signal?.throwIfAborted());
        if (found) return null;
        // After a 503 nothing is still under way.
        if (found === false && hasStatus(error, 503)) break;
      }
      if (found === undefined || tries === MOST_TRIES) throw error;
    }
  }
}
