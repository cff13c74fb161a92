// Sends each message once, although a client that got no reply may repeat its call, even to a
// server that has restarted since.
import { sha256Hex } from "../base/crypto.ts";
import { isNotFound } from "../base/errors.ts";
import { asNumber, asObject, asString, type Json } from "../base/json.ts";
import {
  IDEMPOTENCY_WINDOW_MS,
  isOver,
  type Run,
  type Runs,
  type TurnSettings,
  UnconfirmedError,
} from "../runs/mod.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import { Queues } from "./queues.ts";
import type { Supervisor } from "./supervisor.ts";

/** How long the same arguments count as a repeat when they have no request id. */
const REPEAT_WINDOW_MS = 15 * 60_000;

export interface Delivery {
  /** What makes two calls the same: their arguments, their files, and the server's denials. */
  identity(): Promise<unknown>;
  hasRequestId: boolean;
  /** Calls that share a lane take turns in the order that they came. */
  lane: string;
  /** The run that gets the message, unless a new one does. */
  runId?: string;
  send(attempt: Attempt): Promise<Receipt>;
}

export interface Attempt {
  /** Stands for the identity. */
  key: string;
  /** The marker of an earlier attempt, whose message may have arrived. */
  earlier: string | undefined;
  /** Set if a message since this time may be an earlier attempt of which there is no record. */
  unrecordedSince: number | undefined;
  /** Call it before sending, with whatever a later attempt needs to find this one's message. */
  begin(marker: string): Promise<void>;
}

export interface Receipt {
  runId: string;
  /** Unset if an earlier attempt's message was found, and no handle was taken. */
  run?: Run;
  repeated: boolean;
}

/** It has `marker` while it is unknown whether the message arrived, and `runId` after that. */
type Sent = { expiresAt: number; marker?: string | undefined; runId?: string | undefined };

const SENT: RecordKind<Sent> = {
  name: "mcp-deliveries",
  keepDays: 2,
  read(value): Sent {
    const { expiresAt, marker, runId } = asObject(value);
    return {
      expiresAt: asNumber(expiresAt) ?? 0,
      marker: asString(marker),
      runId: asString(runId),
    };
  },
};

/** The runs whose latest turn a client has started, and has not seen end. The value is its call. */
const AWAITED: RecordKind<string> = { name: "mcp-awaited-runs", keepDays: 1, read: asString };

export class Deliveries {
  readonly #supervisor: Supervisor;
  readonly #state: StateStore;
  readonly #rules: TurnSettings;
  /** Copies of this server's records, for a machine that can keep none. */
  readonly #sent = new Map<string, Sent>();
  /** `undefined` once the client has seen the run end. */
  readonly #awaited = new Map<string, string | undefined>();
  readonly #queues = new Queues();

  constructor(
    supervisor: Supervisor,
    { state, rules }: { state: StateStore; rules: TurnSettings },
  ) {
    this.#supervisor = supervisor;
    this.#state = state;
    this.#rules = rules;
  }

  deliver(runs: Runs, delivery: Delivery): Promise<Receipt> {
    // Hashes finish in any order, so a call takes its place in the queue first.
    return this.#queues.run(delivery.lane, async () => {
      const key = await sha256Hex(JSON.stringify(await delivery.identity()));
      const name = `${runs.api.baseUrl} ${key}`;
      const lock = { kind: SENT, key: name, signal: runs.signal };
      return await this.#state.withLock(lock, () => this.#once(runs, delivery, { key, name }));
    });
  }

  /** The client has seen how this run ended, so from now on the same arguments mean new work. */
  async settle(runId: string): Promise<void> {
    this.#awaited.set(runId, undefined);
    await this.#state.delete(AWAITED, runId);
  }

  async #once(
    runs: Runs,
    { hasRequestId, runId: target, send }: Delivery,
    { key, name }: { key: string; name: string },
  ): Promise<Receipt> {
    const now = runs.clock.now();
    const { runId, marker } = await this.#recall(runs, name) ?? {};
    const isRetry = runId && (hasRequestId || await this.#awaitedCall(runId) === name);
    if (isRetry && await this.#rejoin(runs, runId)) return { runId, repeated: true };

    const windowMs = hasRequestId ? IDEMPOTENCY_WINDOW_MS : REPEAT_WINDOW_MS;
    const remember = async (sent: Omit<Sent, "expiresAt">): Promise<void> => {
      const record = { ...sent, expiresAt: now + windowMs };
      this.#sent.set(name, record);
      await this.#state.set(SENT, name, record);
    };
    const knowsRun = [...this.#sent.values()].some(({ runId }) => runId === target) ||
      (!hasRequestId && this.#awaited.has(target ?? ""));
    const hasNoRecords = target !== undefined && !knowsRun &&
      !await this.#state.pathFor(SENT, name);
    const receipt = await send({
      key,
      earlier: marker,
      unrecordedSince: hasNoRecords ? runs.api.serverTime() - windowMs : undefined,
      begin: (marker) => remember({ marker }),
    }).catch((error: unknown) => {
      if (!(error instanceof UnconfirmedError)) throw error;
      throw error.addHints(
        `Run ${error.run.id} may have the message. Repeat this call unchanged: it is sent only if it has not.`,
      );
    });
    this.#awaited.set(receipt.runId, name);
    await this.#state.set(AWAITED, receipt.runId, name);
    await remember({ runId: receipt.runId });
    if (receipt.run) this.#supervisor.follow(runs, receipt.run);
    else await this.#rejoin(runs, receipt.runId);
    return receipt;
  }

  /** A record outlasts its window while its run is under way, since long work costs most. */
  async #recall(runs: Runs, name: string): Promise<Sent | undefined> {
    const now = runs.clock.now();
    const sent = this.#sent.get(name) ?? await this.#state.get(SENT, name);
    for (const [other, { expiresAt }] of this.#sent) {
      if (expiresAt + IDEMPOTENCY_WINDOW_MS < now) this.#sent.delete(other);
    }
    if (!sent || sent.expiresAt >= now) return sent;
    if (!sent.runId) return undefined;
    const hasEnded = await runs.info(sent.runId).then(isOver, (error: unknown) => {
      if (isNotFound(error)) return true;
      throw error;
    });
    return hasEnded ? undefined : sent;
  }

  async #awaitedCall(runId: string): Promise<Json | undefined> {
    return this.#awaited.has(runId)
      ? this.#awaited.get(runId)
      : await this.#state.get(AWAITED, runId);
  }

  /** Applies the rules to a turn that an earlier server began. Gives whether the run exists. */
  #rejoin(runs: Runs, runId: string): Promise<boolean> {
    return this.#supervisor.takeOver(runs, runId, this.#rules).then(
      () => true,
      (error: unknown) => !isNotFound(error),
    );
  }
}
