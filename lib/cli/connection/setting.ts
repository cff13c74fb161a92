// Settings that a flag or a variable gives.
import type { Invocation, Setting } from "../invocation.ts";

export function urlSetting(cli: Invocation): Setting | undefined {
  return setting(
    cli,
    { flag: "--registry-url", given: cli.flags.registryUrl },
    "ORCA_REGISTRY_URL",
  );
}

export function contextSetting(cli: Invocation): Setting | undefined {
  return setting(cli, { flag: "--context", given: cli.flags.context }, "ORCA_CONTEXT");
}

/** A flag replaces its variable even when it is empty, which is how a script cancels one. */
export function setting(
  { context }: Invocation,
  { flag, given }: { flag: string; given: string | undefined },
  variable: string,
): Setting | undefined {
  const value = (given ?? context.env(variable))?.trim();
  return value ? { value, source: given === undefined ? variable : flag } : undefined;
}
