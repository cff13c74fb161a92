// For a command whose stdout is only the answer: what else is worth a line on stderr.
import {
  formatCost,
  type Run,
  type RunEvent,
  type RunResult,
  turnStatusOf,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { squeeze } from "./format.ts";
import type { Transcript } from "./transcript.ts";

/** Errors and decisions are always told. A person who is watching also learns of progress. */
export function remarkOn(event: RunEvent, { watched }: { watched: boolean }): string | undefined {
  switch (event.type) {
    case "error":
      return `error: ${event.message || "unknown"}`;
    case "confirmation": {
      const { name, input } = event.call ?? {};
      return `${event.allowed ? "approved" : "denied"}: ${squeeze(name) || "a tool call"} ${
        squeeze(input)
      }`.trimEnd();
    }
    case "tool_call":
      return watched ? `tool ${squeeze(event.call.name) || "?"}` : undefined;
    case "tool_result":
      return watched && event.isError
        ? `tool ${squeeze(event.call?.name) || "?"} failed`
        : undefined;
    case "verdict":
      return watched ? `outcome ${squeeze(event.result)}` : undefined;
  }
}

export function quietTranscript({ messages, context }: Cli, { id }: Run): Transcript {
  const watched = context.stderr.isTerminal;
  return {
    previews: false,
    async show(events: readonly RunEvent[]): Promise<void> {
      const remarks = events.flatMap((event) => remarkOn(event, { watched }) ?? []);
      if (remarks.length > 0) await messages.note(remarks.join("\n"));
    },
    note: (text) => messages.note(text),
    aside: (ask) => ask(),
    async end(result: RunResult | undefined): Promise<void> {
      if (!result) return;
      const cost = watched ? ` (cost: ${formatCost(result.sinceMessage.costUsd)})` : "";
      await messages.note(`run ${id} finished: ${turnStatusOf(result.status)}${cost}`);
    },
  };
}
