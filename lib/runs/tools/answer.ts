// Sending answers to the calls that a run is paused on.
import { customToolResultEvent, toolConfirmationEvent } from "../../api/events.ts";
import { readEvent, type SessionEvent } from "../../api/resources/event.ts";
import { isRetryable } from "../../api/retry.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { RunContext } from "../context.ts";
import { logEnd } from "../log/pages.ts";
import { sendOnce } from "../log/send.ts";
import type { RunSession } from "../log/session.ts";
import { type Answer, answeredCall, isRefusal, needsApproval, type ToolCall } from "./calls.ts";
import { denialsOf, mayBeDenied, mustRefuse } from "./rules.ts";

export interface Answers {
  calls: readonly ToolCall[];
  answer: Answer;
}

/** More answers than this never follow one that is still being looked for. */
const RECENT_ANSWERS = 100;

/** Whether the call can take this answer. Any call can be refused. */
export function fits(call: ToolCall, answer: Answer): boolean {
  return "result" in answer ? call.needs === "result" : needsApproval(call) || isRefusal(answer);
}

/** Throws unless the answer suits each call, and keeps to the denials that are stored on the run. */
export function checkAnswers(
  session: RunSession,
  { calls, answer }: Answers,
  { hasHandler = false } = {},
): void {
  const deny = denialsOf(session);
  for (const call of calls) {
    const name = quote(call.name ?? "?");
    if (!fits(call, answer)) {
      const needed = call.needs === "result" ? "its result" : "an approval or a denial";
      throw new UsageError(`the call ${call.id} of ${name} needs ${needed}`, {
        hints: call.needs === "result"
          ? ["To run it on this machine, add the --mcp-config, --tools or --tool that provides it."]
          : [],
      });
    }
    if (isRefusal(answer)) continue;
    const runsHere = hasHandler || call.hold !== undefined;
    if (!mayBeDenied(deny, call) && !mustRefuse(deny, call, { hasHandler: runsHere })) continue;
    const why = call.name ? `${name} is denied in` : "a tool of unknown name may be denied in";
    throw new OrkError(`${why} run ${session.id}, so the call can only be refused`, {
      hints: [`Refuse it: ork runs deny ${session.id} --call ${call.id}`],
    });
  }
}

export async function sendAnswers(
  context: RunContext,
  id: string,
  { calls, answer, withdrawn }: Answers & { withdrawn?: AbortSignal | undefined },
): Promise<void> {
  async function isLogged(): Promise<boolean> {
    const logged = await loggedAnswers(context, id);
    return calls.every((call) => logged.has(call.id));
  }
  try {
    const events = calls.map((call) => answerEvent(call, answer));
    await sendOnce(context, { id, events, isLogged });
  } catch (error) {
    // The stream can report the answer before the request that sent it has its reply.
    if (!withdrawn?.aborted) throw error;
  }
  for (const call of calls) await context.onAnswer?.(call, answer);
}

/** Throws if a call got another answer first. The engine accepts both, and acts on the first. */
export async function checkFirstAnswers(
  context: RunContext,
  id: string,
  { calls, answer }: Answers,
): Promise<void> {
  // The answer is in. Failing now would have a script repeat it, for the next call.
  const logged = await loggedAnswers(context, id).catch(() => context.signal?.throwIfAborted());
  if (!logged) return await context.warn("could not check that no other answer came first");
  for (const call of calls) {
    const [first, own] = [logged.get(call.id), readEvent(answerEvent(call, answer))];
    const [theirs, ours] = [first, own].map((event) =>
      event?.type === "user.custom_tool_result"
        ? event.content.join("\n")
        : event?.type === "user.tool_confirmation"
        ? event.result
        : undefined
    );
    if (theirs === undefined || theirs === ours) continue;
    const what = call.needs === "result"
      ? "another result"
      : theirs === "allow"
      ? "an approval"
      : "a denial";
    throw new OrkError(`the call ${call.id} got ${what} first, so this answer has no effect`);
  }
}

/** The first answer that each recent call got, by the call's id. */
export async function loggedAnswers(
  context: RunContext,
  id: string,
): Promise<Map<string | undefined, SessionEvent>> {
  const types = ["user.tool_confirmation", "user.custom_tool_result"] as const;
  const answers = new Map<string | undefined, SessionEvent>();
  for await (
    const events of logEnd(
      context,
      { id, types, limit: RECENT_ANSWERS, retryIf: isRetryable },
      () => 0,
    )
  ) {
    for (const event of events as SessionEvent<typeof types[number]>[]) {
      if (!answers.has(answeredCall(event))) answers.set(answeredCall(event), event);
    }
  }
  return answers;
}

function answerEvent({ id, needs }: ToolCall, answer: Answer): JsonObject {
  if ("result" in answer) {
    return customToolResultEvent(id, { text: answer.result, isError: answer.isError || undefined });
  }
  const reason = isRefusal(answer) ? answer.reason : undefined;
  return needs === "result"
    ? customToolResultEvent(id, { text: reason ?? "The user refused this call.", isError: true })
    : toolConfirmationEvent(id, { decision: answer.decision, denyMessage: reason });
}
