import type { Cli } from "../cli/cli.ts";
import type { Settings } from "./settings.ts";

/** What every stage of one authorization works with. */
export interface Flow {
  /** Without its registry client, which no stage may use. */
  cli: Pick<Cli, "context" | "messages" | "flags" | "signal">;
  settings: Settings;
  /** Aborts on Ctrl-C, or when the time is up. */
  signal: AbortSignal;
}
