// What `--dir` sends from a work tree, against Git's own listing.
import assert from "node:assert/strict";
import { workspace } from "../commands/runs/support.ts";
import { tempDir } from "../support/files.ts";

/** Runs `script` in a new repository, `repo`, whose user has a global ignore file. */
async function repository(script: string) {
  const dir = await tempDir({
    ".gitconfig": `[user]\nname = t\nemail = t@example.com\n[core]\nexcludesFile = ~/ignore
[protocol "file"]\nallow = always\n`,
    "ignore": "*.private\n",
  });
  const env = { HOME: dir.path, PATH: Deno.env.get("PATH"), GIT_CONFIG_NOSYSTEM: "1" };
  async function sh(script: string) {
    const prelude = `put() { for f; do mkdir -p "$(dirname "./$f")"; echo x > "./$f"; done; }
      save() { git add -A; git commit -qm x; }`;
    const { success, stdout, stderr } = await new Deno.Command("bash", {
      args: ["-ec", `${prelude}\n${script}`],
      cwd: dir.path,
      env,
      clearEnv: true,
    }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  }
  await sh(`git init -q repo; cd repo\n${script}`);
  return {
    ...dir,
    sh,
    /** The files on disk among those that Git lists. */
    listed: async (folder: string) =>
      (await sh(`cd '${folder}'; git ls-files -zco --exclude-standard --deduplicate |
        while IFS= read -rd '' f; do if [ -f "$f" ]; then printf '%s\\0' "$f"; fi; done`))
        .split("\0").filter(Boolean).sort(),
    async send(folder: string, more = {}) {
      let sent = [];
      await using engine = await workspace({
        script: ({ mounts }) =>
          sent = mounts.flatMap(({ mount_path }) => /^\/a\/(.*)/s.exec(mount_path)?.[1] ?? [])
            .sort(),
      });
      const { code, stderr } = await engine.ork(`run helper hi --dir '${folder}:/a'`, {
        cwd: dir.path,
        env: { ...env, ...more },
      });
      assert.equal(code, 0, stderr);
      return { sent, warnings: stderr.split("\n").filter((line) => line.startsWith("warning")) };
    },
  };
}

const AWKWARD = `
  put a gone sub/b sub/tracked.log sub/deep/c other/d was-file; save
  printf '*.log\\n/build\\n' > .gitignore; echo excluded > .git/info/exclude
  rm gone was-file; put was-file/inner new excluded me.private sub/me.private sub/new.log
  put 'a b' 'é"q' '-n' '*' ':(top)x' 'back\\slash' '[x]/y' 深い/字`;

const CASES = {
  "ignore files, and tracked files that are ignored or deleted": [AWKWARD, "repo"],
  "a subfolder": [AWKWARD, "repo/sub"],
  "a subfolder whose name is a pattern": [AWKWARD, "repo/[x]"],
  "a linked worktree": [
    `${AWKWARD}; git worktree add -q ../tree; cd ../tree; put excluded new me.private`,
    "tree",
  ],
  "a sparse checkout": [`${AWKWARD}; save; git sparse-checkout set --sparse-index sub`, "repo"],
  "a merge with a conflict": [
    `put a; save; git checkout -qb b; echo 1 > a; save; git checkout -q -; echo 2 > a; save
     git merge b || true`,
    "repo",
  ],
  "a repository with no commit": ["put a me.private", "repo"],
  "a repository that ignores everything": [
    "put sub/a; save; echo '*' > .gitignore; put sub/b",
    "repo/sub",
  ],
};

for (const [name, [script, folder]] of Object.entries(CASES)) {
  Deno.test(`--dir sends what Git lists: ${name}`, async () => {
    await using repo = await repository(script);
    const listed = await repo.listed(folder);
    assert.ok(listed.length > 0 && !listed.includes("me.private"));
    assert.deepEqual(await repo.send(folder), { sent: listed, warnings: [] });
  });
}

Deno.test("submodules and nested repositories are listed by their own rules", async () => {
  await using repo = await repository(`
    git init -q ../lib; (cd ../lib; put a kept.o; save; echo '*.o' > .gitignore; save)
    git submodule -q add ../lib lib; git submodule -q add ../lib absent; save
    git submodule -q deinit absent; put lib/new lib/new.o lib/me.private
    git init -q nested; put nested/a nested/me.private`);
  const lib = ["lib/.gitignore", "lib/a", "lib/kept.o", "lib/new"];
  assert.deepEqual(await repo.send("repo"), {
    sent: [".gitmodules", ...lib, "nested/a"],
    warnings: [],
  });
  await repo.sh("mkdir plain; mv repo/nested plain");
  assert.deepEqual((await repo.send("plain")).sent, ["nested/a"]);
});

Deno.test("a folder that is itself ignored is sent, less what the user always ignores", async () => {
  await using repo = await repository(
    "echo build > .gitignore; put build/a build/me.private build/deep/b",
  );
  assert.deepEqual((await repo.send("repo/build")).sent, ["a", "deep/b"]);
  assert.deepEqual((await repo.send("repo/build/deep")).sent, ["b"]);
});

Deno.test("odd names are reported, and a tracked folder that became a link is not followed", async () => {
  await using repo = await repository(`
    put a conf/key ../outside/key; save; rm -r conf; ln -s ../outside conf
    put $'line\\nbreak' $'latin\\xe9'`);
  const { sent, warnings } = await repo.send("repo");
  assert.deepEqual(sent, ["a"]);
  assert.match(warnings.join("\n"), /links to .*"conf"\n.*mounted: "latin\ufffd", "line\\nbreak"/);
});

Deno.test("listing runs no program that the repository names", async () => {
  await using repo = await repository(`
    put a out/b; echo unfetched > out/.gitignore; save; git config uploadpack.allowFilter true; cd ..
    git clone -q --filter=blob:none --sparse "file://$PWD/repo" clone; cd clone; put out/new sub/c
    printf '#!/bin/sh\\ntouch "$HOME/ran"; exit 1\\n' > ../program; chmod +x ../program
    cp ../program .git/hooks/post-index-change
    git config remote.origin.uploadpack "$HOME/program"; git config core.fsmonitor "$HOME/program"`);
  assert.deepEqual((await repo.send("clone")).sent, ["a", "out/new", "sub/c"]);
  assert.deepEqual((await repo.send("clone/sub")).sent, ["c"]);
  assert.ok(!repo.list().includes("ran"));
  await repo.listed("clone");
  assert.ok(repo.list().includes("ran"), "a plain git ls-files does run it");
});

Deno.test("inside another repository's hook, the folder's own repository is listed", async () => {
  await using repo = await repository(
    "put a.log; save; echo '*.log' > .gitignore; git init -q ../other",
  );
  const hook = { GIT_DIR: repo.join("other/.git"), GIT_INDEX_FILE: repo.join("other/.git/index") };
  assert.deepEqual((await repo.send("repo", hook)).sent, [".gitignore", "a.log"]);
});

Deno.test("where Git is missing or fails, the ignore files still hold, with a warning", async () => {
  await using repo = await repository(`put a b.log me.private; echo '*.log' > .gitignore
    mkdir -p ../.config/git; cp ../ignore ../.config/git/ignore`);
  const missing = await repo.send("repo", { PATH: repo.path });
  await repo.sh("rm -r .config; echo broken > repo/.git/index");
  const failing = await repo.send("repo");
  for (const { sent, warnings } of [missing, failing]) {
    assert.deepEqual(sent, [".gitignore", "a"]);
    assert.match(warnings[0], /git cannot list/);
  }
});
