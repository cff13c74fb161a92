import assert from "node:assert/strict";
import {
  accepted,
  assertPortFree,
  callbackUrl,
  ISSUER,
  refused,
  STAGES,
  visit,
} from "./provider.ts";

const connect = (url) => Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });

// `fetch` will not send a Host header of the caller's choosing.
async function statusWithHost(url, host) {
  const { pathname, search } = new URL(url);
  const connection = await connect(url);
  await connection.write(
    new TextEncoder().encode(
      `GET ${pathname}${search} HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`,
    ),
  );
  return Number((await new Response(connection.readable).text()).split(" ")[1]);
}

Deno.test("stray requests to the callback are turned away, and the wait goes on", async () => {
  const secondCallback = Promise.withResolvers();
  const token = async () => {
    await secondCallback.promise;
    return Response.json({ access_token: "hidden-access", token_type: "Bearer" });
  };
  const { sent } = await accepted({
    routes: { [STAGES.token]: token },
    async user(link) {
      const stray = callbackUrl(link, { code: "stray" });
      for (
        const [expected, url, init] of [
          [404, stray.replace("/oauth/callback", "/favicon.ico")],
          [404, stray.replace("/callback", "/callback/"), { method: "POST" }],
          [405, stray, { method: "POST" }],
          [400, `${stray}&padding=${"x".repeat(16384)}`],
          [400, `${stray}&broken=%zz`],
          ...["state", "code", "iss", "error", "error_description"].map((
            name,
          ) => [400, `${stray}&${name}=a&${name}=a`]),
          [400, callbackUrl(link, { state: undefined })],
          [400, callbackUrl(link, { state: "é".repeat(43) })],
          [400, callbackUrl(link, { state: "x".repeat(43), error: "access_denied" })],
        ]
      ) assert.equal((await visit(url, init)).status, expected, url.slice(0, 200));
      for (const host of [`localhost:${new URL(stray).port}`, "127.0.0.1", "not a host"]) {
        assert.equal(await statusWithHost(stray, host), 400);
      }

      const { status, headers } = await visit(callbackUrl(link));
      assert.deepEqual(
        [
          status,
          ...["content-type", "cache-control", "referrer-policy"].map((name) => headers.get(name)),
        ],
        [200, "text/plain; charset=utf-8", "no-store", "no-referrer"],
      );
      assert.equal((await visit(stray)).status, 409);
      secondCallback.resolve();
    },
  });
  assert.equal(sent(STAGES.token).form.code, "hidden-code");
});

Deno.test("connections that a browser leaves open do not hold up the end", async () => {
  const open = [];
  const { asked } = await accepted({
    async user(link) {
      const url = callbackUrl(link);
      open.push(await connect(url), await connect(url));
      await open[1].write(new TextEncoder().encode("GET /oauth/callback HTTP/1.1\r\nHos"));
      await visit(url);
    },
  });
  open.forEach((connection) => connection.close());
  assertPortFree(asked.redirect_uri);
});

Deno.test("a denied or doubtful callback ends the flow, and the browser is told so", async () => {
  const promisesIss = { authorization_response_iss_parameter_supported: true };
  for (
    const [callback, reason, server] of [
      [{ error: "access_denied", error_description: "hidden" }, /refused \(access_denied\)/],
      [{ error: "hidden", iss: "wrong" }, /refused\n/],
      [{ iss: "https://hidden.example.net" }, /iss is not the issuer/],
      [{ iss: "" }, /iss is not the issuer/],
      [{ iss: ISSUER }, /iss is not the issuer/, { issuer: "https://login.example.com" }],
      [{}, /lacks the iss/, promisesIss],
      [{ code: undefined }, /no authorization code/],
      [{ code: "" }, /no authorization code/],
    ]
  ) {
    const { sent, page, asked } = await refused({ callback, server }, reason);
    assert.equal(sent(STAGES.token), undefined);
    assert.equal(page.text, "OAuth authorization failed. Return to the terminal.\n");
    assertPortFree(asked.redirect_uri);
  }
  await accepted({ server: promisesIss, callback: { iss: ISSUER, error: "" } });
});

Deno.test("a callback port in use fails before registration", async () => {
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { routes } = await refused({
    flags: ["--callback-address", `127.0.0.1:${taken.addr.port}`],
  }, /cannot listen for the callback.*\n.*--callback-address/);
  assert.equal(routes.at(-1), STAGES.server);
});

Deno.test("each system's launcher gets the URL as one argument, and no registry credential", async () => {
  for (
    const [os, launcher] of [["linux", ["xdg-open"]], ["darwin", ["open"]], ["windows", [
      "rundll32",
      "url.dll,FileProtocolHandler",
    ]]]
  ) {
    const calls = [];
    const run = (program, args, options) => {
      calls.push({ words: [program, ...args], ...options });
      return Promise.resolve({ code: 0 });
    };
    const { link, stderr } = await accepted({ browser: true, options: { os, run } });
    assert.deepEqual(calls, [{
      words: [...launcher, link],
      env: {
        ORCA_API_KEY: undefined,
        ORCA_ACCESS_TOKEN: undefined,
        ORCA_REGISTRY_URL: undefined,
        ORCA_ADMIN_KEY: undefined,
        ORCA_ADMIN_URL: undefined,
      },
      stdout: "ignore",
      stderr: "ignore",
      detached: true,
    }]);
    assert.doesNotMatch(stderr, /did not open/);
    await accepted({ browser: false, options: { os, run } });
    assert.equal(calls.length, 1);
  }
});

Deno.test("a launcher that is missing, fails or hangs does not stop the flow", async () => {
  for (
    const [run, noticed] of [
      [() => Promise.reject(new Deno.errors.NotFound()), true],
      [() => Promise.resolve({ code: 3 }), true],
      [() => new Promise(() => {}), false],
    ]
  ) {
    const { stderr } = await accepted({ browser: true, options: { run } });
    assert.equal(stderr.includes("The browser did not open"), noticed);
  }
});
