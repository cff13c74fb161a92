import assert from "node:assert/strict";
import { ClosedPipeError } from "../../../lib/base/errors.ts";
import { runProgram } from "../../../lib/cli/program.ts";
import root from "../../../commands/mod.ts";
import { systemClock } from "../../../lib/system/clock.ts";
import { testContext } from "../../support/cli.ts";
import { echo, holding, numbered, project, refusing, until } from "./support.ts";

const BATCH = "batch helper --cases c.txt --results out.jsonl";
const statuses = (results) => results.map(({ status }) => status);

Deno.test("each case gets a run and a line, on stdout when no file is named", async () => {
  await using p = await project({ "t.csv": "id,body\n007,Refund\nb,Login\n" });
  const { code, ndjson, stderr } = await p.ork(
    "batch helper --cases t.csv --prompt 'Route: {{body}}' -j 1 --metadata team=a",
  );
  assert.deepEqual([code, stderr], [0, "2 cases: 2 ok, $0.0017\n"]);
  const [{ batch, agentId, runId, durationMs, finishedAt, fingerprint, ...first }, second] =
    ndjson();
  assert.deepEqual(first, {
    format: 1,
    id: "007",
    agent: "helper",
    version: 1,
    repeat: 1,
    attempt: 1,
    status: "ok",
    answer: "echo Route: Refund",
    usage: { inputTokens: 120, outputTokens: 34, cacheReadTokens: 0, cacheCreateTokens: 0 },
    costUsd: 0.00087,
    error: null,
    tools: [],
  });
  assert.ok(durationMs >= 0 && Date.parse(finishedAt) > 0);
  assert.equal(second.answer, "echo Route: Login");
  const session = await p.api(`GET /v1/sessions/${runId}`);
  assert.deepEqual([session.title, session.agent.id], ["007: Route: Refund", agentId]);
  assert.deepEqual(session.metadata, {
    team: "a",
    ork_batch: batch,
    ork_case: "007",
    ork_repeat: "1",
    ork_attempt: "1",
    ork_fingerprint: fingerprint,
  });
});

Deno.test("--results gets a line as each case ends, and stdout only on request", async () => {
  const { script, release } = holding(/p2/);
  await using p = await project({ "c.txt": numbered(2) }, { script });
  const started = p.start(BATCH);
  await until(async () => (await p.dir.read("out.jsonl").catch(() => "")).endsWith("\n"));
  assert.deepEqual((await p.results()).map(({ id }) => id), ["1"]);
  release();
  assert.equal((await started.result).stdout, "");
  assert.equal((await p.ork(`${BATCH} --query answer -j 1`)).stdout, "echo p1\necho p2\n");
  assert.equal(p.turns.length, 2);
});

Deno.test("-j is how many run at once", async () => {
  let [now, most] = [0, 0];
  const { promise, resolve } = Promise.withResolvers<void>();
  await using p = await project({ "c.txt": numbered(12) }, {
    async script(turn) {
      most = Math.max(most, ++now);
      if (now === 5) setTimeout(resolve, 50);
      await turn.until(promise);
      now--;
    },
  });
  assert.deepEqual([(await p.ork(`${BATCH} -j 5`)).code, most], [0, 5]);
});

Deno.test("one bad case stops no other, and the batch exits 1", async () => {
  await using p = await project({ "c.txt": numbered(5) }, {
    script(turn) {
      if (turn.prompt === "p2") throw new Error("the model fell over");
      return turn.prompt === "p3" ? turn.crash() : echo(turn);
    },
  });
  p.inject(/^POST \/v1\/sessions$/, refusing(400));
  const { code, stderr } = await p.ork(`${BATCH} -j 1`);
  const results = await p.results();
  assert.deepEqual([code, statuses(results)], [1, ["error", "error", "error", "ok", "ok"]]);
  assert.match(results[0].error, /status 400.*refused here/);
  assert.match(stderr, /case "2": error: the model fell over[^]*5 cases: 2 ok, 3 error/);
  assert.match(stderr, /Error: 3 of 5 cases did not end ok\n {2}--retry-failed/);
});

Deno.test("a refused credential ends the batch with exit 3", async () => {
  await using p = await project({ "c.txt": numbered(9) });
  p.inject(/^POST \/v1\/sessions$/, refusing(401), { times: Infinity });
  assert.equal((await p.ork(`${BATCH} -j 1`)).code, 3);
  assert.equal(p.requests.filter((route) => route.startsWith("POST")).length, 1);
});

Deno.test("the version is pinned once, and each file goes up once", async () => {
  await using p = await project({
    "guide.md": "shared",
    "sets/a.txt": "A",
    "sets/c.yaml": "- {prompt: x, files: a.txt}\n- {prompt: y, files: [a.txt]}\n- z\n",
  }, {
    async script(turn) {
      await p.revise();
      await turn.say(turn.mounts.map(({ bytes }) => new TextDecoder().decode(bytes)).sort().join());
    },
  });
  const { ndjson } = await p.ork("batch helper --cases sets/c.yaml --file guide.md -j 1");
  assert.deepEqual(ndjson().map(({ answer }) => answer), ["A,shared", "A,shared", "shared"]);
  assert.deepEqual(p.sessions().map(({ agent_version }) => agent_version), [1, 1, 1]);
  assert.equal(p.requests.filter((route) => route === "POST /v1/files").length, 2);
});

Deno.test("a shared file that the engine refuses is not sent again for each case", async () => {
  await using p = await project({ "c.txt": numbered(5), "big": "x" });
  p.inject(/^POST \/v1\/files/, refusing(413), { times: Infinity });
  assert.equal((await p.ork(`${BATCH} --file big`)).code, 1);
  assert.deepEqual(p.requests.filter((route) => route.startsWith("POST")), ["POST /v1/files"]);
});

Deno.test("approvals, denials and handlers hold for every case", async () => {
  await using p = await project({ "c.txt": numbered(2), "t.yaml": TOOLS }, {
    async script(turn) {
      const ran = [await turn.tool("read", {}, ""), await turn.tool("bash", {}, "")];
      await turn.say(
        `${ran} ${(await turn.customTool("look", { q: turn.prompt })).content[0].text}`,
      );
    },
  });
  const { ndjson } = await p.ork(
    "batch careful --cases c.txt --approve '*' --deny bash --tools t.yaml -j 1",
  );
  assert.deepEqual(ndjson().map(({ answer, tools }) => [answer.trim(), tools]), [
    ['true,false {"q":"p1"}', ["read", "bash", "look"]],
    ['true,false {"q":"p2"}', ["read", "bash", "look"]],
  ]);
});
const TOOLS = "- {name: look, description: Looks, schema: {properties: {q: {}}}, command: cat}";

Deno.test("a run that waits exits 5, and --approve later finishes that very run", async () => {
  await using p = await project({ "c.txt": numbered(1) }, {
    script: async (turn) => turn.say(`ran: ${await turn.tool("bash", {}, "")}`),
  });
  const line = BATCH.replace("helper", "careful");
  const waiting = await p.ork(line);
  assert.equal(waiting.code, 5);
  assert.match(waiting.stderr, /waiting: it needs an answer to its call of bash[^]*--approve/);
  assert.equal((await p.ork(`${line} --approve bash --retry-failed`)).code, 0);
  assert.deepEqual([p.turns, (await p.results()).map(({ answer }) => answer)], [["p1"], [
    "ran: true",
  ]]);
});

Deno.test("limits and schemas hold for every case", async () => {
  await using p = await project({ "c.txt": "7\nseven\n", "s.json": '{"type":"number"}' }, {
    async script(turn) {
      await turn.tool("bash", {}, "");
      turn.spend({ input_tokens: 1000 });
      await turn.tool("bash", {}, "");
      await turn.say(turn.blocks[0]);
    },
  });
  const limited = await p.ork("batch helper --cases c.txt --max-tokens 500");
  assert.deepEqual([limited.code, statuses(limited.ndjson())], [1, ["error", "error"]]);
  const shaped = await p.ork("batch helper --cases c.txt --output-schema s.json -j 1");
  assert.equal(shaped.code, 7);
  assert.deepEqual(
    shaped.ndjson().map(({ status, value, usage }) => [status, value, usage.inputTokens]),
    [["ok", 7, 1000], ["unmet", undefined, 3000]],
  );
});

Deno.test("--output-dir has a folder for each case, whatever its id", async () => {
  const ids = ["a", "A", "../up", ".git", "x/y"];
  await using p = await project({
    "c.json": JSON.stringify(ids.map((id) => ({ id, prompt: id }))),
  }, {
    outputLagMs: 300,
    async script(turn) {
      await turn.tool("write", {}, "");
      turn.writeFile("sub/answer.txt", turn.prompt);
    },
  });
  const clock = { ...systemClock, sleep: (ms, signal) => systemClock.sleep(ms / 5, signal) };
  const { code, ndjson } = await p.ork("batch helper --cases c.json --output-dir out -j 5", {
    clock,
  });
  assert.equal(code, 0);
  assert.deepEqual(p.dir.list(), ["c.json", "out"]);
  assert.equal(new Set(p.dir.list("out").map((name) => name.toLowerCase())).size, 5);
  for (const { id, outputDir, files } of ndjson()) {
    assert.match(outputDir, /^out.[^./][^/]*$/);
    assert.deepEqual([await p.dir.read(`${outputDir}/sub/answer.txt`), files], [id, [
      "sub/answer.txt",
    ]]);
  }
});

Deno.test("it slows down on 429, and loses no case", async () => {
  await using p = await project({ "c.txt": numbered(60) }, {
    hurried: true,
    requestsPerSecond: 20,
  });
  const { code, stderr } = await p.ork(`${BATCH} -j 30`);
  assert.equal(code, 0, stderr);
  assert.deepEqual([p.turns.length, p.sessions().length], [60, 60]);
  const creates = p.requests.filter((route) => route === "POST /v1/sessions").length;
  assert.ok(creates > 60 && creates < 180, `${creates} attempts`);
});

Deno.test("--case-timeout counts from when a run starts working", async () => {
  const { script } = holding(/p2/);
  await using p = await project({ "c.txt": numbered(2) }, {
    queue: () => systemClock.sleep(900),
    script(turn) {
      turn.spend({ input_tokens: 1000 });
      return script(turn);
    },
  });
  assert.equal((await p.ork(`${BATCH} --case-timeout 600ms`)).code, 1);
  const [queued, slow] = await p.results();
  assert.deepEqual([queued.status, queued.durationMs < 600], ["ok", true]);
  assert.deepEqual([slow.status, slow.error, slow.costUsd], [
    "timeout",
    "it was still working after 0.6s",
    0.003,
  ]);
  const { entries } = p.workspace.logs.get(slow.runId);
  assert.ok(entries.some(({ event }) => event.type === "user.interrupt"));
});

Deno.test("--max-total-cost stops starting cases, and counts those that are stored", async () => {
  await using p = await project({ "c.txt": numbered(5) }, { usage: { input_tokens: 1e6 } });
  for (const _ of [1, 2]) {
    const { code, stderr } = await p.ork(`${BATCH} -j 1 --max-total-cost 5`);
    assert.deepEqual([code, p.turns.length], [1, 2]);
    assert.match(stderr, /\$6\.00\nError: 3 runs not started: --max-total-cost is reached/);
  }
  assert.deepEqual([(await p.ork(`${BATCH} --max-total-cost 50`)).code, p.turns.length], [0, 5]);
});

Deno.test("--max-total-cost fails closed when a cost cannot be told", async () => {
  await using p = await project({ "c.txt": numbered(5) }, { usage: {} });
  const unreported = await p.ork("batch helper --cases c.txt -j 1 --max-total-cost 5");
  assert.deepEqual([unreported.code, p.turns.length], [1, 1]);
  assert.match(unreported.stderr, /cost unknown\nError: 4 runs not started: a run's cost is not/);
  p.inject(/modelprices/, refusing(404));
  const unpriced = await p.ork("batch helper --cases c.txt --max-total-cost 5");
  assert.deepEqual([unpriced.code, p.turns.length], [2, 1]);
  assert.match(unpriced.stderr, /no price for "claude-sonnet-4-6"/);
});

Deno.test("--dry-run shows the first prompts and the count, and does nothing", async () => {
  await using p = await project({ "c.txt": numbered(40) });
  const { code, stdout } = await p.ork(`${BATCH} --prompt 'Say {{prompt}}' --dry-run`);
  assert.equal(
    stdout,
    "Case 1:\n  Say p1\nCase 2:\n  Say p2\nCase 3:\n  Say p3\n40 cases, 40 runs. Nothing was started.\n",
  );
  assert.deepEqual([code, p.requests, p.dir.list()], [0, [], ["c.txt"]]);
});

Deno.test("a terminal shows live progress, and clears it", async () => {
  const { script, release } = holding(/p[34]/, (turn) => turn.prompt === "p2" ? turn.crash() : 0);
  await using p = await project({ "c.txt": numbered(4) }, { script });
  const started = p.start(BATCH, { terminal: true });
  await started.waitFor(
    /█{10}░{10} {2}2\/4 done, 1 failed, 2 running, \$0\.0009\+, about \d+s left/,
  );
  release();
  const { stderr } = await started.result;
  assert.match(stderr.split("\r\x1b[2K").at(-1)!, /^4 cases: 3 ok, 1 error/);
});

Deno.test("a log gets a line now and then, and hears why runs wait", async () => {
  const { promise: queue, resolve } = Promise.withResolvers<void>();
  await using p = await project({ "c.txt": numbered(3) }, { hurried: true, queue });
  const after = (ms, callback) => p.clock.after(ms === 30_000 ? 20_000 : ms, callback);
  const started = p.start(BATCH, { clock: { ...p.clock, after } });
  await started.waitFor(/^0\/3 done, 0 failed, 3 running, \$0\.00$/m);
  await started.waitFor(/still waiting\. The run is queued/m);
  resolve();
  const { code, stderr } = await started.result;
  assert.deepEqual([code, stderr.includes("\x1b")], [0, false]);
});

Deno.test("a reader that leaves does not make a batch or an eval exit 0", async () => {
  await using p = await project({
    "c.yaml": "- {prompt: a, expect: no}\n- {prompt: b, expect: b}",
  });
  for (const [command, expected] of [["batch", 1], ["eval", 7]]) {
    const { context } = testContext({ server: p, cwd: p.dir.path });
    context.stdout.write = () => Promise.reject(new ClosedPipeError());
    const code = await runProgram(root, [command, "helper", "--cases", "c.yaml"], context);
    assert.equal(code, expected);
  }
});

Deno.test("wrong flags are refused before any run", async () => {
  await using p = await project({ "c.txt": numbered(1), "d/x": "" });
  const pairs = Array.from({ length: 12 }, (_, n) => `--metadata k${n}=v`).join(" ");
  for (
    const [flags, message] of [
      ["--retry-failed", /needs --results/],
      ["-j 0", /at least 1/],
      ["--max-total-cost 0", /more than 0/],
      ["--prompt ' '", /--prompt is blank/],
      ["--prompt 'no field'", /c.txt:1: --prompt names no field/],
      ["--results -", /the name of a file/],
      ["--results d", /not a plain file/],
      ["--results c.txt", /c.txt:1: this line is not a result/],
      ["--output-dir c.txt", /it is a file/],
      ["--file -", /it is a pipe/],
      [pairs, /at most 16 pairs/],
    ] as const
  ) {
    const { code, stderr } = await p.ork(`batch helper --cases c.txt ${flags}`);
    assert.deepEqual([code, message.test(stderr)], [2, true], `${flags}: ${stderr}`);
  }
  assert.deepEqual([p.sessions(), await p.dir.read("c.txt")], [[], "p1\n"]);
});
