// The built bundle as a real process.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { BUNDLE_COMMAND, bundleProcess, isolatedEnv } from "../../support/bundle.ts";
import { tempDir } from "../../support/files.ts";
import { countOf, heldScript, until, workspace } from "./support.ts";

const envFor = (engine) => ({ ORCA_REGISTRY_URL: engine.url, ORCA_API_KEY: engine.apiKey });

const toolCall = (id: number, name: string, input: object) =>
  JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } });

async function spawn(engine, lines: string[], flags: string[] = [], env: object = envFor(engine)) {
  const child = bundleProcess(["mcp", "serve", ...flags], { stdin: "piped", env })
    .spawn();
  const stdin = child.stdin.getWriter();
  const ended = child.output().then(({ code, stdout, stderr }) => ({
    code,
    stderr: new TextDecoder().decode(stderr),
    replies: new TextDecoder().decode(stdout).split("\n").slice(0, -1).map((it) => JSON.parse(it)),
  }));
  // A server that gives up stops reading.
  await stdin.write(new TextEncoder().encode(`${lines.join("\r\n")}\n`)).catch(() => {});
  return { child, ended, close: () => stdin.close().catch(() => {}) };
}

Deno.test("the SDK's client runs an agent through the bundle, with an approval", async () => {
  await using engine = await workspace();
  const [command, ...args] = [...BUNDLE_COMMAND, "mcp", "serve"];
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(
    ElicitRequestSchema,
    () => ({ action: "accept", content: { approve: true } }),
  );
  await client.connect(
    new StdioClientTransport({ command, args, env: isolatedEnv(envFor(engine)) }),
  );
  try {
    await client.listTools();
    const call = async (name: string, input: object) =>
      (await client.callTool({ name, arguments: input })).structuredContent;
    const { run_id } = await call("start_run", { agent: "careful", prompt: "grüß 🐳" });
    const { pending_calls: [{ call_id }] } = await call("wait_for_run", { run_id });
    await call("answer_call", { run_id, call_id, decision: "allow" });
    const { status, answer } = await call("wait_for_run", { run_id });
    assert.deepEqual([status, engine.log().toolsRun], ["ok", ["bash"]]);
    assert.match(answer, /You said: grüß 🐳$/);
  } finally {
    await client.close();
  }
});

Deno.test("closing stdin ends it, after its replies, and stdout has only the protocol", async () => {
  await using engine = await workspace({ script: heldScript().script });
  const run_id = await engine.detached("helper hi");
  const { ended, close } = await spawn(engine, [
    "not json",
    toolCall(1, "wait_for_run", { run_id, timeout_seconds: 3600 }),
    toolCall(2, "start_run", { agent: "helper", prompt: "second" }),
  ], ["--debug"]);
  await close();
  const { code, replies, stderr } = await ended;
  const [waited, started] = replies.sort((a, b) => a.id - b.id)
    .map(({ result }) => result.structuredContent);
  assert.deepEqual([code, replies.length, waited.status], [0, 2, "running"]);
  assert.equal(started.run_id, engine.log().session.id);
  assert.match(stderr, /not a JSON-RPC message.*POST .*\/v1\/sessions/s);
  assert.ok(!stderr.includes(engine.apiKey));
  assert.equal(countOf(engine, "user.interrupt"), 0);
});

Deno.test("every request with an id gets a reply, however malformed", async () => {
  await using engine = await workspace();
  const { ended, close } = await spawn(engine, [
    '{"jsonrpc":"2.0","id":1,"method":"ping","params":null}',
    "",
    '{"id":2,"method":"ping"}',
    `[${toolCall(3, "start_run", { agent: "helper", prompt: "hi" })}]`,
    '{"id":4,"result":{}}',
  ]);
  await close();
  const replies = (await ended).replies.map(({ id, result, error }) => [id, result ?? error.code]);
  assert.deepEqual(replies.sort(), [[1, {}], [2, -32600], [3, -32600]]);
});

Deno.test("SIGTERM ends it in the middle of a wait, and the run goes on", async () => {
  await using engine = await workspace({ script: heldScript().script });
  const run_id = await engine.detached("helper hi");
  const { child, ended, close } = await spawn(engine, [toolCall(1, "wait_for_run", { run_id })]);
  await until(() => engine.requests.some((route) => route.includes("/stream")));
  child.kill("SIGTERM");
  assert.deepEqual([(await ended).code, countOf(engine, "user.interrupt")], [143, 0]);
  await close();
});

Deno.test("a message that is too large ends it with an error", async () => {
  await using engine = await workspace();
  const { ended, close } = await spawn(engine, ["x".repeat(17 * 2 ** 20)]);
  const { code, replies, stderr } = await ended;
  await close();
  assert.deepEqual([code, replies], [1, []]);
  assert.match(stderr, /larger than the limit of 16 MiB/);
});

Deno.test("a placeholder for a variable that the user lacks gives way to the saved login", async () => {
  await using engine = await workspace();
  const contexts = { default: { registry_url: engine.url, api_key: engine.apiKey } };
  await using dir = await tempDir({ "config.json": JSON.stringify({ version: 1, contexts }) });
  const { ended, close } = await spawn(engine, [toolCall(1, "list_agents", {})], [], {
    ORCA_CONFIG_DIR: dir.path,
    ORCA_REGISTRY_URL: "${ORCA_REGISTRY_URL}",
    ORCA_API_KEY: "${env:ORCA_API_KEY}",
    ORCA_CONTEXT: "${ORCA_CONTEXT:-}",
  });
  await close();
  assert.match((await ended).replies[0].result.content[0].text, /"name":"helper"/);
});
