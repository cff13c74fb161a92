// Who answers a call: the run's denials first, then approvals and handlers, then a person.
import { quote } from "../../base/errors.ts";
import { fetchAgent } from "../agents.ts";
import type { RunContext } from "../context.ts";
import type { RunEvent } from "../log/events.ts";
import { fetchSession, type RunSession } from "../log/session.ts";
import { type Answer, type Answerer, isRefusal, policyFor, type ToolCall } from "./calls.ts";
import { withDenials } from "./denial.ts";
import { handlerFor, type Handlers } from "./handlers.ts";
import { LocalCalls } from "./local_calls.ts";
import type { Decider } from "./responder.ts";
import { mayGuardrailAsk } from "./restrictions.ts";
import { denialsOf, isDenied, mayBeDenied, mustRefuse, type ToolPattern } from "./rules.ts";

export interface Answering {
  approve?: readonly ToolPattern[] | undefined;
  handlers?: Handlers | undefined;
}

interface RunAnswering {
  session: RunSession;
  /** Unset for a run that is only watched. */
  answering: Answering | undefined;
  /** Gets the calls that no rule or handler answers. */
  ask: Answerer;
  /** Whether the current turn is that of a message which this process sent. */
  isOwnTurn(): boolean;
}

export function deciderFor(
  context: RunContext,
  { session, answering, ask, isOwnTurn }: RunAnswering,
): Decider {
  const { approve = [], handlers } = answering ?? {};
  const local = handlers && new LocalCalls(context, handlers, session);
  return async (call, { signal, withdrawn }) => {
    if (!local || !handlerFor(handlers, call)) {
      const reader = { ...context, signal };
      // Read for each call, since another command may have stored a denial meanwhile.
      const latest = answering && await fetchSession(reader, session.id);
      const ruled = latest && await answerByRule(reader, call, { session: latest, approve });
      return ruled ?? await ask(call, signal) ?? { unanswered: call };
    }
    let consent = { approved: approve.some((pattern) => pattern.names(call)), rerun: false };
    while (true) {
      const attempt = { ...consent, isOwnTurn: isOwnTurn(), signal, withdrawn };
      const hold = await local.attempt(call, attempt);
      if (hold === "sent" || hold === "answered" || hold === "refused") return "answered";
      // The claim is free while the question is open, so another command can take the call.
      const answer = await ask({ ...call, hold }, signal);
      if (!answer) return { unanswered: { ...call, hold } };
      if ("result" in answer || isRefusal(answer)) return answer;
      consent = { approved: true, rerun: hold !== "unapproved" };
    }
  };
}

export async function answerByRule(
  context: RunContext,
  call: ToolCall,
  { session, approve = [] }: Pick<Answering, "approve"> & { session: RunSession },
): Promise<Answer | undefined> {
  const deny = denialsOf(session);
  if (mustRefuse(deny, call, { hasHandler: false })) return { decision: "deny" };
  if (call.needs === "result" || mayBeDenied(deny, call)) return undefined;
  const allowed = approve.some((pattern) => pattern.names(call)) ||
    await asksOnlyForDenial(context, session, call);
  return allowed ? { decision: "allow" } : undefined;
}

/** Whether a call asks only because ork made its MCP server ask, in order to deny another tool. */
async function asksOnlyForDenial(
  context: RunContext,
  session: RunSession,
  call: ToolCall,
): Promise<boolean> {
  const deny = denialsOf(session);
  if (call.server === undefined || deny.length === 0) return false;
  const { agent, tools } = await fetchAgent(context, session.agent);
  return policyFor(agent.tools, call) === "runs" &&
    withDenials(tools, { deny, hasSkills: false }).askingServers.includes(call.server) &&
    !await mayGuardrailAsk(context, agent);
}

/** Finds a denied tool that ran unasked. Not every harness is known to obey a session's tools. */
export class BreachDetector {
  readonly #deny: readonly ToolPattern[];
  /** Some servers give a refused call a result that is no error. */
  readonly #confirmed = new Set<string | undefined>();

  constructor(deny: readonly ToolPattern[]) {
    this.#deny = deny;
  }

  /** Says what went wrong, if anything did. */
  find(events: readonly RunEvent[]): string | undefined {
    if (this.#deny.length === 0) return undefined;
    for (const event of events) {
      if (event.type === "confirmation") this.#confirmed.add(event.callId);
      if (event.type !== "tool_result" || this.#confirmed.delete(event.callId)) continue;
      const { call, isError } = event;
      if (isError || call?.needs !== "approval" || !isDenied(this.#deny, call)) continue;
      return `the engine ran ${quote(call.name ?? "?")} although it is denied, so the run has ` +
        "been asked to stop";
    }
  }
}
