// The tools of a run, and all that it takes for it to keep to its denials, worked out before a
// message is sent.
import { type Agent, readAgent, readTool } from "../../api/resources/agent.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { asObject, isSameJson, type Json, type JsonObject } from "../../base/json.ts";
import { listWords } from "../../base/text.ts";
import { fetchAgent, type StoredAgent, storedAgent } from "../agents.ts";
import type { RunContext } from "../context.ts";
import { agentGuardrails, type RunGuardrail } from "../guardrails.ts";
import type { RunSession } from "../log/session.ts";
import { BUILT_IN_SERVER, DELEGATION_TOOL } from "./calls.ts";
import { unaskedBuiltIns, unmatchedDenials, withDenials } from "./denial.ts";
import { TOOL_LIMITS } from "./declaration.ts";
import { checkHandlers, type Handlers } from "./handlers.ts";
import { denialMetadata, denialsOf, isDenied, type ToolPattern } from "./rules.ts";

/** Holds the tools that a guardrail blocks in a run, since a session does not show its guardrails. */
const BLOCKED_KEY = "ork_blocked";

export interface ToolSettings {
  /** Stored on the run, so that it binds whoever answers later. */
  deny?: readonly ToolPattern[] | undefined;
  /** Custom tools to add to the agent's, as the engine takes them. */
  declaredTools?: readonly JsonObject[] | undefined;
  handlers?: Handlers | undefined;
}

export interface ToolPlan {
  /** The session's tools, if they have to change. */
  changed: Json[] | undefined;
  /** To add to the session's. */
  metadata: Record<string, string>;
  /** Needed where a change of tools does not reach, and possible only for a new session. */
  roster: { blocked: string[]; guardrail: RunGuardrail; problem: string } | undefined;
}

/** `stored` is the metadata of a run that exists. One that `isUnderWay` cannot change its tools. */
export async function planTools(
  context: RunContext,
  { agent, tools: own }: StoredAgent,
  settings: ToolSettings & { stored?: Readonly<Record<string, string>>; isUnderWay?: boolean },
): Promise<ToolPlan> {
  const { declaredTools = [], handlers, stored, isUnderWay = false } = settings;
  const known = denialsOf({ metadata: stored ?? {} });
  const deny = settings.deny?.filter(({ text }) => !known.some((old) => old.text === text)) ?? [];
  const nameOf = (tool: Json): string => readTool(tool).name ?? "";
  const isServerTool = (tool: Json): boolean =>
    handlers?.byName.get(nameOf(tool))?.server !== undefined;
  if (isUnderWay && declaredTools.some(isServerTool) && !own.some(isServerTool)) {
    await context.warn("the run has no tool of these MCP servers, and cannot get one mid-turn");
  }
  // A server's tools may differ from one start to the next, which must not stop a run from resuming.
  const added = declaredTools.filter((declared) =>
    !(isUnderWay && isServerTool(declared)) &&
    !agent.tools.some(({ name, description, input_schema }) =>
      name === declared.name && description === declared.description &&
      isSameJson(input_schema, declared.input_schema)
    )
  );
  const offered = [
    ...own.filter((tool) => !added.some(({ name }) => name === nameOf(tool))),
    ...added,
  ];
  checkHandlers(handlers, offered.map((tool) => readTool(tool)));
  const tools = offered.filter((tool) =>
    isUnderWay || !isServerTool(tool) ||
    !isDenied([...known, ...deny], { name: nameOf(tool), server: undefined })
  );
  if (tools.length > TOOL_LIMITS.count) {
    throw new UsageError(
      `the run would have ${tools.length} tools, and the engine takes ${TOOL_LIMITS.count}`,
      { hints: ["--deny 'SERVER__*' leaves out the tools of an MCP server."] },
    );
  }
  const isChanged = tools.length !== own.length || tools.some((tool) => !own.includes(tool));

  const denial = withDenials(tools, {
    deny: [...known, ...deny],
    hasSkills: agent.skills.length > 0,
  });
  const members = deny.length === 0 ? [] : await Promise.all(
    (agent.multiagent?.agents ?? []).filter(({ id }) => id !== agent.id)
      .map(async (member) => (await fetchAgent(context, member)).agent),
  );
  for (
    const warning of unmatchedDenials([readAgent({ ...agent, tools: offered }), ...members], deny)
  ) {
    await context.warn(warning);
  }
  if (denial.askingServers.length > 0 && await mayGuardrailAsk(context, agent)) {
    await context.warn(
      `to keep the denial, every tool of ${listWords(denial.askingServers.map(quote), "and")} ` +
        "asks first in this run. ork does not approve the others itself, since a guardrail may " +
        "be what asks.",
    );
  }
  const roster = rosterRestriction(agent, { members, deny });
  const blocked = stored?.[BLOCKED_KEY]?.split(" ") ?? [];
  return {
    changed: denial.changed || isChanged ? denial.tools : undefined,
    metadata: {
      ...denialMetadata(deny, { isNewRun: !stored }),
      ...roster && !stored && { [BLOCKED_KEY]: roster.blocked.join(" ") },
    },
    roster: roster?.blocked.every((name) => blocked.includes(name)) ? undefined : roster,
  };
}

/** Whether some guardrail of the agent could ask for an approval. */
export async function mayGuardrailAsk(context: RunContext, agent: Agent): Promise<boolean> {
  const asking = await agentGuardrails(
    context,
    agent,
    ({ phases, rule }) =>
      phases.includes("tool_call") && rule.on_false !== "deny" && rule.builtin !== "block_tools",
  );
  return asking.length > 0;
}

function rosterRestriction(
  agent: Agent,
  { members, deny }: { members: readonly Agent[]; deny: readonly ToolPattern[] },
): ToolPlan["roster"] {
  const exposed = members.map(({ name = "", tools }) => ({
    name,
    tools: unaskedBuiltIns(tools, deny),
  })).filter(({ tools }) => tools.length > 0);
  const builtIns = [...new Set(exposed.flatMap(({ tools }) => tools))].sort();
  const delegates = agent.multiagent !== undefined &&
    isDenied(deny, { name: DELEGATION_TOOL, server: undefined });
  if (builtIns.length === 0 && !delegates) return undefined;
  const blocked = [...builtIns, ...delegates ? [DELEGATION_TOOL] : []];
  const tools = blocked.map((name) =>
    name === DELEGATION_TOOL ? name : `mcp__${BUILT_IN_SERVER}__${name}`
  );
  const names = listWords(exposed.map(({ name }) => quote(name)), "and");
  return {
    blocked,
    guardrail: {
      name: `ork: deny ${blocked.join(", ")}`,
      builtin: "block_tools",
      params: { tools },
      phases: ["tool_call"],
    },
    problem: builtIns.length > 0
      ? `a run's own tools do not bind its roster, where ${names} would run ` +
        `${listWords(builtIns, "and")} without asking`
      : "a run's own tools cannot stop it from delegating to its roster",
  };
}

export function unenforceable(problem: string, hint: string): UsageError {
  return new UsageError(`the denial cannot hold: ${problem}`, { hints: [hint] });
}

/** Whether the session, as the server reports it, would run a denied tool without asking. */
export function wouldRunDenied(session: RunSession, deny: readonly ToolPattern[]): boolean {
  const { agent, tools } = storedAgent(asObject(session.raw).agent);
  return deny.length > 0 &&
    withDenials(tools, { deny, hasSkills: agent.skills.length > 0 }).changed;
}
