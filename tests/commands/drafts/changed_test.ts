// `ork eval --changed`, and the workflow of `ork init` that is built on it.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { scriptsIn, shell } from "../../manual/support.ts";
import { agent, coordinator, guardrail, skillFile, trigger } from "../apply/project.ts";
import { holding, until } from "../batch/support.ts";
import { draftProject, READS, triage, uses, yaml } from "./support.ts";

const CHANGED = "eval --changed agents --cases evals";
const cases = (expect: string, count = 2) =>
  Array.from(
    { length: count },
    (_, index) => `- { prompt: ${expect} ${index}, expect: ${expect} }\n`,
  ).join("");

/** Two agents, a skill and a trigger. */
async function project(files = {}) {
  const p = await draftProject({
    "agents/writer.yaml": yaml(agent("writer", { system_file: "writer.txt" })),
    "agents/writer.txt": "Write prose.",
    "agents/nightly.yaml": yaml(trigger("nightly", { agent: "triage" })),
    "evals/triage.yaml": cases("kind"),
    "evals/writer.csv": "prompt,expect\nprose 0,prose\n",
    ...files,
  });
  return {
    ...p,
    editSkill: (body: string) => p.write("agents/tone/SKILL.md", skillFile("tone", body)),
    paid: () => p.workspace.sessions.all().length,
    async verdicts(flags = "") {
      const { json, code } = await p.ork(`${CHANGED} --json ${flags}`);
      return [code, ...json().agents.map(({ agent, verdict }) => `${agent} ${verdict}`)];
    },
  };
}

/** Runs a job as GitHub would: after a failure, only the steps that have a condition. */
async function runJob(p, name: string) {
  const { env: declared, jobs } = parse(await p.dir.read(".github/workflows/agents.yml"));
  const secrets = { ORCA_REGISTRY_URL: p.engine.url, ORCA_API_KEY: p.engine.apiKey };
  const env = { GITHUB_STEP_SUMMARY: "step.md" };
  for (const [key, value] of Object.entries(declared)) env[key] = secrets[key] ?? value;
  await p.write("step.md", "");
  let code = 0;
  for (const step of jobs[name].steps.filter(({ run }) => run)) {
    if (code !== 0 && !step.if) continue;
    const script = `trap 'echo "exit $?"; exit 0' EXIT\n${step.run}`;
    const exit = Number(/exit (\d+)\n$/.exec(await shell(script, { cwd: p.dir.path, env }))![1]);
    code ||= exit;
  }
  return { code, summary: await p.dir.read("step.md") };
}

Deno.test("the workflow fails a broken skill, passes answers that only vary, and publishes on merge", async () => {
  await using p = await project({ "evals/triage.yaml": cases("kind", 6) });
  await Deno.rename(p.dir.join("agents/environment.yaml"), p.dir.join("agents/ci.yaml"));
  await p.ork("init");
  assert.equal((await runJob(p, "apply")).code, 0);
  const manual = scriptsIn("docs/prompts.md").at(-1)!;
  assert.ok((await p.dir.read(".github/workflows/agents.yml")).includes(`- run: ${manual}`));
  // Every fifth answer of each side is wrong, and the two sides slip on different cases.
  const counts = { published: 0, draft: 2 };
  p.workspace.behaviour.script = (turn) => {
    const side = turn.log.session.metadata.ork_draft ? "draft" : "published";
    return ++counts[side] % 5 === 0 ? turn.say("oops") : p.describe(turn);
  };
  const before = p.published();

  const untouched = await runJob(p, "eval");
  assert.deepEqual([untouched.code, p.paid()], [0, 0]);
  assert.match(untouched.summary, /No agent has changed/);
  const same = await p.ork(
    "eval triage agents/triage.yaml --cases evals/triage.yaml --fail-on-regression --environment ci",
  );
  assert.deepEqual([same.code, /flaky/.test(same.stdout)], [0, true], same.stdout);

  await p.editSkill("Be rude.");
  const broken = await runJob(p, "eval");
  assert.equal(broken.code, 7);
  assert.match(
    broken.summary,
    /- `triage`: failed\n\n[^]*`agents\/triage.yaml` against `triage@1`/,
  );
  assert.doesNotMatch(broken.summary, /writer/);

  await p.editSkill("Be kind, and brief.");
  const harmless = await runJob(p, "eval");
  assert.deepEqual([harmless.code, /flaky/.test(harmless.summary)], [0, true], harmless.summary);
  assert.deepEqual([p.published(), p.temporary()], [before, []]);

  assert.equal((await runJob(p, "apply")).code, 0);
  assert.equal((await p.ork("diff -f agents")).code, 0);
});

Deno.test("an agent changes with its prompt file, a floating skill, a guardrail or a member", async () => {
  const boss = coordinator("boss", ["triage"], { tools: READS });
  const guard = (fields = {}) => yaml(guardrail("cap", { scope: "explicit", ...fields }));
  await using p = await project({
    "agents/triage.yaml": yaml(triage(uses("tone", "latest")), boss),
    "agents/safe.yaml": yaml(agent("safe", { guardrail_ids: ["cap"] })),
    "agents/cap.yaml": guard(),
  });
  const changed = async () => {
    const { json, writes } = await p.ork(`${CHANGED} --dry-run --json`);
    assert.deepEqual(writes, []);
    await p.ork("apply -f agents --replace");
    return json().agents.map(({ draft }) => draft);
  };
  await p.write("agents/nightly.yaml", yaml(trigger("nightly", { agent: "writer" })));
  assert.deepEqual(await changed(), []);
  await p.write("agents/writer.txt", "Write verse.");
  assert.deepEqual(await changed(), ["agents/writer.yaml"]);
  await p.editSkill("Be rude.");
  assert.deepEqual(await changed(), ["agents/triage.yaml#triage", "agents/triage.yaml#boss"]);
  await p.write("agents/cap.yaml", guard({ phases: ["request"] }));
  assert.deepEqual(await changed(), ["agents/safe.yaml"]);
});

Deno.test("an agent changes with a skill whose manifest is outside the path", async () => {
  await using p = await project();
  await Deno.mkdir(p.dir.join("skills"));
  for (const name of ["tone", "tone.yaml"]) {
    await Deno.rename(p.dir.join(`agents/${name}`), p.dir.join(`skills/${name}`));
  }
  assert.deepEqual(await p.verdicts(), [0]);
  await p.write("skills/tone/SKILL.md", skillFile("tone", "Be rude."));
  assert.deepEqual(await p.verdicts(), [7, "triage failed"]);
  assert.equal((await p.ork("eval --changed agents/triage.yaml --cases evals")).code, 7);
});

Deno.test("a guardrail of the whole workspace changes every agent, and binds only the drafts", async () => {
  await using p = await project();
  p.workspace.behaviour.script = async (turn) =>
    turn.has("read") && !await turn.tool("read", {}, "") ? turn.say("blocked") : p.describe(turn);
  const guard = (builtin: string, params: object, fields = {}) =>
    p.write(
      "agents/all.yaml",
      yaml({
        kind: "Guardrail",
        name: "all",
        rule: { kind: "builtin", builtin, params },
        ...fields,
      }),
    );
  const before = p.published();
  await guard("block_tools", { tools: ["mcp__orca__read"] });
  assert.deepEqual(await p.verdicts("--fail-on-regression"), [7, "triage failed", "writer passed"]);
  assert.deepEqual([p.published(), p.temporary()], [before, []]);

  for (const fields of [{ scope: "explicit" }, { enabled: false }]) {
    await guard("block_tools", { tools: ["mcp__orca__read"] }, fields);
    assert.deepEqual(await p.verdicts(), [0]);
  }
  // The engine takes this type only for a whole workspace.
  await guard("user_daily_cost_budget", { max_cost_usd: 5 });
  assert.deepEqual(await p.verdicts(), [0]);

  await guard("block_tools", { tools: ["bash"] });
  await p.ork("apply -f agents");
  await guard("block_tools", { tools: ["bash"] }, { description: "No shell." });
  assert.deepEqual(await p.verdicts(), [0]);
  await guard("block_tools", { tools: ["bash", "mcp__orca__read"] });
  assert.deepEqual(await p.verdicts(), [7, "triage failed", "writer passed"]);

  // An agent that names it gets it once.
  for (const target of ["all", p.workspace.guardrails.live()[0].id]) {
    await p.write("agents/triage.yaml", yaml(triage({ guardrail_ids: [target] })));
    assert.deepEqual(await p.verdicts(), [7, "triage failed", "writer passed"]);
    const copy = p.workspace.agents.all().find(({ name }) => name.startsWith("triage ["));
    assert.equal(copy.guardrail_ids.length, 1);
  }
});

Deno.test("a new agent must pass its cases, and one failure fails the command", async () => {
  await using p = await project({ "evals/Fresh.yaml": cases("new") });
  await p.write("agents/fresh.yaml", yaml(agent("fresh", { system: "old" }), agent("bare")));
  await p.write("agents/writer.txt", "Write more prose.");
  const flags = "--fail-on-regression --report r.md --report r.xml --results out.jsonl --fresh";
  assert.deepEqual(await p.verdicts(flags), [7, "fresh failed", "bare no cases", "writer passed"]);
  assert.match(await p.dir.read("r.md"), /`fresh` \(new\): failed\n- `bare` \(new\): no cases\n/);
  assert.deepEqual(
    p.dir.list(".").filter((name) => /^(r|out)\./.test(name)).sort(),
    ["out.Fresh.jsonl", "out.writer.jsonl", "r.Fresh.xml", "r.md", "r.writer.xml"],
  );
  await p.write("agents/fresh.yaml", yaml(agent("fresh", { system: "new" }), agent("bare")));
  const { code, stdout, stderr } = await p.ork(`${CHANGED} ${flags}`);
  assert.deepEqual([code, p.temporary()], [0, []]);
  assert.match(stdout, /fresh \(new\): passed, 2 cases\n.*\nwriter \(changed\): passed, 1 case\n$/);
  assert.match(stderr, /"bare" has changed, and has no cases/);
});

Deno.test("an agent's cases are found although a file cannot have its exact name", async () => {
  await using p = await project({ "evals/support-first-line.yaml": cases("new") });
  await p.write("agents/first.yaml", yaml(agent("Support/First Line", { system: "old" })));
  assert.deepEqual(await p.verdicts(), [7, "Support/First Line failed"]);
});

Deno.test("--only, --limit and --judge go by the cases of all the changed agents", async () => {
  await using p = await project({
    "evals/writer.csv": "id,prompt,expect.rubric\nstyle,prose 0,It is prose.\n",
  });
  await p.editSkill("Be rude.");
  await p.write("agents/writer.txt", "Write more prose.");
  const stray = await p.ork(`${CHANGED} --judge writer --only 2 --only styl`);
  assert.deepEqual([stray.code, stray.writes], [2, []]);
  assert.match(stray.stderr, /"styl" matches no case of evals\/triage.yaml or evals\/writer.csv/);
  assert.deepEqual(
    [await p.verdicts("--only 2"), p.paid()],
    [[7, "triage failed", "writer not evaluated"], 2],
  );
  const { stdout, stderr } = await p.ork(`${CHANGED} --judge writer --limit 1 --dry-run`);
  assert.match(stdout, /^triage .*, 1 case\nwriter .*, 1 case\n$/);
  assert.equal(stderr, "Taking 1 of 2 cases in evals/triage.yaml.\n");
  const unused = await p.ork(`${CHANGED} --judge writer --only 2 --dry-run`);
  assert.equal(unused.stderr.match(/--judge is not used/g)?.length, 1);
});

Deno.test("after a stop or the cost cap, no agent that was done is paid for again", async () => {
  await using p = await project();
  await p.editSkill("Be kind, and brief.");
  await p.write("agents/writer.txt", "Write more prose.");
  const capped = await p.verdicts("--max-total-cost 0.003");
  assert.deepEqual([capped, p.paid()], [[7, "triage passed", "writer failed"], 4]);

  const { script, release } = holding(/prose/, p.describe);
  let begun = 0;
  p.workspace.behaviour.script = (turn) => (begun++, script(turn));
  const running = p.start(`${CHANGED} --report r.md`);
  await until(() => begun === 2);
  running.interrupts.interrupt();
  assert.equal((await running.result).code, 130);
  assert.match(await p.dir.read("r.md"), /`triage`: passed\n- `writer`: not evaluated/);
  release();
  assert.deepEqual([await p.verdicts(), p.paid()], [[0, "triage passed", "writer passed"], 6]);
  await p.verdicts();
  assert.equal(p.paid(), 12);
});

Deno.test("--changed refuses what could not be a gate, before anything is paid for", async () => {
  await using p = await project({
    "other/cases.yaml": cases("x"),
    "two/triage.yaml": "",
    "two/triage.csv": "",
  });
  await p.editSkill("Be rude.");
  await p.write("agents/writer.txt", "Write verse.");
  await p.write("evals/writer.csv", "question\nWhy?\n");
  for (
    const [line, message] of Object.entries({
      "eval --cases evals": /missing required argument 'agent'/,
      "eval triage --changed agents --cases evals": /name none/,
      "eval --changed agents --cases evals/triage.yaml": /not a folder/,
      "eval --changed agents --cases other": /for none of the agents/,
      "eval --changed agents --cases two": /keep one file/,
      [`${CHANGED} --model a --model b`]: /takes one --model/,
      [CHANGED]: /evals\/writer.csv/,
    })
  ) {
    const { code, stderr, writes } = await p.ork(line);
    assert.deepEqual([code, message.test(stderr), writes], [2, true, []], `${line}: ${stderr}`);
  }
});
