// The requests that create, update and retire one resource.
import type { ApiRequest } from "../api/client.ts";
import { itemPath } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { OrkError, quote } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { isUnder } from "./changes.ts";
import { compact } from "./kinds/fields.ts";
import type { Kind } from "./kinds/kind.ts";
import type { PlanStep } from "./plan_step.ts";
import { idOf, type Workspace } from "./workspace.ts";

interface Subject {
  kind: Kind;
  name: string;
}

/** Resolves to the resource as it then is. */
export async function write(step: PlanStep, workspace: Workspace): Promise<Json> {
  const { kind, row, current, desired, changes } = step;
  if (row && step.write === "none") return row;
  const send = (verb: string, request: ApiRequest): Promise<Json> =>
    workspace.api.json({ ...request, action: `${verb} ${describe(step)}` });
  const body = bodyOf(step, workspace);
  if (!row) {
    const request = await kind.create?.(body) ??
      { method: "POST", path: kind.collection.path(), json: body };
    const created = await send("create", request);
    if (idOf(created)) return created;
    throw new OrkError(`the server gave no id for the new ${describe(step)}`);
  }
  const requests = await kind.update(itemPath(kind.collection, idOf(row)), {
    row,
    current,
    desired,
    body,
    catalog: workspace.catalog(kind),
    changed: (path) => changes.some((change) => isUnder(change, path)),
  });
  let updated: Json = row;
  for (const request of requests) {
    const reply = await send("update", request);
    updated = kind.rowAfter?.(updated, reply) ?? (idOf(reply) === idOf(row) ? reply : updated);
  }
  return updated;
}

function bodyOf({ kind, fields }: PlanStep, workspace: Workspace): JsonObject {
  const resolved = workspace.withReferencesAs(kind, fields, { as: "ids" });
  return compact(kind.bodyOf?.(resolved) ?? resolved);
}

/** Takes a resource out of use. One that another apply has just deleted counts as done. */
export async function retire(
  subject: Subject,
  { row, verb, workspace }: { row: Json; verb: string; workspace: Workspace },
): Promise<void> {
  const path = itemPath(subject.kind.collection, idOf(row));
  const action = `${verb} ${describe(subject)}`;
  if (!subject.kind.cannotBeArchived) {
    return void await workspace.api.json({ method: "POST", path: `${path}/archive`, action });
  }
  await workspace.api.json({ method: "DELETE", path, action }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

export function describe({ kind, name }: Subject): string {
  return `${kind.collection.noun} ${quote(name)}`;
}
