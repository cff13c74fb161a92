// A run as the tools show it.
import * as z from "zod";
import { asText } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import {
  recordOf,
  type RunEvent,
  type RunResult,
  STATUS_FILTERS,
  type Usage,
} from "../runs/mod.ts";
import { NEXT_OFFSET, textPage } from "./bounds.ts";
import { type Call, NEXT } from "./tool.ts";

const MOST_CALLS = 10;
const LONGEST_DETAIL = 1000;

export const STATUS = z.enum(STATUS_FILTERS).describe(
  "running and waiting are not over; waiting needs answer_call; unmet ended without meeting its " +
    "rubric. Only ok is a success",
);

export const STOPPING = z.boolean().optional().describe("It was asked to stop, and still works");

export const TOKENS = z.object({
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_create: z.number(),
});

export function tokensOf(usage: Usage): z.input<typeof TOKENS> {
  return {
    input: usage.inputTokens,
    output: usage.outputTokens,
    cache_read: usage.cacheReadTokens,
    cache_create: usage.cacheCreateTokens,
  };
}

export const RUN_STATE = z.object({
  run_id: z.string(),
  status: STATUS,
  stopping: STOPPING,
  answer: z.string().optional().describe("The agent's last message, once the run is over"),
  error: z.string().optional().describe("Why it did not end ok"),
  pending_calls: z.array(z.object({
    call_id: z.string(),
    tool: z.string().optional(),
    input: z.string().describe("As JSON. A long one is cut here, and whole in the transcript"),
    needs: z.enum(["approval", "result"]),
  })).optional().describe(`The first ${MOST_CALLS} calls that the run is waiting on`),
  tokens: TOKENS.optional().describe("Of all its turns, if the server counts them"),
  cost_usd: z.number().optional().describe("An estimate for all its turns, if the price is known"),
  next_offset: NEXT_OFFSET,
  next: NEXT,
});

/** `offset` is into the answer. */
export function runState(
  { redact }: Call,
  result: RunResult,
  offset = 0,
): z.input<typeof RUN_STATE> {
  const { id, status, answer, error, pending, usage, costUsd } = result;
  const state = { run_id: id, status, tokens: usage && tokensOf(usage), cost_usd: costUsd };
  const detail = (text: string): string => shorten(redact(text), LONGEST_DETAIL);
  if (status === "running") {
    return {
      ...state,
      stopping: result.stopping || undefined,
      next: "It goes on. Call wait_for_run.",
    };
  }
  if (status === "waiting") {
    return {
      ...state,
      pending_calls: pending.slice(0, MOST_CALLS).map(({ id, name, input, needs }) => ({
        call_id: id,
        tool: name && detail(name),
        input: detail(JSON.stringify(input ?? null)),
        needs,
      })),
      next: "Call answer_call for each pending call, then wait_for_run.",
    };
  }
  const { text, ...more } = textPage(redact(answer ?? ""), { offset, again: "get_run" });
  return { ...state, answer: answer && text, error: error && detail(error), ...more };
}

/** An event as text with nothing cut, or `undefined` for one that tells a reader nothing. */
export function eventText(event: RunEvent): string | undefined {
  if (event.type === "turn_end" && event.ending.unmet) return "turn finished: unmet";
  const record = recordOf(event, "");
  const member = event.thread ? `[${event.thread.agent ?? "member"}] ` : "";
  switch (record?.type) {
    case undefined:
    case "usage":
      return undefined;
    case "assistant":
      return `${member}agent: ${record.message}`;
    case "tool_call":
      return `${member}tool ${record.toolName ?? "?"} ${asText(record.input)}`;
    case "tool_result":
      return `${member}${record.isError ? "tool failed" : "tool result"}: ${record.output}`;
    case "error":
      return `${member}error: ${record.message ?? "unknown"}`;
    default:
      return member + record?.message;
  }
}
