// What the kinds share in reading, tidying and sending fields.
import type { ApiRequest } from "../../api/client.ts";
import type { Agent } from "../../api/resources/agent.ts";
import { readAgentReference } from "../../api/resources/common.ts";
import { asObject, isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { FieldPath, KindName, Rewrite, Update } from "./kind.ts";

/** The version of a skill reference that floats: each new session gets the newest. */
export const LATEST = "latest";

/** The object without the members that say nothing: null, "", [] and {}. */
export function compact(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isEmpty(value)));
}

function isEmpty(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isObject(value)) return Object.values(value).every((member) => member === undefined);
  return value === undefined || value === null || value === "";
}

/** The value, or nothing when it is unset or the default. */
export function unlessDefault(
  fallback: Json | undefined,
  value: Json | undefined,
): Json | undefined {
  return value === fallback ? undefined : value ?? undefined;
}

/** Metadata is patched, so a key that is no longer wanted has to be sent as null. */
export function metadataPatch(
  { current, desired }: { current: JsonObject; desired: JsonObject },
): JsonObject {
  const dropped = Object.keys(asObject(current.metadata)).map((key) => [key, null]);
  return { ...Object.fromEntries(dropped), ...asObject(desired.metadata) };
}

/** An update with those of `values` that differ, so that nothing else is overwritten. */
export function postChanged(path: string, { changed }: Update, values: JsonObject): ApiRequest[] {
  const members = Object.entries(values).filter(([key]) => changed(key));
  return members.length > 0 ? [{ method: "POST", path, json: Object.fromEntries(members) }] : [];
}

/** Rewrites the references of one resource, in each of the shapes that the API gives them. */
export class Rewriter {
  readonly #rewrite: Rewrite;

  constructor(rewrite: Rewrite) {
    this.#rewrite = rewrite;
  }

  one(kind: KindName, target: string | undefined, path: FieldPath): string {
    return this.#rewrite({ kind, path, target: target ?? "" }).target;
  }

  list(kind: KindName, targets: readonly string[], path: FieldPath): string[] {
    return [...new Set(targets.map((target, index) => this.one(kind, target, [...path, index])))];
  }

  /** `"helper"` or `{type: agent, id: helper, version: 2}`. */
  agent(value: Json | undefined, path: FieldPath): Json {
    const { id = "", version: pinned } = readAgentReference(value);
    const { target, version } = this.#rewrite({ kind: "Agent", path, target: id, version: pinned });
    return version === undefined ? target : { type: "agent", id: target, version };
  }

  /** Anthropic's own skills are not resources of the workspace, and pass as they are. */
  skill(skill: Agent["skills"][number], path: FieldPath): Json {
    if (skill.type !== "custom") return skill;
    const floats = skill.version === LATEST;
    const { target, version } = this.#rewrite({
      kind: "Skill",
      path: [...path, "skill_id"],
      target: skill.skill_id ?? "",
      version: floats ? undefined : skill.version,
    });
    return compact({ ...skill, skill_id: target, version: floats ? LATEST : version });
  }
}
