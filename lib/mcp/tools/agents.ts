import * as z from "zod";
import { resolveAgentVersion } from "../../api/agent_versions.ts";
import { AGENTS } from "../../api/collections.ts";
import { isLive } from "../../api/names.ts";
import type { Agent } from "../../api/resources/agent.ts";
import { shorten } from "../../base/text.ts";
import { BUILT_IN_TOOLS, fetchAgent, policyFor, policyIn, withoutPrefix } from "../../runs/mod.ts";
import { NEXT_OFFSET, ROW_OFFSET, rowLimit, rowPage, TEXT_OFFSET, textPage } from "../bounds.ts";
import { AGENT, type Call, NEXT, tool } from "../tool.ts";

const LONGEST_LISTED_DESCRIPTION = 300;
const LONGEST_DESCRIPTION = 2048;

const SUMMARY = z.object({
  id: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  model: z.string().optional(),
  version: z.number().optional(),
});

function summaryOf({ redact }: Call, agent: Agent, longest: number): z.input<typeof SUMMARY> {
  const { id = "", name, description, model, version } = agent;
  const shown = description && shorten(redact(description), longest);
  return { id, name, description: shown, model: model.id, version };
}

export const listAgents = tool({
  name: "list_agents",
  title: "List agents",
  description: "List the agents that can take work, with what each is for. get_agent tells more.",
  effect: "reads",
  input: z.strictObject({
    search: z.string().optional().describe("Only agents whose name or description has this text"),
    limit: rowLimit({ usual: 25, most: 50 }),
    offset: ROW_OFFSET,
  }),
  output: z.object({
    agents: z.array(SUMMARY),
    total: z.int(),
    next_offset: NEXT_OFFSET,
    next: NEXT,
  }),
  run: async ({ search = "", limit, offset }, call) => {
    const folded = (text: string): string => text.normalize().trim().toLowerCase();
    const found = (await call.runs.names.rows(AGENTS)).filter(isLive).map(AGENTS.read)
      .filter(({ name = "", description = "" }) =>
        folded(`${name}\n${description}`).includes(folded(search))
      );
    const { rows, ...more } = rowPage(found, { offset, limit, again: "list_agents" });
    const agents = rows.map((agent) => summaryOf(call, agent, LONGEST_LISTED_DESCRIPTION));
    return { agents, ...more };
  },
});

const TOOL_USE = z.object({
  name: z.string().describe("SERVER__* stands for an MCP server's other tools"),
  policy: z.enum(["runs", "asks", "off", "custom"])
    .describe("asks pauses the run for an approval, and custom pauses it for a result"),
});

export const getAgent = tool({
  name: "get_agent",
  title: "Get an agent",
  description: "Show an agent's instructions, its tools, and which of them need approval.",
  effect: "reads",
  input: z.strictObject({ agent: AGENT, offset: TEXT_OFFSET }),
  // The address of an MCP server and the metadata are left out, since either may hold a key.
  output: SUMMARY.extend({
    archived: z.boolean(),
    tools: z.array(TOOL_USE),
    skills: z.array(z.string()),
    members: z.array(z.string()).describe("Ids of the agents that it can delegate to"),
    system: z.string().describe("Its system prompt, from `offset`"),
    next_offset: NEXT_OFFSET,
    next: NEXT,
  }),
  run: async ({ agent: reference, offset }, call) => {
    const { runs, redact } = call;
    const { agent } = await fetchAgent(runs, await resolveAgentVersion(runs.names, reference));
    const { text, ...more } = textPage(redact(agent.system ?? ""), { offset, again: "get_agent" });
    return {
      ...summaryOf(call, agent, LONGEST_DESCRIPTION),
      archived: Boolean(agent.archived_at),
      tools: toolsOf(agent),
      skills: agent.skills.flatMap(({ skill_id }) => skill_id ?? []),
      members: (agent.multiagent?.agents ?? []).flatMap(({ id }) => id ?? []),
      system: text,
      ...more,
    };
  },
});

function toolsOf({ tools }: Agent): z.input<typeof TOOL_USE>[] {
  const builtIn = BUILT_IN_TOOLS
    .map((name) => ({ name, policy: policyFor(tools, { name, server: undefined }) }))
    .filter(({ policy }) => policy !== "off");
  const others = tools.flatMap((tool): z.input<typeof TOOL_USE>[] => {
    const { type, name = "", mcp_server_name: server, configs } = tool;
    if (type === "custom") return [{ name, policy: "custom" }];
    if (!server) return [];
    const named = configs.map(({ name = "" }) => withoutPrefix(name, server));
    return [...new Set([...named, "*"])]
      .map((name) => ({ name: `${server}__${name}`, policy: policyIn(tool, name) }));
  });
  return [...builtIn, ...others];
}
