// What this machine knows of the calls that its handlers have begun.
import { asObject, type Json } from "../../base/json.ts";
import type { RecordKind, StateStore } from "../../system/state.ts";
import type { RunSession } from "../log/session.ts";
import type { ToolResult } from "./calls.ts";

/** A record that is still `started` when its lock is free was left by a process that was stopped. */
export type Progress = "started" | ToolResult | "answered";

/** Kept for long, since the engine lets a call wait without limit. */
const OPEN_CALLS: RecordKind<"started" | ToolResult> = {
  name: "open-calls",
  keepDays: 365,
  read(value: Json): "started" | ToolResult {
    const { result, isError } = asObject(value);
    return typeof result === "string" ? { result, isError: isError === true } : "started";
  },
};

/** Needed only until the run's log lists the answer. The locks are kept here too. */
const ANSWERED_CALLS: RecordKind<true> = { name: "answered-calls", keepDays: 2, read: () => true };

/** Whether calls can be claimed. If not, a process runs only the calls of the turns that it began. */
export async function canClaimCalls(state: StateStore): Promise<boolean> {
  return await state.set(ANSWERED_CALLS, "probe", true);
}

/** The claims on one run's calls. */
export class Claims {
  readonly #state: StateStore;
  readonly #run: Json[];
  /** What this process has recorded, in case the state folder could not take it. */
  readonly #own = new Map<string, Progress>();

  constructor(state: StateStore, { id, created_at }: RunSession) {
    this.#state = state;
    // Not the engine's address, since one engine can have several.
    this.#run = [id, created_at ?? null];
  }

  /** Runs `work` once no other process of this user has the call. */
  withLock<T>(callId: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.#state.withLock({ kind: ANSWERED_CALLS, key: this.#key(callId), signal }, work);
  }

  async progressOf(callId: string): Promise<Progress | undefined> {
    const key = this.#key(callId);
    if (await this.#state.get(ANSWERED_CALLS, key)) return "answered";
    const [own, stored] = [this.#own.get(callId), await this.#state.get(OPEN_CALLS, key)];
    return own === undefined || own === "started" ? stored ?? own : own;
  }

  /** Records the start for other processes. Gives whether it could. */
  async announce(callId: string): Promise<boolean> {
    return await this.#state.set(OPEN_CALLS, this.#key(callId), "started");
  }

  async record(callId: string, progress: Progress): Promise<void> {
    const key = this.#key(callId);
    this.#own.set(callId, progress);
    if (typeof progress === "object") await this.#state.set(OPEN_CALLS, key, progress);
    else if (progress === "answered" && await this.#state.set(ANSWERED_CALLS, key, true)) {
      await this.#state.delete(OPEN_CALLS, key);
    }
  }

  #key(callId: string): Json {
    return [...this.#run, callId];
  }
}
