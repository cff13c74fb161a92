import assert from "node:assert/strict";
import { assertHas, machine, startedMachine } from "./support.ts";

Deno.test("logs asks for every service, the gateway included, or for one", async () => {
  await using m = await startedMachine();
  await m.must("logs");
  assert.equal((await m.must("logs harness -f --tail 0")).stdout, "last words of harness\n");
  assert.deepEqual(m.docker.callsTo("logs").map(({ args }) => args.slice(5).join(" ")), [
    "--profile gateway logs --no-color",
    "--profile gateway logs --no-color --follow --tail 0 --no-log-prefix harness",
  ]);
});

Deno.test("logs reach a pipe as they are, and a terminal without live controls", async () => {
  await using m = await startedMachine();
  const log = "héllo 世界 \x1b]0;title\x07\n\nlast\n";
  m.docker.overrides.logs = () => ({ stdout: log });
  assert.equal((await m.must("logs")).stdout, log);
  const { stdout } = await m.must("logs", { terminal: true });
  assertHas(stdout, "héllo 世界", "\n\nlast\n");
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("\x07"), stdout);
});

Deno.test("Ctrl-C ends logs --follow", async () => {
  await using m = await startedMachine();
  m.docker.overrides.logs = ({ signal }) =>
    new Promise((resolve) => {
      signal!.addEventListener("abort", () => resolve({}));
      following.interrupts.interrupt();
    });
  const following = m.launch("logs --follow");
  assert.equal((await following.result).code, 130);
});

Deno.test("logs names the services for a wrong one, and says when there is no stack", async () => {
  await using m = await machine();
  assertHas(await m.fails(2, "logs gateway"), '"gateway"', "ai-gateway");
  assertHas(await m.fails(1, "logs"), "there is no local stack", "ork local start");
  assert.deepEqual(m.docker.calls, []);
});
