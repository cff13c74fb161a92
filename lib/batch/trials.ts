// The runs that a batch consists of, and whether what is stored belongs to them.
import { quote, UsageError } from "../base/errors.ts";
import { labelOf, type PinnedAgent } from "./agents.ts";
import type { Attachments } from "./attachments.ts";
import type { Case } from "./cases/mod.ts";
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
}

/** Agents take turns, so that a slow hour or a spent budget falls on all of them alike. */
export async function trialsOf(
  { cases, agents, repeat, attachments, settings }: Design,
): Promise<Trial[]> {
  const firstRound: Trial[] = [];
  for (const item of cases) {
    const fingerprint = `${settings}-${await digestOf([item.prompt, attachments.digestsOf(item)])}`;
    for (const agent of new Set(agents)) {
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
export type Trace = Slot & Pick<CaseResult, "agent" | "fingerprint">;

/** Throws unless each trace is of one of the trials. There may be more trials than before. */
export function checkBelonging(
  traces: Iterable<Trace>,
  trials: readonly Trial[],
  file: string,
): void {
  const fingerprints = new Map(trials.map((trial) => [keyOf(trial), trial.fingerprint]));
  for (const trace of traces) {
    const expected = fingerprints.get(keyOf(trace));
    if (expected === trace.fingerprint) continue;
    const isOtherVersion = trials.some(({ agentId }) => agentId === trace.agentId) &&
      !trials.some((trial) => isOfSameAgent(trial, trace));
    const label = labelOf({ name: trace.agent, version: trace.version });
    throw new UsageError(`${file} is for ${differenceOf(trace, { trials, expected })}`, {
      hints: [
        "Give --results a new file to start afresh.",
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

function differenceOf(
  trace: Trace,
  { trials, expected }: { trials: readonly Trial[]; expected: string | undefined },
): string {
  const { id, agent: name, agentId, version, repeat, fingerprint } = trace;
  if (expected !== undefined) {
    return expected.split("-")[0] === fingerprint.split("-")[0]
      ? `other cases: the prompt or the files of ${quote(id)} have changed`
      : "other settings: the environment, model, system prompt, mounts, tools, limits or goals have changed";
  }
  if (!trials.some((trial) => isOfSameAgent(trial, trace))) {
    return `another agent or version: ${labelOf({ name, version })} (${agentId})`;
  }
  return trials.some((trial) => trial.id === id)
    ? `more repeats: it has repeat ${repeat} of ${quote(id)}`
    : `other cases: ${quote(id)} is not among these`;
}
