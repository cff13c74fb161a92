import assert from "node:assert/strict";
import { project } from "../batch/support.ts";

Deno.test("--no-evals leaves out the runs of an eval and its judge, but not a batch's", async () => {
  const cases = "- { id: one, prompt: hi, expect: { rubric: It is polite. } }\n";
  await using engine = await project({ "cases.yaml": cases, "work.txt": "sort\n" }, {
    script: (turn) => turn.say('{"reason": "It is.", "pass": true}'),
  });
  const evaluate = () => engine.ork("eval helper --cases cases.yaml --judge careful --repeat 12");
  assert.equal((await evaluate()).code, 0);
  assert.match((await engine.ork("runs list --no-evals")).stderr, /No runs match/);
  await engine.ork("run helper hello");
  await engine.ork("batch helper --cases work.txt");
  await evaluate();

  engine.requests.length = 0;
  const listed = (await engine.ork("runs list --no-evals --limit 2 --json")).json();
  assert.deepEqual(listed.map(({ subTask }) => subTask.title.split(" ").at(-1)), ["sort", "hello"]);
  assert.equal(engine.requests.filter((line) => line.startsWith("GET /v1/sessions?")).length, 1);
  const total = async (flags: string) => (await engine.ork(`usage --json${flags}`)).json().total;
  assert.deepEqual([(await total(" --no-evals")).runs, (await total("")).runs], [2, 50]);
});
