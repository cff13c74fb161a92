import { type AgentVersion, fetchAgentVersion } from "../api/agent_versions.ts";
import { AGENTS } from "../api/collections.ts";
import type { Agent } from "../api/resources/agent.ts";
import { asArray, asObject, type Json, type JsonObject } from "../base/json.ts";
import { cached, type RunContext } from "./context.ts";

export interface RunAgent extends AgentVersion {
  /** What a draft replaces in the stored agent, as the engine takes it, and the marks of its runs. */
  draft?: { overrides: JsonObject; metadata: Readonly<Record<string, string>> } | undefined;
}

/** An agent, with its tools exactly as they are stored. */
export interface StoredAgent {
  agent: Agent;
  tools: Json[];
}

export function storedAgent(reply: Json | undefined): StoredAgent {
  return { agent: AGENTS.read(reply), tools: asArray(asObject(reply).tools) };
}

export function fetchAgent(
  context: RunContext,
  { id = "", version }: { [Field in keyof AgentVersion]?: AgentVersion[Field] | undefined },
): Promise<StoredAgent> {
  const load = async ({ api, signal }: RunContext): Promise<StoredAgent> =>
    storedAgent(await fetchAgentVersion(api, { id, version }, { beta: true, signal }));
  // A version never changes.
  return version === undefined ? load(context) : cached(context, `agent ${id}@${version}`, load);
}

/** The agent as its runs get it, which for a draft is with the overrides. */
export async function fetchRunAgent(context: RunContext, wanted: RunAgent): Promise<StoredAgent> {
  const { agent, tools } = await fetchAgent(context, wanted);
  return storedAgent({ ...agent, tools, ...wanted.draft?.overrides });
}
