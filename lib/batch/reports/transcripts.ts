// What the agents did in the cases that went wrong. A result holds only the answer, so the rest is
// read from the engine.
import pLimit from "p-limit";
import { OrkError, reasonOf, SilentExit } from "../../base/errors.ts";
import { asText, isObject, type Json } from "../../base/json.ts";
import { abridge, countOf } from "../../base/text.ts";
import { recordOf, type RunEvent, type Runs } from "../../runs/mod.ts";
import { Deadline } from "../../system/clock.ts";
import type { CaseResult } from "../result.ts";
import { type CaseRow, shownText } from "../summary.ts";
import { tellingResult } from "./wording.ts";

const MOST_TRANSCRIPTS = 200;
const MOST_STEPS = 50;
const LONGEST_TEXT = 1500;
const TIME_LIMIT_MS = 30_000;
const CONCURRENCY = 4;

export interface TranscriptEntry {
  kind: "user" | "agent" | "answer" | "tool" | "error" | "note";
  /** The roster member who took the step. */
  member?: string | undefined;
  /** A message, or a tool's input. */
  text: string;
  tool?: string;
  output?: string;
  isError?: boolean;
}

/** By run id. A run that was wanted and has no steps has the reason instead. */
export type Transcripts = ReadonlyMap<string, TranscriptEntry[] | string>;

/**
 * One transcript for each agent in each row that some agent did not pass, from the first rows on.
 * It rejects only on Ctrl-C.
 */
export async function readTranscripts(runs: Runs, rows: readonly CaseRow[]): Promise<Transcripts> {
  const wanted = rows.filter(({ trials }) => trials.some(({ outcome }) => outcome !== "pass"))
    .flatMap(({ case: { prompt }, trials }) =>
      trials.map(tellingResult).flatMap((result) =>
        result?.runId ? { id: result.runId, prompt, answer: result.answer } : []
      )
    );
  const transcripts = new Map<string, TranscriptEntry[] | string>(
    wanted.map(({ id }) => [id, `A report holds ${MOST_TRANSCRIPTS} transcripts at most.`]),
  );
  const late = new OrkError(`the engine took more than ${TIME_LIMIT_MS / 1000}s`);
  const deadline = new Deadline(runs.clock, TIME_LIMIT_MS, () => late).arm();
  const signal = AbortSignal.any([deadline.signal, runs.signal ?? []].flat());
  const reader = runs.with({ signal });
  const problems: string[] = [];
  await pLimit(CONCURRENCY).map(wanted.slice(0, MOST_TRANSCRIPTS), async ({ id, ...shown }) => {
    try {
      signal.throwIfAborted();
      const { events } = await reader.history(id);
      transcripts.set(id, bounded(stepsOf(events, shown)));
    } catch (error) {
      if (error instanceof SilentExit) throw error;
      problems.push(reasonOf(error));
      transcripts.set(id, "The transcript could not be read.");
    }
  }).finally(() => deadline.disarm());
  if (problems.length > 0) {
    await runs.warn(`the report lacks ${countOf(problems.length, "transcript")}: ${problems[0]}`);
  }
  return transcripts;
}

/** It leaves out a lone prompt, which the page has already, and gives the answer its whole length. */
function stepsOf(
  events: readonly RunEvent[],
  { prompt, answer }: Pick<CaseResult, "answer"> & { prompt: string },
): TranscriptEntry[] {
  const isConversation = events.filter(({ type }) => type === "user_message").length > 1;
  const answering = events.findLast((event) =>
    event.type === "message" && !event.thread && shownText(event.text) === answer
  );
  const steps: TranscriptEntry[] = [];
  const calls = new Map<string | undefined, TranscriptEntry>();
  for (const event of events) {
    const add = (kind: TranscriptEntry["kind"], text: string, tool?: string): TranscriptEntry => {
      const member = event.thread && (event.thread.agent ?? "a roster member");
      steps.push({ kind, member, text: abridge(text, LONGEST_TEXT), ...tool && { tool } });
      return steps.at(-1)!;
    };
    switch (event.type) {
      case "user_message":
        if (isConversation || shownText(event.text.trim()) !== prompt.trim()) {
          add("user", event.text);
        }
        break;
      case "message":
        if (event === answering) steps.push({ kind: "answer", text: answer! });
        else add("agent", event.text);
        break;
      case "tool_call":
        calls.set(event.call.id, add("tool", inputText(event.call.input), event.call.name));
        break;
      case "tool_result": {
        const step = calls.get(event.callId) ?? add("tool", "");
        step.output = abridge(event.output, LONGEST_TEXT);
        step.isError = event.isError;
        break;
      }
      case "error":
        add("error", event.message ?? "unknown error");
        break;
      case "pause":
      case "thread_status":
      case "turn_end":
        break;
      default: {
        const message = recordOf(event, "")?.message;
        if (message) add("note", message);
      }
    }
  }
  return steps;
}

/** A line for each argument, so that a command or a file's text keeps its line breaks. */
function inputText(input: Json | undefined): string {
  if (!isObject(input)) return asText(input);
  return Object.entries(input).map(([name, value]) => `${name}: ${asText(value)}`).join("\n");
}

function bounded(steps: TranscriptEntry[]): TranscriptEntry[] {
  const cut = steps.length - MOST_STEPS;
  if (cut <= 0) return steps;
  const gap: TranscriptEntry = { kind: "note", text: `${countOf(cut, "step")} left out` };
  return steps.toSpliced(MOST_STEPS / 2, cut, gap);
}
