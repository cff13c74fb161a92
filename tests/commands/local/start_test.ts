import assert from "node:assert/strict";
import { createHash, createPrivateKey, createPublicKey } from "node:crypto";
import { instantClock } from "../../support/cli.ts";
import { assertHas, HAS_MODES, machine, preparedMachine, startedMachine } from "./support.ts";

Deno.test("a first start brings the stack up, makes a key and tests it", async () => {
  await using m = await machine();
  const { stdout, stderr } = await m.must("start");

  assert.equal(stdout, `Registry: ${m.docker.registry.url}\nWorkspace API key: ${m.keyPath}\n`);
  assertHas(stderr, "harness-1 Healthy", "unisolated");
  assert.deepEqual(
    m.docker.calls.map(({ verb }) => verb),
    ["compose version", "version", "config", "ps", "up", "run", "ps"],
  );
  const [up] = m.docker.callsTo("up");
  const project = `ork-local-${createHash("sha256").update(m.dataDir).digest("hex").slice(0, 8)}`;
  assert.deepEqual(up.args, [
    ...["compose", "--project-name", project, "--file", m.path("compose.yaml")],
    ...["up", "-d", "--wait", "--wait-timeout", "300", "registry", "harness"],
  ]);
  assert.equal(up.cwd, m.dataDir);

  const files = m.files();
  const { adminKey, workspaces: [workspace], keys } = m.docker.database();
  assert.deepEqual([files["secrets/workspace-api-key"]], keys);
  assert.equal(files["secrets/workspace-id"], workspace.id);
  assert.equal(files["secrets/admin-api-key"], adminKey);
  assert.match(files["secrets/admin-api-key"], /^orca_admin_[\w-]{48}$/);
  assert.match(files["secrets/platform-api-key"], /^orca_platform_[\w-]{48}$/);
  assert.match(files["secrets/internal-token"], /^[\w-]{43}$/);
  const privateKey = createPrivateKey(files["secrets/session-jwt-private.pem"]);
  assert.equal(privateKey.asymmetricKeyDetails?.modulusLength, 2048);
  assert.equal(
    createPublicKey(privateKey).export({ type: "spki", format: "pem" }),
    files["secrets/session-jwt-public.pem"],
  );

  assert.deepEqual(m.docker.admin.requests.at(-1)!.json(), { name: "ork local" });
  assert.deepEqual(m.docker.registry.requests.map(({ headers }) => headers.get("x-api-key")), keys);
  for (const [name, text] of Object.entries(files)) assert.ok(!text.includes("\r"), name);
});

Deno.test("a second start keeps every file and makes no other key", async () => {
  await using m = await startedMachine();
  const before = m.files();
  const { ino } = await Deno.stat(m.path("gateway.yaml"));
  await m.must("start");

  assert.deepEqual(m.files(), before);
  assert.equal((await Deno.stat(m.path("gateway.yaml"))).ino, ino);
  assert.equal(m.docker.database().keys.length, 1);
  assert.equal(m.docker.callsTo("run").length, 1);
  const [first, second] = m.docker.callsTo("up");
  assert.deepEqual(second.env, first.env);
});

Deno.test("no secret is printed or put in an argument, and no provider key is saved", async () => {
  await using m = await preparedMachine();
  const env = { ANTHROPIC_API_KEY: "sk-ant-0123456789", DEEPSEEK_API_KEY: "sk-deep-0123456789" };
  m.docker.overrides.up = (_, proceed) => ({ ...proceed(), stderr: `${env.ANTHROPIC_API_KEY}\n` });
  const { stdout, stderr } = await m.must("start --debug", { env });

  assertHas(stderr, "Passing ANTHROPIC_API_KEY and DEEPSEEK_API_KEY to the stack.");
  assert.doesNotMatch(stderr, /no provider key/);
  assert.equal(m.docker.callsTo("up")[0].env.ANTHROPIC_API_KEY, env.ANTHROPIC_API_KEY);
  const visible = stdout + stderr + m.docker.calls.flatMap(({ args }) => args).join(" ");
  for (const name of ["admin-api-key", "platform-api-key", "workspace-api-key", "internal-token"]) {
    assert.ok(!visible.includes(await m.read(`secrets/${name}`)), name);
  }
  assert.doesNotMatch(visible + JSON.stringify(m.files(".")), /sk-(ant|deep)/);
  assert.equal(
    m.docker.callsTo("run")[0].rest.join(" "),
    "--rm --no-deps -e ORCA_BOOTSTRAP_ADMIN_API_KEY -e ORCA_BOOTSTRAP_PLATFORM_API_KEY " +
      "registry node dist/bootstrap-admin.js",
  );
});

Deno.test("a start warns of no provider key, and of a base URL that no container can reach", async () => {
  await using m = await preparedMachine();
  const { stderr } = await m.must("start", { env: { OPENAI_BASE_URL: "http://localhost:4000" } });
  assertHas(stderr, "no provider key is set", "OPENAI_BASE_URL points at the container itself");
});

Deno.test({ name: "modes are set, and repaired", ignore: !HAS_MODES }, async () => {
  await using m = await startedMachine();
  const expected = {
    ".": 0o700,
    "secrets": 0o700,
    "compose.yaml": 0o600,
    "postgres-init.sql": 0o644,
    "rustfs-bootstrap.sh": 0o644,
    "gateway.yaml": 0o644,
    "secrets/internal-token": 0o644,
    "secrets/session-jwt-private.pem": 0o644,
    "secrets/session-jwt-public.pem": 0o644,
    "secrets/admin-api-key": 0o600,
    "secrets/platform-api-key": 0o600,
    "secrets/workspace-id": 0o600,
    "secrets/workspace-api-key": 0o600,
  };
  const modes = () => Object.fromEntries(Object.keys(expected).map((name) => [name, m.mode(name)]));
  assert.deepEqual(modes(), expected);
  for (const name of Object.keys(expected)) await Deno.chmod(m.path(name), 0o750);
  await m.must("start");
  assert.deepEqual(modes(), expected);
});

Deno.test("the gateway is started without a pull, and removed by a start without it", async () => {
  await using m = await startedMachine("start --with-gateway");
  assert.ok(m.docker.containers.has("ai-gateway"));
  await m.must("start", { env: { ORCA_LOCAL_LLM_EGRESS: "gateway" } });
  assert.ok(m.docker.containers.has("ai-gateway"));
  await m.must("start --with-gateway=false");
  assert.ok(!m.docker.containers.has("ai-gateway"));
  assert.deepEqual(
    m.docker.callsTo("up").map(({ env }) => env.ORCA_LOCAL_LLM_EGRESS),
    ["gateway", "gateway", "direct"],
  );
});

Deno.test("--wait-timeout is rounded up to seconds, and 0 is no limit", async () => {
  await using m = await startedMachine("start --wait-timeout 1500ms");
  await m.must("start --wait-timeout 0");
  assert.deepEqual(m.docker.callsTo("up").map(({ rest }) => rest.join(" ")), [
    "-d --wait --wait-timeout 2 registry harness",
    "-d --wait registry harness",
  ]);
});

Deno.test("start --json gives the address and the key's path", async () => {
  await using m = await preparedMachine();
  assert.deepEqual((await m.must("start --json")).json(), {
    registry_url: m.docker.registry.url,
    api_key_file: m.keyPath,
    gateway: false,
    sandbox: "in-memory",
    context: "local",
  });
});

Deno.test("a start ignores the connection that is set for other commands", async () => {
  await using m = await preparedMachine();
  const env = { ORCA_API_KEY: "key-for-elsewhere", ORCA_ACCESS_TOKEN: "token-for-elsewhere" };
  assertHas((await m.must("start", { env })).stderr, "ork apply -f agents --context local");
  const sent = [...m.docker.admin.requests, ...m.docker.registry.requests];
  assert.doesNotMatch(JSON.stringify(sent.map(({ headers }) => [...headers])), /elsewhere/);
});

Deno.test("a start waits for the admin port to answer", async () => {
  await using m = await preparedMachine();
  let refusals = 2;
  m.docker.replies["GET /healthz"] = () =>
    refusals-- > 0 ? new Response("", { status: 503 }) : undefined;
  const clock = instantClock();
  await m.must("start", { clock });
  assert.deepEqual(clock.sleeps, [500, 500]);
});

Deno.test("a second start waits for the first, and uses its key", async () => {
  await using m = await preparedMachine();
  const reached = Promise.withResolvers<void>();
  const release = Promise.withResolvers<void>();
  m.docker.overrides.up = async (_, proceed) => {
    reached.resolve();
    await release.promise;
    return proceed();
  };
  const first = m.must("start");
  await reached.promise;
  const second = m.launch("start");
  await second.waitFor(/Waiting for another `ork local`/);
  assert.equal(m.docker.callsTo("up").length, 1);
  release.resolve();

  await first;
  assert.equal((await second.result).code, 0);
  assert.equal(m.docker.database().keys.length, 1);
});
