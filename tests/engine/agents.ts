import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { checkTools, MCP_SERVER, TOOLS, withDefaults } from "./agent_tools.ts";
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
import { checkedModel, harnessOf } from "./models.ts";
import { usualRoutes, type Workspace } from "./workspace.ts";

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
  mcp_servers: z.array(MCP_SERVER).max(20).nullish(),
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
  const inherited = given.model?.id === agent.model?.id && agent.model;
  next.model = checkedModel(next, { ...inherited, ...next.model });
  checkTools(next);
  return next;
}

/** Refuses a guardrail or a custom skill that does not exist. */
export function checkReferences({ guardrails, skills, skillVersions }: Workspace, fields: Row) {
  refuseIf(fields.guardrail_ids?.some((id) => !guardrails.isLive(id)), 400, "unknown guardrail");
  const hasVersion = ({ skill_id, version }: Row) =>
    version === "latest" ||
    skillVersions.all().some((row) => row.skill_id === skill_id && row.version === version);
  const isUnknown = (skill: Row) =>
    skill.type === "custom" && !(skills.find(skill.skill_id) && hasVersion(skill));
  refuseIf(fields.skills?.some(isUnknown), 400, "unknown skill");
}

/** The roster, each member at its pinned version. */
export function membersOf({ agentVersions }: Workspace, { multiagent }: Row): Row[] {
  return multiagent?.agents.map(({ id, version }) => agentVersions.get(id)![version - 1]) ?? [];
}

function revised(workspace: Workspace, agent: Row, given: Row): Row {
  const next = merged(agent, given);
  checkReferences(workspace, { guardrail_ids: next.guardrail_ids, skills: given.skills });
  if (!given.multiagent) return next;
  refuseIf(harnessOf(next) === "codex_sdk", 400, "codex_sdk does not support multiagent rosters");
  const agents = given.multiagent.agents.map((entry) => {
    if (entry.type === "self") return { type: "agent", id: agent.id, version: agent.version + 1 };
    const member = agentAt(workspace, entry);
    refuseIf(member.multiagent, 400, "a member cannot be a coordinator");
    refuseIf(harnessOf(member) === "codex_sdk", 400, "a member cannot use codex_sdk");
    refuseIf(member.model.speed !== next.model.speed, 400, "a roster must share one model.speed");
    return { type: "agent", id: member.id, version: member.version };
  });
  const repeats = new Set(agents.map(({ id }) => id)).size < agents.length;
  refuseIf(repeats, 400, "a roster's entries must be distinct");
  return { ...next, multiagent: { type: "coordinator", agents } };
}

function showAgent(agent: Row, { beta }: { beta: boolean }): Row {
  if (beta) return { ...agent, model: pick(agent.model, "provider", "id") };
  const { id, speed, effort } = agent.model;
  return {
    ...omit(agent, "guardrail_ids"),
    model: { id, speed, ...effort && { effort: { type: effort } } },
    tools: agent.tools.map(withDefaults),
    mcp_servers: agent.mcp_servers.map((server) => ({ ...server, type: "url" })),
  };
}

/** An agent as a session or a thread shows it. */
export function showSnapshot(agent: Row, dialect: { beta: boolean }): Row {
  const hidden = ["metadata", "guardrail_ids", "multiagent"];
  return omit(showAgent(agent, dialect), ...hidden, "archived_at", "created_at", "updated_at");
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
    // The times are the agent's, whichever version is asked for.
    return showAgent({ ...found, ...pick(agent, "created_at", "updated_at") }, call);
  },
  "POST /v1/agents/:id"(call) {
    const { agents, agentVersions } = call.workspace;
    const agent = agents.get(call.params.id);
    const { version = agent.version, ...given } = parse(UPDATE, call.body);
    refuseIf(version !== agent.version, 409, "version mismatch");
    const next = revised(call.workspace, agent, given);
    refuseIf(harnessOf(next) !== harnessOf(agent), 400, "the harness cannot change");
    // The engine compares in the request's dialect, which can hide a change of policy.
    const compared = (row: Row) =>
      call.beta ? row : { ...row, ...pick(showAgent(row, call), "tools", "mcp_servers") };
    if (!isDeepStrictEqual(compared(next), compared(agent))) {
      agentVersions.get(agent.id)!.push({
        ...agents.update(agent, { ...next, version: version + 1 }),
      });
    }
    return showAgent(agent, call);
  },
  "GET /v1/agents/:id/versions"({ workspace, params, query, beta }) {
    const versions = workspace.agentVersions.get(workspace.agents.get(params.id).id)!;
    const show = (agent: Row) => showAgent({ ...agent, created_at: agent.updated_at }, { beta });
    return page(versions.toReversed().map(show), query, {
      key: ({ version }) => version,
    });
  },
};
