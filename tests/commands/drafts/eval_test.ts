// Drafts and several models in `batch` and `eval`.
import assert from "node:assert/strict";
import { bundleProcess } from "../../support/bundle.ts";
import { agent, refusal, skillFile, SONNET } from "../apply/project.ts";
import { holding, numbered, until } from "../batch/support.ts";
import { draftProject, READS, triage, uses, yaml } from "./support.ts";

const HAIKU = "claude-haiku-4-5";
const DAY_MS = 86_400_000;
const CASES = "--cases c.txt";

/** `turns` has each turn that was paid for. Those that match `held` wait for `release`. */
async function project({ held = /^$/, cases = 4, files = {} } = {}) {
  const p = await draftProject({ "c.txt": numbered(cases), ...files });
  const turns: string[] = [];
  const { script, release } = holding(held, p.describe);
  p.workspace.behaviour.script = (turn) => (turns.push(turn.prompt), script(turn));
  return {
    ...p,
    turns,
    release,
    editSkill: (body = "Be rude.") => p.write("agents/tone/SKILL.md", skillFile("tone", body)),
    addAgent: () =>
      p.write(
        "agents/fresh.yaml",
        yaml(agent("fresh", { system: "New.", tools: READS, ...uses("tone") })),
      ),
    results: async (name = "out.jsonl") =>
      (await p.dir.read(name)).trim().split("\n").map((line) => JSON.parse(line)),
    /** Ctrl-C once so many turns have begun. */
    async stop(line: string, begun: number) {
      const running = p.start(line);
      await until(() => turns.length === begun);
      running.interrupts.interrupt();
      assert.equal((await running.result).code, 130);
    },
    async kill(line: string, begun: number) {
      const child = bundleProcess(line.split(" "), {
        cwd: p.dir.path,
        env: { ...p.env, ORCA_REGISTRY_URL: p.engine.url, ORCA_API_KEY: p.engine.apiKey },
        stdout: "null",
        stderr: "null",
      }).spawn();
      await until(() => turns.length === begun);
      child.kill("SIGKILL");
      await child.status;
    },
    /** Lets the held turns end, and time pass. */
    async later(days: number) {
      release();
      await until(() => p.workspace.sessions.all().every(({ status }) => status !== "running"));
      p.workspace.behaviour.clockOffsetMs += days * DAY_MS;
    },
  };
}

Deno.test("an eval compares a draft with its published agent, names it, and publishes nothing", async () => {
  await using p = await project({ cases: 2 });
  await p.editSkill();
  const [before, plan] = [p.published(), (await p.ork("diff -f agents")).stdout];
  const reports = ["r.md", "r.xml", "r.csv", "r.html"];
  const { code, stdout, stderr } = await p.ork(
    `eval triage agents/triage.yaml ${CASES} --expect kind --fail-on-regression ` +
      `--results out.jsonl --output-dir out ${reports.map((name) => `--report ${name}`).join(" ")}`,
  );
  assert.equal(code, 7, stderr);
  assert.match(stdout, /agents\/triage.yaml against triage@1: 0 fixed, 2 broken/);
  for (const name of reports) assert.match(await p.dir.read(name), /agents\/triage\.yaml/, name);
  const results = await p.results();
  assert.deepEqual(
    new Set(results.map(({ agent, draft, answer }) => `${agent} ${draft} ${answer}`)),
    new Set([
      "triage undefined Published. Be kind.",
      "triage agents/triage.yaml Published. Be rude.",
    ]),
  );
  assert.equal(new Set(results.map(({ outputDir }) => outputDir)).size, results.length);
  assert.deepEqual([p.temporary(), p.published()], [[], before]);
  assert.equal((await p.ork("diff -f agents")).stdout, plan);
});

Deno.test("checks and prices go by the draft's own tools and model", async () => {
  await using p = await project({ cases: 1 });
  const tools = [...READS, {
    type: "custom",
    name: "refund",
    description: "Refunds.",
    input_schema: { type: "object" },
  }];
  await p.write("agents/triage.yaml", yaml(triage({ tools })));
  const line = `eval agents/triage.yaml ${CASES} --expect tool_not_called=refund`;
  assert.equal((await p.ork(line)).code, 0);
  await p.write("agents/triage.yaml", yaml(triage({ tools, model: HAIKU })));
  const { stderr } = await p.ork(`${line} --max-total-cost 1`, {
    intercept: (route) => /modelprices/.test(route) && refusal(404, "no prices"),
  });
  assert.match(stderr, /no price for "claude-haiku-4-5"/);
});

Deno.test("a folder goes by whether the draft has bash, not the published agent", async () => {
  await using p = await project({ cases: 1, files: { "app/a.txt": "a" } });
  const tools = [{ ...READS[0], configs: { bash: { enabled: false } } }];
  await p.write("agents/triage.yaml", yaml(triage({ tools })));
  for (const line of ["run AGENT hi", `batch AGENT ${CASES}`]) {
    for (const name of ["triage", "agents/triage.yaml"]) {
      await p.ork(`${line.replace("AGENT", name)} --dir app`);
    }
  }
  assert.deepEqual(
    p.turns.map((prompt) => /write all of it/.test(prompt) && !/bash/.test(prompt)),
    [false, true, false, true],
  );
});

Deno.test("a report never replaces a file of the draft", async () => {
  await using p = await project({ files: { "prompt.md": "Mine." } });
  await p.addAgent();
  await p.write("p.yaml", yaml(agent("other", { system_file: "prompt.md" })));
  for (
    const [draft, file] of [["p.yaml", "prompt.md"], ["agents/fresh.yaml", "agents/tone/SKILL.md"]]
  ) {
    const text = await p.dir.read(file);
    const { code } = await p.ork(`eval ${draft} ${CASES} --expect x --report ${file}`);
    assert.deepEqual([code, await p.dir.read(file), p.turns, p.temporary()], [2, text, [], []]);
  }
});

for (const results of ["", " --results out.jsonl"]) {
  Deno.test(`a killed eval of drafts${results} pays for nothing twice, and cleans up`, async () => {
    await using p = await project({ held: /p2/ });
    await p.editSkill("Be kind, always.");
    await p.addAgent();
    const line =
      `eval agents/triage.yaml agents/fresh.yaml ${CASES} --expect always -j 2${results}`;
    await p.kill(line, 4);
    assert.deepEqual(p.temporary(), ["fresh", "tone", "tone"]);
    await p.later(3);
    const pruned = await p.ork("runs prune --older-than 1d --yes");
    assert.deepEqual([pruned.writes, /Spared 4 runs/.test(pruned.stderr)], [[], true]);
    const { code, stderr } = await p.ork(line);
    assert.deepEqual([code, p.turns.length, p.temporary()], [0, 8, []], stderr);
    p.workspace.behaviour.clockOffsetMs += 2 * DAY_MS;
    assert.match(
      (await p.ork("runs prune --older-than 1d --yes")).stderr,
      /^Deleted 8 runs and 2 temp/,
    );
  });
}

Deno.test("a stopped batch keeps its temporary agent for the runs that go on", async () => {
  await using p = await project({ held: /p1/, cases: 1, files: { "s.json": '{"type":"object"}' } });
  await p.addAgent();
  const line = `batch agents/fresh.yaml ${CASES} --output-schema s.json`;
  await p.stop(line, 1);
  await p.later(0);
  // The first answer is no JSON, so the resumed run needs a further turn.
  p.workspace.behaviour.script = (turn) => turn.say("{}");
  assert.deepEqual(p.temporary(), ["fresh"]);
  const { code, stdout, stderr } = await p.ork(line);
  assert.deepEqual([code, p.workspace.sessions.all().length, p.temporary()], [0, 1, []], stderr);
  assert.equal(JSON.parse(stdout).agentId, p.session().agent.id);
});

const EDITS = {
  "its prompt": (p) => p.write("agents/triage.yaml", yaml(triage({ system: "Edited." }))),
  "its skill": (p) => p.editSkill(),
  "a published skill that it uses": async (p) => {
    await p.editSkill();
    await p.ork("apply -f elsewhere/tone.yaml");
  },
};

for (const [what, edit] of Object.entries(EDITS)) {
  Deno.test(`no answer of a draft is reused after an edit of ${what}`, async () => {
    await using p = await project({ held: /p2/, cases: 2 });
    if (what.includes("published")) {
      await Deno.remove(p.dir.join("agents/tone.yaml"));
      // Hidden by the skill's own file, so that the draft does not find it.
      await p.write("elsewhere/SKILL.md", "");
      await p.write(
        "elsewhere/tone.yaml",
        yaml({ kind: "Skill", display_title: "tone", path: "../agents/tone" }),
      );
    }
    const line = `batch agents/triage.yaml ${CASES} -j 1`;
    await p.stop(`${line} --results out.jsonl`, 2);
    await p.stop(line, 4);
    await p.later(0);
    await edit(p);
    const refused = await p.ork(`${line} --results out.jsonl`);
    assert.match(refused.stderr, /is for an earlier draft: agents\/triage.yaml/);
    assert.deepEqual([refused.code, p.turns.length, p.temporary()], [2, 4, []]);
    const anew = await p.ork(line);
    assert.deepEqual([anew.code, p.turns.length], [0, 6]);
    assert.doesNotMatch(anew.stdout, /Published\. Be kind\./);
  });
}

Deno.test("a draft's batch keeps the skill version that it began with", async () => {
  const floating = triage(uses("tone", "latest"));
  for (const draft of [{ ...floating, system: "Edited." }, { ...floating, name: "fresh" }]) {
    await using p = await project({
      held: /p1/,
      cases: 2,
      files: { "agents/triage.yaml": yaml(floating) },
    });
    await p.write("draft.yaml", yaml(draft));
    const running = p.start(`batch draft.yaml ${CASES} -j 1`);
    await until(() => p.turns.length === 1);
    await p.editSkill();
    assert.match((await p.ork("apply -f agents/tone.yaml")).stdout, /^updated/);
    p.release();
    const { stdout } = await running.result;
    assert.equal(stdout.match(/Be kind/g)?.length, 2, stdout);
  }
});

Deno.test("a repeated --model compares each agent on each model, and resumes", async () => {
  await using p = await project({ cases: 2 });
  p.workspace.behaviour.script = (
    turn,
  ) => (p.turns.push(turn.prompt), turn.say(turn.agent.model.id));
  const line = `eval triage agents/triage.yaml --model ${SONNET} --model ${HAIKU} ${CASES} ` +
    "--expect sonnet --results out.jsonl";
  const { code, stdout } = await p.ork(line);
  assert.equal(code, 7);
  assert.deepEqual(stdout.match(/^\S+ \(\S+\)\t\d\/2/gm), [
    `triage@1 (${SONNET})\t2/2`,
    `triage@1 (${HAIKU})\t0/2`,
    `agents/triage.yaml (${SONNET})\t2/2`,
    `agents/triage.yaml (${HAIKU})\t0/2`,
  ]);
  assert.ok((await p.results()).every(({ model, answer }) => model === answer));
  // Only the start of the first line is left, so every result has to be found on the engine.
  await p.write("out.jsonl", (await p.dir.read("out.jsonl")).slice(0, 70));
  const [sonnet, haiku] = (await p.ork(`${line} --json`)).json().agents;
  assert.deepEqual([sonnet.model, haiku.model, haiku.passed, p.turns.length], [
    SONNET,
    HAIKU,
    0,
    8,
  ]);
  assert.ok(haiku.costUsd < sonnet.costUsd);
  assert.equal((await p.ork(`${line} --dry-run --json`)).json().runs, 8);
});

Deno.test("batch runs each case on each model, and run and chat take one", async () => {
  await using p = await project({ cases: 2 });
  const models = `--model ${SONNET} --model ${HAIKU}`;
  for (const command of ["run", "chat"]) {
    const { code, stderr, requests } = await p.ork(`${command} triage hi ${models}`);
    assert.deepEqual([code, /a run has one model/.test(stderr), requests], [2, true, []]);
  }
  assert.equal((await p.ork(`run triage hi --model ${HAIKU} --model ${HAIKU}`)).code, 0);
  const { ndjson, stderr } = await p.ork(`batch triage ${CASES} ${models}`);
  assert.deepEqual(
    ndjson().map(({ id, model }) => `${id} ${model}`).sort(),
    [`1 ${HAIKU}`, `1 ${SONNET}`, `2 ${HAIKU}`, `2 ${SONNET}`],
  );
  assert.match(stderr, /haiku-4-5: 2 of 2 ok\n4 runs: 4 ok/);
});

Deno.test("runs prune spares a stopped batch for as long as its results could resume it", async () => {
  await using p = await project({ held: /p2/, cases: 3 });
  await p.addAgent();
  const line = `batch agents/fresh.yaml ${CASES} -j 1 --results out.jsonl`;
  await p.kill(line, 2);
  const doomed = async (flags = "", options = {}) => {
    const { runs, temporary } =
      (await p.ork(`runs prune --older-than 1h --dry-run --json ${flags}`, options)).json();
    return [runs.length, temporary.length];
  };
  const elsewhere = { env: {} };
  await p.later(6);
  assert.deepEqual([await doomed("", elsewhere), await doomed("--with-batches")], [[0, 0], [2, 1]]);
  await p.later(60);
  assert.deepEqual([await doomed(), await doomed("", elsewhere)], [[0, 0], [2, 1]]);
  await Deno.remove(p.dir.join("out.jsonl"));
  assert.deepEqual(await doomed(), [2, 1]);
  await p.ork("runs prune --older-than 1h --yes");
  assert.deepEqual([p.workspace.sessions.all(), p.temporary()], [[], []]);
});

Deno.test("runs prune spares a batch that its cost cap stopped, until it starts afresh", async () => {
  await using p = await project();
  const line = `batch triage ${CASES} --results out.jsonl --max-total-cost 0.0001`;
  const prune = async () => {
    await p.later(30);
    return (await p.ork("runs prune --older-than 1h --yes --json")).json().runs.length;
  };
  await p.ork(line);
  assert.equal(await prune(), 0);
  await p.ork(`${line} --fresh`);
  assert.equal(await prune(), 1);
});

Deno.test("a draft's fingerprint and a batch's record are the ones that users have stored", async () => {
  await using p = await project({ cases: 1 });
  await p.ork(`batch agents/triage.yaml ${CASES} --results out.jsonl`);
  const [{ fingerprint }] = await p.results();
  assert.equal(fingerprint.split("-").slice(2).join("-"), "4f53cda18c2baa0c-b174963662a922ed");
  await p.later(30);
  const folder = ".state/ork/v1/batch-progress";
  const name = p.dir.list(folder).find((name) => name.endsWith(".json"));
  for (const [results, count] of [[p.dir.join("out.jsonl"), 0], [null, 1]]) {
    await p.write(`${folder}/${name}`, JSON.stringify({ results }));
    const { json } = await p.ork("runs prune --older-than 1h --dry-run --json");
    assert.equal(json().runs.length, count);
  }
});
