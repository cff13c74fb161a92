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
    if (mount.type !== "files" || !mount.origin) continue;
    await state.set(ORIGINS, [runId, mount.origin.name], mount.origin.root);
  }
}

export function originOf(
  state: StateStore,
  { runId, name }: { runId: string; name: string },
): Promise<string | undefined> {
  return state.get(ORIGINS, [runId, name]);
}
