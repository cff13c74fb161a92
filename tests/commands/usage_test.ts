import assert from "node:assert/strict";
import { startEngine } from "../engine/mod.ts";
import { instantClock, ork } from "../support/cli.ts";
import { words } from "../support/command_lines.ts";
import { apiError, serve } from "../support/server.ts";

const PRICES = [{
  provider: "anthropic",
  model_id: "big-1",
  input_per_million_tokens: 1,
  output_per_million_tokens: 5,
  cache_read_per_million_tokens: 0.5,
  cache_write_per_million_tokens: 1.25,
}];

function run(agent: string, day: string, usage: object, more = {}) {
  const { id = `agt_${agent}`, version = 1, model = "big-1", ...rest } = more;
  const created_at = `2026-09-${day}:00:00.000Z`;
  return {
    id: `ses_${agent}${day}`,
    agent: { id, name: agent, version, model: { id: model, provider: "anthropic" } },
    timing: { started_at: created_at },
    usage: { input_tokens: 0, output_tokens: 0, ...usage },
    created_at,
    ...rest,
  };
}

const SESSIONS = [
  run("triage", "14T09", { input_tokens: 1e6, output_tokens: 5e5 }, {
    version: 2,
    metadata: { team: "=SUM(A1),\nx" },
  }),
  run("idle", "14T08", {}, { timing: { started_at: null } }),
  run("writer", "13T23", { input_tokens: 1.5e6 }, { archived_at: "2026-09-14T00:00:00Z" }),
  run("writer", "13T00", { output_tokens: 80 }, { model: "mock-1" }),
  run("echo", "12T10", { input_tokens: 120 }, { model: "mock-1" }),
  run("old name", "10T10", {
    cache_read_input_tokens: 1e6,
    cache_creation: { ephemeral_1h_input_tokens: 1e6 },
  }, { id: "agt_triage" }),
];

/** Serves two sessions a page, and ignores the filters on time. */
async function usage(line: string, { sessions = SESSIONS, priced = true, ...options } = {}) {
  await using server = serve(({ path, query }) => {
    if (path.endsWith("/modelprices")) {
      return priced ? Response.json({ data: PRICES }) : apiError(404, "not found");
    }
    if (path.startsWith("/v1/agents/")) return apiError(404, "not found");
    if (path.endsWith("/events")) return Response.json({ data: [] });
    const start = Number(query.get("page"));
    const data = sessions.slice(start, start + 2);
    if (data.includes("fails")) return apiError(500, "down");
    return Response.json({ data, next_page: start + 2 < sessions.length ? `${start + 2}` : null });
  });
  const clock = { ...instantClock(), now: () => Date.parse("2026-09-14T10:00:00Z") };
  const result = await ork(words(`usage ${line}`), { server, clock, ...options });
  return { ...result, requests: server.requests };
}

Deno.test("a terminal gets what the manual shows", async () => {
  const { code, stdout, stderr } = await usage("--since 7d", { terminal: 80 });
  const manual = await Deno.readTextFile(new URL("../../docs/spend.md", import.meta.url));
  assert.equal(code, 0);
  assert.equal(stdout + stderr, /\$ ork usage --since 7d\n(.*?)```/s.exec(manual)?.[1]);
});

Deno.test("bars fit a narrow terminal, and show tokens when nothing has a price", async () => {
  const { stdout } = await usage("--by model", { terminal: 56, priced: false, env: { LANG: "C" } });
  assert.deepEqual(stdout.split("\n"), [
    "MODEL   RUNS  UNPRICED  TOKENS     COST",
    "big-1      3         3      5M  unknown  ###############",
    "mock-1     2         2     200  unknown  #",
    "Total      5         5      5M  unknown",
    "",
  ]);
});

Deno.test("JSON has the totals, with unpriced runs apart", async () => {
  const { json, requests } = await usage("--json");
  assert.deepEqual(json().total, {
    runs: 5,
    inputTokens: 2_500_120,
    outputTokens: 500_080,
    cacheReadTokens: 1e6,
    cacheCreateTokens: 1e6,
    costUsd: 7.5,
    unpricedRuns: 2,
  });
  assert.deepEqual(
    json().data.map((row) => [row.key, row.agentId, row.runs, row.costUsd, row.unpricedRuns]),
    [
      ["triage", "agt_triage", 2, 6, 0],
      ["writer", "agt_writer", 2, 1.5, 1],
      ["echo", "agt_echo", 1, null, 1],
    ],
  );
  assert.deepEqual(json().unpricedModels, ["mock-1"]);
  const lists = requests.filter(({ path }) => path === "/v1/sessions");
  assert.equal(lists.length, 3);
  assert.ok(lists.every(({ query }) => query.get("include_archived") === "true"));
});

Deno.test("each grouping has its rows", async () => {
  for (
    const [by, rows] of [
      ["version", [["triage@2", 1], ["old name@1", 1], ["writer@1", 2], ["echo@1", 1]]],
      ["model", [["big-1", 3], ["mock-1", 2]]],
      ["day", [["2026-09-10", 1], ["2026-09-12", 1], ["2026-09-13", 2], ["2026-09-14", 1]]],
      ["metadata.team", [[null, 4], ["=SUM(A1),\nx", 1]]],
      ["metadata.constructor", [[null, 5]]],
    ]
  ) assert.deepEqual((await usage(`--by ${by} --query data[].[key,runs]`)).json(), rows, by);
});

Deno.test("a period's end goes to the server, and holds even if the server ignores it", async () => {
  const { stdout, requests } = await usage("--since 2026-09-13 --until 2026-09-13");
  assert.equal(stdout.split("\n").slice(1).join("\n"), "writer\t2\t1500000\t80\t0\t0\t1.5\t1\n");
  const { query } = requests.findLast(({ path }) => path === "/v1/sessions");
  assert.deepEqual([query.get("created_at[gte]"), query.get("created_at[lt]")], [
    null,
    "2026-09-14T00:00:00.000Z",
  ]);
});

Deno.test("CSV keeps a value text, and an unknown cost unknown", async () => {
  const sessions = [SESSIONS[0], SESSIONS[4]];
  assert.deepEqual((await usage("--by metadata.team -o csv", { sessions })).stdout.split("\n"), [
    "metadata.team,runs,input_tokens,output_tokens,cache_read_tokens,cache_create_tokens,cost_usd,unpriced_runs",
    `"'=SUM(A1), x",1,1000000,500000,0,0,3.5,0`,
    "(none),1,120,0,0,0,unknown,1",
    "",
  ]);
});

Deno.test("two agents of one name keep a row each", async () => {
  const sessions = ["agt_1", "agt_2"].map((id) => run("twin", "14T09", {}, { id }));
  assert.match((await usage("", { sessions })).stdout, /^twin \(agt_1\)\t1.*\ntwin \(agt_2\)\t1/m);
});

Deno.test("a list that breaks off gives no figures", async () => {
  const { code, stdout } = await usage("", { sessions: [...SESSIONS, "fails"] });
  assert.deepEqual([code, stdout], [1, ""]);
});

Deno.test("no runs is no failure", async () => {
  const { code, stdout, stderr } = await usage("--since 1m", { terminal: true });
  assert.deepEqual([code, stdout, stderr], [0, "", "No runs in that period.\n"]);
});

Deno.test("bad flags are refused before any request", async () => {
  for (const line of ["--by team", "--by metadata.", "--since 7", "--since 1d --until 2d"]) {
    const { code, requests } = await usage(line);
    assert.deepEqual([code, requests], [2, []], line);
  }
  assert.equal((await usage("-o csv --query total")).code, 2);
});

Deno.test("a run on the stand-in engine is priced", async () => {
  await using server = startEngine();
  await server.api("POST /v1/environments", { name: "dev" });
  await server.api("POST /v1/agents", { name: "helper", model: "claude-sonnet-4-6" });
  assert.equal((await ork(words("run helper hi"), { server })).code, 0);
  const [row, ...others] = (await ork(words("usage --since 1h --json"), { server })).json().data;
  assert.deepEqual([row.key, row.runs, row.unpricedRuns, others], ["helper", 1, 0, []]);
  assert.ok(row.costUsd > 0);
});
