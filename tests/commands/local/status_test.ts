import assert from "node:assert/strict";
import { assertHas, machine, startedMachine } from "./support.ts";

Deno.test("status before a first start says so, runs no Docker and makes no file", async () => {
  await using m = await machine();
  assert.equal((await m.must("status")).stdout, "Local stack has not been initialized.\n");
  const { initialized, running, registry_url, services } = (await m.must("status -o json")).json();
  assert.deepEqual([initialized, running, registry_url, services], [false, false, null, []]);
  assert.deepEqual([m.docker.calls, m.home.list()], [[], []]);
});

Deno.test("status gives a pipe Compose's own listing", async () => {
  await using m = await startedMachine();
  assert.match((await m.must("status")).stdout, /^NAME {3}SERVICE\nork-local-\w{8}-harness-1 /);
});

Deno.test("status gives a terminal a table and the address, or the way to start", async () => {
  await using m = await startedMachine("start --with-gateway");
  const { stdout } = await m.must("status", { terminal: true });
  assert.match(stdout, /migrate +done.*\nregistry +healthy +\d+, \d+.*\n.*\nai-gateway +running/);
  assertHas(stdout, `Registry: ${m.docker.registry.url}`);

  await m.must("stop");
  const stopped = await m.must("status", { terminal: true });
  assertHas(stopped.stdout, "is stopped", "ork local start --data-dir");
});

Deno.test("status -o json gives the ports in use, whatever this shell says", async () => {
  await using m = await startedMachine();
  const env = { ORCA_LOCAL_REGISTRY_PORT: undefined };
  const { services, ...stack } = (await m.must("status -o json", { env })).json();
  const { project } = m.docker.callsTo("up")[0];
  assert.deepEqual(stack, {
    initialized: true,
    running: true,
    project,
    data_dir: m.dataDir,
    registry_url: m.docker.registry.url,
    api_key_file: m.keyPath,
  });
  assert.deepEqual(services.at(-2), {
    service: "registry",
    status: "healthy",
    exit_code: null,
    container: `${project}-registry-1`,
    image: "registry:stub",
    ports: Object.values(m.docker.env).map(Number),
  });
});

Deno.test("a stack with a failed service is not running, and status still exits 0", async () => {
  await using m = await startedMachine();
  Object.assign(m.docker.containers.get("harness")!, { State: "exited", ExitCode: 137 });
  assert.equal((await m.must("status --query running")).stdout, "false\n");
  const { status, exit_code } = (await m.must("status --json")).json().services.at(-1);
  assert.deepEqual([status, exit_code], ["failed", 137]);
});

Deno.test("status reads the array of an older Compose, and leaves out one-off jobs", async () => {
  await using m = await startedMachine();
  const expected = (await m.must("status --json")).json();
  const job = { Service: "registry", State: "exited", Labels: "com.docker.compose.oneoff=True" };
  m.docker.overrides.ps = () => ({
    stdout: `${JSON.stringify([job, ...m.docker.containers.values()])}\r\n`,
  });
  assert.deepEqual((await m.must("status --json")).json(), expected);

  m.docker.overrides.ps = () => ({ stdout: "NAME\n" });
  assertHas(await m.fails(1, "status --json"), 'ps gave no JSON: "NAME"');
});
