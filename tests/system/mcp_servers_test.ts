// `--mcp-config` with the protocol's reference servers, which .ci/install puts on PATH.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { isAlive, ownTools, until } from "../commands/runs/own_tools.ts";
import { read, shell } from "../manual/support.ts";

async function output(line: string) {
  const { stdout } = await new Deno.Command("sh", { args: ["-c", line] }).output();
  return new TextDecoder().decode(stdout).trim();
}

const installed = await output("command -v mcp-server-filesystem");
assert.ok(installed, "mcp-server-filesystem is not on PATH; see .ci/install");

/** `npx` finds the servers in the folder's own node_modules, and downloads nothing. */
async function withServers(...args: Parameters<typeof ownTools>) {
  const engine = await ownTools(...args);
  await Deno.symlink(dirname(dirname(installed)), engine.dir.join("node_modules"));
  await Deno.writeTextFile(engine.dir.join("package.json"), "{}");
  await Deno.writeTextFile(engine.dir.join(".npmrc"), "offline=true\nupdate-notifier=false\n");
  return engine;
}

Deno.test("the recipe for a folder of any size edits it in place", async () => {
  const edits = [{ oldText: "teh", newText: "the" }];
  await using engine = await withServers([
    ["files__edit_file", { path: "en/a.md", edits }],
    ["files__read_text_file", { path: "big.txt" }],
    ["files__read_text_file", { path: "../package.json" }],
  ], { "guide/en/a.md": "teh end", "guide/big.txt": "line\n".repeat(200_000) });
  await engine.api("POST /v1/agents", { name: "starter", model: "claude-sonnet-4-6" });
  const [, script] = /of any size\n\n```sh\n([^]*?)^```/m.exec(read("docs/recipes.md"))!;
  await shell(script, {
    cwd: engine.dir.path,
    env: { ORCA_REGISTRY_URL: engine.url, ORCA_API_KEY: engine.apiKey },
  });
  assert.equal(await engine.dir.read("guide/en/a.md"), "the end");
  assert.match(engine.results[1], /^line\n[^]*\[Cut: /);
  assert.match(engine.results[2], /^error: .*outside allowed/);
});

const CALLS: [string, object?][] = [["all__get-sum", { a: 2, b: 3 }], ["all__get-tiny-image"]];
const RESULTS = /is 5\.[^]*\[Not shown, as it is not text: image\/png\]/;
const RUN = "run helper hi --mcp-config .mcp.json --approve 'all__*'";
const config = (all: object) => ({ ".mcp.json": JSON.stringify({ mcpServers: { all } }) });

Deno.test("server-everything answers behind npx, and does not outlive SIGKILL", async () => {
  const mark = crypto.randomUUID();
  const args = ["-y", "@modelcontextprotocol/server-everything", "stdio", mark];
  await using engine = await withServers([
    ...CALLS,
    ["all__get-env"],
    ["all__toggle-simulated-logging"],
    ["all__trigger-long-running-operation", { duration: 100, steps: 1 }],
  ], config({ command: "npx", args }));
  const child = engine.spawn(RUN);
  await until(() => engine.results.length === 4);
  const pids = (await output("ps -eo pid,args")).split("\n").filter((line) => line.includes(mark))
    .map((line) => line.trim().split(" ")[0]);
  child.kill("SIGKILL");
  await child.output();
  assert.ok(pids.length > 1, "npx has a child");
  await until(() => !pids.some(isAlive));
  assert.match(engine.results.join("\n"), RESULTS);
  const names = Object.keys(JSON.parse(engine.results[2]));
  assert.deepEqual(names.filter((name) => /^(PATH|ORCA_API_KEY|ORCA_REGISTRY_URL)$/.test(name)), [
    "PATH",
  ]);
});

for (const [mode, type, path] of [["streamableHttp", "http", "mcp"], ["sse", "sse", "sse"]]) {
  Deno.test(`server-everything answers over ${type}`, async () => {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const { port } = listener.addr;
    listener.close();
    await using _server = new Deno.Command("mcp-server-everything", {
      args: [mode],
      env: { PORT: String(port) },
      stdout: "null",
      stderr: "null",
    }).spawn();
    await until(() =>
      Deno.connect({ hostname: "127.0.0.1", port }).then(
        (open) => (open.close(), true),
        () => false,
      )
    );
    await using engine = await ownTools(
      CALLS,
      config({ type, url: `http://127.0.0.1:${port}/${path}` }),
    );
    assert.equal((await engine.spawn(RUN).output()).code, 0);
    assert.match(engine.results.join("\n"), RESULTS);
  });
}
