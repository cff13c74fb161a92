import type { Interrupts } from "../system/interrupts.ts";
import { exitCodeOf } from "./output/exit_codes.ts";

/** How long an interrupted command may take to clean up. */
const CLEAN_UP_MS = 3000;
/** A launcher such as `npx` passes on a signal that ork has had from the terminal already. */
const ECHO_MS = 200;

/**
 * Turns the process's signals into `interrupts`. After the first, protected work may finish, and the
 * time to clean up starts then. A second signal stops that work, or else ends the process at once.
 */
export function trapSignals(interrupts: Interrupts): void {
  const { signal, forced } = interrupts;
  const exit = (): never => Deno.exit(exitCodeOf(signal.reason));
  const exitSoon = (): void => void setTimeout(exit, CLEAN_UP_MS);
  const trap = (name: Deno.Signal, handle: () => void): void => {
    let handledAt = -Infinity;
    Deno.addSignalListener(name, () => {
      if (performance.now() - handledAt < ECHO_MS) return;
      handledAt = performance.now();
      if (forced.aborted || (signal.aborted && !interrupts.hasProtectedWork)) exit();
      handle();
      if (forced.aborted) exitSoon();
      else if (signal.aborted) void interrupts.drained().then(exitSoon);
    });
  };
  // Asked first, because the runtime takes over SIGHUP as soon as any signal has a listener.
  const underNohup = ignoresHangUp();
  trap("SIGINT", () => interrupts.interrupt());
  if (Deno.build.os === "windows") return;
  trap("SIGTERM", () => interrupts.terminate());
  if (underNohup) Deno.addSignalListener("SIGHUP", () => {});
  else trap("SIGHUP", () => interrupts.hangUp());
}

function ignoresHangUp(): boolean {
  try {
    // SIGHUP is the lowest bit of the mask.
    return /^SigIgn:.*[13579bdf]$/m.test(Deno.readTextFileSync("/proc/self/status"));
  } catch {
    // Only Linux tells. `nohup` leaves neither output on a terminal.
    return !Deno.stdout.isTerminal() && !Deno.stderr.isTerminal();
  }
}
