// The tools that set an agent to work.
import * as z from "zod";
import { resolveAgentVersion } from "../../api/agent_versions.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import {
  checkedPrompt,
  describeBudget,
  hasBudget,
  isOver,
  type Mount,
  type Runs,
} from "../../runs/mod.ts";
import type { Delivery, Receipt } from "../deliveries.ts";
import type { ServerSettings } from "../settings.ts";
import {
  AGENT,
  type Call,
  NEXT,
  reference,
  RUN_ID,
  type ServerState,
  type Tool,
  tool,
} from "../tool.ts";

const MOST_PATHS = 50;

const REQUEST_ID = reference(
  "Any text. Calls with the same arguments and files are taken for retries, and do the work once. Give " +
    "each its own request_id to have the same work done again",
).optional();

const RECEIPT = z.object({
  run_id: z.string(),
  repeated: z.boolean().describe("True if an earlier call did this, so that nothing new was sent"),
  warnings: z.array(z.string()).optional(),
  next: NEXT,
});

/** Sends the message unless an earlier call with the same arguments has. */
async function deliver(
  { settings, deliveries }: ServerState,
  { background, warnings }: Call,
  { input, ...delivery }:
    & {
      input:
        & { request_id?: string | undefined; files?: string[] | undefined }
        & Record<string, unknown>;
    }
    & Pick<Delivery, "runId" | "send">,
): Promise<z.input<typeof RECEIPT>> {
  const { roots, rules, budget, environment, vaults } = settings;
  const { files = [] } = input;
  // A model that repeats a call may spell out an empty list that it had left out.
  const call = { ...input, files: files.length > 0 ? files : undefined };
  const { runId, repeated } = await deliveries.deliver(background, {
    ...delivery,
    lane: delivery.runId ?? JSON.stringify(call),
    identity: async () => [
      call,
      rules.deny.map(({ text }) => text),
      ...files.length > 0 ? [await roots.fingerprint(files)] : [],
      // Servers with other settings share this machine's records, and would start another run.
      ...input.request_id === undefined ? [budget, environment, vaults] : [],
    ],
    hasRequestId: input.request_id !== undefined,
  });
  const again = repeated ? " To have the work done once more, give a new request_id." : "";
  return {
    run_id: runId,
    repeated,
    warnings: warnings.length > 0 && !repeated ? warnings : undefined,
    next: `Call wait_for_run.${again}`,
  };
}

/** From here on a cancellation changes nothing: half a start would be worse than a whole one. */
function commit({ runs, progress }: Call): void {
  runs.signal?.throwIfAborted();
  progress("sending the message and any files");
}

function filesField(
  { roots: { folders } }: ServerSettings,
): z.ZodOptional<z.ZodArray<z.ZodString>> {
  return z.array(z.string().min(1)).max(folders.length > 0 ? MOST_PATHS : 0, {
    error: folders.length > 0 ? undefined : "the server has no --root, so it reads no local file",
  }).optional().describe(
    folders.length > 0
      ? `Local files and folders to give the agent, from inside ${folders.join(" or ")}. ` +
        "A relative path starts from the first. A folder that a run is given again starts a new " +
        "patch, so apply the last one first"
      : "Not available: the user has named no folder with --root",
  );
}

export function startRun(state: ServerState): Tool {
  const { settings } = state;
  return tool({
    name: "start_run",
    title: "Start a run",
    description:
      "Give an agent a task. It works in a sandbox of its own, and sees nothing of this " +
      "conversation, so the prompt must say all that it needs. Returns at once: follow with " +
      "wait_for_run. It costs money.",
    effect: "acts",
    input: z.strictObject({
      agent: AGENT,
      prompt: z.string().describe("The task"),
      files: filesField(settings),
      environment: reference("Name or id of the environment. Usually not needed").optional(),
      title: reference("For the list of runs. By default the start of the prompt").optional(),
      request_id: REQUEST_ID,
    }),
    output: RECEIPT,
    run: async (input, call) => {
      const { runs, background, warnings } = call;
      const { rules, budget, vaults, roots } = settings;
      const prompt = checkedPrompt(input.prompt);
      return await deliver(state, call, {
        input: { ...input, prompt },
        async send({ key, earlier, begin }): Promise<Receipt> {
          const files = await roots.mounts(input.files ?? []);
          warnings.push(...files.warnings);
          const [agent, environment] = await Promise.all([
            resolveAgentVersion(runs.names, input.agent),
            allowedEnvironment(runs, settings, input.environment),
          ]);
          const mounts = await files.mountsFor(runs, { to: [agent], deny: rules.deny });
          const plan = await runs.plan({
            ...rules,
            agent,
            environment,
            budget,
            vaults: vaults.length > 0 ? vaults : undefined,
          });
          commit(call);
          const idempotencyKey = input.request_id === undefined
            ? earlier ?? crypto.randomUUID()
            : key;
          await begin(idempotencyKey);
          const run = await background.start({
            ...plan,
            prompt,
            mounts,
            title: input.title,
            idempotencyKey,
          });
          return { runId: run.id, run, repeated: !run.isNew };
        },
      });
    },
  });
}

async function allowedEnvironment(
  runs: Runs,
  { environment: fixed }: ServerSettings,
  asked: string | undefined,
): Promise<string> {
  const id = await runs.environmentId(fixed ?? asked);
  if (!fixed || !asked || await runs.environmentId(asked) === id) return id;
  throw new UsageError(`this server starts runs only in the environment ${quote(fixed)}`);
}

/** Whether the run got this message after a time on the server's clock. Its first one is no retry's. */
async function hasMessage(
  runs: Runs,
  id: string,
  { prompt, after }: { prompt: string; after: number },
): Promise<boolean> {
  const messages = (await runs.history(id)).events.filter((event) => event.type === "user_message");
  return messages.slice(after > 0 ? 1 : 0).some(({ text, ts = "" }) =>
    text.trim() === prompt.toWellFormed() && !(Date.parse(ts) < after)
  );
}

export function sendMessage(state: ServerState): Tool {
  const { settings } = state;
  return tool({
    name: "send_message",
    title: "Send a message to a run",
    description: "Continue a run that has ended with a further message. The agent remembers the " +
      "earlier turns. Returns at once: follow with wait_for_run. It costs money.",
    effect: "acts",
    input: z.strictObject({
      run_id: RUN_ID,
      message: z.string().describe("What to tell the agent"),
      files: filesField(settings),
      request_id: REQUEST_ID,
    }),
    output: RECEIPT,
    run: async (input, call) => {
      const { rules, roots, budget } = settings;
      const { run_id: id } = input;
      const prompt = checkedPrompt(input.message);
      return await deliver(state, call, {
        input: { ...input, message: prompt },
        runId: id,
        async send({ earlier, unrecordedSince, begin }): Promise<Receipt> {
          const after = earlier === undefined ? unrecordedSince : Number(earlier);
          if (after !== undefined && await hasMessage(call.runs, id, { prompt, after })) {
            return { runId: id, repeated: true };
          }
          let mounts: readonly Mount[] = [];
          let lastTurnEnd = 0;
          const run = await call.background.attach(id, {
            from: "next",
            settings: rules,
            async check(info): Promise<void> {
              // It would queue unseen behind the turn, and a repeat could not be told from it.
              if (!isOver(info) && info.startedAt) {
                throw new OrkError(`run ${id} is still under way, so the message was not sent`, {
                  hints: ["First let it end with wait_for_run, or stop it with cancel_run."],
                });
              }
              lastTurnEnd = Date.parse(info.finishedAt ?? "") || 0;
              if (!hasBudget(info.session, budget)) {
                throw new OrkError(
                  `run ${id} was not started with this server's limit of ${describeBudget(budget)}`,
                  {
                    hints: ["A limit can be set only at the start, so use start_run."],
                  },
                );
              }
              const files = await roots.mounts(input.files ?? []);
              call.warnings.push(...files.warnings);
              mounts = await files.mountsFor(call.runs, { to: info.session, deny: rules.deny });
            },
          });
          commit(call);
          await begin(String(lastTurnEnd));
          await run.send({ prompt, mounts });
          return { runId: id, run, repeated: false };
        },
      });
    },
  });
}
