// The context through which other commands find the stack. The stack does not depend on it, so
// trouble with the config file is only ever a warning.
import type { Config, SavedContext } from "../config/format.ts";
import { readConfig, updateConfig } from "../config/store.ts";
import { OrkError } from "../base/errors.ts";
import { dataDirectoryOfKey } from "./location.ts";
import type { Stack } from "./stack.ts";

export const CONTEXT_NAME = "local";

/** Resolves to whether the context is the current one, or to `undefined` if it was not saved. */
export async function saveContext(
  stack: Stack,
  url: string,
): Promise<{ current: boolean } | undefined> {
  const { reporter } = stack;
  return await warnOnFailure(stack, "saved", async () => {
    const saved = await updateConfig(stack.context, (config) => {
      const existing = config.get(CONTEXT_NAME);
      if (existing && !pointsAtAStack(existing)) return undefined;
      const credential = { field: "api_key_file", value: stack.keyPath } as const;
      config.set({ name: CONTEXT_NAME, url, credential, environment: existing?.environment });
      config.currentName ??= CONTEXT_NAME;
      return { current: config.currentName === CONTEXT_NAME };
    }, reporter);
    if (!saved) {
      await reporter.warn(`you have a context "${CONTEXT_NAME}" of your own; it is left as it is`);
    }
    return saved;
  });
}

// True of any local stack, because the context follows the one that was started last.
function pointsAtAStack({ url, credential }: SavedContext): boolean {
  return /^http:\/\/127\.0\.0\.1:\d+$/.test(url) && credential?.field === "api_key_file" &&
    dataDirectoryOfKey(credential.value) !== undefined;
}

function ownContextIn(config: Config, { keyPath }: Stack): SavedContext | undefined {
  const saved = config.get(CONTEXT_NAME);
  const { field, value } = saved?.credential ?? {};
  return field === "api_key_file" && value === keyPath ? saved : undefined;
}

/** The context, if it is this stack's and the config file can be read. */
export async function savedContextOf(stack: Stack): Promise<SavedContext | undefined> {
  try {
    return ownContextIn(await readConfig(stack.context), stack);
  } catch (error) {
    if (!(error instanceof OrkError) || stack.signal.aborted) throw error;
  }
}

/** Removes the context if it is this stack's. */
export async function forgetContext(stack: Stack): Promise<void> {
  const isOurs = (config: Config): boolean => ownContextIn(config, stack) !== undefined;
  await warnOnFailure(stack, "removed", async () => {
    // Looking first spares a user who has no config file from getting one.
    if (!isOurs(await readConfig(stack.context))) return;
    await updateConfig(
      stack.context,
      (config) => isOurs(config) && config.delete(CONTEXT_NAME),
      stack.reporter,
    );
  });
}

async function warnOnFailure<T>(
  { reporter, signal }: Stack,
  outcome: string,
  work: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OrkError) || signal.aborted) throw error;
    await reporter.warn(`the context "${CONTEXT_NAME}" was not ${outcome}: ${error.message}`);
  }
}
