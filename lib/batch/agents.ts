// The agents of a batch, each at one version, however long the batch takes.
import type { AgentVersion } from "../api/agent_versions.ts";
import type { Agent } from "../api/resources/agent.ts";
import { fetchAgent, type PricedModel, type Runs } from "../runs/mod.ts";

export interface PinnedAgent extends Pick<Agent, "mcp_servers"> {
  id: string;
  name: string;
  version: number;
  model: PricedModel;
}

export function labelOf({ name, version }: Pick<PinnedAgent, "name" | "version">): string {
  return `${name}@${version}`;
}

export async function pinAgent(runs: Runs, wanted: AgentVersion): Promise<PinnedAgent> {
  const { agent } = await fetchAgent(runs, wanted);
  const { id = wanted.id, name = id, version = wanted.version ?? 1, model, mcp_servers } = agent;
  return { id, name, version, model, mcp_servers };
}

/** One that is named twice gives the same object twice. Two that share a name go by their ids. */
export async function pinAgents(
  runs: Runs,
  wanted: readonly AgentVersion[],
): Promise<PinnedAgent[]> {
  const found = await Promise.all(wanted.map((agent) => pinAgent(runs, agent)));
  const named = found.map((agent) =>
    found.some(({ id, name }) => name === agent.name && id !== agent.id)
      ? { ...agent, name: agent.id }
      : agent
  );
  return named.map((agent) => named.find((other) => labelOf(other) === labelOf(agent))!);
}
