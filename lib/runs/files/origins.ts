// Which folder on this machine each of a run's working copies was sent from.
import { asString } from "../../base/json.ts";
import type { RecordKind, StateStore } from "../../system/state.ts";
import type { Mount } from "./mounts.ts";

const ORIGINS: RecordKind<string> = { name: "sent-from", keepDays: 90, read: asString };

/** What the state folder could not take. The command that sent a folder still has to find it. */
const UNSAVED = new WeakMap<StateStore, Map<string, string>>();

export async function rememberOrigins(
  state: StateStore,
  { runId, mounts }: { runId: string; mounts: readonly Mount[] },
): Promise<void> {
  for (const mount of mounts) {
    if (mount.type !== "files" || !mount.origin?.root) continue;
    const { name, sent, root } = mount.origin;
    const key = [runId, name, sent];
    if (await state.set(ORIGINS, key, root)) continue;
    UNSAVED.set(state, (UNSAVED.get(state) ?? new Map()).set(key.join(), root));
  }
}

export async function originOf(
  state: StateStore,
  { runId, name, sent }: { runId: string; name: string; sent: string },
): Promise<string | undefined> {
  const key = [runId, name, sent];
  return UNSAVED.get(state)?.get(key.join()) ?? await state.get(ORIGINS, key);
}
