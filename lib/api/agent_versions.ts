// `AGENT@VERSION`.
import { OrkError, quote, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { ApiClient } from "./client.ts";
import { AGENTS, itemPath } from "./collections.ts";
import { hasStatus } from "./errors.ts";
import { isLive, type Names } from "./names.ts";
import { readAgent } from "./resources/agent.ts";

export interface AgentVersion {
  id: string;
  /** The latest when it is not set. */
  version: number | undefined;
}

/** What a name or an id stands for, with any `@3` after it. A name that holds `@3` wins. */
export async function resolveAgentVersion(names: Names, reference: string): Promise<AgentVersion> {
  const wanted = reference.trim();
  const [, agent, digits] = /^(.+)@(\d+)$/s.exec(wanted) ?? [];
  if (agent === undefined || await isAgentName(names, wanted)) {
    return { id: await names.idOf(AGENTS, reference), version: undefined };
  }
  const version = Number(digits);
  if (version < 1 || !Number.isSafeInteger(version)) {
    throw new UsageError(`${quote(wanted)} names no version: they are counted from 1`);
  }
  return { id: await names.idOf(AGENTS, agent), version };
}

/** One version of an agent, as the server sent it. Throws if the reply is of another version. */
export async function fetchAgentVersion(
  api: ApiClient,
  { id, version }: AgentVersion,
  { beta = false, signal }: { beta?: boolean | undefined; signal?: AbortSignal | undefined } = {},
): Promise<Json> {
  const action = `read ${version ? `version ${version} of ` : ""}agent ${quote(id)}`;
  const request = { path: itemPath(AGENTS, id), query: { version }, action, beta, signal };
  const reply = await api.json(request).catch((error: unknown) => {
    if (!version || !hasStatus(error, 404)) throw error;
    throw error.addHints(`\`ork agent versions ${id}\` lists the versions that there are.`);
  });
  const received = readAgent(reply).version;
  if (version === undefined || received === version) return reply;
  const sent = received === undefined ? "an agent with no version" : `version ${received}`;
  throw new OrkError(`cannot ${action}: the server sent ${sent} instead`, {
    hints: ["This server ignores the version that is asked for, so only the latest can be used."],
  });
}

export async function isAgentName(
  names: Names,
  text: string,
  { liveOnly = false } = {},
): Promise<boolean> {
  if (AGENTS.naming.idPrefixes.some((prefix) => text.startsWith(prefix))) return false;
  const agents = (await names.rows(AGENTS)).filter((row) => !liveOnly || isLive(row)).map((row) =>
    readAgent(row)
  );
  return agents.some(({ name }) => name?.normalize() === text.normalize());
}
