import assert from "node:assert/strict";
import { BETA, message, testEngine, toolset } from "./support.ts";

const OUTCOME = {
  type: "user.define_outcome",
  description: "Write it",
  rubric: { type: "text", content: "It is short" },
  max_iterations: 2,
};

Deno.test("a script can end its turn in every way", async () => {
  await using engine = await testEngine();
  const endings = [
    [(turn) => turn.end("budget_reached"), "span.model_request_end", "budget_reached", "idle"],
    [(turn) => turn.end(null), "span.model_request_end", "session.status_idle", "idle"],
    [(turn) => turn.crash(), "session.error", "retries_exhausted", "idle"],
    [(turn) => turn.terminate("gone"), "session.error", "session.status_terminated", "terminated"],
  ];
  for (const [script, ...expected] of endings) {
    engine.behaviour.script = script;
    const session = await engine.session();
    await session.send(message("go"));
    const last = (await session.events()).slice(-2).map((one) => (one.stop_reason ?? one).type);
    assert.deepEqual([...last, (await session.get()).status], expected);
  }
  assert.equal(engine.workspace.onStop.size, 0);
});

Deno.test("a turn sees its blocks, its system messages and its mounted bytes", async () => {
  let seen;
  await using engine = await testEngine({ script: (turn) => seen = turn });
  const { id: file_id } = await engine.upload("notes.txt", "hello");
  const session = await engine.session({ system: "Be brief." }, {
    resources: [{ type: "file", file_id, mount_path: "/mnt/notes.txt" }],
  });
  const system = { ...message("It is Monday."), type: "system.message" };
  await session.send(message("one", "two"), system);
  assert.deepEqual([seen.prompt, seen.blocks], ["one\ntwo", ["one", "two"]]);
  assert.deepEqual(seen.system, ["Be brief.", "It is Monday."]);
  const [{ mount_path, bytes }] = seen.mounts;
  assert.deepEqual([mount_path, new TextDecoder().decode(bytes)], ["/mnt/notes.txt", "hello"]);

  const send = `POST ${session.path}/events`;
  assert.match(await engine.refusal(send, { events: [system, message("x")] }), /^400 system/);
  assert.match(await engine.refusal(send, { events: [message("x"), system] }, BETA), /^400 unsup/);
});

Deno.test("an outcome is judged after each turn, never iterated, and lost with the sandbox", async () => {
  await using engine = await testEngine({
    judge: ({ iteration }) => ({ achieved: iteration === 2, explanation: "Too long." }),
  });
  const session = await engine.session();
  const results = async () =>
    (await session.events("types=span.outcome_evaluation_end")).map(({ result }) => result);
  const [{ outcome_id }] = await session.send(OUTCOME);
  assert.deepEqual(await results(), ["needs_revision"]);
  await session.send(message("shorter"));
  await session.send(message("shorter"));
  engine.advance(60_000);
  await session.send(message("shorter"));
  assert.deepEqual(await results(), ["needs_revision", "max_iterations_reached", "satisfied"]);
  const latest = await engine.api(`GET ${session.path}/outcome`);
  assert.deepEqual([latest.outcome_id, latest.iteration], [outcome_id, 2]);
  const [evaluation] = (await engine.api(`GET ${session.path}`)).outcome_evaluations;
  assert.deepEqual([evaluation.description, evaluation.result], ["Write it", "satisfied"]);
});

Deno.test("outputs are indexed after the idle, and a changed one is a new record", async () => {
  await using engine = await testEngine({
    outputLagMs: 1,
    script(turn) {
      for (const content of ["", "", "abc"]) turn.writeFile("charts/a.txt", content);
    },
  });
  const session = await engine.session();
  const indexed = new Promise<void>((resolve) =>
    session.log.listeners.add(() => session.log.entries.at(-1)!.event.size_bytes === 3 && resolve())
  );
  await session.send(message("go"));
  await indexed;
  assert.deepEqual(
    (await session.types()).slice(-3),
    ["session.status_idle", "session.output_indexed", "session.output_indexed"],
  );
  const { data } = await engine.api(`GET ${session.path}/files`, undefined, BETA);
  assert.deepEqual(
    data.map(({ filename, sha256 }) => `${filename} ${sha256.slice(0, 8)}`),
    ["a.txt ba7816bf", "a.txt e3b0c442"],
  );
});

Deno.test("uploads with the same bytes are one file, under the first name", async () => {
  await using engine = await testEngine();
  const first = await engine.upload("a", "same");
  assert.deepEqual(await engine.upload("b", "same"), first);
});

Deno.test("set-ups that the API accepts can fail at the first message", async () => {
  await using engine = await testEngine();
  const config = { type: "cloud", packages: { apt: ["jq"] } };
  const withPackages = await engine.api("POST /v1/environments", { name: "jq", config });
  const skill = engine.workspace.skills.add({});
  const [kept, deleted] = [await engine.upload("a", ""), await engine.upload("b", "other")];
  const mounting = (file_id: string, mount_path?: string) =>
    engine.session({}, { resources: [{ type: "file", file_id, mount_path }] });
  const cases = [
    [/^setup_failed .*package/, await engine.session({}, { environment_id: withPackages.id })],
    [
      /^setup_failed .*no enabled read tool/,
      await engine.session({ tools: [], skills: [{ type: "custom", skill_id: skill.id }] }),
    ],
    [/^setup_failed .*overlaps/, await mounting(kept.id, "/mnt/session/outputs/a")],
    [/^setup_failed file .*deleted/, await mounting(deleted.id)],
    [
      /^runner_error runner submit failed/,
      await engine.session({
        tools: [{ type: "mcp_toolset", mcp_server_name: "my.server" }],
        mcp_servers: [{ name: "my.server", url: "https://mcp.example" }],
      }),
    ],
  ];
  await engine.api(`DELETE /v1/files/${deleted.id}`);
  for (const [expected, session] of cases) {
    await session.send(message("go"));
    const [, { error }, { stop_reason }] = await session.events();
    assert.match(`${error.type} ${error.message}`, expected);
    assert.equal(stop_reason.type, "retries_exhausted");
  }
});

Deno.test("the in-memory sandbox has no bash, and MCP needs a gateway", async () => {
  await using engine = await testEngine({
    sandbox: "in-memory",
    mcpGateway: false,
    async script(turn) {
      for (const name of ["bash", "git/push", "read"]) await turn.tool(name, {}, "ran");
    },
  });
  const session = await engine.session({
    tools: [toolset(), { type: "mcp_toolset", mcp_server_name: "git" }],
    mcp_servers: [{ name: "git", url: "https://git.example" }],
  });
  await session.send(message("go"));
  assert.deepEqual(session.log.toolsRun, ["read"]);
});
