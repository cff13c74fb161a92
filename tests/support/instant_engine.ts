// The stand-in engine with an agent that answers at once, for the benchmark of batches.
import { say } from "../../scripts/say.ts";
import { startEngine } from "../engine/mod.ts";

const LINE = "a line of a long answer, with <b>markup</b> and €.\n";

const { url, apiKey, api } = startEngine({
  script(turn) {
    const bytes = /^(\d+) bytes/.exec(turn.prompt)?.[1];
    if (!bytes) return turn.say("billing");
    const text = LINE.repeat(Number(bytes) / LINE.length);
    return turn.emit({ type: "agent.message", content: [{ type: "text", text }] });
  },
});
const environment = await api("POST /v1/environments", { name: "dev" });
const agent = await api("POST /v1/agents", { name: "triage", model: "claude-sonnet-4-6" });
await say(JSON.stringify({
  ORCA_REGISTRY_URL: url,
  ORCA_API_KEY: apiKey,
  AGENT_ID: agent.id,
  ENVIRONMENT_ID: environment.id,
}));
