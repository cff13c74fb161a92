import assert from "node:assert/strict";
import { assertHas, goFiles, HAS_MODES, machine, startedMachine } from "./support.ts";

Deno.test("every spelling of a directory is the same stack", async () => {
  await using m = await startedMachine();
  for (
    const argv of [
      ["local", "--data-dir", "stack", "start"],
      ["local", "start", "--data-dir=./other/../stack/"],
    ]
  ) assertHas((await m.ork(argv)).stdout, m.keyPath);
  const [first, ...others] = m.docker.callsTo("up").map(({ args }) => args);
  assert.deepEqual(others, [first, first]);
});

Deno.test("the default directory is in the user's config directory", async () => {
  await using m = await machine();
  const { json } = await m.ork(["local", "status", "--json"], {
    os: "linux",
    env: { HOME: m.home.path },
  });
  assert.equal(json().data_dir, m.home.join(".config", "ork", "local"));
});

Deno.test("a blank --data-dir is not taken for the default", async () => {
  await using m = await machine();
  const { code, stderr } = await m.ork(["local", "reset", "--yes", "--data-dir", ""]);
  assert.deepEqual([code, m.docker.calls], [2, []]);
  assertHas(stderr, "--data-dir");
});

Deno.test("advice quotes a directory's name", async () => {
  await using m = await machine();
  const { stderr } = await m.ork(["local", "logs", "--data-dir", "my $stack"]);
  assertHas(stderr, `ork local start --data-dir '${m.home.join("my $stack")}'`);
});

for (
  const [kind, compose, code, problem] of [
    ["another project", "services: { web: { image: nginx } }\n", 2, "was not written by ork"],
    ["a newer ork", "x-ork-local-format: 2\n# ORCA_LOCAL_X\n", 1, "from a newer ork"],
  ] as const
) {
  Deno.test(`the Compose file of ${kind} is neither replaced nor run`, async () => {
    await using m = await machine();
    await m.write({ "compose.yaml": compose });
    for (const line of ["start", "status", "logs", "stop", "reset --yes"]) {
      assertHas(await m.fails(code, line), problem);
    }
    assert.deepEqual(m.files(), { "compose.yaml": compose });
    assert.deepEqual(m.docker.calls.filter(({ project }) => project), []);
  });
}

Deno.test("a user's file with the name of one of ork's is not replaced", async () => {
  await using m = await machine();
  await m.write({ "gateway.yaml": "mine" });
  assertHas(await m.fails(2, "start"), "gateway.yaml", "was not written by ork");
  assert.deepEqual(m.files(), { "gateway.yaml": "mine" });
});

Deno.test({ name: "a directory with other files keeps its mode", ignore: !HAS_MODES }, async () => {
  await using m = await machine();
  await m.write({ ...await goFiles(), "notes.txt": "mine" });
  await Deno.chmod(m.dataDir, 0o755);
  await m.must("start");
  assert.deepEqual([m.mode("."), m.mode("secrets")], [0o755, 0o700]);
});

Deno.test("a .env file in the directory gets a warning", async () => {
  await using m = await startedMachine();
  await m.write({ ".env": "ORCA_LOCAL_REGISTRY_PORT=1\n" });
  assertHas((await m.must("start")).stderr, `Compose also reads ${m.path(".env")}`);
});
