import * as z from "zod";
import type { ApiClient, ApiRequest } from "../../api/client.ts";
import { AGENTS } from "../../api/collections.ts";
import { LARGEST_PAGE, listAll } from "../../api/paging.ts";
import { readAgent } from "../../api/resources/agent.ts";
import { agentWarnings, DEFAULT_HARNESS } from "../../api/setup_warnings.ts";
import type { Input } from "../../system/input.ts";
import { UsageError } from "../../base/errors.ts";
import { asObject, isObject, type Json, type JsonObject } from "../../base/json.ts";
import { isRedactionOf } from "../url_secrets.ts";
import { checkPrompt, checkRedactedUrls, checkRepeats } from "./agent_checks.ts";
import { checkAgainstHarness } from "./agent_harness.ts";
import {
  describeAlias,
  harnessOf,
  MODEL,
  modelForAlias,
  modelUpdate,
  modelWithoutDefaults,
  normalModel,
  warnAboutEffort,
  withOmittedModelFields,
} from "./agent_model.ts";
import { isSelf, mapReferences, mapRoster } from "./agent_references.ts";
import { checkTools, MCP_SERVER, TOOL } from "./agent_tools.ts";
import { compact, LATEST, metadataPatch, postChanged, unlessDefault } from "./fields.ts";
import type { Kind, Update } from "./kind.ts";
import {
  filledText,
  identity,
  METADATA,
  object,
  optional,
  PINNED_AGENT,
  reference,
} from "./schemas.ts";
import {
  approvalsLost,
  isMcpToolset,
  keepingNoPolicy,
  normalTool,
  storedTool,
  toolBody,
} from "./toolsets.ts";

export const LONGEST_DESCRIPTION = 2048;

const SKILL = object({
  type: z.enum(["custom", "anthropic"]),
  skill_id: filledText().describe("The title or id of a custom skill, or an Anthropic skill's id."),
  version: optional(
    filledText(),
    'The version to stay on, or "latest" to float. By default, apply pins a skill that it manages.',
  ),
});

const MEMBER = z.union([
  reference("an agent"),
  z.discriminatedUnion("type", [PINNED_AGENT, object({ type: z.literal("self") })]),
]);

export const AGENT: Kind = {
  name: "Agent",
  collection: AGENTS,
  schema: object({
    name: identity(256),
    description: optional(z.string().max(LONGEST_DESCRIPTION), "What the agent is for."),
    model: MODEL.describe("A model's id, alone or with settings."),
    system: optional(z.string(), "The system prompt."),
    system_file: optional(filledText(), "A file with the system prompt, relative to the manifest."),
    tools: optional(z.array(TOOL).max(128), "What the agent can do. Nothing by default."),
    mcp_servers: optional(z.array(MCP_SERVER).max(20), "Each needs an mcp_toolset in tools."),
    skills: optional(z.array(SKILL).max(500), "The skills that the agent can load."),
    guardrail_ids: optional(z.array(reference("a guardrail")).max(64), "Guardrails to apply."),
    multiagent: optional(
      object({ type: z.literal("coordinator"), agents: z.array(MEMBER).min(1).max(20) }),
      "Makes the agent a coordinator of these agents.",
    ),
    metadata: METADATA,
  }),
  check: (fields) => [...checkPrompt(fields), ...checkTools(fields), ...checkRepeats(fields)],
  checkBeforeWrite: async (
    fields,
    { harnesses },
  ) => [...checkRedactedUrls(fields), ...checkAgainstHarness(fields, await harnesses())],
  setupWarnings: agentWarnings,
  localContent: { field: "system_file", read: readPrompt },
  mapReferences,
  completeRows: addSecondDialect,
  fieldsOf: (row) => ({
    ...row,
    tools: readAgent(row).tools.map(storedTool),
    skills: readAgent(row).skills.map((skill) => ({ ...skill, version: skill.version ?? LATEST })),
    // The server answers `self` with the agent's own id.
    multiagent: mapRoster(row, (member) => member.id === row.id ? { type: "self" } : member),
  }),
  carryOver,
  normalise(fields): JsonObject {
    const { description, system, tools, mcp_servers, skills, guardrail_ids, metadata } = readAgent(
      fields,
    );
    return compact({
      description,
      model: normalModel(fields),
      system,
      tools: tools.map((tool) => normalTool(tool)),
      mcp_servers: mcp_servers.map(({ name, url }) => ({ name, url })),
      skills: skills.map(({ type, skill_id, version }) =>
        compact({ type, skill_id, version: unlessDefault(LATEST, version) })
      ),
      guardrail_ids,
      multiagent: fields.multiagent,
      metadata,
    });
  },
  fillOmitted: (desired, current) =>
    compact({
      ...desired,
      model: withOmittedModelFields(desired, current),
      metadata: withRuntimeKeys(desired, current),
    }),
  warnAboutOmitted: warnAboutEffort,
  withoutDefaults(current): JsonObject {
    const { harness: _, ...others } = asObject(current.metadata);
    const metadata = harnessOf(current) === DEFAULT_HARNESS ? others : current.metadata;
    const tools = readAgent(current).tools.map((tool) => normalTool(tool, { brief: true }));
    return compact({ ...current, model: modelWithoutDefaults(current), tools, metadata });
  },
  effects: (
    { current, fields },
  ) => [
    ...describeAlias(fields),
    ...approvalsLost(readAgent(current).tools, readAgent(fields).tools),
  ],
  lostWith: () => "the sessions of an archived agent, chats included, cannot be continued",
  immutablePaths: ["metadata.harness"],
  bodyOf(fields): JsonObject {
    const { tools, mcp_servers, skills } = readAgent(fields);
    return {
      ...fields,
      system_is_trimmed: undefined,
      model_alias: undefined,
      model: isObject(fields.model) ? compact(fields.model) : fields.model,
      tools: tools.map(toolBody),
      mcp_servers: mcp_servers.map(({ name, url }) => ({ type: "url", name, url })),
      skills: skills.map(compact),
    };
  },
  update: updateAgent,
};

function carryOver(fields: JsonObject, row: Json): JsonObject {
  const [wanted, stored] = [readAgent(fields), readAgent(row)];
  // A Markdown file cannot say what white space is around its prompt.
  const isSamePrompt = fields.system_is_trimmed && stored.system?.trim() === wanted.system;
  return {
    ...fields,
    model: modelForAlias(fields, row),
    system: isSamePrompt ? stored.system : fields.system,
    tools: wanted.tools.map((tool) => keepingNoPolicy(tool, stored.tools)),
    mcp_servers: wanted.mcp_servers.map((server) =>
      stored.mcp_servers.find(({ name, url = "" }) =>
        name === server.name && isRedactionOf(server.url ?? "", url)
      ) ?? server
    ),
  };
}

async function readPrompt(path: string, input: Input): Promise<JsonObject> {
  const system = await input.text(path);
  // More likely a step that failed to write the file than a wish to lose the prompt.
  if (system.trim() === "") {
    throw new UsageError(`${path} is empty; for no prompt, remove this line`);
  }
  return { system, system_file: undefined };
}

// Each dialect hides some fields, so agents are listed in both. The version is taken from the first
// listing, so that an edit made between the two fails the update as a conflict.
async function addSecondDialect(api: ApiClient, rows: Json[]): Promise<Json[]> {
  if (rows.length === 0) return rows;
  const listed = await listAll(api, {
    path: AGENTS.path(),
    query: { limit: LARGEST_PAGE },
    beta: true,
    action: `list ${AGENTS.plural}`,
  });
  const byId = new Map(listed.map((row) => [readAgent(row).id, row]));
  return rows.map((row) => mergeDialects(row, byId.get(readAgent(row).id)));
}

/** An agent in the default dialect, with what only the second one shows. */
export function mergeDialects(row: Json, stored: Json | undefined): JsonObject {
  const { model: { provider }, guardrail_ids } = readAgent(stored);
  // The default dialect shows a policy for a tool that has none.
  const { tools } = asObject(stored ?? row);
  return { ...asObject(row), model: { ...normalModel(row), provider }, guardrail_ids, tools };
}

// The two keys that select the runtime are kept when a manifest leaves them out.
function withRuntimeKeys(desired: JsonObject, current: JsonObject): JsonObject {
  const wanted = asObject(desired.metadata);
  if (wanted.harness !== undefined && wanted.harness !== harnessOf(current)) return wanted;
  const { harness, mode } = asObject(current.metadata);
  return { ...wanted, harness, mode: wanted.mode ?? mode };
}

function updateAgent(path: string, update: Update): ApiRequest[] {
  const { body, row } = update;
  const changed = (key: string): boolean =>
    update.changed(key) ||
    // The server checks tools and servers against each other.
    (key === "tools" && update.changed("mcp_servers")) ||
    (key === "mcp_servers" && update.changed("tools")) ||
    // `self` is pinned when it is written, and has to follow the agent to its new version.
    (key === "multiagent" && (readAgent(body).multiagent?.agents ?? []).some(isSelf)) ||
    key === "version";
  const requests = postChanged(path, { ...update, changed }, {
    version: readAgent(row).version,
    description: body.description ?? null,
    model: modelUpdate(update),
    system: body.system ?? null,
    tools: body.tools ?? [],
    mcp_servers: body.mcp_servers ?? [],
    skills: body.skills ?? [],
    guardrail_ids: body.guardrail_ids ?? [],
    multiagent: body.multiagent ?? null,
    metadata: metadataPatch(update),
  });
  // The engine drops an update that changes nothing in the request's dialect, and in the default
  // one an MCP toolset with no policy looks the same as one that allows everything.
  const beta = changed("tools") && readAgent(body).tools.some(isMcpToolset);
  return requests.map((request) => ({ ...request, beta }));
}
