// The guardrails that the stand-in enforces. Those of any other type are stored and let all pass.
import type { Row } from "./http.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Verdict {
  verdict: "ask" | "deny";
  reason?: string;
  /** Records that the user approved, so that the same question is not asked again. */
  approve?(): void;
}

interface Check {
  /** The qualified name of the tool. A request has none. */
  tool: string | undefined;
  model: string;
  params: Row;
  spent: Sandbox["log"]["spent"];
  state: Row;
}

const deny = (reason: string): Verdict => ({ verdict: "deny", reason });

const isNamed = ({ tool, params }: Check) =>
  params.tools.some((pattern: string) =>
    new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(tool!)
  );

/** Only a tool call can ask, and it asks once for each threshold. */
function askAt(thresholds: number[] = [], used: number, { tool, state }: Check) {
  const crossed = Math.max(0, ...thresholds.filter((threshold) => used >= threshold));
  if (!tool || crossed <= (state.approved ?? 0)) return undefined;
  return { verdict: "ask", approve: () => state.approved = crossed } satisfies Verdict;
}

function whenUnpriced({ tool, params, state }: Check): Verdict | undefined {
  if (params.on_unpriced === "deny") {
    return deny(
      "This session is using a model with no price data, so its budget cannot be enforced.",
    );
  }
  if (tool) return { verdict: "ask", approve: () => state.unmetered = true };
  if (state.warned) {
    return deny(
      "This session is still using a model with no price data and no approval to run unmetered.",
    );
  }
  state.warned = true;
}

const RULES: Record<string, (check: Check) => Verdict | undefined> = {
  block_tools: (check) =>
    isNamed(check) ? deny(check.params.reason ?? `Tool ${check.tool} is blocked.`) : undefined,
  require_approval_for_tools: (check) => isNamed(check) ? { verdict: "ask" } : undefined,
  token_budget(check) {
    const { params: { max_total_tokens: most, ask_thresholds }, spent: { tokens } } = check;
    return tokens >= most
      ? deny(`This session has reached its budget of ${most} tokens (used ${tokens}).`)
      : askAt(ask_thresholds, tokens, check);
  },
  cost_budget(check) {
    const { params, spent, state, model } = check;
    const { max_cost_usd: most = Infinity, expensive_models: expensive = [] } = params;
    if (spent.unpriced && !state.unmetered && params.on_unpriced !== "allow") {
      return whenUnpriced(check);
    }
    if (spent.usd < most) return askAt(params.ask_thresholds_usd, spent.usd, check);
    if (expensive.length > 0 && !expensive.some((part) => model.includes(part.toLowerCase()))) {
      return undefined;
    }
    return deny(
      `This session has reached its $${most.toFixed(2)} budget (spent $${spent.usd.toFixed(2)}). ` +
        "Switch to a less expensive model to continue.",
    );
  },
};

/** The objections to a request, or to a call of `tool` by `agent`. */
export function verdictsOn({ log, guardrails }: Sandbox, agent: Row, tool?: string): Verdict[] {
  return guardrails
    .filter(({ phases }) => phases.includes(tool ? "tool_call" : "request"))
    .flatMap(({ id, rule: { builtin, params = {} } }) => {
      const state = log.guardrailState[id] ??= {};
      return RULES[builtin]?.({ tool, model: agent.model.id, params, spent: log.spent, state }) ??
        [];
    });
}

export const denials = (verdicts: Verdict[]) =>
  verdicts.flatMap(({ verdict, reason }) => verdict === "deny" ? [reason!] : []);

/** A runner takes only rules of the phase `request`, and a budget only with these two harnesses. */
export const runnerAccepts = ({ guardrails, agent }: Sandbox) =>
  guardrails.every(({ phases, rule }) =>
    phases.join() === "request" &&
    (!/_budget$/.test(rule.builtin) || ["codex_sdk", "pi_sdk"].includes(agent.metadata.harness))
  );
