import assert from "node:assert/strict";
import { connect, until } from "../mcp/support.ts";
import { heldScript, IDLE, logOf, RUNNING, said, typesIn, workspace } from "./support.ts";

Deno.test("a run that was asked to stop says so, and is cancelled only once it has stopped", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  await using mcp = await connect(engine);
  const id = await engine.detached("helper hi");
  await until(() => typesIn(engine.log()).includes("agent.message"));
  await engine.ork(`runs cancel ${id}`);
  const views = async () =>
    [
      (await engine.ork(`runs get ${id} --json`)).json(),
      (await engine.ork("runs list --json")).json()[0],
      await mcp.call("get_run", { run_id: id }),
      (await mcp.call("list_runs")).runs[0],
    ].map(({ status, stopping }) => [status, stopping]);
  assert.deepEqual(await views(), Array(4).fill(["running", true]));
  assert.match(
    (await engine.ork(`runs get ${id}`, { terminal: true })).stdout,
    /Status: +stopping/,
  );
  assert.match((await engine.ork("runs list", { terminal: true })).stdout, /helper +stopping/);
  assert.match((await engine.ork(`runs get ${id}`)).stderr, /asked to stop, and is still working/);
  release();
  await engine.ork(`runs tail ${id}`);
  assert.deepEqual(await views(), Array(4).fill(["cancelled", undefined]));
});

Deno.test("an interrupt just after an approval waits behind the approved call", async () => {
  await using engine = await workspace();
  const approved = [
    said("user.message", "go"),
    RUNNING,
    { type: "agent.tool_use", name: "bash", input: {} },
    { ...IDLE, stop_reason: { type: "requires_action", event_ids: ["evt_2"] } },
    { type: "user.tool_confirmation", tool_use_id: "evt_2", result: "allow" },
    { type: "user.interrupt" },
  ];
  for (const [rest, status] of [[[], "running"], [[RUNNING, IDLE], "cancelled"]]) {
    const id = engine.recorded(logOf(...approved, ...rest));
    assert.equal((await engine.ork(`runs get ${id} --json`)).json().status, status);
  }
});
