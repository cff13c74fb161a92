import assert from "node:assert/strict";
import { reply } from "../../support/fake_mcp_server.js";
import { FAKE_SERVER, isAlive, ownTools, until } from "./own_tools.ts";

const CONFIG = "--mcp-config .mcp.json";
const RUN = `run helper hi ${CONFIG}`;
const config = (mcpServers: object) => ({ ".mcp.json": JSON.stringify({ mcpServers }) });
const declared = async (engine) =>
  (await engine.api(`GET /v1/sessions/${engine.id()}`)).agent.tools.filter(({ name }) => name);

Deno.test("a server's tools become the run's, and each kind of result reaches the model", async () => {
  await using engine = await ownTools([
    ["fake__echo", { text: "é\n" }],
    ["fake__ship", { to: { zip: "x" } }],
    ["fake__refuse"],
    ["fake__picture"],
    ["fake__die"],
    ["fake__files_write"],
    ["fake__long"],
  ]);
  const { code, stderr } = await engine.ork(`${RUN} --approve 'fake__*'`);
  assert.equal(code, 0);
  assert.deepEqual(engine.results.slice(0, -1), [
    "é\n",
    'error: The input does not match the tool\'s schema:\n/to/zip: does not meet "pattern": "^\\\\d+$"',
    "error: no such file",
    "[Not shown, as it is not text: image/png]",
    'error: The tool failed: the MCP server "fake" stopped: it ended with exit status 3. The call may or may not have had its effect.',
    "written",
  ]);
  assert.match(engine.results.at(-1)!, /^é{24576}\n\[Cut: /);
  assert.match(stderr, /the tool "broken" of "fake" is left out/);
  const ship = (await declared(engine)).find(({ name }) => name === "fake__ship");
  assert.equal(ship.input_schema.properties.to.properties.zip.type, "string");
  assert.deepEqual((await engine.lines("pids")).map(isAlive), [false, false]);
});

Deno.test("the cases of a batch or an eval share one server, and its calls need approval", async () => {
  const cases = ["a", "b"].map((id) => ({ id, prompt: id, expect: { tool_called: "fake__echo" } }));
  await using engine = await ownTools([["fake__echo"]], { "cases.json": JSON.stringify(cases) });
  const line = `helper --cases cases.json ${CONFIG}`;
  assert.deepEqual([(await engine.ork(`batch ${line}`)).code, await engine.lines("calls")], [
    5,
    [],
  ]);
  for (const verb of ["batch", "eval"]) {
    assert.equal((await engine.ork(`${verb} ${line} --approve 'fake__*'`)).code, 0);
  }
  assert.deepEqual([engine.workspace.logs.size, (await engine.lines("calls")).length], [4, 4]);
  assert.deepEqual((await engine.lines("pids")).map(isAlive), [false, false, false]);
});

Deno.test("a call that hangs fails, and the run goes on", async () => {
  await using engine = await ownTools([["fake__hang"]]);
  assert.equal((await engine.ork(`${RUN} --approve '*' --tool-timeout 100ms`)).code, 0);
  assert.match(engine.results[0], /^error: .* limit of 0.1s. The call may or may not have had/);
});

Deno.test("after a call that hung, only a server that answers nothing starts again", async () => {
  for (const [forGood, starts] of [[false, 1], [true, 2]]) {
    await using engine = await ownTools([["fake__hang", { forGood }], ["fake__echo", {
      text: "hi",
    }]]);
    await engine.ork(`${RUN} --approve '*' --tool-timeout ${forGood ? 7 : 2}s`);
    assert.deepEqual([engine.results[1], (await engine.lines("pids")).length], ["hi", starts]);
  }
});

Deno.test("a call waits for approval, which needs the config and runs it once", async () => {
  await using engine = await ownTools([["fake__echo", { text: "one" }], ["fake__files_write"]]);
  const { code, stderr } = await engine.ork(`${RUN} --approve echo --approve fake__ship`);
  const id = engine.id();
  assert.equal(code, 5);
  assert.match(stderr, new RegExp(`runs tail ${id} ${CONFIG}`));
  for (
    const [line, code, hint] of [
      [`runs tail ${id} ${CONFIG}`, 5, /needs approval to run on this machine/],
      [`runs tail ${id} --approve '*'`, 5, /--mcp-config FILE/],
      [`runs approve ${id}`, 2, /add the --mcp-config/],
    ] as const
  ) {
    const ended = await engine.ork(line);
    assert.deepEqual([ended.code, await engine.lines("calls")], [code, []]);
    assert.match(ended.stderr, hint);
  }
  assert.equal((await engine.ork(/ork (runs approve .*)/.exec(stderr)![1])).code, 0);
  assert.equal((await engine.ork(`runs tail ${id} ${CONFIG} --approve 'mcp__fake__*'`)).code, 0);
  assert.deepEqual([engine.results, await engine.lines("calls")], [["one", "written"], [
    "echo",
    "files.write",
  ]]);
});

Deno.test("a terminal asks about each call, until a tool is allowed for good", async () => {
  const echo: [string, object] = ["fake__echo", { text: "hi" }];
  await using engine = await ownTools([echo, echo, echo, echo]);
  const [replies, asked] = [["no", "yes", "always"], new Set()];
  const choose = ({ message }) => (asked.add(message), Promise.resolve(replies.shift()));
  assert.equal((await engine.ork(RUN, { terminal: true, prompts: { choose } })).code, 0);
  assert.deepEqual([...asked], ["Allow fake__echo on this machine?"]);
  assert.deepEqual(engine.results, ["error: The user refused this call.", "hi", "hi", "hi"]);
});

Deno.test("a denial hides a tool, however it is spelt", async () => {
  await using engine = await ownTools([["fake__files_write"]]);
  const denials = "fake__echo,ship,mcp__fake__env,files.write";
  const { stderr } = await engine.ork(`${RUN} --approve '*' --deny ${denials}`);
  assert.doesNotMatch(stderr, /matches none/);
  await engine.ork(`run again --session ${engine.id()} ${CONFIG} --approve '*'`);
  assert.deepEqual(
    (await declared(engine)).map(({ name }) => name.slice(6)),
    ["long", "picture", "refuse", "die", "hang"],
  );
  assert.deepEqual([engine.results.length, await engine.lines("calls")], [2, []]);
});

Deno.test("a denial that is stored while a call waits binds every later approval", async () => {
  await using engine = await ownTools([["fake__echo"]]);
  await engine.ork(RUN);
  const id = engine.id();
  await engine.api(`POST /v1/sessions/${id}`, { metadata: { ork_deny: "echo" } });
  assert.match((await engine.ork(`runs approve ${id} ${CONFIG}`)).stderr, /is denied in run/);
  assert.equal((await engine.ork(`runs tail ${id} ${CONFIG} --approve '*'`)).code, 0);
  assert.deepEqual([engine.results, await engine.lines("calls")], [[
    "error: The user refused this call.",
  ], []]);
});

Deno.test("a server gets its own variables, and none of ork's credentials", async () => {
  const fake = {
    ...FAKE_SERVER,
    args: [...FAKE_SERVER.args, "${workspaceFolder}", "${UNSET:-usual}"],
    env: { OWN: "${env:GIVEN}", PORT: 80 },
    envFile: ".env",
  };
  const ork = { command: "/no/ork", args: ["mcp", "serve"], env: { A: "${ORCA_API_KEY}" } };
  await using engine = await ownTools([["fake__env"]], {
    ".vscode/mcp.json": `// Ours\n${JSON.stringify({ servers: { fake, agents: ork } })}`,
    ".env": "FILED=yes\n",
  });
  const env = { GIVEN: "given", GITHUB_TOKEN: "github-token" };
  await engine.ork("run helper hi --mcp-config .vscode/mcp.json --approve '*'", { env });
  const { OWN, PORT, FILED, args } = JSON.parse(engine.results[0]);
  assert.deepEqual([OWN, PORT, FILED, args], ["given", "80", "yes", [engine.dir.path, "usual"]]);
  assert.doesNotMatch(engine.results[0], /ORCA_|GITHUB_TOKEN/);
});

Deno.test("a faulty config or a server that cannot start exits 2 before any run", async () => {
  const dying = { command: "sh", args: ["-c", 'echo "bad key $API_KEY" >&2; exit 9'] };
  for (
    const [bad, message, flags = ""] of [
      [
        { ...dying, env: { API_KEY: "sesame-1234" } },
        /"bad" did not start: .*status 9\n +bad key \S*redacted/i,
      ],
      [{ command: "./missing" }, /"bad" did not start: the program ".\/missing" .* not found/],
      [{ command: "x", arg: [] }, /json:1: the server "bad" has no field "arg"/],
      [{ command: "x", args: "a b" }, /needs a list/],
      [{ command: "${NOPE}" }, /needs the variable NOPE/],
      [{ command: "${input:key}" }, /only VS Code/],
      [{ command: "x", env: { KEY: "${ORCA_API_KEY}" } }, /no server gets ork's credentials/],
      [{ url: "file:///a" }, /needs an http\(s\) "url"/],
      [{}, /needs a "command" or a "url"/],
      [FAKE_SERVER, /two tools are named "bad__echo"/, "--tool bad__echo=true"],
    ] as const
  ) {
    await using engine = await ownTools([], config({ bad }));
    const { code, stderr } = await engine.ork(`${RUN} ${flags}`);
    assert.match(stderr, message);
    assert.deepEqual([code, engine.log()], [2, undefined]);
    assert.ok(!(await engine.lines("pids")).some(isAlive));
  }
});

Deno.test("no server outlives ork, even after SIGKILL", async () => {
  await using engine = await ownTools([["fake__hang"]]);
  const child = engine.spawn(`${RUN} --approve '*'`);
  await until(async () => (await engine.lines("calls")).length);
  const [pid] = await engine.lines("pids");
  assert.ok(isAlive(pid));
  child.kill("SIGKILL");
  await child.output();
  await until(() => !isAlive(pid));
});

Deno.test("an HTTP server gets its headers, and not ork's", async () => {
  const seen = new Set();
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      seen.add(`${request.headers.get("authorization")} ${request.headers.get("x-api-key")}`);
      const message = await request.json();
      const result = { content: [], structuredContent: { n: 1 } };
      const body = message.method === "tools/call"
        ? JSON.stringify({ jsonrpc: "2.0", id: message.id, result })
        : reply(message);
      const headers = { "content-type": "application/json" };
      return new Response(body, { status: body ? 200 : 202, headers });
    },
  );
  const web = {
    url: `http://127.0.0.1:${server.addr.port}/mcp`,
    headers: { Authorization: "Bearer ${TOKEN}" },
  };
  await using engine = await ownTools([["web__echo"]], config({ web }));
  await engine.ork(`${RUN} --approve '*'`, { env: { TOKEN: "sesame" }, fetch: undefined });
  assert.deepEqual([engine.results, [...seen]], [['{"n":1}'], ["Bearer sesame null"]]);
});

Deno.test("one call's HTTP failure spares the others, and a forgotten session is opened again", async () => {
  const failed = Promise.withResolvers<void>();
  const slow = Promise.withResolvers<void>();
  let [sessions, isForgotten] = [0, false];
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const message = await request.json();
      if (message.method === "initialize") [sessions, isForgotten] = [sessions + 1, false];
      const { text } = message.params?.arguments ?? {};
      if (text === "slow") await (slow.resolve(), failed.promise);
      if (text === "fails") return await slow.promise.then(() => new Response("", { status: 502 }));
      isForgotten ||= text === "forgets";
      if (isForgotten) return new Response(null, { status: 404 });
      const body = text
        ? JSON.stringify({ jsonrpc: "2.0", id: message.id, result: { content: [{ text }] } })
        : reply(message);
      const headers = { "content-type": "application/json" };
      return new Response(body, { status: body ? 200 : 202, headers });
    },
  );
  const results: string[] = [];
  await using engine = await ownTools(
    [],
    config({ web: { url: `http://127.0.0.1:${server.addr.port}` } }),
  );
  engine.behaviour.script = async (turn) => {
    const echo = async (text: string) =>
      results.push((await turn.customTool("web__echo", { text })).content[0].text);
    await Promise.all([echo("slow"), echo("fails").finally(failed.resolve)]);
    await echo("forgets");
    await echo("again");
  };
  await engine.ork(`${RUN} --approve '*'`, { fetch: undefined });
  assert.match(results[0], /may or may not have had its effect/);
  assert.deepEqual([results[1], results[3], sessions], ["slow", "again", 2]);
});

Deno.test("runs tools prints entries that apply takes, and that the same flags then answer", async () => {
  await using engine = await ownTools([["fake__echo", { text: "hi" }], ["find", { id: 7 }]], {
    "tools.yaml":
      "- name: find\n  description: Finds\n  schema: {required: [id]}\n  command: cat\n",
  });
  const flags = `${CONFIG} --tools tools.yaml`;
  const { stdout } = await engine.ork(`runs tools ${flags} --deny die`);
  assert.doesNotMatch(stdout, /command|fake__die/);
  const manifest = `kind: Agent\nname: nightly\nmodel: claude-sonnet-4-6\n${stdout}`;
  assert.equal((await engine.ork("apply -f - --yes", { stdin: manifest })).code, 0);
  const id = await engine.detached("nightly hi");
  assert.equal((await engine.ork(`runs tail ${id} ${flags} --approve '*'`)).code, 0);
  assert.deepEqual(engine.results, ["hi", '{"id":7}']);
});
