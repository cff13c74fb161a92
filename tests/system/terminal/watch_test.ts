import assert from "node:assert/strict";
import { connectedTerminal } from "./support.ts";

Deno.test("the live list follows a resize, and leaves the terminal as it was however it ends", async () => {
  await using terminal = await connectedTerminal({}, { columns: 80 });
  await terminal.engine.detached("careful hi");
  for (const [key, code] of [["q", 0], ["C-c", 130]] as const) {
    await terminal.resize(80);
    await terminal.launch("ork runs watch");
    await terminal.waitFor(/^Runs {69}● live *\n *\nWaiting 1/m);
    await terminal.resize(50);
    await terminal.waitFor(/^Runs {39}● live *\n *\nWaiting 1/m);
    await terminal.press(key);
    assert.doesNotMatch(await terminal.waitFor(new RegExp(`exit ${code} restored`)), /Waiting/);
    assert.ok(await terminal.cursorIsShown());
  }
  await terminal.launch("ork runs watch --on 'waiting=sleep 1; kill $PPID'");
  assert.doesNotMatch(await terminal.waitFor(/exit 143 restored/), /Waiting 1/);
  assert.ok(await terminal.cursorIsShown());
});
