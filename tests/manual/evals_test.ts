// Runs the examples of docs/evals.md in a shell, with the built bundle.
import assert from "node:assert/strict";
import { addCustomTools, project } from "../commands/batch/support.ts";
import { filesIn, read, scriptsIn, shell } from "./support.ts";

const PAGE = "docs/evals.md";
const blocks = (language: string) =>
  [...read(PAGE).matchAll(new RegExp(`^\`{3}${language}\n([^]*?)^\`{3}`, "gm"))].map(([, text]) =>
    text
  );
const manifest = (system: string) =>
  `{kind: Agent, name: triage, model: claude-sonnet-4-6, system: ${system}}`;

/** The agent of the base branch knows of shipping, and the newer one does not. */
async function example() {
  const p = await project({
    ...filesIn(PAGE),
    "tickets.csv": blocks("csv")[0],
    "base/agents/triage.yaml": manifest("shipping"),
    "agents/triage.yaml": manifest("support"),
  }, {
    script: (turn) =>
      turn.agent.name === "grader"
        ? turn.say('{"reason": "It does.", "pass": true}')
        : turn.say(turn.prompt.includes("parcel") ? turn.agent.system : "billing"),
  });
  await p.agent("grader");
  const env = { ORCA_REGISTRY_URL: p.url, ORCA_API_KEY: p.apiKey };
  return Object.assign(p, { shell: (script: string) => shell(script, { cwd: p.dir.path, env }) });
}

Deno.test("the commands of the manual work, and its summary is what ork prints", async () => {
  await using p = await example();
  for (const folder of ["base/agents", "agents"]) await p.ork(`apply -f ${folder}`);
  const [, line, shown] = /^\$ ork (.*)\n([^]*)/.exec(blocks("console")[0])!;
  const { code, stdout } = await p.ork(line, { terminal: true });
  const timeless = (text: string) =>
    text.replace(/\b[\d.]+m?s\b|\bses_\w+/g, "").replace(/ +/g, " ");
  assert.deepEqual([code, timeless(stdout)], [7, timeless(shown)]);

  await p.shell(scriptsIn(PAGE).join(""));
  assert.deepEqual((await p.results()).map(({ id }) => id), ["007", "008"]);
  assert.equal((await p.ork("eval triage --cases cases.yaml --judge grader")).code, 0);
});

Deno.test("the manual's conversation passes an agent that asks first, and no other", async () => {
  for (const [trigger, code] of [[/812/, 0], [/./, 7]] as const) {
    await using p = await project(filesIn(PAGE), {
      script: (turn) => trigger.test(turn.prompt) && turn.customTool("refund", { order: 812 }),
    });
    await addCustomTools(p, "refund");
    assert.equal((await p.ork("eval helper --cases refunds.yaml")).code, code);
  }
});
