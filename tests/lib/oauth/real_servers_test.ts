// What servers do that the specifications do not ask for, and clients that they do not register.
import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import {
  accepted,
  challenge,
  ISSUER,
  MCP,
  refused,
  serverMetadata,
  STAGES,
  status,
} from "./provider.ts";

const METHODS = "token_endpoint_auth_methods_supported";
const redirect = (code, location) => status(code, { headers: { location } });

Deno.test("the probe follows a redirect on its origin, and the stored URL stays as typed", async () => {
  for (const code of [301, 302, 307, 308]) {
    const { asked, auth, sent, stderr } = await accepted({
      routes: {
        [STAGES.probe]: redirect(code, "/mcp/"),
        [`POST ${MCP}/`]: challenge('Bearer scope="moved", resource_metadata="meta"'),
        [`GET ${MCP}/meta`]: { resource: `${MCP}/`, authorization_servers: [ISSUER] },
      },
    });
    assert.deepEqual([asked.scope, asked.resource, auth.mcp_server_url], ["moved", `${MCP}/`, MCP]);
    assert.equal(sent(`POST ${MCP}/`).json.method, "initialize");
    assert.match(stderr, /^warning: the MCP server redirects to the path "\/mcp\/"/m);
  }
});

Deno.test("a redirect does not widen what the resource may be", async () => {
  await refused({
    routes: { [STAGES.probe]: redirect(307, "/other-tenant") },
    resource: { resource: "https://mcp.example.com/other-tenant" },
  }, /resource is neither/);
});

Deno.test("metadata, registration and tokens are followed on their origin too", async () => {
  const { auth, sent } = await accepted({
    routes: {
      [STAGES.server]: redirect(301, `${ISSUER}/meta`),
      [`GET ${ISSUER}/meta`]: serverMetadata(),
      [STAGES.registration]: redirect(308, "register/"),
      [`${STAGES.registration}/`]: { client_id: "client-1", token_endpoint_auth_method: "none" },
      [STAGES.token]: redirect(307, "/token/#part"),
      [`${STAGES.token}/`]: {
        access_token: "hidden-access",
        refresh_token: "r",
        token_type: "Bearer",
      },
    },
  });
  assert.equal(sent(`${STAGES.token}/`).form.code, "hidden-code");
  assert.equal(auth.refresh.token_endpoint, `${ISSUER}/token/`);
});

Deno.test("a code is never sent on to another origin, or after it may have been used", async () => {
  for (
    const [reply, reason] of [
      [redirect(307, "http://auth.example.com/token/"), /to another origin/],
      [redirect(307, "https://auth.example.com:8443/token/"), /to another origin/],
      [redirect(307, "//login.example.com/token/"), /to another origin/],
      [redirect(307, `blob:${ISSUER}/token/`), /to another origin/],
      [redirect(307, "https://me:hidden@auth.example.com/token/"), /user name or password/],
      [redirect(302, "/token/"), /after a POST/],
      [status(307), /without a valid Location/],
    ]
  ) {
    const { routes } = await refused({ routes: { [STAGES.token]: reply } }, reason);
    assert.equal(routes.at(-1), STAGES.token);
  }
  await refused({ routes: { [STAGES.probe]: redirect(307, MCP) } }, /more than 5 redirects/);
});

Deno.test("null is absent in every reply", async () => {
  const { auth } = await accepted({
    flags: ["--oauth-scope", "asked"],
    resource: { authorization_servers: [null, ISSUER], scopes_supported: null },
    server: {
      [METHODS]: null,
      scopes_supported: null,
      authorization_response_iss_parameter_supported: null,
    },
    registration: { token_endpoint_auth_method: null, error: null },
    token: { scope: null, expires_in: null, id_token: null, error: null },
  });
  assert.deepEqual(
    [auth.refresh.scope, auth.expires_at, auth.refresh.token_endpoint_auth.type],
    ["asked", undefined, "client_secret_basic"],
  );
  const registration = { token_endpoint_auth_method: null, client_secret: null };
  assert.deepEqual((await accepted({ registration })).auth.refresh.token_endpoint_auth, {
    type: "none",
  });
  await refused({ registration, server: { [METHODS]: null } }, /client_secret is missing/);
  await refused({ token: { access_token: null } }, /access_token is missing/);
});

Deno.test("a refusal with status 200 shows its code, and nothing else of it", async () => {
  for (
    const [stage, error, reason] of [
      [STAGES.token, "invalid_grant", /exchange: status 200, but .* refused \(invalid_grant\)\n$/],
      [STAGES.token, "hidden-code", /but the server refused\n$/],
      [STAGES.registration, "invalid_redirect_uri", /registration: .*\(invalid_redirect_uri\)/],
    ]
  ) await refused({ routes: { [stage]: { error, error_description: "hidden" } } }, reason);
});

Deno.test("BROWSER names the browser, and the URL stays one argument", async () => {
  for (
    const [BROWSER, tried, os = "linux"] of [
      ["works", [["works", "URL"]]],
      ["works -P 'my: profile' --url=%s", [["works", "-P", "my: profile", "--url=URL"]]],
      ["missing:fails:works:unused", [["missing", "URL"], ["fails", "URL"], ["works", "URL"]]],
      ["/my apps/works", [["/my apps/works", "URL"]]],
      ["/bin/works --new", [["/bin/works --new", "URL"], ["/bin/works", "--new", "URL"]]],
      [
        'missing;"C:\\my apps\\works"',
        [["missing", "URL"], ["C:\\my apps\\works", "URL"]],
        "windows",
      ],
      ["fails", [["fails", "URL"]]],
    ]
  ) {
    const calls = [];
    const run = (program, args) => {
      calls.push([program, ...args]);
      if (!/(works|fails)$/.test(program)) return Promise.reject(new Deno.errors.NotFound());
      return Promise.resolve({ code: program === "fails" ? 1 : 0 });
    };
    const { link } = await accepted({ browser: true, options: { os, run, env: { BROWSER } } });
    assert.deepEqual(calls.map((words) => words.map((word) => word.replace(link, "URL"))), tried);
  }
});

const SECRET = "hidden-own-secret";
const OWN_CLIENT = ["--oauth-client-id", "mine", "--oauth-client-secret-file"];

Deno.test("a pre-registered client's secret goes to the token endpoint and the vault only", async () => {
  await using dir = await tempDir({ secret: `\ufeff${SECRET}\r\n` });
  for (
    const [offered, type, path] of [
      [["none", "client_secret_basic", "client_secret_post"], "client_secret_post", "-"],
      [undefined, "client_secret_basic", dir.join("secret")],
    ]
  ) {
    const { auth, sent, stdout, stderr, routes } = await accepted({
      flags: [...OWN_CLIENT, path, "--debug"],
      server: { [METHODS]: offered, registration_endpoint: undefined },
      options: { stdin: SECRET },
    });
    const { form, headers } = sent(STAGES.token);
    assert.deepEqual(
      [form.client_secret, headers.get("authorization")],
      offered ? [SECRET, null] : [undefined, `Basic ${btoa(`mine:${SECRET}`)}`],
    );
    assert.deepEqual(auth.refresh.token_endpoint_auth, { type, client_secret: SECRET });
    assert.ok(!routes.includes(STAGES.registration));
    assert.doesNotMatch(stdout + stderr, /hidden/);
    assert.match(stderr, /secret will go to https:\/\/auth.example.com\nOpen this URL/);
  }
});

Deno.test("a client's secret goes to another owner's domain only if the user names it", async () => {
  const issuer = "https://auth.example.org";
  const setting = (...flags: string[]) => ({
    flags: [...OWN_CLIENT, "-", ...flags],
    resource: { authorization_servers: [issuer] },
    options: { stdin: SECRET },
  });
  const { link } = await refused(
    setting(),
    /secret would go to https:..auth.example.org[^]*--oauth-issuer/,
  );
  assert.equal(link, undefined);
  // Once it is named, discovery goes on to that server, which this provider does not have.
  await refused(setting("--oauth-issuer", issuer), /authorization server metadata/);
});

Deno.test("a secret that cannot be used is refused before the login, and never quoted", async () => {
  for (
    const [flags, stdin, reason] of [
      [["--oauth-client-secret-file", "-"], SECRET, /requires --oauth-client-id/],
      [[...OWN_CLIENT, "-"], " \n", /holds no client secret/],
      [[...OWN_CLIENT, "-"], `mine\n${SECRET}`, /on one line/],
      [[...OWN_CLIENT, "-"], `{"client_secret":"${SECRET}"}`, /value of its client_secret/],
      [[...OWN_CLIENT, SECRET], "", /names no file/],
    ]
  ) assert.deepEqual((await refused({ flags, options: { stdin } }, reason, 2)).requests, []);
  const publicOnly = { flags: [...OWN_CLIENT, "-"], options: { stdin: SECRET } };
  assert.equal((await refused(publicOnly, /must hold client_secret_post or/)).link, undefined);
});
