// Custom tools that run on this machine. A shell command and an MCP server's tool are two kinds of
// `Handler`, and share the checks and limits here.
import type { Tool } from "../../api/resources/agent.ts";
import { quote, reasonOf, UsageError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { type Clock, Deadline } from "../../system/clock.ts";
import type { Interrupts } from "../../system/interrupts.ts";
import type { StateStore } from "../../system/state.ts";
import type { RunSession } from "../log/session.ts";
import type { ToolCall, ToolResult } from "./calls.ts";
import type { RemoteClaim } from "./remote_claims.ts";

export interface Handler {
  /** Set for an MCP server's tool. Each call of one needs approval, and a denial hides the tool. */
  server?: string | undefined;
  /** The input's schema as its author wrote it. The default is the one that the run declares. */
  schema?: Json | undefined;
  /** A rejection is reported to the agent as the tool's failure. */
  run(call: ToolCall, options: { session: RunSession; signal: AbortSignal }): Promise<ToolResult>;
}

export interface Handlers {
  /** By the name of the tool. */
  byName: ReadonlyMap<string, Handler>;
  /** For each call. 0 is no limit. */
  timeoutMs: number;
  /** Holds the claims on calls. */
  state: StateStore;
  interrupts: Pick<Interrupts, "protect" | "forced">;
  /** Takes the place of `claimCall`. */
  claim?(call: ToolCall, signals: ClaimSignals): Promise<RemoteClaim>;
}

export interface ClaimSignals {
  /** Stops an attempt whose handler has not started. */
  signal: AbortSignal;
  /** Aborts once the call needs no answer. It stops the handler too. */
  withdrawn?: AbortSignal | undefined;
}

/**
 * The engine passes a result whole to the Claude Agent SDK. That replaces one of more than 50,000
 * characters with the path of a file which the agent's sandbox does not have.
 */
export const MAX_RESULT_BYTES = 48 * 1024;
const CUT_NOTE = `\n[Cut: only the first ${MAX_RESULT_BYTES / 1024} KiB of the result is shown.]`;

/** An agent that takes a call to have failed makes it again. */
export const MAYBE_DONE = "The call may or may not have had its effect.";

export function handlerFor(handlers: Handlers | undefined, call: ToolCall): Handler | undefined {
  return call.needs === "result" ? handlers?.byName.get(call.name ?? "") : undefined;
}

/** Throws for a command that would never be called. An agent may use any part of a server. */
export function checkHandlers(handlers: Handlers | undefined, tools: readonly Tool[]): void {
  const custom = tools.flatMap(({ type, name }) => type === "custom" && name ? name : []);
  for (const [name, { server }] of handlers?.byName ?? []) {
    if (server !== undefined || custom.includes(name)) continue;
    throw new UsageError(`the agent has no custom tool ${quote(name)}`, {
      hints: [...didYouMean(nearMatches(name, custom)), "--tools FILE declares one for a run."],
    });
  }
}

export function failure(result: string): ToolResult {
  return { result, isError: true };
}

/** The failure for input that breaks the schema, of which the engine checks only a part. */
export async function inputFailure(
  { name = "", input }: ToolCall,
  { handler, session }: { handler: Handler; session: RunSession },
): Promise<ToolResult | undefined> {
  const schema = handler.schema ??
    session.agent.tools.find((tool) => tool.type === "custom" && tool.name === name)?.input_schema;
  if (schema === undefined) return undefined;
  const { compileSchema } = await import("../../base/json_schema.ts");
  const problems = compileSchema(schema, `the schema of the tool ${quote(name)}`)(input ?? {});
  if (problems.length === 0) return undefined;
  return failure(["The input does not match the tool's schema:", ...problems].join("\n"));
}

/** Runs a call within the limits on its time and its result. Only `signal` makes it reject. */
export async function runHandler(
  handler: Handler,
  call: ToolCall,
  { session, signal, clock, timeoutMs }: {
    session: RunSession;
    signal: AbortSignal;
    clock: Clock;
    timeoutMs: number;
  },
): Promise<ToolResult> {
  const deadline = new Deadline(clock, timeoutMs, () => new Error("the tool timed out")).arm();
  try {
    const stop = AbortSignal.any([signal, deadline.signal]);
    const { result, isError } = await handler.run(call, { session, signal: stop });
    return { result: withinLimit(result), isError };
  } catch (error) {
    signal.throwIfAborted();
    return failure(
      deadline.signal.aborted
        ? `The tool was stopped after its limit of ${timeoutMs / 1000}s. ${MAYBE_DONE}`
        : withinLimit(`The tool failed: ${reasonOf(error)}`),
    );
  } finally {
    deadline.disarm();
  }
}

function withinLimit(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_RESULT_BYTES));
  return read === text.length ? text : text.slice(0, read) + CUT_NOTE;
}
