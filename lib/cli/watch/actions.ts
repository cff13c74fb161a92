// What the keys of the live list do to one run. Each asks on the normal screen, where its record stays.
import { type Runs, type WatchedRun } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { askOnce, verbFor } from "../transcript/questions.ts";
import { agentOf, titleOf } from "./overview.ts";

/** Gives what to tell the user. */
export type Action = (cli: Cli, runs: Runs, run: WatchedRun) => Promise<string>;

function introduce({ messages }: Cli, run: WatchedRun): Promise<void> {
  return messages.note(`\n${[run.id, agentOf(run), titleOf(run)].filter(Boolean).join("  ")}`);
}

/** Asks about each call that the run waits on, one at a time. */
export async function answerCalls(cli: Cli, runs: Runs, run: WatchedRun): Promise<string> {
  const { id } = run;
  let told = `Run ${id} still waits.`;
  await introduce(cli, run);
  for (const call of run.pending) {
    const answer = await askOnce(cli, call, runs.signal);
    if (!answer) continue;
    // While the question was open, somebody may have answered the call, or denied its tool.
    const { session, pending } = await runs.info(id);
    if (!pending.some(({ id }) => id === call.id)) {
      return `The call no longer waits in run ${id}, so nothing was sent.`;
    }
    await runs.answer(session, { calls: [call], answer });
    told = `${verbFor(answer)} ${call.name ?? "the call"} in run ${id}.`;
  }
  return told;
}

export async function cancelRun(cli: Cli, runs: Runs, run: WatchedRun): Promise<string> {
  const { id } = run;
  await introduce(cli, run);
  if (!await cli.context.prompts.confirm({ message: "Cancel this run?", signal: runs.signal })) {
    return "";
  }
  const { cancelled, status } = await runs.cancel(id);
  if (!cancelled) return `Run ${id} has already finished: ${status}.`;
  return status === "running"
    ? "Asked the run to stop. The engine may finish its turn first."
    : `Cancelled run ${id}.`;
}
