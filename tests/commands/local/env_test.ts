import assert from "node:assert/strict";
import { assertHas, machine, startedMachine } from "./support.ts";

Deno.test("env gives the key and the address of the last start, without Docker", async () => {
  await using m = await startedMachine();
  m.docker.calls.length = 0;
  const { stdout, stderr } = await m.must("env --shell sh", {
    env: { ORCA_LOCAL_REGISTRY_PORT: undefined },
  });
  assert.equal(
    stdout,
    `unset ORCA_ACCESS_TOKEN\nexport ORCA_REGISTRY_URL='${m.docker.registry.url}'\n` +
      `export ORCA_API_KEY='${m.docker.database().keys[0]}'\n`,
  );
  assert.deepEqual([stderr, m.docker.calls], ["", []]);
});

Deno.test("env follows $SHELL unless --shell is given, and quotes for it", async () => {
  await using m = await machine();
  await m.write({ "secrets/workspace-api-key": "a'b\\$c" });
  const sh = `export ORCA_API_KEY='a'\\''b\\$c'`;
  const fish = `set -gx ORCA_API_KEY 'a\\'b\\\\$c';`;
  const powershell = `$env:ORCA_API_KEY = 'a''b\\$c'`;
  for (
    const [line, options, expected] of [
      ["env", { os: "linux" }, sh],
      ["env", { os: "windows" }, powershell],
      ["env", { env: { SHELL: "/usr/bin/fish" } }, fish],
      ["env", { env: { SHELL: "C:\\Git\\bash.exe" }, os: "windows" }, sh],
      ["env --shell pwsh", { env: { SHELL: "/usr/bin/fish" } }, powershell],
    ] as const
  ) assert.equal((await m.must(line, options)).stdout.split("\n").at(-2), expected);
});

Deno.test("env tells a person at a terminal how to apply it", async () => {
  await using m = await startedMachine();
  const { stderr } = await m.must("env --shell fish", { terminal: true });
  assert.match(stderr, /ork local env --shell fish --data-dir .* \| source\n/);
});

Deno.test("env prints nothing to evaluate when there is no key", async () => {
  await using m = await machine();
  assertHas(await m.fails(1, "env"), m.keyPath, "ork local start");
});
