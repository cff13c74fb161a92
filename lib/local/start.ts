import { join } from "node:path";
import { cannot } from "../base/errors.ts";
import { statIfPresent } from "../system/files.ts";
import { listWords } from "../base/text.ts";
import { ensureWorkspaceKey } from "./bootstrap.ts";
import { EVERY_SERVICE } from "./compose.ts";
import { explainContainer, explainFailedUp } from "./diagnosis.ts";
import { checkDocker } from "./docker.ts";
import { installFiles } from "./install.ts";
import { checkComposeFiles } from "./sandbox.ts";
import { GATEWAY, isBroken, listContainers } from "./services.ts";
import { BASE_URLS, composeVariables, PROVIDER_KEYS, type StackSetup } from "./variables.ts";
import type { Stack } from "./stack.ts";

export interface StartOptions {
  setup: StackSetup;
  /** For the services to become healthy, after their images are pulled. 0 is no limit. */
  waitMs: number;
}

/** Returns only once the services are up and the saved workspace key works. */
export async function startStack(
  stack: Stack,
  options: StartOptions,
): Promise<{ sandbox: string }> {
  const { context, signal, directory, compose } = stack;
  await checkDocker(context.run, { signal });
  await directory.claim();
  return await stack.exclusively(async () => {
    compose.variables = {
      ...composeVariables(context, options.setup),
      ORCA_LOCAL_FILES_DIGEST: await installFiles(stack),
    };
    await describeEnvironment(stack);
    const sandbox = await checkComposeFiles(stack);
    if (!options.setup.gateway) await removeGateway(stack);
    await bringUp(stack, options);
    await directory.write("registry-url", `${options.setup.registry.url}\n`);
    await directory.write("admin-url", `${options.setup.admin.url}\n`);
    await ensureWorkspaceKey(stack, options.setup);
    // The gateway has no health check, so `up` succeeds even if it exits at once.
    const broken = (await listContainers(compose)).find(isBroken);
    if (broken) throw await explainContainer(stack, broken);
    return { sandbox };
  });
}

// Each start replaces the containers' keys with this shell's, so it says which those are.
async function describeEnvironment(
  { context: { env }, reporter, directory }: Stack,
): Promise<void> {
  for (const name of PROVIDER_KEYS) reporter.conceal(env(name) ?? "");
  const passed = [...PROVIDER_KEYS, ...BASE_URLS].filter((name) => env(name));
  if (passed.length > 0) await reporter.note(`Passing ${listWords(passed, "and")} to the stack.`);
  if (!PROVIDER_KEYS.some((name) => env(name))) {
    await reporter.warn(
      `no provider key is set in this shell; agents need ${
        listWords(PROVIDER_KEYS, "or")
      } to answer`,
    );
  }
  for (const name of BASE_URLS) {
    if (/\/\/(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/i.test(env(name) ?? "")) {
      await reporter.warn(
        `${name} points at the container itself; this machine is host.docker.internal there`,
      );
    }
  }
  const dotEnv = join(directory.path, ".env");
  if (await statIfPresent(dotEnv).catch(cannot("read", dotEnv))) {
    await reporter.warn(`Compose also reads ${dotEnv}, but ports and egress set there are ignored`);
  }
}

// A gateway from an earlier start would keep running, and keep its provider keys.
async function removeGateway({ compose }: Stack): Promise<void> {
  if (!(await listContainers(compose)).some(({ service }) => service === GATEWAY)) return;
  await compose.run([...EVERY_SERVICE, "rm", "--stop", "--force", GATEWAY], compose.asProgress);
}

// `up` pulls an image only when it is missing, so this works offline and with local builds.
async function bringUp(stack: Stack, { setup, waitMs }: StartOptions): Promise<void> {
  const limit = waitMs > 0 ? ["--wait-timeout", String(Math.ceil(waitMs / 1000))] : [];
  const services = ["registry", "harness", ...setup.gateway ? [GATEWAY] : []];
  const result = await stack.compose.attempt(
    ["up", "-d", "--wait", ...limit, ...services],
    stack.compose.asProgress,
  );
  if (result.code !== 0) throw await explainFailedUp(stack, { result, setup });
}
