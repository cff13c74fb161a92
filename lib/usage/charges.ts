// When a run's tokens were spent, and at which model. The session has the true total, with neither.
// The log has both, but only for the main agent's turns that ended in order.
import { eventListRequest } from "../api/events.ts";
import { pages, rowsIn } from "../api/paging.ts";
import { readAgent } from "../api/resources/agent.ts";
import { readTokenCounts } from "../api/resources/session.ts";
import { asArray } from "../base/json.ts";
import * as wire from "../base/wire.ts";
import {
  addUsage,
  NO_USAGE,
  type PricedModel,
  type Runs,
  type RunSession,
  totalTokens,
  type Usage,
  usageOf,
} from "../runs/mod.ts";

export interface Charge {
  /** Milliseconds since the epoch. `NaN` if the server gives no time. */
  at: number;
  model: PricedModel;
  usage: Usage;
}

type Occasion = Omit<Charge, "usage">;

const readLogEntry = wire.object({
  type: wire.text,
  produced_at: wire.text,
  processed_at: wire.text,
  model: wire.text,
  provider: wire.text,
  model_usage: readTokenCounts,
  name: wire.text,
  input: wire.object({ subagent_type: wire.text }),
});

const TURN_TYPES = [
  "span.model_request_start",
  "span.model_request_end",
  "session.status_idle",
  "agent.turn_completed",
];

/** The agents that a run can delegate to, as its session shows them. */
export function membersOf({ raw }: RunSession): ReturnType<typeof readAgent>[] {
  return asArray(wire.valueAt(raw, "agent.multiagent.agents")).map((member) => readAgent(member));
}

/** The whole run as one charge, for a run whose log cannot change the report. */
export function wholeCharge({ created_at = "", agent, usage }: RunSession): Charge {
  return { at: Date.parse(created_at), model: agent.model, usage: usageOf(usage) };
}

/** The run's charges by its log. They always add up to the session's total. */
export async function loggedCharges(runs: Runs, session: RunSession): Promise<Charge[]> {
  const { logged, unlogged } = await readLog(runs, session);
  const whole = wholeCharge(session);
  let left = whole.usage;
  // A turn may have ended since the session was listed, so the log can show more than the total.
  const charges = logged.map((charge) => {
    const rest = addUsage(left, charge.usage, -1);
    const usage = addUsage(left, rest, -1);
    left = rest;
    return { ...charge, usage };
  });
  // Nothing tells how the rest divides, so each occasion gets an equal part.
  const occasions = [unlogged, logged].find(({ length }) => length > 0) ?? [whole];
  for (const [index, { at, model }] of occasions.entries()) {
    const usage = { ...NO_USAGE };
    for (const kind of Object.keys(usage) as (keyof Usage)[]) {
      usage[kind] = Math.floor(left[kind] / (occasions.length - index));
    }
    left = addUsage(left, usage, -1);
    charges.push({ at, model, usage });
  }
  // The turns of a run with no token counts are kept, since their cost is unknown and not zero.
  return charges.filter(({ usage }) => totalTokens(usage) > 0 || totalTokens(whole.usage) === 0);
}

/** `unlogged` are the delegations, and the turns that crashed, are under way or ran on a worker. */
async function readLog(
  { api, signal }: Runs,
  session: RunSession,
): Promise<{ logged: Charge[]; unlogged: Occasion[] }> {
  const { id, agent, status, archived_at, created_at = "", updated_at } = session;
  const members = membersOf(session);
  const types = members.length > 0 ? [...TURN_TYPES, "agent.tool_use"] : TURN_TYPES;
  const request = eventListRequest(id, { types, signal });
  const logged: Charge[] = [];
  const unlogged = new Set<Occasion>();
  let openTurn: Occasion | undefined;
  for await (const page of pages(api, request)) {
    for (const event of rowsIn(page).map((row) => readLogEntry(row))) {
      const at = Date.parse(event.produced_at ?? event.processed_at ?? created_at);
      const { provider = agent.model.provider } = event;
      const model = event.model ? { id: event.model, provider } : openTurn?.model ?? agent.model;
      if (event.type === "span.model_request_start") unlogged.add(openTurn = { at, model });
      else if (event.type === "span.model_request_end") {
        const usage = usageOf(event.model_usage);
        // A span of zeros is one whose harness had no figures for it.
        if (totalTokens(usage) > 0) {
          logged.push({ at, model, usage });
          if (openTurn) unlogged.delete(openTurn);
        }
        openTurn = undefined;
      } else if (event.type === "session.status_idle" && openTurn) openTurn.at = at;
      else if (event.type === "agent.turn_completed" && !openTurn && logged.length === 0) {
        unlogged.add({ at, model });
      } else if (event.type === "agent.tool_use" && event.name === "Agent") {
        const member = members.find(({ name = "" }) =>
          lettersOf(name) === lettersOf(event.input.subagent_type ?? "")
        );
        unlogged.add({ at, model: member?.model.id ? member.model : model });
      }
    }
  }
  // The engine moves `updated_at` after every call of the model.
  if (status === "running" && !archived_at && updated_at) {
    if (openTurn) openTurn.at = Date.parse(updated_at);
    else if (logged.length === 0) unlogged.add({ at: Date.parse(updated_at), model: agent.model });
  }
  return { logged, unlogged: [...unlogged] };
}

/** A call names a member by its name in lower case, with dashes for other characters. */
function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}
