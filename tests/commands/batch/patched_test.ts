// A command that runs in a copy of the user's folder, with the run's patch applied.
import assert from "node:assert/strict";
import { textsIn } from "../../lib/patch/support.ts";
import { writes } from "../runs/code_support.ts";
import { project } from "./support.ts";

const EVAL = "eval helper --cases c.yaml --results out.jsonl --dir app";
const APP = {
  "app/sum.txt": "wrong\n",
  "app/old.txt": "old\n",
  "app/.env": "SECRET=1\n",
  "app/test.sh": "echo Running; grep -q right sum.txt && test ! -e old.txt -a ! -e .env",
};
const withCommand = (prompt: string, run: string) =>
  `- ${JSON.stringify({ prompt, expect: { command: { run, in: "patched" } } })}\n`;
const fixes = writes({ "sum.txt": "right\n", "old.txt": null });

Deno.test("the tests pass with one change and not another, and the folder is untouched", async () => {
  const cases = [
    withCommand("fix", 'sh test.sh && grep -q "^+right" "$ORK_PATCH"'),
    withCommand("idle", "sh test.sh"),
    withCommand("fix", 'pwd > "$ORK_CASES_DIR/where"; echo lost > link.txt; rm -r ./*'),
  ];
  await using p = await project({ ...APP, "c.yaml": cases.join("") }, {
    script: (turn) => turn.blocks[0] === "fix" ? fixes(turn) : turn.say("No"),
  });
  await Deno.symlink(p.dir.join("app/test.sh"), p.dir.join("app/link.txt"));
  const before = await textsIn(p.dir.join("app"));
  const { stdout } = await p.ork(EVAL);
  assert.deepEqual((await p.results()).map(({ outcome }) => outcome), ["pass", "fail", "pass"]);
  assert.match(stdout, /2: command: Running/);
  assert.deepEqual(await textsIn(p.dir.join("app")), before);
  await assert.rejects(Deno.stat((await p.dir.read("where")).trim()));
});

Deno.test("an output whose name leads out of the command's folder is an error", async () => {
  await using p = await project({
    "c.yaml": "- {prompt: hi, expect: {command: {run: test -e ../up, in: outputs}}}",
  }, { script: (turn) => (turn.writeFile("../up", "x"), turn.say("Done")) });
  const { code, stdout } = await p.ork("eval helper --cases c.yaml");
  assert.equal(code, 7);
  assert.match(stdout, /command broke: the output "..\/up" cannot be saved/);
});

Deno.test("the copy has the changes of every turn, and a subfolder for each folder", async () => {
  const run = "grep -q one app/sum.txt && grep -q two lib/new.txt && test -f lib/a.txt";
  await using p = await project({
    ...APP,
    "lib/a.txt": "a",
    "c.yaml": `- {turns: [one, two], expect: {command: {run: ${run}, in: patched}}}`,
  }, {
    script: (turn) =>
      turn.write(turn.blocks[0] === "one" ? "app/sum.txt" : "lib/new.txt", turn.blocks[0]),
  });
  const { code, stdout } = await p.ork(`${EVAL} --dir lib`);
  assert.equal(code, 0, stdout);
});

Deno.test("a folder that was edited meanwhile, or a patch with a gap, gives no verdict", async () => {
  for (
    const [spoil, message] of [
      [(p) => p.write("app/test.sh", "true"), /test.sh" has changed since it was sent/],
      [(_p, turn) => turn.write(".git/config", ""), /\.git/],
    ] as const
  ) {
    await using p = await project({ ...APP, "c.yaml": withCommand("fix", "sh test.sh") }, {
      script: (turn) => fixes(turn).then(() => spoil(p, turn)),
    });
    const { stdout } = await p.ork(EVAL);
    assert.deepEqual(
      [(await p.results())[0].outcome, message.test(stdout)],
      ["error", true],
      stdout,
    );
  }
});

Deno.test("the detail of a command that fails has the end of its output", async () => {
  await using p = await project({ ...APP, "c.yaml": withCommand("a", "seq 9999; exit 1") });
  await p.ork(EVAL);
  assert.match((await p.results())[0].checks[0].detail, /^1\n2\n[^]{0,500}\n9999$/);
});
