import { AGENT } from "./agent.ts";
import { ENVIRONMENT } from "./environment.ts";
import { GUARDRAIL } from "./guardrail.ts";
import type { Kind, KindName } from "./kind.ts";
import { MEMORY_STORE } from "./memory_store.ts";
import { SKILL } from "./skill.ts";
import { TRIGGER } from "./trigger.ts";
import { VAULT } from "./vault.ts";

/** Each kind comes after those that it can refer to. */
export const KINDS: Readonly<Record<KindName, Kind>> = {
  Environment: ENVIRONMENT,
  Vault: VAULT,
  MemoryStore: MEMORY_STORE,
  Skill: SKILL,
  Guardrail: GUARDRAIL,
  Agent: AGENT,
  Trigger: TRIGGER,
};

export const ALL_KINDS: readonly Kind[] = Object.values(KINDS);

/** In alphabetical order, for messages. */
export const KIND_NAMES: readonly string[] = Object.keys(KINDS).sort();
