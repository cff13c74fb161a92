import assert from "node:assert/strict";
import {
  agent,
  CI,
  coordinator,
  guardrail,
  ON_MOCK,
  refusal,
  skillFile,
  startProject,
  trigger,
} from "./project.ts";

const OURS = ["--project", "support"];
const PRUNE = [...OURS, "--prune"];
const KEPT = [agent("kept")];
const names = (rows) => rows.map(({ name }) => name).sort();

async function applied() {
  const project = await startProject({ "s/SKILL.md": skillFile("notes") });
  const { code } = await project.apply([
    ...KEPT,
    CI,
    guardrail("g"),
    agent("helper", { guardrail_ids: ["g"] }),
    trigger("nightly"),
    { kind: "Vault", display_name: "v", metadata: { ork_project: "support" } },
    { kind: "MemoryStore", name: "m" },
    { kind: "Skill", display_title: "s", path: "s" },
  ], OURS);
  assert.equal(code, 0);
  await project.apply([agent("theirs")], ["--project", "sales"]);
  await project.apply([agent("unmarked")]);
  return project;
}

Deno.test("--prune retires only the project's own, users before what they use", async () => {
  await using project = await applied();
  const plan = await project.diff(KEPT, PRUNE);
  assert.deepEqual([plan.code, plan.writes], [6, []]);
  assert.deepEqual(plan.stdout.replace(/_[0-9A-Z]{20}/g, "").match(/^(- |Plan).*|--prune.*/gm), [
    '- Trigger "nightly": prune',
    "--prune deletes trg",
    '- Agent "helper": prune',
    "--prune archives agt",
    '- Guardrail "g": prune',
    "--prune archives grd",
    '- Environment "ci": prune',
    "--prune archives env",
    "Plan: 0 to create, 0 to update, 0 to replace, 4 to prune, 1 unchanged.",
  ]);
  assert.equal((await project.diff(KEPT, [...PRUNE, "--json"])).json().summary.prune, 4);

  const result = await project.apply(KEPT, [...PRUNE, "--yes"]);
  assert.deepEqual([result.code, result.writes.length], [0, 4]);
  assert.match(result.stdout, /^unchanged\tAgent\tkept\t\w+\npruned\tTrigger\tnightly\ttrg_/);
  assert.deepEqual(names(await project.all("agents")), ["kept", "theirs", "unmarked"]);
  for (
    const [collection, left] of Object.entries({
      triggers: 0,
      guardrails: 0,
      environments: 0,
      vaults: 1,
      memory_stores: 1,
      skills: 1,
    })
  ) {
    assert.equal((await project.all(collection)).length, left, collection);
  }
  assert.equal((await project.diff(KEPT, PRUNE)).code, 0);
  assert.equal((await project.apply(KEPT, PRUNE)).code, 0);
});

Deno.test("pruning needs a project, and --yes or a person's yes before any write", async () => {
  await using project = await applied();
  const edited = [agent("kept", { system: "New." })];
  for (
    const [flags, message] of [
      [["--prune", "--yes"], /--prune needs --project/],
      [["--prune", "--yes", "--project", " "], /invalid value " " for --project/],
      [
        PRUNE,
        /would apply the plan and prune 4 resources for good:\n {2}Trigger "nightly".*--yes/s,
      ],
    ] as const
  ) {
    const result = await project.apply(edited, [...flags]);
    assert.deepEqual([result.code, result.writes], [2, []]);
    assert.match(result.stderr, message);
  }
  await project.write("kept.json", JSON.stringify(edited));
  for (const [answer, code, writes] of [[false, 1, 0], [true, 0, 5]] as const) {
    const result = await project.ork(["apply", "-f", "kept.json", ...PRUNE], {
      terminal: true,
      prompts: { confirm: () => Promise.resolve(answer) },
    });
    assert.deepEqual([result.code, result.writes.length], [code, writes]);
    assert.match(result.stderr, /- Agent "helper": prune/);
  }
});

Deno.test("what is still used is not pruned, nor what that uses", async () => {
  await using project = await applied();
  await project.apply([coordinator("outsider", ["helper"])]);
  const result = await project.apply(KEPT, [...PRUNE, "--yes", "--json"]);
  assert.match(
    result.stderr,
    /Agent "helper" has no manifest, but is not pruned: Agent "outsider" uses it/,
  );
  assert.match(
    result.stderr,
    /Guardrail "g" has no manifest, but is not pruned: Agent "helper" uses it/,
  );
  assert.deepEqual(names(result.json().resources.filter(({ result }) => result === "pruned")), [
    "ci",
    "nightly",
  ]);
});

Deno.test("nothing is pruned after a failed write, or with a manifest that cannot be read", async () => {
  await using project = await applied();
  const failed = await project.apply([...KEPT, agent("new")], [...PRUNE, "--yes"], {
    intercept: (route) => route === "POST /v1/agents" && refusal(400, "no"),
  });
  assert.deepEqual([failed.code, failed.writes.length], [1, 1]);
  await project.write("a/kept.json", JSON.stringify(KEPT));
  await project.write("a/helper.md", "---\nkind: Agent\nname: [helper\n---\n");
  const broken = await project.ork(["apply", "-f", "a", ...PRUNE, "--yes"]);
  assert.deepEqual([broken.code, broken.writes], [2, []]);
});

Deno.test("the mark shows in the plan, outlives an apply without --project, and is not exported", async () => {
  await using project = await startProject();
  await project.converge([agent("a")]);
  assert.match(
    (await project.diff([agent("a")], OURS)).stdout,
    /\+ metadata.ork_project: "support"/,
  );
  await project.apply([agent("a")], OURS);
  assert.deepEqual((await project.converge([agent("a")])).actions, ["unchanged a"]);
  assert.deepEqual((await project.ork(["export", "--json"])).json(), [agent("a")]);
  await project.converge([agent("a", ON_MOCK)], ["--replace"]);
  assert.equal((await project.one("agents", "a")).metadata.ork_project, "support");
  const taken = await project.diff([agent("a", ON_MOCK)], ["--project", "sales"]);
  assert.match(taken.stdout, /! it leaves the project "support"/);

  const metadata = Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`k${n}`, "v"]));
  const full = await project.apply([agent("b", { metadata })], OURS);
  assert.deepEqual([full.code, full.writes], [2, []]);
  assert.match(full.stderr, /metadata: has no room for ork_project/);
});
