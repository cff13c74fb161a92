// The agents of a batch, each at one version and with one version of each skill, however long it takes.
import type { AgentVersion } from "../api/agent_versions.ts";
import type { Agent } from "../api/resources/agent.ts";
import { fetchAgent, type Runs, type RunSettings } from "../runs/mod.ts";
import { floatingSkillsOf, type SkillVersions } from "./dependencies.ts";

export interface PinnedAgent extends Pick<Agent, "model" | "mcp_servers" | "tools" | "skills"> {
  id: string;
  name: string;
  version: number;
  /** Of the skills for which the agent says `latest`. */
  pinnedSkills: SkillVersions;
  /** A run cannot override the skills of its roster, so these can only be noted. */
  roster: (Pick<Agent, "tools"> & { skills: SkillVersions })[];
}

export function labelOf({ name, version }: Pick<PinnedAgent, "name" | "version">): string {
  return `${name}@${version}`;
}

export async function pinAgent(runs: Runs, wanted: AgentVersion): Promise<PinnedAgent> {
  const { agent } = await fetchAgent(runs, wanted);
  const { id = wanted.id, name = id, version = wanted.version ?? 1 } = agent;
  const { model, mcp_servers, tools, skills, multiagent } = agent;
  const roster = await Promise.all(
    (multiagent?.agents ?? []).filter((member) => member.id && member.id !== id).map(
      async (reference) => {
        const { agent: member } = await fetchAgent(runs, reference);
        return { tools: member.tools, skills: await floatingSkillsOf(runs, member) };
      },
    ),
  );
  const pinnedSkills = await floatingSkillsOf(runs, agent);
  return { id, name, version, model, mcp_servers, tools, skills, pinnedSkills, roster };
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

/** The settings that make a run use exactly this agent. */
export function settingsOf(agent: PinnedAgent): Pick<RunSettings, "agent" | "skills"> {
  const { id, version, skills, pinnedSkills } = agent;
  const pinned = skills.map(({ type, skill_id, version }) => ({
    type,
    skill_id,
    version: (version ?? "latest") === "latest" ? pinnedSkills[skill_id ?? ""] : version,
  }));
  return {
    agent: { id, version },
    skills: Object.keys(pinnedSkills).length > 0 ? pinned : undefined,
  };
}
