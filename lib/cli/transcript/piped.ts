// The transcript of `run` and `runs tail` for a script: JSON lines, or plain lines.
import { recordOf, type Run, type RunEvent, type RunResult, turnStatusOf } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { plainLine, uncutLine } from "./format.ts";
import type { Transcript } from "./transcript.ts";

export function pipedTranscript(
  { output, messages }: Cli,
  { id }: Run,
  { full }: { full: boolean },
): Transcript {
  return {
    previews: false,
    show(events: readonly RunEvent[]): Promise<void> {
      const records = events.flatMap((event) => recordOf(event, id) ?? []);
      if (output.format !== "text") return output.jsonLines(records);
      const lines = records.flatMap((record) => (full ? uncutLine : plainLine)(record) ?? []);
      return lines.length > 0 ? output.write(`${lines.join("\n")}\n`) : Promise.resolve();
    },
    note: (text) => messages.note(text),
    aside: (ask) => ask(),
    async end(result: RunResult | undefined): Promise<void> {
      if (result) await messages.note(`run ${id} finished: ${turnStatusOf(result.status)}`);
    },
  };
}
