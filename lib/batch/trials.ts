// The runs that a batch consists of, and whether what is stored belongs to them.
import { quote, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { labelOf, type PinnedAgent } from "./agents.ts";
import type { Attachments } from "./attachments.ts";
import type { Case } from "./cases/mod.ts";
import { changedSkill } from "./dependencies.ts";
import { digestOf } from "./digest.ts";
import { type CaseResult, keyOf, type Slot } from "./result.ts";

/** One run of one case by one agent. */
export interface Trial extends Slot {
  case: Case;
  agent: PinnedAgent;
  fingerprint: string;
}

export interface Design {
  cases: readonly Case[];
  agents: readonly PinnedAgent[];
  repeat: number;
  attachments: Attachments;
  /** A digest of all that the runs share, other than the agent. */
  settings: string;
  /** Stands for the contents of the read-only memory stores. */
  stores: readonly Json[];
}

/** Agents take turns, so that a slow hour or a spent budget falls on all of them alike. */
export async function trialsOf(
  { cases, agents, repeat, attachments, settings, stores }: Design,
): Promise<Trial[]> {
  const suffixes = new Map<PinnedAgent, string>();
  for (const agent of agents) {
    const read = [...stores, ...agent.roster.flatMap(({ skills }) => Object.entries(skills))];
    suffixes.set(agent, read.length > 0 ? `-${await digestOf(read)}` : "");
  }
  const firstRound: Trial[] = [];
  for (const item of cases) {
    const asked = await digestOf([item.prompt, attachments.digestsOf(item)]);
    for (const [agent, suffix] of suffixes) {
      const fingerprint = `${settings}-${asked}${suffix}`;
      const { id: agentId, version } = agent;
      firstRound.push({ id: item.id, agentId, version, repeat: 1, case: item, agent, fingerprint });
    }
  }
  return Array.from(
    { length: repeat },
    (_, round) => firstRound.map((trial) => ({ ...trial, repeat: round + 1 })),
  ).flat();
}

/** A stored result, or a run that an earlier process made. */
export type Trace = Slot & Pick<CaseResult, "agent" | "fingerprint" | "skills">;

/** Throws unless each trace is of one of the trials. There may be more trials than before, and it may be of any round. */
export function checkBelonging(
  traces: Iterable<Trace>,
  trials: readonly Trial[],
  file: string,
): void {
  const byKey = new Map(trials.map((trial) => [keyOf(trial), trial]));
  for (const trace of traces) {
    const trial = byKey.get(keyOf({ ...trace, repeat: 1 }));
    const difference = trial ? changeSince(trace, trial) : strangenessOf(trace, trials);
    if (!difference) continue;
    const isOtherVersion = trials.some(({ agentId }) => agentId === trace.agentId) &&
      !trials.some((trial) => isOfSameAgent(trial, trace));
    const label = labelOf({ name: trace.agent, version: trace.version });
    throw new UsageError(`${file} is for ${difference}`, {
      hints: [
        "To start anew, give --results a new file, or add --fresh.",
        isOtherVersion
          ? `To go on with this one, name ${label}.`
          : "To go on with this one, run the command that began it.",
      ],
    });
  }
}

function isOfSameAgent(one: Slot, other: Slot): boolean {
  return one.agentId === other.agentId && one.version === other.version;
}

function changeSince(trace: Trace, { fingerprint, agent, id }: Trial): string | undefined {
  const [settings, asked, read] = fingerprint.split("-");
  // A result from before the third digest existed is taken to have the same.
  const [oldSettings, oldAsked, oldRead = read] = trace.fingerprint.split("-");
  if (oldSettings !== settings) {
    return "other settings: the environment, model, system prompt, mounts, tools, limits or goals have changed";
  }
  if (oldAsked !== asked) {
    return `other cases: the prompt or the files of ${quote(id)} have changed`;
  }
  if (oldRead !== read) {
    return "other contents: a read-only memory store, or a skill of the roster, has changed";
  }
  const skill = changedSkill(trace.skills, agent.pinnedSkills);
  return skill && `an older version of the skill ${skill}`;
}

function strangenessOf(trace: Trace, trials: readonly Trial[]): string {
  const { id, agent: name, agentId, version } = trace;
  return trials.some((trial) => isOfSameAgent(trial, trace))
    ? `other cases: ${quote(id)} is not among these`
    : `another agent or version: ${labelOf({ name, version })} (${agentId})`;
}
