// Drafts on the command line.
import { hasStatus } from "../../api/errors.ts";
import { isLive } from "../../api/names.ts";
import { ownerInName } from "../../api/temporary.ts";
import { OrkError } from "../../base/errors.ts";
import { Drafts } from "../../drafts/drafts.ts";
import { fetchAgent, type Runs, type RunSession } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";

export function draftsFor({ input, names, messages }: Cli): Drafts {
  return new Drafts({ input, names, note: (text) => messages.hint(text) });
}

/** The engine would accept a message for such a run, and then fail the turn. */
export async function refuseRetiredDraft(runs: Runs, { id, agent }: RunSession): Promise<void> {
  if (!ownerInName(agent.name)) return;
  const stored = await fetchAgent(runs, { id: agent.id })
    .catch((error: unknown) => hasStatus(error, 404) ? undefined : Promise.reject(error));
  if (stored && isLive(stored.agent)) return;
  throw new OrkError(`run ${id} cannot go on: its draft's temporary agent has been removed`, {
    hints: ["`ork chat FILE` keeps the agent for as long as you talk."],
  });
}
