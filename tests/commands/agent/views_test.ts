import assert from "node:assert/strict";
import root from "../../../commands/mod.ts";
import { Cli } from "../../../lib/cli/cli.ts";
import { CommandNode } from "../../../lib/cli/parse/tree.ts";
import { ork, testContext } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { ALL_GROUPS, discovery } from "../../support/server.ts";
import { readWireCases } from "../../support/wire_cases.ts";

/** What a terminal shows when every request gets `reply`. */
function show(argv: string[], reply: unknown) {
  const fetch = (url: URL) =>
    Promise.resolve(Response.json(url.pathname === "/apis" ? discovery(ALL_GROUPS) : reply));
  return ork(argv, {
    server: { url: "http://engine.test" },
    fetch: fetch as typeof globalThis.fetch,
    terminal: 120,
  });
}

function shows(line: string, reply: unknown, lines: string[]) {
  Deno.test(`a terminal reads ${line}`, async () => {
    assert.deepEqual((await show(words(line), reply)).stdout.split("\n"), [...lines, ""]);
  });
}

const agent = { id: "agt_1", name: "helper", version: 3, model: { id: "m" }, tools: [{}] };

shows("agent sessions get ses_1", {
  id: "ses_1",
  agent,
  vault_ids: ["vlt_1", "vlt_2"],
  stats: { active_seconds: 18, duration_seconds: 5400 },
  timing: { started_at: null },
}, [
  "ID:             ses_1",
  "Agent:          helper (agt_1, version 3, m)",
  "Vault IDs:      vlt_1, vlt_2",
  "Active seconds: 18",
]);
shows("agent sessions list", {
  data: [{ id: "ses_1", agent, status: "running", archived_at: "then", title: "March" }],
}, ["ID     AGENT   STATUS    TITLE  CREATED", "ses_1  helper  archived  March"]);
shows("agent environments status env_1", { depth: 2, in_flight: 0, worker_connected: false }, [
  "Worker connected: false",
  "Waiting:          2",
  "In flight:        0",
]);
shows("agent environments rotate-key env_1", { env_key: "k", env_key_expires_at: "then" }, [
  "Env key:            k",
  "Env key expires at: then",
]);
shows("agent environments revoke-key env_1", { id: "env_1" }, [
  "Revoked the key of environment env_1.",
]);
shows("agent delete agt_1", { id: "agt_1", type: "agent_deleted" }, ["Deleted agent agt_1."]);

const harnesses = {
  data: [
    {
      id: "sdk",
      provider: "p",
      modes: ["separate", "colocated"],
      capabilities: { managed_skills: true, multiagent: false },
      models: [{ provider: "a", id: "m1", efforts: ["low", "high"] }],
    },
    { id: "mock", models: [{ provider: "mock", id: "m2", efforts: [] }] },
  ],
};

shows("agent harnesses list", harnesses, [
  "ID    RUNNER  MODES                SKILLS  MULTIAGENT  MODELS",
  "sdk   p       separate, colocated  true    false            1",
  "mock                                                        1",
]);
shows("agent harnesses models", harnesses, [
  "ID  PROVIDER  HARNESS  EFFORTS",
  "m1  a         sdk      low, high",
  "m2  mock      mock",
]);
shows("agent harnesses models --harness mock -o id", harnesses, ["m2"]);

Deno.test("an unknown harness is not found, and its near matches are named", async () => {
  const { code, stderr } = await show(words("agent harnesses models --harness mok"), harnesses);
  assert.equal(code, 4);
  assert.match(stderr, /Did you mean "mock"/);
});

shows("agent sessions outcome ses_1", null, ["No outcome."]);
shows("agent sessions events list --session ses_1", {
  data: [
    {
      id: "e1",
      type: "user.message",
      content: [{ type: "text", text: "a\nb" }, { type: "image" }],
    },
    { id: "e2", type: "agent.tool_use", name: "bash", input: { command: "ls" } },
    { id: "e3", type: "idle", stop_reason: { type: "requires_action", event_ids: ["e2"] } },
    { id: "e4", type: "agent.tool_result", is_error: true, content: "denied" },
    { id: "e5", type: "span", model_usage: { input_tokens: 9, output_tokens: 2 } },
  ],
}, [
  "TIME  TYPE               SUMMARY                ID",
  "      user.message       a b [image]            e1",
  '      agent.tool_use     bash {"command":"ls"}  e2',
  "      idle               requires_action e2     e3",
  "      agent.tool_result  error: denied          e4",
  "      span               9 tokens in, 2 out     e5",
]);
shows("agent environments get env_1", {
  id: "env_1",
  config: { type: "cloud", packages: { type: "packages", apt: ["git"], pip: [] } },
}, ["ID: env_1", "Config:", "  type: cloud", "  packages:", "    apt:", "      - git"]);
shows("agent files list", { data: [{ id: "file_1", filename: "a.csv", size_bytes: 2048 }] }, [
  "ID      NAME   SIZE     TYPE  CREATED",
  "file_1  a.csv  2.0 KiB",
]);
shows("agent triggers list", {
  data: [{
    id: "trg_1",
    name: "n",
    status: "paused",
    source: { type: "kafka", topics: ["a", "b"] },
  }],
}, [
  "ID     NAME  STATUS  RESULT  SOURCE      NEXT  LAST",
  "trg_1  n     paused          kafka a, b",
]);
shows("agent skills versions delete skill_1 7", {}, ["Deleted version 7 of skill skill_1."]);

const cases = readWireCases("core.jsonl").filter(({ exit }) => exit === 0);

Deno.test("no view fails on a reply whose fields are missing or of another type", async () => {
  const fields = ["id", "agent", "config", "content", "source", "model", "phases", "stop_reason"];
  const odd = [7, [null]].map((value) => Object.fromEntries(fields.map((key) => [key, value])));
  const reads = cases.filter(({ argv, exchanges }) =>
    exchanges[0]?.reply?.json && exchanges[0].method === "GET" && !String(argv).includes("{url}")
  );
  for (const { argv } of reads) {
    for (const reply of [null, ...odd, { data: [null, "row", ...odd] }]) {
      const { code, stderr } = await show([...argv, "-o", "text"], reply);
      assert.equal(code, 0, `${argv.join(" ")}: ${stderr}`);
    }
  }
});

Deno.test("the wire cases enter every command that the Go ork has under agent", async () => {
  const agentNode = await (await CommandNode.root(new Cli(testContext().context), root)).child(
    "agent",
  );
  const missing = [];
  for await (const { path, spec } of agentNode!.walk()) {
    const entered = cases.some(({ argv }) => path.slice(1).every((word, i) => argv[i] === word));
    if (spec.runnable && !entered) missing.push(path.slice(1).join(" "));
  }
  // ork adds these, and other tests in this folder enter them.
  assert.deepEqual(missing, [
    "agent diff",
    "agent rollback",
    "agent delete",
    "agent sessions events send interrupt",
    "agent sessions events send custom-tool-result",
    "agent environments status",
    "agent environments rotate-key",
    "agent environments revoke-key",
    "agent triggers run",
    "agent harnesses list",
    "agent harnesses models",
  ]);
});
