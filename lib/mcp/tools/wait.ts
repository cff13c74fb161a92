// Waiting only watches. The supervisor applies the rules, so a wait that is cancelled changes nothing.
import * as z from "zod";
import { isRetryable } from "../../api/retry.ts";
import { OrkError } from "../../base/errors.ts";
import { isOver, type Run, type RunEvent } from "../../runs/mod.ts";
import { abortable, Deadline } from "../../system/clock.ts";
import { eventText, RUN_STATE, runState } from "../run_view.ts";
import { type Call, RUN_ID, type ServerState, type Tool, tool } from "../tool.ts";

/** Several clients give up on a call after a minute. */
const USUAL_SECONDS = 45;
const MOST_SECONDS = 3600;
const RETRY_AFTER_MS = 2000;

export function waitForRun({ supervisor, deliveries }: ServerState): Tool {
  return tool({
    name: "wait_for_run",
    title: "Wait for a run",
    description: "Wait until a run ends or needs an answer, and get the agent's answer. If the " +
      "time is up first, the status is running: call it again. Giving up a wait never stops the run.",
    effect: "reads",
    input: z.strictObject({
      run_id: RUN_ID,
      timeout_seconds: z.number().min(1).max(MOST_SECONDS).default(USUAL_SECONDS)
        .describe("How long to wait. Many clients give up on a call after 60 seconds"),
    }),
    output: RUN_STATE.extend({
      activity: z.string().optional().describe("What a running run did last, or why it is quiet"),
    }),
    run: async ({ run_id: id, timeout_seconds: seconds }, call) => {
      const timeIsUp = (): Error => new OrkError(`run ${id} could not be read within ${seconds}s`);
      const deadline = new Deadline(call.runs.clock, seconds * 1000, timeIsUp).arm();
      const signal = AbortSignal.any([deadline.signal, call.runs.signal ?? []].flat());
      // Reading the run is quick, so a client that has closed stdin still gets that far.
      const stop = AbortSignal.any([signal, call.closing]);
      let activity: string | undefined;
      function report(event: RunEvent | undefined): void {
        const text = event?.type === "notice" ? event.message : event && eventText(event);
        if (text) call.progress(activity = call.brief(text));
      }
      try {
        call.progress("waiting");
        const run = await throughOutages(call, signal, async () => {
          const supervised = supervisor.of(id);
          // Its follower outlasts an outage in silence, and the model has to hear of one.
          await supervised?.spend(signal);
          return supervised ?? await call.runs.attach(id);
        });
        try {
          report(run.lastEvent);
          for await (const event of run.events({ signal: stop })) report(event);
        } catch (error) {
          if (error !== stop.reason || call.runs.signal?.aborted) throw error;
        }
        const result = await run.snapshot();
        if (isOver(result)) await deliveries.settle(id);
        return {
          ...runState(call, result),
          activity: result.status === "running" ? activity : undefined,
        };
      } finally {
        deadline.disarm();
      }
    },
  });
}

/** Tries until the engine is back. If the time runs out, the error is the engine's last. */
async function throughOutages(
  call: Call,
  signal: AbortSignal,
  read: () => Promise<Run>,
): Promise<Run> {
  const { runs, closing } = call;
  let outage: OrkError | undefined;
  while (true) {
    try {
      if (outage) await runs.clock.sleep(RETRY_AFTER_MS, signal);
      return await abortable(read(), signal);
    } catch (error) {
      if (outage && (signal.aborted || closing.aborted)) {
        throw outage.addHints("The run itself is not affected. Call wait_for_run again.");
      }
      if (!isRetryable(error)) throw error;
      outage = error;
      call.progress(`reconnecting: ${error.message}`);
    }
  }
}
