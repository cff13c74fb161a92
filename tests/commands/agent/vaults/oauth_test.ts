import assert from "node:assert/strict";
import {
  accepted,
  authorize,
  CREATE,
  CREDENTIALS,
  fakeNetwork,
  MCP,
  refused,
  REGISTRY,
  STAGES,
  status,
  VAULT,
} from "../../../lib/oauth/provider.ts";
import { ork, TEST_KEY } from "../../../support/cli.ts";
import { tempDir } from "../../../support/files.ts";
import { apiError } from "../../../support/server.ts";

const STORE = `POST ${CREDENTIALS}`;
const confidential = { token_endpoint_auth_methods_supported: ["client_secret_post"] };
const pairs = (count) => Array.from({ length: count }, (_, index) => `--metadata=k${index}=v`);

Deno.test("a wrong command line is refused before any request", async () => {
  const oauth = ["--mcp-server-url", MCP];
  const onlyWithOAuth = [
    "--oauth-issuer=",
    "--oauth-allow-issuer-mismatch",
    "--oauth-client-id=a",
    "--oauth-scope=a",
    "--oauth-timeout=0",
    "--callback-address=127.0.0.1:0",
    "--no-browser=false",
    "--no-refresh",
    "--allow-http",
  ];
  const addresses = [
    "localhost:80",
    "0.0.0.0:80",
    "127.0.0.1",
    "127.0.0.1:080",
    "127.0.0.1:+80",
    "127.0.0.1:65536",
  ];
  for (
    const [flags, reason, options] of [
      [[], /one of --auth-json or --mcp-server-url is required/],
      [[...oauth, "--auth-json", "{}"], /--auth-json and --mcp-server-url cannot/],
      [[...oauth, "-f", "-"], /the auth in --file and --mcp-server-url cannot/, {
        stdin: "auth: {}",
      }],
      [[...oauth, "-f", "-"], /"displayName", which is not a field/, { stdin: "displayName: a" }],
      [[...oauth, "-f", "-"], /"a" must be a string/, { stdin: "metadata: {a: 1}" }],
      [[...oauth, "-f", "-"], /must be an object/, { stdin: "metadata: [a]" }],
      [["--mcp-server-url", ""], /--mcp-server-url is not an https/],
      ...onlyWithOAuth.map((
        flag,
      ) => [
        ["--auth-json", "{}", flag],
        new RegExp(`${flag.split("=")[0]} requires --mcp-server-url`),
      ]),
      [[...oauth, "-o", "xml"], /--output/],
      ...addresses.map((
        address,
      ) => [[...oauth, "--callback-address", address], /must be 127.0.0.1:<port>/]),
      [[...oauth, "--oauth-timeout", "-1s"], /--oauth-timeout: expected a positive/],
      ...["\x1b", "\x7f", "\v"].map((
        control,
      ) => [[...oauth, "--oauth-scope", `a${control}`], /invalid OAuth scope/]),
      [[...oauth, "--display-name", "😀".repeat(128)], /--display-name must be 1 to 255/],
      [[...oauth, ...pairs(17)], /17 keys; the limit is 16/],
      [[...oauth, "--metadata", `${"k".repeat(65)}=v`], /must be 1 to 64/],
      [[...oauth, "--metadata", `k=${"v".repeat(513)}`], /must be 0 to 512/],
      [[...oauth, "--vault", ".."], /not a valid id/],
      [oauth, /--registry-url/, { server: undefined }],
    ]
  ) {
    const { fetch, requests } = fakeNetwork();
    const result = await ork([...CREATE, "--vault", "by-name", ...flags], {
      server: { url: REGISTRY },
      fetch,
      ...options,
    });
    assert.deepEqual([result.code, result.stdout, requests], [2, "", []], result.stderr);
    assert.match(result.stderr, reason);
  }
});

Deno.test("values at the limits are accepted, and the vault may be named", async () => {
  const { body } = await accepted({
    flags: [
      "--vault",
      "tools",
      "--display-name",
      "n".repeat(255),
      ...pairs(15),
      "--metadata",
      `${"k".repeat(64)}=${"v".repeat(512)}`,
    ],
    routes: { [`GET ${REGISTRY}/v1/vaults`]: { data: [{ id: "vlt_1", display_name: "tools" }] } },
  });
  assert.equal(Object.keys(body.metadata).length, 16);
});

const held = (url, rest = {}) => ({ id: "vcrd_9", auth: { mcp_server_url: url }, ...rest });
const others = (count) => Array.from({ length: count }, (_, index) => held(`${MCP}?n=${index}`));

Deno.test("a vault that would refuse the credential costs no login", async () => {
  const pages = [{ data: others(1), next_page: "2" }, {
    data: [held("https://MCP.example.com:443/mcp//")],
  }];
  for (
    const [routes, reason, code] of [
      [{ [`GET ${VAULT}`]: status(404) }, /cannot get vault "vlt_1".*status 404/, 4],
      [{ [`GET ${VAULT}`]: status(401) }, /status 401/, 3],
      [{ [`GET ${VAULT}`]: { archived_at: "2026" } }, /is archived/, 4],
      [{ [`GET ${CREDENTIALS}`]: { data: others(20) } }, /is full/, 1],
      [
        { [`GET ${CREDENTIALS}`]: () => Response.json(pages.shift()) },
        /already has .*vcrd_9\n.*archive vcrd_9 --vault vlt_1/,
        1,
      ],
    ]
  ) assert.deepEqual((await refused({ routes }, reason, code)).routes, []);
});

Deno.test("archived credentials, other servers and a vault that cannot be read are no obstacle", async () => {
  const data = [...others(18), { auth: null }, held(MCP, { archived_at: "2026" })];
  await accepted({ routes: { [`GET ${CREDENTIALS}`]: { data } } });
  const { stderr } = await accepted({ routes: { [`GET ${VAULT}`]: status(403) } });
  assert.match(stderr, /^warning: cannot check vault "vlt_1"/);
});

Deno.test("no secret reaches the output or the disk, even when the registry echoes it", async () => {
  const token = { access_token: 'hidden-"a', refresh_token: "qzq" };
  const echo = ({ json, body }) =>
    Response.json({
      id: "vcrd_1",
      auth: json.auth,
      unknown: "hidden",
      display_name: `for ${token.access_token}`,
      metadata: { echo: [body], [token.refresh_token]: "key", nested: { Client_Secret: "hidden" } },
    });
  await using dir = await tempDir();
  for (const format of ["text", "json", "yaml", "table", "id"]) {
    for (const terminal of [false, 400]) {
      const { stdout, stderr, sent } = await accepted({
        flags: ["-o", format, "--debug"],
        server: confidential,
        token,
        routes: { [STORE]: echo },
        options: { terminal, cwd: dir.path, env: { HOME: dir.path, ORCA_CONFIG_DIR: dir.path } },
      });
      assert.match(stdout, /vcrd_1/);
      assert.match(stderr, /> POST https:\/\/auth.example.com\/token\n< status 200/);
      assert.doesNotMatch(stdout + stderr, /hidden|\bqzq\b/);
      assert.ok(!(stdout + stderr).includes(sent(STAGES.token).form.code_verifier));
    }
  }
  assert.deepEqual(dir.list(), []);
});

Deno.test("no secret reaches --debug when the authorization server echoes it", async () => {
  for (
    const reply of [
      ({ body }) => Response.json({ error: body, error_description: body }, { status: 400 }),
      ({ body }) => new Response(`{"access_token": hidden ${body}`),
      ({ body }) =>
        Promise.reject(new TypeError("fetch failed", { cause: new Error(`cannot send ${body}`) })),
    ]
  ) {
    const { stderr, sent } = await refused({
      flags: ["--debug"],
      server: confidential,
      routes: { [STAGES.token]: reply },
    }, /token exchange/);
    assert.ok(!stderr.includes(sent(STAGES.token).form.code_verifier));
    assert.doesNotMatch(stderr, /Caused by/);
  }
});

Deno.test("a failure to store shows the status and nothing of the reply", async () => {
  for (
    const [reply, suffix, code] of [
      ...[[400, 1], [403, 3], [404, 4], [409, 1], [503, 1]].map(([http, code]) => [
        ({ body }) => apiError(http, `echoed ${body}`),
        ` (HTTP ${http})`,
        code,
      ]),
      [({ body }) => new Response(`echoed ${body}`), "", 1],
    ]
  ) {
    const result = await authorize({ flags: ["--debug"], routes: { [STORE]: reply } });
    assert.deepEqual([result.code, result.stdout], [code, ""]);
    assert.ok(
      result.stderr.includes(
        `Error: OAuth completed but vault credential registration failed${suffix}\n`,
      ),
      result.stderr,
    );
    assert.match(result.stderr, /No tokens were saved locally. Check the vault/);
    assert.doesNotMatch(result.stderr, /hidden|echoed/);
  }
});

Deno.test("the registry credential reaches only the registry", async () => {
  for (const flag of ["--api-key", "--access-token"]) {
    const { requests, link } = await accepted({ flags: [flag, TEST_KEY] });
    for (const { route, headers, body } of requests) {
      assert.equal(`${[...headers]}${body}`.includes(TEST_KEY), route.includes(REGISTRY), route);
    }
    assert.ok(!link.includes(TEST_KEY));
  }
});
