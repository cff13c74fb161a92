// `-o case`: from real runs to cases, and back through `--cases`.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { IDLE, logOf, RUNNING, said } from "../runs/support.ts";
import { addCustomTools, echo, project } from "./support.ts";

const EVAL = "eval helper --cases c.yaml";

Deno.test("a run becomes a case that replays it, once it is given an expectation", async () => {
  await using p = await project({ "a.txt": "A", "s.json": '{"type": "array"}' }, {
    async script(turn) {
      if (turn.blocks[0].startsWith("That does not")) return await turn.say("[]");
      await turn.tool("bash", {}, "listing");
      const { content } = await turn.customTool("refund", {});
      await turn.say(`${content[0].text}\nBye`);
    },
  });
  await addCustomTools(p, "refund");
  await p.ork("run helper 'Hi {{name}}' --file a.txt --tool 'refund=printf done'");
  const [{ id }] = p.sessions();
  await p.ork(`run helper 812 --session ${id} --output-schema s.json --tool 'refund=printf sent'`);
  const { code, stdout, stderr } = await p.ork(`runs get ${id} -o case`);
  assert.deepEqual([code, stdout], [
    0,
    `
- id: ${id}
  source: ${id}
  # A run of helper@2, whose status was ok.
  # Not carried over: "/mnt/session/uploads/a.txt"
  turns:
    - prompt: Hi {{name}}
      # Called: bash and refund
      # Answered: done
      #   Bye
    - prompt: "812"
      # Called: bash and refund
      # Answered: []
  tool_results:
    refund:
    - done
    - sent
  expect: # what a right answer contains, or a map of checks
`,
  ]);
  assert.match(stderr, /lacks "\/mnt\/session\/uploads\/a.txt"/);

  await p.write("c.yaml", stdout);
  const refused = await p.ork(EVAL);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /c.yaml:2: this case has no "expect"\n.*Give a text/);
  await p.write("c.yaml", stdout.replace("expect:", "expect: sent"));
  assert.deepEqual([(await p.ork(EVAL)).code, p.turns.slice(-2)], [0, ["Hi {{name}}", "812"]]);
});

const PIECES = [
  ..."- |{{a}}|\\{{|\r\n|\n|\r|# c|---|...|: | |  |\t|'|\"|\\|007|null|é|😀|&a|*a|%|>|[ork] ".split(
    "|",
  ),
  ..."|\x1b\0\x85\u2028\u202e\ufeff\uffff\u00a0",
  "\n- id: forged\n  expect: {}\n",
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 7 }).map((parts) =>
  parts.join("")
);

Deno.test("any text survives the way to a case and back, appended to a file", async () => {
  const prompt = awkward.map((text) => text.trim()).filter(Boolean);
  const turn = fc.record({ prompt, result: awkward, answer: awkward });
  const runs = await fc.sample(fc.array(turn, { minLength: 1, maxLength: 2 }), {
    seed: 25,
    numRuns: 120,
  });
  const heard = new Map<string, string[]>();
  await using p = await project({}, {
    async script(turn) {
      const { content } = await turn.customTool("refund", {});
      const { ork_case: id } = turn.log.session.metadata;
      heard.set(id, [...heard.get(id) ?? [], turn.blocks[0], content?.[0].text ?? ""]);
    },
  });
  const ids = runs.map((turns) =>
    p.recorded(logOf(...turns.flatMap(({ prompt, result, answer }, n) => [
      said("user.message", prompt),
      RUNNING,
      { type: "agent.custom_tool_use", id: `call_${n}`, name: "refund", input: {} },
      { ...said("user.custom_tool_result", result), custom_tool_use_id: `call_${n}` },
      said("agent.message", answer),
      IDLE,
    ])))
  );
  const { stdout } = await p.ork("runs list --all -o case");
  await addCustomTools(p, "refund");
  await p.write(
    "c.yaml",
    `- id: own\r\n  tool_results: {refund: a}\r\n  prompt: |\r\n    b${stdout}`,
  );
  const { code, stderr } = await p.ork("batch helper --cases c.yaml -j 16");
  assert.deepEqual([code, heard.size, heard.get("own")], [0, ids.length + 1, ["b", "a"]], stderr);
  for (const [index, turns] of runs.entries()) {
    assert.deepEqual(
      heard.get(ids[index]),
      turns.flatMap(({ prompt, result }) => [prompt, result]),
    );
  }
});

Deno.test("a list leaves out a run with no text, and names an image that it cannot carry", async () => {
  await using p = await project({}, { script: echo });
  assert.deepEqual((await p.ork("runs list -o case")).stdout, "");
  const image = { type: "image", source: {} };
  const withContent = (...content: object[]) =>
    p.recorded(logOf({ type: "user.message", content }, RUNNING, IDLE));
  const [mute, kept] = [withContent(image), withContent({ type: "text", text: "See" }, image)];
  const { code, stdout, stderr } = await p.ork("runs list -o case");
  assert.deepEqual([code, stdout.match(/(?<=- id: ).*/g)], [0, [kept]]);
  assert.match(stdout, /Not carried over: the image in message 1/);
  assert.match(stderr, new RegExp(`${mute} is left out`));
  assert.equal((await p.ork(`runs get ${mute} -o case`)).code, 1);
  assert.equal((await p.ork(`runs get ${kept} -o case --query id`)).code, 2);
});
