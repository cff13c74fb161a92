// The stand-in engine with many runs, for the benchmarks of `runs watch`. `CONTROL_URL` drives it.
import { say } from "../../scripts/say.ts";
import { startEngine } from "../engine/mod.ts";

/** From each call until the engine had its answer. */
const delaysMs: number[] = [];
let gate = Promise.withResolvers<void>();

const { url, apiKey, api, behaviour, requests, workspace } = startEngine({
  async script(turn) {
    if (turn.prompt.endsWith("call")) {
      if (turn.prompt === "wait and call") await turn.until(gate.promise);
      const began = performance.now();
      await turn.customTool("lookup", {});
      return void delaysMs.push(performance.now() - began);
    }
    if (turn.prompt === "finish") return await turn.say("Done.");
    turn.emit({ type: "agent.tool_use", name: "mcp__orca__bash", input: { command: "make" } });
    await turn.until(new Promise(() => {}));
  },
});
const environment = await api("POST /v1/environments", { name: "dev" });
const agent = await api("POST /v1/agents", {
  name: "support",
  model: "claude-sonnet-4-6",
  tools: [{
    type: "custom",
    name: "lookup",
    description: "Finds",
    input_schema: { type: "object" },
  }],
});

/** Starts `count` runs with the prompt, applies any switches, and gives the figures so far. */
async function control({ prompt, count = 0, release = false, ...switches }) {
  if (release) {
    gate.resolve();
    gate = Promise.withResolvers();
  }
  Object.assign(behaviour, switches);
  for (let started = 0; started < count; started++) {
    await api("POST /v1/sessions", {
      agent: agent.id,
      environment_id: environment.id,
      initial_events: [{ type: "user.message", content: [{ type: "text", text: prompt }] }],
    });
  }
  await new Promise((resolve) => setTimeout(resolve, count && 200));
  const answers = delaysMs.length && [...workspace.logs.values()].flatMap(({ entries }) => entries)
    .filter(({ event }) => event.type === "user.custom_tool_result").length;
  return { requests: requests.length, delaysMs, answers };
}

const { addr } = Deno.serve(
  { hostname: "127.0.0.1", port: 0, onListen() {} },
  async (request) => Response.json(await control(await request.json())),
);
await say(JSON.stringify({
  ORCA_REGISTRY_URL: url,
  ORCA_API_KEY: apiKey,
  CONTROL_URL: `http://127.0.0.1:${addr.port}`,
}));
