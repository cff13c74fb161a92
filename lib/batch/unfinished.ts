// A batch with no `--results` keeps its results in ork's state until it has finished.
import type { Json } from "../base/json.ts";
import { UsageError } from "../base/errors.ts";
import type { RecordKind, StateStore } from "../system/state.ts";
import { ResultsFile } from "./results_file.ts";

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
