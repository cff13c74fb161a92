// A cap on what a run may use, which the engine enforces through guardrails.
import { asNumber, asObject } from "../../base/json.ts";
import { agentGuardrails, type RunGuardrail } from "../guardrails.ts";
import type { RunContext } from "../context.ts";
import type { RunSession } from "../log/session.ts";
import { spendOf } from "./spend.ts";
import { totalTokens } from "./usage.ts";

export interface Budget {
  maxCostUsd?: number | undefined;
  maxTokens?: number | undefined;
}

/** Describes a session's budget in its metadata, since the session does not show its guardrails. */
export const BUDGET_KEY = "ork_budget";

export function budgetGuardrails(
  { maxCostUsd, maxTokens }: Budget,
  phases: string[],
): RunGuardrail[] {
  const guardrails: RunGuardrail[] = [];
  if (maxCostUsd !== undefined) {
    guardrails.push({
      name: `ork: at most $${maxCostUsd}`,
      builtin: "cost_budget",
      // A model with no price would otherwise ask, and --approve would lift the cap.
      params: { max_cost_usd: maxCostUsd, on_unpriced: "deny" },
      phases,
    });
  }
  if (maxTokens !== undefined) {
    guardrails.push({
      name: `ork: at most ${maxTokens} tokens`,
      builtin: "token_budget",
      params: { max_total_tokens: maxTokens },
      phases,
    });
  }
  return guardrails;
}

/** Empty for no budget. */
export function describeBudget({ maxCostUsd, maxTokens }: Budget): string {
  return [maxCostUsd && `$${maxCostUsd}`, maxTokens && `${maxTokens} tokens`].filter(Boolean).join(
    ", ",
  );
}

/** Whether the run was started with exactly this budget, or none is asked for. */
export function hasBudget({ metadata }: RunSession, budget: Budget): boolean {
  return [metadata[BUDGET_KEY], ""].includes(describeBudget(budget));
}

/** The budgets that can refuse a run's tool calls: ork's, the agent's and the workspace's. */
export async function budgetsOf(context: RunContext, session: RunSession): Promise<Budget[]> {
  const own = session.metadata[BUDGET_KEY];
  const amount = (pattern: RegExp): number | undefined =>
    Number(pattern.exec(own ?? "")?.[1]) || undefined;
  const guardrails = await agentGuardrails(
    context,
    session.agent,
    ({ rule, phases }) => /_budget$/.test(rule.builtin ?? "") && phases.includes("tool_call"),
  );
  return [
    ...own ? [{ maxCostUsd: amount(/\$([^,]+)/), maxTokens: amount(/(\d+) tokens/) }] : [],
    ...guardrails.map(({ rule: { builtin, params } }) => {
      const { max_cost_usd, max_total_tokens, expensive_models } = asObject(params);
      // The session's total does not show a member's spend, and a list of models spares the others.
      const capsCost = builtin !== "subagent_cost_budget" && expensive_models === undefined;
      return {
        maxCostUsd: capsCost ? asNumber(max_cost_usd) : undefined,
        maxTokens: asNumber(max_total_tokens),
      };
    }),
  ];
}

/** A custom tool that a budget refuses logs nothing, so a spent budget is the only sign of it. */
export async function unloggedRefusal(
  context: RunContext,
  session: RunSession,
): Promise<string | undefined> {
  if (!session.agent.tools.some(({ type }) => type === "custom")) return undefined;
  const budgets = await budgetsOf(context, session);
  if (budgets.length === 0) return undefined;
  const { usage, costUsd = 0 } = await spendOf(context, session);
  const spent = budgets.find(({ maxCostUsd = Infinity, maxTokens = Infinity }) =>
    usage && (costUsd >= maxCostUsd || totalTokens(usage) >= maxTokens)
  );
  return spent && `the run has reached its budget of ${describeBudget(spent)}, ` +
      "so the engine may have refused its custom tools";
}
