// Runs each recipe of the manual in a shell, with the built bundle, against the stand-in engine.
import assert from "node:assert/strict";
import { workspace } from "../commands/runs/support.ts";
import { tempDir } from "../support/files.ts";
import { read, shell } from "./support.ts";

const AGENTS = {
  async fixer(turn) {
    const [{ mount_path, bytes, url }] = turn.mounts;
    if (url) return await turn.say(`Read ${mount_path}`);
    turn.writeFile(
      mount_path.split("/guide/")[1],
      new TextDecoder().decode(bytes).replace("teh", "the"),
    );
  },
  reviewer: (turn) => turn.say(`bash: ${turn.has("bash")}; ${turn.prompt}`),
  clerk: async (turn) => turn.say((await turn.customTool("stock", {})).content[0].text),
  extractor: (turn) => turn.say(`{"total": ${/\d+/.exec(turn.prompt)}}`),
  writer: (turn) => turn.say(/judge/.test(turn.prompt) ? "# Notes" : "notes"),
  support: (turn) => turn.say(`${turn.log.session.metadata.ticket} ${turn.mounts[0].access}`),
  operator: (turn) => turn.tool("bash", { command: "rm -r builds" }, "gone"),
};

/** What each recipe prints, followed by the files that it leaves. */
const EXPECTED = {
  "A folder in, and the changes out": ["cat guide/en/a.md", /^the end$/m],
  "Review a change, with no commands run": [
    "cat review.md",
    /^bash: false; Review this change: \+new/,
  ],
  "Look something up on your own machine": ["", /^lamp,12\n$/],
  "Turn a mail into data": ["", /^42\n$/],
  "Revise until it is good enough": ["cat notes.md", /^# Notes\n$/],
  "One conversation for each ticket, with shared notes": [
    "ork runs list | wc -l",
    /^(812 read_only\n){2} *1\n$/,
  ],
  "Work on a repository": ["ork runs list", /^Read \/workspace\/shop\n$/],
  "Start now, and decide later": ["", /\toperator\trunning[^]*-> error Keep the last ten/],
  "Try a trigger, then tidy up": ["", /Sum up the day\n$/],
} as const;

/** tests/system/mcp_servers_test.ts runs it, since it needs Node. */
const NEEDS_NODE = "Work on a folder of any size";

const manual = read("docs/recipes.md");

for (const [, title, script] of manual.matchAll(/^## (.*)\n\n```sh\n([^]*?)^```/gm)) {
  if (title === NEEDS_NODE) continue;
  Deno.test(`the recipe "${title}" works`, async () => {
    let verdicts = 0;
    await using engine = await workspace({
      script: (turn) => AGENTS[turn.agent.name](turn),
      judge: () => ({ achieved: verdicts++ > 0, explanation: "Add a title" }),
    });
    const agents = {};
    for (const name of Object.keys(AGENTS)) {
      const type = name === "operator" ? "always_ask" : "always_allow";
      const tools = [{ type: "agent_toolset", default_config: { permission_policy: { type } } }];
      agents[name] = await engine.api("POST /v1/agents", {
        name,
        model: "claude-sonnet-4-6",
        tools,
      });
    }
    await engine.api("POST /v1/memory_stores", { name: "handbook" });
    await engine.api("POST /v1/triggers", {
      name: "digest",
      agent: agents.reviewer.id,
      session_mode: "SESSION_PER_EVENT",
      source: { type: "cron", schedule: "0 2 * * *", payload: "Sum up the day" },
      session: { environment_id: engine.workspace.environments.all()[0].id },
    });
    await using dir = await tempDir({
      "guide/en/a.md": "teh end",
      "stock.csv": "lamp,12\n",
      "mail.txt": "Pay 42",
    });
    const [afterwards, expected] = EXPECTED[title];
    const stdout = await shell(["git() { echo +new; }", script, afterwards].join("\n"), {
      cwd: dir.path,
      env: {
        ORCA_REGISTRY_URL: engine.url,
        ORCA_API_KEY: engine.apiKey,
        GITHUB_TOKEN: "github-token",
      },
    });
    assert.match(stdout, expected);
  });
}
