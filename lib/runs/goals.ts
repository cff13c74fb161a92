// What a run's answer has to meet, and the further turns that it gets in order to meet it.
import { type Json, tryParseJson } from "../base/json.ts";
import type { SchemaCheck } from "../base/json_schema.ts";
import { countOf } from "../base/text.ts";
import { jsonIn } from "./json_answer.ts";
import { NOTE_MARK, type RunEvent } from "./log/events.ts";
import { judgeFailure, NO_VERDICT, REVISION_PREFIX } from "./log/failures.ts";

export interface Goals {
  /** The engine judges each turn by it. `maxIterations` counts the first turn too. */
  rubric?: { text: string; maxIterations: number } | undefined;
  schema?: { schema: Json; check: SchemaCheck } | undefined;
}

/** What to do after a turn: send a further prompt, or end like this. */
export type Assessment =
  | { prompt: string }
  | { status: "ok" | "unmet" | "error"; error?: string; value?: Json };

/** The engine's limits. */
export const RUBRIC_LIMITS = { characters: 262_144, iterations: 20 } as const;
const MOST_CORRECTIONS = 2;
const CORRECTION_PREFIX = "That does not match the JSON Schema:";
const SCHEMA_PREFIX =
  "Your last message must be one JSON value and nothing else. It must match this JSON Schema:\n";

/** Whether ork wrote this message, to ask for a better answer to the one before it. */
export function isCorrection(text: string): boolean {
  return text.startsWith(REVISION_PREFIX) || text.startsWith(CORRECTION_PREFIX);
}

export function schemaNotes({ schema }: Goals): string[] {
  return schema ? [SCHEMA_PREFIX + JSON.stringify(schema.schema)] : [];
}

/** The check for the schema that a message of the log asked for, if it asked for one. */
async function checkIn(notes: readonly string[]): Promise<SchemaCheck | undefined> {
  const prefix = NOTE_MARK + SCHEMA_PREFIX;
  const schema = tryParseJson(
    notes.find((note) => note.startsWith(prefix))?.slice(prefix.length) ?? "",
  );
  if (schema === undefined) return undefined;
  const { compileSchema } = await import("../base/json_schema.ts");
  return compileSchema(schema, "the run's output schema");
}

/** Counts the further turns by their prefixes in the log, so that a restart buys no more of them. */
export class GoalTracker {
  readonly #goals: Goals;
  readonly #plannedMessages: number | undefined;
  #messages = 0;
  #iterations = 1;
  #corrections = 0;
  #verdict: RunEvent<"verdict"> | undefined;
  /** Those of the latest message that is no revision or correction. */
  #notes: readonly string[] = [];

  /** With `plannedMessages`, the goals are those of the last, and a further message is an error. */
  constructor(goals: Goals = {}, plannedMessages?: number) {
    this.#plannedMessages = plannedMessages;
    this.#goals = goals;
  }

  observe(event: RunEvent): void {
    // Outcomes of earlier turns are judged again too, ahead of the latest.
    if (event.type === "verdict") this.#verdict = event;
    if (event.type === "outcome_defined") this.#begin(event);
    if (event.type !== "user_message") return;
    if (event.text.startsWith(REVISION_PREFIX)) this.#iterations++;
    else if (event.text.startsWith(CORRECTION_PREFIX)) this.#corrections++;
    else return this.#begin(event);
    this.#verdict = undefined;
  }

  #begin({ notes }: { notes: readonly string[] }): void {
    this.#messages++;
    this.#notes = notes;
  }

  /** `undefined` if the result stands as it is. */
  async assess(
    { status, answer = "" }: { status: string; answer: string | undefined },
  ): Promise<Assessment | undefined> {
    const { rubric, schema } = this.#goals;
    const planned = this.#plannedMessages ?? this.#messages;
    if (this.#messages > planned) {
      return {
        status: "error",
        error: "the run has had another message, so its answer is to that one",
      };
    }
    if (planned > 1 && this.#messages < planned) return undefined;
    if (status !== "ok" && !(rubric && status === "unmet")) return undefined;
    const verdict = this.#verdict;
    if (rubric && verdict?.result !== "satisfied") {
      const error = verdict ? judgeFailure(verdict) : NO_VERDICT;
      if (error || !verdict) return { status: "error", error: error ?? NO_VERDICT };
      if (verdict.result === "needs_revision" && this.#iterations < rubric.maxIterations) {
        const said = `The judge says:\n\n${verdict.explanation}`;
        return {
          prompt: `${REVISION_PREFIX} ${said}\n\nRevise it, and give the whole result again.`,
        };
      }
      const tries = countOf(this.#iterations, "iteration");
      const why = verdict.explanation || verdict.result;
      return { status: "unmet", error: `the rubric is not met after ${tries}: ${why}` };
    }
    // A follower that did not send the message holds the answer to its schema, but buys no correction.
    const check = schema?.check ?? await checkIn(this.#notes);
    if (!check) return undefined;

    const value = jsonIn(answer);
    const problems = value === undefined ? ["the message is not JSON"] : check(value);
    if (value !== undefined && problems.length === 0) return { status: "ok", value };
    if (!schema || this.#corrections >= MOST_CORRECTIONS) {
      const error = `its answer does not match the schema: ${problems.join("; ")}`;
      return { status: "unmet", error };
    }
    return {
      prompt: `${CORRECTION_PREFIX}\n${problems.join("\n")}\n` +
        "Answer again with the corrected JSON and nothing else.",
    };
  }
}
