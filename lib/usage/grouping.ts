// The ways to split spend into rows.
import { TRIGGER_NAME_KEY } from "../api/metadata.ts";
import { dayOf } from "../base/time_zone.ts";
import type { RunSession } from "../runs/mod.ts";
import type { Charge } from "./charges.ts";

export const GROUPINGS = ["agent", "model", "day", "version", "run", "trigger"] as const;

export type Grouping = typeof GROUPINGS[number] | `metadata.${string}`;

export type Group = {
  /** What people call it. `null` for runs that lack the field. */
  key: string | null;
  /** Agents can share a name and change it, so they are told apart by id. */
  agentId?: string | undefined;
  version?: number | undefined;
  /** In rows by run: the name of its agent, and its title. */
  agent?: string | undefined;
  title?: string | undefined;
};

export interface GroupOptions {
  by: Grouping;
  timeZone: string;
  /** By the id of the run that a trigger started. */
  triggerNames: ReadonlyMap<string, string>;
}

export function isGrouping(text: string): text is Grouping {
  return GROUPINGS.some((known) => known === text) || /^metadata\../s.test(text);
}

export function groupOf(
  { id, title, agent, metadata }: RunSession,
  { at, model }: Charge,
  { by, timeZone, triggerNames }: GroupOptions,
): Group {
  const { id: agentId, version } = agent;
  const name = agent.name ?? agentId ?? null;
  switch (by) {
    case "agent":
      return { key: name, agentId };
    case "version":
      return { key: name && version ? `${name}@${version}` : name, agentId, version };
    case "model":
      return { key: model.id ?? null };
    case "day":
      return { key: Number.isNaN(at) ? null : dayOf(at, timeZone) };
    case "run":
      return { key: id, agent: name ?? undefined, title };
    case "trigger":
      return { key: triggerNames.get(id) ?? metadata[TRIGGER_NAME_KEY] ?? null };
    default: {
      const key = by.slice("metadata.".length);
      return { key: Object.hasOwn(metadata, key) ? metadata[key] ?? null : null };
    }
  }
}

/** Equal for two charges exactly when they belong in one row. */
export function identityOf({ key, agentId, version }: Group): string {
  return JSON.stringify(agentId ? [agentId, version] : key);
}
