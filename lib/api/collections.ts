// Where each of the engine's resources lives, and how it is named.
import { apiPath, encodeSegment } from "./url.ts";

export interface Collection {
  noun: string;
  plural: string;
  /** The path of the list, given the ids of its parents, outermost first. */
  path(...parentIds: string[]): string;
  /** Whether the list hides archived rows unless it gets `include_archived`. */
  archivable?: boolean;
  /** Whether the list pages by `after_id` and `before_id` instead of `page`. */
  pagedById?: boolean;
  /** The most rows that a page can hold, where that is more than `LARGEST_PAGE`. */
  largestPage?: number;
  /** What an item's path ends in, for help, where that is not an id. */
  keyedBy?: string;
  /** Set where a name may stand for an id. */
  naming?: { idPrefixes: readonly string[]; field: string };
}

export type NamedCollection = Collection & Required<Pick<Collection, "naming">>;

export function itemPath(
  collection: Collection,
  ...ids: [...parentIds: string[], id: string]
): string {
  return `${collection.path(...ids.slice(0, -1))}/${encodeSegment(ids.at(-1) ?? "")}`;
}

export const AGENTS: NamedCollection = {
  noun: "agent",
  plural: "agents",
  path: () => "/v1/agents",
  archivable: true,
  naming: { idPrefixes: ["agt_", "agent_"], field: "name" },
};

export const AGENT_VERSIONS: Collection = {
  noun: "agent version",
  plural: "agent versions",
  path: (agent: string) => apiPath`/v1/agents/${agent}/versions`,
};

export const ENVIRONMENTS: NamedCollection = {
  noun: "environment",
  plural: "environments",
  path: () => "/v1/environments",
  archivable: true,
  naming: { idPrefixes: ["env_"], field: "name" },
};

export const SESSIONS: Collection = {
  noun: "session",
  plural: "sessions",
  path: () => "/v1/sessions",
  archivable: true,
};

export const SESSION_EVENTS: Collection = {
  noun: "event",
  plural: "events",
  path: (session: string) => apiPath`/v1/sessions/${session}/events`,
  largestPage: 1000,
};

export const SESSION_THREADS: Collection = {
  noun: "thread",
  plural: "threads",
  path: (session: string) => apiPath`/v1/sessions/${session}/threads`,
};

export const THREAD_EVENTS: Collection = {
  noun: "event",
  plural: "events",
  path: (session: string, thread: string) =>
    apiPath`/v1/sessions/${session}/threads/${thread}/events`,
  largestPage: 1000,
};

export const SESSION_RESOURCES: Collection = {
  noun: "resource",
  plural: "resources",
  path: (session: string) => apiPath`/v1/sessions/${session}/resources`,
};

export const SESSION_FILES: Collection = {
  noun: "file",
  plural: "files",
  path: (session: string) => apiPath`/v1/sessions/${session}/files`,
  pagedById: true,
  largestPage: 1000,
};

export const VAULTS: NamedCollection = {
  noun: "vault",
  plural: "vaults",
  path: () => "/v1/vaults",
  archivable: true,
  naming: { idPrefixes: ["vlt_"], field: "display_name" },
};

export const CREDENTIALS: Collection = {
  noun: "credential",
  plural: "credentials",
  path: (vault: string) => apiPath`/v1/vaults/${vault}/credentials`,
  archivable: true,
};

export const MEMORY_STORES: NamedCollection = {
  noun: "memory store",
  plural: "memory stores",
  path: () => "/v1/memory_stores",
  archivable: true,
  naming: { idPrefixes: ["mems_"], field: "name" },
};

export const MEMORIES: Collection = {
  noun: "memory",
  plural: "memories",
  path: (store: string) => apiPath`/v1/memory_stores/${store}/memories`,
};

export const MEMORY_VERSIONS: Collection = {
  noun: "memory version",
  plural: "memory versions",
  path: (store: string) => apiPath`/v1/memory_stores/${store}/memory_versions`,
};

export const FILES: Collection = {
  noun: "file",
  plural: "files",
  path: () => "/v1/files",
  pagedById: true,
  largestPage: 1000,
};

export const SKILLS: NamedCollection = {
  noun: "skill",
  plural: "skills",
  path: () => "/v1/skills",
  naming: { idPrefixes: ["skill_"], field: "display_title" },
};

export const SKILL_VERSIONS: Collection = {
  noun: "skill version",
  plural: "skill versions",
  path: (skill: string) => apiPath`/v1/skills/${skill}/versions`,
};

export const TRIGGERS: NamedCollection = {
  noun: "trigger",
  plural: "triggers",
  path: () => "/v1/triggers",
  archivable: true,
  naming: { idPrefixes: ["trg_"], field: "name" },
};

export const TRIGGER_SESSIONS: Collection = {
  ...SESSIONS,
  path: (trigger: string) => apiPath`/v1/triggers/${trigger}/sessions`,
};

export const GUARDRAILS: NamedCollection = {
  noun: "guardrail",
  plural: "guardrails",
  path: () => "/apis/policy.runorca.ai/v1/guardrails",
  archivable: true,
  naming: { idPrefixes: ["grd_"], field: "name" },
};

export const GUARDRAIL_TYPES: Collection = {
  noun: "guardrail type",
  plural: "guardrail types",
  path: () => "/apis/policy.runorca.ai/v1/guardrailtypes",
};

export const MODEL_PRICES: Collection = {
  noun: "model price",
  plural: "model prices",
  path: () => "/apis/pricing.runorca.ai/v1/modelprices",
  keyedBy: "Model id",
};

export const PROVIDERS: Collection = {
  noun: "provider",
  plural: "providers",
  path: () => "/apis/cloud.sn.io/v1/agents/providers",
  keyedBy: "Name",
};
