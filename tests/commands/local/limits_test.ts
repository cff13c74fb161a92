import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { workspace } from "../runs/support.ts";
import { assertHas, type Machine, preparedMachine, startedMachine } from "./support.ts";

Deno.test("a start says in one line what agents cannot do, and ends with the next step", async () => {
  await using m = await preparedMachine();
  const plain = await m.must("start --json");
  assert.match(
    plain.stderr,
    /\nAgents .*one at a time, unisolated and without bash.*\nNext, .*\n$/,
  );
  assert.doesNotMatch(plain.stderr, /vault/);
  assert.equal(plain.json().sandbox, "in-memory");
  assertHas((await m.must("start --with-gateway")).stderr, "loses vault values");
});

Deno.test("an override file is used by start, chooses the sandbox, and is never touched", async () => {
  await using m = await preparedMachine();
  await m.write({ "ork.override.yaml": "services: {}\n" });
  const environment = { SANDBOX_RUNTIME: "AgentEnv", AGENTENV_API_KEY: "sandbox-secret" };
  m.docker.overrides.config = () => ({
    stdout: JSON.stringify({ services: { harness: { environment } } }),
  });
  m.docker.overrides.up = (_call, proceed) => ({ ...proceed(), stderr: "key sandbox-secret\n" });
  const { stderr, json } = await m.must("start --json");
  assert.equal(json().sandbox, "agentenv");
  assert.doesNotMatch(stderr, /bash|unisolated|sandbox-secret/);
  assert.deepEqual(m.docker.callsTo("up")[0].args.slice(3, 7), [
    ...["--file", m.path("compose.yaml")],
    ...["--file", m.path("ork.override.yaml")],
  ]);

  // A mistake in the file must not keep anyone from taking the stack down.
  await m.must("reset --yes");
  assert.ok(!m.docker.callsTo("down")[0].args.includes(m.path("ork.override.yaml")));
  assert.equal(await m.read("ork.override.yaml"), "services: {}\n");
});

Deno.test("a broken override file stops a start before any container changes", async () => {
  await using m = await preparedMachine();
  await m.write({ "ork.override.yaml": "services: [" });
  m.docker.overrides.config = () => ({ code: 1, stderr: "yaml: line 1: did not find node\n" });
  assertHas(await m.fails(1, "start"), "ork.override.yaml", "yaml: line 1");
  assert.deepEqual(m.docker.callsTo("up"), []);
});

/** What a run of an agent with an MCP server warns of. The stand-in answers at every address. */
async function gatewayWarning(
  m: Machine,
  env = {},
  line = "run browser hi --detach",
  options = {},
) {
  await using engine = await workspace();
  await engine.api("POST /v1/agents", {
    name: "browser",
    model: "claude-sonnet-4-6",
    tools: [{ type: "mcp_toolset", mcp_server_name: "web" }],
    mcp_servers: [{ name: "web", url: "https://mcp.example.com" }],
  });
  const { code, stderr } = await m.ork(line.split(" "), {
    ...options,
    env: { HOME: m.home.path, ...env },
    fetch(url, init) {
      const headers = new Headers(init?.headers);
      headers.set("x-api-key", engine.apiKey);
      return engine.fetch(url, { ...init, headers });
    },
  });
  assert.equal(code, 0, stderr);
  return /^warning: .*/m.exec(stderr)?.[0] ?? "";
}

Deno.test("the missing gateway is named only for a local stack that lacks it", async () => {
  await using m = await startedMachine();
  assertHas(await gatewayWarning(m), "no MCP tools", `--with-gateway --data-dir ${m.dataDir}`);

  const before = m.docker.calls.length;
  for (const url of ["https://orca.example.com", m.docker.admin.url]) {
    assert.equal(await gatewayWarning(m, { ORCA_REGISTRY_URL: url, ORCA_API_KEY: "key" }), "");
  }
  assert.equal(m.docker.calls.length, before);

  m.docker.overrides.ps = () => ({ code: 1, stderr: "the daemon is gone" });
  assert.equal(await gatewayWarning(m), "");
  m.docker.overrides.ps = undefined;
  await m.must("start --with-gateway");
  assert.equal(await gatewayWarning(m), "");
});

Deno.test("a chat names the missing gateway too", async () => {
  await using m = await startedMachine();
  const messages = ["hi", "/exit"];
  const options = { terminal: 200, prompts: { compose: () => Promise.resolve(messages.shift()) } };
  assertHas(await gatewayWarning(m, {}, "chat browser", options), "no MCP tools");
});

Deno.test("a batch and an eval name the missing gateway too", async () => {
  await using m = await startedMachine();
  for (const command of ["batch", "eval"]) {
    const stdin = '{"prompt": "hi", "expect": {}}';
    const warning = await gatewayWarning(m, {}, `${command} browser --cases -`, { stdin });
    assertHas(warning, "no MCP tools");
  }
});

Deno.test("a folder that needs bash is refused, unless the override file names a sandbox", async () => {
  await using m = await startedMachine();
  await using dir = await tempDir(
    Object.fromEntries(Array.from({ length: 101 }, (_, n) => [n, "x"])),
  );
  const line = `run helper hi --dir ${dir.path} --detach`;
  await assert.rejects(gatewayWarning(m, {}, line), /`ork local` cannot run bash/);
  await m.write({
    "ork.override.yaml": "services: {harness: {environment: {SANDBOX_RUNTIME: e2b}}}",
  });
  await gatewayWarning(m, {}, line);
});
