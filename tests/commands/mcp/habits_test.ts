// Arguments as real clients send them.
import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { connect, workspace } from "./support.ts";

Deno.test("numbers as text, filled-in blanks and a client's own fields are understood", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  for (const prompt of ["a", "b"]) await mcp.run("helper", prompt);
  for (
    const [input, count] of [
      [{ limit: "1" }, 1],
      ['{"limit": 1}', 1],
      [{ limit: 1, agent: null, status: "", before: "null" }, 1],
      [{ status: "OK", wait_for_previous: true, task_progress: "- [ ] list" }, 2],
      [{ random_string: "dummy", limit: null }, 2],
      [null, 2],
      ["", 2],
    ]
  ) assert.equal((await mcp.call("list_runs", input)).runs.length, count, JSON.stringify(input));
  const runId = await mcp.start("helper", 42, { request_id: 7, files: ["null"] });
  assert.match(
    (await mcp.call("wait_for_run", { runId, timeoutSeconds: "30" })).answer,
    /said: 42$/,
  );
});

Deno.test("what has no plain meaning is still refused", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  for (const input of [{ limit: "five" }, { limit: "0" }, { limit: true }, { limt: 5 }, "{"]) {
    assert.match(await mcp.failure("list_runs", input).catch(String), /limit|limt|arguments/);
  }
  assert.match(await mcp.failure("start_run", { agent: "helper", prompt: null }), /prompt/);
  assert.match(
    await mcp.failure("start_run", { agent: "helper", prompt: "hi", file: "a" }),
    /file/,
  );
  assert.equal(engine.workspace.logs.size, 0);
});

Deno.test("a list may come as JSON text, or as its one item", async () => {
  await using engine = await workspace({ script: (turn) => turn.say(`${turn.mounts.length}`) });
  await using dir = await tempDir({ "a.txt": "A", "[b].txt": "B" });
  await using mcp = await connect(engine, "--root .", { cwd: dir.path });
  for (const [files, count] of [['["a.txt", "[b].txt"]', "2"], ["[b].txt", "1"], ["", "0"]]) {
    assert.equal((await mcp.run("helper", "hi", { files })).answer, count);
  }
});

Deno.test("a tool's result is kept as it is, and becomes text if the client parsed it", async () => {
  await using engine = await workspace({
    async script(turn) {
      const { content = [], is_error = false } = await turn.customTool("lookup", {});
      await turn.say(`${content[0]?.text} ${is_error}`);
    },
  });
  await using mcp = await connect(engine);
  for (
    const [fields, answer] of [
      [{ result: "null", decision: "" }, "null false"],
      [{ result: { found: 1 }, is_error: "True" }, '{"found":1} true'],
    ]
  ) {
    const { run_id, pending_calls: [{ call_id }] } = await mcp.run("helper");
    await mcp.call("answer_call", { run_id, call_id, ...fields });
    assert.equal((await mcp.wait(run_id)).answer, answer);
  }
});

Deno.test("a retry that spells out an empty list, or ends in a new line, is still a retry", async () => {
  await using engine = await workspace();
  await using mcp = await connect(engine);
  const first = await mcp.start("helper", "hi");
  assert.equal(await mcp.start("helper", "hi\n", { files: [], title: null }), first);
});
