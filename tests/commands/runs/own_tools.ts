// A workspace whose agent calls tools on this machine, and a folder with a state folder and an MCP server.
import { fileURLToPath } from "node:url";
import { bundleProcess } from "../../support/bundle.ts";
import type { OrkOptions } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { tempDir } from "../../support/files.ts";
import { workspace } from "./support.ts";

const SCRIPT = fileURLToPath(new URL("../../support/fake_mcp_server.js", import.meta.url));

/** Behind a shell that stays its parent, as `npx` does. */
export const FAKE_SERVER = {
  command: "/bin/sh",
  args: ["-c", '"$@"; exit $?', "sh", Deno.execPath(), "run", "-A", "--no-config", SCRIPT],
};

export async function until(isMet: () => unknown) {
  for (let tries = 0; !await isMet(); tries++) {
    if (tries === 3000) throw new Error(`never met: ${isMet}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/** An orphan stays a zombie where nothing reaps it, as in a container. */
export function isAlive(pid: string) {
  try {
    Deno.kill(Number(pid), "SIGCONT");
    return Deno.build.os !== "linux" || !/\) Z /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

/** In each turn the agent makes these calls, one after another. `payer` declares the tool `pay`. */
export async function ownTools(calls: [string, object?][], files: Record<string, string> = {}) {
  const results: string[] = [];
  const engine = await workspace({
    async script(turn) {
      for (const [name, input = {}] of calls) {
        const { content, is_error } = await turn.customTool(name, input);
        results.push(`${is_error ? "error: " : ""}${content?.[0].text ?? ""}`);
      }
    },
  });
  const pay = {
    type: "custom",
    name: "pay",
    description: "Pays",
    input_schema: { type: "object" },
  };
  await engine.api("POST /v1/agents", { name: "payer", model: "claude-sonnet-4-6", tools: [pay] });
  const dir = await tempDir({
    ".mcp.json": JSON.stringify({ mcpServers: { fake: FAKE_SERVER } }),
    ...files,
  });
  const env = {
    PATH: Deno.env.get("PATH")!,
    XDG_STATE_HOME: dir.join("state"),
    DENO_DIR: dir.join("deno"),
  };
  const start = (line: string, options: OrkOptions = {}) =>
    engine.start(line, { cwd: dir.path, ...options, env: { ...env, ...options.env } });
  return {
    ...engine,
    dir,
    results,
    start,
    ork: (line: string, options?: object) => start(line, options).result,
    spawn: (line: string) =>
      bundleProcess(words(line), {
        cwd: dir.path,
        env: {
          XDG_STATE_HOME: env.XDG_STATE_HOME,
          ORCA_REGISTRY_URL: engine.url,
          ORCA_API_KEY: engine.apiKey,
        },
      }).spawn(),
    id: () => engine.log().session.id,
    /** The lines of a file that a tool appends to. */
    lines: async (name: string) =>
      (await dir.read(name).catch(() => "")).split("\n").filter(Boolean),
    answers: () =>
      engine.log().entries.filter(({ event }) => event.type === "user.custom_tool_result").length,
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
    },
  };
}
