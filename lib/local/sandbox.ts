// Which sandbox the stack's agents get. The engine's image can run only the in-memory one by itself,
// so any other comes from the user's override file.
import { cannot } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { object, record, text } from "../base/wire.ts";
import { statIfPresent } from "../system/files.ts";
import type { Stack } from "./stack.ts";

export const IN_MEMORY = "in-memory";

const readConfig = object({ services: object({ harness: object({ environment: record(text) }) }) });

/**
 * Has Compose check the stack's files, with the override file if there is one, and use that file
 * from now on. Returns the name of the sandbox runtime that they choose.
 */
export async function checkComposeFiles({ directory, compose, reporter }: Stack): Promise<string> {
  const path = directory.overridePath;
  if (!await statIfPresent(path).catch(cannot("read", path))) {
    await compose.run(["config", "--quiet"]);
    return IN_MEMORY;
  }
  await reporter.note(`Applying ${path}.`);
  compose.extraFiles = [path];
  const { stdout } = await compose.run(["config", "--format", "json"]);
  const { environment } = readConfig(tryParseJson(stdout)).services.harness;
  for (const [name, value] of Object.entries(environment)) {
    if (name.endsWith("_API_KEY")) reporter.conceal(value);
  }
  // The engine reads the name in any case.
  return environment.SANDBOX_RUNTIME?.toLowerCase() ?? IN_MEMORY;
}

/** Goes by the stack's files alone, so an override that names any runtime counts as having bash. */
export async function isInMemory({ directory }: Stack, url: string): Promise<boolean> {
  if (await directory.read("registry-url").catch(() => undefined) !== url) return false;
  const override = await Deno.readTextFile(directory.overridePath).catch(() => "");
  return !override.includes("SANDBOX_RUNTIME");
}
