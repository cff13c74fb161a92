import assert from "node:assert/strict";
import { ork, TEST_KEY } from "../../support/cli.ts";
import { expectRequests, serve } from "../../support/server.ts";

const redirect = (status: number, location: string) =>
  new Response(null, { status, headers: { location } });
const createVault = ["agent", "vaults", "create", "--display-name", "tools"];

Deno.test("a redirect within the origin keeps the credential", async () => {
  await using server = expectRequests([
    ["GET /v1/agents", redirect(302, "/moved")],
    ["GET /moved", { data: [] }],
  ]);
  assert.equal((await ork(["agent", "list"], { server })).code, 0);
  assert.equal(server.requests[1].headers.get("x-api-key"), TEST_KEY);
});

for (const flag of ["--api-key", "--access-token"]) {
  Deno.test(`${flag} does not follow a redirect to another origin`, async () => {
    await using other = expectRequests([["GET /signed", { data: [] }]]);
    await using server = serve(() => redirect(307, `${other.url}/signed?signature=abc`));
    const result = await ork(["agent", "list", flag, "the-credential", "--debug"], { server });
    assert.equal(result.code, 0);
    assert.doesNotMatch(JSON.stringify([...other.requests[0].headers]), /the-credential/);
    assert.doesNotMatch(result.stderr, /signature/);
  });
}

Deno.test("a write is sent again whole after a 308 within the origin", async () => {
  await using server = expectRequests([
    ["POST /v1/vaults", redirect(308, "/moved")],
    ["POST /moved", { id: "vlt_1" }],
  ]);
  assert.equal((await ork(createVault, { server })).code, 0);
  assert.deepEqual(server.requests[1].json(), { display_name: "tools" });
});

Deno.test("a write neither becomes a read nor goes to another origin", async () => {
  await using other = expectRequests([]);
  for (const reply of [redirect(301, "/v1/vaults/"), redirect(307, other.url)]) {
    await using server = expectRequests([["POST /v1/vaults", reply]]);
    const result = await ork(createVault, { server });
    assert.equal(result.code, 1);
    assert.match(result.stderr, /status 30[17]: a write is not sent on to http/);
  }
});

Deno.test("a redirect loop, and a redirect out of HTTP, are errors", async () => {
  for (
    const [location, message] of [["/v1/agents", /more than 10 redirects/], [
      "data:,{}",
      /non-HTTP/,
    ]]
  ) {
    await using server = serve(() => redirect(302, location));
    const result = await ork(["agent", "list"], { server });
    assert.equal(result.code, 1);
    assert.match(result.stderr, message);
  }
});
