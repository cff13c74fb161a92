// Who gets a message's folders: whether they can run bash, and what they were sent before.
import type { Agent } from "../../api/resources/agent.ts";
import { quote } from "../../base/errors.ts";
import { fetchAgent, fetchRunAgent, type RunAgent } from "../agents.ts";
import type { RunContext } from "../context.ts";
import type { RunSession } from "../log/session.ts";
import { policyFor } from "../tools/calls.ts";
import { denialsOf, isDenied, type ToolPattern } from "../tools/rules.ts";

export interface Recipient {
  /** The run that is continued, or the agents of new runs. */
  to: RunSession | readonly RunAgent[];
  deny?: readonly ToolPattern[] | undefined;
}

export interface NoBash {
  reason: string;
  /** What would let it run. */
  hint: string;
}

const BASH = { name: "bash", server: undefined };

/** `undefined` if every agent can run bash, itself or through its roster. */
export async function whyNoBash(
  context: RunContext,
  { to, deny = [] }: Recipient,
): Promise<NoBash | undefined> {
  if (isDenied([...deny, ..."id" in to ? denialsOf(to) : []], BASH)) {
    return { reason: "bash is denied", hint: "Or leave bash out of --deny." };
  }
  const load = async (version: Parameters<typeof fetchAgent>[1]): Promise<Agent> =>
    (await fetchAgent(context, version)).agent;
  const hasBash = ({ tools }: Agent): boolean => policyFor(tools, BASH) !== "off";
  const recipients = "id" in to
    ? [to]
    : await Promise.all(to.map((agent) => fetchRunAgent(context, agent)));
  for (const { agent } of recipients) {
    if (hasBash(agent)) continue;
    const members = (agent.multiagent?.agents ?? []).filter(({ id }) => id !== agent.id);
    if ((await Promise.all(members.map(load))).some(hasBash)) continue;
    const reason = `agent ${quote(agent.name ?? agent.id ?? "")} has no bash tool`;
    return { reason, hint: "Or use an agent that has it." };
  }
  if (!await context.lacksBash?.()) return undefined;
  const hint = "Or use an engine whose sandbox has bash.";
  return { reason: "the sandbox of `ork local` cannot run bash", hint };
}
