// Which environment a run starts in.
import { ENVIRONMENTS, itemPath } from "../api/collections.ts";
import { isLive } from "../api/names.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import type { RunContext } from "./context.ts";

export interface EnvironmentDefaults {
  /** The user's default, by name or id, and where that was set. */
  defaultEnvironment(): Promise<{ value: string; source: string } | undefined>;
  /** Chooses among several, or throws an error that says how to name one. */
  chooseEnvironment(choices: readonly { id: string; name: string }[]): Promise<string>;
}

/** The id of the one that is given, else of the default one, else of the only or the chosen one. */
export async function resolveEnvironment(
  { names }: RunContext,
  { defaultEnvironment, chooseEnvironment }: EnvironmentDefaults,
  given: string | undefined,
): Promise<string> {
  if (given) return await names.idOf(ENVIRONMENTS, given);
  const usual = await defaultEnvironment();
  if (usual) {
    return await names.idOf(ENVIRONMENTS, usual.value).catch((error: unknown) => {
      if (error instanceof OrkError) error.addHints(`The environment came from ${usual.source}.`);
      throw error;
    });
  }
  const live = (await names.rows(ENVIRONMENTS)).filter(isLive).map(ENVIRONMENTS.read)
    .flatMap(({ id, name = "" }) => id ? { id, name } : []);
  if (live.length > 1) return await chooseEnvironment(live);
  if (live[0]) return live[0].id;
  throw new UsageError("there is no environment yet", {
    hints: ["Create one: ork agent environments create --name default"],
  });
}

export async function isSelfHosted({ api, signal }: RunContext, id: string): Promise<boolean> {
  const action = `get environment ${quote(id)}`;
  const reply = await api.json({ path: itemPath(ENVIRONMENTS, id), action, signal });
  return ENVIRONMENTS.read(reply).config.type === "self_hosted";
}
