import assert from "node:assert/strict";
import * as fc from "fast-check";
import { execute } from "../../../lib/patch/execute.ts";
import { mergeText } from "../../../lib/patch/merge.ts";
import { planSteps } from "../../../lib/patch/plan.ts";
import { tempDir } from "../../support/files.ts";
import { changeBetween, readTree, trees, writeTree } from "./support.ts";

const plan = (change, root: string) =>
  planSteps(change, { root, isWithheld: () => Promise.resolve(false) });
const isOpen = ({ conflict, write, remove }) => Boolean(conflict ?? write ?? remove);
const file = (text: string) => ({ bytes: new TextEncoder().encode(text), executable: false });

Deno.test("any change turns the folder that was sent into the agent's, and then has no more to do", async () => {
  await fc.assert(
    fc.asyncProperty(trees, trees, async (old, fresh) => {
      await using change = await changeBetween(old, fresh);
      await using dir = await tempDir();
      writeTree(dir.path, old);
      await execute(dir.path, await plan(change, dir.path));
      assert.deepEqual(readTree(dir.path), fresh);
      assert.deepEqual((await plan(change, dir.path)).filter(isOpen), []);
    }),
    { seed: 1, numRuns: 60 },
  );
});

Deno.test("a file of the user's own survives any change, even one that is forced with markers", async () => {
  await fc.assert(
    fc.asyncProperty(trees, trees, trees, async (old, fresh, mine) => {
      await using change = await changeBetween(old, fresh);
      await using dir = await tempDir();
      const marked = Object.fromEntries(
        Object.keys(mine).map((path) => [path, file(`only the user has ${path}\n`)]),
      );
      writeTree(dir.path, marked);
      await execute(dir.path, await plan(change, dir.path));
      const survivors = Object.values(readTree(dir.path))
        .filter(({ bytes }) => new TextDecoder().decode(bytes).includes("only the user"));
      assert.equal(survivors.length, Object.keys(mine).length);
    }),
    { seed: 2, numRuns: 60 },
  );
});

Deno.test("an apply that was killed between a move's two halves is finished by the next", async () => {
  const lines = "1\n2\n3\n4\n5\n6\n";
  await using change = await changeBetween({ old: file(lines) }, { fresh: file(`${lines}7\n`) });
  await using dir = await tempDir({ old: `0\n${lines}` });
  const [step] = await plan(change, dir.path);
  await execute(dir.path, [{ entry: step.entry, write: step.write }]);
  await execute(dir.path, await plan(change, dir.path));
  assert.deepEqual([dir.list(), await dir.read("fresh")], [["fresh"], `0\n${lines}7\n`]);
});

Deno.test("a file that is saved between the plan and its write is kept, and merged next time", async () => {
  const lines = "1\n2\n3\n4\n5\n6\n";
  await using change = await changeBetween(
    { edited: file(`e\n${lines}`), moved: file(lines.repeat(2)), deleted: file("x\n") },
    { edited: file(`e\n${lines}7\n`), "new/moved": file(lines.repeat(2)), added: file("y\n") },
  );
  const sent = { edited: `e\n${lines}`, moved: lines.repeat(2), deleted: "x\n" };
  for (const name of ["edited", "moved", "deleted", "added"]) {
    await using dir = await tempDir(sent);
    const steps = await plan(change, dir.path);
    await Deno.writeTextFile(dir.join(name), `mine\n${sent[name] ?? ""}`);
    await assert.rejects(execute(dir.path, steps), /changed while the patch was being applied/);
    const second = await plan(change, dir.path);
    await execute(dir.path, second);
    assert.match(await dir.read(name === "moved" ? "new/moved" : name), /^mine\n/);
    assert.equal(second.some(({ conflict }) => conflict), ["deleted", "added"].includes(name));
  }
});

Deno.test("a withheld file is not moved to a name under which it would be sent", async () => {
  await using change = await changeBetween({ ".env": file("A=1\n") }, { notes: file("A=1\n") });
  await using dir = await tempDir({ ".env": "A=1\n" });
  const target = { root: dir.path, isWithheld: () => Promise.resolve(true) };
  await execute(dir.path, await planSteps(change, target));
  assert.deepEqual(dir.list(), [".env"]);
});

Deno.test("the next apply removes the temporary file of one that was killed", async () => {
  await using change = await changeBetween({}, { "d/a": file("text\n") });
  await using dir = await tempDir({
    [`d/.ork-${crypto.randomUUID()}.tmp`]: "te",
    "d/.ork-x.tmp": "",
  });
  await execute(dir.path, await plan(change, dir.path));
  assert.deepEqual(dir.list("d"), [".ork-x.tmp", "a"]);
});

Deno.test("a move that needs its own place holds no edit of the user's in memory alone", async () => {
  const lines = "1\n2\n3\n4\n5\n6\n";
  await using change = await changeBetween({ conf: file(lines) }, { "conf/main": file(lines) });
  await using dir = await tempDir({ conf: `mine\n${lines}` });
  assert.deepEqual((await plan(change, dir.path)).filter(({ remove }) => remove), []);

  // Killed after the removal, with no edit.
  await Deno.remove(dir.join("conf"));
  await execute(dir.path, await plan(change, dir.path));
  assert.equal(await dir.read("conf/main"), lines);
});

Deno.test("a move that only changes case is refused where both names are one file", async () => {
  await using change = await changeBetween({ "a.md": file("text\n") }, { "A.md": file("text\n") });
  await using dir = await tempDir({ "a.md": "text\n" });
  await Deno.link(dir.join("a.md"), dir.join("A.md")).catch(() => {});
  const [{ conflict, remove }] = await plan(change, dir.path);
  assert.deepEqual([/takes it for "a.md"/.test(conflict), remove], [true, undefined]);
});

Deno.test("a merge keeps the line ends of a CRLF checkout, in its markers too", () => {
  const merge = (yours: string) => mergeText({ base: "a\nb\nc", agents: "a\nb\nC", yours });
  assert.deepEqual(merge("A\r\nb\r\nc"), { text: "A\r\nb\r\nC", conflicted: false });
  assert.deepEqual(merge("a\r\nb\r\nx"), {
    text: "a\r\nb\r\n<<<<<<< yours\r\nx\r\n=======\r\nC\r\n>>>>>>> agent\r\n",
    conflicted: true,
  });
});
