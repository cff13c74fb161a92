// Running a run's calls with this machine's handlers, each at most once.
import pLimit from "p-limit";
import { quote } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { fetchSession, type RunSession } from "../log/session.ts";
import { loggedAnswers, sendAnswers } from "./answer.ts";
import type { Answer, Hold, ToolCall } from "./calls.ts";
import { canClaimCalls, Claims } from "./claims.ts";
import {
  type ClaimSignals,
  type Handler,
  handlerFor,
  type Handlers,
  inputFailure,
  MAYBE_DONE,
  runHandler,
} from "./handlers.ts";
import { claimCall, type RemoteClaim } from "./remote_claims.ts";
import { denialsOf, mustRefuse } from "./rules.ts";

export interface Attempt extends ClaimSignals {
  /** Whether a rule or a person has approved the call. */
  approved: boolean;
  /** Whether a person wants it run although it may have run before. */
  rerun: boolean;
  /** Whether this process sent the message whose turn made the call. */
  isOwnTurn: boolean;
}

/** `answered`: somebody else was first. `refused`: the run's denials cover the tool. */
export type Outcome = "sent" | "answered" | "refused" | Hold;

const CONCURRENT_CALLS = 8;

/**
 * Once a handler has started, only a second signal or the call's withdrawal stops it. The first
 * signal, a timeout or a lost connection stops the following, but the handler finishes, and its
 * result is stored and then sent.
 *
 * So a worker needs nothing more for SIGTERM than to await each `run.result()` or `run.events()`:
 * they reject with the signal's reason only after the calls under way are answered, and start no
 * others. The process and its MCP servers stay up until then (`Interrupts.protect`).
 */
export class LocalCalls {
  readonly #context: RunContext;
  readonly #handlers: Handlers;
  readonly #runId: string;
  readonly #claims: Claims;
  readonly #inTurn = pLimit(CONCURRENT_CALLS);

  constructor(context: RunContext, handlers: Handlers, session: RunSession) {
    this.#context = context;
    this.#handlers = handlers;
    this.#runId = session.id;
    this.#claims = new Claims(handlers.state, session);
  }

  /** The call must have a handler. After a rejection it is safe to try again. */
  attempt(call: ToolCall, attempt: Attempt): Promise<Outcome> {
    return this.#inTurn(() =>
      this.#claims.withLock(call.id, attempt.signal, () => this.#attemptLocked(call, attempt))
    );
  }

  async #attemptLocked(call: ToolCall, attempt: Attempt): Promise<Outcome> {
    const { signal, withdrawn } = attempt;
    const reader = { ...this.#context, signal };
    const handler = handlerFor(this.#handlers, call)!;
    const progress = await this.#claims.progressOf(call.id);
    if (progress === "answered") return progress;
    const isAllowed = handler.server === undefined || attempt.approved;
    const claim = isAllowed && !progress && !attempt.rerun
      ? await this.#claimRemotely(call, attempt)
      : undefined;
    // The engine forgets a claim after a day, and the call may wait for longer.
    if (claim === "abandoned") await this.#claims.announce(call.id);
    const mayHaveRun = progress === "started" || claim === "abandoned";
    const [session, logged] = await Promise.all([
      // Read last of all, since another command may have stored a denial while this one waited.
      fetchSession(reader, this.#runId),
      // After a reconnect the pause can arrive well before the answer that someone else gave it.
      loggedAnswers(reader, this.#runId),
    ]);
    if (claim === "answered" || logged.has(call.id)) {
      if (progress) await this.#claims.record(call.id, "answered");
      return "answered";
    }
    const send = (answer: Answer): Promise<"sent"> =>
      this.#send(reader, call, { answer, withdrawn });
    if (typeof progress === "object") return await send(progress);
    if (mustRefuse(denialsOf(session), call, { hasHandler: true })) {
      const reason = mayHaveRun
        ? `The tool was denied after it had begun. ${MAYBE_DONE}`
        : undefined;
      return await send({ decision: "deny", reason }).then(() => "refused");
    }
    const invalid = await inputFailure(call, { handler, session });
    if (invalid) return await send(invalid);
    if (mayHaveRun && !attempt.rerun) return "stopped";
    if (!isAllowed) return "unapproved";
    signal.throwIfAborted();
    return await this.#handlers.interrupts.protect(this.#run(call, { handler, session, attempt }));
  }

  async #claimRemotely(call: ToolCall, attempt: Attempt): Promise<RemoteClaim | undefined> {
    const { claim, state } = this.#handlers;
    if (claim) return await claim(call, attempt);
    // A process that will not run the call must not keep it from one that would.
    if (!attempt.isOwnTurn && !await canClaimCalls(state)) return undefined;
    return await claimCall({ ...this.#context, signal: attempt.signal }, this.#runId, call);
  }

  async #run(
    call: ToolCall,
    { handler, session, attempt }: { handler: Handler; session: RunSession; attempt: Attempt },
  ): Promise<Outcome> {
    const isClaimed = await this.#claims.announce(call.id);
    if (!isClaimed && !attempt.isOwnTurn && !attempt.rerun) return "untracked";
    const { api, clock, warn } = this.#context;
    const { interrupts, timeoutMs } = this.#handlers;
    const signal = AbortSignal.any([interrupts.forced, attempt.withdrawn ?? []].flat());
    const explainWait = (): void => {
      if (signal.aborted) return;
      void warn(`waiting for ${quote(call.name ?? "")} to finish; a second Ctrl-C stops it`);
    };
    attempt.signal.addEventListener("abort", explainWait);
    await this.#claims.record(call.id, "started");
    const result = await runHandler(handler, call, { session, signal, clock, timeoutMs })
      .finally(() => attempt.signal.removeEventListener("abort", explainWait));
    await this.#claims.record(call.id, result);
    try {
      const sender = { ...this.#context, api: api.forCleanUp(), signal };
      return await this.#send(sender, call, { answer: result, withdrawn: attempt.withdrawn });
    } catch (error) {
      if (attempt.signal.aborted) {
        await warn(
          `the result of the call ${call.id} is not sent; \`ork runs tail\` with the same tools sends it`,
        );
      }
      throw error;
    }
  }

  async #send(
    context: RunContext,
    call: ToolCall,
    reply: { answer: Answer } & Pick<Attempt, "withdrawn">,
  ): Promise<"sent"> {
    await sendAnswers(context, this.#runId, { calls: [call], ...reply });
    await this.#claims.record(call.id, "answered");
    return "sent";
  }
}
