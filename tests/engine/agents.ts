import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { checkTools, MCP_SERVERS, TOOLS, withDefaults } from "./agent_tools.ts";
import {
  createdWithin,
  METADATA,
  METADATA_PATCH,
  newId,
  omit,
  page,
  parse,
  patched,
  pick,
  refuseIf,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import { usualRoutes, type Workspace } from "./workspace.ts";

export const HARNESSES = [
  { id: "claude_agent_sdk", provider: "anthropic", modes: ["separate"] },
  { id: "claude_code", provider: "anthropic", modes: ["colocated"] },
  { id: "codex_sdk", provider: "openai", modes: ["separate"] },
  { id: "mock", provider: "mock", modes: ["colocated"] },
];

const EFFORT = z.enum(["low", "medium", "high", "xhigh", "max", "ultra"]);
const VERSION = z.int().positive().optional();

export const AGENT_REFERENCE = z.union([
  text().transform((id) => ({ id })),
  z.strictObject({ type: z.literal("agent"), id: text(), version: VERSION }),
]);

export const OVERRIDABLE = {
  model: z.union([
    text().transform((id) => ({ id })),
    z.strictObject({
      id: text(),
      provider: text().optional(),
      speed: z.enum(["standard", "fast"]).nullish(),
      effort: z.union([EFFORT, z.strictObject({ type: EFFORT }).transform(({ type }) => type)])
        .nullish(),
    }),
  ]),
  system: z.string().nullish(),
  tools: TOOLS.nullish(),
  mcp_servers: MCP_SERVERS.nullish(),
  skills: z.array(z.strictObject({
    type: z.enum(["custom", "anthropic"]),
    skill_id: text(),
    version: text().default("latest"),
  })).max(500).nullish(),
  guardrail_ids: z.array(text()).max(64).transform((ids) => [...new Set(ids)]).nullish(),
};

const CREATE = z.strictObject({
  ...OVERRIDABLE,
  name: text(256),
  description: z.string().max(2048).nullish(),
  metadata: METADATA.optional(),
  multiagent: z.strictObject({
    type: z.literal("coordinator"),
    agents: z.array(z.union([AGENT_REFERENCE, z.strictObject({ type: z.literal("self") })]))
      .min(1).max(20),
  }).nullish(),
});
const UPDATE = CREATE.partial().extend({ metadata: METADATA_PATCH.nullish(), version: VERSION });

const harnessOf = ({ metadata }: Row) => metadata?.harness ?? "claude_agent_sdk";

/** The version of a live agent that a reference names, by default its latest. */
export function agentAt(workspace: Workspace, { id, version }: Row): Row {
  const agent = workspace.agents.get(id, { live: true });
  const found = workspace.agentVersions.get(agent.id)![(version ?? agent.version) - 1];
  refuseIf(!found, 404, "not found");
  return found;
}

/** The agent with the given fields replaced. */
export function merged(agent: Row, given: Row): Row {
  const next = { description: null, system: null, multiagent: null, ...agent, ...given };
  for (const list of ["tools", "mcp_servers", "skills", "guardrail_ids"]) next[list] ??= [];
  next.metadata = patched(agent.metadata, given.metadata);
  const harness = HARNESSES.find(({ id }) => id === harnessOf(next));
  refuseIf(!harness, 400, "unknown harness");
  const model = { ...given.model?.id === agent.model?.id && agent.model, ...next.model };
  next.model = {
    id: model.id,
    provider: model.provider ?? harness!.provider,
    speed: model.speed ?? "standard",
    effort: model.effort ?? (model.id.startsWith("claude-") ? "high" : null),
  };
  checkTools(next);
  return next;
}

function revised(workspace: Workspace, agent: Row, given: Row): Row {
  const next = merged(agent, given);
  const guardrails = workspace.guardrails.live().map(({ id }) => id);
  refuseIf(next.guardrail_ids.some((id) => !guardrails.includes(id)), 400, "unknown guardrail");
  for (const { type, skill_id } of given.skills ?? []) {
    const known = type !== "custom" || workspace.skills.all().some(({ id }) => id === skill_id);
    refuseIf(!known, 400, "unknown skill");
  }
  if (!given.multiagent) return next;
  const agents = given.multiagent.agents.map((entry) => {
    if (entry.type === "self") return { type: "agent", id: agent.id, version: agent.version + 1 };
    const member = agentAt(workspace, entry);
    refuseIf(member.multiagent, 400, "a member cannot be a coordinator");
    return { type: "agent", id: member.id, version: member.version };
  });
  return { ...next, multiagent: { type: "coordinator", agents } };
}

export function showAgent(agent: Row, { beta }: { beta: boolean }): Row {
  if (beta) return { ...agent, model: pick(agent.model, "provider", "id") };
  const { id, speed, effort } = agent.model;
  return {
    ...omit(agent, "guardrail_ids"),
    model: { id, speed, ...effort && { effort: { type: effort } } },
    tools: agent.tools.map(withDefaults),
  };
}

export const AGENT_ROUTES: Routes = {
  ...usualRoutes("/v1/agents", ({ agents }) => agents, { show: showAgent }),
  "GET /v1/agents": ({ workspace, query, beta }) =>
    page(
      workspace.agents.listed(query).filter(createdWithin(query))
        .map((agent) => showAgent(agent, { beta })),
      query,
    ),
  "POST /v1/agents"(call) {
    const { workspace } = call;
    const fields = revised(workspace, { id: newId("agt"), version: 0 }, parse(CREATE, call.body));
    const agent = workspace.agents.add({ ...fields, version: 1, archived_at: null });
    workspace.agentVersions.set(agent.id, [{ ...agent }]);
    return showAgent(agent, call);
  },
  "GET /v1/agents/:id"(call) {
    const { agents, agentVersions } = call.workspace;
    const agent = agents.get(call.params.id);
    const version = call.query.get("version");
    const found = version ? agentVersions.get(agent.id)![Number(version) - 1] : agent;
    refuseIf(!found, 404, "not found");
    return showAgent(found, call);
  },
  "POST /v1/agents/:id"(call) {
    const { agents, agentVersions } = call.workspace;
    const agent = agents.get(call.params.id);
    const { version = agent.version, ...given } = parse(UPDATE, call.body);
    refuseIf(version !== agent.version, 409, "version mismatch");
    const next = revised(call.workspace, agent, given);
    refuseIf(harnessOf(next) !== harnessOf(agent), 400, "the harness cannot change");
    if (!isDeepStrictEqual(next, agent)) {
      agentVersions.get(agent.id)!.push({
        ...agents.update(agent, { ...next, version: version + 1 }),
      });
    }
    return showAgent(agent, call);
  },
  "GET /v1/agents/:id/versions"({ workspace, params, query, beta }) {
    const versions = workspace.agentVersions.get(workspace.agents.get(params.id).id)!;
    return page(versions.toReversed().map((agent) => showAgent(agent, { beta })), query, {
      key: ({ version }) => version,
    });
  },
};
