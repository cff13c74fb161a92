import assert from "node:assert/strict";
import { apiError } from "../../support/server.ts";
import { hosted, noContent, refused } from "./support.ts";

const PLAIN = { secretName: "s", usernameKey: "u", passwordKey: "p" };
const kafka = (fields: object) => ({ type: "KAFKA", kafka: { bootstrapServers: "k", ...fields } });
const pulsar = (fields: object) => ({ type: "PULSAR", pulsar: { serviceUrl: "p", ...fields } });
const scramFlags =
  "--kafka-scram-secret-name s --kafka-scram-username-key u --kafka-scram-password-key p";

async function updated(spec: object, flags: string) {
  const { code, stderr, last } = await hosted(`connections update --name c ${flags}`.trim(), [
    ["GET /connections/c", { name: "c", spec, status: { phase: "Healthy" } }],
    ["PUT /connections/c", noContent],
  ]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(Object.keys(last.json()), ["name", "spec"]);
  return last.json().spec;
}

async function notUpdated(spec: object, flags: string, message: RegExp) {
  const { code, stderr } = await hosted(`connections update --name c ${flags}`.trim(), [
    ["GET /connections/c", { spec }],
  ]);
  assert.equal(code, 2);
  assert.match(stderr, message);
}

Deno.test("an update keeps what it does not touch, even if unknown or incomplete", async () => {
  const untouched = [
    { authentication: { kerberos: { keytab: "k" } }, rack: "r1" },
    { authentication: { plainAuthConfig: { secretName: "s" }, scramAuthConfig: PLAIN } },
    { tls: { enabled: false, trustStoreConfig: { fileKey: "f" }, ciphers: ["a"] } },
  ];
  for (const fields of untouched) {
    assert.deepEqual(
      await updated({ ...kafka(fields), type: "kafka", tier: 2 }, "--kafka-bootstrap-servers new"),
      { ...kafka({ ...fields, bootstrapServers: "new" }), tier: 2 },
    );
  }
});

Deno.test("staying in an auth mode merges, and switching starts from nothing", async () => {
  const scram = { ...PLAIN, hashAlgorithm: "SHA-256", newer: true };
  const stored = kafka({ authentication: { plainAuthConfig: null, scramAuthConfig: scram } });
  assert.deepEqual(
    await updated(stored, "--kafka-scram-password-key q"),
    kafka({ authentication: { scramAuthConfig: { ...scram, passwordKey: "q" } } }),
  );
  assert.deepEqual(
    await updated(
      kafka({ authentication: { plainAuthConfig: PLAIN } }),
      `--kafka-auth-type scram ${scramFlags} --kafka-scram-hash Sha-256`,
    ),
    kafka({ authentication: { scramAuthConfig: { ...PLAIN, hashAlgorithm: "SHA-256" } } }),
  );
  await notUpdated(stored, "--kafka-auth-type plain", /plain also needs --kafka-plain-secret-name/);
  await notUpdated(stored, "--kafka-scram-secret-name=", /secret-name cannot be blank/);
});

Deno.test("an auth mode that ork does not know is replaced only on request", async () => {
  const stored = kafka({ authentication: { kerberos: {} } });
  await notUpdated(stored, scramFlags, /with kerberos; add --kafka-auth-type scram/);
  const { kafka: block } = await updated(stored, `${scramFlags} --kafka-auth-type scram`);
  assert.deepEqual(Object.keys(block.authentication), ["scramAuthConfig"]);
});

Deno.test("Pulsar's TLS flags turn TLS on, merge, and clear", async () => {
  const tls = { allowInsecureConnection: true, trustCertsSecretRef: { name: "n", key: "k" } };
  assert.deepEqual(
    await updated(
      pulsar({ tls, adminUrl: "a" }),
      "--pulsar-tls-allow-insecure=false --pulsar-tls-enable-hostname-verification=false " +
        "--pulsar-tls-trust-secret-name= --pulsar-tls-trust-secret-key= --pulsar-admin-url= " +
        "--pulsar-tls-cert-secret-name cn --pulsar-tls-cert-secret-key ck " +
        "--pulsar-tls-key-secret-name kn --pulsar-tls-key-secret-key kk " +
        "--pulsar-generic-auth-plugin P --pulsar-generic-auth-params a",
    ),
    pulsar({
      authentication: {
        genericAuth: { clientAuthenticationPlugin: "P", clientAuthenticationParameters: "a" },
      },
      tls: {
        enabled: true,
        enableHostnameVerification: false,
        clientCertSecretRef: { name: "cn", key: "ck" },
        clientKeySecretRef: { name: "kn", key: "kk" },
      },
    }),
  );
  await notUpdated(
    pulsar({}),
    "--pulsar-tls-key-secret-key k",
    /needs --pulsar-tls-key-secret-name/,
  );
});

Deno.test("Kafka's store and OAuth2 flags reach their fields", async () => {
  assert.deepEqual(
    await updated(
      kafka({ tls: { trustStoreConfig: { secretName: "t" } } }),
      "--kafka-tls-trust-file-key tf --kafka-tls-trust-password-key tp --kafka-tls-trust-type pem " +
        "--kafka-tls-key-secret-name k --kafka-tls-key-file-key kf --kafka-tls-key-type jks " +
        "--kafka-tls-key-password-key kp --kafka-tls-key-key-password-key kk " +
        "--kafka-oauth2-secret-name n --kafka-oauth2-secret-key k --kafka-oauth2-scope s",
    ),
    kafka({
      authentication: { oauth2Config: { keySecretName: "n", keySecretKey: "k", scope: "s" } },
      tls: {
        enabled: true,
        trustStoreConfig: { secretName: "t", fileKey: "tf", passwordKey: "tp", type: "PEM" },
        keyStoreConfig: {
          secretName: "k",
          fileKey: "kf",
          type: "JKS",
          passwordKey: "kp",
          keyPasswordKey: "kk",
        },
      },
    }),
  );
});

Deno.test("properties merge by key, and another type discards the spec", async () => {
  const other = { type: "OTHER", other: { endpoint: "e", properties: { a: "1", b: "2" } } };
  assert.deepEqual(
    (await updated(other, "--other-property b=x=y,z --other-property c=")).other.properties,
    { a: "1", b: "x=y,z", c: "" },
  );
  assert.deepEqual(await updated(other, "--type Kafka --kafka-bootstrap-servers k"), kafka({}));
  await notUpdated(other, "--kafka-bootstrap-servers k", /with a connection of type other/);
  await notUpdated({ type: "MQTT" }, "", /"mqtt".*\n.*--type/);
});

Deno.test("flags that clash are refused before the connection is read", async () => {
  const update = "connections update --name c";
  await refused(
    `${update} --kafka-tls-enabled --pulsar-admin-url a`,
    /--kafka-tls.*--pulsar-admin/,
  );
  await refused(`${update} --kafka-auth-type none ${scramFlags}`, /with --kafka-auth-type none/);
  await refused(`${update} --kafka-plain-secret-name s ${scramFlags}`, /with --kafka-plain-secret/);
  await refused(`${update} --pulsar-tls-enabled=0 --pulsar-tls-allow-insecure=0`, /enabled=false/);
  await refused(`${update} --kafka-auth-type SCRAM`, /--kafka-auth-type/);
  await refused("connections create --name c --type=", /--type is required/);
});

Deno.test("secret values stay out of errors", async () => {
  const { stderr } = await refused(
    "connections update --name c --other-property password:hunter2",
    /--other-property/,
  );
  assert.doesNotMatch(stderr, /hunter2/);
  const echoed = await hosted(
    "connections validate --name c --type kafka --kafka-bootstrap-servers k " +
      "--kafka-generic-auth-plugin P --kafka-generic-auth-params token:hunter2",
    [["POST /connections/validate", apiError(400, "bad parameters token:hunter2")]],
  );
  assert.match(echoed.stderr, /bad parameters \[redacted\]/);
});

const OTHER_FLAGS = "--name c --type other --other-endpoint e";

Deno.test("validate prints no prose under -o json", async () => {
  const result = await hosted(`connections validate ${OTHER_FLAGS} -o json`, [
    ["POST /connections/validate", new Response("fine")],
  ]);
  assert.deepEqual(result.json(), { name: "c", valid: true });
});

Deno.test("a connection that was created but cannot be read back is reported as created", async () => {
  const { code, stdout, stderr } = await hosted(`connections create ${OTHER_FLAGS} -o json`, [
    ["POST /connections", noContent],
    ["GET /connections/c", apiError(500, "later")],
  ]);
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^Created connection "c"\.\nError: cannot get connection/);
});

Deno.test("connections print as a table, as names, and as the server's own JSON", async () => {
  const list = [{
    name: "c",
    internal: false,
    spec: kafka({}),
    status: { phase: "Healthy" },
    x: 0,
  }];
  const run = (flags: string) => hosted(`connections list${flags}`, [["GET /connections", list]]);
  assert.equal((await run("")).stdout, "NAME\tTYPE\tPHASE\tINTERNAL\nc\tkafka\tHealthy\tfalse\n");
  assert.equal((await run(" -o id")).stdout, "c\n");
  assert.deepEqual((await run(" --json")).json(), list);
});
