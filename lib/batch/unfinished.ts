// What ork remembers of batches that have not finished: where their results are, and for one with
// no `--results`, the results themselves.
import { asObject, asString, type Json } from "../base/json.ts";
import { UsageError } from "../base/errors.ts";
import type { Runs, RunSession } from "../runs/mod.ts";
import { DAY_MS } from "../system/clock.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import { BATCH_KEY } from "./earlier_runs.ts";
import { batchOfFile, ResultsFile } from "./results_file.ts";

/** Each is a results file, and is never read as a record. */
const UNFINISHED_BATCHES: RecordKind = { name: "batches", keepDays: 7, read: () => undefined };

/**
 * `key` stands for the whole command. There is no file if nothing can be kept on this machine, or
 * while another process runs the same command, which is then a batch of its own.
 */
export async function openUnfinished(
  state: StateStore,
  key: Json,
): Promise<ResultsFile | undefined> {
  const stem = await state.pathFor(UNFINISHED_BATCHES, key);
  if (stem === undefined) return undefined;
  const path = `${stem}.jsonl`;
  const open = (): Promise<ResultsFile> => ResultsFile.open(path, path);
  return await open().catch(async (error: unknown) => {
    if (!(error instanceof UsageError)) return undefined;
    // The file is damaged, and the user has no reason to know of it.
    return await Deno.remove(path).then(open).catch(() => undefined);
  });
}

/** By the id of a batch, the path of its results, or `null` once it has finished. */
const PROGRESS: RecordKind<{ results: string | null }> = {
  name: "batch-progress",
  keepDays: 365,
  read: (value) => ({ results: asString(asObject(value).results) ?? null }),
};

export async function noteProgress(
  state: StateStore,
  batch: string,
  { results }: { results: string | null },
): Promise<void> {
  await state.set(PROGRESS, batch, { results });
}

/**
 * Tells whether a batch may yet be resumed, and so needs a run. One that this machine cannot tell of,
 * such as a colleague's, counts for as long as ork would keep it there.
 */
export function neededByBatch({ state, api }: Runs): (session: RunSession) => Promise<boolean> {
  const known = new Map<string, Promise<boolean | undefined>>();
  return async ({ metadata: { [BATCH_KEY]: batch }, created_at }) => {
    if (batch === undefined) return false;
    if (!known.has(batch)) known.set(batch, canResume(state, batch));
    const ageMs = api.serverTime() - Date.parse(created_at ?? "");
    return await known.get(batch) ?? ageMs < UNFINISHED_BATCHES.keepDays * DAY_MS;
  };
}

/** `undefined` if there is no record, or its file is gone and may only have been moved. */
async function canResume(state: StateStore, batch: string): Promise<boolean | undefined> {
  const record = await state.get(PROGRESS, batch);
  if (!record) return undefined;
  if (record.results === null) return false;
  return await batchOfFile(record.results).then((id) => id === batch, () => undefined);
}
