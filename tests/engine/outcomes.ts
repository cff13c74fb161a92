// Outcomes are judged after every successful turn. The engine never starts another turn for one.
import { omit, pick, type Row } from "./http.ts";
import { newEventId, type SessionLog } from "./log.ts";
import { NO_USAGE } from "./models.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Turn } from "./turn.ts";

export interface Judgement {
  achieved: boolean;
  explanation: string;
}

/** It may give the model's raw reply instead. One that throws gives the result `failed`. */
export type Judge = (outcome: {
  description: string;
  rubric: Row;
  iteration: number;
  conversation: Sandbox["conversation"];
}) => Judgement | string | Promise<Judgement | string>;

/** A reply that is empty or cut short counts as "not achieved". */
function parsed(reply: Judgement | string): Judgement {
  if (typeof reply !== "string") return reply;
  try {
    const { achieved, reasoning = "" } = JSON.parse(/\{.*\}/s.exec(reply)![0]);
    return { achieved: achieved === true, explanation: reasoning };
  } catch {
    return {
      achieved: false,
      explanation: reply.trim().slice(0, 500) || "unparseable judge response",
    };
  }
}

export function defineOutcome({ outcomes }: Sandbox, event: Row) {
  const { description, rubric, max_iterations } = event;
  const slug = description.toLowerCase().replace(/[^a-z0-9]+/g, "_").replace(/^_|_$/g, "");
  const outcome_id = event.outcome_id ?? `outcome_${slug}`;
  outcomes.push({ outcome_id, description, rubric, most: max_iterations ?? 3, iteration: 0 });
}

export async function judgeOutcomes(turn: Turn, judge: Judge) {
  const conversation = turn.sandbox.conversation.slice(-40);
  for (const outcome of turn.sandbox.outcomes) {
    const { outcome_id, description, rubric, iteration, most } = outcome;
    const about: Row = { outcome_id, iteration };
    const id = newEventId();
    turn.emit({ id, type: "span.outcome_evaluation_start", ...about });
    about.outcome_evaluation_start_id = id;
    turn.emit({ type: "span.outcome_evaluation_ongoing", ...about });
    const unmet = iteration + 1 >= most ? "max_iterations_reached" : "needs_revision";
    const verdict = await turn
      .until(Promise.try(judge, { description, rubric, iteration, conversation }))
      .then(parsed)
      .then(
        ({ achieved, explanation }) => ({ result: achieved ? "satisfied" : unmet, explanation }),
        ({ message }) => ({
          result: "failed",
          explanation: `outcome evaluation failed: ${message}`,
        }),
      );
    const usage = omit(NO_USAGE, "ephemeral_1h_input_tokens");
    turn.emit({ type: "span.outcome_evaluation_end", ...about, ...verdict, usage });
    outcome.iteration++;
  }
}

const listedEvents = (log: SessionLog) =>
  log.outcomeEntries.filter((entry) => log.isListed(entry)).map(({ event }) => event);

/** Every verdict, oldest first, as the second dialect shows it. */
export function verdictsOf(log: SessionLog): Row[] {
  return listedEvents(log).filter(({ result }) => result)
    .map((event) => pick(event, "outcome_id", "result", "explanation", "iteration", "usage"));
}

/** The latest state of each outcome. Only the default dialect shows those not yet judged. */
export function evaluationsOf(log: SessionLog, { beta }: { beta: boolean }): Row[] {
  if (beta) return [...new Map(verdictsOf(log).map((row) => [row.outcome_id, row])).values()];
  const rows = new Map<string, Row>();
  for (const event of listedEvents(log)) {
    const outcome_id = event.outcome_id ?? event.id.replace(/^evt_/, "outc_");
    rows.set(outcome_id, {
      type: "outcome_evaluation",
      outcome_id,
      description: event.description ?? rows.get(outcome_id)?.description ?? "",
      result: event.result ?? "pending",
      explanation: event.explanation ?? null,
      iteration: event.iteration ?? 0,
      completed_at: event.result ? event.produced_at : null,
    });
  }
  return [...rows.values()];
}
