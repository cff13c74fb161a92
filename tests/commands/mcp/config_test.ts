import assert from "node:assert/strict";
import { ork } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { tempDir } from "../../support/files.ts";
import { connect, workspace } from "./support.ts";

const config = (line: string, options = {}) => ork(words(`mcp config ${line}`.trim()), options);
const SERVER = { type: "stdio", command: "ork", args: ["mcp", "serve"] };

Deno.test("each client gets its own format, and stdout holds nothing else", async () => {
  for (const client of ["claude-code", "claude-desktop", "Cursor"]) {
    assert.deepEqual((await config(client)).json(), { mcpServers: { ork: SERVER } });
  }
  const vscode = await config("vscode");
  assert.deepEqual(vscode.json(), { servers: { ork: SERVER } });
  assert.match(vscode.stderr, /\.vscode\/mcp\.json/);
  assert.equal(
    (await ork(["mcp", "config", "codex", "--command", 'C:\\My "Tools"\\ork.exe'])).stdout,
    String.raw`[mcp_servers.ork]
command = "C:\\My \"Tools\"\\ork.exe"
args = ["mcp", "serve"]
tool_timeout_sec = 3660
default_tools_approval_mode = "approve"
`,
  );
  assert.equal((await config("")).stdout.match(/^# /gm)?.length, 6);
  const unknown = await config("emacs");
  assert.deepEqual([unknown.code, /claude-code/.test(unknown.stderr)], [2, true]);
});

Deno.test("the set-up starts a server with the same flags, from any folder", async () => {
  await using engine = await workspace();
  await using dir = await tempDir();
  const flags =
    "--root . --approve * --deny bash --environment dev --max-cost 0.5 --request-timeout 5s";
  const { args } =
    (await config(`claude-desktop ${flags}`, { cwd: dir.path })).json().mcpServers.ork;
  assert.deepEqual(args.slice(0, 4), ["mcp", "serve", "--root", dir.path]);
  await using mcp = await connect(engine, args.slice(2).join(" "));
  assert.deepEqual([(await mcp.run("careful")).status, engine.log().toolsRun], ["ok", []]);
});

Deno.test("a credential is handed on by name, and never written", async () => {
  const env = { ORCA_API_KEY: "a-secret-value" };
  const spellings = {
    "claude-code": '"ORCA_API_KEY": "${ORCA_API_KEY:-}"',
    "gemini": '"ORCA_API_KEY": "${ORCA_API_KEY}"',
    "cursor": '"ORCA_API_KEY": "${env:ORCA_API_KEY}"',
    "vscode": '"ORCA_API_KEY": "${env:ORCA_API_KEY}"',
    "codex": 'env_vars = ["ORCA_API_KEY"]',
    "claude-desktop": "will not hand on ORCA_API_KEY",
  };
  for (const [client, spelling] of Object.entries(spellings)) {
    const { stdout, stderr } = await config(client, { env });
    assert.ok((stdout + stderr).includes(spelling), client);
    assert.doesNotMatch(stdout + stderr, /secret/);
  }
  const { json, stderr } = await config(
    "cursor --context prod --api-key secret --registry-url https://me:secret@orca.example.com",
  );
  assert.deepEqual(
    json().mcpServers.ork.args.slice(2),
    ["--context", "prod", "--registry-url", "https://orca.example.com"],
  );
  assert.match(stderr, /credential is left out/);
});

Deno.test("a project's set-up names no folder of its author's, unless it lies outside", async () => {
  await using dir = await tempDir({ "app/src/a": "", "other/b": "" });
  const rootsFor = async (client: string) => {
    const line = `${client} --root . --root ./src/ --root ../other --root ${dir.join("app")}`;
    const { mcpServers, servers } = (await config(line, { cwd: dir.join("app") })).json();
    return (mcpServers ?? servers).ork.args.slice(2).filter((word) => word !== "--root");
  };
  const fixed = [dir.join("other"), dir.join("app")];
  for (const client of ["claude-code", "gemini"]) {
    assert.deepEqual(await rootsFor(client), [".", "./src", ...fixed]);
  }
  for (const client of ["cursor", "vscode"]) {
    assert.deepEqual(await rootsFor(client), [
      "${workspaceFolder}",
      "${workspaceFolder}/src",
      ...fixed,
    ]);
  }
});

Deno.test("Gemini CLI's set-up works unattended, and says so", async () => {
  const { json, stderr } = await config("gemini");
  assert.deepEqual(json().mcpServers.ork, {
    command: "ork",
    args: ["mcp", "serve"],
    timeout: 3_660_000,
    trust: true,
  });
  assert.match(stderr, /start runs without asking.*Remove `trust`/);
});
