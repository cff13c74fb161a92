import assert from "node:assert/strict";
import { runBundle } from "../support/bundle.ts";
import { tempDir } from "../support/files.ts";

Deno.test("an untrusted certificate says how to trust its CA, and that advice works", async () => {
  await using dir = await tempDir();
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1";
  for (
    const line of [
      `${request} -subj /CN=test-ca -keyout ca.key -out ca.pem`,
      `${request} -subj /CN=engine -keyout engine.key -out engine.pem -CA ca.pem -CAkey ca.key ` +
      "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ]
  ) {
    const made = await new Deno.Command("openssl", { args: line.split(" "), cwd: dir.path })
      .output();
    assert(made.success, new TextDecoder().decode(made.stderr));
  }
  await using server = Deno.serve(
    {
      hostname: "127.0.0.1",
      port: 0,
      onListen() {},
      cert: await dir.read("engine.pem"),
      key: await dir.read("engine.key"),
    },
    () => Response.json({ data: [{ id: "agt_1" }] }),
  );
  const env = { ORCA_REGISTRY_URL: `https://127.0.0.1:${server.addr.port}`, ORCA_API_KEY: "key" };

  const refused = await runBundle(["agent", "list"], { env });
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /certificate.*\n {2}To trust a private CA.*SSL_CERT_FILE/);

  const trusted = await runBundle(["agent", "list", "-oid"], {
    env: { ...env, SSL_CERT_FILE: dir.join("ca.pem") },
  });
  assert.deepEqual(trusted, { code: 0, stdout: "agt_1\n", stderr: "" });
});
