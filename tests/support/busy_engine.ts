// The stand-in engine with many runs, for the benchmark of `runs watch`. `CONTROL_URL` drives it.
import { say } from "../../scripts/say.ts";
import { startEngine } from "../engine/mod.ts";

const { url, apiKey, api, behaviour, requests } = startEngine({
  async script(turn) {
    if (turn.prompt === "finish") return await turn.say("Done.");
    turn.emit({ type: "agent.tool_use", name: "mcp__orca__bash", input: { command: "make" } });
    await turn.until(new Promise(() => {}));
  },
});
const environment = await api("POST /v1/environments", { name: "dev" });
const agent = await api("POST /v1/agents", { name: "support", model: "claude-sonnet-4-6" });

/** Starts `count` runs with the prompt, applies any switches, and gives the figures so far. */
async function control({ prompt, count = 0, ...switches }) {
  Object.assign(behaviour, switches);
  for (let started = 0; started < count; started++) {
    await api("POST /v1/sessions", {
      agent: agent.id,
      environment_id: environment.id,
      initial_events: [{ type: "user.message", content: [{ type: "text", text: prompt }] }],
    });
  }
  await new Promise((resolve) => setTimeout(resolve, count && 200));
  return { requests: requests.length };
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
