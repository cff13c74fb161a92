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
const MOST = [...PRUNE, "--prune-most"];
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

  const result = await project.apply(KEPT, [...MOST, "--yes"]);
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
        MOST,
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
    const result = await project.ork(["apply", "-f", "kept.json", ...MOST], {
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
    /Guardrail "g" has no manifest, but is not pruned: Agent "outsider" uses it/,
  );
  assert.deepEqual(names(result.json().resources.filter(({ result }) => result === "pruned")), [
    "ci",
    "nightly",
  ]);
});

Deno.test("nothing is pruned after a failed write, or with a manifest that cannot be read", async () => {
  await using project = await applied();
  const failed = await project.apply([...KEPT, agent("new")], [...MOST, "--yes"], {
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
  const taken = await project.diff([agent("a", ON_MOCK)], ["--project", "sales", "--adopt"]);
  assert.match(taken.stdout, /! it leaves the project "support"/);

  const metadata = Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`k${n}`, "v"]));
  const full = await project.apply([agent("b", { metadata })], OURS);
  assert.deepEqual([full.code, full.writes], [2, []]);
  assert.match(full.stderr, /metadata: has no room for ork_project/);
});

Deno.test("pruning more than is kept needs --prune-most, even of a person who would say yes", async () => {
  await using project = await startProject();
  const all = ["a", "b", "c", "d"].map((name) => agent(name));
  await project.apply(all, OURS);
  // What is yet to be created is not kept: these could be another project's manifests.
  for (const manifests of [all.slice(0, 1), ["w", "x", "y", "z"].map((name) => agent(name))]) {
    await project.write("given.json", JSON.stringify(manifests));
    for (const flags of [["--yes"], []]) {
      const result = await project.ork(["apply", "-f", "given.json", ...PRUNE, ...flags], {
        terminal: true,
        prompts: { confirm: () => Promise.resolve(true) },
      });
      assert.deepEqual([result.code, result.writes], [2, []]);
      assert.match(result.stderr, /would remove [34] of the project's 4 resources.*--prune-most/s);
    }
    const plan = await project.diff(manifests, PRUNE);
    assert.equal(plan.code, 6);
    assert.match(plan.stderr, /apply would need --prune-most/);
  }
  assert.equal((await project.apply(all.slice(0, 2), [...PRUNE, "--yes"])).code, 0);
  assert.deepEqual(names(await project.all("agents")), ["a", "b"]);
});

Deno.test("a file that was emptied, or is no longer read as a manifest, stops pruning", async () => {
  const others = JSON.stringify([agent("a"), agent("b")]);
  await using project = await startProject();
  await project.apply([agent("a"), agent("b"), agent("helper")], OURS);
  const fields = `name: helper\nmodel: claude-sonnet-4-6\n`;
  const slips = [
    ["helper.yaml", ""],
    ["helper.yaml", "# kind: Agent\n---\n"],
    ["helper.json", "[]"],
    ["helper.md", "\ufeff \r\n"],
    ["helper.md", `---\nknid: Agent\n${fields}---\nHelp.\n`],
    ["helper.md", `---\n${fields}---\nHelp.\n`],
    ["helper.md", `kind: Agent\n${fields}---\nHelp.\n`],
    ["helper.yam", `kind: Agent\n${fields}`],
    ["helper.yaml.txt", `kind: Agent\r\nname: "helper"\r\n`],
  ];
  const prune = (...paths: string[]) =>
    project.ork(["apply", ...paths.flatMap((path) => ["-f", path]), ...MOST, "--yes"]);
  for (const [index, [file, text]] of slips.entries()) {
    await project.write(`${index}/others.json`, others);
    await project.write(`${index}/${file}`, text);
    const { code, writes, stderr } = await prune(`${index}`);
    assert.deepEqual([code, writes], [2, []], text);
    assert.ok(stderr.includes(file), stderr);
  }

  await project.write("ok/others.json", others);
  await project.write("hidden/SKILL.md", skillFile("notes"));
  await project.write("hidden/helper.yaml", `kind: Agent\n${fields}`);
  await Deno.mkdir(project.dir.join("unfilled"));
  for (const path of ["hidden", "unfilled"]) {
    const { code, writes, stderr } = await prune("ok", path);
    assert.deepEqual([code, writes], [2, []]);
    assert.match(stderr, new RegExp(`${path} holds no manifest`));
  }
  assert.equal((await project.ork(["apply", "-f", "0"])).code, 0);

  await project.write("ok/README.md", `# Agents\n\nFor example:\n\nkind: Agent\n${fields}`);
  await project.write("ok/scripts/__init__.py", "");
  assert.equal((await prune("ok", "ok")).code, 0);
  assert.deepEqual(names(await project.all("agents")), ["a", "b"]);
});

Deno.test("another project's resources are taken over only with --adopt", async () => {
  await using project = await startProject();
  const manifests = [CI, guardrail("g"), agent("helper"), trigger("t")];
  await project.apply(manifests, OURS);
  const sales = ["--project", "sales", "--replace"];
  const refused = await project.apply(manifests, sales);
  assert.deepEqual([refused.code, refused.writes], [2, []]);
  assert.equal(refused.stderr.match(/belongs to the project "support".*--adopt/g).length, 4);
  const byHand = await project.apply([agent("helper", { metadata: { ork_project: "sales" } })]);
  assert.deepEqual([byHand.code, byHand.writes], [2, []]);

  assert.equal((await project.apply(manifests, [...sales, "--adopt"])).code, 0);
  assert.equal((await project.one("agents", "helper")).metadata.ork_project, "sales");
});

Deno.test("what another project creates at the same moment is not taken over", async () => {
  await using project = await startProject();
  const theirs = { name: "ci", metadata: { ork_project: "sales" } };
  const result = await project.apply([CI], OURS, {
    intercept: async (route) =>
      route === "POST /v1/environments" && await project.api(route, theirs),
  });
  assert.equal(result.code, 2);
  assert.equal((await project.one("environments", "ci")).metadata.ork_project, "sales");
});

Deno.test("a guardrail that only a pinned version names is spared", async () => {
  const pinned = { type: "agent", id: "helper", version: 1 };
  for (
    const [users, isDeclared] of [
      [[trigger("t", { agent: pinned })], true],
      [[trigger("t")], false],
      [[coordinator("lead", [pinned])], true],
      [[coordinator("lead", ["helper"]), trigger("t", { agent: "lead" })], false],
    ] as const
  ) {
    await using project = await startProject();
    const guarded = [
      CI,
      guardrail("g"),
      guardrail("unused"),
      agent("helper", { guardrail_ids: ["g"] }),
    ];
    await project.apply(guarded, OURS);
    await project.apply([...users], isDeclared ? OURS : []);
    // Only the trigger's old version of the coordinator leads to the guardrail now.
    if (users.length > 1) await project.apply([agent("lead")]);
    const wanted = [CI, agent("helper"), ...isDeclared ? users : []];
    // The pinned version is the current one at first, and an older one the second time.
    for (const _ of [1, 2]) {
      const { code, stderr } = await project.apply(wanted, [...PRUNE, "--yes"]);
      assert.equal(code, 0, stderr);
      assert.match(stderr, /Guardrail "g" has no manifest, but is not pruned: \w+ "(t|lead)" uses/);
      assert.deepEqual(names(await project.all("guardrails")), ["g"]);
    }
  }
});
