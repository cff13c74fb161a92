// The stack of `ork local` as commands meet it. Its modules load only when one is in use.
import type { ApiClient } from "../../api/client.ts";
import type { Agent } from "../../api/resources/agent.ts";
import type { Stack } from "../../local/stack.ts";
import type { Invocation } from "../invocation.ts";
import { resolveSettings } from "./resolve.ts";

/** The stack in `dataDir` or in the default directory, reporting on stderr. */
export async function openStack(cli: Invocation, dataDir: string | undefined): Promise<Stack> {
  const { Stack } = await import("../../local/stack.ts");
  const stack: Stack = await Stack.open(cli.context, {
    dataDir,
    reporter: cli.messages,
    connect(url, apiKey): Promise<ApiClient> {
      const source = `the secrets in ${stack.directory.path}`;
      return cli.clientFor({
        url: { value: url, source: "the local stack" },
        credential: apiKey === undefined ? undefined : { field: "api_key", value: apiKey, source },
      });
    },
  });
  return stack;
}

/** The stack that the engine may be. Only its recorded URL tells whether it is. */
async function likelyStack(cli: Invocation): Promise<Stack | undefined> {
  const { baseUrl } = await cli.api();
  if (!baseUrl.startsWith("http://127.0.0.1:")) return undefined;
  const { credential } = await resolveSettings(cli.silent());
  const { dataDirectoryOfKey } = await import("../../local/location.ts");
  const keyFile = credential?.field === "api_key_file" ? credential.value : "";
  return await openStack(cli, dataDirectoryOfKey(keyFile));
}

/** Whether the engine is a local stack with its usual sandbox. */
export async function lacksBash(cli: Invocation): Promise<boolean> {
  const stack = await likelyStack(cli);
  if (!stack) return false;
  const { isInMemory } = await import("../../local/sandbox.ts");
  return await isInMemory(stack, (await cli.api()).baseUrl);
}

/** It says nothing unless an agent has MCP servers and the engine is a local stack. */
export async function warnIfNoGateway(
  cli: Invocation,
  ...agents: Pick<Agent, "mcp_servers">[]
): Promise<void> {
  if (agents.every((agent) => agent.mcp_servers.length === 0)) return;
  const stack = await likelyStack(cli);
  if (!stack) return;
  const { baseUrl } = await cli.api();
  const { servesWithoutGateway } = await import("../../local/gateway.ts");
  if (!await servesWithoutGateway(stack, baseUrl)) return;
  await cli.messages.warn(
    "the agent gets no MCP tools, because the local stack runs without its gateway; " +
      `add it with \`${stack.command("start", "--with-gateway")}\``,
  );
}
