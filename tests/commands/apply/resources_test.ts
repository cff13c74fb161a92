// The kinds other than agents.
import assert from "node:assert/strict";
import { agent, CI, guardrail, skillFile, startProject, trigger } from "./project.ts";

const POSIX = { ignore: Deno.build.os === "windows" };
const SKILL = { kind: "Skill", display_title: "Notes", path: "any-folder" };

Deno.test("lines removed from an environment clear their fields", async () => {
  await using project = await startProject();
  const config = (networking: object, packages = {}) => ({ type: "cloud", networking, packages });
  await project.converge([{
    ...CI,
    description: "For CI.",
    metadata: { team: "a", blank: "" },
    config: config(
      { type: "limited", allowed_hosts: ["a.example"], allow_mcp_servers: true },
      { apt: ["git"], npm: ["zod"] },
    ),
  }]);
  await project.converge([{ ...CI, config: config({ type: "limited" }, { apt: ["git"] }) }]);
  const fewer = await project.one("environments", "ci");
  const { networking, packages } = fewer.config;
  assert.deepEqual([fewer.description, fewer.metadata], ["", {}]);
  assert.deepEqual([networking.allowed_hosts, networking.allow_mcp_servers], [[], false]);
  assert.deepEqual([packages.apt, packages.npm], [["git"], []]);

  await project.converge([{ ...CI, config: { type: "self_hosted" }, scope: "account" }]);
  await project.converge([CI]);
  const bare = await project.one("environments", "ci");
  assert.deepEqual(
    [bare.config.networking, bare.config.packages.apt, bare.scope],
    [{ type: "unrestricted" }, [], undefined],
  );
});

Deno.test("an archived namesake is ignored, unless it is an environment", async () => {
  await using project = await startProject();
  const manifests = [CI, agent("helper"), { kind: "Vault", display_name: "v" }];
  await project.converge(manifests);
  for (const collection of ["environments", "agents", "vaults"]) {
    await project.api(`POST /v1/${collection}/${(await project.all(collection))[0].id}/archive`);
  }
  const result = await project.apply(manifests);
  assert.deepEqual([result.code, result.writes], [2, []]);
  assert.match(
    result.stderr,
    /stdin:1: name: the archived environment env_\w+ still has this name/,
  );
  const { actions } = await project.converge(manifests.slice(1));
  assert.deepEqual(actions, ["create v", "create helper"]);
});

Deno.test("vaults and memory stores lose dropped keys, whatever those are called", async () => {
  await using project = await startProject();
  const both = (metadata: object, fields = {}) => [
    { kind: "Vault", display_name: "v", metadata },
    { kind: "MemoryStore", name: "m", metadata, ...fields },
  ];
  await project.converge(both({ keep: "1", "a.b": "2", constructor: "3" }, { description: "d" }));
  await project.converge(both({ keep: "1" }));
  const store = await project.one("memory_stores", "m");
  assert.deepEqual([store.description, store.metadata], ["", { keep: "1" }]);
  assert.deepEqual((await project.one("vaults", "v")).metadata, { keep: "1" });
});

Deno.test("a name matches in either Unicode form, and may look like an id", async () => {
  await using project = await startProject();
  await project.converge([agent("caf\u00e9"), agent("agent_smith"), CI]);
  const { actions } = await project.converge([
    agent("cafe\u0301"),
    trigger("t", { agent: "agent_smith" }),
  ]);
  assert.deepEqual(actions, ["unchanged cafe\u0301", "create t"]);
});

Deno.test("a trigger is edited in place, and paused through its own routes", async () => {
  await using project = await startProject();
  const others = [CI, agent("helper"), { kind: "Vault", display_name: "v" }];
  const full = trigger("t", {
    source: { type: "cron", schedule: " 0  3 * * 1", payload: "Go.", timezone: "Europe/Paris" },
    session: { environment_id: "ci", title_template: "x", vault_ids: ["v"], metadata: { a: "1" } },
    paused: true,
  });
  await project.converge([...others, full]);
  const { id, status } = await project.one("triggers", "t");
  assert.equal(status, "paused");
  const routes = async (manifest: object) =>
    (await project.converge([...others, manifest])).writes
      .map(({ route }) => route.replace(`POST /v1/triggers/${id}`, "."));

  assert.deepEqual(await routes(trigger("t", { paused: false })), [".", "./unpause"]);
  const { source, session } = await project.one("triggers", "t");
  assert.deepEqual(
    [source.timezone, session.title_template, session.vault_ids, session.metadata],
    ["Etc/UTC", null, [], { ork_trigger: "t" }],
  );
  assert.deepEqual(await routes(full), ["./pause", "."]);
  assert.deepEqual(await routes({ ...full, paused: false }), ["./unpause"]);
});

Deno.test("a manifest with no paused leaves a pause alone, through an edit and a replacement", async () => {
  await using project = await startProject();
  await project.converge([CI, agent("helper"), trigger("t")]);
  await project.api(`POST /v1/triggers/${(await project.one("triggers", "t")).id}/pause`);
  const source = { type: "cron", schedule: "0 3 * * *", payload: "Go." };
  for (
    const [system, fields, action, status] of [
      [undefined, {}, "unchanged", "paused"],
      [undefined, { paused: null }, "unchanged", "paused"],
      [undefined, { source }, "update", "paused"],
      ["New.", { source }, "replace", "paused"],
      ["New.", { source, paused: false }, "update", "active"],
    ] as const
  ) {
    const manifests = [CI, agent("helper", { system }), trigger("t", fields)];
    const { actions, stderr } = await project.converge(manifests, ["--replace"]);
    assert.equal(actions.at(-1), `${action} t`);
    assert.equal((await project.one("triggers", "t")).status, status);
    assert.equal(/it stays paused/.test(stderr), action !== "unchanged" && status === "paused");
  }
});

Deno.test("a renamed trigger does not fire beside its old self", async () => {
  await using project = await startProject();
  const ours = ["--project", "support"];
  await project.apply([CI, agent("helper"), trigger("old")], ours);
  const renamed = [CI, agent("helper", { system: "New." }), trigger("new")];
  const refused = await project.apply(renamed, ours);
  assert.deepEqual([refused.code, refused.writes], [2, []]);
  assert.match(refused.stderr, /stdin:5: name: Trigger "old" .* each run would happen twice/);
  for (
    const manifests of [
      [...renamed, trigger("old")],
      [trigger("new", { paused: true })],
      [trigger("new", { session: { environment_id: "ci", metadata: { region: "eu" } } })],
    ]
  ) assert.equal((await project.diff(manifests)).code, 6);
  assert.equal((await project.apply(renamed, [...ours, "--prune", "--yes"])).code, 0);
  assert.deepEqual((await project.all("triggers")).map(({ name }) => name), ["new"]);
});

Deno.test("a guardrail goes back to its defaults, and to its builtin's phases", async () => {
  await using project = await startProject();
  const [type] = (await project.api("GET /apis/policy.runorca.ai/v1/guardrailtypes")).data
    .filter(({ paramsSchema }) => !paramsSchema.required?.length);
  const fields = { enabled: false, scope: "explicit", description: "d", phases: ["tool_result"] };
  await project.converge([guardrail("g", fields)]);
  const builtin = (name: string) => [
    { kind: "Guardrail", name: "g", rule: { kind: "builtin", builtin: name } },
  ];
  await project.converge(builtin(type.name));
  const { enabled, scope, description, phases } = await project.one("guardrails", "g");
  assert.deepEqual([enabled, scope, description, phases], [true, "workspace", "", type.phases]);

  const typo = await project.apply(builtin(`${type.name}x`));
  assert.deepEqual([typo.code, typo.writes], [2, []]);
  assert.match(typo.stderr, /stdin:1: rule.builtin: the server has no guardrail type .* Did you/);
});

Deno.test("a server without guardrails is a problem only for manifests that need them", async () => {
  await using project = await startProject();
  const options = { intercept: (route) => route === "GET /apis" && Response.json({ groups: [] }) };
  assert.equal((await project.apply([agent("a"), agent("b")], [], options)).code, 0);
  assert.equal((await project.ork(["export"], options)).code, 0);
  const one = await project.ork(["export", "guardrails"], options);
  assert.match(one.stderr, /policy.runorca.ai is not available/);

  const manifests = [guardrail("g"), agent("a", { guardrail_ids: ["h"] })];
  const result = await project.apply(manifests, [], options);
  assert.deepEqual([result.code, result.writes], [2, []]);
  assert.match(result.stderr, /stdin:1: kind: the API group policy.runorca.ai is not available/);
  assert.match(result.stderr, /stdin:3: guardrail_ids\[0\]: the API group policy.runorca.ai/);
});

Deno.test("a skill gets a new version only when one of its files differs", async () => {
  await using project = await startProject({
    "any-folder/SKILL.md": skillFile("notes"),
    "any-folder/logo.png": Uint8Array.of(0, 1, 2),
    "any-folder/old.txt": "",
    "any-folder/.env": "TOKEN=1",
  });
  await project.converge([SKILL]);
  await project.write("any-folder/.env", "TOKEN=2");
  assert.deepEqual((await project.converge([SKILL])).actions, ["unchanged Notes"]);

  await project.write("any-folder/logo.png", Uint8Array.of(0, 1, 3));
  await project.write("any-folder/ref/a.md", "A\n");
  await Deno.remove(project.dir.join("any-folder/old.txt"));
  const { resources: [{ changes, id }] } = (await project.converge([SKILL])).json();
  assert.deepEqual(changes.map(({ path }) => path), [
    'files["logo.png"]',
    'files["ref/a.md"]',
    'files["old.txt"]',
  ]);
  assert.equal((await project.api(`GET /v1/skills/${id}/versions`)).data.length, 2);
});

Deno.test("a script's executable bit is part of a skill", POSIX, async () => {
  await using project = await startProject({
    "any-folder/SKILL.md": skillFile("notes"),
    "any-folder/run.sh": "#!/bin/sh\n",
  });
  await project.converge([SKILL]);
  await Deno.chmod(project.dir.join("any-folder/run.sh"), 0o755);
  assert.deepEqual((await project.converge([SKILL])).actions, ["update Notes"]);
  await project.ork(["export", "--output-dir", "out"]);
  const [folder] = project.dir.list("out/skills");
  const { mode } = await Deno.stat(project.dir.join("out/skills", folder, "run.sh"));
  assert.equal(Number(mode) & 0o777, 0o755);
});

Deno.test("a skill without a path has to exist, and keeps its files", async () => {
  await using project = await startProject({ "any-folder/SKILL.md": skillFile("notes") });
  const adopted = [{ ...SKILL, path: undefined }];
  assert.match(
    (await project.apply(adopted)).stderr,
    /stdin:1: path: is required, since the skill/,
  );
  await project.converge([SKILL]);
  assert.deepEqual((await project.converge(adopted)).actions, ["unchanged Notes"]);
});
