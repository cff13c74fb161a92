// The answers that need nobody: the run's denials first, then approvals, then handlers.
import { quote } from "../../base/errors.ts";
import { fetchAgent } from "../agents.ts";
import type { RunContext } from "../context.ts";
import type { RunEvent } from "../log/events.ts";
import { fetchSession, type RunSession } from "../log/session.ts";
import { type Answer, type Answerer, policyFor, type ToolCall } from "./calls.ts";
import { withDenials } from "./denial.ts";
import { handlerAnswerer, type Handlers } from "./handlers.ts";
import { mayGuardrailAsk } from "./restrictions.ts";
import { denialsOf, isDenied, mayBeDenied, mustRefuse, type ToolPattern } from "./rules.ts";

export interface Answering {
  approve?: readonly ToolPattern[] | undefined;
  handlers?: Handlers | undefined;
}

export function automaticAnswerer(context: RunContext, answering: Answering, id: string): Answerer {
  const { handlers } = answering;
  const runHandler = handlers && handlerAnswerer(context, handlers);
  return async (call, signal) => {
    // Read for each call, since another command may have stored a denial meanwhile.
    const session = await fetchSession({ ...context, signal }, id);
    return await answerByRule({ ...context, signal }, call, { ...answering, session }) ??
      await runHandler?.(call, { session, signal });
  };
}

export async function answerByRule(
  context: RunContext,
  call: ToolCall,
  { session, approve = [], handlers }: Answering & { session: RunSession },
): Promise<Answer | undefined> {
  const hasHandler = handlers?.commands.has(call.name ?? "") ?? false;
  const deny = denialsOf(session);
  if (mustRefuse(deny, call, { hasHandler })) return { decision: "deny" };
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
