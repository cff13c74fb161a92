import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { until } from "./own_tools.ts";
import { onScreen } from "./screen.ts";
import { typesIn } from "./support.ts";
import { watched } from "./watch_support.ts";

function watchOnScreen(engine, flags = "", options = {}) {
  const { clock, env, dir } = engine;
  const terminal = onScreen(engine, `runs watch ${flags}`, {
    clock,
    env,
    cwd: dir.path,
    ...options,
  });
  return Object.assign(terminal, {
    async [Symbol.asyncDispose]() {
      terminal.context.interrupts.terminate();
      await terminal.exited;
      terminal.device.dispose();
    },
  });
}

async function openQuestion(terminal) {
  await terminal.waitFor(/a answer/);
  await terminal.press("a");
  await terminal.waitFor(/No, and give/);
}

Deno.test("the list has waiting, working and failed runs, and fits however many there are", async () => {
  await using engine = await watched();
  await engine.detached("helper hi");
  await engine.detached("helper fail");
  await engine.detached("helper hold");
  engine.log().append({
    type: "agent.tool_use",
    name: "mcp__orca__bash",
    input: { command: "npm test \x1b[2J‮" + "東".repeat(200) },
  });
  for (let n = 0; n < 30; n++) await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  const order =
    /live\n\nWaiting 1-10 of 30\n› careful +\$ make clean +\d+[sm] +-\n[^]*Working 1\n +helper +\$ npm test 東+… +\d+[sm][^]*Failed in the last day 1\n +helper +the model is overloaded +\d+[sm] +\$0\.0009/;
  assert.equal((await terminal.waitFor(order)).split("\n").length, 24);
  await terminal.resize(40);
  const narrow = await terminal.waitFor(/^Runs {20,30}● live\n[^]*Working 1\n[^]*q quit$/);
  assert.equal(narrow.split("\n").length, 24);
  await terminal.press("q");
  assert.deepEqual([await terminal.exited, await terminal.screen(), terminal.captured()], [
    0,
    "",
    false,
  ]);
});

Deno.test("keys open a transcript, and answer one call only after the usual question", async () => {
  await using engine = await watched();
  await engine.detached("careful bash");
  const other = engine.log();
  await engine.later(60_000);
  await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  await terminal.waitFor(/live\n\nWaiting 2/);
  await terminal.press("Enter");
  await terminal.waitFor(/● waiting\n[^]*› bash[^]*\$ make clean[^]*q back/);
  await terminal.paste("ay\r");
  await terminal.press("q", "a");
  await terminal.waitFor(/\$ make clean\n\? Allow bash\?/);
  assert.doesNotMatch(await terminal.screen(), /rest of this run/);
  await terminal.press("Escape");
  await terminal.waitFor(/Waiting 2/);
  assert.deepEqual(engine.log().toolsRun, []);
  await terminal.press("a");
  await terminal.waitFor(/Allow bash\?\n[^]*No, and give/);
  await terminal.press("y", "Enter");
  await terminal.waitFor(/Waiting 1\n/);
  assert.deepEqual([engine.log().toolsRun, other.toolsRun], [["bash"], []]);
});

Deno.test("a tool that was denied while the question was open cannot be approved", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  await openQuestion(terminal);
  await engine.api(`POST /v1/sessions/${id}`, { metadata: { ork_deny: "bash" } });
  await terminal.press("y", "Enter");
  await terminal.waitFor(/Waiting 1[^]*"bash" is denied/);
  assert.deepEqual(engine.log().toolsRun, []);
});

Deno.test("the selection stays on its run as rows move, and cancel asks first", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  await terminal.waitFor(/live\n\nWaiting 1/);
  await engine.later(60_000);
  const newer = await engine.detached("careful bash");
  await terminal.waitFor(/Waiting 2\n {2}careful.*\n› careful/);
  await terminal.press("c");
  await terminal.waitFor(new RegExp(`${id}.*\\n\\? Cancel this run\\?\\n[^]*No`));
  await terminal.press("y", "Enter");
  await terminal.waitFor(/Waiting 1\n/);
  assert.equal((await engine.ork("runs list --status waiting -o id")).stdout, `${newer}\n`);
  await engine.api(`DELETE /v1/sessions/${newer}`);
  await terminal.waitFor(/No run is waiting or working/);
});

Deno.test("an outage and a hook's failure show in the frame, and Ctrl-C restores the screen", async () => {
  await using engine = await watched();
  await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine, "--on 'waiting=exit 3'");
  await until(async () => (await terminal.pass(100), /hook failed/.test(await terminal.screen())));
  let isDown = true;
  engine.inject(/./, (pass) => isDown ? apiError(502, "no upstream") : pass(), { times: Infinity });
  await terminal.waitFor(/offline, retrying\n\nWaiting 1[^]*\nstatus 502.*no upstream.*$/);
  isDown = false;
  await terminal.waitFor(/● live/);
  await terminal.press("C-c");
  assert.equal(await terminal.exited, 130);
  assert.match(await terminal.screen(), /^warning: the --on waiting hook failed.*\n?.*3$/);
});

Deno.test("a terminal that cannot be redrawn gets a line for each change", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine, "", { env: { TERM: "dumb" } });
  await terminal.waitFor(new RegExp(`^[\\d:]{8} {2}${id} {2}careful {2}waiting {2}bash \\{`));
});

Deno.test("the list does not call all well while a run cannot be read", async () => {
  await using engine = await watched();
  await engine.detached("careful bash");
  let isBroken = true;
  engine.inject(/events/, (pass) => isBroken ? apiError(500, "bad") : pass(), { times: Infinity });
  await using terminal = watchOnScreen(engine);
  await engine.passed();
  assert.doesNotMatch(await terminal.waitFor(/● cannot read 1 run\n/), /No run is waiting/);
  isBroken = false;
  await terminal.waitFor(/● live\n\nWaiting 1/);
});

Deno.test("more failures than the list keeps are not counted as exactly that many", async () => {
  await using engine = await watched({ script: (turn) => turn.crash() });
  await engine.fill(101);
  await using terminal = watchOnScreen(engine);
  await terminal.waitFor(/live\n\nFailed in the last day 1-\d+ of 100\+\n/);
});

Deno.test("a transcript says so when its run has been deleted", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  await terminal.waitFor(/a answer/);
  await terminal.press("Enter");
  await terminal.waitFor(/● waiting\n/);
  await engine.api(`DELETE /v1/sessions/${id}`);
  await terminal.waitFor(/● cannot be read\n[^]*make clean[^]*status\s+404/);
});

Deno.test("a call that somebody answered while the question was open gets no second answer", async () => {
  await using engine = await watched();
  const id = await engine.detached("careful bash");
  await using terminal = watchOnScreen(engine);
  await openQuestion(terminal);
  await engine.ork(`runs deny ${id}`);
  await terminal.press("y", "Enter");
  await terminal.waitFor(/no longer waits/);
  assert.equal(typesIn(engine.log()).filter((type) => type === "user.tool_confirmation").length, 1);
});
