import assert from "node:assert/strict";
import { instantClock, ork } from "../../support/cli.ts";
import { httpReply, serveRaw } from "../../support/raw_server.ts";
import { apiError, expectRequests, serve } from "../../support/server.ts";

const agent = { id: "agt_1" };

for (const status of [429, 502, 503, 504, 529]) {
  Deno.test(`a read is tried again after status ${status}`, async () => {
    await using server = expectRequests([
      ["GET /v1/agents/agt_1", apiError(status, "busy")],
      ["GET /v1/agents/agt_1", agent],
    ]);
    const result = await ork(["agent", "get", "agt_1"], { server });
    assert.deepEqual([result.code, result.json(), result.stderr], [0, agent, ""]);
  });
}

for (const [status, code] of [[400, 1], [401, 3], [403, 3], [404, 4], [409, 1], [500, 1]]) {
  Deno.test(`status ${status} ends with exit ${code} after one request`, async () => {
    await using server = expectRequests([["GET /v1/agents/agt_1", apiError(status, "no good")]]);
    const result = await ork(["agent", "get", "agt_1"], { server });
    assert.deepEqual([result.code, result.stdout], [code, ""]);
    assert.equal(
      result.stderr.split("\n")[0],
      `Error: cannot get agent "agt_1": GET ${server.url}/v1/agents/agt_1: ` +
        `status ${status} (api_error): no good (request id req-1)`,
    );
  });
}

Deno.test("retries stop after three, with growing pauses of a few seconds in all", async () => {
  await using server = serve(() => apiError(503, "overloaded"));
  const clock = instantClock();
  const result = await ork(["agent", "list"], { server, clock });
  assert.deepEqual([result.code, server.requests.length, clock.sleeps.length], [1, 4, 3]);
  assert.deepEqual(clock.sleeps, clock.sleeps.toSorted((a, b) => a - b));
  assert(clock.sleeps.reduce((sum, ms) => sum + ms) < 2000);
});

Deno.test("Retry-After is honoured, in seconds or as a date", async () => {
  const now = Date.UTC(2026, 8, 14);
  await using server = expectRequests([
    ["GET /v1/agents", apiError(429, "slow down", { "retry-after": "2" })],
    [
      "GET /v1/agents",
      apiError(429, "again", { "retry-after": new Date(now + 3000).toUTCString() }),
    ],
    ["GET /v1/agents", { data: [] }],
  ]);
  const clock = { ...instantClock(), now: () => now };
  assert.equal((await ork(["agent", "list"], { server, clock })).code, 0);
  assert.deepEqual(clock.sleeps.map((ms) => Math.floor(ms / 1000)), [2, 3]);
});

Deno.test("a long Retry-After is reported instead of awaited", async () => {
  await using server = expectRequests([
    ["GET /v1/agents", apiError(429, "slow down", { "retry-after": "3600" })],
  ]);
  const clock = instantClock();
  const result = await ork(["agent", "list"], { server, clock });
  assert.deepEqual([result.code, clock.sleeps], [1, []]);
  assert.match(result.stderr, /status 429.*\n {2}The server asks to wait 3600s/);
});

Deno.test("a write keeps its idempotency key across retries, and no two calls share one", async () => {
  await using server = expectRequests([
    ["POST /v1/vaults", apiError(502, "upstream-unavailable")],
    ["POST /v1/vaults", { id: "vlt_1" }],
    ["POST /v1/vaults", { id: "vlt_2" }],
  ]);
  const create = ["agent", "vaults", "create", "--display-name", "tools"];
  await ork(create, { server });
  await ork(create, { server });
  const [first, retried, other] = server.requests.map(({ headers }) =>
    headers.get("idempotency-key")
  );
  assert(first && other);
  assert.equal(retried, first);
  assert.notEqual(other, first);
  assert.equal(server.requests[1].text, server.requests[0].text);
});

Deno.test("a dropped connection and a cut-off body are tried again", async () => {
  await using server = serveRaw(async ({ write }, attempt) => {
    if (attempt === 2) await write(httpReply('{"id":', { length: 100 }));
    if (attempt === 3) await write(httpReply('{"id":"agt_1"}'));
  });
  const result = await ork(["agent", "get", "agt_1"], { server });
  assert.deepEqual([result.code, result.json(), server.heads.length], [0, agent, 3]);
});

Deno.test("a body that is always cut off is an error, and nothing is printed", async () => {
  await using server = serveRaw(({ write }) => write(httpReply('{"data":[', { length: 100 })));
  const result = await ork(["agent", "list"], { server });
  assert.deepEqual([result.code, result.stdout], [1, ""]);
  assert.match(
    result.stderr,
    /^Error: cannot list agents: GET http:\S+: .+\n {2}Check the registry URL/,
  );
});

for (
  const [moment, sent] of [["before the headers", ""], [
    "in the body",
    httpReply("{", { length: 9 }),
  ]]
) {
  Deno.test(`a stall ${moment} ends at --request-timeout and is not repeated`, async () => {
    await using server = serveRaw(async ({ write, closed }) => {
      await write(sent);
      await closed;
    });
    const clock = instantClock();
    const result = await ork(["agent", "list", "--request-timeout", "100ms"], { server, clock });
    assert.deepEqual([result.code, clock.sleeps], [1, []]);
    assert.match(result.stderr, /timed out after 0.1s\n {2}Raise --request-timeout/);
  });
}
