// The agents of a batch, each at one version and with one version of each skill, however long it takes.
import { resolveAgentVersion } from "../api/agent_versions.ts";
import type { Agent } from "../api/resources/agent.ts";
import type { Drafts } from "../drafts/drafts.ts";
import type { Draft } from "../drafts/read.ts";
import { draftReferenceIn } from "../drafts/reference.ts";
import {
  fetchAgent,
  fetchRunAgent,
  type RunAgent,
  type Runs,
  type RunSettings,
} from "../runs/mod.ts";
import { floatingSkillsOf, type SkillVersions } from "./dependencies.ts";
import { type AgentIdentity, agentKeyOf } from "./result.ts";

/** In the metadata of a run, where several models are compared. */
export const MODEL_KEY = "ork_model";

export interface PinnedAgent extends Pick<Agent, "model" | "mcp_servers" | "tools" | "skills"> {
  id: string;
  name: string;
  version: number;
  /** Of the skills for which the agent says `latest`. */
  pinnedSkills: SkillVersions;
  /** A run cannot override the skills of its roster, so these can only be noted. */
  roster: (Pick<Agent, "tools"> & { skills: SkillVersions })[];
  draft?: (NonNullable<RunAgent["draft"]> & { label: string; fingerprint: string }) | undefined;
  /** Set where several models are compared. */
  comparedModel?: string | undefined;
}

export function identityOf({ id, version, draft, comparedModel }: PinnedAgent): AgentIdentity {
  return { agentId: id, version, draft: draft?.label, model: comparedModel };
}

/** `triage@3` or `agents/triage.yaml`, with the model where several are compared. */
export function agentLabel(
  { agent, version, draft, model }: { agent: string } & Omit<AgentIdentity, "agentId">,
): string {
  return `${draft ?? `${agent}@${version}`}${model === undefined ? "" : ` (${model})`}`;
}

export function labelOf(agent: PinnedAgent): string {
  return agentLabel({ agent: agent.name, ...identityOf(agent) });
}

export async function pinAgent(runs: Runs, wanted: RunAgent): Promise<PinnedAgent> {
  const { agent } = await fetchRunAgent(runs, wanted);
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

/** A published agent, or a draft that has been read. */
export type WantedAgent = RunAgent | Draft;

/** `reference` is a name or an id with any `@VERSION`, or a manifest. It creates nothing. */
export async function findAgent(
  { names }: Runs,
  reference: string,
  drafts: Drafts,
): Promise<WantedAgent> {
  const draft = await draftReferenceIn(names, reference);
  return await (draft ? drafts.read(draft) : resolveAgentVersion(names, reference));
}

/** One that is named twice gives the same object twice. Two that share a name go by their ids. */
export async function pinAgents(
  runs: Runs,
  wanted: readonly WantedAgent[],
  { drafts, hasDenials }: { drafts: Drafts; hasDenials: boolean },
): Promise<PinnedAgent[]> {
  const published = await Promise.all(
    wanted.map((one) => "id" in one ? pinAgent(runs, one) : undefined),
  );
  const agents: PinnedAgent[] = [];
  // One at a time, so that no create is still under way when a failure starts the clean-up.
  for (const [index, one] of wanted.entries()) {
    if ("id" in one) {
      const agent = published[index]!;
      const isAmbiguous = published.some((other) =>
        other?.name === agent.name && other.id !== agent.id
      );
      agents.push(isAmbiguous ? { ...agent, name: agent.id } : agent);
      continue;
    }
    const staged = await drafts.stage(runs, one, { hasDenials });
    const draft = { ...staged.draft!, label: one.label, fingerprint: staged.fingerprint };
    agents.push({ ...await pinAgent(runs, staged), name: one.agent.name, draft });
  }
  const keys = agents.map((agent) => agentKeyOf(identityOf(agent)));
  return keys.map((key) => agents[keys.indexOf(key)]!);
}

/** Each agent on each of the models, if there are any. An agent that is there twice stays one object. */
export function onModels(agents: readonly PinnedAgent[], models: readonly string[]): PinnedAgent[] {
  if (models.length === 0) return [...agents];
  const variants = new Map(agents.map((agent) => [
    agent,
    models.map((id) => ({ ...agent, model: { ...agent.model, id }, comparedModel: id })),
  ]));
  return agents.flatMap((agent) => variants.get(agent)!);
}

/** The settings that make a run use exactly this agent, on top of those that all agents share. */
export function settingsOf(agent: PinnedAgent, shared: Omit<RunSettings, "agent">): RunSettings {
  const { id, version, skills, pinnedSkills, draft, comparedModel: model } = agent;
  const pinned = skills.map(({ type, skill_id, version }) => ({
    type,
    skill_id,
    version: (version ?? "latest") === "latest" ? pinnedSkills[skill_id ?? ""] : version,
  }));
  return {
    ...shared,
    ...model !== undefined && { model, metadata: { ...shared.metadata, [MODEL_KEY]: model } },
    agent: { id, version, draft },
    skills: Object.keys(pinnedSkills).length > 0 ? pinned : undefined,
  };
}
