// Taking a handle to a run that exists, and changing its session as far as the settings need.
import { METADATA_LIMITS } from "../api/metadata.ts";
import { OrkError, UsageError } from "../base/errors.ts";
import { asObject, unlessEmpty } from "../base/json.ts";
import { storedAgent } from "./agents.ts";
import type { RunContext } from "./context.ts";
import { NO_USAGE, usageOf } from "./cost/usage.ts";
import type { Goals } from "./goals.ts";
import { type Probe, probeAtRest } from "./log/probe.ts";
import { LogReader } from "./log/reader.ts";
import { hasEnded, type RunSession, updateSession } from "./log/session.ts";
import { infoOf, type RunInfo } from "./result.ts";
import { Run } from "./run.ts";
import { checkApplied, checkMetadata, type TurnSettings } from "./settings.ts";
import { planTools, unenforceable } from "./tools/restrictions.ts";

/** Marks a run whose turns used several models, which its session would not otherwise show. */
export const MODEL_CHANGED_KEY = "ork_model_changed";

export interface AttachOptions {
  /**
   * Which events to show: all (the default), those of a turn that is under way and later ones, or
   * only those of the next message.
   */
  from?: "start" | "turn" | "next";
  /** Without settings the run is only watched, and none of its calls is answered. */
  settings?: TurnSettings | undefined;
  /** Those of the next message. The engine starts on a rubric without looking for changes. */
  goals?: Goals | undefined;
  /** Called before anything is changed. It may throw. */
  check?(info: RunInfo): void | Promise<void>;
}

export async function attachRun(
  context: RunContext,
  id: string,
  { from = "start", settings, goals, check }: AttachOptions,
): Promise<Run> {
  if (from === "start") {
    const { log, ...found } = await LogReader.fromStart(context, id);
    const answering = found.ending ? undefined : settings;
    const session = answering ? await applySettings(context, found, answering) : found.session;
    return new Run(context, {
      session,
      log,
      answering,
      usedBefore: NO_USAGE,
      replaysOldTurns: true,
    });
  }
  const found = await probeAtRest(context, id);
  await check?.(infoOf(found));
  if (hasEnded(found.session)) {
    throw new OrkError(`run ${id} is archived or terminated, so it takes no more messages`);
  }
  const session = await applySettings(context, found, { ...settings, goals });
  const log = await LogReader.fromEnd(context, { ...found, session }, { rejoin: from === "turn" });
  const usedBefore = found.ending || !found.newest ? usageOf(session.usage) : undefined;
  return new Run(context, { session, log, answering: settings, usedBefore });
}

/** Gives the session as it then is. Throws if a denial would not stop its tool. */
export async function applySettings(
  context: RunContext,
  { session, ending, newest }: Pick<Probe, "session" | "ending" | "newest">,
  settings: TurnSettings & Pick<AttachOptions, "goals">,
): Promise<RunSession> {
  const { id, metadata: stored } = session;
  const tools = await planTools(context, storedAgent(asObject(session.raw).agent), {
    ...settings,
    stored,
    isUnderWay: newest !== undefined && !ending,
  });
  if (tools.roster) throw unenforceable(tools.roster.problem, "Start a new run, where it can.");
  const model = settings.model === session.agent.model.id ? undefined : settings.model;
  const agent = unlessEmpty({ tools: tools.changed, model });
  // The engine would accept the change, and go on as before.
  if (agent && newest && (!ending || settings.goals?.rubric)) {
    const [problem, hint] = ending
      ? [`run ${id} would start on a rubric before it took up the change`, "Start a new run."]
      : [
        `run ${id} is under way, and can change only between turns`,
        "Wait for it to finish, or cancel it.",
      ];
    throw tools.changed && settings.deny?.length
      ? unenforceable(problem, hint)
      : new UsageError(`its model and tools cannot change now: ${problem}`, { hints: [hint] });
  }
  const wanted = { ...settings.metadata, ...tools.metadata };
  const hasRoom = Object.keys({ ...stored, ...wanted }).length < METADATA_LIMITS.pairs;
  const pairs = Object.entries({
    ...wanted,
    ...model && newest && hasRoom && { [MODEL_CHANGED_KEY]: "true" },
  });
  const metadata = Object.fromEntries(pairs.filter(([key, value]) => stored[key] !== value));
  if (!agent && !unlessEmpty(metadata)) return session;
  checkMetadata({ ...stored, ...metadata });
  const updated = await updateSession(context, id, { agent, metadata: unlessEmpty(metadata) });
  checkApplied(updated, { agent: agent ?? {}, metadata });
  return updated;
}
