import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { connectedTerminal } from "./support.ts";

/** Longer than any question waits before it acts on a key. */
const LONG_ENOUGH_MS = 2500;

/** A run that works until it is released, and then wants two approvals. */
async function runThatWillAsk() {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  const terminal = await connectedTerminal({
    async script(turn) {
      await turn.say("thinking");
      await turn.until(promise);
      await turn.tool("bash", { command: "rm -r one" }, "removed");
      await turn.tool("bash", { command: "rm -r two" }, "removed");
    },
  });
  await terminal.launch("ork run careful hi");
  await terminal.waitFor(/thinking/);
  const decisions = () =>
    terminal.engine.log().entries.flatMap(({ event }) =>
      event.type === "user.tool_confirmation" ? event.result : []
    );
  return { ...terminal, release, decisions };
}

Deno.test("words typed while the agent works do not approve its next call", async () => {
  await using terminal = await runThatWillAsk();
  await terminal.enter("actually stop");
  await terminal.enter("y");
  terminal.release();
  await terminal.waitFor(/Allow bash\?/);
  await systemClock.sleep(LONG_ENOUGH_MS);
  assert.deepEqual(terminal.decisions(), []);
  await terminal.enter("n");
  await terminal.waitFor(/rm -r two/);
  assert.deepEqual(terminal.decisions(), ["deny"]);
});

Deno.test("a sentence or a paste that meets the question does not approve", async () => {
  await using terminal = await runThatWillAsk();
  await terminal.type("wait, ");
  terminal.release();
  for (const letter of "you really may not") await terminal.type(letter);
  await terminal.press("Enter");
  await terminal.waitFor(/Allow bash\?/);
  await terminal.type("\x1b[200~y\r\x1b[201~");
  await terminal.waitFor(/not an answer/);
  await terminal.enter("y");
  await systemClock.sleep(LONG_ENOUGH_MS);
  assert.deepEqual(terminal.decisions(), []);
});

Deno.test("a y needs its Enter, and spare Enters do not answer the next question", async () => {
  await using terminal = await runThatWillAsk();
  terminal.release();
  await terminal.waitFor(/Allow bash\?/);
  await terminal.press("y");
  await systemClock.sleep(LONG_ENOUGH_MS);
  assert.deepEqual(terminal.decisions(), []);
  await terminal.press("Enter");
  await terminal.waitFor(/rm -r two[^]*Allow bash\?/);
  await terminal.press("Enter", "Enter");
  await systemClock.sleep(LONG_ENOUGH_MS);
  assert.deepEqual(terminal.decisions(), ["allow"]);
  await terminal.enter("y");
  await terminal.waitFor(/finished: ok[^]*exit 0 restored/);
});

Deno.test("closing the terminal at a chat's question leaves the run waiting", async () => {
  await using terminal = await connectedTerminal();
  await terminal.launch("sh -c 'trap : HUP; ork chat careful; echo $? > code'");
  await terminal.waitFor(/^›/m);
  await terminal.enter("hi");
  await terminal.waitFor(/Allow bash\?/);
  await terminal.hangUp();
  let code = "";
  for (let tries = 0; !code && tries < 600; tries++) {
    await systemClock.sleep(50);
    code = await terminal.dir.read("code").catch(() => "");
  }
  assert.equal(code, "129\n");
  assert.equal(terminal.engine.log().entries.at(-1)!.event.stop_reason.type, "requires_action");
});
