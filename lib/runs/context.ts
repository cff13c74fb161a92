import type { ApiClient } from "../api/client.ts";
import type { Names } from "../api/names.ts";
import type { Clock } from "../system/clock.ts";
import type { StateStore } from "../system/state.ts";
import type { Answer, ToolCall } from "./tools/calls.ts";

/** What every operation on runs needs. Any number of runs can share one. */
export interface RunContext {
  readonly api: ApiClient;
  readonly names: Names;
  readonly clock: Clock;
  readonly state: StateStore;
  /** Whether the engine is known to have a sandbox that runs no commands. */
  readonly lacksBash?: (() => Promise<boolean>) | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly warn: (text: string) => void | Promise<void>;
  /** Gets each answer to a call once it is sent. */
  readonly onAnswer?: (call: ToolCall, answer: Answer) => Promise<void>;
  /** Replies that all runs share, such as the price list. */
  readonly cache: Map<string, Promise<unknown>>;
}

/** Loads a value once. A failure is not cached, and no caller's signal can cancel the load. */
export function cached<T>(
  context: RunContext,
  key: string,
  load: (context: RunContext) => Promise<T>,
): Promise<T> {
  const { cache } = context;
  if (!cache.has(key)) {
    const loading = load({ ...context, signal: undefined });
    cache.set(key, loading);
    loading.catch(() => cache.delete(key));
  }
  return cache.get(key) as Promise<T>;
}
