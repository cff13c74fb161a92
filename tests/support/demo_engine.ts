// The stand-in engine with the demo's agents. Prints how to reach it, as one line of JSON.
import { say } from "../../scripts/say.ts";
import { startEngine } from "../engine/mod.ts";

const ANSWER = `Prices were **added as fractions**. \`total\` now adds whole cents.

| Cart | Before | After |
| --- | --: | --: |
| 0.10 + 0.20 | 0.30000000000000004 | 0.3 |
| 3 × 1.10 | 3.3000000000000003 | 3.3 |`;

const TEAMS = { billing: /charged|refund/, shipping: /parcel/ };

/** It knows only the teams that its system prompt names. */
function route({ prompt, system: [instructions] }) {
  const found = Object.entries(TEAMS)
    .find(([team, signs]) => instructions.includes(team) && signs.test(prompt));
  return found?.[0] ?? "support";
}

const { url, apiKey } = startEngine({
  paceMs: 400,
  async script(turn) {
    if (turn.agent.name === "triage") return await turn.say(route(turn));
    const { mount_path: path, bytes } = turn.mounts
      .find(({ mount_path }) => mount_path.endsWith("/cart.ts"));
    const source = new TextDecoder().decode(bytes);
    await turn.tool("read", { path }, source);
    await turn.write("cart.ts", source.replace("price, 0)", "Math.round(price * 100), 0) / 100"));
    await turn.say(ANSWER);
    turn.spend({ input_tokens: 5200, output_tokens: 410 });
  },
});
await say(JSON.stringify({ ORCA_REGISTRY_URL: url, ORCA_API_KEY: apiKey }));
