// Which run a command line means: a new one, or one that `--session`, `--continue` or `--key` finds.
import { type AgentVersion, resolveAgentVersion } from "../../api/agent_versions.ts";
import { AGENTS } from "../../api/collections.ts";
import { isLive } from "../../api/names.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import { fetchSession, findByKey } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { atMostOneOf } from "../parse/values.ts";
import { type Named, pickNamed, runsFor } from "./connect.ts";
import type { OpeningFlags } from "./options.ts";
import { recentRun } from "./recent.ts";

export interface RunChoice {
  agent: AgentVersion;
  agentName: string;
  /** The run to continue. */
  runId: string | undefined;
}

export function checkChoiceFlags(flags: OpeningFlags): void {
  const continuing = { "--session": flags.session, "--continue": flags.continue || undefined };
  atMostOneOf({ ...continuing, "--key": flags.key });
  const fixedAtStart = {
    "--environment": flags.environment,
    "--vault-id": flags.vaultId,
    "--title": flags.title,
    "--system": flags.system,
    "--system-file": flags.systemFile,
    "--max-cost": flags.maxCost,
    "--max-tokens": flags.maxTokens,
  };
  for (const [flag, value] of Object.entries(fixedAtStart)) {
    atMostOneOf({ ...continuing, [flag]: value });
  }
  // With an unset variable, every caller of a script would share one conversation.
  const [blank] = Object.entries(flags.key ?? {}).find(([, value]) => value.trim() === "") ?? [];
  if (blank !== undefined) throw new UsageError(`--key ${quote(blank)} has no value`);
}

/** For `--session`. The session knows its agent, so naming it is optional, and naming another is a mistake. */
export async function chooseBySession(
  cli: Cli,
  id: string,
  words: readonly string[],
): Promise<RunChoice & { words: readonly string[] }> {
  const session = await fetchSession(await runsFor(cli), id);
  const { id: agentId = "", name: agentName = "", version } = session.agent;
  const choice = { agent: { id: agentId, version }, agentName, runId: session.id };
  const [first, ...rest] = words;
  const own = [agentId, agentName].flatMap((name) => [name, `${name}@${version}`]);
  if (first === undefined || own.includes(first)) return { ...choice, words: rest };
  const spellings = [first, first.replace(/@\d+$/, "")];
  const isAgent = rest.length > 0 &&
    (await cli.names.rows(AGENTS)).map(AGENTS.read)
      .some(({ id = "", name = "" }) => spellings.includes(id) || spellings.includes(name));
  if (!isAgent) return { ...choice, words };
  throw new UsageError(
    `run ${session.id} belongs to the agent ${quote(agentName)} at version ${version}, not ${
      quote(first)
    }`,
  );
}

export async function chooseByAgent(
  cli: Cli,
  reference: string | undefined,
  flags: OpeningFlags,
): Promise<RunChoice> {
  const { id, name } = reference === undefined
    ? await pickAgent(cli)
    : { id: reference, name: reference };
  const agent = await resolveAgentVersion(cli.names, id);
  const runs = await runsFor(cli);
  const runId = flags.key
    ? (await findByKey(runs, { agentId: agent.id, metadata: flags.key, liveOnly: true }))?.id
    : flags.continue
    ? await recentRun(cli, runs, agent.id)
    : undefined;
  if (runId !== undefined || !flags.continue) return { agent, agentName: name, runId };
  throw new OrkError(
    `the agent ${quote(name)} has no run to continue that you started from this folder`,
    {
      kind: "not-found",
      hints: ["--session ID continues any run, and `ork runs list` shows the ids."],
    },
  );
}

async function pickAgent(cli: Cli): Promise<Named> {
  const live = (await cli.names.rows(AGENTS)).filter(isLive).map(AGENTS.read)
    .flatMap(({ id, name = "" }) => id ? { id, name } : []);
  if (live.length > 0) return await pickNamed(cli, "agent", live);
  throw new UsageError("there is no agent yet", {
    hints: ["Create one: ork agent create --name helper --model claude-sonnet-4-6"],
  });
}
