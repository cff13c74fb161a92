import assert from "node:assert/strict";
import { ork } from "../../../support/cli.ts";
import { tempDir } from "../../../support/files.ts";
import { apiError, expectRequests } from "../../../support/server.ts";

const VAULTS = ["agent", "vaults"];
const credentials = (...words) => [...VAULTS, "credentials", ...words, "--vault", "vlt_1"];
const LIST = "/v1/vaults/vlt_1/credentials";
const vault = { id: "vlt_1", display_name: "tools" };
const bearer = { type: "static_bearer", mcp_server_url: "https://desk.test/mcp", token: "t-1" };

Deno.test("the vault verbs take a name and reach their routes", async () => {
  for (
    const [verb, route] of [
      ["get", "GET /v1/vaults/vlt_1"],
      ["update", "POST /v1/vaults/vlt_1"],
      ["archive", "POST /v1/vaults/vlt_1/archive"],
      ["delete", "DELETE /v1/vaults/vlt_1"],
    ]
  ) {
    await using server = expectRequests([["GET /v1/vaults", { data: [vault] }], [route, vault]]);
    assert.deepEqual((await ork([...VAULTS, verb, "tools"], { server })).json(), vault);
  }
});

Deno.test("vaults create trims the name and refuses a blank one", async () => {
  await using server = expectRequests([["POST /v1/vaults", vault]]);
  await ork([...VAULTS, "create", "--display-name", " tools ", "--metadata", "a=b"], { server });
  assert.deepEqual(server.requests[0].json(), { display_name: "tools", metadata: { a: "b" } });
  const blank = await ork([...VAULTS, "create", "--display-name", " "], { server });
  assert.equal(blank.code, 2);
  assert.match(blank.stderr, /--display-name/);
});

Deno.test("credentials list finds the vault by name and shows what each is for", async () => {
  await using server = expectRequests([["GET /v1/vaults", { data: [vault] }], [`GET ${LIST}`, {
    data: [
      { id: "vcrd_1", display_name: "desk", auth: bearer },
      { id: "vcrd_2", auth: { type: "environment_variable", secret_name: "GH_TOKEN" } },
      { id: "vcrd_3", auth: null, archived_at: "2026" },
    ],
  }]]);
  const { stdout } = await ork([...VAULTS, "credentials", "list", "--vault", "tools"], {
    server,
    terminal: true,
  });
  assert.deepEqual(stdout.trim().split("\n").map((line) => line.split(/ {2,}/)), [
    ["ID", "NAME", "TYPE", "TARGET", "STATE", "CREATED"],
    ["vcrd_1", "desk", "static_bearer", "https://desk.test/mcp", "active"],
    ["vcrd_2", "environment_variable", "GH_TOKEN", "active"],
    ["vcrd_3", "archived"],
  ]);
});

Deno.test("credentials create takes auth inline, from a file, from stdin or in a body", async () => {
  const json = JSON.stringify(bearer);
  await using dir = await tempDir({
    "auth.json": `\ufeff${json}\r\n`,
    "body.yaml": `auth: ${json}`,
  });
  for (
    const source of [
      ["--auth-json", json],
      ["--auth-json", "@auth.json"],
      ["--auth-json", "@-"],
      ["-f", "body.yaml"],
    ]
  ) {
    await using server = expectRequests([[`POST ${LIST}`, { id: "vcrd_1" }]]);
    const argv = credentials("create", ...source, "--display-name", " ", "-o", "id");
    assert.equal((await ork(argv, { server, cwd: dir.path, stdin: json })).stdout, "vcrd_1\n");
    assert.deepEqual(server.requests[0].json(), { auth: bearer });
  }
});

Deno.test("unusable --auth-json is refused before any request, and not quoted", async () => {
  await using server = expectRequests([]);
  for (const verb of [["create"], ["update", "vcrd_1"]]) {
    for (const json of ["", " ", "null", "[]", '{"token": hunter2-secret}']) {
      const { code, stderr } = await ork(credentials(...verb, "--auth-json", json), { server });
      assert.equal(code, 2);
      assert.match(stderr, /--auth-json/);
      assert.doesNotMatch(stderr, /hunter2/);
    }
  }
});

Deno.test("credentials update sends only what was asked", async () => {
  await using server = expectRequests([[`POST ${LIST}/vcrd_1`, {}]]);
  const flags = ["--auth-json", '{"expires_at":null}', "--remove-metadata", "old"];
  await ork(credentials("update", "vcrd_1", ...flags, "--clear", "display_name"), { server });
  assert.deepEqual(server.requests[0].json(), {
    auth: { expires_at: null },
    metadata: { old: null },
    display_name: null,
  });
});

Deno.test("an error that echoes a credential's secrets does not show them", async () => {
  const auth = {
    token: 'hidden-"quoted"',
    access_token: "hidden-access",
    secret_value: "hidden\nlines",
    refresh: {
      refresh_token: "hidden-refresh",
      token_endpoint_auth: { client_secret: "hidden-client" },
    },
  };
  for (
    const [words, path] of [
      [["create", "-f", "-"], LIST],
      [["update", "vcrd_1", "--auth-json", JSON.stringify(auth)], `${LIST}/vcrd_1`],
    ]
  ) {
    await using server = expectRequests([
      [`POST ${path}`, ({ text }) => apiError(400, `bad ${text} ${auth.token}`)],
    ]);
    const { code, stderr } = await ork(credentials(...words, "--debug"), {
      server,
      stdin: JSON.stringify({ auth }),
    });
    assert.equal(code, 1);
    assert.match(stderr, /status 400.*\[redacted\]/);
    assert.doesNotMatch(stderr, /hidden/);
  }
});

Deno.test("credentials validate sends no body and exits 0 whatever the verdict", async () => {
  const verdict = { credential_id: "vcrd_1", status: "invalid", has_refresh_token: false };
  const stub = [`POST ${LIST}/vcrd_1/mcp_oauth_validate`, verdict];
  await using server = expectRequests([stub, stub]);
  const result = await ork(credentials("validate", "vcrd_1"), { server });
  assert.deepEqual([result.code, result.json(), server.requests[0].text], [0, verdict, ""]);
  const asId = await ork(credentials("validate", "vcrd_1", "-o", "id"), { server });
  assert.equal(asId.stdout, "vcrd_1\n");
});
