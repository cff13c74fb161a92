import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import {
  assertHas,
  goFiles,
  type Machine,
  machine,
  preparedMachine,
  startedMachine,
} from "./support.ts";

async function assertKeyWorks(m: Machine) {
  const { keys, workspaces } = m.docker.database();
  assert.equal(await m.read("secrets/workspace-api-key"), keys.at(-1));
  assert.ok(workspaces.map(({ id }) => id).includes(await m.read("secrets/workspace-id")));
}

Deno.test("a stack that the Go ork made keeps its secrets and its database", async () => {
  await using m = await machine();
  const files = {
    ...await goFiles(),
    "secrets/admin-api-key": `orca_admin_${"a".repeat(48)}`,
    "secrets/platform-api-key": `orca_platform_${"p".repeat(48)}`,
    "secrets/workspace-id": "wrkspc_1",
    "secrets/workspace-api-key": `orca_${"k".repeat(40)}`,
  };
  await m.write(files);
  const { project } = (await m.must("status --json")).json();
  m.docker.volumes.set(project, { workspaces: [], keys: [files["secrets/workspace-api-key"]] });
  assertHas((await m.must("env --shell sh")).stdout, m.docker.registry.url, "orca_kkk");
  await m.must("start");

  for (const [name, text] of Object.entries(files)) {
    if (name.startsWith("secrets/")) assert.equal(await m.read(name), text);
  }
  assert.deepEqual(m.docker.callsTo("run"), []);
});

Deno.test("a lost key file is replaced, and the user told that the old key still works", async () => {
  await using m = await startedMachine();
  await Deno.remove(m.keyPath);
  assertHas((await m.must("start")).stderr, "Any earlier one stays valid.");
  await assertKeyWorks(m);
  assert.equal(m.docker.callsTo("run").length, 1);
});

for (const [fault, text] of [["empty", ""], ["cut off", "orca_12"], ["revoked", undefined]]) {
  Deno.test(`a workspace key that is ${fault} is replaced`, async () => {
    await using m = await startedMachine();
    if (text === undefined) m.docker.database().keys.pop();
    else await m.write({ "secrets/workspace-api-key": text });
    assertHas((await m.must("start")).stderr, "Created a new workspace API key.");
    await assertKeyWorks(m);
    assert.equal(m.docker.callsTo("run").length, 1);
  });
}

for (const verb of ["config", "up", "run"]) {
  for (const done of [false, true]) {
    Deno.test(`a start interrupted ${done ? "after" : "before"} ${verb} can be run again`, async () => {
      await using m = await preparedMachine();
      m.docker.overrides[verb] = (_, proceed) => {
        first.interrupts.interrupt();
        return done ? proceed() : {};
      };
      const first = m.launch("start");
      const { code, stdout } = await first.result;
      assert.deepEqual({ code, stdout }, { code: 130, stdout: "" });

      delete m.docker.overrides[verb];
      await m.must("start");
      await assertKeyWorks(m);
      assert.equal(m.docker.database().workspaces.length, 1);
    });
  }
}

Deno.test("after the volumes are removed, the saved admin key sets up the new database", async () => {
  await using m = await startedMachine();
  const before = m.files();
  m.docker.volumes.clear();
  const { stderr } = await m.must("start");

  assertHas(stderr, "does not know the saved workspace API key", "The database was empty");
  await assertKeyWorks(m);
  assert.equal(m.docker.database().adminKey, before["secrets/admin-api-key"]);
  const deadKeyTries = m.docker.registry.requests.slice(1)
    .filter(({ headers }) => headers.get("x-api-key") === before["secrets/workspace-api-key"]);
  assert.equal(deadKeyTries.length, 1);
});

Deno.test("a directory that has moved gets a new database, and the old one is left", async () => {
  await using m = await startedMachine();
  await Deno.rename(m.dataDir, m.home.join("moved"));
  const { code } = await m.ork(["local", "start", "--data-dir", "moved"]);
  assert.equal(code, 0);
  assert.deepEqual(
    [await m.home.read("moved/secrets/workspace-api-key")],
    m.docker.database().keys,
  );
  assert.equal(m.docker.volumes.size, 2);
});

Deno.test("a stale or archived workspace gives way to the oldest one in use", async () => {
  await using m = await startedMachine();
  const { workspaces } = m.docker.database();
  workspaces[0].archived_at = "2026-02-01T00:00:00Z";
  await Deno.remove(m.keyPath);
  const none = await m.local("start");
  assert.equal(none.code, 1);
  assertHas(none.stderr, "no workspace that is not archived");

  workspaces.push(
    { id: "wrkspc_newer", created_at: "2026-04-01T00:00:00Z", archived_at: null },
    { id: "wrkspc_older", created_at: "2026-03-01T00:00:00Z", archived_at: null },
  );
  await m.write({ "secrets/workspace-id": "wrkspc_gone/../x" });
  await m.must("start");
  assert.equal(await m.read("secrets/workspace-id"), "wrkspc_older");
  assertHas(m.docker.admin.requests.map(({ path }) => path).join(), "/wrkspc_gone%2F..%2Fx/");
});

Deno.test("volumes without their directory are explained, and a reset gets past them", async () => {
  await using m = await startedMachine();
  await Deno.remove(m.dataDir, { recursive: true });
  await m.write(await goFiles());
  for (const _ of ["first", "again"]) {
    const { code, stdout, stderr } = await m.local("start");
    assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
    assertHas(stderr, "already set up", "backup", "ork local reset --data-dir");
  }
  assert.equal(m.docker.volumes.size, 1);

  await m.must("reset --yes");
  await m.must("start");
  await assertKeyWorks(m);
});

Deno.test("a cut-off token or private key is replaced, and the containers recreated", async () => {
  await using m = await startedMachine();
  for (const name of ["secrets/internal-token", "secrets/session-jwt-private.pem"]) {
    const whole = await m.read(name);
    await m.write({ [name]: whole.slice(0, whole.length / 2) });
    assertHas((await m.must("start")).stderr, `warning: ${m.path(name)} is`);
    assert.ok((await m.read(name)).length >= whole.length - 8);
    assert.notEqual(await m.read(name), whole);
  }
  const digests = m.docker.callsTo("up").map(({ env }) => env.ORCA_LOCAL_FILES_DIGEST);
  assert.equal(new Set(digests).size, 3);
});

Deno.test("a cut-off admin key is replaced before it is given to a new database", async () => {
  await using m = await preparedMachine();
  await m.write({ "secrets/admin-api-key": "orca_admin_abc" });
  assertHas((await m.must("start")).stderr, "admin-api-key is damaged");
  assert.match(m.docker.database().adminKey!, /^orca_admin_[\w-]{48}$/);
});

Deno.test("half a key pair is completed", async () => {
  await using m = await startedMachine();
  const before = m.files();
  await Deno.remove(m.path("secrets/session-jwt-public.pem"));
  await m.must("start");
  assert.deepEqual(m.files(), before);

  await Deno.remove(m.path("secrets/session-jwt-private.pem"));
  assertHas((await m.must("start")).stderr, "making a new key pair");
  const name = "secrets/session-jwt-public.pem";
  assert.notEqual(await m.read(name), before[name]);
});

Deno.test("files that an editor saved with a BOM and CRLF are read, and left clean", async () => {
  await using m = await startedMachine();
  const before = m.files();
  for (const [name, text] of Object.entries(before)) {
    if (text) await m.write({ [name]: `\ufeff${text}\n`.replaceAll("\n", "\r\n") });
  }
  assert.doesNotMatch((await m.must("start")).stderr, /damaged/);
  assert.deepEqual(m.files(), before);
});

Deno.test("a private key with other line ends or trailing spaces is kept, and left clean", async () => {
  await using m = await startedMachine();
  const name = "secrets/session-jwt-private.pem";
  const clean = await m.read(name);
  for (const lineEnd of ["\r", "  \n"]) {
    await m.write({ [name]: clean.replaceAll("\n", lineEnd) });
    await m.must("start");
    assert.equal(await m.read(name), clean);
  }
});

Deno.test("a key saved as UTF-16 is named, and not replaced", async () => {
  await using m = await startedMachine();
  await m.write({ "secrets/workspace-api-key": new Uint8Array([0xff, 0xfe, 0x6f, 0]) });
  const { code, stderr } = await m.local("start");
  assert.equal(code, 2);
  assertHas(stderr, `${m.keyPath} is not UTF-8 text`);
  assert.equal(m.docker.database().keys.length, 1);
});

for (const [status, advice] of [[429, "Wait a minute"], [500, "status 500"]] as const) {
  Deno.test(`status ${status} fails a start, but does not condemn the key`, async () => {
    await using m = await startedMachine();
    const before = m.files();
    m.docker.replies["GET /v1/agents"] = () => apiError(status, "not now");
    const { code, stdout, stderr } = await m.local("start");
    assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
    assertHas(stderr, advice);
    assert.deepEqual(m.files(), before);
    assert.equal(m.docker.registry.requests.length, 2);
  });
}
