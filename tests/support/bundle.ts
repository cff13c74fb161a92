import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { RUNTIME_FLAGS } from "../../scripts/release/executable.ts";

export { ROOT as PROJECT_ROOT } from "../../scripts/paths.ts";

/** The command line that starts the built bundle. Both test tasks build it first. */
export const BUNDLE_COMMAND = [
  Deno.execPath(),
  "run",
  ...RUNTIME_FLAGS,
  fileURLToPath(new URL("../../dist/main.js", import.meta.url)),
];

// Outside dist/, which is packaged whole: a chat makes this directory for its history.
const NO_CONFIG = join(tmpdir(), `ork-no-config-${crypto.randomUUID()}`);

/** The parent's environment, less anything that could point ork at a real engine. */
export function isolatedEnv(env: Record<string, string> = {}) {
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) => !/^(ORCA_|ORK_|(HTTPS?|ALL|NO)_PROXY$)/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    ORCA_CONFIG_DIR: NO_CONFIG,
    XDG_STATE_HOME: NO_CONFIG,
    // As in the launchers. Deno would otherwise look for a new version, through a test's proxy.
    DENO_NO_UPDATE_CHECK: "1",
    ...env,
  };
}

/** The bundle as a real process, for what only a process shows: signals, pipes, the runtime. */
export function bundleProcess(argv: string[], options: Deno.CommandOptions = {}) {
  return new Deno.Command(BUNDLE_COMMAND[0], {
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
    args: [...BUNDLE_COMMAND.slice(1), ...argv],
    clearEnv: true,
    env: isolatedEnv(options.env),
  });
}

export async function runBundle(argv: string[], options: Deno.CommandOptions = {}) {
  const { code, stdout, stderr } = await bundleProcess(argv, options).output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
