// `--max-total-cost` and `-j` hold, whatever the runs do.
import assert from "node:assert/strict";
import { Scheduler } from "../../../lib/batch/scheduler.ts";
import { systemClock } from "../../../lib/system/clock.ts";
import { echo, holding, numbered, project, until } from "./support.ts";

const BATCH = "batch helper --cases c.txt --results out.jsonl";
const THREE_DOLLARS = { input_tokens: 1e6 };
const interrupted = (p) =>
  [...p.workspace.logs.values()].filter(({ entries }) =>
    entries.some(({ event }) => event.type === "user.interrupt")
  ).length;

/** Every turn works on until `finish` is called, and then costs $3. */
function slow() {
  const held: (() => void)[] = [];
  return {
    held,
    finish: () => held.splice(0).forEach((release) => release()),
    async script(turn) {
      turn.spend({ input_tokens: 10_000 });
      await turn.until(new Promise<void>((resolve) => held.push(resolve)));
      turn.spend({ input_tokens: 990_000 });
    },
  };
}

/** A clock on which the wait of `from` ms takes `to`. */
const stretching = (from: number, to: number) => ({
  ...systemClock,
  after: (ms, callback) => systemClock.after(ms === from ? to : ms, callback),
});

Deno.test("runs under way count towards the cap, however large -j is", async () => {
  for (const [cap, turns] of [[1, 1], [20, 7]]) {
    await using p = await project({ "c.txt": numbered(32) }, { usage: THREE_DOLLARS });
    const { code } = await p.ork(`${BATCH} -j 32 --max-total-cost ${cap}`);
    assert.deepEqual([code, p.turns.length], [1, turns]);
  }
});

Deno.test("under a cap, each known cost opens one more slot, up to -j and to what is left", async () => {
  for (const [cap, waves, exit] of [[1000, [1, 2, 4, 6], 0], [14, [1, 2, 2], 1]]) {
    const { script, held, finish } = slow();
    await using p = await project({ "c.txt": numbered(13) }, { script });
    const started = p.start(`${BATCH} -j 6 --max-total-cost ${cap}`);
    for (const expected of waves) {
      await until(() => held.length >= expected);
      await systemClock.sleep(200);
      assert.equal(held.length, expected);
      finish();
    }
    assert.equal((await started.result).code, exit);
  }
});

Deno.test("under a cap, nothing starts while two runs outlast all that have ended", async () => {
  let time = 0;
  const clock = { ...systemClock, now: () => time };
  const scheduler = new Scheduler(clock, { concurrency: 32, maxTotalCostUsd: 5 });
  const acquire = () => scheduler.acquire({ isPaidFor: false, signal: undefined });
  const hasStarted = (slot) => Promise.race([slot.then(() => true), systemClock.sleep(20)]);
  const runCheaply = async () => {
    const release = await acquire();
    time += 10;
    scheduler.recordTrial({ costUsd: 0.01, isOk: true });
    release();
  };
  for (let n = 0; n < 10; n++) await runCheaply();
  const releaseFirst = await acquire();
  time += 100;
  const second = acquire();
  assert.ok(await hasStarted(second), "one slow run holds up no other");
  await runCheaply();
  await runCheaply();
  const next = acquire();
  assert.ok(!await hasStarted(next));
  releaseFirst();
  assert.ok(await hasStarted(next));
});

Deno.test("runs that broke off early open no slot under a cap", async () => {
  let count = 0;
  await using p = await project({ "c.txt": numbered(40) }, {
    script(turn) {
      turn.spend(++count <= 10 ? { input_tokens: 100 } : THREE_DOLLARS);
      if (count <= 10) turn.crash();
    },
  });
  assert.match((await p.ork(`${BATCH} -j 32 --max-total-cost 5`)).stderr, /2 ok, 10 error, \$6\./);
});

Deno.test("attempts that --retry-failed replaced count towards the cap", async () => {
  await using p = await project({ "c.txt": numbered(1) }, {
    script: (turn) => (turn.spend(THREE_DOLLARS), turn.crash()),
  });
  let stderr;
  for (let n = 0; n < 5; n++) {
    ({ stderr } = await p.ork(`${BATCH} --retry-failed --max-total-cost 5`));
  }
  assert.deepEqual([p.turns.length, /\$6\.00/.test(stderr)], [2, true], stderr);
});

Deno.test("an eval's attempts after a crash count towards the cap", async () => {
  await using p = await project({ "c.yaml": "- {prompt: a, expect: a}" }, {
    script: (turn) => (turn.spend(THREE_DOLLARS), turn.crash()),
  });
  const { json } = await p.ork("eval helper --cases c.yaml --max-total-cost 5 --json");
  assert.deepEqual([p.turns.length, json().totalCostUsd], [2, 6]);
});

Deno.test("a run that timed out keeps its slot and its cost until the engine ends it", async () => {
  const { script, finish } = slow();
  await using p = await project({ "c.txt": numbered(4) }, { script });
  const started = p.start(`${BATCH} -j 2 --case-timeout 100ms`, {
    clock: stretching(2000, 60_000),
  });
  for (const count of [2, 4]) {
    await until(() => interrupted(p) >= count);
    await systemClock.sleep(200);
    assert.equal(p.turns.length, count);
    finish();
  }
  assert.match((await started.result).stderr, /4 timeout, \$12\.00\n/);
  assert.deepEqual((await p.results()).map(({ costUsd }) => costUsd), [3, 3, 3, 3]);
});

Deno.test("if such runs never end, ork starts no more, and counts them when it resumes", async () => {
  const { script, finish } = slow();
  await using p = await project({ "c.txt": numbered(12) }, { script });
  const line = `${BATCH} -j 4 --case-timeout 100ms --max-total-cost 2`;
  const { code, stderr } = await p.ork(line, { clock: stretching(300_000, 50) });
  assert.deepEqual([code, p.turns.length], [1, 1]);
  assert.match(
    stderr,
    /stopped counting[^]*\$0\.0300\+[^]*11 runs not started: runs that timed out/,
  );
  finish();
  await until(() => p.sessions()[0].status === "idle");
  assert.match((await p.ork(line)).stderr, /\$3\.00\n.*--max-total-cost is reached/);
  assert.deepEqual([p.turns.length, (await p.results())[0].costUsd], [1, 3]);
});

Deno.test("one run that never ends holds up no other case", async () => {
  await using p = await project({ "c.txt": numbered(5) }, holding(/p1/, echo));
  const { stderr } = await p.ork(`${BATCH} -j 2 --case-timeout 2s`);
  assert.match(stderr, /still at work on 1 run that timed out[^]*4 ok, 1 timeout/);
});
