// Compares two versions of an agent, and brings an earlier one back.
import { type AgentVersion, fetchAgentVersion } from "../api/agent_versions.ts";
import type { ApiClient } from "../api/client.ts";
import { AGENTS, itemPath, TRIGGERS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { LARGEST_PAGE, listAll } from "../api/paging.ts";
import { type Agent, readAgent } from "../api/resources/agent.ts";
import type { Trigger } from "../api/resources/trigger.ts";
import { quote, UsageError } from "../base/errors.ts";
import { asArray, asObject, type Json, type JsonObject } from "../base/json.ts";
import { type Change, changesBetween, isUnder } from "./changes.ts";
import { AGENT, mergeDialects } from "./kinds/agent.ts";
import { compact } from "./kinds/fields.ts";
import { referencesIn } from "./kinds/kind.ts";
import { approvalsLost, withDatedToolset } from "./kinds/toolsets.ts";
import { projectOf, withProject } from "./project.ts";
import { withSkillsOfItsTime } from "./skill_rollback.ts";
import { fieldsOf, idOf, isInUse, Workspace } from "./workspace.ts";

/** One version of an agent. */
export interface Snapshot {
  /** As the default dialect shows it. */
  reply: Json;
  /** As the second dialect shows it, in which nothing is filled in. */
  stored: JsonObject;
  /** In the shape of a manifest, with ids for references. */
  fields: JsonObject;
  agent: Agent;
}

export async function fetchSnapshot(api: ApiClient, wanted: AgentVersion): Promise<Snapshot> {
  const reply = await fetchAgentVersion(api, wanted);
  const agent = readAgent(reply);
  // Asked for by number, so that an edit between the two reads cannot mix two versions.
  const stored = asObject(
    await fetchAgentVersion(api, { id: wanted.id, version: agent.version }, { beta: true }),
  );
  return { reply, stored, agent, fields: fieldsOf(AGENT, mergeDialects(reply, stored)) };
}

/** What differs, with names for the skills, guardrails and agents that the two refer to. */
export async function compareSnapshots(
  workspace: Workspace,
  before: Snapshot,
  after: Snapshot,
): Promise<Change[]> {
  await workspace.loadNames(
    [before, after].flatMap(({ fields }) => referencesIn(AGENT, fields)).map(({ kind }) => kind),
  );
  const normalForm = ({ agent, fields }: Snapshot): JsonObject => ({
    name: agent.name,
    ...workspace.normalise(AGENT, fields),
  });
  return changesBetween(normalForm(before), normalForm(after));
}

export interface Rollback {
  /** The agent as it is now. */
  reply: Json;
  /** Empty when the agent already equalled the version, and nothing was written. */
  changes: Change[];
  /** Says which tools no longer wait for approval, and what became of floating skills. */
  effects: string[];
}

/** Makes a new version equal to an earlier one. An edit made meanwhile is a conflict. */
export async function rollBack(api: ApiClient, { id, version }: AgentVersion): Promise<Rollback> {
  const earlier = await fetchSnapshot(api, { id, version });
  const latest = await fetchSnapshot(api, { id, version: undefined });
  // Once an agent names its harness, even the default one, the engine does not let it stop.
  const metadata = {
    ...compact({ harness: latest.agent.metadata.harness }),
    ...earlier.agent.metadata,
  };
  const workspace = new Workspace(api);
  const { fields, notes } = await withSkillsOfItsTime(
    // An earlier project's mark would let that project prune the agent.
    withProject(AGENT, { ...earlier.fields, metadata }, projectOf(AGENT, latest.fields)),
    { latest: latest.agent, workspace },
  );
  const target = { ...earlier, fields };
  const changes = await compareSnapshots(workspace, latest, target);
  if (changes.length === 0) return { reply: latest.reply, changes, effects: notes };

  const path = itemPath(AGENTS, id);
  const changed = (field: string): boolean => changes.some((change) => isUnder(change, field));
  if (changed("name")) await refuseTakenName(workspace, earlier.agent);
  const [update] = await AGENT.update(path, {
    row: latest.reply,
    current: AGENT.normalise(latest.fields, []),
    desired: AGENT.normalise(target.fields, []),
    // The tools go back exactly as they were stored, with any field that manifests do not have.
    body: {
      ...target.fields,
      tools: asArray(target.stored.tools).map(withDatedToolset),
      mcp_servers: target.stored.mcp_servers,
    },
    catalog: [],
    changed,
  });
  const written = await api.json({
    ...update,
    path,
    json: { ...asObject(update?.json), name: changed("name") ? target.agent.name : undefined },
    action: `roll back agent ${quote(latest.agent.name ?? id)}`,
  });
  const reply = update?.beta
    ? await fetchAgentVersion(api, { id, version: readAgent(written).version })
    : written;
  const effects = approvalsLost(readAgent(latest.fields).tools, readAgent(target.fields).tools);
  return { reply, changes, effects: [...effects, ...notes] };
}

/** The engine lets names repeat, and then neither agent can be found by its name. */
async function refuseTakenName(
  workspace: Workspace,
  { id, name = "", version }: Agent,
): Promise<void> {
  await workspace.loadNames(["Agent"]);
  const holder = workspace.namesakes("Agent", name).find((row) => isInUse(row) && idOf(row) !== id);
  if (!holder) return;
  throw new UsageError(
    `version ${version} has the name ${quote(name)}, which the agent ${idOf(holder)} has now`,
    { hints: ["Nothing was changed. Rename or archive that agent first."] },
  );
}

/** The agent's triggers, or none where the server has no triggers. */
export async function triggersOf(api: ApiClient, id: string): Promise<Trigger[]> {
  const rows = await listAll(api, {
    path: TRIGGERS.path(),
    query: { agent_id: id, limit: LARGEST_PAGE },
    action: "list the agent's triggers",
  }).catch((error: unknown) => {
    if (hasStatus(error, 404)) return [];
    throw error;
  });
  return rows.filter(isInUse).map(TRIGGERS.read).filter(({ agent }) => agent.id === id);
}
