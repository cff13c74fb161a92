// No case is paid for twice. `turns` has the prompt of every turn that the engine began.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bundleProcess, runBundle } from "../../support/bundle.ts";
import { echo, holding, losingReply, numbered, project, refusing, until } from "./support.ts";

const BATCH = "batch helper --cases c.txt --results out.jsonl";

async function assertFinishedOnce(p, count: number) {
  const prompts = numbered(count).trim().split("\n");
  assert.deepEqual(p.turns.toSorted(), prompts.toSorted());
  assert.deepEqual(
    (await p.results()).map(({ status, answer, costUsd }) => [status, answer, costUsd]),
    prompts.map((prompt) => ["ok", `echo ${prompt}`, 0.00087]),
  );
}

for (const [when, held] of [["after some results", /p[34]/], ["before any result", /p[12]/]]) {
  Deno.test(`after Ctrl-C ${when}, the same command rejoins the runs under way`, async () => {
    const { script, release } = holding(held);
    await using p = await project({ "c.txt": numbered(6) }, { script });
    const first = p.start(`${BATCH} -j 2`);
    await until(() => p.turns.filter((prompt) => held.test(prompt)).length === 2);
    first.interrupts.interrupt();
    const { code, stderr } = await first.result;
    assert.equal(code, 130);
    assert.match(stderr, /of 6 done\. 2 runs may still be under way\.\n {2}The same command/);
    const [, listing] = /List the runs: ork (.*)/.exec(stderr)!;
    assert.equal((await p.ork(listing)).stdout.match(/\trunning\t/g)?.length, 2);

    const second = p.start(`${BATCH} -j 3`);
    await until(() => p.turns.length === 6);
    release();
    assert.equal((await second.result).code, 0);
    await assertFinishedOnce(p, 6);
  });
}

const processOptions = (p) => ({
  cwd: p.dir.path,
  env: { ORCA_REGISTRY_URL: p.url, ORCA_API_KEY: p.apiKey },
});

Deno.test("kill -9 at any request loses nothing, and repeats nothing", async () => {
  await using p = await project({ "c.txt": numbered(40) });
  const argv = `${BATCH} -j 8`.split(" ");
  for (const route of [/POST .*sessions$/, /POST .*events$/, /stream/]) {
    for (const isCarriedOut of [true, false]) {
      const child = bundleProcess(argv, { ...processOptions(p), stdout: "null", stderr: "null" })
        .spawn();
      p.inject(route, (pass) => pass(), { times: 2 });
      p.inject(route, async (pass) => {
        if (isCarriedOut) await (await pass()).body?.cancel();
        child.kill("SIGKILL");
        await child.status;
        return new Response(null, { status: 500 });
      });
      assert.equal((await child.status).signal, "SIGKILL");
    }
  }
  const { code, stderr } = await runBundle(argv, processOptions(p));
  assert.equal(code, 0, stderr);
  await assertFinishedOnce(p, 40);
});

Deno.test("a second process is refused while the first is at work", async () => {
  const { script, release } = holding(/p2/);
  await using p = await project({ "c.txt": numbered(2) }, { script });
  const first = runBundle(BATCH.split(" "), processOptions(p));
  await until(() => p.turns.length === 2);
  await Deno.symlink("out.jsonl", p.dir.join("link.jsonl"));
  for (const name of ["out", "link"]) {
    const { code, stderr } = await p.ork(BATCH.replace("out", name));
    assert.deepEqual([code, stderr.includes(`another ork is at work on ${name}.jsonl`)], [1, true]);
  }
  release();
  assert.equal((await first).code, 0);
  await assertFinishedOnce(p, 2);
});

const garbling = async (pass) => (await (await pass()).body?.cancel(), new Response("<html>"));
const failingLate = async (pass) => (await (await pass()).body?.cancel(), refusing(500)());

for (const [how, fault] of Object.entries({ losingReply, garbling, failingLate })) {
  for (const route of [/POST .*sessions$/, /POST .*events$/]) {
    Deno.test(`${how} at every try of ${route.source} pays for nothing twice`, async () => {
      await using p = await project({ "c.txt": numbered(3) });
      let isBroken = true;
      p.inject(route, (pass) => isBroken ? fault(pass) : pass(), { times: Infinity });
      p.inject(/GET .*events\?/, (pass) => isBroken ? refusing(503)() : pass(), {
        times: Infinity,
      });
      assert.equal((await p.ork(BATCH)).code, 1);
      isBroken = false;
      assert.equal((await p.ork(`${BATCH} --retry-failed`)).code, 0);
      await assertFinishedOnce(p, 3);
    });
  }
}

Deno.test("a message that arrives after its sender has died starts no second turn", async () => {
  await using p = await project({ "c.txt": numbered(1) });
  const first = p.start(BATCH);
  let deliver;
  p.inject(/POST .*events$/, (pass) => {
    first.interrupts.interrupt();
    return new Promise((resolve) => deliver = () => pass().finally(() => resolve(new Response())));
  });
  await first.result;
  assert.equal((await p.ork(BATCH)).code, 0);
  assert.equal((await deliver()).status, 404);
  await assertFinishedOnce(p, 1);
});

Deno.test("a file that is cut anywhere is made whole from the engine", async () => {
  await using p = await project({ "c.txt": numbered(3) });
  await p.ork(BATCH);
  const whole = await p.dir.read("out.jsonl");
  const [opening, line] = [whole.indexOf('",') + 2, whole.indexOf("\n")];
  const examples = [opening, line, line + 1, line + 2, whole.length - 1].map((at) => [at]);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: opening, max: whole.length }), async (length) => {
      await p.write("out.jsonl", whole.slice(0, length));
      assert.equal((await p.ork(BATCH)).code, 0);
      await assertFinishedOnce(p, 3);
    }),
    { seed: 15, numRuns: 25, examples },
  );
});

Deno.test("a damaged line is named, and nothing in the file changes", async () => {
  await using p = await project({ "c.txt": numbered(3) });
  await p.ork(BATCH);
  const [a, b, c] = (await p.dir.read("out.jsonl")).split("\n");
  for (
    const [middle, message] of [
      [b.slice(0, 70), /out.jsonl:2: this line is not a result/],
      [b.replace('"format":1', '"format":2'), /:2: this result has format 2, from a newer ork/],
      [b.replace(/"batch":"./, '"batch":"x'), /:2: this result is of another batch/],
    ]
  ) {
    const text = `${a}\n${middle}\n${c}\n`;
    await p.write("out.jsonl", text);
    const { code, stderr } = await p.ork(BATCH);
    assert.deepEqual([code, message.test(stderr), await p.dir.read("out.jsonl")], [2, true, text]);
  }
  await p.write("out.jsonl", `\ufeff${a}\r\n\r\n${c}`);
  assert.equal((await p.ork(BATCH)).code, 0);
  assert.equal(p.turns.length, 3);
});

Deno.test("failures stand until --retry-failed, whose runs are rejoined too", async () => {
  const { script: held, release } = holding(/p2/);
  let script = (turn) => turn.prompt === "p2" ? turn.crash() : echo(turn);
  await using p = await project({ "c.txt": numbered(2) }, { script: (turn) => script(turn) });
  for (const _ of [1, 2]) assert.deepEqual([(await p.ork(BATCH)).code, p.turns.length], [1, 2]);
  script = held;
  const retry = p.start(`${BATCH} --retry-failed`);
  await until(() => p.turns.length === 3);
  retry.interrupts.interrupt();
  await retry.result;
  release();
  assert.deepEqual([(await p.ork(`${BATCH} --retry-failed`)).code, p.turns.length], [0, 3]);
  assert.deepEqual((await p.results()).map(({ attempt }) => attempt), [1, 2]);
});

Deno.test("a case that never got a run is tried again unasked", async () => {
  await using p = await project({ "c.txt": numbered(2) });
  p.inject(/POST .*sessions$/, refusing(409));
  assert.deepEqual([(await p.ork(BATCH)).code, (await p.ork(BATCH)).code], [1, 0]);
  await assertFinishedOnce(p, 2);
});

Deno.test("an outage stops the batch, and the same command finishes it", async () => {
  await using p = await project({ "c.txt": numbered(50) });
  let isDown = true;
  p.inject(/^POST/, (pass) => isDown ? refusing(503)() : pass(), { times: Infinity });
  const { code, stderr } = await p.ork(`${BATCH} -j 1`);
  assert.equal(code, 1);
  assert.match(stderr, /30 runs not started: the engine has stopped answering/);
  assert.equal(stderr.match(/^warning/gm)?.length, 11);
  isDown = false;
  assert.equal((await p.ork(BATCH)).code, 0);
  await assertFinishedOnce(p, 50);
});

Deno.test("nothing starts while the earlier runs cannot be listed", async () => {
  await using p = await project({ "c.txt": numbered(2) });
  await p.ork(BATCH);
  await p.write("out.jsonl", (await p.dir.read("out.jsonl")).slice(0, -9));
  p.inject(/^GET \/v1\/sessions\?/, refusing(500));
  assert.deepEqual([(await p.ork(BATCH)).code, p.turns.length], [1, 2]);
});

Deno.test("files that could not be saved are fetched again, from the same run", async () => {
  await using p = await project({ "c.txt": numbered(1) }, {
    script: (turn) => turn.writeFile("a", "A"),
  });
  p.inject(/content/, refusing(500));
  const line = `${BATCH} --output-dir out --dir .`;
  assert.deepEqual([(await p.ork(line)).code, (await p.ork(line)).code], [1, 0]);
  assert.deepEqual([await p.dir.read("out/1/a"), (await p.ork(line)).code], ["A", 0]);
  assert.deepEqual(p.turns, ["p1"]);
});

Deno.test("a resumed batch fetches the files that are missing, and leaves an edited one", async () => {
  await using p = await project({ "c.txt": numbered(1) }, {
    script: async (turn) => (await turn.write("api/a", "A"), await turn.write("cli/a", "B")),
  });
  const line = `${BATCH} --output-dir out`;
  await p.ork(line);
  const saved = async () => [await p.dir.read("out/1/api/a"), await p.dir.read("out/1/cli/a")];
  await p.write("out/1/api/a", "mine");
  await Deno.remove(p.dir.join("out/1/cli"), { recursive: true });
  assert.deepEqual([(await p.ork(line)).code, await saved()], [0, ["mine", "B"]]);

  // As an earlier release stored a case whose files were listed late.
  await Deno.remove(p.dir.join("out"), { recursive: true });
  await p.write("out.jsonl", (await p.dir.read("out.jsonl")).replaceAll('["api/a","cli/a"]', "[]"));
  assert.deepEqual([(await p.ork(line)).code, await saved(), p.turns], [0, ["A", "B"], ["p1"]]);
});

Deno.test("an unfinished batch keeps its version, and a finished one refuses a newer", async () => {
  await using p = await project({ "c.txt": numbered(3) });
  await p.ork(`${BATCH} -j 1 --max-total-cost 0.0001`);
  await p.revise();
  const { code, stderr } = await p.ork(BATCH);
  assert.deepEqual([code, (await p.results()).map(({ version }) => version)], [0, [1, 1, 1]]);
  assert.match(stderr, /goes on with helper@1, although there is now a version 2/);
  assert.equal((await p.ork(BATCH)).code, 2);
});

Deno.test("results of other cases or settings are refused, stored or still under way", async () => {
  const files = {
    "c.txt": numbered(2),
    "changed.txt": "p1\nother\n",
    "fewer.txt": numbered(1),
    "data/f": "one",
    "s.json": "{}",
  };
  for (const held of [/none/, /p/]) {
    await using p = await project(files, holding(held));
    await p.api("POST /v1/memory_stores", { name: "notes" });
    const line = `${BATCH} --dir data`;
    const first = p.start(line);
    await until(() => p.turns.length === 2);
    if (held.test("p")) first.interrupts.interrupt();
    await first.result;
    const before = await p.dir.read("out.jsonl");
    const refused = async (line: string, message: RegExp) => {
      const { code, stderr } = await p.ork(line);
      assert.deepEqual([code, message.test(stderr)], [2, true], `${line}: ${stderr}`);
    };
    await refused(line.replace("c.txt", "changed.txt"), /other cases: the prompt .* of "2"/);
    await refused(line.replace("c.txt", "fewer.txt"), /other cases: "2" is not among these/);
    await refused(`${line} --prompt 'Say {{prompt}}'`, /other cases/);
    await refused(line.replace("helper", "careful"), /another agent or version: helper@1/);
    for (
      const flag of [
        "--model claude-haiku-4-5",
        "--system Hush",
        "--deny bash",
        "--max-cost 1",
        "--file s.json",
        "--memory notes",
        "--rubric c.txt",
        "--output-schema s.json",
      ]
    ) await refused(`${line} ${flag}`, /out.jsonl is for other settings/);
    await p.write("data/f", "two");
    await refused(line, /other settings/);
    assert.deepEqual([p.turns.length, await p.dir.read("out.jsonl")], [2, before]);
  }
});

Deno.test("a new file is a new batch", async () => {
  await using p = await project({ "c.txt": numbered(1) });
  await p.ork(BATCH);
  await Deno.remove(p.dir.join("out.jsonl"));
  await p.ork(BATCH);
  assert.deepEqual(p.turns, ["p1", "p1"]);
});

/** A batch of one case whose line is lost, so that a resume has only the engine's run to go by. */
async function withLostResult() {
  const p = await project({ "c.txt": "hi" });
  const resume = () => p.ork("batch helper --cases c.txt --results out.jsonl");
  await resume();
  await p.write("out.jsonl", (await p.dir.read("out.jsonl")).slice(0, 70));
  return Object.assign(p, { resume, run: p.log().session });
}

Deno.test("an earlier run that looks unused is kept if its log has the message", async () => {
  await using p = await withLostResult();
  p.run.timing.started_at = null;
  await p.resume();
  assert.deepEqual([(await p.results())[0].runId, p.turns.length], [p.run.id, 1]);
});

Deno.test("the run that did the work is preferred to its unused twin, older or newer", async () => {
  for (const isOlder of [true, false]) {
    await using p = await withLostResult();
    const { agent, environment_id, metadata } = p.run;
    await p.api("POST /v1/sessions", { agent: agent.id, environment_id, metadata });
    if (isOlder) {
      p.inject(/^GET \/v1\/sessions\?/, async (pass) => {
        const page = await (await pass()).json();
        return Response.json({ ...page, data: page.data.reverse() });
      });
    }
    await p.resume();
    assert.deepEqual([(await p.results())[0].runId, p.turns.length], [p.run.id, 1]);
  }
});

Deno.test("failures that are not in a row are no outage", async () => {
  await using p = await project({ "c.txt": numbered(50) });
  let starts = 0;
  p.inject(/^POST \/v1\/sessions$/, (pass) => starts++ % 2 ? pass() : refusing(500)(), {
    times: 50,
  });
  await p.ork("batch helper --cases c.txt --results out.jsonl -j 1");
  assert.deepEqual([(await p.results()).length, p.turns.length], [50, 25]);
});

Deno.test("the answer to somebody's follow-up is not taken for the case's", async () => {
  await using p = await withLostResult();
  await p.ork(`run why --session ${p.run.id}`);
  assert.deepEqual([(await p.resume()).code, (await p.results())[0].status], [1, "error"]);
});
