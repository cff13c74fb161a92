import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { hurriedWorkspace, workspace } from "./support.ts";

const input_schema = {
  type: "object",
  properties: { id: { type: "integer", maximum: 999 }, text: { type: "string" } },
  additionalProperties: false,
};

/** The agent `triage` calls `lookup` with all of `inputs` at once. */
async function triage(inputs: object[], behaviour = {}, open = workspace) {
  const results = [];
  const engine = await open({
    ...behaviour,
    async script(turn) {
      assert.ok(turn.has("lookup"));
      const answers = await Promise.all(inputs.map((input) => turn.customTool("lookup", input)));
      results.push(
        ...answers.map(({ content, is_error }) => [content?.[0].text, is_error ?? false]),
      );
    },
  });
  const tools = [{ type: "custom", name: "lookup", description: "Finds a ticket", input_schema }];
  await engine.api("POST /v1/agents", { name: "triage", model: "claude-sonnet-4-6", tools });
  const dir = await tempDir({});
  const state = await tempDir({});
  const options = {
    cwd: dir.path,
    env: { PATH: Deno.env.get("PATH"), XDG_STATE_HOME: state.path },
  };
  return {
    ...engine,
    dir,
    results,
    handle: async (script: string, line = "run triage hi") => {
      await Deno.writeTextFile(dir.join("handler.sh"), script);
      return engine.ork(`${line} --tool 'lookup=sh handler.sh'`, options);
    },
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
      await state[Symbol.asyncDispose]();
    },
  };
}

Deno.test("a handler gets the input on stdin, without credentials, and its stdout is the result", async () => {
  const text = "$(touch injected); `id` é";
  await using engine = await triage([{ text }]);
  const { code } = await engine.handle(
    'cat; echo "[$ORCA_API_KEY$ORCA_REGISTRY_URL] $ORK_TOOL_NAME $#"',
  );
  assert.deepEqual([code, engine.results], [0, [[
    `${JSON.stringify({ text })}\n[] lookup 0`,
    false,
  ]]]);
});

Deno.test("a failure, a flood and a hang each reach the agent as an error", async () => {
  const cases = [
    ["echo partial; echo no such ticket >&2; exit 3", "", /^no such ticket$/],
    ["exit 3", "", /exit status 3/],
    ["yes", "", /output passed the limit of 16 MiB/],
    ["sleep 60", " --tool-timeout 50ms", /limit of 0.05s/],
  ] as const;
  for (const [script, flags, message] of cases) {
    await using engine = await triage([{}]);
    assert.equal((await engine.handle(script, `run triage hi${flags}`)).code, 0);
    assert.match(engine.results[0][0], message);
    assert.equal(engine.results[0][1], true);
  }
});

Deno.test("input that breaks the schema, and a denied tool, never reach the handler", async () => {
  await using engine = await triage([{ id: 1000 }, { text: 1 }]);
  await engine.handle("touch ran");
  assert.match(engine.results[0][0], /\/id: does not meet "maximum": 999/);
  assert.match(engine.results[1][0], /text: does not meet "type"/);
  await using denied = await triage([{}]);
  await denied.handle("touch ran", "run triage hi --deny *");
  assert.deepEqual([...engine.results, ...denied.results].map(([, isError]) => isError), [
    true,
    true,
    true,
  ]);
  assert.deepEqual(
    [...Deno.readDirSync(engine.dir.path), ...Deno.readDirSync(denied.dir.path)].length,
    2,
  );
});

Deno.test("calls run in parallel", async () => {
  await using engine = await triage([{ id: 1 }, { id: 2 }, { id: 3 }]);
  await engine.handle(
    'touch "$ORK_CALL_ID"; until [ "$(ls | wc -l)" -eq 4 ]; do sleep 0.02; done; cat',
  );
  assert.deepEqual(engine.results.map(([text]) => text), ['{"id":1}', '{"id":2}', '{"id":3}']);
});

Deno.test("a handler runs once, however the stream is cut and the run is replayed", async () => {
  for (const stream of ["replay", "live-only", "buffered"]) {
    let cuts = 0;
    await using engine = await triage([{ id: 1 }, { id: 2 }], {
      stream,
      streamBytes: () => 600 + 150 * cuts++,
    }, hurriedWorkspace);
    const script = "cat >> calls";
    assert.equal((await engine.handle(script)).code, 0);
    assert.equal((await engine.handle(script, `runs tail ${engine.log().session.id}`)).code, 0);
    assert.deepEqual((await engine.dir.read("calls")).split("\n").sort(), [
      "",
      '{"id":1}',
      '{"id":2}',
    ]);
  }
});

Deno.test("tail runs a handler only for the calls that nobody has answered", async () => {
  await using engine = await triage([{ id: 1 }, { id: 2 }]);
  const { code, ndjson } = await engine.ork("run triage hi --json");
  const [{ toolCallId, toolName, needs }] = ndjson().findLast(({ calls }) => calls).calls;
  assert.deepEqual([code, toolName, needs], [5, "lookup", "result"]);
  const { id } = engine.log().session;
  assert.equal((await engine.ork(`runs answer ${id} by hand`)).code, 2);
  assert.equal((await engine.ork(`runs answer ${id} by hand --call ${toolCallId}`)).code, 0);
  assert.equal((await engine.handle("tee -a calls", `runs tail ${id}`)).code, 0);
  assert.deepEqual([engine.results, await engine.dir.read("calls")], [[["by hand", false], [
    '{"id":2}',
    false,
  ]], '{"id":2}\n']);
});

Deno.test("a call that was answered while the stream was behind is not handled", async () => {
  await using engine = await triage([{ id: 1 }]);
  engine.inject(/types%5B%5D=user.custom_tool_result$/, async (pass) => {
    const { event } = engine.log().entries.find(({ event }) =>
      event.type === "agent.custom_tool_use"
    );
    const data = [{
      id: "evt_other",
      type: "user.custom_tool_result",
      custom_tool_use_id: event.id,
    }];
    await pass();
    setTimeout(() => engine.ork(`runs answer ${engine.log().session.id} other`), 200);
    return Response.json({ data });
  });
  await engine.handle("echo mine");
  assert.deepEqual(engine.results, [["other", false]]);
});

Deno.test("--tools declares tools for one run, with commands that run beside the file", async () => {
  await using engine = await triage([{ id: 7 }]);
  await using dir = await tempDir({
    "kit/tools.yaml":
      "tools:\r\n- name: lookup\r\n  description: Finds\r\n  schema: {required: [id]}\r\n  command: cat reply\r\n",
    "kit/reply": "found",
  });
  const options = { cwd: dir.path, env: { PATH: Deno.env.get("PATH") } };
  await engine.ork("run helper hi --tools kit/tools.yaml --deny bash", options);
  const { id, agent } = engine.log().session;
  await engine.ork(`run again --session ${id} --tools kit/tools.yaml`, options);
  assert.deepEqual(engine.results, [["found", false], ["found", false]]);
  assert.equal((await engine.api(`GET /v1/agents/${agent.id}`)).tools.length, 1);
});
