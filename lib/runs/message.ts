// A message for an agent, and the event that carries it.
import { messageEvent, outcomeEvent } from "../api/events.ts";
import { opensTurn, type SessionEvent } from "../api/resources/event.ts";
import { UsageError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { describeLimit, MIB } from "../base/limits.ts";
import type { Mount } from "./files/mounts.ts";
import { type Goals, schemaNotes } from "./goals.ts";
import { NOTE_MARK } from "./log/events.ts";

export interface Message {
  prompt: string;
  /** Files, repositories and memory stores to mount first. */
  mounts?: readonly Mount[] | undefined;
  goals?: Goals | undefined;
  /** The idempotency key, for a message that another process may have sent. Unique in the workspace. */
  requestKey?: string | undefined;
}

/** The engine's limit on a JSON body. */
const MAX_MESSAGE_BYTES = MIB;

/** The prompt, trimmed. Check it before a session is made that would stay empty. `ifEmpty` are hints. */
export function checkedPrompt(text: string, { ifEmpty = [] }: { ifEmpty?: string[] } = {}): string {
  const prompt = text.trim();
  if (prompt === "") throw new UsageError("the prompt is empty", { hints: ifEmpty });
  if (new TextEncoder().encode(JSON.stringify(prompt)).length > MAX_MESSAGE_BYTES - 100) {
    throw new UsageError(`the prompt is larger than ${describeLimit(MAX_MESSAGE_BYTES)}`, {
      hints: ["Attach long material with --file."],
    });
  }
  return prompt;
}

/** `notes` tell the agent where its mounts are. A rubric makes the message an outcome. */
export function eventFor({ prompt, goals = {} }: Message, notes: readonly string[]): JsonObject {
  const texts = [prompt, ...[...notes, ...schemaNotes(goals)].map((note) => NOTE_MARK + note)];
  if (!goals.rubric) return messageEvent(...texts);
  const { text: content, maxIterations } = goals.rubric;
  return outcomeEvent(texts.join("\n\n"), { rubric: { type: "text", content }, maxIterations });
}

export function carriesPrompt(event: SessionEvent, prompt: string): boolean {
  if (!opensTurn(event)) return false;
  const text = (event.type === "user.message" ? event.content[0] : event.description)?.trim();
  const wanted = prompt.trim().toWellFormed();
  return text === wanted || (text?.startsWith(wanted) === true &&
    text.slice(wanted.length).trimStart().startsWith(NOTE_MARK));
}
