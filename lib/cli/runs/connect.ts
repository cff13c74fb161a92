import { checkCredential } from "../../api/credential_check.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { Runs } from "../../runs/mod.ts";
import { StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";
import { defaultEnvironment } from "../connection/resolve.ts";

const CONNECTED = new WeakMap<Cli, Runs>();

/** The invocation's runs. The server's clock then also gives the ages that tables show. */
export async function runsFor(cli: Cli): Promise<Runs> {
  const api = await cli.api();
  cli.output.now = () => api.serverTime();
  const runs = CONNECTED.get(cli) ?? new Runs({
    api,
    names: cli.names,
    clock: cli.context.clock,
    state: new StateStore(cli.context),
    lacksBash: async () => (await import("../connection/local_stack.ts")).lacksBash(cli),
    signal: cli.signal,
    warn: (text) => cli.messages.warn(text),
    defaultEnvironment: () => defaultEnvironment(cli),
    chooseEnvironment: (environments) =>
      pickNamed(cli, "environment", environments, [
        "To have a default, run `ork context set --environment NAME` or set ORCA_ENVIRONMENT.",
      ]).then(({ id }) => id),
  });
  CONNECTED.set(cli, runs);
  return runs;
}

/** The server's time, for a command that needs it before any reply has told it. */
export async function serverTime({ api }: Runs): Promise<number> {
  await checkCredential(api);
  return api.serverTime();
}

/** Whether a missing argument may be asked for. Whoever wants JSON is not there to answer. */
export function mayPrompt(cli: Cli): boolean {
  return cli.interactive && cli.output.forPeople;
}

export interface Named {
  id: string;
  name: string;
}

export async function pickNamed(
  cli: Cli,
  noun: string,
  all: readonly Named[],
  hints: readonly string[] = [],
): Promise<Named> {
  if (!mayPrompt(cli)) {
    throw new UsageError(`there are ${all.length} ${noun}s; choose one with --${noun}`, {
      hints: [...all.map(({ id, name }) => `${id}  ${quote(name)}`), ...hints],
    });
  }
  const choices = all.map((value) => ({ value, label: value.name, detail: value.id }));
  return await cli.context.prompts.pick({ message: `Which ${noun}?`, choices });
}
