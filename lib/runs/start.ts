// Creating a run and sending its first message, at most once for a key.
import { SESSIONS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { createdId } from "../api/names.ts";
import { SilentExit } from "../base/errors.ts";
import { unlessEmpty } from "../base/json.ts";
import type { RunContext } from "./context.ts";
import { NO_USAGE } from "./cost/usage.ts";
import { type Mount, notesOn, resourcesOf } from "./files/mounts.ts";
import { rememberOrigins } from "./files/origins.ts";
import { Uploads } from "./files/uploads.ts";
import { claimKey, findByKey } from "./keys.ts";
import type { SessionFilter } from "./list.ts";
import { probeById } from "./log/probe.ts";
import { LogReader } from "./log/reader.ts";
import { deleteSession, type RunSession, sessionOf } from "./log/session.ts";
import type { Message } from "./message.ts";
import { agentField, type RunPlan } from "./plan.ts";
import { Run, UnconfirmedError } from "./run.ts";
import { checkApplied, checkMetadata } from "./settings.ts";
import { titleFrom, withoutToken } from "./title.ts";

export interface StartOptions extends Omit<Message, "mounts" | "requestKey"> {
  /** A function is called only if a session has to be made. */
  mounts?: Message["mounts"] | (() => Promise<readonly Mount[]>);
  /** By default the start of the prompt. */
  title?: string | undefined;
  /** Metadata for this run alone, beside that of the plan. */
  labels?: Readonly<Record<string, string>> | undefined;
  /** Metadata that only one of the agent's runs may have. If one has it, nothing is sent to it. */
  key?: Readonly<Record<string, string>> | undefined;
  /** Starts with the same key within a day share one run and one message, on any machine. */
  idempotencyKey?: string | undefined;
  /** The session that a dead process made for this very start. */
  earlierRunId?: string | undefined;
  /** How many messages the caller will send in all, by default 1. `goals` are those of the last. */
  plannedMessages?: number | undefined;
}

const IDEMPOTENCY_KEY = "ork_request";
export const IDEMPOTENCY_WINDOW_MS = 24 * 3_600_000;

/** The handle of a run that was there already has `isNew` unset, and replays it from its start. */
export async function startRun(
  context: RunContext,
  plan: RunPlan,
  options: StartOptions,
): Promise<Run> {
  const filter = keyFilter(context, plan, options);
  for (let earlier = options.earlierRunId;; earlier = undefined) {
    earlier ??= filter && (await findByKey(context, filter))?.id;
    if (earlier !== undefined) {
      const { log, session, newest } = await LogReader.fromStart(context, earlier);
      if (newest || options.key) {
        const setup = { session, log, answering: plan, usedBefore: NO_USAGE, goals: options.goals };
        const isOwn = earlier === options.earlierRunId;
        const plannedMessages = isOwn ? options.plannedMessages ?? 1 : undefined;
        return new Run(context, { ...setup, plannedMessages });
      }
      // The dead process's message may still be on its way. In this session it would be a second turn.
      await deleteSession(context, earlier);
    }
    const run = await create(context, plan, { ...options, filter });
    if (run) return run;
  }
}

function keyFilter(
  { api }: RunContext,
  { request }: RunPlan,
  { key, idempotencyKey }: StartOptions,
): SessionFilter | undefined {
  if (key) return { agentId: String(request.agent.id), metadata: key, liveOnly: true };
  if (idempotencyKey === undefined) return undefined;
  const period = { since: new Date(api.serverTime() - IDEMPOTENCY_WINDOW_MS) };
  return { metadata: { [IDEMPOTENCY_KEY]: idempotencyKey }, period };
}

/** `undefined` if another process has won the key. A start that fails leaves nothing behind. */
async function create(
  context: RunContext,
  plan: RunPlan,
  { filter, ...options }: StartOptions & { filter: SessionFilter | undefined },
): Promise<Run | undefined> {
  const { prompt, plannedMessages = 1 } = options;
  const goals = plannedMessages === 1 ? options.goals : undefined;
  const title =
    await (options.title === undefined ? titleFrom(prompt) : withoutToken(options.title));
  const { agent, environmentId, vaultIds } = plan.request;
  const metadata = { ...plan.request.metadata, ...options.labels, ...filter?.metadata };
  checkMetadata(metadata);
  const uploads = new Uploads(context);
  let session: RunSession | undefined;
  try {
    const given = typeof options.mounts === "function" ? await options.mounts() : options.mounts;
    const mounts = await uploads.send(given ?? []);
    const resources = resourcesOf(mounts);
    const reply = await context.api.json({
      method: "POST",
      path: SESSIONS.path(),
      json: {
        agent: agentField(agent),
        environment_id: environmentId,
        vault_ids: vaultIds,
        metadata: unlessEmpty(metadata),
        title,
        resources: resources.length > 0 ? resources : undefined,
      },
      beta: true,
      action: "start a run",
      signal: context.signal,
    });
    session = sessionOf(reply, createdId(reply, SESSIONS));
    checkApplied(session, { agent, metadata });
    if (filter && !await claimKey(context, filter, session)) {
      // The winner's uploads have the same bytes, and so are the very same files.
      return void await deleteSession(context, session.id);
    }
    const log = new LogReader(session, { isNewSession: true });
    const run = new Run(context, { session, log, answering: plan, usedBefore: NO_USAGE, uploads });
    await rememberOrigins(context.state, { runId: run.id, mounts });
    await run.post({ prompt, goals }, notesOn(mounts, session.resources));
    uploads.keep();
    return run;
  } catch (error) {
    const isUnconfirmed = error instanceof UnconfirmedError;
    // After Ctrl-C the message may still be on its way, so its run is left alone.
    if (isUnconfirmed && error.cause instanceof SilentExit) throw error;
    if (session && !await deleteIfEmpty(context, session.id)) {
      if (!isUnconfirmed) await context.warn(`could not delete ${session.id}`);
      throw error;
    }
    await uploads.discard();
    throw isUnconfirmed ? error.cause : error;
  }
}

async function deleteIfEmpty(context: RunContext, id: string): Promise<boolean> {
  const cleanUp = { ...context, api: context.api.forCleanUp(), signal: undefined };
  try {
    if ((await probeById(cleanUp, id)).newest) return false;
    await deleteSession(cleanUp, id);
    return true;
  } catch (error) {
    return hasStatus(error, 404);
  }
}
