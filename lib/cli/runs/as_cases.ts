// `-o case`: runs as cases for `eval`.
import pLimit from "p-limit";
import { hasStatus } from "../../api/errors.ts";
import { OrkError, SilentExit } from "../../base/errors.ts";
import { recordedCase } from "../../batch/cases/recorded.ts";
import type { RunHistory, Runs, selectRuns } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";

const CONCURRENT_READS = 4;
const NO_TEXT = "it has no message, or one with no text";

export async function printCase(cli: Cli, run: RunHistory): Promise<void> {
  if (!await printIfPossible(cli, run)) throw new OrkError(`run ${run.id} is no case: ${NO_TEXT}`);
}

export async function printCases(
  cli: Cli,
  runs: Runs,
  pages: ReturnType<typeof selectRuns>,
): Promise<void> {
  const { messages } = cli;
  const leaveOut = (id: string, why: string): Promise<void> =>
    messages.warn(`run ${id} is left out: ${why}`);
  const read = (id: string): Promise<RunHistory | undefined> =>
    runs.history(id).catch((error: unknown) =>
      hasStatus(error, 404) ? undefined : Promise.reject(error)
    );
  let [isEmpty, hasMore, hasFailed] = [true, false, false];
  for await (const page of pages) {
    const histories = await pLimit(CONCURRENT_READS).map(page.runs, ({ id }) => read(id));
    for (const run of histories) {
      if (run && !await printIfPossible(cli, run)) await leaveOut(run.id, NO_TEXT);
    }
    for (const { id, error } of page.failures) await leaveOut(id, error.message);
    isEmpty &&= page.runs.length === 0;
    hasFailed ||= page.failures.length > 0;
    hasMore = page.more;
  }
  if (hasFailed) throw new SilentExit();
  if (isEmpty) await messages.note("No runs match.");
  if (hasMore) await messages.note("More runs match. Use --limit or --all.");
}

async function printIfPossible({ output, messages }: Cli, run: RunHistory): Promise<boolean> {
  const recorded = recordedCase(run);
  if (!recorded) return false;
  await output.write(recorded.yaml);
  if (recorded.notCarried) await messages.warn(`the case ${run.id} lacks ${recorded.notCarried}`);
  return true;
}
