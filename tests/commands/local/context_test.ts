import assert from "node:assert/strict";
import { assertHas, type Machine, preparedMachine, startedMachine } from "./support.ts";

const readConfig = async (m: Machine) => JSON.parse(await m.home.read("config/config.json"));
const writeConfig = (m: Machine, config: object) =>
  m.write({ "../config/config.json": JSON.stringify(config) });

Deno.test("a start saves the context as the current one, and a reset removes it", async () => {
  await using m = await preparedMachine();
  assertHas((await m.must("start")).stderr, "ork init && ork apply -f agents\n");
  assert.deepEqual(await readConfig(m), {
    version: 1,
    current_context: "local",
    contexts: { local: { registry_url: m.docker.registry.url, api_key_file: m.keyPath } },
  });
  await m.must("reset --yes");
  assert.deepEqual(await readConfig(m), { version: 1, contexts: {} });
});

Deno.test("after a start, other commands reach the stack with no exports", async () => {
  await using m = await startedMachine();
  const { code, json } = await m.ork(["agent", "list"]);
  assert.deepEqual([code, json().data], [0, []]);
});

Deno.test("another current context stays current", async () => {
  await using m = await preparedMachine();
  const work = { registry_url: "https://orca.example.com", api_key: "key" };
  await writeConfig(m, { current_context: "work", contexts: { work } });
  assertHas((await m.must("start")).stderr, "ork apply -f agents --context local");
  const { current_context, contexts } = await readConfig(m);
  assert.deepEqual([current_context, Object.keys(contexts)], ["work", ["work", "local"]]);
});

for (const credential of [{}, { api_key: "key" }, { api_key_file: "/keys/mine" }]) {
  Deno.test(`a user's own local context is left alone: ${JSON.stringify(credential)}`, async () => {
    await using m = await preparedMachine();
    const local = { registry_url: m.docker.registry.url, ...credential };
    await writeConfig(m, { contexts: { local } });
    const { stderr, json } = await m.must("start --json");
    assertHas(stderr, "of your own", "ork local env");
    assert.equal(json().context, null);
    await m.must("reset --yes");
    assert.deepEqual(await readConfig(m), { version: 1, contexts: { local } });
  });
}

Deno.test("the context follows the last start, and survives a reset of another stack", async () => {
  await using m = await startedMachine();
  await m.ork(["local", "start", "--data-dir", "second"]);
  await m.must("reset --yes");
  const { api_key_file } = (await readConfig(m)).contexts.local;
  assert.equal(api_key_file, m.home.join("second", "secrets", "workspace-api-key"));
});

Deno.test("a broken config file is a warning, and is not changed", async () => {
  await using m = await preparedMachine();
  await m.write({ "../config/config.json": "{" });
  assertHas((await m.must("start")).stderr, 'warning: the context "local" was not saved');
  assertHas((await m.must("reset --yes")).stderr, 'warning: the context "local" was not removed');
  assert.equal(await m.home.read("config/config.json"), "{");
});
