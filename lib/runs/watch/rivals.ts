// Noticing a worker on another machine, before both run a call.
//
// The engine cannot claim a call, and a mark in a run's metadata could erase a denial that is being
// stored, since updates are merged without a lock. But for a day it remembers which body came with
// an idempotency key, and refuses any other. So a worker sends an update that changes nothing, with
// its own name in the body and the call in the key.
import { itemPath, SESSIONS } from "../../api/collections.ts";
import { hasStatus } from "../../api/errors.ts";
import { OrkError, quote } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import type { RecordKind } from "../../system/state.ts";
import { cached, type RunContext } from "../context.ts";
import type { RunSession } from "../log/session.ts";
import { loggedAnswers } from "../tools/answer.ts";
import type { ToolCall } from "../tools/calls.ts";
import type { ClaimSignals } from "../tools/handlers.ts";

/** Workers that share a state folder share their claims on calls, so they have one name. */
const NAMES: RecordKind<string> = { name: "worker-name", keepDays: 365, read: asString };

/** A worker that came second waits this long before its first calls, so that a live rival wins them. */
const GIVE_WAY_MS = 2000;
const CALLS_ON_TRIAL = 3;
/** How long a rival has to answer a call that it took. */
const RIVAL_PATIENCE_MS = 180_000;

export class Rivals {
  readonly #context: RunContext;
  readonly #name: string;
  readonly #stop: (reason: OrkError) => void;
  #callsWon = 0;

  private constructor(context: RunContext, name: string, stop: (reason: OrkError) => void) {
    this.#context = context;
    this.#name = name;
    this.#stop = stop;
  }

  /** `stop` is called when a worker that was there first proves to be alive. */
  static async start(context: RunContext, stop: (reason: OrkError) => void): Promise<Rivals> {
    const { state, signal } = context;
    const name = await state.withLock({ kind: NAMES, key: "own", signal }, async () => {
      const name = await state.get(NAMES, "own") ?? crypto.randomUUID();
      await state.set(NAMES, "own", name);
      return name;
    });
    return new Rivals(context, name, stop);
  }

  /** Gives false for a call that another machine took and has not answered. */
  async claim(session: RunSession, call: ToolCall, signals: ClaimSignals): Promise<boolean> {
    const { signal, withdrawn } = signals;
    const { clock } = this.#context;
    const take = (): Promise<boolean> => this.#take(session, `${session.id}-${call.id}`);
    try {
      const key = `first worker of ${session.agent.id}`;
      const wasFirst = await cached(this.#context, key, () => this.#wasFirst(session));
      if (!wasFirst && this.#callsWon < CALLS_ON_TRIAL) await clock.sleep(GIVE_WAY_MS, signal);
      // Keys have no lock. Of two requests that overlap both succeed, and the later one is kept.
      const isOwn = await take() && await take();
      if (isOwn) this.#callsWon++;
      else await clock.sleep(RIVAL_PATIENCE_MS, signal);
      return isOwn;
    } finally {
      // A call is also withdrawn when a person answers it, or its run is cancelled.
      const wentToRival = withdrawn?.aborted && !await take() &&
        (await loggedAnswers(this.#context, session.id)).has(call.id);
      if (wentToRival) await this.#met(session);
    }
  }

  async #met(session: RunSession): Promise<void> {
    const agent = quote(session.agent.name ?? session.agent.id ?? "");
    const problem = `a worker on another machine also answers the calls of ${agent}`;
    if (await this.#wasFirst(session)) return await this.#context.warn(problem);
    this.#stop(
      new OrkError(`${problem}, and was there first`, {
        hints: ["Run one worker for each agent. To move it here, stop the other one first."],
      }),
    );
  }

  #wasFirst(session: RunSession): Promise<boolean> {
    return this.#take(session, session.agent.id ?? "");
  }

  /** A key's scope is the route, so any session of the workspace reaches the same one. */
  async #take({ id }: RunSession, subject: string): Promise<boolean> {
    const { api, signal } = this.#context;
    try {
      await api.json({
        method: "POST",
        path: itemPath(SESSIONS, id),
        json: { metadata: { [`ork_${this.#name}`]: null } },
        headers: { "idempotency-key": `ork-worker-${encodeURIComponent(subject)}` },
        action: `look for another worker of run ${id}`,
        signal,
      });
      return true;
    } catch (error) {
      if (hasStatus(error, 409) && /idempotency/i.test(error.reason)) return false;
      throw error;
    }
  }
}
