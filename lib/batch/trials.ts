// The runs that a batch consists of, and whether what is stored belongs to them.
import { quote, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { agentLabel, identityOf, type PinnedAgent } from "./agents.ts";
import type { Attachments } from "./attachments.ts";
import type { Case } from "./cases/mod.ts";
import { changedSkill } from "./dependencies.ts";
import { digestOf } from "./digest.ts";
import { agentKeyOf, type CaseResult, keyOf, type Slot } from "./result.ts";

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
    const draft = agent.draft ? `-${agent.draft.fingerprint}` : "";
    suffixes.set(agent, read.length > 0 || draft ? `-${await digestOf(read)}${draft}` : "");
  }
  const firstRound: Trial[] = [];
  for (const item of cases) {
    const { messages: [first, ...later], toolResults } = item;
    // A case with one prompt and no results keeps the digest that stored results have for it.
    const script = later.length > 0 || toolResults?.size
      ? [later, [...toolResults ?? []].sort(([a], [b]) => a < b ? -1 : 1)]
      : [];
    const asked = await digestOf([first!, attachments.digestsOf(item), ...script]);
    for (const [agent, suffix] of suffixes) {
      const fingerprint = `${settings}-${asked}${suffix}`;
      firstRound.push({
        id: item.id,
        ...identityOf(agent),
        repeat: 1,
        case: item,
        agent,
        fingerprint,
      });
    }
  }
  return Array.from(
    { length: repeat },
    (_, round) => firstRound.map((trial) => ({ ...trial, repeat: round + 1 })),
  ).flat();
}

/** A stored result, or a run that an earlier process made. */
export type Trace = Slot & Pick<CaseResult, "agent" | "fingerprint" | "skills">;

/**
 * Throws unless each trace is of one of the trials, or of a case of the suite that shares their
 * agents and settings. There may be more trials than before, and a trace may be of any round.
 */
export function checkBelonging(
  traces: Iterable<Trace>,
  trials: readonly Trial[],
  { file, suiteIds }: { file: string; suiteIds: ReadonlySet<string> },
): void {
  const byKey = new Map(trials.map((trial) => [keyOf(trial), trial]));
  const leftOut = suiteIds.difference(new Set(trials.map(({ id }) => id)));
  for (const trace of traces) {
    const id = leftOut.has(trace.id) ? trials[0]!.id : trace.id;
    const trial = byKey.get(keyOf({ ...trace, id, repeat: 1 }));
    const difference = trial ? changeSince(trace, trial) : strangenessOf(trace, trials);
    if (!difference) continue;
    const isOtherVersion = !trace.model && trials.some(({ agentId }) =>
      agentId === trace.agentId
    ) &&
      !trials.some((trial) => isOfSameAgent(trial, trace));
    const label = agentLabel(trace);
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
  return agentKeyOf(one) === agentKeyOf(other);
}

function changeSince(
  trace: Trace,
  { fingerprint, agent, id, case: item }: Trial,
): string | undefined {
  const [settings, asked, read, draft] = fingerprint.split("-");
  // A result from before the third digest existed is taken to have the same.
  const [oldSettings, oldAsked, oldRead = read, oldDraft] = trace.fingerprint.split("-");
  if (oldSettings !== settings) {
    return "other settings: the environment, model, system prompt, mounts, tools, limits or goals have changed";
  }
  if (oldAsked !== asked && trace.id === id) {
    const parts = item.toolResults ? "the prompt, the tool results" : "the prompt";
    return `other cases: ${parts} or the files of ${quote(id)} have changed`;
  }
  if (oldDraft !== draft) {
    return `an earlier draft: ${trace.draft}, or something that it uses, has changed`;
  }
  if (oldRead !== read) {
    return "other contents: a read-only memory store, or a skill of the roster, has changed";
  }
  const skill = changedSkill(trace.skills, agent.pinnedSkills);
  return skill && `an older version of the skill ${skill}`;
}

function strangenessOf(trace: Trace, trials: readonly Trial[]): string {
  const { id, agentId } = trace;
  return trials.some((trial) => isOfSameAgent(trial, trace))
    ? `other cases: ${quote(id)} is not among these`
    : `another agent or version: ${agentLabel(trace)} (${agentId})`;
}
