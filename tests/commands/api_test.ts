import assert from "node:assert/strict";
import { ork, TEST_KEY } from "../support/cli.ts";
import { exchange, post, refusal, refuses, sends, words } from "../support/command_lines.ts";
import { apiError, expectRequests, serve } from "../support/server.ts";

sends("api 'v1/sessions?statuses=idle&statuses=running&q=a%26b'", [
  exchange("GET /v1/sessions?statuses=idle&statuses=running&q=a%26b"),
], { stdout_json: { id: "x_1" } });
sends("api /v1/agents --input -", [post("/v1/agents", { name: "a" })], { stdin: "name: a\r\n" });
sends("api -X delete /v1/agents/agt_1", [exchange("DELETE /v1/agents/agt_1")]);
sends("api /v1/nothing", [exchange("GET /v1/nothing", refusal(404))], { exit: 4 });
sends("api /v1/agents?limit=1 --all --query data[].id", [
  exchange("GET /v1/agents?limit=1", { reply: { json: { data: [{ id: "a" }], next_page: "p" } } }),
  exchange("GET /v1/agents?limit=1&page=p", { reply: { json: { data: [{ id: "b" }] } } }),
], { stdout_json: ["a", "b"] });

refuses("api https://other.example.com/v1/agents", "is not on the registry");
refuses("api //other.example.com/v1/agents", "is not on the registry");
refuses("api user:hunter2@other.example.com/v1", `"other.example.com/v1" is not on the registry`);
refuses("api /v1/../admin", "is not a plain path");
refuses("api /v1/%2E%2e/admin", "is not a plain path");
refuses("api /v1/agents#top", "is not a plain path");
refuses("api /v1/agents -H nonsense", "--header must be");
refuses("api /v1/agents -H 'Host: other'", "cannot set Host");
refuses("api /v1/agents -X POST --all", "--all cannot be used with POST");
refuses("api /v1/agents -X GET --input -", "has no body");

Deno.test("api sends headers, and an untouched body when it has a content type", async () => {
  await using server = expectRequests([["PUT /apis/x.y/v1/a", new Response("a,b\r\n")]]);
  const { stdout } = await ork(
    words(`api ${server.url}/apis/x.y/v1/a -XPUT --input - -H 'Content-Type: text/csv' -H X-A:1`),
    { server, stdin: "1,2\r\n" },
  );
  const [{ headers, text }] = server.requests;
  assert.deepEqual(
    [stdout, text, ...["content-type", "x-a", "x-api-key"].map((name) => headers.get(name))],
    ["a,b\r\n", "1,2\r\n", "text/csv", "1", TEST_KEY],
  );
});

Deno.test("api shows a terminal JSON, and nothing that could steer it", async () => {
  await using server = expectRequests([
    ["GET /a", { name: "\u202e\x1b[2J" }],
    ["GET /b", new Response("one\x1b[2Jtwo")],
  ]);
  const show = async (path: string) =>
    (await ork(["api", path], { server, terminal: true })).stdout;
  assert.equal(await show("/a"), '{\n  "name": "\\u202e\\u001b[2J"\n}\n');
  assert.equal(await show("/b"), "onetwo");
});

Deno.test("api repeats a write only on a route that honours idempotency keys", async () => {
  const attempts = { "/v1/a": 4, "/apis/policy.runorca.ai/v1/a": 4, "/apis/x.y/v1/a": 1, "/a": 1 };
  for (const [path, count] of Object.entries(attempts)) {
    await using server = serve(() => apiError(503, "busy"));
    await ork(["api", "-X", "POST", path], { server });
    assert.equal(server.requests.length, count, path);
  }
});

Deno.test("a secret that holds a shorter one is blanked out whole", async () => {
  await using server = expectRequests([
    ["GET /a", Response.json({ message: "got abcdefgh-tail" }, { status: 400 })],
  ]);
  const { stderr } = await ork(
    words("api /a -H X-Key:abcdefgh -H X-Token:abcdefgh-tail"),
    { server },
  );
  assert.match(stderr, /status 400: got \[redacted\]\n/);
});
