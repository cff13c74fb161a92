// Which run a command line means: a new one, or one that `--session`, `--continue` or `--key` finds.
import { resolveAgentVersion } from "../../api/agent_versions.ts";
import { AGENTS } from "../../api/collections.ts";
import { isLive } from "../../api/names.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import type { Drafts } from "../../drafts/drafts.ts";
import { type DraftReference, draftReferenceIn } from "../../drafts/reference.ts";
import { draftOf, fetchSession, findByKey, type RunAgent } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { atMostOneOf } from "../parse/values.ts";
import { type Named, pickNamed, runsFor } from "./connect.ts";
import type { OpeningFlags } from "./options.ts";
import { recentRun } from "./recent.ts";

export interface RunChoice {
  agent: RunAgent;
  agentName: string;
  /** What `--continue` knows a draft's runs by, so that they never mix with the published agent's. */
  draftKey?: string;
  /** Reads the draft again, for a new run. */
  reload?(): Promise<RunAgent>;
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
  const isOwnDraft = first !== undefined && first === draftOf(session)?.label;
  if (first === undefined || own.includes(first) || isOwnDraft) return { ...choice, words: rest };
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
  { drafts, ...flags }: OpeningFlags & { drafts: Drafts },
): Promise<RunChoice> {
  const draft = reference === undefined ? undefined : await draftReferenceIn(cli.names, reference);
  if (draft) return await chooseByDraft(cli, draft, { ...flags, drafts });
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
  throw nothingToContinue(`the agent ${quote(name)}`);
}

async function chooseByDraft(
  cli: Cli,
  reference: DraftReference,
  { drafts, ...flags }: OpeningFlags & { drafts: Drafts },
): Promise<RunChoice> {
  // The key's run may be a conversation of the published agent, which a draft must not join.
  if (flags.key) {
    throw new UsageError("--key cannot be used with a draft", {
      hints: ["--continue or --session continues a draft's run."],
    });
  }
  const draft = await drafts.read(reference);
  const runs = await runsFor(cli);
  const options = { hasDenials: flags.deny !== undefined };
  const choice = {
    agentName: reference.label,
    draftKey: `${draft.path}#${draft.agent.name}`,
    reload: async () => await drafts.stage(runs, await drafts.read(reference), options),
  };
  if (!flags.continue) {
    return { ...choice, agent: await drafts.stage(runs, draft, options), runId: undefined };
  }
  const runId = await recentRun(cli, runs, choice.draftKey);
  if (runId === undefined) throw nothingToContinue(`the draft ${quote(draft.label)}`);
  const session = await fetchSession(runs, runId);
  if (draftOf(session)?.digest !== draft.digest) {
    await runs.warn(
      `the draft has been edited, and run ${runId} keeps the one that it started with`,
    );
  }
  return { ...choice, agent: { id: session.agent.id ?? "", version: undefined }, runId };
}

function nothingToContinue(subject: string): OrkError {
  return new OrkError(`${subject} has no run to continue that you started from this folder`, {
    kind: "not-found",
    hints: ["--session ID continues any run, and `ork runs list` shows the ids."],
  });
}

async function pickAgent(cli: Cli): Promise<Named> {
  const live = (await cli.names.rows(AGENTS)).filter(isLive).map(AGENTS.read)
    .flatMap(({ id, name = "" }) => id ? { id, name } : []);
  if (live.length > 0) return await pickNamed(cli, "agent", live);
  throw new UsageError("there is no agent yet", {
    hints: ["Create one: ork agent create --name helper --model claude-sonnet-4-6"],
  });
}
