// From `--on` to hooks.
import { UsageError } from "../../base/errors.ts";
import {
  hasStatusIn,
  type Hook,
  type Hooks,
  loadWatch,
  type Runs,
  type StatusFilter,
  WATCH_STATUSES,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { CONNECTION_VARIABLES } from "../connection/resolve.ts";
import { parseChoice } from "../parse/values.ts";
import { serverTime } from "../runs/connect.ts";
import type { FilterFlags } from "../runs/filters.ts";

export function readHooks(
  { input }: Cli,
  { on = [], status: shown }: { on?: string[]; status?: StatusFilter[] },
): Hook[] {
  const hooks = new Map<string, Hook>();
  for (const text of on) {
    const [statuses = "", command = ""] = text.split(/=(.*)/s).map((part) => part.trim());
    // The value is not repeated: a command may hold a secret.
    if (!/^[\w\s,]+$/.test(statuses) || !command) {
      throw new UsageError("--on must be STATUS=COMMAND");
    }
    for (const word of statuses.split(",")) {
      const status = parseChoice("--on", word, { choices: WATCH_STATUSES });
      if (!hasStatusIn({ status: status === "stopping" ? "running" : status }, shown)) {
        throw new UsageError(`--on ${status} would never run, since --status leaves those out`);
      }
      hooks.set(`${status} ${command}`, { status, command, cwd: input.cwd });
    }
  }
  return [...hooks.values()];
}

export async function startHooks(
  { context: { run, os, interrupts }, credentialSource }: Cli,
  runs: Runs,
  { hooks, flags }: { hooks: readonly Hook[]; flags: FilterFlags },
): Promise<Hooks | undefined> {
  if (hooks.length === 0) return undefined;
  await serverTime(runs);
  const { agent = "", trigger = "", metadata = {} } = flags;
  // One engine can have several workspaces, which only the credential tells apart.
  const workspace = [runs.api.baseUrl, credentialSource ?? ""];
  return await (await loadWatch()).Hooks.start(runs, {
    hooks,
    scope: [...workspace, agent, trigger, Object.entries(metadata).sort()],
    host: { run, os, hiddenVariables: CONNECTION_VARIABLES },
    interrupts,
  });
}
