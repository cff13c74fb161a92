import assert from "node:assert/strict";
import { networkFetch } from "../../../lib/system/network.ts";
import { proxyFor } from "../../../lib/system/proxy.ts";
import { runBundle } from "../../support/bundle.ts";
import { ork } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { httpReply, serveRaw } from "../../support/raw_server.ts";
import { serve } from "../../support/server.ts";

const PROXY = "http://proxy.test:3128";
const chosen = async (url: string, env: Record<string, string>) =>
  (await proxyFor(new URL(url), (name) => env[name]))?.url.origin;

for (
  const [list, direct, proxied] of [
    ["a.test, b.test c.test", ["a.test", "b.test", "x.c.test"], ["d.test", "xa.test"]],
    [".a.test,*.b.test", ["x.a.test", "a.test", "x.y.b.test"], ["ab.test"]],
    ["A.Test.,bücher.test", ["a.test", "a.test.", "bücher.test"], ["test"]],
    ["*", ["a.test", "192.0.2.1"], []],
    ["a.test:8443,b.test:443", ["a.test:8443", "b.test"], ["a.test", "b.test:8443"]],
    ["192.0.2.1,198.51.100.0/25", ["192.0.2.1", "198.51.100.127"], [
      "192.0.2.10",
      "198.51.100.128",
      "a.test",
      "[2001:db8::1]",
    ]],
    ["2001:DB8:0::1,[2001:db8::2]:8443,2001:db8:1::/48", [
      "[2001:db8::1]",
      "[2001:db8::2]:8443",
      "[2001:db8:1::9]",
    ], ["[2001:db8::2]", "192.0.2.1"]],
    [" , ,/,:,192.0.2.0/99,[", ["localhost", "a.localhost", "127.0.0.9", "[::1]"], [
      "a.test",
      "192.0.2.1",
    ]],
  ] as const
) {
  Deno.test(`NO_PROXY=${list}`, async () => {
    for (const name of ["NO_PROXY", "no_proxy"]) {
      const env = { HTTPS_PROXY: PROXY, [name]: list };
      for (const host of direct) {
        assert.equal(await chosen(`https://${host}`, env), undefined, host);
      }
      for (const host of proxied) assert.equal(await chosen(`https://${host}`, env), PROXY, host);
    }
  });
}

Deno.test("the scheme's own variable comes first, in either case, and needs no scheme", async () => {
  const env = { https_proxy: " proxy.test:3128", ALL_PROXY: "http://all.test" };
  assert.equal(await chosen("https://a.test", env), PROXY);
  assert.equal(await chosen("http://a.test", env), "http://all.test");
  assert.equal(await chosen("http://a.test", { HTTPS_PROXY: PROXY }), undefined);
});

const server = { url: "http://engine.test" };
const upload = ["agent", "files", "create", "-f", "big.bin"];
const content = Uint8Array.from({ length: 1_000_000 }, (_, n) => n % 251);

Deno.test("an upload has its length, directly and through a proxy", async () => {
  await using dir = await tempDir({ "big.bin": content });
  await using peer = serve(() => Response.json({}));
  const env = { HTTP_PROXY: peer.url.replace("//", "//me%40work:p%2Fw@") };
  for (const options of [{ server: peer }, { server, env }]) {
    assert.equal((await ork(upload, { ...options, cwd: dir.path })).code, 0);
    const { headers, body, form } = peer.requests.pop()!;
    assert.equal(headers.get("content-length"), String(body.length));
    assert.equal(
      headers.get("proxy-authorization"),
      options.env ? `Basic ${btoa("me@work:p/w")}` : null,
    );
    assert.deepEqual(await ((await form()).get("file") as File).bytes(), content);
  }
});

Deno.test("a reply that comes before the end of the body is reported", async () => {
  const system = "x".repeat(8_000_000);
  await using dir = await tempDir({ "big.bin": system });
  for (const argv of [upload, ["agent", "update", "agt_1", "--system-file", "big.bin"]]) {
    await using server = serveRaw(({ write }) =>
      write(httpReply('{"error":{"message":"at most 1 MB"}}').replace("200 OK", "413 Too Large"))
    );
    const { code, stderr } = await ork(argv, { server, cwd: dir.path });
    assert.match(stderr, /status 413: at most 1 MB\n$/);
    assert.deepEqual([code, server.heads.length], [1, 1]);
  }
});

Deno.test("a server that wants the length of a pipe gets advice to use a file", async () => {
  await using server = serve(({ headers }) =>
    headers.has("content-length") ? Response.json({}) : new Response(null, { status: 411 })
  );
  const { code, stderr } = await ork([...upload.slice(0, -1), "-"], { server, stdin: "text" });
  assert.equal(code, 1);
  assert.match(stderr, /status 411\n.*Save the input to a file/);
});

Deno.test("a close with no reply ends an upload, which is tried again", async () => {
  await using dir = await tempDir({ "big.bin": new Uint8Array(8_000_000) });
  await using server = serveRaw(() => {});
  const { code } = await ork(upload, { server, cwd: dir.path });
  assert.deepEqual([code, server.heads.length], [1, 4]);
});

for (const [change, size, code] of [["shrinks", 300_000, 1], ["grows", 2_000_000, 0]] as const) {
  Deno.test(`a file that ${change} is uploaded whole as it was, or not at all`, async () => {
    await using dir = await tempDir({ "big.bin": content });
    const stored: Uint8Array[] = [];
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      async (request) => {
        const form = await request.formData().catch(() => undefined);
        if (form) stored.push(await (form.get("file") as File).bytes());
        return Response.json({});
      },
    );
    const send = networkFetch(() => undefined);
    const result = await ork(upload, {
      server: { url: `http://127.0.0.1:${server.addr.port}` },
      cwd: dir.path,
      fetch: (url, init) => Deno.truncate(dir.join("big.bin"), size).then(() => send(url, init)),
    });
    await server.shutdown();
    assert.deepEqual([result.code, stored], [code, code === 0 ? [content] : []]);
    if (code) assert.match(result.stderr, /"big.bin" shrank .* after 300000 of 1000000 bytes/);
  });
}

Deno.test("a dead proxy is named, without its password", async () => {
  const dead = serveRaw(() => {});
  await dead[Symbol.asyncDispose]();
  for (const scheme of ["http", "https"]) {
    for (const proxy of [dead.url, dead.url.replace("//", "//me:hunter22@")]) {
      const { code, stderr } = await ork(["agent", "list", "--debug"], {
        server: { url: `${scheme}://engine.test` },
        env: { ALL_PROXY: proxy },
      });
      assert.equal(code, 1);
      assert.match(
        stderr,
        new RegExp(`Error: .*through the proxy ${dead.url}: .*refused.*\n {2}Check ALL_PROXY`, "i"),
      );
      assert.doesNotMatch(stderr, /hunter22/);
    }
  }
});

Deno.test("a proxy whose password the server would see is refused", async () => {
  await using proxy = serveRaw(() => {});
  const { code, stderr } = await ork(["agent", "list", "--request-timeout", "2s"], {
    server: { url: "https://engine.test" },
    env: { HTTPS_PROXY: proxy.url.replace("http://", "https://me:hunter22@") },
  });
  assert.match(stderr, /HTTPS_PROXY gives an https:.. proxy by its IP address\n.*host name/);
  assert.doesNotMatch(stderr, /hunter22/);
  assert.equal(code, 2);
});

Deno.test("a silent proxy is named", async () => {
  await using proxy = serveRaw(({ closed }) => closed);
  for (const address of [proxy.url, proxy.url.replace("//", "//me:hunter22@")]) {
    const { stderr } = await ork(["agent", "list", "--request-timeout", "100ms"], {
      server: { url: "https://engine.test" },
      env: { HTTPS_PROXY: address },
    });
    assert.match(
      stderr,
      new RegExp(`timed out[^]*went to the proxy ${proxy.url}, from HTTPS_PROXY`),
    );
  }
});

Deno.test("a proxy's 407 is named, and the password is not tried again", async () => {
  for (const scheme of ["http", "https"]) {
    for (const user of ["", "me:wrong-password@"]) {
      await using proxy = serveRaw(({ write }) =>
        write(httpReply("").replace("200 OK", "407 Who"))
      );
      const { code, stderr } = await ork(["agent", "list", "--debug"], {
        server: { url: `${scheme}://engine.test` },
        env: { [`${scheme}_proxy`]: proxy.url.replace("//", `//${user}`) },
      });
      assert.match(
        stderr,
        new RegExp(`the proxy ${proxy.url} wants .*status 407.*\n.*${scheme}_proxy`),
      );
      assert.doesNotMatch(stderr, /wrong-password/);
      assert.deepEqual([code, proxy.heads.length], [1, 1]);
    }
  }
});

Deno.test("a proxy variable that is no URL is refused, and not shown", async () => {
  for (
    const proxy of [
      "ftp://proxy.test",
      "http://me:pass/word@proxy.test",
      "http://me:12/word@proxy.test",
    ]
  ) {
    const { code, stderr } = await ork(["agent", "list"], { server, env: { HTTP_PROXY: proxy } });
    assert.match(stderr, /^Error: HTTP_PROXY is not the URL of/);
    assert.doesNotMatch(stderr, /\/word/);
    assert.equal(code, 2);
  }
});

Deno.test("the runtime's own reading of the variables has no say", async () => {
  await using proxy = serve(() => Response.json({ data: [{ id: "proxied" }] }));
  await using other = serve(() => Response.json({ data: [{ id: "wrong proxy" }] }));
  const env = {
    ORCA_REGISTRY_URL: server.url,
    ORCA_API_KEY: "key",
    HTTP_PROXY: proxy.url,
    ALL_PROXY: other.url,
    SSL_CERT_FILE: "",
  };
  assert.equal((await runBundle(["agent", "list", "-oid"], { env })).stdout, "proxied\n");
});
