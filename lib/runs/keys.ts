// One run for a key. The engine has no lock and no unique metadata, so each process creates its
// session and then looks for rivals: at least one of any two sees the other.
import type { RunContext } from "./context.ts";
import { type SessionFilter, sessionPages } from "./list.ts";
import { hasStarted, type RunSession } from "./log/session.ts";

/** A session that has had no message for this long was left by a process that died. */
const ABANDONED_AFTER_MS = 15_000;
const POLL_MS = 200;

/** The newest run with the key. It waits for one whose first message is about to be sent. */
export async function findByKey(
  context: RunContext,
  filter: SessionFilter,
): Promise<RunSession | undefined> {
  let found: RunSession | undefined;
  for await (const { sessions, isStarting } of poll(context, filter)) {
    // A run with further keys of the user's belongs to a narrower key.
    const closest = sessions.toSorted((a, b) => userKeysOf(a) - userKeysOf(b));
    found = closest.find(hasStarted) ?? closest[0];
    if (!found || hasStarted(found) || !sessions.some(isStarting)) break;
  }
  return found;
}

function userKeysOf({ metadata }: RunSession): number {
  return Object.keys(metadata).filter((key) => !key.startsWith("ork_")).length;
}

/** Whether `own` may have the key. The oldest session wins, once the younger ones have gone. */
export async function claimKey(
  context: RunContext,
  filter: SessionFilter,
  own: RunSession,
): Promise<boolean> {
  for await (const { sessions, isStarting } of poll(context, filter)) {
    const rivals = sessions.filter(({ id }) => id !== own.id);
    if (rivals.some(({ timing }) => timing.started_at)) return false;
    const starting = rivals.filter(isStarting);
    if (starting.length === 0) break;
    const rank = ({ created_at, id }: RunSession): string => `${created_at} ${id}`;
    if (starting.some((rival) => rank(rival) < rank(own))) return false;
  }
  return true;
}

/** The sessions with the key, newest first, again and again until any that was starting is abandoned. */
async function* poll(
  context: RunContext,
  filter: SessionFilter,
): AsyncGenerator<{ sessions: RunSession[]; isStarting(session: RunSession): boolean }> {
  const isStarting = ({ created_at = "" }: RunSession): boolean =>
    context.api.serverTime() - Date.parse(created_at) < ABANDONED_AFTER_MS;
  for (let waitedMs = 0; waitedMs <= ABANDONED_AFTER_MS; waitedMs += POLL_MS) {
    const pages = await Array.fromAsync(sessionPages(context, filter));
    yield { sessions: pages.flatMap(({ sessions }) => sessions), isStarting };
    await context.clock.sleep(POLL_MS, context.signal);
  }
}
