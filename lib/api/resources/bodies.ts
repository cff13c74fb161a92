// What a create or an update may send. A field is `Json` where users write it themselves, since
// only the engine can judge what they wrote.
import type { Json, JsonObject, RawNumber } from "../../base/json.ts";

/** Any field may be left out, because an update keeps what it does not name. */
type Fields<T> = { [Name in keyof T]?: T[Name] | undefined };

export type AgentReferenceBody = string | Fields<{ type: string; id: string; version: number }>;

export type SkillReferenceBody = Fields<{ type: string; skill_id: string; version: string }>;

export type AgentBody = Fields<{
  name: string;
  description: string;
  model: Json;
  system: string;
  tools: Json[];
  mcp_servers: Json[];
  skills: SkillReferenceBody[];
  guardrail_ids: string[];
  multiagent: Fields<{ type: string; agents: Json[] }>;
  metadata: JsonObject;
  /** In an update, the version that must be the current one. */
  version: number;
}>;

export type EnvironmentConfigBody = Fields<{ type: Json; networking: Json; packages: JsonObject }>;

export type EnvironmentBody = Fields<{
  name: string;
  description: string;
  scope: string;
  config: EnvironmentConfigBody;
  metadata: JsonObject;
}>;

export type SessionBody = Fields<{
  /** An `AgentReferenceBody`, or an agent with overrides. */
  agent: Json;
  environment_id: string;
  title: string;
  vault_ids: string[];
  resources: Json[];
  initial_events: Json[];
  metadata: JsonObject;
}>;

export type SessionResourceBody = Fields<{
  type: string;
  access: string;
  instructions: string;
  mount_path: string;
  mount_strategy: string;
  file_id: string;
  memory_store_id: string;
  url: string;
  authorization_token: string;
  checkout: { type: "branch"; name: string } | { type: "commit"; sha: string };
}>;

export type VaultBody = Fields<{ display_name: string; metadata: JsonObject }>;

export type CredentialBody = Fields<{
  display_name: string;
  auth: JsonObject;
  metadata: JsonObject;
}>;

export type MemoryStoreBody = Fields<{ name: string; description: string; metadata: JsonObject }>;

export type MemoryBody = Fields<{
  path: string;
  content: string;
  precondition: { type: "content_sha256"; content_sha256: string };
}>;

export type TriggerSourceBody = Fields<{
  type: string;
  schedule: string;
  timezone: string;
  payload: string;
  // The rest is for Pulsar and Kafka, which only the hosted distribution reads.
  connection: string;
  topics: string[];
  topic_pattern: string;
  subscription_name: string;
  schema_type: string;
  type_class_name: string;
  type_class_definition: string;
  consumer_additional_config: JsonObject;
  input_schema_configs: JsonObject;
}>;

export type TriggerSessionBody = Fields<{
  environment_id: string;
  title_template: string;
  vault_ids: string[];
  metadata: JsonObject;
}>;

export type TriggerBody = Fields<{
  name: string;
  agent: AgentReferenceBody;
  session_mode: string;
  source: TriggerSourceBody;
  session: TriggerSessionBody;
  replicas: number | RawNumber;
  paused: boolean;
}>;

export type ModelPriceBody = Fields<{
  provider: string;
  model_id: string;
  input_per_million_tokens: number;
  output_per_million_tokens: number;
  cache_read_per_million_tokens: number;
  cache_write_per_million_tokens: number;
}>;

export type GuardrailBody = Fields<{
  name: string;
  description: string;
  enabled: boolean;
  scope: string;
  phases: string[];
  rule: JsonObject;
  metadata: JsonObject;
}>;
