// Answering a paused run. An approval comes from `--approve` or from the user, never from the model.
import * as z from "zod";
import { OrkError, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { revealed } from "../../base/invisible.ts";
import {
  type Answer,
  answerByRule,
  checkAnswers,
  isRefusal,
  type Runs,
  type RunSession,
  type ToolCall,
  type TurnSettings,
} from "../../runs/mod.ts";
import { Queues } from "../queues.ts";
import { type Call, NEXT, reference, RUN_ID, type ServerState, type Tool, tool } from "../tool.ts";

/** Nobody approves what they have not seen whole, and a dialog is no place for more than this. */
const LONGEST_QUESTION = 20_000;

const INPUT = z.strictObject({
  run_id: RUN_ID,
  call_id: reference("Id of the call, from pending_calls"),
  decision: z.enum(["allow", "deny"]).optional()
    .describe("allow asks the user to approve the call. deny refuses it"),
  reason: z.string().optional().describe("With deny: what to tell the agent"),
  result: z.string().optional().describe("For a call that needs a result: the tool's output"),
  is_error: z.boolean().optional().describe("With result: whether the tool failed"),
});

export function answerCall({ settings, supervisor }: ServerState): Tool {
  const queues = new Queues();
  async function answer(input: z.output<typeof INPUT>, call: Call): Promise<Answer> {
    const { runs, background } = call;
    const { rules } = settings;
    // Any answer lets the turn go on, so this refuses a run in which the denials would not hold.
    const { session, pending } = await findPending(runs, input, rules);
    const wanted = answerWanted(input, pending);
    checkAnswers(session, { calls: [pending], answer: wanted }, { hasHandler: true });
    const needsUser = pending.needs === "approval" && !isRefusal(wanted) &&
      !await answerByRule(runs, pending, { session, approve: rules.approve });
    const given = needsUser ? await usersAnswer(call, { session, pending }) : wanted;
    // Somebody else may have answered, or stored a denial, while the question was open.
    const latest = needsUser ? (await findPending(runs, input)).session : session;
    await background.answer(latest, { calls: [pending], answer: given });
    // The answer is in, so a failure here must not make the model repeat it.
    await supervisor.takeOver(background, session.id, rules).catch(() => {});
    return given;
  }

  return tool({
    name: "answer_call",
    title: "Answer a pending call",
    description: "Answer a tool call that a run is waiting on. For one that needs approval, give " +
      "`decision`: you may deny it yourself, but allow puts the question to the user, whose " +
      "answer holds. For one that needs a result, give `result`, or deny it.",
    effect: "acts",
    input: INPUT,
    output: z.object({
      run_id: z.string(),
      call_id: z.string(),
      sent: z.enum(["allow", "deny", "result"])
        .describe("deny after allow: the user refused, or the client did by its own policy"),
      reason: z.string().optional(),
      next: NEXT,
    }),
    run: async (input, call) => {
      const { run_id, call_id } = input;
      const given = await queues.run(`${run_id} ${call_id}`, () => answer(input, call));
      return {
        run_id,
        call_id,
        sent: "result" in given ? "result" as const : given.decision,
        reason: isRefusal(given) && given.reason ? call.brief(given.reason) : undefined,
        next: "Answer any other pending call, then call wait_for_run.",
      };
    },
  });
}

async function findPending(
  runs: Runs,
  { run_id: id, call_id: callId }: z.output<typeof INPUT>,
  rules?: TurnSettings,
): Promise<{ session: RunSession; pending: ToolCall }> {
  const { session, pending: calls } = await runs.info(id, rules);
  const pending = calls.find(({ id }) => id === callId);
  if (pending) return { session, pending };
  throw new OrkError(`run ${id} is not waiting on the call ${quote(callId)}, so nothing was sent`, {
    hints: ["It may have been answered already. wait_for_run shows where the run stands."],
  });
}

function answerWanted(
  { decision, reason, result: given, is_error: isError }: z.output<typeof INPUT>,
  { needs }: ToolCall,
): Answer {
  // Some clients fill in every field.
  const result = decision && (given === "" || given === "null") ? undefined : given;
  if (decision === "deny" && result === undefined) return { decision, reason };
  if (needs === "approval" && decision && result === undefined) return { decision };
  if (needs === "result" && !decision && result !== undefined) {
    return { result, isError: isError ?? false };
  }
  throw new UsageError(
    needs === "approval"
      ? "this call needs approval: give `decision`, and no `result`"
      : "this call needs its result: give either `result` or the decision deny",
  );
}

async function usersAnswer(
  { askUser, progress }: Call,
  { session, pending }: { session: RunSession; pending: ToolCall },
): Promise<Answer> {
  const unapproved = (why: string): OrkError =>
    new OrkError(`the call is not approved, and still waits: ${why}`, {
      hints: [
        `The user can answer in a terminal, with \`ork runs approve ${session.id}\`, or start this ` +
        "server with --approve TOOL. Do not approve it for them in any other way.",
      ],
    });
  if (!askUser) throw unapproved("only the user can approve it, and this client cannot ask them");
  const message = revealed(
    `The agent ${quote(session.agent.name ?? "")} (run ${session.id}) wants to use ` +
      `${pending.name ? quote(pending.name) : "a tool that the engine has not named"} with:\n\n` +
      JSON.stringify(pending.input ?? null, null, 2),
  );
  if (message.length > LONGEST_QUESTION) {
    throw unapproved("it is too long to show to the user here");
  }

  progress("waiting for the user's answer");
  const { action, content } = await askUser({
    message,
    // A client that is set to approve everything may accept a form that has no required field.
    requestedSchema: {
      type: "object",
      properties: {
        approve: { type: "boolean", title: "Let it run", default: false },
        reason: { type: "string", title: "If not, what to tell the agent" },
      },
      required: ["approve"],
    },
  }).catch((error: unknown) => {
    throw unapproved(`asking the user failed: ${reasonOf(error)}`);
  });
  // A client that runs with nobody there, such as `codex exec`, cancels or declines by itself.
  if (action === "cancel") {
    throw unapproved("the client gave no answer, as it does when nobody is there to ask");
  }
  if (action === "accept" && content?.approve === true) return { decision: "allow" };
  const reason = typeof content?.reason === "string" ? content.reason.trim() : "";
  return { decision: "deny", reason: reason || undefined };
}
