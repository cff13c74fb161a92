// Which folder on this machine each of a run's working copies was sent from.
import { asString } from "../../base/json.ts";
import type { RecordKind, StateStore } from "../../system/state.ts";
import type { Mount } from "./mounts.ts";

const ORIGINS: RecordKind<string> = { name: "sent-from", keepDays: 90, read: asString };

export async function rememberOrigins(
  state: StateStore,
  { runId, mounts }: { runId: string; mounts: readonly Mount[] },
): Promise<void> {
  for (const mount of mounts) {
    if (mount.type !== "files" || !mount.origin?.root) continue;
    const { name, sent, root } = mount.origin;
    await state.set(ORIGINS, [runId, name, sent], root);
  }
}

export function originOf(
  state: StateStore,
  { runId, name, sent }: { runId: string; name: string; sent: string },
): Promise<string | undefined> {
  return state.get(ORIGINS, [runId, name, sent]);
}
