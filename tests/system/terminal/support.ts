import { workspace } from "../../commands/runs/support.ts";
import { openTerminal } from "../../support/tmux.ts";

/** A terminal whose variables point at a stand-in engine. */
export async function connectedTerminal(
  behaviour: Parameters<typeof workspace>[0] = {},
  options: Parameters<typeof openTerminal>[0] = {},
) {
  const engine = await workspace(behaviour);
  const env = { ORCA_REGISTRY_URL: engine.url, ORCA_API_KEY: engine.apiKey };
  const terminal = await openTerminal({ env, ...options });
  return {
    ...terminal,
    engine,
    /** Runs a line, after which the screen shows its exit code and whether the terminal is as it was. */
    launch: (line: string) =>
      terminal.enter(
        `clear; was=$(stty -g); ${line}; echo "exit $? $([ $was = $(stty -g) ] && echo restored)"`,
      ),
    async [Symbol.asyncDispose]() {
      await terminal[Symbol.asyncDispose]();
      await engine[Symbol.asyncDispose]();
    },
  };
}
