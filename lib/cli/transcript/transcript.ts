import type { RunEvent, RunResult } from "../../runs/mod.ts";

/** How a followed run is shown. */
export interface Transcript {
  previews: boolean;
  show(events: readonly RunEvent[]): Promise<void>;
  /** A message for stderr, kept clear of anything that is being drawn. */
  note(text: string): Promise<void>;
  /** Leaves the screen to a prompt while `ask` runs. */
  aside<T>(ask: () => Promise<T>): Promise<T>;
  /** Called once, with no result when following stopped before the end. */
  end(result: RunResult | undefined): Promise<void>;
}
