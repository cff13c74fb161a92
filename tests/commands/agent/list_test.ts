import assert from "node:assert/strict";
import { ork, TEST_KEY } from "../../support/cli.ts";
import { expectRequests } from "../../support/server.ts";

const helper = { id: "agt_1", name: "helper", model: { id: "claude-sonnet-4-6" }, version: 3 };
const critic = { id: "agt_2", name: "critic", model: "mock-1", version: 1, archived_at: "2026" };

Deno.test("agent list gives a pipe the envelope that the server sent", async () => {
  const page = { data: [helper], next_page: "p2", added_later: true };
  await using server = expectRequests([["GET /v1/agents", page]]);
  const result = await ork(["agent", "list", "--limit", "1"], { server });
  assert.deepEqual([result.code, result.json(), result.stderr], [0, page, ""]);
  assert.equal(String(server.requests[0].query), "limit=1");
  assert.equal(server.requests[0].headers.get("x-api-key"), TEST_KEY);
});

Deno.test("agent list gives a terminal a table, and says when there is more", async () => {
  await using server = expectRequests([["GET /v1/agents", {
    data: [helper, critic],
    next_page: "p2",
  }]]);
  const { stdout, stderr } = await ork(["agent", "list"], { server, terminal: true });
  assert.deepEqual(stdout.split("\n"), [
    "ID     NAME    MODEL              VERSION  STATE     UPDATED",
    "agt_1  helper  claude-sonnet-4-6  3        active",
    "agt_2  critic  mock-1             1        archived",
    "",
  ]);
  assert.equal(stderr, "There are more agents. Use --all, or --page p2\n");
});

Deno.test("agent list --all follows the cursor and prints one document", async () => {
  await using server = expectRequests([
    ["GET /v1/agents", { data: [helper], next_page: "p 2" }],
    ["GET /v1/agents", { data: [critic], next_page: null }],
  ]);
  const result = await ork(["agent", "list", "--all"], { server });
  assert.deepEqual(result.json(), { data: [helper, critic], next_page: null });
  assert.equal(server.requests[1].query.get("page"), "p 2");
});
