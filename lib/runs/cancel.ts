// Stopping runs. On the engine's default harness an interrupt, an archive and a deletion all wait
// behind a working turn. But that harness reports its tokens after each call of the model, and
// aborts the turn when the report is refused, which happens only for a deleted session.
import pLimit from "p-limit";
import { interruptEvent, sendEvents } from "../api/events.ts";
import { DEFAULT_HARNESS } from "../api/setup_warnings.ts";
import { isNotFound, OrkError } from "../base/errors.ts";
import type { RecordKind } from "../system/state.ts";
import { fetchAgent } from "./agents.ts";
import type { RunContext } from "./context.ts";
import { CONCURRENT_PROBES } from "./list.ts";
import { ABANDONED_MS } from "./listed.ts";
import { probe, probeAtRest, probeById } from "./log/probe.ts";
import { deleteSession, hasStarted, type RunSession } from "./log/session.ts";
import { runRecord } from "./records.ts";
import { infoOf, isOver, readHistory, type RunInfo, type RunStatus } from "./result.ts";

export type Cancellation = {
  id: string;
  /** Whether an interrupt was sent. */
  cancelled: boolean;
  /** Still `running` if the engine may finish its turn first, or if the run has not started. */
  status: RunStatus;
  /** Set if its session was deleted to stop it. */
  deleted?: true;
  /** The file that holds what `runs get --json` gave before the deletion, if it could be saved. */
  transcript?: string | undefined;
};

export interface Cancellations {
  runs: Cancellation[];
  /** For each run that could not be reached, or that `force` could not stop. */
  failures: OrkError[];
}

/** How long a run gets to obey its interrupt before it is deleted. */
const GRACE_MS = 3000;

const DELETED_RUNS: RecordKind = { name: "deleted-runs", keepDays: 30, read: (value) => value };

/** Unlike `!isOver`, it counts a run that was archived in mid-turn, which goes on working. */
export function mayBeWorking({ api }: RunContext, run: RunInfo): boolean {
  const { archived_at, status, updated_at = "" } = run.session;
  const isOpenInArchive = Boolean(archived_at) && run.finishedAt === archived_at &&
    status === "running" && api.serverTime() - Date.parse(updated_at) < ABANDONED_MS;
  return !isOver(run) || isOpenInArchive;
}

export async function cancelRun(context: RunContext, reference: string): Promise<Cancellation> {
  const found = await probeById(context, reference);
  const run = infoOf(found);
  const { id, session, status } = run;
  // An interrupt would leave a session that has had no message `running` for good.
  if (!mayBeWorking(context, run) || !hasStarted(session)) return { id, cancelled: false, status };
  const { api, signal } = context;
  await sendEvents(api, { session: id, events: [interruptEvent()], signal });
  const isStopped = found.state.endsOnInterrupt && await hasStopped(context, session);
  return { id, cancelled: true, status: isStopped ? "cancelled" : "running" };
}

/** An answer that arrives just before the interrupt resumes the turn, which then works on. */
async function hasStopped(context: RunContext, session: RunSession): Promise<boolean> {
  try {
    return (await probe(context, session)).state.settled?.status === "cancelled";
  } catch (error) {
    context.signal?.throwIfAborted();
    if (!(error instanceof OrkError)) throw error;
    return false;
  }
}

/** A run that fails does not hold up the others. With `force`, those that go on working are deleted. */
export async function cancelRuns(
  unpaced: RunContext,
  ids: readonly string[],
  { force }: { force: boolean },
): Promise<Cancellations> {
  const context = { ...unpaced, api: unpaced.api.paced() };
  const inTurn = pLimit(CONCURRENT_PROBES);
  const failures: OrkError[] = [];
  function record(error: unknown): undefined {
    if (!(error instanceof OrkError)) throw error;
    failures.push(error);
  }
  const asked = (await inTurn.map(ids, (id) => cancelRun(context, id).catch(record)))
    .filter((run) => run !== undefined);
  if (!force || !asked.some(isStopping)) return { runs: asked, failures };
  await context.clock.sleep(GRACE_MS, context.signal).catch(record);
  const runs = await inTurn.map(
    asked,
    async (run) => isStopping(run) ? await forceStop(context, run).catch(record) ?? run : run,
  );
  return { runs, failures };
}

/** Whether it was asked to stop, and has not been seen to. */
export function isStopping({ cancelled, status }: Cancellation): boolean {
  return cancelled && status === "running";
}

async function forceStop(context: RunContext, asked: Cancellation): Promise<Cancellation> {
  const { id } = asked;
  const found = await probeAtRest(context, id);
  const run = infoOf(found);
  if (!mayBeWorking(context, run)) return { ...asked, status: run.status };
  const obstacle = found.state.isInterrupted
    ? await whyDeletionFails(context, run.session)
    : "it got a new message after it was asked to stop";
  if (obstacle) throw new OrkError(`run ${id} is still working, and was not deleted: ${obstacle}`);
  const transcript = await saveTranscript(context, id);
  await deleteSession(context, id);
  return { ...asked, status: "cancelled", deleted: true, transcript };
}

/** A deletion that stops nothing would only hide a run that still spends. */
async function whyDeletionFails(
  context: RunContext,
  { runner_id, agent }: RunSession,
): Promise<string | undefined> {
  // The engine passes no interrupt to the worker of a deleted session.
  if (runner_id) return "only its worker can stop it, and has not yet";
  const harness = await fetchAgent(context, agent).then(
    ({ agent }) => agent.metadata.harness,
    (error: unknown) => {
      // The agent may have been deleted in an attempt to stop its runs.
      if (!isNotFound(error)) throw error;
    },
  ) ?? DEFAULT_HARNESS;
  if (harness === DEFAULT_HARNESS) return undefined;
  return `that is known to stop only the harness ${DEFAULT_HARNESS}, and it has ${harness}`;
}

/** Stopping the spending matters more than the transcript, so a failure here does not prevent it. */
async function saveTranscript(context: RunContext, id: string): Promise<string | undefined> {
  const { state } = context;
  try {
    const isSaved = await state.set(DELETED_RUNS, id, runRecord(await readHistory(context, id)));
    return isSaved ? `${await state.pathFor(DELETED_RUNS, id)}.json` : undefined;
  } catch (error) {
    context.signal?.throwIfAborted();
    if (!(error instanceof OrkError)) throw error;
  }
}
