import { abortable, type Clock } from "./clock.ts";
import { cannot } from "../base/errors.ts";

export interface LockOptions {
  clock: Clock;
  signal: AbortSignal | undefined;
  /** Called once if another process keeps the lock for more than a moment. */
  onWait?(): void;
}

const MOMENT_MS = 1000;

/**
 * Runs `work` while no other process holds the lock on `path`. The system releases the lock when
 * its holder dies, so it is never stale. The empty file stays, because removing it would let two
 * processes lock two files of one name.
 */
export async function withLock<T>(
  path: string,
  { clock, signal, onWait = () => {} }: LockOptions,
  work: () => Promise<T>,
): Promise<T> {
  const failed = cannot("lock", path);
  const file = await Deno.open(path, { create: true, write: true, mode: 0o600 }).catch(failed);
  const cancelNotice = clock.after(MOMENT_MS, onWait);
  try {
    await abortable(file.lock(true).catch(failed), signal).finally(cancelNotice);
    return await work();
  } finally {
    file.close();
  }
}
