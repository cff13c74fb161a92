import assert from "node:assert/strict";
import { addTrigger, workspace } from "../runs/support.ts";

Deno.test("a terminal's list has each trigger's last result, and why the engine paused it", async () => {
  await using engine = await workspace({
    script: (turn) => turn.prompt === "failing" ? Promise.reject(new Error("no")) : turn.say("hi"),
  });
  const [good, failing, broken] = await Promise.all(
    ["good", "failing", "broken", "unfired"].map((name) => addTrigger(engine, name)),
  );
  for (const { id } of [good, failing]) await engine.ork(`runs tail ${engine.fireTrigger(id)}`);
  await engine.api(`POST /v1/agents/${broken.agent.id}/archive`);
  engine.fireTrigger(broken.id);
  const { error } = await engine.api(`GET /v1/triggers/${broken.id}`);
  for (const flag of ["", " --all"]) {
    const { stdout } = await engine.ork(`agent triggers list${flag}`, { terminal: 80 });
    for (const row of [/good +active +ok /, /failing +active +error /, /unfired +active +cron/]) {
      assert.match(stdout, row);
    }
    assert.ok(stdout.endsWith(`\n\n"broken" was paused: ${error}\n`), stdout);
  }

  engine.inject(new RegExp(`${good.id}/sessions`), () => new Response(null, { status: 403 }));
  assert.match(
    (await engine.ork("agent triggers list", { terminal: 80 })).stdout,
    /good +active +unknown/,
  );
  const before = engine.requests.length;
  assert.equal((await engine.ork("agent triggers list")).json().data.length, 4);
  assert.equal(engine.requests.length, before + 1);
});
