// The stand-in engine for the benchmark of patches. Told a number, its agent edits that many files.
import { say } from "../../scripts/say.ts";
import { startEngine } from "../engine/mod.ts";

const { url, apiKey, api } = startEngine({
  sandbox: "local",
  async script(turn) {
    const count = Number(turn.blocks[0]);
    const script = /^ *(bash \S+) 'COMMAND'$/m.exec(turn.prompt)![1];
    const edit = `for n in $(seq ${count}); do echo agent >> $((n % 100))/$n.txt; done`;
    if (count > 0) await turn.bash(`${script} '${edit}'`);
  },
});
await api("POST /v1/environments", { name: "dev" });
await api("POST /v1/agents", {
  name: "editor",
  model: "claude-sonnet-4-6",
  tools: [{ type: "agent_toolset" }],
});
await say(JSON.stringify({ ORCA_REGISTRY_URL: url, ORCA_API_KEY: apiKey }));
