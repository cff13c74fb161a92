// The mark that `--project` leaves in a resource's metadata, by which `--prune` knows its own.
import { METADATA_LIMITS } from "../api/metadata.ts";
import { quote } from "../base/errors.ts";
import { asObject, asString, type Json, type JsonObject } from "../base/json.ts";
import type { Finding, Kind, Transition } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";

const PROJECT_KEY = "ork_project";

/**
 * Each kind comes before those that it can refer to. Vaults and memory stores hold what no manifest
 * could bring back, and a skill has no metadata to mark.
 */
export const PROJECT_KINDS: readonly Kind[] = [
  KINDS.Trigger,
  KINDS.Agent,
  KINDS.Guardrail,
  KINDS.Environment,
];

// A trigger has no metadata of its own, only that which it gives its sessions.
function metadataOf(kind: Kind, fields: Json): JsonObject {
  const holder = kind === KINDS.Trigger ? asObject(fields).session : fields;
  return asObject(asObject(holder).metadata);
}

export function projectOf(kind: Kind, fields: Json): string | undefined {
  return PROJECT_KINDS.includes(kind) ? asString(metadataOf(kind, fields)[PROJECT_KEY]) : undefined;
}

/** The fields with the mark of `project`, or with none. */
export function withProject(
  kind: Kind,
  fields: JsonObject,
  project: string | undefined,
): JsonObject {
  if (!PROJECT_KINDS.includes(kind) || projectOf(kind, fields) === project) return fields;
  const { [PROJECT_KEY]: _, ...others } = metadataOf(kind, fields);
  const metadata = project === undefined ? others : { ...others, [PROJECT_KEY]: project };
  return kind === KINDS.Trigger
    ? { ...fields, session: { ...asObject(fields.session), metadata } }
    : { ...fields, metadata };
}

/** Two projects that use one name would overwrite, and later prune, each other's resource. */
export function checkTakeover({ kind, current, desired }: Transition & { kind: Kind }): Finding[] {
  const [owner, claimant] = [projectOf(kind, current), projectOf(kind, desired)];
  if (owner === undefined || owner === claimant) return [];
  const { noun, naming } = kind.collection;
  const message = `the ${noun} of this name belongs to the project ${quote(owner)}; ` +
    "choose another name, or take it over with --adopt";
  return [{ path: [naming.field], message }];
}

export function checkRoomForProject(kind: Kind, fields: JsonObject): Finding[] {
  const { pairs } = METADATA_LIMITS;
  if (!projectOf(kind, fields) || Object.keys(metadataOf(kind, fields)).length <= pairs) return [];
  return [{
    path: kind === KINDS.Trigger ? ["session", "metadata"] : ["metadata"],
    message: `has no room for ${PROJECT_KEY}, the project's mark: the limit is ${pairs} keys`,
  }];
}
