// What a run is given: its agent's version and settings, files, folders, repositories and memory.
import assert from "node:assert/strict";
import { list } from "tar";
import { tempDir } from "../../support/files.ts";
import { apiError } from "../../support/server.ts";
import { workspace } from "./support.ts";

/** An engine whose agent only notes what each turn was given. */
async function observed() {
  const turns = [];
  const engine = await workspace({
    script: ({ blocks, mounts, system, agent }) => turns.push({ blocks, mounts, system, agent }),
  });
  const paths = () =>
    turns.at(-1).mounts.map(({ mount_path }) => mount_path).filter((path) =>
      !path.includes("/.ork-work/")
    ).sort();
  return { ...engine, last: () => turns.at(-1), paths };
}

const writes = (engine) => engine.requests.filter((route) => !route.startsWith("GET"));
const KEY = `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n`;

Deno.test("a version, a model, a system prompt and metadata hold for one run", async () => {
  await using engine = await observed();
  const { id } = (await engine.ork("agent update helper --system second --json")).json();
  await engine.ork("run helper@1 hi --model claude-haiku-4-5 --system Terse --metadata team=a");
  const { agent, metadata } = await engine.api(`GET /v1/sessions/${engine.log().session.id}`);
  assert.deepEqual([agent.version, agent.model.id, agent.system, metadata], [
    1,
    "claude-haiku-4-5",
    "Terse",
    { team: "a" },
  ]);
  assert.equal((await engine.api(`GET /v1/agents/${id}`)).system, "second");
  assert.equal((await engine.ork("run helper@9 hi")).code, 4);
  await engine.api("POST /v1/agents", { name: "helper@1", model: "claude-sonnet-4-6" });
  assert.match((await engine.ork("run helper@1 hi")).stderr, /agent "helper@1"/);
});

Deno.test("by name, the message is stored in the third round trip", async () => {
  await using engine = await observed();
  let [rounds, open] = [0, 0];
  const fetch = async (url, init) => {
    if (open++ === 0 && !engine.requests.some((route) => /^POST .*events/.test(route))) rounds++;
    await new Promise((go) => setTimeout(go, 30));
    return engine.fetch(url, init).finally(() => open--);
  };
  await engine.ork("run helper hi --environment dev --detach", { fetch });
  assert.equal(rounds, 3);
});

Deno.test("ORCA_ENVIRONMENT chooses among several, and the flag beats it", async () => {
  await using engine = await observed();
  const prod = await engine.api("POST /v1/environments", { name: "prod" });
  const env = { ORCA_ENVIRONMENT: "prod" };
  await engine.ork("run helper hi", { env });
  assert.equal(engine.log().session.environment_id, prod.id);
  await engine.ork("run helper hi --environment dev", { env });
  assert.notEqual(engine.log().session.environment_id, prod.id);
  assert.match(
    (await engine.ork("run helper hi", { env: { ORCA_ENVIRONMENT: "x" } })).stderr,
    /came from ORCA_ENVIRONMENT/,
  );
});

Deno.test("a folder goes up with its structure, less what is ignored, secret or outside it", async () => {
  await using engine = await observed();
  await using dir = await tempDir({
    ".git/info/exclude": "local.txt\n",
    ".gitignore": "\ufeff*.log\r\nbuild/\r\n",
    "outside.txt": "",
    "app/.gitignore": "!keep.log\n/Only\n",
    "app/.git": "gitdir: elsewhere",
    ...Object.fromEntries(
      [
        "a.log",
        "keep.log",
        "only",
        "Only",
        "src/Only",
        "src/é b.ts",
        "build/x",
        ".env",
        "src/.env.local",
        ".env.example",
        "id_rsa",
      ]
        .map((name) => [`app/${name}`, "text"]),
    ),
    "app/server.pem": KEY,
    "app/check.ts": 'if (text.includes("-----BEGIN PRIVATE KEY-----")) refuse();',
  });
  await Deno.remove(dir.join("app/.git"));
  await Deno.writeTextFile(dir.join("app/local.txt"), "");
  for (
    const [link, target] of Object.entries({
      out: "../outside.txt",
      env: ".env",
      same: "only",
      up: "..",
    })
  ) {
    await Deno.symlink(target, dir.join("app", link));
  }
  const { code, stderr } = await engine.ork("run helper hi --dir app", { cwd: dir.path });
  const sent = [
    ".env.example",
    ".gitignore",
    "check.ts",
    "keep.log",
    "only",
    "same",
    "src/Only",
    "src/é b.ts",
  ];
  assert.deepEqual([code, engine.paths()], [
    0,
    sent.map((name) => `/mnt/session/uploads/app/${name}`),
  ]);
  assert.match(stderr, /secrets: ".env" .*"id_rsa" .*"server.pem" .*"src\/.env.local"/);
  assert.match(stderr, /links.*: "env", "out", "up"/);
  assert.match(
    engine.last().blocks[1],
    /\/mnt\/session\/uploads\/app[^]*\/mnt\/session\/outputs[^]*src\/é b.ts/,
  );

  await engine.ork(
    "run helper hi --dir app/build:/data --file app/.env:/etc/app/ --file outside.txt:in.txt",
    { cwd: dir.path },
  );
  assert.deepEqual(engine.paths(), ["/data/x", "/etc/app/.env", "/mnt/session/uploads/in.txt"]);
});

Deno.test("a folder of more files than a session takes goes up as one archive", async () => {
  await using engine = await observed();
  const names = Array.from({ length: 101 }, (_, n) => n === 0 ? "@types/é.ts" : `d/${n}.txt`);
  await using dir = await tempDir(
    Object.fromEntries([...names, ".env"].map((name) => [`big/${name}`, name])),
  );
  await engine.ork("run helper hi --dir big", { cwd: dir.path });
  assert.deepEqual(engine.paths(), ["/mnt/session/uploads/big.tar.gz"]);
  assert.match(engine.last().blocks[1], /^bash \.\.\/uploads\/\.ork-work\/big.sh 'COMMAND'$/m);
  const packed: string[] = [];
  await Deno.writeFile(dir.join("sent.tgz"), engine.last().mounts[0].bytes);
  await list({
    file: dir.join("sent.tgz"),
    onReadEntry: ({ path }) => packed.push(path.replace("./", "")),
  });
  assert.deepEqual(packed.sort(), names.sort());

  // The script and the earlier changes take two of the hundred mounts.
  for (const n of [1, 2, 3]) await Deno.remove(dir.join(`big/d/${n}.txt`));
  await engine.ork(`run again --session ${engine.log().session.id} --dir big`, { cwd: dir.path });
  assert.equal(engine.paths().length, 98);
  assert.ok(engine.paths().every((path) => path.startsWith("/mnt/session/uploads/big/")));
});

Deno.test("a start that fails or is interrupted leaves no uploads and no session", async () => {
  await using dir = await tempDir(
    Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.txt`, "x"])),
  );
  for (const route of [/^POST \/v1\/files/, /^POST \/v1\/sessions$/, /^POST .*events$/]) {
    await using engine = await observed();
    engine.inject(route, () => apiError(500, "broken"), { times: 9 });
    assert.equal((await engine.ork("run helper hi --dir .", { cwd: dir.path })).code, 1);
    assert.deepEqual(
      [engine.workspace.files.all(), engine.workspace.sessions.all()],
      [[], []],
      String(route),
    );
  }
  await using engine = await observed();
  engine.inject(/^POST \/v1\/sessions$/, () => (run.interrupts.interrupt(), apiError(503, "late")));
  const run = engine.start("run helper hi --dir .", { cwd: dir.path });
  assert.deepEqual([(await run.result).code, engine.workspace.files.all()], [130, []]);
});

Deno.test("a repository gets its own host's token, and the agent is told of it and of memory", async () => {
  await using engine = await observed();
  await using dir = await tempDir({ token: "\ufeffother-host-token\r\n" });
  await engine.api("POST /v1/memory_stores", { name: "notes" });
  const { code } = await engine.ork(
    "run helper hi --repo https://github.com/a/one#main --repo https://git.example.com/b/two.git#refs/heads/abcdef1 " +
      "--repo-token-file token --memory notes:ro",
    { cwd: dir.path, env: { GH_TOKEN: "github-token" } },
  );
  const byType = engine.last().mounts.filter(({ type }) => type !== "file").toSorted((a, b) =>
    a.mount_path.localeCompare(b.mount_path)
  );
  assert.deepEqual([code, byType.map(({ access, checkout }) => [access, checkout])], [0, [
    ["read_only", undefined],
    ["read_write", { type: "branch", name: "main" }],
    ["read_write", { type: "branch", name: "abcdef1" }],
  ]]);
  const tokens = engine.workspace.sessionResources.all().flatMap(({ url, authorization_token }) =>
    url ? `${url} ${authorization_token}` : []
  );
  assert.deepEqual(tokens.sort(), [
    "https://git.example.com/b/two.git other-host-token",
    "https://github.com/a/one github-token",
  ]);
  assert.match(
    engine.last().blocks.join("\n"),
    /\/mnt\/memory\/notes\/ \(read-only\)[^]*in \/workspace\/one\.[^]*in \/workspace\/two\./,
  );
});

Deno.test("bad local input is exit 2, before anything is created", async () => {
  await using engine = await observed();
  await using dir = await tempDir({
    "a/x": "1",
    "b/x": "2",
    "empty/.env": "",
    "blank.md": " \n",
    "bad.json": '{"type": "strng"}',
    "ref.json": '{"$ref": "other.json"}',
    "tools.yaml": "- name: a\n  description: d\n  comand: ls\n",
  });
  const cases = {
    "--dir missing": /cannot read "missing"/,
    "--dir a/x": /cannot read "a\/x"/,
    "--dir empty": /no file to send/,
    "--file a": /--dir sends a folder/,
    "--file a/x --file b/x": /two files would be mounted/,
    "--dir a:/mnt/session/outputs": /keeps \/mnt\/session\/outputs/,
    "--repo https://github.com/a/b": /GITHUB_TOKEN/,
    "--repo https://github.com.example.org/a/b": /--repo-token-file/,
    "--repo https://me:hunter2secret@github.com/a/b": /no user name or token/,
    "--repo git@github.com:a/b.git": /not the https/,
    "--system-file blank.md": /is empty/,
    "--rubric blank.md": /is empty/,
    "--max-iterations 2": /needs --rubric/,
    "--output-schema bad.json": /Unknown type: "strng"/,
    "--output-schema ref.json": /failed to resolve \$ref: "other.json"/,
    "--max-cost 0": /more than 0/,
    "--max-cost 1 --output-dir a/x": /cannot save files/,
    "--tool lookup": /NAME=COMMAND/,
    "--tool lookup=ls --max-cost 1": /no custom tool "lookup"/,
    "--tools tools.yaml": /tools.yaml:3: .*"comand"[^]*Did you mean command/,
    "--continue --max-cost 1": /cannot be used together/,
    "--detach --output-dir out": /cannot be used together/,
    [`--metadata k=${"v".repeat(513)}`]: /too long/,
  };
  for (const [flags, message] of Object.entries(cases)) {
    const env = flags.includes("example.org") ? { GITHUB_TOKEN: "github-token" } : {};
    const { code, stderr } = await engine.ork(`run helper hi ${flags}`, { cwd: dir.path, env });
    assert.equal(code, 2, flags);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  assert.deepEqual(writes(engine), []);
});

Deno.test("--key continues the run with that metadata", async () => {
  await using engine = await observed();
  const runOf = async (line: string) =>
    /run (ses_\w+)/.exec((await engine.ork(`run ${line}`)).stderr)?.[1];
  const [first, second] = [
    await runOf("helper a --key ticket=1"),
    await runOf("helper b --key ticket=2"),
  ];
  await runOf("careful c --key ticket=1");
  assert.notEqual(first, second);
  assert.deepEqual([
    await runOf("helper d --key ticket=1 --title t"),
    await runOf("helper e --key ticket=2"),
  ], [first, second]);
  assert.match(
    (await engine.ork("run helper f --key ticket=1 --system other")).stderr,
    /system prompt is ignored/,
  );
  assert.equal((await engine.ork("run helper g --key ticket=1 --max-cost 1")).code, 2);
  await engine.ork("run helper h --key ticket=1 --model claude-haiku-4-5");
  assert.equal(engine.last().agent.model.id, "claude-haiku-4-5");
  await engine.api(`POST /v1/sessions/${first}/archive`);
  assert.ok(![first, second].includes(await runOf("helper i --key ticket=1")));
});
