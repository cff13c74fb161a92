import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { apiError } from "../../support/server.ts";
import { onScreen } from "./screen.ts";
import { heldScript, workspace } from "./support.ts";

const echo = (turn) => turn.say(`re: ${turn.blocks[0]}`);

/** A chat whose `say` sends a line and waits for the next prompt. */
async function chatting(...args: Parameters<typeof onScreen>) {
  const terminal = onScreen(...args);
  const ready = () => terminal.waitFor(/\n\n›$/);
  await ready();
  return Object.assign(terminal, {
    async say(...lines: string[]) {
      for (const line of lines) {
        await terminal.enter(line);
        await ready();
      }
      return await terminal.screen();
    },
    async leave() {
      await terminal.press("C-d");
      assert.deepEqual([await terminal.exited, terminal.captured()], [0, false]);
      return await terminal.final();
    },
  });
}

const countOf = (engine, type: string) =>
  engine.log().entries.filter(({ event }) => event.type === type).length;

Deno.test("a conversation is one session, outlives a failed turn, and says how to resume", async () => {
  await using engine = await workspace({
    script: (turn) => turn.prompt === "fail" ? Promise.reject(new Error("no credit")) : echo(turn),
  });
  using chat = await chatting(engine, "chat helper");
  await chat.say("one", "fail", "two");
  assert.equal(
    await chat.leave(),
    `Chat with helper. /help lists the commands and keys.

› one

re: one

› fail

error: no credit

› two

re: two

Resume with: ork chat --session ID`,
  );
  assert.equal(engine.workspace.logs.size, 1);
});

Deno.test("a resumed chat shows its last turns, and the history of the chat before", async () => {
  await using engine = await workspace({ script: echo });
  await using dir = await tempDir();
  const env = { ORCA_CONFIG_DIR: dir.path };
  using first = await chatting(engine, "chat helper", { env });
  await first.say("one", "two", "three", "four");
  await first.leave();
  using chat = await chatting(engine, `chat --session ${engine.log().session.id}`, { env });
  assert.match(await chat.screen(), /\n1 earlier turn: ork runs get ses_\w+\n\n› two\n\nre: two\n/);
  await chat.press("Up", "Up");
  assert.match(await chat.say(" again"), /re: four\n\n› three again\n\nre: three again\n/);
  await chat.leave();
});

Deno.test("files are mounted once, even if the first message fails", async () => {
  await using engine = await workspace();
  await using dir = await tempDir({ "a.txt": "a", "b.txt": "b" });
  async function chat(line: string) {
    using terminal = await chatting(engine, line, { cwd: dir.path });
    await terminal.say("1", "2", "3");
    assert.match(await terminal.leave(), /broken/);
  }
  engine.inject(/^POST \/v1\/sessions$/, () => apiError(500, "broken"));
  await chat("chat helper --file a.txt");
  const { id } = engine.log().session;
  engine.inject(/^POST .*resources$/, () => apiError(500, "broken"));
  await chat(`chat --session ${id} --file b.txt`);
  const { resources } = await engine.api(`GET /v1/sessions/${id}`);
  assert.deepEqual(resources.map(({ mount_path }) => mount_path.split("/").at(-1)).sort(), [
    "a.txt",
    "b.txt",
  ]);
});

Deno.test("commands start no session, and text that only looks like one is sent", async () => {
  await using engine = await workspace({ script: echo });
  using chat = await chatting(engine, "chat helper");
  const screen = await chat.say("/help", "/cost", "/exti", "/file", "/file missing.txt");
  for (
    const shown of [
      /\/file PATH +Attach/,
      /Nothing has been spent/,
      /Did you mean \/exit/,
      /needs the path/,
      /cannot read "missing.txt"/,
    ]
  ) {
    assert.match(screen, shown);
  }
  assert.equal(engine.workspace.logs.size, 0);
  for (const text of ["/etc/hosts is wrong", "/tmp", "/exit codes are odd", " /exit"]) {
    assert.ok((await chat.say(text)).endsWith(`re: ${text.trim()}\n\n›`), text);
  }
  assert.match(await chat.say("/cost"), /Input: +480 tokens\n[^]*Cost: +\$0\.0035 \(estimated\)/);
  await chat.send("/ex");
  await chat.press("Tab", "Enter");
  assert.equal(await chat.exited, 0);
});

Deno.test("/file completes a path, takes one that was dropped, and tells the agent", async () => {
  const prompts: string[] = [];
  await using engine = await workspace({ script: (turn) => void prompts.push(turn.prompt) });
  await using dir = await tempDir({ "data/sales.csv": "1", "my 9:30.txt": "2" });
  using chat = await chatting(engine, "chat helper", { cwd: dir.path });
  await chat.press("/", "f", "Tab", "d", "Tab", "Tab");
  await chat.say("", "/file 'my 9:30.txt' ", "look");
  assert.match(await chat.leave(), /\(empty answer\)/);
  assert.match(prompts.join(), /^look\n[^]*uploads\/sales\.csv[^]*uploads\/my 9:30\.txt/);
});

Deno.test("text typed during a turn is shown, kept, and not sent", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  using chat = await chatting(engine, "chat helper");
  await chat.enter("one");
  await chat.waitFor(/started/);
  await chat.enter("and then");
  await chat.waitFor(/working.*\n› and then$/);
  release();
  await chat.waitFor(/finished one\n\n› and then$/);
  assert.equal(countOf(engine, "user.message"), 1);
  assert.match(await chat.say(" two"), /finished and then two/);
  await chat.leave();
});

Deno.test("Ctrl-C or Esc in a turn sends an interrupt, and the chat goes on", async () => {
  for (const key of ["C-c", "Escape"]) {
    const { script, release } = heldScript();
    await using engine = await workspace({ script });
    using chat = await chatting(engine, "chat helper");
    await chat.enter("one");
    await chat.waitFor(/started/);
    engine.inject(/^POST .*events$/, (pass) => pass().finally(release));
    await chat.press(key);
    await chat.waitFor(/\(cancelled\)\n\n›$/);
    assert.match(await chat.say("two"), /started\n\nfinished two\n\n›$/);
    assert.equal(countOf(engine, "user.interrupt"), 1);
    await chat.leave();
  }
});

Deno.test("Ctrl-C while a message is on its way interrupts its turn, and not the chat", async () => {
  const { script, release } = heldScript();
  await using engine = await workspace({ script });
  using chat = await chatting(engine, "chat helper");
  const [arrived, slow] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  engine.inject(/^POST .*events$/, (pass) => {
    arrived.resolve();
    return slow.promise.then(pass);
  });
  engine.inject(/^POST .*events$/, (pass) => pass().finally(release));
  await chat.enter("one");
  await arrived.promise;
  await chat.press("C-c");
  slow.resolve();
  await chat.waitFor(/Interrupting[^]*\n\n›$/);
  assert.equal(countOf(engine, "user.interrupt"), 1);
  await chat.leave();
});

Deno.test("Ctrl-C at an approval cancels that turn, and a tool stays allowed over turns", async () => {
  await using engine = await workspace();
  using chat = await chatting(engine, "chat careful");
  await chat.enter("one");
  await chat.waitFor(/Allow bash\?\n/);
  await chat.press("C-c");
  await chat.waitFor(/\(cancelled\)\n\n›$/);
  await chat.enter("two");
  await chat.waitFor(/Allow bash\?\n/);
  await chat.press("a");
  await chat.say("", "three");
  assert.deepEqual((await chat.leave()).match(/said: \w+/g), ["said: two", "said: three"]);
});

Deno.test("a paused run asks its pending question at once, and each turn is shown once", async () => {
  await using engine = await workspace();
  await engine.ork("run careful one --approve bash");
  const { id } = engine.log().session;
  assert.equal((await engine.ork(`run --session ${id} two`)).code, 5);
  using chat = onScreen(engine, `chat --session ${id}`);
  await chat.waitFor(/You said: one\n\n› two\n[^]*\$ ls \/workspace\n\? Allow bash\?\n/);
  await chat.press("y", "Enter");
  const screen = await chat.waitFor(/You said: two\n\n›$/);
  assert.deepEqual([screen.match(/^› \w+/gm), screen.match(/\$ ls/g)?.length], [
    ["› one", "› two"],
    2,
  ]);
  await chat.press("C-d");
  assert.equal(await chat.exited, 0);
});

Deno.test("/download saves the agent's files, and runs get lists them", async () => {
  await using engine = await workspace({ script: (turn) => turn.writeFile("report.md", "text") });
  await using dir = await tempDir();
  using chat = await chatting(engine, "chat helper", { cwd: dir.path });
  assert.match(await chat.say("/download"), /no files before the first message/);
  await chat.say("write");
  const { id } = engine.log().session;
  while ((await engine.api(`GET /v1/sessions/${id}/files`)).data.length === 0) await chat.screen();
  assert.match(await chat.say("/download", "/download 'my files'"), /Saved 1 file in my files/);
  await chat.leave();
  assert.deepEqual([await dir.read(`${id}/report.md`), await dir.read("my files/report.md")], [
    "text",
    "text",
  ]);
  assert.match(
    (await engine.ork(`runs get ${id}`, { terminal: true })).stdout,
    /Outputs: +report\.md/,
  );
});

Deno.test("/diff shows the changes to the folder, and /apply merges them, turn by turn", async () => {
  await using engine = await workspace({
    script: (turn) => turn.write("a.txt", `${turn.blocks[0]}\n`),
  });
  await using dir = await tempDir({ "app/a.txt": "old\n" });
  const options = { cwd: dir.join("app"), env: { XDG_STATE_HOME: dir.path } };
  using chat = await chatting(engine, "chat helper --dir .", options);
  assert.match(await chat.say("/diff"), /no changes before the first message/);
  assert.match(await chat.say("first", "/diff"), /^-old\n\+first$/m);
  assert.match(await chat.say("/apply"), /M a.txt\nChanged 1 file in this folder/);
  await chat.say("second", "/apply");
  assert.equal(await dir.read("app/a.txt"), "second\n");
  await Deno.writeTextFile(dir.join("app/a.txt"), "mine\n");
  assert.match(await chat.say("third", "/apply --marge"), /--merge, --all or nothing/);
  await chat.enter("/new\\");
  assert.match(await chat.say("/diff"), /Did you mean .*\/new.* or .*\/diff/);
  await chat.say("/apply --merge");
  await chat.leave();
  assert.match(await dir.read("app/a.txt"), /^<{7}.*\nmine\n[^]*third\n>{7}/);
});

Deno.test("/new starts another run, which asks again and keeps the denials", async () => {
  await using engine = await workspace({
    async script(turn) {
      await turn.tool("write", { path: "a", content: "" }, "written");
      await turn.tool("bash", { command: "ls" }, "a");
    },
  });
  using chat = await chatting(engine, "chat careful --deny write");
  await chat.enter("one");
  await chat.waitFor(/Allow bash\?\n/);
  await chat.press("a");
  await chat.say("");
  const first = engine.log().session;
  assert.ok((await chat.say("/new")).includes(`Resume with: ork chat --session ${first.id}`));
  await chat.enter("two");
  await chat.waitFor(/› two[^]*Allow bash\?\n/);
  await chat.press("n", "Enter");
  await chat.say("");
  await chat.leave();
  const second = engine.log().session;
  assert.notEqual(second.id, first.id);
  assert.deepEqual(engine.log().toolsRun, []);
});

Deno.test("with a prompt, a terminal gets the answer rendered, and --full hides nothing", async () => {
  await using engine = await workspace({
    async script(turn) {
      await turn.tool("bash", { command: "yes" }, "y\n".repeat(50));
      await turn.say("**Bold**");
    },
  });
  for (const command of ["chat", "run"]) {
    using terminal = onScreen(engine, `${command} helper hi --full`);
    assert.match(await terminal.final(), /└ y\n( {4}y\n){49}\nBold/);
  }
});

Deno.test("neither Ctrl-Z nor Esc in a turn repeats or splits the text that is being written", async () => {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  await using engine = await workspace({
    script: (turn) => turn.say("one whole sentence", () => turn.until(promise)),
  });
  using chat = await chatting(engine, "chat helper");
  await chat.enter("hi");
  await chat.waitFor(/\none\n\n. writing .* Esc interrupts$/);
  await chat.press("C-z");
  await chat.waitFor(/› hi\n\[stopped\]\n\none\n\n. writing/);
  engine.inject(/^POST .*events$/, (pass) => pass().finally(release));
  await chat.press("Escape");
  await chat.waitFor(/\[stopped\]\nInterrupting.*\n\none whole sentence\n\(cancelled\)\n\n›$/);
  await chat.leave();
});
