// Noticing a worker on another machine, so that one of the two stops.
//
// A lost claim proves no rival: its holder may be dead, shutting down, or a person's `ork run`. So a
// worker that stays marks each call that it has answered, and one that lost a call looks for the mark.
import { OrkError, quote } from "../../base/errors.ts";
import { cached, type RunContext } from "../context.ts";
import type { RunSession } from "../log/session.ts";
import type { ToolCall } from "../tools/calls.ts";
import type { ClaimSignals } from "../tools/handlers.ts";
import { claimCall, type RemoteClaim, takeExclusively, takeKey } from "../tools/remote_claims.ts";
import { asFailure } from "./board.ts";

/** A worker that came second waits this long before its first calls, so that a live rival wins them. */
const GIVE_WAY_MS = 2000;
const CALLS_ON_TRIAL = 3;
/** How long after its answer a rival's mark is there. */
const MARK_LAG_MS = 1500;
/** At most one worker of an agent stops in each such period. */
const STOP_PERIOD_MS = 60_000;

export class Rivals {
  readonly #context: RunContext;
  readonly #stop: (reason: OrkError) => void;
  #callsWon = 0;

  /** `stop` is called when this worker is the one to go. */
  constructor(context: RunContext, stop: (reason: OrkError) => void) {
    this.#context = context;
    this.#stop = stop;
  }

  async claim(session: RunSession, call: ToolCall, signals: ClaimSignals): Promise<RemoteClaim> {
    const { signal, withdrawn } = signals;
    let claim: RemoteClaim | undefined;
    try {
      const key = `first worker of ${session.agent.id}`;
      const wasFirst = await cached(this.#context, key, () => this.#wasFirst(session));
      if (!wasFirst && this.#callsWon < CALLS_ON_TRIAL) {
        await this.#context.clock.sleep(GIVE_WAY_MS, signal);
      }
      claim = await claimCall({ ...this.#context, signal }, session.id, call);
      if (claim === "own") this.#callsWon++;
      return claim;
    } finally {
      if (claim === "answered" || withdrawn?.aborted) await this.#lookForMark(session, call);
    }
  }

  /** Marks a call that this worker has answered. It sends nothing once the worker is stopping. */
  async mark(session: RunSession, call: ToolCall): Promise<void> {
    // Without the mark, a rival notices at a later call.
    await this.#takeMark(session, call).catch(() => {});
  }

  async #lookForMark(session: RunSession, call: ToolCall): Promise<void> {
    const { api, clock, signal, warn } = this.#context;
    await clock.sleep(MARK_LAG_MS, signal);
    // The run may have been archived since.
    if (await this.#takeMark(session, call).catch(asFailure) !== false) return;
    const agent = quote(session.agent.name ?? session.agent.id ?? "");
    const problem = `a worker on another machine also answers the calls of ${agent}`;
    // If the first worker is dead, two that came later could otherwise each leave it to the other.
    const turnToStop = `stop-${session.agent.id}-${Math.floor(api.serverTime() / STOP_PERIOD_MS)}`;
    const stops = !await this.#wasFirst(session) &&
      await takeExclusively(this.#context, session.id, turnToStop);
    if (!stops) return await warn(problem);
    this.#stop(
      new OrkError(problem, {
        hints: ["Run one worker for each agent. To move it here, stop the other one first."],
      }),
    );
  }

  #takeMark({ id }: RunSession, call: ToolCall): Promise<boolean> {
    return takeKey(this.#context, id, `${id}-${call.id}-worker`);
  }

  #wasFirst({ id, agent }: RunSession): Promise<boolean> {
    return takeKey(this.#context, id, `first-${agent.id}`);
  }
}
