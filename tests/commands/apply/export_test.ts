import assert from "node:assert/strict";
import { zipSync } from "fflate";
import { HARNESSES } from "../../engine/models.ts";
import {
  agent,
  CI,
  guardrail,
  ON_MOCK,
  skillFile,
  SONNET,
  startProject,
  trigger,
} from "./project.ts";

const CODEX_MODEL = HARNESSES.find(({ id }) => id === "codex_sdk").models[0].id;
const SKILL = { kind: "Skill", display_title: "notes", path: "s" };
const SKILL_FILES = { "s/SKILL.md": skillFile("notes") };
const bytes = (text: string) => new TextEncoder().encode(text);

Deno.test("export has names for ids, and no server fields or defaults", async () => {
  await using project = await startProject(SKILL_FILES);
  const manifests = [
    CI,
    { kind: "Vault", display_name: "v" },
    { kind: "MemoryStore", name: "m" },
    SKILL,
    guardrail("g"),
    // The server does not list this harness, so its default provider is unknown.
    agent("echo", ON_MOCK),
    agent("gpt", { model: CODEX_MODEL, metadata: { harness: "codex_sdk" } }),
    agent("helper", {
      tools: [{ type: "agent_toolset" }],
      skills: [{ type: "custom", skill_id: "notes" }],
      guardrail_ids: ["g"],
    }),
    agent("lead", {
      model: { id: SONNET, effort: "low" },
      multiagent: { type: "coordinator", agents: ["helper", { type: "self" }] },
    }),
    trigger("t", { session: { environment_id: "ci", vault_ids: ["v"] }, paused: true }),
  ];
  await project.converge(manifests);
  const asData = await project.ork(["export", "--json"]);
  assert.deepEqual(asData.json(), manifests.with(3, { kind: "Skill", display_title: "notes" }));
  assert.match(asData.stderr, /Skills are printed without their files/);
  for (const { stdout: stdin } of [asData, await project.ork(["export"])]) {
    assert.equal((await project.ork(["diff", "-f", "-"], { stdin })).code, 0);
  }
});

Deno.test("export takes a kind in any spelling, and a name or an id", async () => {
  await using project = await startProject();
  await project.converge([agent("helper"), agent("critic"), { kind: "MemoryStore", name: "m" }]);
  const run = (...words: string[]) => project.ork(["export", ...words]);
  const yaml = (name: string) => `kind: Agent\nname: ${name}\nmodel: ${SONNET}\n`;
  assert.equal((await run("agents")).stdout, `${yaml("critic")}---\n${yaml("helper")}`);
  assert.equal((await run("Agent", "helper", "-o", "yaml")).stdout, yaml("helper"));
  const { id } = await project.one("agents", "critic");
  assert.equal((await run("agent", id)).stdout, yaml("critic"));
  assert.equal((await run("memory-stores", "--query", "[0].name")).stdout, "m\n");
  assert.equal((await run("vaults")).stderr, "There is nothing to export.\n");

  await project.api(`POST /v1/agents/${id}/archive`);
  for (
    const [words, code, message] of [
      [["agnet"], 2, /"agnet" is not a kind.*\n {2}Did you mean Agent\?/],
      [["agent", "helpr"], 4, /no agent has the name or id "helpr"\n {2}Did you mean "helper"\?/],
      [["agent", "critic"], 1, /the agent "critic" is archived/],
      [["--output-dir", "x", "--json"], 2, /cannot be used with JSON/],
      [["--output-dir", " "], 2, /--output-dir is blank/],
    ] as const
  ) {
    const result = await run(...words);
    assert.deepEqual([result.code, result.stdout], [code, ""]);
    assert.match(result.stderr, message);
  }
});

Deno.test("what no manifest can describe is named, and the rest is exported", async () => {
  await using project = await startProject();
  await project.api("POST /v1/vaults", { display_name: "twin" });
  const { id } = await project.api("POST /v1/vaults", { display_name: "twin" });
  await project.api("POST /v1/agents", {
    name: "leaky",
    model: SONNET,
    tools: [{ type: "mcp_toolset", mcp_server_name: "git" }],
    mcp_servers: [{ name: "git", url: "https://me:hunter2@git.example/" }],
  });
  const session = { environment_id: "ci", vault_ids: [id] };
  await project.converge([CI, agent("helper"), trigger("t", { session })]);

  const result = await project.ork(["export", "--json"]);
  assert.equal(result.code, 1);
  assert.deepEqual(result.json(), [CI, agent("helper"), trigger("t", { session })]);
  assert.match(result.stderr, /Trigger "t": session.vault_ids\[0\]: keeps the id vlt_/);
  assert.match(result.stderr, /leaves out 3 resources:\n {2}Agent "leaky" \(agt_\w+\): .*password/);
  assert.match(result.stderr, /Vault "twin" \(vlt_\w+\): 2 vaults have this name/);
  assert.doesNotMatch(result.stderr, /hunter2/);
  assert.equal((await project.ork(["export", "vault", "twin"])).code, 2);
  assert.equal((await project.ork(["export", "vault", id])).code, 0);
});

Deno.test("references to old, archived and deleted things are kept, with warnings", async () => {
  await using project = await startProject();
  const roster = { multiagent: { type: "coordinator", agents: ["gone"] } };
  await project.converge([CI, agent("helper"), agent("gone"), agent("lead", roster), trigger("t")]);
  await project.converge([agent("helper", { system: "New." })]);
  await project.api(`DELETE /v1/agents/${(await project.one("agents", "gone")).id}`);
  await project.api(
    `POST /v1/environments/${(await project.one("environments", "ci")).id}/archive`,
  );

  const { code, stdout, stderr } = await project.ork(["export"]);
  assert.equal(code, 0);
  assert.match(stderr, /Agent "lead": multiagent.agents\[0\]: keeps the id agt_\w+, as .* gone/);
  assert.match(stderr, /Trigger "t": agent: stays on version 1 of "helper"/);
  assert.match(stderr, /session.environment_id: keeps the id env_\w+, as .* archived/);
  const again = await project.ork(["diff", "-f", "-"], { stdin: stdout });
  assert.deepEqual([again.code, again.stdout], [0, ""], again.stderr);
});

Deno.test("--output-dir gives every name a file of its own, inside the directory", async () => {
  await using project = await startProject({ ...SKILL_FILES, "s/data/x.json": "{}" });
  const names = ["helper", "Helper", "../../up", "a/b", "a b", ".hidden", "con", "SKILL", "日本"];
  const system = "One.\nTwo.\n";
  await project.converge([
    SKILL,
    agent("crlf", { system: "One.\r\nTwo." }),
    ...names.map((name) => agent(name, { system })),
  ]);
  const result = await project.ork(["export", "--output-dir", "out/new"]);
  assert.deepEqual([result.code, result.stderr], [0, ""]);
  assert.equal(result.stdout.trimEnd().split("\n").length, names.length + 2);
  assert.deepEqual([project.dir.list(), project.dir.list("out")], [["out", "s"], ["new"]]);
  assert.deepEqual(project.dir.list("out/new"), ["agents", "skills"]);
  const files = project.dir.list("out/new/agents");
  assert.equal(files.filter((file) => /^[a-z_][\w.-]*$/.test(file)).length, 2 * names.length + 1);
  assert.equal(await project.dir.read("out/new/agents/helper.md"), system);
  assert.equal(await project.dir.read("out/new/skills/notes/data/x.json"), "{}");
  const { summary } = (await project.ork(["diff", "-f", "out", "--json"])).json();
  assert.deepEqual(summary, { create: 0, update: 0, replace: 0, unchanged: names.length + 2 });

  await project.write("out/new/skills/notes/mine.txt", "kept");
  const second = await project.ork(["export", "--output-dir", "out/new"]);
  assert.match(second.stderr, /Skill "notes": its folder also holds mine.txt/);
  assert.equal(await project.dir.read("out/new/skills/notes/mine.txt"), "kept");
});

Deno.test("a skill's archive is not trusted for its names or its size", async () => {
  await using project = await startProject(SKILL_FILES);
  await project.converge([SKILL]);
  const zipWith = (entries: Record<string, Uint8Array>) =>
    zipSync({ "notes/SKILL.md": bytes(skillFile("notes")), ...entries }, { level: 1 });
  const many = Array.from({ length: 128 }, (_, n) => [`notes/${n}`, bytes("")]);
  for (
    const [zip, message] of [
      [zipWith({ "notes/../../../up": bytes("x") }), /unusable file name/],
      [zipWith({ "/up": bytes("x") }), /unusable file name/],
      [zipWith({ "notes/..\\up": bytes("x") }), /unusable file name/],
      [zipWith({ "other/a": bytes("x") }), /not in one folder/],
      [zipWith({ "notes/a": bytes("x"), "notes/A": bytes("y") }), /"a" and "A" would clash/],
      [zipWith({ "notes/a": bytes("x"), "notes/a/b": bytes("y") }), /would clash/],
      [zipWith({ "notes/big": new Uint8Array(30 * 2 ** 20) }), /unpacks past the limit of 30 MiB/],
      [zipWith(Object.fromEntries(many)), /more than the limit of 128 files/],
      [bytes("<html>"), /cannot read the skill "notes": bad zip file/],
    ] as const
  ) {
    const result = await project.ork(["export", "--output-dir", "out"], {
      intercept: (route) => route.endsWith("/content") && new Response(zip),
    });
    assert.equal(result.code, 1);
    assert.match(result.stderr, message);
    assert.deepEqual([project.dir.list(), project.dir.list("out")], [["out", "s"], []]);
  }
});

Deno.test("hidden files and missing file modes in an archive are no difference", async () => {
  await using project = await startProject(SKILL_FILES);
  await project.converge([SKILL]);
  const zip = zipSync({ "notes/SKILL.md": bytes(skillFile("notes")), "notes/.git/x": bytes("") });
  const options = { intercept: (route) => route.endsWith("/content") && new Response(zip) };
  const { stderr } = await project.ork(["export", "--output-dir", "out"], options);
  assert.match(stderr, /hidden files are left out: .git\/x/);
  assert.deepEqual(project.dir.list("out/skills/notes"), ["SKILL.md"]);
  assert.equal((await project.ork(["diff", "-f", "out"], options)).code, 0);
});

Deno.test("--output-dir replaces only what ork wrote and nobody has edited, unless forced", async () => {
  await using project = await startProject({ ...SKILL_FILES, "s/old.txt": "old" });
  const env = { XDG_STATE_HOME: project.dir.join("state") };
  const run = (flags: string[] = [], options: object = { env }) =>
    project.ork(["export", "--output-dir", "out", ...flags], options);
  const publish = (system: string) =>
    project.converge([SKILL, agent("a", { system }), agent("b", { system })]);
  await publish("One.\nTwo.\n");
  await run();
  // With no record of what was written, only the same content may be written again.
  assert.equal((await run([], {})).code, 0);
  await Deno.remove(project.dir.join("s/old.txt"));
  await publish("One.\nThree.\n");
  assert.equal((await run([], {})).code, 1);
  assert.equal((await run()).code, 0);
  assert.equal(await project.dir.read("out/agents/a.md"), "One.\nThree.\n");
  assert.deepEqual(project.dir.list("out/skills/notes"), ["SKILL.md"]);

  const edited = ["out/agents/a.md", "out/skills/notes/SKILL.md"];
  for (const path of edited) await project.write(path, "Mine.");
  await project.converge([agent("a", { system: "A.\nB.\n", description: "New." }), agent("b")]);
  const refused = await run();
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /out.skills.notes.SKILL.md\n {2}out.agents.a.md\n.*--force/);
  for (const path of edited) assert.equal(await project.dir.read(path), "Mine.");
  assert.doesNotMatch(await project.dir.read("out/agents/a.yaml"), /New/);
  assert.deepEqual(project.dir.list("out/agents"), ["a.md", "a.yaml", "b.yaml"]);

  assert.equal((await run(["--force"])).code, 0);
  assert.equal((await run(["--markdown"])).code, 0);
  assert.deepEqual(project.dir.list("out/agents"), ["a.md", "b.md"]);
  assert.equal((await project.ork(["diff", "-f", "out"])).code, 0);
});
