// `first_format/` is what ork wrote in format 1, on the stand-in engine. Never regenerate it.
import assert from "node:assert/strict";
import { addCustomTools, project } from "./support.ts";

const STORED_IDS = {
  "grader": "agt_C58B13590D7A40408AD3",
  "helper": "agt_17BFE1798B76444DB7BF",
  "dev": "env_8FCF864CE66D4458A82A",
};

async function stored(...names: string[]) {
  const files = Object.fromEntries(
    names.map((name) => [
      name,
      Deno.readTextFileSync(new URL(`first_format/${name}`, import.meta.url)),
    ]),
  );
  const p = await project(files);
  await p.agent("grader");
  const ids = [...p.workspace.agents.all(), ...p.workspace.environments.all()]
    .map(({ id, name }) => [id, STORED_IDS[name] ?? id]);
  // The engine goes by the ids of the one on which the file was written.
  const fetch = async (url, init) => {
    const reply = await p.fetch(
      ids.reduce((text, [id, old]) => text.replace(old, id), `${url}`),
      init,
    );
    return new Response(
      ids.reduce((text, [id, old]) => text.replaceAll(id, old), await reply.text()),
      reply,
    );
  };
  return { ...p, files, ork: (line: string) => p.ork(line, { fetch }) };
}

Deno.test("results of the first format are taken as they are, with no run and no judging", async () => {
  await using p = await stored("cases.yaml", "note.txt", "results.jsonl");
  const { code, json, stderr } = await p.ork(
    "eval helper --cases cases.yaml --judge grader --results results.jsonl --json " +
      "--file note.txt:shared.txt --max-tokens 9000",
  );
  assert.equal(code, 7, stderr);
  const [{ passed, failed, errors, costUsd, judgeCostUsd }] = json().agents;
  assert.deepEqual([passed, failed, errors, costUsd, judgeCostUsd], [1, 1, 1, 0.00174, 0.00087]);
  assert.deepEqual([p.sessions(), await p.dir.read("results.jsonl")], [
    [],
    p.files["results.jsonl"],
  ]);
});

Deno.test("a stored conversation is taken as it is, with the verdicts on its calls", async () => {
  await using p = await stored("turns.yaml", "turns.jsonl");
  await addCustomTools(p, "refund");
  const { code, stderr } = await p.ork("eval helper --cases turns.yaml --results turns.jsonl");
  assert.equal(code, 0, stderr);
  assert.deepEqual([p.sessions(), await p.dir.read("turns.jsonl")], [[], p.files["turns.jsonl"]]);
});
