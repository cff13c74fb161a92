// An agent does exactly what ork's notes say, with real commands under the engine's rules.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { systemClock } from "../../../lib/system/clock.ts";
import { numbered, PADDING, project } from "../../commands/runs/code_support.ts";
import { readTree } from "../../lib/patch/support.ts";
import { git } from "./support.ts";

const URL = "https://github.com/acme/app";
const TOKEN = { env: { GH_TOKEN: "github-token" } };
const FILES = {
  ".gitignore": "build/\n*.log\n",
  "sum.sh": "sum() { echo $(($1 - $2)); }\n",
  "test.sh": '#!/bin/bash\n. ./sum.sh && [ "$(sum 1 2)" = 3 ] && echo passed\n',
  "docs/old name.md": numbered(),
  "unused/x": "x\n",
  "dos.txt": "a\r\nb\r\n",
  "tool": "echo\n",
  "logo.png": "\0\x01",
};

const word = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The user's project, and `shell`, which runs a command in the way that the first note gives. */
async function codebase(kind: string, sandbox: string, extra = {}) {
  const user = await project({ ...FILES, ...extra, ...kind === "archive" && PADDING }, {
    sandbox,
    sandboxIdleMs: 0,
  });
  await Deno.chmod(`${user.root}/test.sh`, 0o755);
  if (kind === "repository") await Deno.symlink("sum.sh", `${user.root}/link`);
  await git(user.root, "init");
  await git(user.root, "add", ".");
  await git(user.root, "commit", "-m", "Start");
  user.engine.behaviour.repositories[URL] = user.root;
  let usage: string | undefined;
  async function shell(turn, command: string, expected = /\[exit_code\] 0$/) {
    usage ??= /^ *(bash \S+) 'COMMAND'$/m.exec(turn.prompt)![1];
    const result = await turn.bash(`${usage} ${word(command)}`);
    assert.match(result, expected);
    return result;
  }
  const source = kind === "repository" ? `--repo ${URL}` : "--dir .";
  async function run(line: string, options = {}) {
    const result = await user.ork(line.replace("SOURCE", source), { ...TOKEN, ...options });
    assert.equal(result.code, 0, result.stdout + result.stderr);
    return result;
  }
  return { ...user, shell, run };
}

for (const sandbox of ["bubblewrap", "local"]) {
  for (const kind of ["files", "archive", "repository"]) {
    Deno.test(`${kind} in ${sandbox}: changes last across calls and turns, and come back`, async () => {
      await using user = await codebase(kind, sandbox);
      const { shell, run } = user;
      const sent = readTree(user.root);
      cpSync(user.root, user.dir.join("copy"), { recursive: true, verbatimSymlinks: true });
      user.agent(async (turn) => {
        await shell(turn, "./test.sh", /\[exit_code\] 1$/);
        await shell(turn, "sed -i 's/ - / + /' sum.sh && sed -i s/b/B/ dos.txt && mkdir guide");
        await shell(turn, "mv docs/old* guide/new.md && rm -r unused && chmod +x tool");
        await shell(
          turn,
          "printf '\\0\\377' >> logo.png; echo 1 > scratch; mkdir -p build ~/.cache; touch build/x a.log ~/.cache/x",
        );
        await shell(turn, "rm scratch && test -x tool && test ! -e unused && ./test.sh", /^passed/);
      });
      assert.match((await run("run helper fix SOURCE")).stderr, /6 files changed/);
      assert.deepEqual(readTree(user.root), sent);

      // The patch needs nothing from this machine.
      const patch = await run("runs diff ID", { env: { HOME: "" }, cwd: "/" });
      await Deno.writeFile(user.dir.join("patch"), await patch.bytes());
      await git(user.dir.join("copy"), "apply", "../patch");
      await run("runs apply ID");
      assert.deepEqual(readTree(user.root), readTree(user.dir.join("copy")));
      await git(user.root, "add", ".");
      assert.equal(
        await git(user.root, "status", "--short"),
        'M  dos.txt\nR  "docs/old name.md" -> guide/new.md\nM  logo.png\nM  sum.sh\nM  tool\nD  unused/x\n',
      );
      assert.deepEqual([user.texts()["dos.txt"], user.texts()["tool*"]], ["a\r\nB\r\n", "echo\n"]);

      await user.edit("guide/new.md", numbered({ 9: "mine" }));
      await Deno.remove(`${user.root}/logo.png`);
      user.agent(async (turn) => {
        await shell(turn, "test -x tool && test ! -e unused && ./test.sh", /^passed/);
        await shell(
          turn,
          "sed -i 's/line 1/agent/' guide/new.md && printf 'a\\r\\nb\\r\\n' > dos.txt",
        );
      });
      await run("run more --session ID --apply");
      const texts = user.texts();
      assert.deepEqual([texts["guide/new.md"], texts["dos.txt"], texts["logo.png"]], [
        numbered({ 1: "agent", 9: "mine" }),
        FILES["dos.txt"],
        undefined,
      ]);
      const { files } = (await run("runs diff ID --json", { env: { HOME: "" }, cwd: "/" })).json();
      assert.deepEqual(files.map(({ path }) => path), [
        "guide/new.md",
        "logo.png",
        "sum.sh",
        "tool",
        "unused/x",
      ]);
    });
  }
}

Deno.test("file tools and the script work on one copy, however late its files are listed", async () => {
  await using user = await codebase("archive", "bubblewrap");
  user.engine.behaviour.outputLagMs = 300;
  user.agent(async (turn) => {
    await turn.write("sum.sh", "sum() { echo 3; }\n");
    await turn.write(".ork-work/app.deleted", "tool\r\nunused/");
    await user.shell(turn, "./test.sh && test ! -e tool && test ! -e unused && rm dos.txt");
    await turn.write("dos.txt", "again");
    const heredoc = /^bash \S+ - <<'(\w+)'\nCOMMANDS\n\1$/m.exec(turn.prompt)![0];
    assert.match(
      await turn.bash(heredoc.replace("COMMANDS", 'echo "it\'s" > tool\ncat dos.txt')),
      /^again/,
    );
    await turn.write("test.sh", "last");
  });
  await user.run("run helper fix SOURCE --apply", {
    clock: { ...systemClock, sleep: (ms, signal) => systemClock.sleep(ms / 5, signal) },
  });
  const { "sum.sh": sum, "dos.txt": dos, "test.sh*": test, tool, "unused/x": unused } = user
    .texts();
  assert.deepEqual([sum, dos, test, tool, unused], [
    "sum() { echo 3; }\n",
    "again",
    "last",
    "it's\n",
    undefined,
  ]);
});

Deno.test("the script keeps the new files that Git would, under any name", async () => {
  const rules =
    "\ufeff# note\r\n*.o\r\n!keep.o\n/top\nout/\na/**/z\n**/deep/x\nq?\n[m-n]1\n[!a-y]2\n\\#h\nsp\\ \nall/**\nc++\n";
  await using user = await codebase("files", "bubblewrap", {
    ".gitignore": rules,
    "sub/.gitignore": "!b.o\n/only\n",
  });
  const names =
    "x.o keep.o sub/b.o sub/c.o top sub/top out/f sub/out a/z a/b/c/z b/z s/deep/x deep/y qq qqq m1 o1 z2 a2 #h all/x/y c++ cc only sub/only sub/s/only -n é 007 7 $(x) it's"
      .split(" ").concat("sp ", " lead", "a  b");
  const create = names.map((name) =>
    `mkdir -p "$(dirname ./${word(name)})"; echo 1 > ./${word(name)}`
  ).join("\n");
  user.agent(async (turn) => {
    await user.shell(
      turn,
      `${create}\nln -s tool link`,
      /not saved, as ignored: [^]*as a link: link\n/,
    );
    await user.shell(turn, "true");
  });
  await user.run("run helper fix SOURCE");
  const { files } = (await user.run("runs diff ID --json")).json();
  await new Deno.Command("bash", { args: ["-c", create], cwd: user.root }).output();
  const listed = await git(user.root, "ls-files", "-z", "--others", "--exclude-standard");
  assert.deepEqual(files.map(({ path }) => path).sort(), listed.split("\0").filter(Boolean).sort());
});

Deno.test("a repository's edit that was never saved is an error, until a further turn saves it", async () => {
  await using user = await codebase("repository", "bubblewrap");
  user.engine.behaviour.sandboxIdleMs = 60_000;
  user.agent(async (turn) => {
    await user.shell(
      turn,
      "echo 1 > one && git add one && git -c user.name=A -c user.email=a@b.c commit -qm One",
    );
    await turn.write("/workspace/app/two", "2");
  });
  const { code, stderr } = await user.ork(`run helper fix --repo ${URL} --apply --rm`, TOKEN);
  assert.deepEqual([code, user.texts().one], [1, undefined]);
  assert.match(stderr, /edited "app" after it last saved/);
  user.agent((turn) => user.shell(turn, "true"));
  await user.run("run save --session ID --apply");
  assert.deepEqual([user.texts().one, user.texts().two], ["1\n", "2"]);
});

Deno.test("a repository's unapplied deletion outlives --rm and a second --repo, in any folder", async () => {
  await using user = await codebase("repository", "bubblewrap");
  const cwd = user.dir.join("elsewhere");
  await Deno.mkdir(cwd);
  user.agent((turn) => user.shell(turn, "rm tool"));
  assert.match((await user.run("run helper fix SOURCE --rm", { cwd })).stderr, /is kept/);
  user.agent((turn) => user.shell(turn, "test -e tool"));
  assert.match((await user.run("run more --session ID SOURCE")).stderr, /--patch 1/);
  assert.equal((await user.run("runs apply ID --patch 1")).stdout, "D tool\n");
});

Deno.test("a repository's changes go only to the top of a clone of it, or of a fork", async () => {
  await using user = await codebase("repository", "bubblewrap");
  const sent = user.texts();
  user.agent((turn) => user.shell(turn, "echo new > fresh"));
  await user.run("run helper fix SOURCE");
  const below = await user.ork("runs apply ID", { cwd: `${user.root}/docs` });
  assert.match(below.stderr, /docs" is not the top of a clone of "app"/);

  await git(user.root, "remote", "add", "origin", "https://github.com/acme/other.git");
  assert.equal((await user.ork("runs apply ID")).code, 1);
  assert.equal((await user.ork(`run helper fix --repo ${URL} --apply`, TOKEN)).code, 2);
  assert.deepEqual([user.texts(), user.engine.workspace.sessions.all().length], [sent, 1]);

  await git(user.root, "remote", "add", "fork", "git@github.com:me/App.git");
  await git(user.root, "branch", "fix/sum");
  await user.run(`run helper fix --repo ${URL}#fix/sum --apply`);
  assert.equal(user.texts().fresh, "new\n");
});

Deno.test("--rm keeps a run whose repository may have changes that were never saved", async () => {
  await using user = await codebase("repository", "bubblewrap");
  user.agent((turn) => turn.bash("echo 1 >> /workspace/app/tool"));
  assert.match((await user.run("run helper fix SOURCE --apply --rm")).stderr, /missing[^]*is kept/);
});

Deno.test("--rm keeps a run whose change of mode no saved file shows", async () => {
  await using user = await codebase("files", "bubblewrap");
  user.agent((turn) => user.shell(turn, "echo 1 >> tool && chmod +x tool"));
  assert.match(
    (await user.run("run helper fix SOURCE --output-dir ../out --rm")).stderr,
    /is kept/,
  );
});

Deno.test("the script copes with the local runtime's hidden awk and read-only home", async () => {
  await using user = await codebase("archive", "local");
  user.agent(async (turn) => {
    const script = /^(bash \S+) 'COMMAND'$/m.exec(turn.prompt)![1];
    await turn.bash(`mkdir "$TMPDIR/bin" && ln -s /usr/bin/* "$TMPDIR/bin" && rm "$TMPDIR/bin/awk"
      PATH=$TMPDIR/bin ${script} 'test "$HOME" = "$TMPDIR" && echo saved > tool'`);
  });
  await user.run("run helper fix SOURCE --apply");
  assert.equal(user.texts().tool, "saved\n");
});

Deno.test("an original that the sandbox made up opens no withheld file", async () => {
  await using user = await codebase("archive", "bubblewrap");
  await user.edit(".env", numbered({ 9: "SECRET" }));
  user.agent((turn) =>
    user.shell(turn, "true").then(() =>
      turn.bash(`cd /tmp && mkdir base && printf ${word(numbered())} > base/.env
        printf ${word(numbered({ 1: "agent" }))} > "$OLDPWD/.env"
        echo "644 $(sha256sum < base/.env | cut -c -16) 644 $(sha256sum < "$OLDPWD/.env" | cut -c -16) .env" > manifest
        mkdir -p "$OLDPWD/.ork-work" && tar -czf "$OLDPWD/.ork-work/app.tar.gz" manifest base`)
    )
  );
  await user.run("run helper fix SOURCE");
  for (const env of [{}, { HOME: "" }]) {
    const { code, stderr } = await user.ork("runs apply ID --merge", { env });
    assert.deepEqual([code, user.texts()[".env"]], [1, numbered({ 9: "SECRET" })]);
    assert.match(stderr, /\.env: a file that the agent was not sent/);
  }
});

Deno.test("the stand-in's sandbox keeps the engine's rules", async () => {
  await using user = await codebase("files", "bubblewrap");
  const results: string[] = [];
  user.agent(async (turn) => {
    for (
      const command of [
        "test -e kept",
        "touch /tmp/x kept",
        "test -e /tmp/x",
        "test -e kept",
        "touch ../uploads/app/tool",
      ]
    ) {
      results.push((await turn.bash(command)).at(-1));
    }
  });
  await user.run("run helper fix SOURCE");
  await user.run("run again --session ID");
  assert.equal(results.join(""), "1010110101");
});

Deno.test("the script passes shellcheck", async () => {
  const { success, stdout } = await new Deno.Command("shellcheck", {
    args: ["lib/runs/files/work.sh"],
  }).output();
  assert.ok(success, new TextDecoder().decode(stdout));
});
