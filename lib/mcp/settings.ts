// What the user has allowed a server, and what it needs of the program around it.
import type { ApiClient } from "../api/client.ts";
import type { Budget, ToolPattern } from "../runs/mod.ts";
import type { Context } from "../system/context.ts";
import type { Reporter } from "../system/reporter.ts";
import type { Roots } from "./roots.ts";

export interface ServerSettings {
  readOnly: boolean;
  rules: { approve: readonly ToolPattern[]; deny: readonly ToolPattern[] };
  /** For each run. */
  budget: Budget;
  roots: Roots;
  /** The name or id of the one environment in which runs start. */
  environment: string | undefined;
  /** Names or ids. They hold credentials, so the user chooses them and the model does not. */
  vaults: readonly string[];
}

export interface Host {
  context: Pick<Context, "stdin" | "stdout" | "clock" | "env" | "os" | "interrupts">;
  /** Asked at each call, so that a server can start before there is a login or an engine. */
  api(): Promise<ApiClient>;
  /** Used when neither the server's settings nor the call name one. */
  lacksBash(): Promise<boolean>;
  defaultEnvironment(): Promise<{ value: string; source: string } | undefined>;
  reporter: Reporter;
  adviceFor(error: unknown): readonly string[];
}
