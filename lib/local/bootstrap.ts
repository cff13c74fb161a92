// Gets a running stack a workspace key that works, from whatever an earlier start left behind.
// Each value is saved before the step that needs it, so a start can be cut short anywhere.
import type { ApiClient } from "../api/client.ts";
import { hasStatus } from "../api/errors.ts";
import { OrkError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { object, text } from "../base/wire.ts";
import { acceptsKey, answersHealthCheck, createWorkspaceKey, firstWorkspace } from "./admin.ts";
import { logTail } from "./diagnosis.ts";
import { ensureSecret, readSecret, saveSecret } from "./secrets.ts";
import type { Listener, StackSetup } from "./variables.ts";
import type { Stack } from "./stack.ts";

const READY_TIMEOUT_MS = 30_000;
const POLL_MS = 500;

const readBootstrapLine = object({ workspace_id: text });

export async function ensureWorkspaceKey(stack: Stack, setup: StackSetup): Promise<void> {
  await waitForListener(stack, setup.admin);
  try {
    await keepOrReplaceKey(stack, setup);
  } catch (error) {
    // A 429 does not mean that the key is wrong, so the key is kept.
    if (!hasStatus(error, 429)) throw error;
    throw error.addHints(
      "The engine has seen too many unknown keys. Wait a minute, then start again.",
    );
  }
}

async function keepOrReplaceKey(stack: Stack, setup: StackSetup): Promise<void> {
  const works = async (key: string): Promise<boolean> =>
    await acceptsKey(await stack.connect(setup.registry.url, key));

  const saved = await readSecret(stack, "workspace-api-key");
  if (saved && await works(saved)) return;
  if (saved) await stack.reporter.note("The engine does not know the saved workspace API key.");

  const key = await keyFromSavedAdmin(stack, setup.admin, { lost: !saved }) ??
    await keyFromNewOrganization(stack, setup.admin);
  await saveSecret(stack, "workspace-api-key", key);
  if (!await works(key)) {
    throw new OrkError(
      `${setup.registry.url} refuses the workspace API key that was just made`,
      {
        hints: await logTail(stack, "registry"),
      },
    );
  }
}

// Registry is healthy by now, but Docker may need a moment more to forward its port.
async function waitForListener(stack: Stack, listener: Listener): Promise<void> {
  const { context: { clock }, signal } = stack;
  const admin = await stack.connect(listener.url, undefined);
  const started = clock.now();
  while (!await answersHealthCheck(admin)) {
    if (clock.now() - started >= READY_TIMEOUT_MS) {
      throw new OrkError(`the registry service does not answer at ${listener.url}/healthz`, {
        hints: [
          ...await logTail(stack, "registry"),
          "Docker has to run on this machine: check DOCKER_HOST and `docker context ls`.",
        ],
      });
    }
    await clock.sleep(POLL_MS, signal);
  }
}

/** `undefined` when there is no admin key that this database knows. */
async function keyFromSavedAdmin(
  stack: Stack,
  listener: Listener,
  { lost }: { lost: boolean },
): Promise<string | undefined> {
  const adminKey = await readSecret(stack, "admin-api-key");
  if (!adminKey) return undefined;
  const admin = await stack.connect(listener.url, adminKey);
  try {
    const key = await keyInSavedWorkspace(stack, admin) ?? await keyInFirstWorkspace(stack, admin);
    await stack.reporter.note(
      `Created a new workspace API key.${lost ? " Any earlier one stays valid." : ""}`,
    );
    return key;
  } catch (error) {
    if (hasStatus(error, 401)) return undefined;
    throw error;
  }
}

async function keyInSavedWorkspace(stack: Stack, admin: ApiClient): Promise<string | undefined> {
  const id = await readSecret(stack, "workspace-id");
  try {
    return id && await createWorkspaceKey(admin, id);
  } catch (error) {
    // The id is from an earlier database, or its workspace is archived.
    if (hasStatus(error, 404) || hasStatus(error, 409)) return undefined;
    throw error;
  }
}

async function keyInFirstWorkspace(stack: Stack, admin: ApiClient): Promise<string> {
  const id = await firstWorkspace(admin);
  if (!id) {
    throw new OrkError("the local engine has no workspace that is not archived", {
      hints: [`Create one with \`ork admin workspaces create\`, or ${startOver(stack)}`],
    });
  }
  await saveSecret(stack, "workspace-id", id);
  return await createWorkspaceKey(admin, id);
}

async function keyFromNewOrganization(stack: Stack, listener: Listener): Promise<string> {
  const adminKey = await ensureSecret(stack, "admin-api-key");
  const id = await runBootstrapJob(stack, {
    ORCA_BOOTSTRAP_ADMIN_API_KEY: adminKey,
    ORCA_BOOTSTRAP_PLATFORM_API_KEY: await ensureSecret(stack, "platform-api-key"),
  });
  await saveSecret(stack, "workspace-id", id);
  await stack.reporter.note("The database was empty: created an organization and a workspace.");
  return await createWorkspaceKey(await stack.connect(listener.url, adminKey), id);
}

/** Returns the new workspace's id. The keys are passed as variables, since arguments are public. */
async function runBootstrapJob(stack: Stack, env: Record<string, string>): Promise<string> {
  const names = Object.keys(env).flatMap((name) => ["-e", name]);
  const result = await stack.compose.attempt(
    ["run", "--rm", "--no-deps", ...names, "registry", "node", "dist/bootstrap-admin.js"],
    { env },
  );
  if (result.code !== 0 && result.stderr.includes("bootstrap refused")) {
    throw new OrkError(
      `the stack's database is already set up, but its keys are not in ${stack.directory.path}`,
      { hints: [`Put back the secrets directory from a backup, or ${startOver(stack)}`] },
    );
  }
  if (result.code !== 0) {
    await stack.reporter.hint(result.stderr.trim());
    throw await stack.compose.failure(["run"], result);
  }
  // The output is never quoted: it holds any key that the job made itself.
  const id = result.stdout.split("\n")
    .map((line) => readBootstrapLine(tryParseJson(line)).workspace_id).find(Boolean);
  if (id) return id;
  throw new OrkError("the bootstrap job printed no workspace id", {
    hints: ["Start again: ork will ask the engine for it."],
  });
}

function startOver(stack: Stack): string {
  return `delete all of the stack's data with \`${stack.command("reset")}\` and start again.`;
}
