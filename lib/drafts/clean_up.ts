// Removing temporary resources. A session keeps the skill versions that it started with, even
// deleted ones. But it takes no further turn without its agents, and runs unguarded without its
// guardrails, so those stay for as long as a run may go on.
import {
  AGENTS,
  GUARDRAILS,
  itemPath,
  type NamedCollection,
  SKILL_VERSIONS,
  SKILLS,
} from "../api/collections.ts";
import { hasStatus, MissingGroupError } from "../api/errors.ts";
import { everyRow } from "../api/names.ts";
import { listAll } from "../api/paging.ts";
import { readCommonFields } from "../api/resources/common.ts";
import { ownerOf } from "../api/temporary.ts";
import { isFailure, OrkError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { hasStarted, type Runs, type RunSession, sessionPages } from "../runs/mod.ts";

/** In the metadata of a run that uses temporary resources: their owner. */
export const OWNER_KEY = "ork_temporary";

/** Each comes before those that it can refer to. */
export const TEMPORARY_COLLECTIONS: readonly NamedCollection[] = [AGENTS, GUARDRAILS, SKILLS];

export interface Temporary {
  collection: NamedCollection;
  id: string;
  owner: string;
  row: Json;
}

export async function listTemporary(
  { api }: Runs,
  collections: readonly NamedCollection[] = TEMPORARY_COLLECTIONS,
): Promise<Temporary[]> {
  const listed = await Promise.all(collections.map(async (collection) => {
    const rows = await everyRow(api, collection).catch((error: unknown) => {
      // A server may lack skills or guardrails, and a key may not be allowed to see them.
      const isAbsent = error instanceof MissingGroupError ||
        [403, 404, 405, 501].some((status) => hasStatus(error, status));
      return isAbsent ? [] : Promise.reject(error);
    });
    return rows.flatMap((row) => {
      const [owner, { id }] = [ownerOf(collection, row), readCommonFields(row)];
      return owner && id ? { collection, id, owner, row } : [];
    });
  }));
  return listed.flat();
}

export async function sessionsOf(runs: Runs, owner: string): Promise<RunSession[]> {
  const pages = await Array.fromAsync(sessionPages(runs, { metadata: { [OWNER_KEY]: owner } }));
  return pages.flatMap(({ sessions }) => sessions);
}

/** Archives what can be archived, since reading a finished run may need its agent. */
export async function retire(runs: Runs, temporary: Temporary): Promise<void> {
  const { collection, id } = temporary;
  if (!collection.archivable) return await remove(runs, temporary);
  const path = `${itemPath(collection, id)}/archive`;
  await runs.api.json({ method: "POST", path, action: `archive ${collection.noun} ${id}` });
}

async function remove({ api }: Runs, { collection, id }: Temporary): Promise<void> {
  const action = `delete ${collection.noun} ${id}`;
  const versions = collection === SKILLS
    ? await listAll(api, { path: SKILL_VERSIONS.path(id), action })
    : [];
  for (const { version = "" } of versions.map(SKILL_VERSIONS.read)) {
    await api.json({ method: "DELETE", path: itemPath(SKILL_VERSIONS, id, version), action });
  }
  await api.json({ method: "DELETE", path: itemPath(collection, id), action });
}

/** The temporary resources from before `before` that no run uses, apart from those `going`. */
export async function findLeftovers(
  runs: Runs,
  { before, going }: { before: Date; going: ReadonlySet<string> },
): Promise<Temporary[]> {
  const isOld = (row: Json): boolean => new Date(readCommonFields(row).created_at ?? NaN) < before;
  const leftovers: Temporary[] = [];
  for (const [owner, owned] of Map.groupBy(await listTemporary(runs), ({ owner }) => owner)) {
    if (!owned.every(({ row }) => isOld(row))) continue;
    // A session that never got its message is no run, so nothing would ever prune it.
    const isUsed = (await sessionsOf(runs, owner)).some((session) =>
      !going.has(session.id) && (hasStarted(session) || !isOld(session.raw))
    );
    if (!isUsed) leftovers.push(...owned);
  }
  return leftovers;
}

/** Deletes those of `planned` that are still leftovers, and gives the ones that did go. */
export async function removeLeftovers(
  runs: Runs,
  planned: readonly Temporary[],
  { before, failures }: { before: Date; failures: OrkError[] },
): Promise<Temporary[]> {
  if (planned.length === 0) return [];
  const removed: Temporary[] = [];
  // A run that was to go may have had a message meanwhile.
  for (const leftover of await findLeftovers(runs, { before, going: new Set() })) {
    if (!planned.some(({ id }) => id === leftover.id)) continue;
    try {
      await remove(runs, leftover);
      removed.push(leftover);
    } catch (error) {
      if (!isFailure(error)) throw error;
      if (!hasStatus(error, 404)) failures.push(error);
    }
  }
  return removed;
}
