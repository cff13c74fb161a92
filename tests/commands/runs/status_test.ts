import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { heldScript, IDLE, logOf, RUNNING, said, transcript, workspace } from "./support.ts";

const SAMPLES = {
  "ok-with-tools": ["ok", [1840, 312, 6630, 2210]],
  "two-turns": ["ok", [450, 41, 1980, 1980]],
  "needs-approval": ["ok", [655, 96, 2140, 2140]],
  "cancelled": ["cancelled", [902, 88, 2140, 2140]],
  "error": ["error", null],
} as const;

for (const [name, [status, usage]] of Object.entries(SAMPLES)) {
  Deno.test(`all four commands find the transcript ${name} to be ${status}`, async () => {
    await using engine = await workspace();
    const id = engine.recorded(transcript(name));
    const run = (await engine.ork(`runs get ${id} --json`)).json();
    assert.deepEqual([run.status, run.usage && Object.values(run.usage)], [status, usage]);
    assert.equal((await engine.ork("runs list --json")).json()[0].status, status);
    const tail = await engine.ork(`runs tail ${id} --json`);
    assert.deepEqual([tail.code, tail.ndjson()], [status === "ok" ? 0 : 1, run.events]);
    assert.ok(tail.stderr.startsWith(`run ${id} finished: ${status}\n`));
    assert.deepEqual((await engine.ork(`runs cancel ${id} --json`)).json(), {
      id,
      cancelled: false,
      status,
    });
  });
}

Deno.test("a run that waits for approval is running, however long ago it asked", async () => {
  await using engine = await workspace();
  const id = engine.recorded(
    transcript("needs-approval").filter(({ position }) => position <= 3392),
  );
  const { stdout, stderr } = await engine.ork(`runs get ${id}`);
  assert.match(stdout, /^Status: {3}running$/m);
  assert.match(stderr, /needs approval:\n {2}ork agent sessions events send tool-confirmation/);
  assert.match((await engine.ork("runs list", { terminal: true })).stdout, /waiting/);
});

Deno.test("get and list have their plain formats", async () => {
  await using engine = await workspace();
  const at = (time: string) => ({ processed_at: `2026-07-05T${time}Z` });
  const id = engine.recorded(logOf(
    { ...said("user.message", "Count"), ...at("09:57:10") },
    RUNNING,
    { type: "agent.tool_use", name: "bash", input: { command: "ls |\n wc" } },
    { ...said("agent.tool_result", "x".repeat(200)), tool_use_id: "evt_2", is_error: true },
    said("agent.message", "Four\x1b[2Jteen."),
    { ...IDLE, ...at("09:58:22") },
  ));
  Object.assign(engine.log().session, { title: "a\tb\nc" }).usage.input_tokens = 1200;
  assert.equal(
    (await engine.ork(`runs get ${id}`)).stdout,
    `Run:      ${id}
Agent:    helper
Title:    a b c
Status:   ok
Started:  2026-07-05 09:57
Duration: 1m12s

user: Count
tool bash {"command":"ls |\\n wc"}
  -> error ${"x".repeat(117)}...
Fourteen.
turn finished: ok

Tokens:   in 1200
`,
  );
  assert.equal(
    (await engine.ork("runs list")).stdout,
    `${id}\thelper\tok\t2026-07-05 09:57\t1m12s\n`,
  );
});

Deno.test("list filters, limits, and reads a few events per row at most", async () => {
  await using engine = await workspace();
  const failed = engine.recorded(transcript("error"));
  const chatter = Array.from({ length: 50 }, () => said("agent.message", "more"));
  for (let n = 0; n < 11; n++) {
    engine.recorded(logOf(said("user.message", "hi"), RUNNING, ...chatter, IDLE));
  }
  engine.recorded([]);
  const ids = async (flags: string) =>
    (await engine.ork(`runs list --json ${flags}`)).json().map(({ id }) => id);
  const { stdout, stderr } = await engine.ork("runs list");
  assert.deepEqual([stdout.trimEnd().split("\n").length, /--all/.test(stderr)], [10, true]);
  const reads = engine.requests.filter((route) => route.includes("/events"));
  assert.equal(reads.length, 10);
  assert.ok(reads.every((route) => route.includes("limit=50&order=desc&types%5B%5D=")));
  assert.equal((await ids("--all")).length, 12);
  assert.equal((await ids("--limit 3 --agent helper")).length, 3);
  assert.deepEqual(await ids("--status error"), [failed]);
  assert.deepEqual(await ids("--agent careful"), []);
  for (const flags of ["--limit 0", "--limit 5x", "--all --limit 2", "--status done"]) {
    assert.equal((await engine.ork(`runs list ${flags}`)).code, 2);
  }
});

Deno.test("a run deleted while it is listed is left out", async () => {
  await using engine = await workspace();
  engine.recorded(transcript("error"));
  engine.inject(/events/, () => apiError(404, "gone"));
  const { code, stdout, stderr } = await engine.ork("runs list");
  assert.deepEqual([code, stdout], [0, ""]);
  assert.match(stderr, /ork run/);
});

Deno.test("cancel does not claim that a busy turn has stopped", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  const id = await engine.detached("helper hi");
  const tail = engine.start(`runs tail ${id}`);
  await tail.waitFor(/started/);
  const { code, stdout, stderr } = await engine.ork(`runs cancel ${id}`);
  assert.deepEqual([code, stdout], [0, `Cancel requested for run ${id}.\n`]);
  assert.match(stderr, /may finish the current turn/);
  release();
  const followed = await tail.result;
  assert.deepEqual([followed.code, /finished: cancelled/.test(followed.stderr)], [1, true]);
});

Deno.test("cancel ends a paused run at once", async () => {
  await using engine = await workspace();
  const id = await engine.detached("careful hi");
  const tail = engine.start(`runs tail ${id}`);
  await tail.waitFor(/needs approval/);
  assert.equal((await engine.ork(`runs cancel ${id}`)).stdout, `Cancelled run ${id}.\n`);
  assert.match((await tail.result).stderr, /finished: cancelled/);
});

Deno.test("with no id a terminal picks among the ten latest, and a pipe gets exit 2", async () => {
  await using engine = await workspace();
  const none = await engine.ork("runs tail", { terminal: true });
  assert.deepEqual([none.code, /no run to pick/.test(none.stderr)], [2, true]);
  const ids = Array.from({ length: 11 }, () => engine.recorded(transcript("two-turns"))).reverse();
  for (const verb of ["get", "tail"]) {
    assert.equal((await engine.ork(`runs ${verb}`)).code, 2);
    assert.equal((await engine.ork(`runs ${verb} --json`, { terminal: true })).code, 2);
    let offered;
    const pick = ({ choices }) => Promise.resolve((offered = choices.map(({ value }) => value))[3]);
    const { stdout } = await engine.ork(`runs ${verb}`, { terminal: true, prompts: { pick } });
    assert.deepEqual([offered, stdout.includes(ids[3])], [ids.slice(0, 10), true]);
  }
});

Deno.test("cancel offers only the runs that are under way", async () => {
  await using engine = await workspace();
  await engine.ork("run helper done");
  assert.equal((await engine.ork("runs cancel")).code, 2);
  assert.match((await engine.ork("runs cancel", { terminal: true })).stderr, /none .* is running/);
  const paused = await engine.detached("careful hi");
  await engine.ork("run helper done");
  const pick = ({ choices: [only, ...others] }) => Promise.resolve(others.length ? "" : only.value);
  const { stdout } = await engine.ork("runs cancel", { terminal: true, prompts: { pick } });
  assert.equal(stdout, `Cancelled run ${paused}.\n`);
});
