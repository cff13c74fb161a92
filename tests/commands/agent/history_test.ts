import assert from "node:assert/strict";
import {
  agent,
  CI,
  coordinator,
  guardrail,
  refusal,
  SONNET,
  startProject,
  trigger,
} from "../apply/project.ts";

Deno.test("agent diff shows two versions as diff would, with names for ids", async () => {
  await using project = await startProject();
  await project.converge([agent("helper", { system: "One.\nTwo.\n" })]);
  await project.converge([
    guardrail("g"),
    agent("helper", { system: "One.\nThree.\n", guardrail_ids: ["g"] }),
  ]);
  for (const sides of [["helper@1", "helper@2"], ["helper@1", "helper"], ["helper@1"]]) {
    const { code, stdout, writes } = await project.ork(["agent", "diff", ...sides]);
    assert.deepEqual([code, writes], [6, []]);
    assert.deepEqual(stdout.split("\n"), [
      "~ helper@1 -> helper@2",
      "    ~ system:",
      "          One.",
      "        - Two.",
      "        + Three.",
      '    + guardrail_ids: ["g"]',
      "",
    ]);
  }
  const { id } = await project.one("agents", "helper");
  const data = (await project.ork(["agent", "diff", `${id}@2`, "helper@1", "--json"])).json();
  assert.deepEqual([data.from, data.to.version], [{ id, name: "helper", version: 2 }, 1]);
  assert.deepEqual(data.changes[1], { path: "guardrail_ids", before: ["g"], after: null });

  const same = await project.ork(["agent", "diff", "helper@2"]);
  assert.deepEqual([same.code, same.stdout], [0, ""]);
  assert.equal(same.stderr, "No changes between helper@2 and helper@2.\n");
  const absent = await project.ork(["agent", "diff", "helper@9"]);
  assert.equal(absent.code, 4);
  assert.match(absent.stderr, /cannot read version 9 of agent.*\n.*ork agent versions/);
});

Deno.test("a name that holds @1 wins over the version", async () => {
  await using project = await startProject();
  await project.converge([agent("a"), agent("a@1", { system: "Mine." })]);
  const { from, changes } = (await project.ork(["agent", "diff", "a@1", "a", "--json"])).json();
  assert.equal(from.name, "a@1");
  assert.deepEqual(changes.map(({ path }) => path), ["name", "system"]);
});

Deno.test("rollback makes a version that the server stores as it did the old one", async () => {
  await using project = await startProject();
  await project.converge([guardrail("g"), agent("critic")]);
  const { id } = await project.api("POST /v1/agents", {
    name: "helper",
    model: { id: SONNET, effort: "low" },
    tools: [
      { type: "agent_toolset", configs: { bash: { enabled: false } } },
      { type: "mcp_toolset", mcp_server_name: "git" },
    ],
    mcp_servers: [{ name: "git", url: "https://git.example/mcp?api_key=hunter2" }],
    guardrail_ids: [(await project.one("guardrails", "g")).id],
    multiagent: { type: "coordinator", agents: [(await project.one("agents", "critic")).id] },
    metadata: { team: "a" },
  });
  await project.converge([
    agent("critic", { system: "Harsher." }),
    coordinator("helper", ["critic"], { system: "New.", description: "d", metadata: { b: "1" } }),
  ]);
  await project.api(`POST /v1/agents/${id}`, { name: "renamed" });
  const shown = await project.ork(["agent", "diff", "renamed@1"]);
  assert.match(shown.stdout, /api_key=REDACTED/);
  assert.doesNotMatch(shown.stdout, /hunter2/);

  const result = await project.ork(["agent", "rollback", "renamed", "--to", "1"]);
  assert.deepEqual([result.code, result.stderr], [0, "Made helper@4, which equals version 1.\n"]);
  assert.deepEqual(result.json(), await project.api(`GET /v1/agents/${id}`));
  for (const beta of [false, true]) {
    const read = async (version: number) => ({
      ...await project.api(`GET /v1/agents/${id}?version=${version}`, undefined, { beta }),
      version: 0,
      created_at: 0,
      updated_at: 0,
    });
    assert.deepEqual(await read(4), await read(1));
  }
  const again = await project.ork(["agent", "rollback", "helper", "--to", "1"]);
  assert.deepEqual([again.code, again.writes], [0, []]);
  assert.match(again.stderr, /helper@4 already equals version 1/);
});

Deno.test("rollback names the triggers that run another version", async () => {
  await using project = await startProject();
  await project.converge([CI, agent("helper"), trigger("old")]);
  const source = { type: "cron", schedule: "0 3 * * *", payload: "Go." };
  await project.converge([agent("helper", { system: "New." }), trigger("new", { source })]);
  const { stderr } = await project.ork(["agent", "rollback", "helper", "--to", "1"]);
  assert.match(stderr, /warning: the trigger "new" \(trg_\w+\) still runs version 2/);
  assert.doesNotMatch(stderr, /"old"/);

  const blind = await project.ork(["agent", "rollback", "helper", "--to", "2", "-o", "id"], {
    intercept: (route) => route === "GET /v1/triggers" && refusal(403, "not for this key"),
  });
  assert.equal(blind.code, 0);
  assert.match(blind.stderr, /a trigger may still run another version: .*not for this key/);
});

Deno.test("rollback keeps an edit that was made meanwhile, and needs a version that exists", async () => {
  await using project = await startProject();
  await project.converge([agent("helper")]);
  await project.converge([agent("helper", { system: "Two." })]);
  const route = `POST /v1/agents/${(await project.one("agents", "helper")).id}`;
  const raced = await project.ork(["agent", "rollback", "helper", "--to", "1"], {
    intercept: async (seen) => seen === route && await project.api(route, { system: "Theirs." }),
  });
  assert.equal(raced.code, 1);
  assert.equal((await project.one("agents", "helper")).system, "Theirs.");
  for (const [flags, code] of [[["--to", "9"], 4], [["--to", "0"], 2], [[], 2]] as const) {
    const result = await project.ork(["agent", "rollback", "helper", ...flags]);
    assert.deepEqual([result.code, result.writes], [code, []]);
  }
});

Deno.test("a server that ignores ?version= stops diff and rollback", async () => {
  await using project = await startProject();
  await project.converge([agent("helper")]);
  await project.converge([agent("helper", { system: "Two." })]);
  const ignoring = (url, init) =>
    project.engine.fetch(String(url).replace(/version=\d+/, ""), init);
  for (const words of [["diff", "helper@1", "helper@2"], ["rollback", "helper", "--to", "1"]]) {
    const { code, stdout, stderr } = await project.ork(["agent", ...words], { fetch: ignoring });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /cannot read version 1 of agent "\w+": the server sent version 2 instead/);
  }
  assert.equal((await project.one("agents", "helper")).version, 2);
});

Deno.test("rollback does not bring back a name that another agent has now", async () => {
  await using project = await startProject();
  await project.converge([agent("helper")]);
  await project.api(`POST /v1/agents/${(await project.one("agents", "helper")).id}`, {
    name: "old",
  });
  await project.converge([agent("helper")]);
  const { id } = await project.one("agents", "helper");
  const rollBack = () => project.ork(["agent", "rollback", "old", "--to", "1"]);
  const refused = await rollBack();
  assert.deepEqual([refused.code, refused.writes], [2, []]);
  assert.match(refused.stderr, new RegExp(`the name "helper", which the agent ${id} has now`));
  await project.api(`POST /v1/agents/${id}/archive`);
  assert.equal((await rollBack()).json().name, "helper");
});

Deno.test("rollback leaves an agent in the project that has it now", async () => {
  await using project = await startProject();
  await project.apply([agent("helper")], ["--project", "support"]);
  await project.apply([agent("helper", { system: "Two." })], ["--project", "sales", "--adopt"]);
  const { system, metadata } = (await project.ork(["agent", "rollback", "helper", "--to", "1"]))
    .json();
  assert.deepEqual([system, metadata], [null, { ork_project: "sales" }]);
});
