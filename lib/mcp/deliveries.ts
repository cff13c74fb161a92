// Sends each message once, although a client that got no reply may repeat its call.
import { sha256Hex } from "../base/crypto.ts";
import { IDEMPOTENCY_WINDOW_MS, type Run, type Runs, UnconfirmedError } from "../runs/mod.ts";
import { Queues } from "./queues.ts";
import type { Supervisor } from "./supervisor.ts";

/** How long the same arguments count as a repeat when they have no request id. */
const REPEAT_WINDOW_MS = 15 * 60_000;

export interface Delivery {
  /** What makes two calls the same: their arguments, and the server's denials. */
  identity: unknown;
  hasRequestId: boolean;
  /** Calls that share a lane, or else their identity, take turns in the order that they came. */
  lane?: string;
  /** `key` stands for the identity. */
  send(key: string): Promise<Receipt>;
}

export interface Receipt {
  run: Run;
  repeated: boolean;
}

interface Sent {
  runId: string;
  hasRequestId: boolean;
  expiresAt: number;
  /** Set while it is unknown whether the message arrived. */
  unconfirmed?: Run | undefined;
}

export class Deliveries {
  readonly #supervisor: Supervisor;
  readonly #sent = new Map<string, Sent>();
  readonly #queues = new Queues();

  constructor(supervisor: Supervisor) {
    this.#supervisor = supervisor;
  }

  async deliver(runs: Runs, delivery: Delivery): Promise<{ runId: string; repeated: boolean }> {
    const { hasRequestId } = delivery;
    const request = JSON.stringify(delivery.identity);
    return await this.#queues.run(delivery.lane ?? request, async () => {
      // Hashes finish in any order, so a call takes its place in the queue first.
      const key = await sha256Hex(request);
      const now = runs.clock.now();
      for (const [other, { expiresAt }] of this.#sent) {
        if (expiresAt < now) this.#sent.delete(other);
      }
      const { runId, unconfirmed } = this.#sent.get(key) ?? {};
      if (runId && !unconfirmed) return { runId, repeated: true };

      const expiresAt = now + (hasRequestId ? IDEMPOTENCY_WINDOW_MS : REPEAT_WINDOW_MS);
      try {
        const { run, repeated } = unconfirmed
          ? { run: unconfirmed, repeated: !await unconfirmed.resend() }
          : await delivery.send(key);
        this.#sent.set(key, { runId: run.id, hasRequestId, expiresAt });
        this.#supervisor.follow(runs, run);
        return { runId: run.id, repeated };
      } catch (error) {
        if (!(error instanceof UnconfirmedError)) throw error;
        const { run } = error;
        this.#sent.set(key, { runId: run.id, hasRequestId, expiresAt, unconfirmed: run });
        throw error.addHints(
          `Run ${run.id} may have the message. Repeat this call unchanged: it is sent only if it has not.`,
        );
      }
    });
  }

  /** The client has seen how this run ended, so from now on the same arguments mean new work. */
  settle(runId: string): void {
    for (const [key, sent] of this.#sent) {
      if (sent.runId === runId && !sent.hasRequestId && !sent.unconfirmed) this.#sent.delete(key);
    }
  }
}
