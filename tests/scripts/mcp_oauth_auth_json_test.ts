import assert from "node:assert/strict";
import { main } from "../../scripts/mcp_oauth_auth_json.ts";
import {
  AUTHORIZE_URL,
  callbackUrl,
  fakeNetwork,
  ISSUER,
  manualClock,
  MCP,
  RESOURCE_METADATA,
  STAGES,
  status,
  visit,
} from "../lib/oauth/provider.ts";
import { testContext } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";

async function script(
  args,
  { options, user = (link) => visit(callbackUrl(link)), ...scenario } = {},
) {
  const network = fakeNetwork(scenario);
  const shown = Promise.withResolvers();
  const { context, stdout, stderr } = testContext({ fetch: network.fetch, ...options }, () => {
    const match = AUTHORIZE_URL.exec(stderr.text());
    if (match) shown.resolve(match[1]);
  });
  const running = main([...args, "--no-browser"], context).finally(shown.resolve);
  const link = await shown.promise;
  if (link) await user(link, context);
  return { code: await running, stdout: stdout.text(), stderr: stderr.text(), link, ...network };
}

const AUTH = {
  type: "mcp_oauth",
  mcp_server_url: MCP,
  access_token: "hidden-access",
  refresh: {
    refresh_token: "hidden-refresh",
    token_endpoint: `${ISSUER}/token`,
    client_id: "client-1",
    token_endpoint_auth: { type: "none" },
  },
};

Deno.test("the script prints the bare auth object of a public client", async () => {
  const { code, stdout, stderr, link, sent, requests } = await script([
    MCP,
    "--scope",
    "a",
    "--scope",
    "b",
    "--client-name",
    "mine",
  ], { token: { expires_in: 60, scope: "a" } });
  assert.deepEqual([code, stdout], [0, `${JSON.stringify(AUTH)}\n`]);
  assert.doesNotMatch(stderr, /hidden/);
  assert.match(link, /\?access_type=offline&.*&scope=a\+b&/);
  assert.equal(sent(STAGES.registration).json.client_name, "mine");
  assert.deepEqual(requests.map(({ route }) => route), Object.values(STAGES));
  assert.doesNotMatch((await script([MCP, "--no-refresh"])).link, /access_type/);
});

Deno.test("the script replaces a file with sorted JSON that only its owner can read", async () => {
  await using dir = await tempDir({ "auth.json": "old ".repeat(500) });
  const { code, stdout } = await script([MCP, "--pretty", "-o", "auth.json"], {
    options: { cwd: dir.path },
  });
  const text = await dir.read("auth.json");
  assert.deepEqual([code, stdout, JSON.parse(text)], [0, "", AUTH]);
  assert.match(
    text,
    /^{\n {2}"access_token".*\n {2}"mcp_server_url".*\n {2}"refresh": {\n {4}"client_id"/,
  );
  if (Deno.build.os !== "windows") {
    assert.equal((await Deno.stat(dir.join("auth.json"))).mode & 0o777, 0o600);
  }
});

Deno.test("the script forgives broken locations, a missing issuer, method and token type", async () => {
  const { stdout, sent } = await script([MCP], {
    routes: {
      [STAGES.resource]: status(500),
      [`GET ${RESOURCE_METADATA}`]: { resource: MCP, authorization_servers: [ISSUER] },
    },
    server: { issuer: undefined, token_endpoint_auth_methods_supported: undefined },
    registration: { token_endpoint_auth_method: undefined },
    token: { token_type: undefined },
  });
  assert.deepEqual(JSON.parse(stdout), AUTH);
  assert.equal(sent(STAGES.registration).json.token_endpoint_auth_method, "none");
});

Deno.test("the script exits 1 on failure, 2 on bad usage and 130 on Ctrl-C", async () => {
  const clock = manualClock();
  for (
    const [args, scenario, code, reason] of [
      [[MCP], { server: { issuer: "https://login.example.com" } }, 1, /issuer mismatch/],
      [
        [MCP],
        { registration: { token_endpoint_auth_method: "client_secret_post" } },
        1,
        /must be none/,
      ],
      [[MCP], { resource: { authorization_servers: [ISSUER, MCP] } }, 1, /Pass --issuer/],
      [
        [MCP, "--timeout", "1.5"],
        { options: { clock }, user: () => clock.expire(1500) },
        1,
        /Raise --timeout/,
      ],
      [[], {}, 2, /one MCP URL/],
      [[MCP, "--nope"], {}, 2, /--nope/],
      [[MCP, "--http-timeout", "0"], {}, 2, /more than 0/],
      [[MCP, "-o", "no-such-folder/auth.json"], {}, 2, /folder that exists/],
      [[MCP], { user: (_link, { interrupts }) => interrupts.interrupt() }, 130, /Open this URL/],
    ]
  ) {
    const result = await script(args, scenario);
    assert.deepEqual([result.code, result.stdout], [code, ""], result.stderr);
    assert.match(result.stderr, reason);
    if (code === 2) assert.deepEqual(result.requests, []);
  }
});
