import assert from "node:assert/strict";
import { startOrk } from "../../support/cli.ts";
import { agent, coordinator, guardrail, refusal, skillFile } from "../apply/project.ts";
import { heldScript } from "../runs/support.ts";
import { draftProject, READS, skillsOf, TONE, triage, uses, yaml } from "./support.ts";

const ASKS = [{
  type: "agent_toolset",
  default_config: { permission_policy: { type: "always_ask" } },
}];
const routesOf = ({ writes }) => writes.map(({ route }) => route.replace(/\/\w+_\w+/g, "/ID"));
const mcp = (policy: string) => ({
  mcp_servers: [{ name: "github", url: "https://mcp.example.test/" }],
  tools: [...READS, {
    type: "mcp_toolset",
    mcp_server_name: "github",
    default_config: { permission_policy: { type: policy } },
  }],
});

Deno.test("a draft that holds a token or a merge conflict is not sent", async () => {
  await using project = await draftProject();
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  for (const system of [`Use ${token}`, "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> main\n"]) {
    await project.write("agents/triage.yaml", yaml(triage({ system })));
    const { code, stderr, writes } = await project.ork("run agents/triage.yaml hi");
    assert.deepEqual([code, writes, stderr.includes(token)], [2, [], false]);
    assert.match(stderr, /triage.yaml:\d+.*(secret|merge conflict)/);
  }
});

Deno.test("an edit of the prompt, model, tools and servers runs as overrides", async () => {
  await using project = await draftProject();
  const model = { id: "claude-opus-4-6", effort: "low" };
  await project.write(
    "agents/triage.yaml",
    yaml(triage({ system: "Edited.", model, ...mcp("always_ask") })),
  );
  const [before, plan] = [project.published(), await project.ork("diff -f agents")];
  const run = await project.ork("run agents/triage.yaml hi --final");
  assert.deepEqual([run.stdout, run.code], ["Edited. Be kind.\n", 0], run.stderr);
  assert.match(
    run.stderr,
    /draft agents\/triage.yaml differs from triage@1 in model, system, tools and mcp_servers/,
  );
  assert.deepEqual(routesOf(run), ["POST /v1/sessions", "POST /v1/sessions/ID/events"]);
  const { agent: used, metadata } = project.session();
  assert.deepEqual([used.model.id, used.model.effort, used.mcp_servers.length], [
    model.id,
    "low",
    1,
  ]);
  assert.match(metadata.ork_draft, /^agents\/triage\.yaml@[0-9a-f]{12}$/);
  assert.deepEqual(project.published(), before);
  assert.equal((await project.ork("diff -f agents")).stdout, plan.stdout);
});

Deno.test("a draft that drops its prompt, tools and skills runs without them", async () => {
  await using project = await draftProject();
  await project.write("agents/triage.yaml", yaml(agent("triage")));
  assert.equal((await project.ork("run agents/triage.yaml hi")).code, 0);
  const { system, tools, skills } = project.session().agent;
  assert.deepEqual([system, tools, skills], [null, [], []]);
});

Deno.test("flags win over the draft", async () => {
  await using project = await draftProject();
  await project.write(
    "agents/triage.yaml",
    yaml(triage({ system: "Edited.", model: "claude-opus-4-6" })),
  );
  const run = await project.ork(
    "run agents/triage.yaml hi --final --system Flag. --model claude-haiku-4-5",
  );
  assert.deepEqual([run.stdout, project.session().agent.model.id], [
    "Flag. Be kind.\n",
    "claude-haiku-4-5",
  ]);
});

for (const version of [undefined, "latest"]) {
  Deno.test(`an edited skill runs from a temporary copy (version: ${version})`, async () => {
    await using project = await draftProject({
      "agents/triage.yaml": yaml(triage(uses("tone", version))),
    });
    await project.write("agents/tone/SKILL.md", skillFile("tone", "Be brief.\n"));
    const before = project.published();
    const run = await project.ork("chat agents/triage.yaml hi");
    assert.deepEqual([run.stdout, run.code], ["Published. Be brief.\n", 0], run.stderr);
    assert.match(run.stderr, /Skill "tone" \(agents\/tone.yaml\)/);
    assert.deepEqual([project.temporary(), project.published()], [[], before]);
    assert.equal((await project.ork("run triage hi --final")).stdout, "Published. Be kind.\n");
  });
}

Deno.test("a skill that is named by id follows its manifest, and one at a version does not", async () => {
  await using project = await draftProject();
  const { id, latest_version } = await project.one("skills", "tone");
  await project.write("agents/tone/SKILL.md", skillFile("tone", "Be brief.\n"));
  for (
    const [reference, said] of [[uses(id), "brief"], [
      uses("tone", latest_version),
      "kind",
    ]] as const
  ) {
    await project.write("agents/triage.yaml", yaml(triage(reference)));
    assert.equal(
      (await project.ork("run agents/triage.yaml hi --final")).stdout,
      `Published. Be ${said}.\n`,
    );
  }
});

Deno.test("the nearest manifest of a skill counts, among files that are no manifests", async () => {
  await using project = await draftProject();
  for (const folder of ["team/skills", "team/shared/deep", "other"]) {
    await project.write(`${folder}/tone.yaml`, yaml(TONE));
    await project.write(`${folder}/tone/SKILL.md`, skillFile("tone", `${folder}\n`));
  }
  await project.write("team/agents/triage.yaml", yaml(triage()));
  await project.write("team/cases.yaml", "- { prompt: What kind of tone?");
  const said = async (line = "run team/agents/triage.yaml hi --final", options = {}) =>
    (await project.ork(line, options)).stdout;
  assert.equal(await said(), "Published. team/skills\n");
  assert.equal(
    await said("run triage.yaml hi --final", { cwd: project.dir.join("team/agents") }),
    "Published. team/skills\n",
  );
  await Deno.remove(project.dir.join("team/skills"), { recursive: true });
  assert.equal(await said(), "Published. team/shared/deep\n");
  await Deno.remove(project.dir.join("team/shared"), { recursive: true });
  const tie = await project.ork("run team/agents/triage.yaml hi");
  assert.deepEqual([tie.code, tie.writes], [2, []]);
  assert.match(
    tie.stderr,
    /Skill "tone" is declared at agents\/tone.yaml:1 and other\/tone.yaml:1/,
  );
});

Deno.test("a broken manifest of a skill is an error, and never the published skill", async () => {
  await using project = await draftProject();
  await project.write("agents/tone.yaml", "kind: Skill\ndisplay_title: tone\npath: [tone");
  const run = await project.ork("run agents/triage.yaml hi");
  assert.deepEqual([run.code, run.writes], [2, []]);
  assert.match(run.stderr, /agents\/tone.yaml:3/);
  for (const kind of ["kind: skill", "kind: Skil", "kind: Skills", "Kind: Skill"]) {
    await project.write("agents/tone.yaml", `${kind}\ndisplay_title: tone\npath: tone`);
    const { code, stderr } = await project.ork("run agents/triage.yaml hi");
    assert.deepEqual([code, /tone.yaml:1: kind/.test(stderr)], [2, true], stderr);
  }
  await project.write("agents/tone.yaml", "kind: skill\nlabel: tone");
  assert.equal((await project.ork("run agents/triage.yaml hi")).code, 0);
});

Deno.test("another tool's kind is not taken for a mistyped Agent", async () => {
  await using project = await draftProject();
  await project.write("team/boss.yaml", yaml(coordinator("boss", ["triage"], { tools: READS })));
  await project.write("team/event.yaml", "kind: Event\nname: triage");
  const run = await project.ork("run team/boss.yaml hi");
  assert.equal(run.code, 0, run.stderr);
});

Deno.test("a new agent runs as a temporary one, which is archived afterwards", async () => {
  await using project = await draftProject();
  await project.write(
    "new.md",
    "---\nkind: Agent\nname: fresh\nmodel: claude-haiku-4-5\n---\nNew.\n",
  );
  const before = project.published();
  const run = await project.ork("run new.md hi --final");
  assert.deepEqual([run.stdout, run.code], ["New.\n", 0], run.stderr);
  assert.deepEqual([project.temporary(), project.published()], [[], before]);
  const { id } = project.session();
  assert.equal((await project.ork(`runs get ${id}`)).code, 0);
  for (const line of [`run --session ${id} more`, "run new.md more --continue"]) {
    const again = await project.ork(line);
    assert.deepEqual([again.code, again.writes], [1, []]);
    assert.match(again.stderr, /temporary agent has been removed/);
  }
});

Deno.test("an edited member and guardrail are copied, and bind only the draft", async () => {
  const member = (system: string) => agent("scout", { system, tools: READS, ...uses("tone") });
  const lead = coordinator("lead", ["scout", "triage"], { guardrail_ids: ["strict"] });
  await using project = await draftProject({
    "agents/lead.yaml": yaml(lead, guardrail("strict")),
    "agents/scout.yaml": yaml(member("Old.")),
  });
  await project.write("agents/scout.yaml", yaml(member("New.")));
  await project.write(
    "agents/lead.yaml",
    yaml(lead, guardrail("strict", { description: "Edited" })),
  );
  const before = project.published();
  let seen;
  project.workspace.behaviour.script = ({ sandbox: { members, guardrails } }) => {
    seen = {
      members: members.map((one) => [one.system, ...skillsOf(project.workspace, one)]),
      scopes: guardrails.map(({ scope, description }) => [scope, description]),
      temporary: project.temporary(),
    };
  };
  const run = await project.ork("run agents/lead.yaml hi");
  assert.equal(run.code, 0, run.stderr);
  assert.deepEqual(seen, {
    members: [["New.", "Be kind."], ["Published.", "Be kind."]],
    scopes: [["workspace", ""], ["explicit", "Edited"]],
    temporary: ["lead", "scout", "strict"],
  });
  assert.match(run.stderr, /the published Guardrail "strict" binds every run/);
  assert.deepEqual([project.temporary(), project.published()], [[], before]);
});

Deno.test("a Claude Code subagent runs as a draft, with the model that its alias has", async () => {
  await using project = await draftProject();
  const path = ".claude/agents/reviewer.md";
  await project.write(
    path,
    "---\nname: reviewer\ndescription: Reviews.\ntools: Read, Grep\nmodel: sonnet\ncolor: red\n---\nReview.\n",
  );
  let hasBash;
  project.workspace.behaviour.script = (turn) => void (hasBash = turn.has("bash"));
  const run = await project.ork(`run ${path} hi`);
  assert.deepEqual([run.code, hasBash, project.session().agent.model.id], [
    0,
    false,
    "claude-sonnet-5",
  ]);
  assert.match(run.stderr, /Read -> read/);
  await project.apply([agent("reviewer", { model: "claude-sonnet-4-6", tools: READS })]);
  await project.ork(`run ${path} hi`);
  const { model, name } = project.session().agent;
  assert.deepEqual([hasBash, model.id, name], [false, "claude-sonnet-4-6", "reviewer"]);
});

Deno.test("FILE#NAME picks among several agents", async () => {
  await using project = await draftProject();
  await project.write(
    "all.yml",
    yaml(agent("a", { system: "A." }), agent("b.md", { system: "B." })),
  );
  assert.equal((await project.ork("run all.yml#b.md hi --final")).stdout, "B.\n");
  for (const reference of ["all.yml", "all.yml#c", "all.yml#"]) {
    const run = await project.ork(`run ${reference} hi`);
    assert.deepEqual([run.code, run.writes], [2, []]);
    assert.match(run.stderr, /Choose "all.yml#a" or "all.yml#b.md"/);
  }
  assert.match((await project.ork("run agents/tone.yaml hi")).stderr, /declares no Agent/);
});

Deno.test("a published agent called notes.md wins, whatever is in the folder", async () => {
  await using project = await draftProject();
  await project.apply([agent("notes.md", { system: "Agent." })]);
  const said = async (reference: string) =>
    (await project.ork(`run ${reference} hi --final`)).stdout;
  assert.equal(await said("notes.md"), "Agent.\n");
  await project.write("notes.md", "---\nname: other\nmodel: claude-haiku-4-5\n---\nFile.\n");
  assert.deepEqual([await said("notes.md"), await said("notes.md@1"), await said("./notes.md")], [
    "Agent.\n",
    "Agent.\n",
    "File.\n",
  ]);
  const missing = await project.ork("run nothing.md hi");
  assert.equal(missing.code, 4);
  assert.match(missing.stderr, /no manifest "nothing.md", and no agent has that name/);
});

Deno.test("a denial holds against a tool that only the draft has", async () => {
  await using project = await draftProject({ "agents/bare.yaml": yaml(agent("bare")) });
  await project.write("agents/bare.yaml", yaml(agent("bare", { tools: READS })));
  const seen: boolean[] = [];
  project.workspace.behaviour.script = (turn) => void seen.push(turn.has("bash"), turn.has("read"));
  const run = await project.ork("run agents/bare.yaml hi --deny bash");
  assert.deepEqual([run.code, seen], [0, [false, true]], run.stderr);
  assert.doesNotMatch(run.stderr, /warning/);
});

Deno.test("a denial does not approve a call that the draft wants asked", async () => {
  await using project = await draftProject({
    "agents/triage.yaml": yaml(triage(mcp("always_allow"))),
  });
  await project.write("agents/triage.yaml", yaml(triage(mcp("always_ask"))));
  project.workspace.behaviour.script = (turn) => turn.tool("github/merge", {}, "merged");
  assert.equal((await project.ork("run agents/triage.yaml hi --deny 'github__delete*'")).code, 5);
});

for (
  const [field, edit, what] of [
    ["tools", { tools: ASKS }, "the draft's tools"],
    ["system", { system: undefined }, "the system prompt"],
    ["skills", { skills: [] }, "the skills"],
    ["model", { model: "claude-haiku-4-5" }, "the model"],
    ["mcp_servers", {
      ...mcp("always_allow"),
      mcp_servers: [{ name: "github", url: "https://new.example.test/" }],
    }, "the MCP servers"],
  ] as const
) {
  Deno.test(`a server that ignores the draft's ${field} gets no message`, async () => {
    const base = field === "mcp_servers" ? mcp("always_allow") : {};
    await using project = await draftProject({ "agents/triage.yaml": yaml(triage(base)) });
    await project.write("agents/triage.yaml", yaml(triage(edit)));
    project.workspace.behaviour.ignoredFields = [field];
    const run = await project.ork("run agents/triage.yaml hi");
    assert.ok(run.stderr.includes(`the server ignored ${what}, so`), run.stderr);
    assert.deepEqual([run.code, project.workspace.sessions.all()], [1, []]);
  });
}

Deno.test("--continue keeps a draft's runs apart from the published agent's", async () => {
  await using project = await draftProject();
  await project.ork("run triage first");
  assert.equal((await project.ork("run agents/triage.yaml more --continue")).code, 4);
  await project.write("agents/triage.yaml", yaml(triage({ system: "Edited." })));
  await project.ork("run agents/triage.yaml first");
  const { id } = project.session();
  assert.equal(
    (await project.ork("run triage more --continue --final")).stdout,
    "Published. Be kind.\n",
  );
  await project.write("agents/triage.yaml", yaml(triage({ system: "Again." })));
  const later = await project.ork("run ./agents/triage.yaml more --continue --final");
  assert.equal(later.stdout, "Edited. Be kind.\n");
  assert.match(later.stderr, /the draft has been edited/);
  assert.match(
    (await project.ork(`run agents/triage.yaml more --session ${id}`)).stdout,
    /^user: more\n/,
  );
  const keyed = await project.ork("run agents/triage.yaml hi --key ticket=1");
  assert.deepEqual([keyed.code, keyed.writes], [2, []]);
});

Deno.test("/new in a chat reads the draft again, and never falls back to the published agent", async () => {
  await using project = await draftProject();
  const chat = (line: string, typed: string[]) =>
    project.ork(line, {
      terminal: true,
      prompts: {
        async compose() {
          if (typed[0] === "/new") {
            await project.write("agents/triage.yaml", yaml(triage({ system: "Edited." })));
          }
          return typed.shift();
        },
      },
    });
  await chat("chat agents/triage.yaml", ["one", "/new", "two", "/exit"]);
  const systems = () => project.workspace.sessions.all().map(({ agent }) => agent.system);
  assert.deepEqual(systems(), ["Edited.", "Published."]);
  const resumed = await chat(`chat --session ${project.session().id}`, ["/new", "three", "/exit"]);
  assert.match(resumed.stderr, /ork chat agents\/triage.yaml/);
  assert.deepEqual(systems(), ["Edited.", "Published."]);
});

/** A new agent with a new skill and a guardrail, whose run waits for an approval. */
async function waitingDraft() {
  const project = await draftProject();
  await project.write("agents/tone/SKILL.md", skillFile("tone", "Be brief.\n"));
  const fields = {
    tools: ASKS,
    guardrail_ids: ["cap"],
    metadata: { ork_project: "p" },
    ...uses("tone"),
  };
  const rule = { kind: "builtin", builtin: "token_budget", params: { max_total_tokens: 9000 } };
  await project.write(
    "agents/fresh.yaml",
    yaml(agent("fresh", fields), guardrail("cap", { rule, phases: ["request", "tool_call"] })),
  );
  project.workspace.behaviour.script = async (turn) => {
    await turn.tool("bash", { command: "ls" }, "files");
    await turn.say("done");
  };
  return project;
}

Deno.test("a waiting run keeps its temporary agent, unseen, until it is pruned", async () => {
  await using project = await waitingDraft();
  const looks = async () => {
    const lines = [
      "diff -f agents --project p --prune",
      "export",
      "agent get fresh",
      "__complete run ''",
    ];
    return (await Promise.all(lines.map((line) => project.ork(line))))
      .map(({ stdout, stderr, code }) => ({ stdout, stderr, code }));
  };
  const before = await looks();
  const run = await project.ork("run agents/fresh.yaml hi");
  assert.equal(run.code, 5, run.stderr);
  assert.match(run.stderr, /temporary agent stays/);
  assert.deepEqual(project.temporary(), ["fresh", "cap"]);
  assert.deepEqual(await looks(), before);

  const { id } = project.session();
  const prune = async (age: string) => {
    project.workspace.behaviour.clockOffsetMs += 7_200_000;
    return await project.ork(`runs prune --older-than ${age} --yes`);
  };
  assert.deepEqual((await prune("1h")).writes, []);
  const finished = await project.ork(`runs tail ${id} --approve bash`);
  assert.equal(finished.code, 0, finished.stderr);
  assert.deepEqual((await prune("3h")).writes, []);
  assert.match((await prune("1h")).stderr, /Deleted 1 run and 2 temporary resources of drafts/);
  assert.deepEqual(project.workspace.agents.all().map(({ name }) => name), ["triage"]);
  assert.deepEqual(project.workspace.guardrails.all(), []);
});

Deno.test("a draft's clean-up leaves the resources of another command alone", async () => {
  await using project = await waitingDraft();
  assert.equal((await project.ork("run agents/fresh.yaml hi")).code, 5);
  const finished = await project.ork("run agents/fresh.yaml hi --approve bash");
  assert.deepEqual([finished.code, project.temporary()], [0, ["fresh", "cap"]], finished.stderr);
});

Deno.test("another run's budget never borrows a draft's guardrail", async () => {
  await using project = await waitingDraft();
  await project.ork("run agents/fresh.yaml hi");
  await project.ork("run triage hi --max-tokens 9000");
  const [id] = project.session().agent.guardrail_ids;
  assert.doesNotMatch(project.workspace.guardrails.get(id).name, /ork draft/);
});

Deno.test("a detached or interrupted run finishes after ork has gone", async () => {
  await using project = await draftProject({});
  await project.write("fresh.yaml", yaml(agent("fresh")));
  const { script, release } = heldScript();
  project.workspace.behaviour.script = script;
  const id = (await project.ork("run fresh.yaml hi --detach")).stdout.trim();
  const { engine, dir } = project;
  const following = startOrk(["run", "fresh.yaml", "hi"], {
    server: engine,
    fetch: engine.fetch,
    cwd: dir.path,
  });
  await following.waitFor(/\nstarted/);
  following.interrupts.interrupt();
  assert.equal((await following.result).code, 130);
  assert.deepEqual(project.temporary(), ["fresh", "fresh"]);
  release();
  assert.equal((await project.ork(`run --session ${id} more`)).code, 0);
});

Deno.test("a start that fails leaves nothing in use, even a create whose reply was lost", async () => {
  await using project = await waitingDraft();
  for (const failing of ["POST /v1/sessions", "POST /v1/agents"]) {
    const run = await project.ork("run agents/fresh.yaml hi", {
      async intercept(route, pass) {
        if (route === "POST /v1/agents" && route === failing) await pass();
        if (route === failing) return refusal(400, "no");
      },
    });
    assert.deepEqual([run.code, project.temporary()], [1, []]);
  }
});

Deno.test("runs prune collects what a failed clean-up or a kill left", async () => {
  await using project = await waitingDraft();
  const before = project.published();
  const run = await project.ork("run agents/fresh.yaml hi --approve bash", {
    intercept: (route) => /archive$|^DELETE/.test(route) && refusal(400, "no"),
  });
  assert.equal(run.code, 0, run.stderr);
  assert.match(run.stderr, /left for `ork runs prune`/);
  await project.api(`DELETE /v1/sessions/${project.session().id}`);
  assert.deepEqual((await project.ork("runs prune --older-than 1h --yes")).writes, []);
  project.workspace.behaviour.clockOffsetMs = 7_200_000;
  for (const flags of ["--dry-run", "--agent triage --yes", ""]) {
    assert.deepEqual((await project.ork(`runs prune --older-than 1h ${flags}`)).writes, []);
  }
  const pruned = await project.ork("runs prune --older-than 1h --yes --json");
  assert.equal(pruned.json().temporary.length, 3);
  assert.deepEqual([project.temporary(), project.published()], [[], before]);
});
