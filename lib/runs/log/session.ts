// A run's session, and what it adds to the log for turns whose end is never logged.
import { itemPath, SESSIONS } from "../../api/collections.ts";
import { readSession, type Session } from "../../api/resources/session.ts";
import { isRetryable } from "../../api/retry.ts";
import { OrkError, quote } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { RunContext } from "../context.ts";
import type { Ending, RunState } from "./state.ts";

export type RunSession = Session & { id: string; raw: Json };

/** How long an idle session may leave a turn open before the turn counts as lost. */
const LOST_AFTER_MS = 120_000;

export function sessionOf(raw: Json, id: string): RunSession {
  const session = readSession(raw);
  return { ...session, id: session.id ?? id, raw };
}

export async function fetchSession({ api, signal }: RunContext, id: string): Promise<RunSession> {
  const action = `get run ${quote(id)}`;
  const path = itemPath(SESSIONS, id);
  const reply = await api.json({ path, beta: true, action, signal, retryIf: isRetryable });
  if (!isObject(reply)) throw new OrkError(`cannot ${action}: the reply is not a session`);
  return sessionOf(reply, id);
}

export async function updateSession(
  { api, signal }: RunContext,
  id: string,
  json: JsonObject,
): Promise<RunSession> {
  const request = { path: itemPath(SESSIONS, id), action: `change run ${quote(id)}`, signal };
  return sessionOf(await api.json({ ...request, method: "POST", json, beta: true }), id);
}

export async function deleteSession({ api, signal }: RunContext, id: string): Promise<void> {
  const path = itemPath(SESSIONS, id);
  await api.json({ method: "DELETE", path, action: `delete run ${id}`, signal });
}

/** A session that never got a message is not a run yet. */
export function hasStarted({ timing }: Session): boolean {
  return timing.started_at !== null;
}

export function hasEnded({ archived_at, status, distribution_state }: Session): boolean {
  return Boolean(archived_at) || status === "terminated" || status === "failed" ||
    distribution_state === "failed";
}

export interface Observation {
  session: Session;
  /** On the server's clock. */
  now: number;
  /** Whether the harness has yet to pick up a message. */
  queued: boolean;
}

/** How a turn that the log leaves open has ended, if the session shows that it has. */
export function unloggedEnding(
  state: RunState,
  { session, now, queued }: Observation,
): Ending | undefined {
  const lastActive = session.timing.last_active_at ?? session.updated_at ?? session.created_at;
  const abandoned = { ...state.abandoned(), at: session.archived_at ?? lastActive };
  if (session.status === "failed") return { ...abandoned, status: "error" };
  if (hasEnded(session)) return abandoned;
  if (!hasStarted(session) || state.pending.length > 0 || session.status !== "idle") return;
  if (state.failed) return abandoned;
  if (queued || !(now - Date.parse(lastActive ?? "") > LOST_AFTER_MS)) return;
  const reason = "the session has long been idle and its log never closed the turn, so how it " +
    "ended is unknown";
  return { ...abandoned, reason };
}
