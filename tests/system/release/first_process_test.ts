import assert from "node:assert/strict";
import { BUNDLE_COMMAND, isolatedEnv } from "../../support/bundle.ts";
import { serveRaw } from "../../support/raw_server.ts";

// The kernel drops a signal to PID 1 unless the process has a handler for it.
Deno.test("as PID 1, as in a container, ork stops on SIGTERM", async () => {
  const asked = Promise.withResolvers<void>();
  await using server = serveRaw(({ closed }) => {
    asked.resolve();
    return closed;
  });
  await using unshare = new Deno.Command("unshare", {
    args: ["--map-root-user", "--pid", "--kill-child", ...BUNDLE_COMMAND, "agent", "list"],
    clearEnv: true,
    env: isolatedEnv({ ORCA_REGISTRY_URL: server.url, ORCA_API_KEY: "key" }),
  }).spawn();
  assert.equal(await Promise.race([asked.promise, unshare.status]), undefined, "ended too soon");

  const pid = Number(await Deno.readTextFile(`/proc/${unshare.pid}/task/${unshare.pid}/children`));
  assert.match(await Deno.readTextFile(`/proc/${pid}/status`), /^NSpid:.*\s1$/m);
  Deno.kill(pid, "SIGTERM");
  assert.equal((await unshare.status).code, 143);
});
