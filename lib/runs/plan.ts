// From a run's settings to the request that creates its session. One plan can start many runs.
import { VAULTS } from "../api/collections.ts";
import { MissingGroupError } from "../api/errors.ts";
import { quote, UsageError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { fetchRunAgent } from "./agents.ts";
import type { RunContext } from "./context.ts";
import { BUDGET_KEY, budgetGuardrails, describeBudget } from "./cost/budget.ts";
import { isSelfHosted } from "./environment.ts";
import { ensureGuardrails } from "./guardrails.ts";
import { checkMetadata, type Requested, type RunSettings } from "./settings.ts";
import type { Answering } from "./tools/answering.ts";
import { planTools, type ToolPlan, unenforceable } from "./tools/restrictions.ts";

export interface RunPlan extends Answering {
  request: Requested & { environmentId: string; vaultIds: string[] | undefined };
}

/** These take a budget only if it is checked before each message and at no other time. */
const REQUEST_ONLY_HARNESSES = ["codex_sdk", "pi_sdk"];

/** It creates nothing but guardrails, and reads the agent only if a setting depends on it. */
export async function planRun(
  context: RunContext,
  settings: RunSettings & { environmentId: string },
): Promise<RunPlan> {
  const { environmentId, approve, deny = [], handlers, declaredTools = [], budget = {} } = settings;
  const vaultIds = settings.vaults && await context.names.idsOf(VAULTS, settings.vaults);
  const limit = describeBudget(budget);
  const needsAgent = deny.length > 0 || handlers || declaredTools.length > 0 || limit;
  const { overrides = {}, metadata: marks } = settings.agent.draft ?? {};
  const stored = needsAgent ? await fetchRunAgent(context, settings.agent) : undefined;
  const tools = stored && await planTools(context, stored, settings);
  const metadata = {
    ...settings.metadata,
    ...marks,
    ...tools?.metadata,
    ...limit && { [BUDGET_KEY]: limit },
  };
  checkMetadata(metadata);
  const harness = stored?.agent.metadata.harness ?? "";
  const guardrailIds = await attachGuardrails(context, settings, {
    harness,
    roster: tools?.roster,
  });
  // What was checked is what runs, even if the agent is updated meanwhile.
  const { id, version = stored?.agent.version } = settings.agent;
  const agent: JsonObject = {
    id,
    version,
    ...overrides,
    model: settings.model ?? overrides.model,
    system: settings.system ?? overrides.system,
    tools: tools?.changed ?? overrides.tools,
    skills: settings.skills ?? overrides.skills,
    guardrail_ids: guardrailIds,
  };
  return { request: { agent, metadata, environmentId, vaultIds }, approve, handlers };
}

/** The `agent` of the request, in the shortest form that says it all. */
export function agentField({ id, version, ...overrides }: JsonObject): JsonObject | string {
  if (Object.values(overrides).some((value) => value !== undefined)) {
    return { type: "agent_with_overrides", id, version, ...overrides };
  }
  return version === undefined ? String(id) : { type: "agent", id, version };
}

async function attachGuardrails(
  context: RunContext,
  { environmentId, budget = {} }: RunSettings & { environmentId: string },
  { harness, roster }: { harness: string; roster: ToolPlan["roster"] },
): Promise<string[] | undefined> {
  const limit = describeBudget(budget);
  if (!limit && !roster) return undefined;
  const rosterHint = "Make that tool ask first, or disable it, on the member.";
  const isRequestOnly = REQUEST_ONLY_HARNESSES.includes(harness);
  // A runner refuses the whole session for a guardrail that it cannot enforce.
  if (harness === "mock" || await isSelfHosted(context, environmentId)) {
    if (roster) throw unenforceable(roster.problem, rosterHint);
    if (!isRequestOnly) {
      throw new UsageError(`a self-hosted runner cannot enforce the limit of ${limit}`, {
        hints: ["Use a cloud environment, or leave the limit out."],
      });
    }
  }
  const phases = isRequestOnly ? ["request"] : ["request", "tool_call"];
  const wanted = [...budgetGuardrails(budget, phases), ...roster ? [roster.guardrail] : []];
  const ids = await ensureGuardrails(context, wanted).catch((error: unknown) => {
    if (!(error instanceof MissingGroupError)) throw error;
    if (roster) throw unenforceable(roster.problem, rosterHint);
    throw error.addHints("A limit on cost or tokens needs the engine's guardrails.");
  });
  if (roster) {
    await context.warn(
      `${roster.problem}, so the guardrail "${roster.guardrail.name}" is attached.`,
    );
  }
  if (limit && isRequestOnly) {
    await context.warn(`the harness ${quote(harness)} checks the limit only before each message`);
  }
  return ids;
}
