import assert from "node:assert/strict";
import { InterruptedError } from "../../../../lib/base/errors.ts";
import { type Emulator, emulator } from "../../../support/emulator.ts";

/** Asks for confirmations one after another, and collects the answers. */
function confirming(terminal: Emulator, ...messages: string[]) {
  const answers: boolean[] = [];
  void (async () => {
    for (const message of messages) {
      answers.push(await terminal.context.prompts.confirm({ message }));
    }
  })();
  return answers;
}

Deno.test("a letter, its word or the arrows answer a confirmation, with Enter", async () => {
  const ways = { "Y Enter": true, "y e s Enter": true, "Down Enter": true, "n Enter": false };
  for (const [keys, expected] of Object.entries({ ...ways, "Up Enter": false })) {
    using terminal = emulator();
    const answers = confirming(terminal, "Delete it?");
    await terminal.waitFor(/Delete it\?\n +y +Yes\n +n +No/);
    await terminal.press(...keys.split(" "));
    await terminal.pass(1000);
    assert.deepEqual(answers, [expected], keys);
    assert.equal(await terminal.screen(), `? Delete it? ${expected ? "Yes" : "No"}`);
    assert.equal(terminal.captured(), false);
  }
});

Deno.test("a letter alone answers nothing, however long it stands, and can be changed", async () => {
  using terminal = emulator();
  const answers = confirming(terminal, "Delete it?");
  await terminal.waitFor(/Delete it\?/);
  for (const letter of "yn") {
    await terminal.type(letter, 60_000);
    await terminal.waitFor(/Enter confirms/);
    assert.deepEqual(answers, []);
  }
  await terminal.press("Enter");
  assert.deepEqual(answers, [false]);
});

Deno.test("what was typed before a question does not answer it", async () => {
  for (const early of ["actually stop", "y", "y\n", "yes\n", "\n", "\x1b[B\n", "n\n", "\x1b"]) {
    using terminal = emulator();
    await terminal.send(early);
    const answers = confirming(terminal, "Allow?");
    await terminal.waitFor(/Allow\?/);
    await terminal.pass(10_000);
    assert.deepEqual(answers, [], early);
    await terminal.press("y", "Enter");
    assert.deepEqual(answers, [true], early);
  }
});

Deno.test("a sentence answers nothing, wherever in it the question comes", async () => {
  for (
    const sentence of ["actually\r", "yes but not yet\r", "you may\r", "no, why\r", "y u do y\r"]
  ) {
    for (const gapMs of [10, 150, 500]) {
      for (let at = 0; at <= sentence.length; at++) {
        using terminal = emulator();
        await terminal.type(sentence.slice(0, at), gapMs);
        const answers = confirming(terminal, "Allow?");
        await terminal.pass(gapMs);
        await terminal.type(sentence.slice(at), gapMs);
        await terminal.pass(10_000);
        assert.deepEqual(answers, [], `${sentence} at ${at}, every ${gapMs} ms`);
      }
    }
  }
});

Deno.test("a question waits for a pause in the typing", async () => {
  using terminal = emulator();
  await terminal.type("actua");
  const answers = confirming(terminal, "Allow?");
  await terminal.type("ll", 1000);
  assert.equal(await terminal.screen(), "  A question is waiting until you pause.");
  await terminal.waitFor(/^\? Allow\?/);
  assert.deepEqual(answers, []);
});

Deno.test("a paste answers nothing, with or without its brackets", async () => {
  const pastes = [
    ["\x1b[200~y\x1b[201~", "\r"],
    ["\x1b[200~first\r", "y\r", "\x1b[201~"],
    ["y\rand more"],
    ["first\r", "y\r", "yes\r"],
  ];
  for (const parts of pastes) {
    using terminal = emulator();
    const answers = confirming(terminal, "Allow?");
    await terminal.waitFor(/Allow\?/);
    for (const part of parts) await terminal.send(part, 150);
    await terminal.waitFor(/not an answer/);
    await terminal.pass(10_000);
    assert.deepEqual(answers, [], JSON.stringify(parts));
  }
});

Deno.test("the Enter after a y does not answer the next question, however late it is", async () => {
  for (const gapMs of [0, 50, 620, 900, 5000]) {
    using terminal = emulator();
    const answers = confirming(terminal, "First?", "Second?");
    await terminal.waitFor(/First\?/);
    await terminal.send("y", gapMs);
    await terminal.send("\r", 10_000);
    assert.deepEqual(answers, [true], `${gapMs} ms`);
    await terminal.press("n", "Enter");
    assert.deepEqual(answers, [true, false]);
  }
});

Deno.test("Esc, Ctrl-C and a withdrawal end a question with no answer", async () => {
  for (const key of ["Escape", "C-c", undefined]) {
    using terminal = emulator();
    const withdrawal = new AbortController();
    const ended = assert.rejects(
      terminal.context.prompts.confirm({ message: "Allow?", signal: withdrawal.signal }),
      key ? InterruptedError : /withdrawn/,
    );
    await terminal.waitFor(/Allow\?/);
    if (key) await terminal.press(key);
    else withdrawal.abort(new Error("withdrawn"));
    await ended;
    assert.deepEqual([await terminal.screen(), terminal.captured()], [
      "? Allow? (no answer)",
      false,
    ]);
  }
});

Deno.test("a secret is never shown, and a pasted line break is no part of it", async () => {
  using terminal = emulator();
  const secret = terminal.context.prompts.secret({ message: "API key" });
  await terminal.waitFor(/API key/);
  await terminal.paste(`${"hunter2".repeat(200)}\n`);
  await terminal.press("Enter");
  assert.equal(await secret, "hunter2".repeat(200));
  assert.doesNotMatch(terminal.written, /hunter/);
});

Deno.test("a long list scrolls with its cursor on a short screen", async () => {
  using terminal = emulator({ rows: 7 });
  const choices = Array.from({ length: 30 }, (_, value) => ({ value, label: `item ${value}` }));
  const picked = terminal.context.prompts.pick({ message: "Which?", choices });
  await terminal.waitFor(/1 of 30/);
  await terminal.press(...Array(12).fill("Down"));
  assert.equal(
    await terminal.screen(),
    "? Which?\n›\n  item 10\n  item 11\n● item 12\n  Search by typing. 13 of 30",
  );
  await terminal.press("Enter");
  assert.equal(await picked, 12);
});

Deno.test("every question obeys ORCA_ASCII and NO_COLOR, and TERM=dumb gets no escape", async () => {
  const forbidden = [
    [{ ORCA_ASCII: "1" }, /[^\0-~]/],
    [{ NO_COLOR: "1" }, /\[\d+m/],
    [{ TERM: "dumb" }, new RegExp("\x1b")],
  ] as const;
  for (const [env, pattern] of forbidden) {
    using terminal = emulator({ env, columns: 40 });
    const { prompts } = terminal.context;
    const choices = [{ value: 1, label: "long ".repeat(20) }, { value: 2, label: "short" }];
    const questions = [
      [() => prompts.pick({ message: "Pick", choices }), "s h o r t", 2],
      [() => prompts.confirm({ message: "Sure" }), "Down Down", false],
      [() => prompts.text({ message: "Name" }), "a x Backspace b", "ab"],
      [() => prompts.compose({ message: "> ", history: [] }), "a M-Enter b", "a\nb"],
    ] as const;
    for (const [ask, keys, expected] of questions) {
      const answer = ask();
      await terminal.pass(100);
      await terminal.press(...keys.split(" "), "Enter");
      assert.equal(await answer, expected);
    }
    assert.doesNotMatch(terminal.written, pattern);
    assert.match(await terminal.screen(), /\bab\n> a\n {2}b$/);
  }
});
