// What picks up a client's events and runs the turns, one after another.
import { denials, runnerAccepts, verdictsOn } from "./enforcement.ts";
import { failure, givingUp, idle } from "./harness_events.ts";
import type { Row } from "./http.ts";
import type { Entry, SessionLog } from "./log.ts";
import { NO_USAGE } from "./models.ts";
import { defineOutcome } from "./outcomes.ts";
import { playOnRunner, playOnStandardPath } from "./play.ts";
import { Sandbox } from "./sandbox.ts";
import { Turn, type TurnState } from "./turn.ts";
import type { Workspace } from "./workspace.ts";

const harnesses = new WeakMap<SessionLog, Harness>();

/** Logs a client's events and has them acted on. A closed session logs them and does nothing. */
export function deliver(log: SessionLog, events: Row[]): Row[] {
  const entries = events.map((event) => log.append(event, "client"));
  if (!harnesses.has(log)) harnesses.set(log, new Harness(log));
  for (const [index, entry] of entries.entries()) {
    const next = entries[index + 1];
    const system = next?.event.type === "system.message" ? next : undefined;
    if (!isClosed(log)) harnesses.get(log)!.receive({ entry, system, deferred: false });
  }
  return entries.map(({ event }) => event);
}

export function restartHarness({ logs }: Workspace) {
  for (const log of logs.values()) harnesses.get(log)?.restart();
}

const isClosed = ({ session }: SessionLog) =>
  session.archived_at || session.status === "terminated";

const textsOf = ({ content = [] }: Row): string[] => content.flatMap(({ text }) => text || []);

const AWAITED = {
  "user.tool_confirmation": "tool confirmation",
  "user.custom_tool_result": "custom tool use",
  "user.tool_result": "agent tool use",
};

interface Delivery {
  entry: Entry;
  /** The `system.message` that came with it. */
  system: Entry | undefined;
  /** It had to wait behind a pause, so it runs in the sandbox as that is. */
  deferred: boolean;
}

class Harness {
  #waiting: Delivery[] = [];
  #draining = false;
  /** After a restart, messages that waited behind a pause run only once another arrives. */
  #stalled = false;
  #turn: TurnState | undefined;
  #interrupted = false;
  #sandbox: Sandbox | undefined;
  #lastUsedAt = 0;
  readonly #systemMessages: string[] = [];

  constructor(readonly log: SessionLog) {}

  receive(delivery: Delivery) {
    const { type } = delivery.entry.event;
    if (type === "user.interrupt") this.#interrupt(delivery);
    else if (type in AWAITED) this.#answer(delivery);
    else if (type !== "system.message") {
      this.#waiting.push(delivery);
      this.#stalled = false;
      if (this.#turn?.pending.size) this.#defer();
      if (!this.#draining) this.#drain();
    }
  }

  restart() {
    this.#stalled = this.#waiting.some(({ deferred }) => deferred);
    this.#sandbox = undefined;
    if (this.#turn) this.#abort();
  }

  get #onRunner() {
    return this.log.session.runner_id !== null;
  }

  /** The sandbox, unless it has been idle for long enough to be released. */
  get #warmSandbox() {
    const { now, sandboxIdleMs } = this.log.workspace.behaviour;
    return now() - this.#lastUsedAt < sandboxIdleMs ? this.#sandbox : undefined;
  }

  #log(...events: Row[]) {
    for (const event of events) this.log.append(event);
  }

  /** The status can change with no event to say so. */
  #markIdle() {
    if (this.#onRunner) return;
    const { session, workspace } = this.log;
    session.status = "idle";
    session.timing.last_active_at = session.updated_at = workspace.now();
  }

  #pickUp({ entry, system }: Delivery) {
    if (system) this.#systemMessages.push(textsOf(system.event).join("\n"));
    if (this.#onRunner) return;
    entry.pickedUpAt = this.log.workspace.now();
    if (system) system.pickedUpAt = entry.pickedUpAt;
  }

  #reject({ entry: { event } }: Delivery, message: string) {
    const details = { user_event_kind: event.type, source_event_id: event.id };
    this.#log(failure("unapplied_event", message, details));
    if (!this.#turn || this.#turn.pending.size > 0) this.#markIdle();
  }

  #abort() {
    this.#turn!.pending.clear();
    this.#turn!.aborted.abort();
    this.#turn = undefined;
    this.#markIdle();
  }

  // On the standard path only a paused turn stops. A running one goes on to its end or next pause.
  #interrupt(delivery: Delivery) {
    this.#pickUp(delivery);
    if (this.#turn) {
      this.#interrupted = true;
      if (this.#onRunner || this.#turn.pending.size > 0) this.#stopTurn();
    } else if (this.#draining && !this.#stalled) this.#interrupted = true;
    else if (this.#warmSandbox) this.#markIdle();
    else this.#log(idle("end_turn"));
  }

  #stopTurn() {
    const calls = [...this.#turn!.pending.values()];
    this.#abort();
    this.#interrupted = false;
    if (this.#onRunner) this.#log({ type: "agent.turn_completed" });
    // An abort withdraws a confirmation, but leaves a custom tool's call to fail.
    else if (calls.some(({ type }) => type === "user.custom_tool_result")) {
      this.#log(...givingUp("processing_error", "the turn was aborted"));
    }
  }

  #answer(delivery: Delivery) {
    const { event } = delivery.entry;
    const id = event.tool_use_id ?? event.custom_tool_use_id;
    const pending = this.#turn?.pending;
    const call = pending?.get(id);
    if (!pending || !call || call.type !== event.type) {
      const message = `No pending ${AWAITED[event.type]} matches this ${event.type} event.`;
      return this.#reject(delivery, message);
    }
    this.#pickUp(delivery);
    pending.delete(id);
    if (pending.size > 0) this.#markIdle();
    else if (!this.#onRunner) this.#log({ type: "session.status_running" });
    call.take(event);
  }

  /** At a pause, messages are put off until the turn ends, and outcomes are refused. */
  #defer() {
    const waiting = this.#waiting.splice(0);
    for (const delivery of waiting) {
      if (delivery.entry.event.type === "user.message") {
        this.#waiting.push({ ...delivery, deferred: true });
      } else {
        this.#reject(
          delivery,
          "Cannot apply user.define_outcome while the session is waiting for another action.",
        );
      }
    }
    this.#markIdle();
  }

  async #drain() {
    const { workspace } = this.log;
    this.#draining = true;
    while (this.#waiting.length > 0 && !this.#stalled) {
      await this.#waitInQueue();
      if (workspace.stopped.aborted || isClosed(this.log)) break;
      await this.#run(this.#waiting.shift()!);
      this.#interrupted = false;
    }
    this.#draining = false;
  }

  async #waitInQueue() {
    const { workspace, session, workspace: { behaviour: { queue } } } = this.log;
    if (!queue) return;
    const state = session.distribution_state;
    session.distribution_state = "pending";
    await workspace.untilStopped(typeof queue === "function" ? queue(session) : queue);
    session.distribution_state = state;
  }

  /** Only a message that meets no pause has a changed session built anew. */
  #prepare({ entry, deferred }: Delivery): Sandbox | undefined {
    const warm = this.#warmSandbox;
    if (warm && (deferred || entry.event.type !== "user.message")) return warm;
    const fresh = new Sandbox(this.log);
    const refusal = this.#onRunner ? undefined : fresh.refusal();
    this.#sandbox = undefined;
    if (refusal) return void this.#log(...refusal);
    if (warm?.fingerprint === fresh.fingerprint) return this.#sandbox = warm;
    for (const { id: resource_id, file_id, mount_path } of fresh.mounts) {
      if (file_id) {
        this.#log({ type: "session.resource_mounted", resource_id, file_id, mount_path });
      }
    }
    return this.#sandbox = fresh;
  }

  async #run(delivery: Delivery) {
    const { event } = delivery.entry;
    const { onStop, behaviour } = this.log.workspace;
    const sandbox = this.#prepare(delivery);
    this.#lastUsedAt = behaviour.now();
    if (!sandbox) return;
    const isOutcome = event.type === "user.define_outcome";
    const blocks = isOutcome ? [event.description] : textsOf(event);
    if (blocks.length === 0) {
      const message = "user.message does not contain supported non-empty text content.";
      return this.#reject(delivery, message);
    }
    this.#pickUp(delivery);
    if (isOutcome) defineOutcome(sandbox, event);
    const reasons = denials(verdictsOn(sandbox, sandbox.agent));
    if (this.#onRunner && !runnerAccepts(sandbox)) reasons.push("the policy snapshot was refused");
    if (this.#onRunner && reasons.length > 0) {
      return this.#log({ type: "agent.error", message: reasons.join(" ") }, {
        type: "agent.turn_completed",
      });
    }
    if (reasons.length > 0) {
      return this.#log(failure("policy_denied", reasons.join(" "), { reasons }), idle("end_turn"));
    }

    const state: TurnState = this.#turn = {
      sandbox,
      system: [sandbox.agent.system ?? [], this.#systemMessages].flat(),
      pending: new Map(),
      aborted: new AbortController(),
      used: { ...NO_USAGE, usd: 0 },
      onPause: () => this.#interrupted ? this.#stopTurn() : this.#defer(),
    };
    const turn = new Turn(state, blocks);
    sandbox.conversation.push({ role: "user", text: turn.prompt });
    const abort = () => state.aborted.abort();
    onStop.add(abort);
    try {
      await (this.#onRunner ? playOnRunner(turn) : playOnStandardPath(turn, state));
    } catch (error) {
      if (!state.aborted.signal.aborted) throw error;
    }
    onStop.delete(abort);
    this.#turn = undefined;
    this.#lastUsedAt = behaviour.now();
  }
}
