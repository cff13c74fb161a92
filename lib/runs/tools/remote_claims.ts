// Claiming a call against other machines.
//
// The engine has no route for it, and a mark in a run's metadata could erase a denial that is being
// stored, since updates are merged without a lock. But for a day it remembers which body came with
// an idempotency key, and refuses any other. So ork takes a key by sending an update that changes
// nothing, with this machine's name in the body.
import { itemPath, SESSIONS } from "../../api/collections.ts";
import { hasStatus } from "../../api/errors.ts";
import { quote } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import type { RecordKind } from "../../system/state.ts";
import { cached, type RunContext } from "../context.ts";
import { loggedAnswers } from "./answer.ts";
import type { ToolCall } from "./calls.ts";

/** `answered`: another machine had it. `abandoned`: another machine had it, and never answered. */
export type RemoteClaim = "own" | "answered" | "abandoned";

/** Processes that share a state folder share their claims on calls, so they have one name. */
const NAMES: RecordKind<string> = { name: "machine-name", keepDays: 365, read: asString };

/** How long another machine has to answer a call that it took. */
const PATIENCE_MS = 180_000;
const POLL_MS = 2000;
/** From a server that takes no such update, and so has no claims. */
const UNSUPPORTED = [400, 403, 404, 405, 422, 501];

/** If another machine has the call, it waits for that one's answer. */
export async function claimCall(
  context: RunContext,
  runId: string,
  call: ToolCall,
): Promise<RemoteClaim> {
  if (await takeExclusively(context, runId, `${runId}-${call.id}`)) return "own";
  const { clock, signal, warn } = context;
  for (let polls = 0; polls * POLL_MS < PATIENCE_MS; polls++) {
    if ((await loggedAnswers(context, runId)).has(call.id)) return "answered";
    if (polls === 1) {
      await warn(
        `another machine has taken the call ${call.id} of ${quote(call.name ?? "")}; ` +
          `waiting up to ${PATIENCE_MS / 1000}s for its result`,
      );
    }
    await clock.sleep(POLL_MS, signal);
  }
  return "abandoned";
}

/**
 * Keys have no lock: requests that overlap all succeed, and the last is kept. So this is Lamport's
 * splitter. All who pass the door have written the first key before any reads it again, and only one
 * finds its own name there. In a close race none may win.
 */
export async function takeExclusively(
  context: RunContext,
  runId: string,
  key: string,
): Promise<boolean> {
  const take = (name: string): Promise<boolean> => takeKey(context, runId, name);
  return await take(key) && await take(`${key}-door`) && await take(key);
}

/** Gives false if another machine holds the key. Any run will do: a key's scope is the route. */
export async function takeKey(context: RunContext, runId: string, key: string): Promise<boolean> {
  const name = await cached(context, "machine name", machineName);
  try {
    await context.api.json({
      method: "POST",
      path: itemPath(SESSIONS, runId),
      json: { metadata: { [`ork_${name}`]: null } },
      headers: { "idempotency-key": `ork-claim-${encodeURIComponent(key)}` },
      action: `claim a call of run ${runId}`,
      signal: context.signal,
    });
    return true;
  } catch (error) {
    if (hasStatus(error, 409) && /idempotency/i.test(error.reason)) return false;
    if (UNSUPPORTED.some((status) => hasStatus(error, status))) return true;
    throw error;
  }
}

function machineName({ state, signal }: RunContext): Promise<string> {
  return state.withLock({ kind: NAMES, key: "own", signal }, async () => {
    const name = await state.get(NAMES, "own") ?? crypto.randomUUID();
    await state.set(NAMES, "own", name);
    return name;
  });
}
