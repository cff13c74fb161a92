// The plan shows every change in behaviour, and what passes diff can be run.
import assert from "node:assert/strict";
import { redactUrl } from "../../../lib/apply/url_secrets.ts";
import {
  agent,
  CI,
  GUARDRAILS,
  ON_MOCK,
  refusal,
  skillFile,
  SONNET,
  startProject,
  trigger,
} from "./project.ts";

const OPUS = "claude-opus-5-5";
const withServer = (url: string, name = "git") => ({
  tools: [{
    type: "mcp_toolset",
    mcp_server_name: name,
    default_config: { permission_policy: { type: "always_ask" } },
  }],
  mcp_servers: [{ name, url }],
});

Deno.test("a URL loses its credentials, and nothing else", () => {
  for (
    const [url, safe = url] of [
      ["https://me:p@ss@a.example/mcp", "https://REDACTED@a.example/mcp"],
      ["https://ghp_x@a.example", "https://REDACTED@a.example"],
      [
        "https://a.example/?tools=a&apiKey=x&sig=y;z#access_token=w",
        "https://a.example/?tools=a&apiKey=REDACTED&sig=REDACTED#access_token=REDACTED",
      ],
      [
        "https://a.example/s/Zm9vYmFyMTIzNDU2Nzg5MA==/mcp?u=a1b2c3d4e5f6a7b8c9",
        "https://a.example/s/REDACTED/mcp?u=REDACTED",
      ],
      ["https://a.example/0b7f2c1e-5d3a-4e8f-9a6b-1c2d3e4f5a6b", "https://a.example/REDACTED"],
      ["https://a1b2c3d4e5f6a7b8c9.example/v2/2025-06-18/internationalization-server-v2/mcp"],
      ["https://a.example/@me/key?project=a@b&token="],
    ]
  ) assert.equal(redactUrl(url), safe);
});

Deno.test("a token in a URL's path is not exported, and apply keeps it", async () => {
  await using project = await startProject();
  const url = "https://git.example/s/a1b2c3d4e5f6a7b8c9/mcp?token=hunter2";
  await project.converge([agent("a", withServer(url))]);
  const { stdout } = await project.ork(["export"]);
  assert.doesNotMatch(stdout, /a1b2|hunter2/);
  assert.equal((await project.ork(["diff", "-f", "-"], { stdin: stdout })).code, 0);
  // As the last release exported it.
  const partly = url.replace("hunter2", "REDACTED");
  assert.equal((await project.diff([agent("a", withServer(partly))])).code, 0);
  assert.equal((await project.diff([agent("a", withServer(partly.replace("a1", "z9")))])).code, 2);
});

Deno.test("no plan prints a URL's secret, and a new secret still shows as a change", async () => {
  await using project = await startProject();
  await project.api("POST /v1/agents", {
    name: "old",
    model: SONNET,
    ...withServer("https://me:hunter1@git.example"),
  });
  await project.converge([agent("a", withServer("https://git.example?api_key=hunter2"))]);
  const manifests = [
    agent("old"),
    agent("a", withServer("https://git.example?api_key=hunter3")),
    agent("new", withServer("https://git.example?token=hunter4")),
  ];
  const text = await project.diff(manifests);
  assert.match(text.stdout, /- +url: \S+api_key=REDACTED\n +\+ +url: \S+api_key=REDACTED_NEW\n/);
  for (
    const { stdout, stderr } of [
      text,
      await project.diff(manifests, ["--json"]),
      await project.converge(manifests),
    ]
  ) {
    assert.doesNotMatch(stdout + stderr, /hunter/);
  }
  assert.match((await project.one("agents", "a")).mcp_servers[0].url, /hunter3/);
});

Deno.test("export withholds a URL's secret, which its own workspace then keeps", async () => {
  await using project = await startProject();
  const url = "https://git.example/mcp?api_key=hunter2";
  await project.converge([agent("a", withServer(url))]);
  const result = await project.ork(["export", "--json"]);
  assert.deepEqual(result.json(), [agent("a", withServer(url.replace("hunter2", "REDACTED")))]);
  assert.match(result.stderr, /^warning: Agent "a": mcp_servers\[0\].url: a secret is withheld/);

  const [manifest] = result.json();
  await project.converge([{ ...manifest, tools: [...manifest.tools, { type: "agent_toolset" }] }]);
  assert.equal((await project.one("agents", "a")).mcp_servers[0].url, url);
  // The secret must not follow the manifest to another host, or to another agent.
  for (
    const moved of [agent("a", withServer("https://other.example/mcp?api_key=REDACTED")), {
      ...manifest,
      name: "b",
    }]
  ) {
    const { code, stderr, writes } = await project.apply([moved]);
    assert.deepEqual([code, writes], [2, []]);
    assert.match(stderr, /mcp_servers\[0\].url: has REDACTED in place of a secret/);
  }
});

Deno.test("export leaves out an effort only where it is the model's own default", async () => {
  await using project = await startProject();
  await project.converge([
    agent("a", { model: { id: OPUS, effort: "high" } }),
    agent("b", { model: { id: OPUS, effort: "medium" } }),
  ]);
  const models = async (options = {}) =>
    (await project.ork(["export", "agents", "--query", "[].model"], options)).json();
  assert.deepEqual(await models(), [{ id: OPUS, effort: "high" }, OPUS]);
  const asUnknownModel = async (_route, pass) =>
    new Response((await (await pass()).text()).replaceAll(OPUS, "claude-next"));
  assert.deepEqual((await models({ intercept: asUnknownModel })).map(({ effort }) => effort), [
    "high",
    "medium",
  ]);

  const { actions, stderr } = await project.converge([
    agent("a", { model: OPUS }),
    agent("b", { model: OPUS }),
  ]);
  assert.deepEqual(actions, ["unchanged a", "unchanged b"]);
  assert.match(
    stderr,
    /^warning: stdin:1: model: the effort stays "high", although .* "medium".*\n$/,
  );
});

Deno.test("a plan shows the effort that another model brings", async () => {
  await using project = await startProject();
  await project.converge([agent("a")]);
  assert.match(
    (await project.diff([agent("a", { model: OPUS })])).stdout,
    /model.effort: "high" -> "medium"/,
  );
  await project.converge([agent("a", { model: OPUS })]);
});

Deno.test("a guardrail whose default phases the engine does not take back can be edited", async () => {
  await using project = await startProject();
  const rule = { kind: "builtin", builtin: "deny_pii_in_llm_request" };
  const pii = (name: string, fields = {}) => ({ kind: "Guardrail", name, rule, ...fields });
  const { phases } = await project.api(`POST ${GUARDRAILS}`, { name: "a", rule });
  assert.ok(phases.includes("llm_request"));
  await project.converge([pii("a", { description: "One." }), pii("b", { phases })]);
  await project.converge([pii("a", { enabled: false }), pii("b", { phases, description: "Two." })]);
  assert.deepEqual((await project.ork(["export", "guardrail", "a", "--json"])).json(), [
    pii("a", { enabled: false }),
  ]);
});

Deno.test("a set-up that no run could use is applied, with a warning that names the effect", async () => {
  await using project = await startProject({ "s/SKILL.md": skillFile("notes") });
  const skill = { kind: "Skill", display_title: "s", path: "s" };
  const skills = [{ type: "custom", skill_id: "s" }];
  const toolset = (configs: object) => ({ tools: [{ type: "agent_toolset", configs }] });
  for (
    const [manifest, warning] of [
      [
        { ...CI, config: { type: "cloud", packages: { pip: ["httpx"] } } },
        /config.packages: every run .* fails/,
      ],
      [
        agent("a", { skills }),
        /skills: every run fails at set-up, because skills need the read tool/,
      ],
      [
        agent("a", { skills, ...toolset({ read: { enabled: false } }) }),
        /skills need the read tool/,
      ],
      [
        agent("a", withServer("https://git.example", "my.server")),
        /every run fails with an MCP server named "my.server"/,
      ],
      [agent("a", toolset({ web_search: { enabled: true } })), /runs will not have web_search/],
      [agent("a", { skills, ...toolset({ web_search: { enabled: false } }) }), /^$/],
    ] as const
  ) {
    assert.match((await project.diff([skill, manifest])).stderr, warning);
    assert.match((await project.converge([skill, manifest])).stderr, warning);
  }
});

Deno.test("a replacement's plan says what is lost, and a trigger's runs keep its name", async () => {
  await using project = await startProject();
  await project.converge([CI, agent("helper")]);
  const { kind: _, ...body } = trigger("nightly", {
    agent: (await project.one("agents", "helper")).id,
    session: { environment_id: (await project.one("environments", "ci")).id },
  });
  await project.api("POST /v1/triggers", body);
  assert.deepEqual((await project.converge([trigger("nightly")])).actions, ["unchanged nightly"]);

  const runs = [];
  for (
    const [helper, lost] of [
      [
        agent("helper", ON_MOCK),
        /chats included, cannot be continued.*history is lost, and its runs do not name it/s,
      ],
      [
        agent("helper", { ...ON_MOCK, system: "New." }),
        /history is lost; `runs list --trigger` still finds/,
      ],
    ] as const
  ) {
    const manifests = [helper, trigger("nightly")];
    assert.match((await project.diff(manifests)).stdout, lost);
    assert.match((await project.converge(manifests, ["--replace"])).stderr, lost);
    runs.unshift(project.engine.fireTrigger((await project.one("triggers", "nightly")).id));
  }
  const { data } = await project.api("GET /v1/sessions?metadata_ork_trigger=nightly");
  assert.deepEqual(data.map(({ id }) => id), runs);
});

Deno.test("a trigger whose metadata is full goes without its name", async () => {
  await using project = await startProject();
  const metadata = Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`k${n}`, "v"]));
  await project.converge([CI, agent("helper"), trigger("t")]);
  await project.converge([trigger("t", { session: { environment_id: "ci", metadata } })]);
  assert.deepEqual((await project.one("triggers", "t")).session.metadata, metadata);
});

Deno.test("a bare export skips a kind that the server lacks, but not a wrong server", async () => {
  await using project = await startProject();
  await project.converge([agent("helper")]);
  const lacking = (pattern: RegExp) => ({
    intercept: (route) => pattern.test(route) && refusal(404, "not found"),
  });
  const result = await project.ork(["export", "--json"], lacking(/triggers/));
  assert.deepEqual([result.code, result.json()], [0, [agent("helper")]]);
  assert.equal(result.stderr, "This server has no triggers, so none are exported.\n");
  assert.equal((await project.ork(["export", "triggers"], lacking(/triggers/))).code, 4);
  assert.equal((await project.ork(["export"], lacking(/v1/))).code, 4);
  assert.equal(
    (await project.apply([agent("helper", ON_MOCK)], ["--replace"], lacking(/triggers/))).code,
    0,
  );
});

Deno.test("the advice after a failed write depends on whether it will last", async () => {
  await using project = await startProject();
  for (
    const [status, advice] of [
      [400, /The same command would fail the same way/],
      [403, /With a credential that may do this/],
      [503, /Running the same command again carries on/],
    ] as const
  ) {
    const { stderr } = await project.apply([CI], [], {
      intercept: (route) => /^POST/.test(route) && refusal(status, "no"),
    });
    assert.match(stderr.trimEnd().split("\n").at(-1), advice);
  }
});
