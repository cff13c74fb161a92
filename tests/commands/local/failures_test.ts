import assert from "node:assert/strict";
import { instantClock } from "../../support/cli.ts";
import { apiError } from "../../support/server.ts";
import { assertHas, type Machine, machine, preparedMachine, startedMachine } from "./support.ts";

const NO_DAEMON = { code: 1, stderr: "Cannot connect to the Docker daemon. Is it running?\n" };

/** Makes `up` leave one container like this, and end with `code`. */
function breakService(m: Machine, service: string, state: object, code = 1) {
  m.docker.overrides.up = (_, proceed) => {
    proceed();
    Object.assign(m.docker.containers.get(service)!, state);
    return { code };
  };
}

Deno.test("without Docker, a start says where to get it and writes nothing", async () => {
  await using m = await machine();
  const run = () => Promise.reject(new Deno.errors.NotFound("docker"));
  assertHas(await m.fails(1, "start", { run }), "no `docker` on PATH", "Install Docker");
  assert.deepEqual(m.home.list(), []);
});

for (
  const [fault, verb, outcome, ...words] of [
    ["no Compose", "compose version", { code: 1, stderr: "unknown command\n" }, "compose/install"],
    ["an old Compose", "compose version", { stdout: "version v2.9.0\n" }, "2.17 or later", "2.9.0"],
    ["a stopped daemon", "version", NO_DAEMON, "Is it running?", "Start Docker Desktop"],
    ["a forbidden daemon", "version", { code: 1, stderr: "permission denied\n" }, "usermod"],
  ] as const
) {
  Deno.test(`with ${fault}, a start gives the fix and writes nothing`, async () => {
    await using m = await machine();
    m.docker.overrides[verb] = () => outcome;
    assertHas(await m.fails(1, "start"), ...words);
    assert.deepEqual(m.home.list(), []);
  });
}

Deno.test("the other commands name a stopped daemon too, and reset keeps the keys", async () => {
  await using m = await startedMachine();
  const before = m.files();
  for (const verb of ["version", "ps", "logs", "down"]) m.docker.overrides[verb] = () => NO_DAEMON;
  for (const line of ["status", "status --json", "logs", "stop", "reset --yes"]) {
    assertHas(await m.fails(1, line), "cannot reach the Docker daemon", "Start Docker Desktop");
  }
  assert.deepEqual(m.files(), before);
});

for (
  const [variable, complaint] of [
    ["ORCA_LOCAL_REGISTRY_PORT", "Bind for 127.0.0.1:PORT failed: port is already allocated"],
    ["ORCA_LOCAL_ADMIN_PORT", "listen tcp4 127.0.0.1:PORT: bind: address already in use"],
    ["ORCA_LOCAL_ADMIN_PORT", "Ports are not available: exposing port TCP 127.0.0.1:PORT"],
  ] as const
) {
  Deno.test(`"${complaint}" leads to ${variable}`, async () => {
    await using m = await preparedMachine();
    const port = m.docker.env[variable];
    m.docker.overrides.up = () => ({ code: 1, stderr: `${complaint.replace("PORT", port)}\n` });
    assertHas(await m.fails(1, "start"), `port ${port} is already in use`, `set ${variable} to`);
  });
}

Deno.test("a bad setting is refused before Docker is run", async () => {
  await using m = await machine();
  for (
    const [env, problem] of [
      [{ ORCA_LOCAL_REGISTRY_PORT: "80a" }, 'ORCA_LOCAL_REGISTRY_PORT is "80a"'],
      [{ ORCA_LOCAL_ADMIN_PORT: "0" }, "not a port from 1 to 65535"],
      [{ ORCA_LOCAL_ADMIN_PORT: "65536" }, "not a port from 1 to 65535"],
      [{ ORCA_LOCAL_ADMIN_PORT: m.docker.env.ORCA_LOCAL_REGISTRY_PORT }, "are both"],
      [{ ORCA_LOCAL_LLM_EGRESS: "proxy" }, "ORCA_LOCAL_LLM_EGRESS"],
    ] as const
  ) assertHas(await m.fails(2, "start", { env }), problem);
  assert.deepEqual(m.docker.calls, []);
});

Deno.test("an image that cannot be pulled is told apart from other failures", async () => {
  await using m = await preparedMachine();
  m.docker.overrides.up = () => ({ code: 1, stderr: "Pulling\nError: manifest unknown\n" });
  assertHas(await m.fails(1, "start"), "up failed: Error: manifest unknown", "ORCA_LOCAL_*_IMAGE");

  m.docker.overrides.up = () => ({ code: 1, stderr: "no space left on device" });
  assert.match(await m.fails(1, "start"), /Error: docker compose up failed: no space left.*\n$/);
});

for (
  const [service, state, ...words] of [
    ["registry", { Health: "unhealthy" }, "the registry service is unhealthy"],
    ["migrate", { ExitCode: 3 }, "the migrate service exited with code 3"],
    ["harness", { Health: "starting" }, "harness service is still starting", "--wait-timeout"],
  ] as const
) {
  Deno.test(`a start that fails on ${service} shows the end of its log`, async () => {
    await using m = await preparedMachine();
    breakService(m, service, state);
    const stderr = await m.fails(1, "start");
    assertHas(stderr, ...words, `last words of ${service}`, `ork local logs ${service} --data-dir`);
  });
}

Deno.test("a gateway that exits just after Compose is content fails the start", async () => {
  await using m = await preparedMachine();
  breakService(m, "ai-gateway", { State: "exited", ExitCode: 1 }, 0);
  assertHas(await m.fails(1, "start --with-gateway"), "ai-gateway service exited with code 1");
});

Deno.test("a log's end is shown without secrets or live control characters", async () => {
  await using m = await preparedMachine();
  const env = { OPENAI_API_KEY: "sk-0123456789abcdef" };
  breakService(m, "harness", { Health: "unhealthy" });
  const long = "x".repeat(490) + env.OPENAI_API_KEY;
  m.docker.overrides.logs = () => ({ stdout: `\x1b[2Jboom\n${long}\n` });
  const stderr = await m.fails(1, "start", { env, terminal: true });
  assertHas(stderr, "boom");
  assert.ok(!stderr.includes("\x1b") && !stderr.includes("sk-0"), stderr);
});

Deno.test("a start gives up on an admin port that never answers", async () => {
  await using m = await preparedMachine();
  m.docker.replies["GET /healthz"] = () => new Response("", { status: 503 });
  const clock = instantClock();
  clock.now = () => clock.sleeps.length * 10_000;
  const stderr = await m.fails(1, "start", { clock });
  assertHas(stderr, `${m.docker.admin.url}/healthz`, "last words of registry");
  assert.deepEqual(m.docker.callsTo("run"), []);
});

Deno.test("a start fails if the engine refuses the key that it has just made", async () => {
  await using m = await preparedMachine();
  m.docker.replies["GET /v1/agents"] = () => apiError(401, "invalid API key");
  assertHas(await m.fails(1, "start"), "refuses the workspace API key that was just made");
  assert.deepEqual(m.home.list(), ["stack"]);
});

Deno.test("a bootstrap job that fails is quoted", async () => {
  await using m = await preparedMachine();
  m.docker.overrides.run = () => ({ code: 1, stderr: "Error: no such table\n    at main\n" });
  assertHas(await m.fails(1, "start"), "no such table", "docker compose run failed");
});

Deno.test("a bootstrap job's unreadable output is not shown, and the next start recovers", async () => {
  await using m = await preparedMachine();
  m.docker.overrides.run = (_, proceed) => ({ ...proceed(), stdout: "key=orca_admin_other" });
  const stderr = await m.fails(1, "start");
  assertHas(stderr, "printed no workspace id");
  assert.doesNotMatch(stderr, /orca_admin/);
  await m.must("start");
  assert.equal(await m.read("secrets/workspace-id"), m.docker.database().workspaces[0].id);
});

Deno.test("a request for a key is not repeated when it fails", async () => {
  await using m = await startedMachine();
  await Deno.remove(m.keyPath);
  const route = `POST /v1/organizations/workspaces/${await m.read(
    "secrets/workspace-id",
  )}/api_keys`;
  let asked = 0;
  m.docker.replies[route] = () => Response.json({ error: `busy ${++asked}` }, { status: 503 });
  assertHas(await m.fails(1, "start"), "status 503", "busy 1");
  assert.equal(asked, 1);
});
