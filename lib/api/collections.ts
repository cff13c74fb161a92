// Where each of the engine's resources lives, and how it is named.
import type { Json } from "../base/json.ts";
import type { Shape } from "../base/wire.ts";
import { type Agent, readAgent } from "./resources/agent.ts";
import { type EventOutline, readEventOutline } from "./resources/event_outline.ts";
import { type Environment, readEnvironment } from "./resources/environment.ts";
import { readStoredFile, type StoredFile } from "./resources/file.ts";
import {
  type Guardrail,
  type GuardrailType,
  readGuardrail,
  readGuardrailType,
} from "./resources/guardrail.ts";
import { type Harness, readHarness } from "./resources/harness.ts";
import {
  type Memory,
  type MemoryStore,
  type MemoryVersion,
  readMemory,
  readMemoryStore,
  readMemoryVersion,
} from "./resources/memory.ts";
import { type ModelPrice, readModelPrice } from "./resources/model_price.ts";
import { type Provider, readProvider } from "./resources/provider.ts";
import {
  readSession,
  readSessionResource,
  readThread,
  type Session,
  type SessionResource,
  type Thread,
} from "./resources/session.ts";
import { readSkill, readSkillVersion, type Skill, type SkillVersion } from "./resources/skill.ts";
import { readTrigger, type Trigger } from "./resources/trigger.ts";
import {
  readVault,
  readVaultCredential,
  type Vault,
  type VaultCredential,
} from "./resources/vault.ts";
import { apiPath, encodeSegment } from "./url.ts";

export interface Collection<Row = Json> {
  noun: string;
  plural: string;
  read: Shape<Row>;
  /** The path of the list, given the ids of its parents, outermost first. */
  path(...parentIds: string[]): string;
  /** Set where the workspace API does not serve it. */
  listener?: "admin";
  /** Set where an update is not a POST. */
  updateMethod?: "PATCH";
  /** Whether the list hides archived rows unless it gets `include_archived`. */
  archivable?: boolean;
  /** Whether the list pages by `after_id` and `before_id` instead of `page`. */
  pagedById?: boolean;
  /** The most rows that a page can hold, where that is more than `LARGEST_PAGE`. */
  largestPage?: number;
  /** What an item's path ends in, for help, where that is not an id. */
  keyedBy?: string;
  /** Set where a name may stand for an id. */
  naming?: Naming;
}

export interface NamedCollection<Row = Json> extends Collection<Row> {
  naming: Naming;
}

interface Naming {
  /** The field that holds the name. */
  field: string;
  idPrefixes: readonly string[];
}

function namedBy<Row>(field: keyof Row & string, idPrefixes: readonly string[]): Naming {
  return { field, idPrefixes };
}

export function itemPath(
  collection: Collection,
  ...ids: [...parentIds: string[], id: string]
): string {
  return `${collection.path(...ids.slice(0, -1))}/${encodeSegment(ids.at(-1) ?? "")}`;
}

export const AGENTS: NamedCollection<Agent> = {
  noun: "agent",
  plural: "agents",
  read: readAgent,
  path: () => "/v1/agents",
  archivable: true,
  naming: namedBy<Agent>("name", ["agt_", "agent_"]),
};

export const AGENT_VERSIONS: Collection<Agent> = {
  noun: "agent version",
  plural: "agent versions",
  read: readAgent,
  path: (agent: string) => apiPath`/v1/agents/${agent}/versions`,
};

export const ENVIRONMENTS: NamedCollection<Environment> = {
  noun: "environment",
  plural: "environments",
  read: readEnvironment,
  path: () => "/v1/environments",
  archivable: true,
  naming: namedBy<Environment>("name", ["env_"]),
};

export const SESSIONS: Collection<Session> = {
  noun: "session",
  plural: "sessions",
  read: readSession,
  path: () => "/v1/sessions",
  archivable: true,
};

export const SESSION_EVENTS: Collection<EventOutline> = {
  noun: "event",
  plural: "events",
  read: readEventOutline,
  path: (session: string) => apiPath`/v1/sessions/${session}/events`,
  largestPage: 1000,
};

export const SESSION_THREADS: Collection<Thread> = {
  noun: "thread",
  plural: "threads",
  read: readThread,
  path: (session: string) => apiPath`/v1/sessions/${session}/threads`,
};

export const THREAD_EVENTS: Collection<EventOutline> = {
  noun: "event",
  plural: "events",
  read: readEventOutline,
  path: (session: string, thread: string) =>
    apiPath`/v1/sessions/${session}/threads/${thread}/events`,
  largestPage: 1000,
};

export const SESSION_RESOURCES: Collection<SessionResource> = {
  noun: "resource",
  plural: "resources",
  read: readSessionResource,
  path: (session: string) => apiPath`/v1/sessions/${session}/resources`,
};

export const SESSION_FILES: Collection<StoredFile> = {
  noun: "file",
  plural: "files",
  read: readStoredFile,
  path: (session: string) => apiPath`/v1/sessions/${session}/files`,
  pagedById: true,
  largestPage: 1000,
};

export const VAULTS: NamedCollection<Vault> = {
  noun: "vault",
  plural: "vaults",
  read: readVault,
  path: () => "/v1/vaults",
  archivable: true,
  naming: namedBy<Vault>("display_name", ["vlt_"]),
};

export const CREDENTIALS: Collection<VaultCredential> = {
  noun: "credential",
  plural: "credentials",
  read: readVaultCredential,
  path: (vault: string) => apiPath`/v1/vaults/${vault}/credentials`,
  archivable: true,
};

export const MEMORY_STORES: NamedCollection<MemoryStore> = {
  noun: "memory store",
  plural: "memory stores",
  read: readMemoryStore,
  path: () => "/v1/memory_stores",
  archivable: true,
  naming: namedBy<MemoryStore>("name", ["mems_"]),
};

export const MEMORIES: Collection<Memory> = {
  noun: "memory",
  plural: "memories",
  read: readMemory,
  path: (store: string) => apiPath`/v1/memory_stores/${store}/memories`,
};

export const MEMORY_VERSIONS: Collection<MemoryVersion> = {
  noun: "memory version",
  plural: "memory versions",
  read: readMemoryVersion,
  path: (store: string) => apiPath`/v1/memory_stores/${store}/memory_versions`,
};

export const FILES: Collection<StoredFile> = {
  noun: "file",
  plural: "files",
  read: readStoredFile,
  path: () => "/v1/files",
  pagedById: true,
  largestPage: 1000,
};

export const SKILLS: NamedCollection<Skill> = {
  noun: "skill",
  plural: "skills",
  read: readSkill,
  path: () => "/v1/skills",
  naming: namedBy<Skill>("display_title", ["skill_"]),
};

export const SKILL_VERSIONS: Collection<SkillVersion> = {
  noun: "skill version",
  plural: "skill versions",
  read: readSkillVersion,
  path: (skill: string) => apiPath`/v1/skills/${skill}/versions`,
};

export const TRIGGERS: NamedCollection<Trigger> = {
  noun: "trigger",
  plural: "triggers",
  read: readTrigger,
  path: () => "/v1/triggers",
  archivable: true,
  naming: namedBy<Trigger>("name", ["trg_"]),
};

export const TRIGGER_SESSIONS: Collection<Session> = {
  ...SESSIONS,
  path: (trigger: string) => apiPath`/v1/triggers/${trigger}/sessions`,
};

export const GUARDRAILS: NamedCollection<Guardrail> = {
  noun: "guardrail",
  plural: "guardrails",
  read: readGuardrail,
  path: () => "/apis/policy.runorca.ai/v1/guardrails",
  archivable: true,
  naming: namedBy<Guardrail>("name", ["grd_"]),
};

export const GUARDRAIL_TYPES: Collection<GuardrailType> = {
  noun: "guardrail type",
  plural: "guardrail types",
  read: readGuardrailType,
  path: () => "/apis/policy.runorca.ai/v1/guardrailtypes",
};

export const MODEL_PRICES: Collection<ModelPrice> = {
  noun: "model price",
  plural: "model prices",
  read: readModelPrice,
  path: () => "/apis/pricing.runorca.ai/v1/modelprices",
  keyedBy: "Model id",
};

export const RUNTIME_GROUP = "runtime.runorca.ai";

export const HARNESSES: Collection<Harness> = {
  noun: "harness",
  plural: "harnesses",
  read: readHarness,
  path: () => `/apis/${RUNTIME_GROUP}/v1/harnesses`,
};

export const PROVIDERS: Collection<Provider> = {
  noun: "provider",
  plural: "providers",
  read: readProvider,
  path: () => "/apis/cloud.sn.io/v1/agents/providers",
  keyedBy: "Name",
};
