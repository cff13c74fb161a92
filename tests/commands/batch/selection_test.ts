// `--only` and `--limit`.
import assert from "node:assert/strict";
import { project } from "./support.ts";

const EVAL = "eval helper --cases c.yaml -j 1";
const STORED = `${EVAL} --results out.jsonl`;
const CASES = ["pay-1", "pay-2", "ship.1", "a*", "ab"]
  .map((id) => `- {id: "${id}", prompt: "${id}", expect: echo}\n`).join("");

Deno.test("--only and --limit choose cases, in the file's order", async () => {
  await using p = await project({ "c.yaml": CASES });
  for (
    const [flags, ids] of [
      ["--only ship.1 --only 'pay-?'", ["pay-1", "pay-2", "ship.1"]],
      ["--only 'a*'", ["a*"]],
      ["--only '*1' --limit 1", ["pay-1"]],
      ["--limit 2", ["pay-1", "pay-2"]],
    ] as const
  ) {
    const { code, stderr } = await p.ork(`${EVAL} ${flags}`);
    assert.deepEqual([code, p.turns.splice(0)], [0, ids]);
    assert.match(stderr, new RegExp(`${ids.length} of 5 cases`));
  }
  for (const flags of ["--only ab --only pay", "--only ''", "--only pay.1", "--limit 0"]) {
    assert.deepEqual([(await p.ork(`${EVAL} ${flags}`)).code, p.turns], [2, []], flags);
  }
});

Deno.test("part of a suite shares a results file with the whole, and loses none of it", async () => {
  await using p = await project({ "c.yaml": CASES });
  await p.ork(`${STORED} --only 'pay*'`);
  assert.equal((await p.ork(`${STORED} --only ab --system Other`)).code, 2);
  await p.ork(STORED);
  await p.write("c.yaml", CASES.replaceAll("echo", "other"));
  const { code, json } = await p.ork(`${STORED} --only ab --json`);
  assert.deepEqual([code, json().cases, json().agents[0].notPassed], [7, 1, ["ab"]]);
  assert.match((await p.ork(`${STORED} --only ab --fresh`)).stderr, /would drop the results/);
  const passed = (await p.results()).filter(({ pass }) => pass);
  assert.deepEqual([passed.length, p.turns.length], [4, 5]);
});
