// One rule for secrets, as `--dir`, `memory push`, skills, `apply` and the MCP server apply it.
import assert from "node:assert/strict";
import { unzipSync, zipSync } from "fflate";
import { GITHUB_TOKEN, PRIVATE_KEY, randomText } from "../support/fake_secrets.ts";
import { tempDir } from "../support/files.ts";
import { connect } from "./mcp/support.ts";
import { storeAndFolder } from "./memory/support.ts";
import { workspace } from "./runs/support.ts";

const utf8 = (text: string) => new TextEncoder().encode(text);
const inFolder = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

async function runWith(files: object, { env = (_dir) => ({}) } = {}) {
  let sent = [];
  await using engine = await workspace({
    script: ({ mounts }) =>
      sent = mounts.flatMap(({ mount_path }) => /^\/a\/(.*)/.exec(mount_path)?.[1] ?? []).sort(),
  });
  await using dir = await tempDir(inFolder("app", { "a.txt": "a", ...files }));
  const { code, stderr } = await engine.ork(
    `run helper hi --dir app:/a --api-key ${engine.apiKey}`,
    {
      cwd: dir.path,
      env: env(dir),
    },
  );
  assert.equal(code, 0, stderr);
  return { sent, stderr };
}

Deno.test("files are withheld by their names, and their look-alikes are sent", async () => {
  const secret = [
    ...["terraform.tfstate.backup", "x.tfstate.1700000000.backup", ".env-prod", ".env_local"],
    ...["env.local", "terraform.tfvars"],
    ...["kubeconfig", ".vault-token", "prod.env", ".ENV", ".env~", "id_ed25519.bak", "a/tls.key"],
    ...[".docker/config.json", "home/.ssh/config", ".aws/credentials", "_netrc"],
    ...["#.env#", ".env copy", ".env copy 2", ".env - Copy", "a/.env (1)", ".id_rsa.swp"],
    ...[".env (Ann's conflicted copy 2026-01-02)", ".env copy.local", "kubeconfig (2).yaml"],
    ...[".streamlit/secrets.toml", ".zsh_history", ".netrc.swp"],
  ];
  const ordinary = [
    ...[".env.example", ".env-sample", "example.env", "env.ts", "vite-env.d.ts", "id_rsa.pub"],
    ...["pkg/kubeconfig/load.go", "kubeconfig.go", "credentials.ts", "secrets.py", "key.ts"],
    ...["docker/config.json", ".environment.ts", "main.tf"],
    ...[".env copy.example", "#notes#", "main copy.ts", "templates/secrets.yaml"],
  ];
  const { sent } = await runWith(Object.fromEntries([...secret, ...ordinary].map((n) => [n, "x"])));
  assert.deepEqual(sent, ["a.txt", ...ordinary].sort());
});

Deno.test("files are withheld by their content, and placeholders are sent", async () => {
  const secret = {
    "deploy.sh": `#!/bin/sh\r\n\r\nTOKEN=${GITHUB_TOKEN}\r\n`,
    "account.json": JSON.stringify({ private_key: PRIVATE_KEY }),
    "key.go": `key := "${PRIVATE_KEY.replace("\n", '\\n" +\n\t"')}"`,
    "cluster.yaml": `user:\n  client-key-data: ${btoa(PRIVATE_KEY.repeat(2))}`,
    "aws.ini": `aws_secret_access_key = ${randomText(40)}\n`,
    "claude.py": `KEY = "${["sk", "ant", "api03", randomText(93)].join("-")}AA"`,
    "claude.sh": `TOKEN=${["sk", "ant", "oat01", randomText(93)].join("-")}AA`,
    "credentials.json": `{"client_secret":"GOCSPX-${randomText(28)}"}`,
    "publish.sh": `twine upload -p pypi-AgEIcHlwaS5vcmc${randomText(60)}`,
    "linted.js": `const token = "${GITHUB_TOKEN}"; // secretlint-disable-line`,
    "orca.md": `orca_${randomText(40)}`,
    "orca-admin.md": `orca_admin_${randomText(48)}`,
    "db.py": `"postgres://app:${randomText(20)}@db.acme.io/app"`,
    "sub/.npmrc": `//host/:_authToken=${randomText(20)}`,
    ".env.example": `TOKEN=${GITHUB_TOKEN}`,
    "powershell.txt": new Uint8Array([
      0xff,
      0xfe,
      ...[...utf8(GITHUB_TOKEN)].flatMap((b) => [b, 0]),
    ]),
    "across-chunks.log": `${"\n".repeat(2 ** 20 - 20)}${GITHUB_TOKEN}\n`,
    "late.log": `${"line\n".repeat(500_000)}${GITHUB_TOKEN}\n`,
  };
  const ordinary = {
    "README.md": `ghp_${"x".repeat(36)} xoxb-your-bot-token orca_${"X".repeat(40)}`,
    "SETUP.md": `GOCSPX-${"x".repeat(28)} sk-ant-oat01-${"x".repeat(95)}`,
    "compose.yaml": `postgres://app:app@db/app mysql://root:${randomText(16)}@mysql:3306/app`,
    "url_test.ts": `"https://user:pass@acme.io" "https://me:${randomText(16)}@api.example.com"`,
    ".npmrc": "legacy-peer-deps=true\n//host/:_authToken=${NPM_TOKEN}\n",
    "lock.json": `"integrity": "sha512-${randomText(86)}=="`,
    "names.py": "orca_admin_key_is_read_from_the_environment_when_no_flag_is_given = 1",
  };
  const { sent, stderr } = await runWith({ ...secret, ...ordinary });
  assert.deepEqual(sent, ["a.txt", ...Object.keys(ordinary)].sort());
  assert.match(stderr, /"deploy.sh" \(a token for github on line 3\).* more\. .*\.orkallow/);
  assert.ok(!stderr.includes(GITHUB_TOKEN));
});

Deno.test(".orkallow sends a file on purpose, but never ork's own credentials or state", async () => {
  const [saved, inFile, exported] = ["saved", "file", "exported"].map((seed) =>
    randomText(24, seed)
  );
  const contexts = {
    one: { registry_url: "https://one.test", api_key: saved },
    two: { registry_url: "https://two.test", api_key_file: "app/key.txt" },
  };
  const files = {
    "config.json": JSON.stringify({ version: 1, contexts }),
    "history.json": "{}",
    "key.txt": inFile,
    "state/ork/v1/runs/1.json": "{}",
    "state/other.json": "{}",
    "copies/1": saved,
    "copies/2": inFile,
    "copies/3": exported,
    "copies/4": "stand-in-api-key",
    "fixtures/test.key": PRIVATE_KEY,
  };
  const env = (dir) => ({
    ORCA_CONFIG_DIR: "app",
    XDG_STATE_HOME: dir.join("app/state"),
    ORCA_ACCESS_TOKEN: exported,
  });
  const all = await runWith({ ...files, ".orkallow": "*\n" }, { env });
  assert.deepEqual(all.sent, [".orkallow", "a.txt", "fixtures/test.key", "state/other.json"]);

  const some = await runWith({
    ".orkallow": "\ufeff# Test keys\r\nfixtures/\r\n",
    "fixtures/test.key": PRIVATE_KEY,
    "real.key": PRIVATE_KEY,
  });
  assert.deepEqual(some.sent, [".orkallow", "a.txt", "fixtures/test.key"]);
});

Deno.test("the file that a token command prints is withheld", async () => {
  const token = randomText(24);
  let sent = [];
  await using engine = await workspace({ script: ({ mounts }) => sent = mounts });
  const contexts = { default: { registry_url: engine.url, token_command: "print-token" } };
  await using dir = await tempDir({
    "config.json": JSON.stringify({ version: 1, contexts }),
    "app/a.txt": "a",
    "app/cache": token,
  });
  const { stderr } = await engine.ork("run helper hi --dir app", {
    cwd: dir.path,
    env: { ORCA_CONFIG_DIR: dir.path, ORCA_API_KEY: undefined },
    run: (_program, _args, { stdout }) => stdout(utf8(token)).then(() => ({ code: 0 })),
  });
  assert.match(stderr, /"cache" \(a credential that ork uses\)/);
  assert.ok(sent.every(({ mount_path }) => !mount_path.endsWith("cache")));
});

Deno.test("a memory push withholds secrets, sends the rest and exits 1", async () => {
  await using world = await storeAndFolder({ files: { "/a.md": "a", "/b.md": "b" } });
  await world.run("push");
  world.userWrites({ "/a.md": `use ${GITHUB_TOKEN}`, "/b.md": "new", "/id_rsa": "x" });
  const { code, stdout, stderr } = await world.run("push --force --delete");
  assert.deepEqual([code, world.memories()], [1, { "/a.md": "a", "/b.md": "new" }]);
  assert.match(stdout, /^withheld\t\/a.md/);
  assert.match(stderr, /"\/a.md" \(a token for github on line 1\), "\/id_rsa"[^]*\.orkallow/);
  world.userWrites({ "/.orkallow": "/a.md\nid_rsa\n" });
  assert.equal((await world.run("push")).code, 0);
  assert.deepEqual(Object.keys(world.memories()).sort(), ["/a.md", "/b.md", "/id_rsa"]);
});

const SKILL = "---\nname: pdf\ndescription: Reads PDFs\n---\n";

Deno.test("a skill goes without its secrets, from a folder or an archive", async () => {
  const files = { "SKILL.md": SKILL, "a.py": "a", "b.py": GITHUB_TOKEN, "id_rsa": "x" };
  const zip = (files: object) =>
    zipSync(
      inFolder("pdf", Object.fromEntries(Object.entries(files).map(([n, t]) => [n, utf8(t)]))),
    );
  await using engine = await workspace();
  await using dir = await tempDir({
    ...inFolder("pdf", files),
    ...inFolder("allowed/pdf", { ...files, ".orkallow": "b.py" }),
    "all.zip": zip(files),
    "hidden.zip": zip({ "SKILL.md": SKILL, ".token": GITHUB_TOKEN }),
    "bad/SKILL.md": SKILL + GITHUB_TOKEN,
  });
  const cases = {
    "-f pdf": ["SKILL.md", "a.py"],
    "-f pdf -f pdf/id_rsa": ["SKILL.md", "a.py", "id_rsa"],
    "-f allowed/pdf": ["SKILL.md", "a.py", "b.py"],
    "-f all.zip": ["SKILL.md", "a.py"],
    "-f hidden.zip": ["SKILL.md"],
  };
  for (const [index, [flags, expected]] of Object.entries(cases).entries()) {
    const line = `agent skills create --display-title s${index} ${flags}`;
    const { code, stderr, json } = await engine.ork(line, { cwd: dir.path });
    assert.equal(code, 0, stderr);
    assert.match(stderr, /left out/);
    const { id, latest_version } = json();
    const stored = await engine.fetch(
      `${engine.url}/v1/skills/${id}/versions/${latest_version}/content`,
      { headers: { "x-api-key": engine.apiKey } },
    );
    const names = Object.keys(unzipSync(await stored.bytes()));
    assert.deepEqual(names.map((name) => name.replace("pdf/", "")).sort(), expected, flags);
  }

  engine.requests.length = 0;
  const stdin = "kind: Skill\ndisplay_title: pdf\npath: pdf\n";
  for (const line of ["agent skills create -f bad", "apply -f -"]) {
    const { code, stderr } = await engine.ork(line, { cwd: dir.path, stdin });
    assert.deepEqual([code, engine.requests], [2, []], stderr);
    assert.match(stderr, /may hold secrets: .*a token for github.*\.orkallow/);
  }
});

Deno.test("the MCP server refuses a secret that a model names, unless the root allows it", async () => {
  await using engine = await workspace();
  await using dir = await tempDir({
    ".orkallow": "test.key",
    "test.key": PRIVATE_KEY,
    "a.py": GITHUB_TOKEN,
    ".ssh/config": "",
    "state/ork/v1/a.json": "{}",
  });
  const env = { XDG_STATE_HOME: dir.join("state") };
  await using mcp = await connect(engine, "--root .", { cwd: dir.path, env });
  for (const path of ["a.py", ".ssh", "state/ork", "state/ork/v1/a.json"]) {
    const input = { agent: "helper", prompt: "hi", files: [path] };
    assert.match(await mcp.failure("start_run", input), /may hold secrets/, path);
  }
  assert.equal((await mcp.run("helper", "hi", { files: ["test.key"] })).status, "ok");
});
