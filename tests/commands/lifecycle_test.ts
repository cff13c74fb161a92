// The core commands against the stand-in engine, which refuses what the real one would.
import assert from "node:assert/strict";
import { tempDir } from "../support/files.ts";
import { workspace } from "./runs/support.ts";

async function user(behaviour?: Parameters<typeof workspace>[0]) {
  const engine = await workspace(behaviour);
  const dir = await tempDir({
    "notes/SKILL.md": "---\nname: notes\ndescription: Takes notes\n---\nWrite it down.\n",
    "totals.csv": "1,2\n",
  });
  return {
    engine,
    /** The trimmed output of a command that has to succeed. */
    async ork(line: string) {
      const { code, stdout, stderr } = await engine.ork(line, { cwd: dir.path });
      assert.equal(code, 0, `${line}: ${stderr}`);
      return stdout.trim();
    },
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
    },
  };
}

const KINDS = [
  ["agent", "--name mine --model claude-sonnet-4-6", "--name"],
  ["agent environments", "--name mine", "--name"],
  ["agent vaults", "--display-name mine", "--display-name"],
  ["agent memory-stores", "--name mine", "--name"],
];

for (const [group, flags, rename] of KINDS) {
  Deno.test(`${group}: create, rename, list and archive, all by name`, async () => {
    await using me = await user();
    const id = await me.ork(`${group} create ${flags} -o id`);
    await me.ork(`${group} update mine ${rename} ours`);
    assert.equal(await me.ork(`${group} get ours -o id`), id);
    assert.ok((await me.ork(`${group} list --all --limit 1 -o id`)).includes(id));
    await me.ork(`${group} archive ours`);
    assert.ok(!(await me.ork(`${group} list -o id`)).includes(id));
    assert.equal((await me.engine.ork(`${group} get mine`)).code, 4);
  });
}

Deno.test("a session is driven by hand, with a file, a skill and an output", async () => {
  await using me = await user({
    script: (turn) => (turn.writeFile("sum.txt", "3"), turn.say("done")),
  });
  await me.ork("agent skills create -f notes --display-title notes");
  await me.ork("agent update helper --skill custom:notes");
  const file = await me.ork("agent files create -f totals.csv -o id");
  const id = await me.ork("agent sessions create --agent helper --environment-id dev -o id");
  await me.ork(`agent sessions resources add --session ${id} --type file --file-id ${file}`);
  await me.ork(`agent sessions events send message --session ${id} --text sum`);
  assert.match(await me.ork(`runs tail ${id}`), /^done$/m);
  assert.equal(
    await me.ork(
      `agent sessions events list --session ${id} --all --limit 2 --query data[-1].type`,
    ),
    "session.status_idle",
  );
  const output = await me.ork(
    `agent sessions files list --session ${id} --query data[?filename=='sum.txt']|[0].id`,
  );
  assert.equal(await me.ork(`agent sessions files content ${output} --session ${id}`), "3");
  await me.ork(`agent sessions delete ${id}`);
  assert.equal((await me.engine.ork(`runs get ${id}`)).code, 4);
});

Deno.test("a memory keeps its versions, and a credential never gives its secret back", async () => {
  await using me = await user();
  await me.ork("agent memory-stores create --name facts");
  const memories = (words: string) =>
    me.ork(`agent memory-stores memories ${words} --memory-store facts`);
  const id = await memories("create --path /a.md --content one -o id");
  await memories(`update ${id} --content two`);
  assert.equal(await memories(`get ${id} --query content`), "two");
  assert.equal(
    await me.ork("agent memory-versions list --memory-store facts --query length(data)"),
    "2",
  );

  await me.ork("agent vaults create --display-name team");
  const auth =
    '{"type":"static_bearer","mcp_server_url":"https://mcp.example.com","token":"s3cret"}';
  await me.ork(`agent vaults credentials create --vault team --auth-json ${auth}`);
  assert.doesNotMatch(await me.ork("agent vaults credentials list --vault team"), /s3cret/);
});
