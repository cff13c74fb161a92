import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { MCP_SERVER, TOOLS } from "./agent_tools.ts";
import {
  AGENT_REFERENCE,
  agentAt,
  checkReferences,
  membersOf,
  merged,
  OVERRIDABLE,
  showSnapshot,
} from "./agents.ts";
import { logOf, OPENING_EVENTS, withOutcomeId } from "./events.ts";
import { deliver } from "./harness.ts";
import {
  type Call,
  createdWithin,
  isNewestFirst,
  listParameter,
  matching,
  METADATA,
  METADATA_PATCH,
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
import { SessionLog } from "./log.ts";
import { evaluationsOf, verdictsOf } from "./outcomes.ts";
import { checkedResources, RESOURCE, resourcesOf, showResource } from "./session_resources.ts";
import { checkVaults } from "./vaults.ts";
import type { Workspace } from "./workspace.ts";

// Unlike an agent's own fields, a list cannot be `null` here, and a server needs its `type`.
const OVERRIDES = z.strictObject({
  model: OVERRIDABLE.model,
  system: z.string().max(100_000).nullable(),
  tools: TOOLS,
  mcp_servers: z.array(MCP_SERVER.required()).max(20),
  skills: OVERRIDABLE.skills.nonoptional().refine(Array.isArray),
  guardrail_ids: z.array(text()).max(64),
}).partial();
const TITLE = z.string().max(1024).nullish();

const CREATE = z.strictObject({
  agent: z.union([
    AGENT_REFERENCE,
    OVERRIDES.extend({
      type: z.literal("agent_with_overrides"),
      id: text(),
      version: z.int().optional(),
    }),
  ]).optional(),
  agent_id: text().optional(),
  environment_id: text(),
  title: TITLE,
  metadata: METADATA.optional(),
  vault_ids: z.array(text()).default([]),
  resources: z.array(RESOURCE).max(100).default([]),
  initial_events: z.array(z.union(OPENING_EVENTS)).max(50).default([]),
}).refine(({ agent, agent_id }) => !agent !== !agent_id, "give one of agent and agent_id");

const UPDATE = z.strictObject({
  title: TITLE,
  metadata: METADATA_PATCH.nullish(),
  agent: OVERRIDES.pick({ tools: true, mcp_servers: true, model: true }).optional(),
});

/** A new model inherits no speed or effort, and guardrails add to the agent's. */
function overridden(agent: Row, overrides: Row): Row {
  const guardrail_ids = [...new Set([...agent.guardrail_ids, ...overrides.guardrail_ids ?? []])];
  const base = overrides.model ? omit(agent, "model") : agent;
  return merged(base, { ...overrides, guardrail_ids });
}

export const noTokens = () => ({
  input_tokens: 0,
  output_tokens: 0,
  cache_read_input_tokens: 0,
  cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 0 },
});

export function createSession(workspace: Workspace, body: Row): SessionLog {
  const { ignoredFields } = workspace.behaviour;
  const given = omit(parse(CREATE, body), ...ignoredFields);
  const reference = omit(given.agent ?? { id: given.agent_id }, ...ignoredFields);
  const overrides = omit(reference, "type", "id", "version");
  const agent = overridden(agentAt(workspace, reference), overrides);
  checkReferences(workspace, overrides);
  refuseIf(agent.skills.some(({ type }) => type === "anthropic"), 400, "unsupported skill");
  // `latest` is resolved when a session is made, and the session shows the version that it got.
  agent.skills = agent.skills.map((skill) =>
    (skill.version ?? "latest") === "latest"
      ? { ...skill, version: workspace.skills.find(skill.skill_id)?.latest_version }
      : skill
  );
  const environment = workspace.environments.get(given.environment_id, { live: true });
  checkVaults(workspace, given.vault_ids);
  const resources = checkedResources(workspace, given.resources);
  const onRunner = environment.config.type === "self_hosted" || agent.metadata.harness === "mock";
  const session = workspace.sessions.add({
    title: given.title ?? null,
    status: "idle",
    agent,
    agent_id: agent.id,
    agent_version: agent.version,
    tools: overrides.tools ?? null,
    mcp_servers: overrides.mcp_servers ?? null,
    environment_id: environment.id,
    runner_id: onRunner ? "stand-in-runner" : null,
    // Nothing on the standard path ever moves it on from `pending`.
    distribution_state: onRunner ? "assigned" : "pending",
    vault_ids: given.vault_ids,
    metadata: patched(given.metadata),
    timing: { started_at: null, last_active_at: null },
    usage: noTokens(),
    deployment_id: null,
    archived_at: null,
  });
  for (const fields of resources) {
    workspace.sessionResources.add({ ...fields, session: session.id });
  }
  const log = new SessionLog(workspace, session);
  workspace.logs.set(session.id, log);
  deliver(log, given.initial_events.map(withOutcomeId));
  return log;
}

const BETA_ONLY = [
  "agent_id",
  "agent_version",
  "tools",
  "mcp_servers",
  "runner_id",
  "distribution_state",
];

export function showSession(session: Row, call: Pick<Call, "workspace" | "beta">): Row {
  const { workspace, beta } = call;
  const log = workspace.logs.get(session.id)!;
  const until = session.archived_at ? Date.parse(session.archived_at) : workspace.time();
  const duration_seconds = Math.floor((until - Date.parse(session.created_at)) / 1000);
  const agents = membersOf(workspace, session.agent).map((member) => showSnapshot(member, call));
  return {
    ...beta ? { ...session, outcome: verdictsOf(log).at(-1) ?? null } : omit(session, ...BETA_ONLY),
    agent: {
      ...showSnapshot(session.agent, call),
      multiagent: session.agent.multiagent && { type: "coordinator", agents },
    },
    resources: resourcesOf(workspace, session).map((row) => showResource(row, call)),
    outcome_evaluations: evaluationsOf(log, call),
    stats: { active_seconds: 0, duration_seconds },
  };
}

function listSessions(call: Call) {
  const { workspace, query } = call;
  const statuses = listParameter(query, "statuses");
  const known = ["idle", "running", "rescheduling", "terminated"];
  refuseIf(statuses.some((status) => !known.includes(status)), 400, "invalid status");
  const wanted = [...query].filter(([name]) => name.startsWith("metadata_"));
  refuseIf(wanted.length > 16, 400, "invalid metadata filters");
  const store = query.get("memory_store_id");
  const sessions = workspace.sessions.listed(query)
    .filter(matching(query, "agent_id", "agent_version", "deployment_id"))
    .filter(createdWithin(query))
    .filter(({ status }) => statuses.length === 0 || statuses.includes(status))
    .filter(({ metadata }) => wanted.every(([name, value]) => metadata[name.slice(9)] === value))
    .filter((session) =>
      !store || resourcesOf(workspace, session).some((row) => row.memory_store_id === store)
    );
  const ordered = isNewestFirst(query, "desc") ? sessions : sessions.reverse();
  const { data, next_page } = page(ordered, query);
  return { data: data.map((session) => showSession(session, call)), next_page, prev_page: null };
}

export const SESSION_ROUTES: Routes = {
  "GET /v1/sessions": listSessions,
  "POST /v1/sessions": (call) =>
    showSession(createSession(call.workspace, call.body).session, call),
  "GET /v1/sessions/:id": (call) => showSession(logOf(call).session, call),
  "POST /v1/sessions/:id"(call) {
    const log = logOf(call);
    const { session } = log;
    const { agent: overrides = {}, ...given } = parse(UPDATE, call.body);
    const closed = session.archived_at || session.status === "terminated";
    refuseIf(closed, 409, "archived or terminated sessions cannot be updated");
    const busy = Object.keys(overrides).length > 0 && session.status !== "idle";
    refuseIf(busy, 409, "session must be idle to update agent configuration");
    const next = {
      ...given,
      ...pick(overrides, "tools", "mcp_servers"),
      agent: overridden(session.agent, overrides),
      metadata: patched(session.metadata, given.metadata),
    };
    const changed = Object.keys(next).filter((key) => !isDeepStrictEqual(next[key], session[key]));
    if (changed.length > 0) {
      call.workspace.sessions.update(session, next);
      const shown = omit(pick(showSession(session, call), ...changed), "tools", "mcp_servers");
      log.append({ type: "session.updated", ...shown }, "registry");
    }
    return showSession(session, call);
  },
  "POST /v1/sessions/:id/archive"(call) {
    const log = logOf(call);
    call.workspace.sessions.archive(log.session);
    log.append({ type: "session.archived" }, "registry");
    return showSession(log.session, call);
  },
  "DELETE /v1/sessions/:id"(call) {
    const log = logOf(call);
    log.append({ type: "session.deleted" }, "registry");
    return call.workspace.sessions.delete(log.session);
  },
  "GET /v1/sessions/:id/outcome"({ workspace, params }) {
    const log = workspace.logs.get(params.id);
    return (log && verdictsOf(log).at(-1)) ?? null;
  },
};
