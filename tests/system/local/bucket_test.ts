import assert from "node:assert/strict";
import { createHash, createHmac } from "node:crypto";
import { dirname, join } from "node:path";
import { PROJECT_ROOT } from "../../support/bundle.ts";
import { type Received, serve } from "../../support/server.ts";
import { locate, runWith, SERVICES } from "./support.ts";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** Checks AWS Signature Version 4 against the keys that RustFS is given. */
function isSigned({ method, path, headers, text }: Received) {
  const { RUSTFS_ACCESS_KEY, RUSTFS_SECRET_KEY } = SERVICES.rustfs.environment;
  const authorization = headers.get("authorization") ?? "";
  const names = /SignedHeaders=([^,]+)/.exec(authorization)?.[1];
  if (!names) return false;
  const time = headers.get("x-amz-date")!;
  const scope = [time.slice(0, 8), "us-east-1", "s3", "aws4_request"];
  const signed = names.split(";").map((name) => `${name}:${headers.get(name)}\n`).join("");
  const payload = headers.get("x-amz-content-sha256") ?? sha256(text);
  const request = [method, path, "", signed, names, payload].join("\n");
  const message = ["AWS4-HMAC-SHA256", time, scope.join("/"), sha256(request)].join("\n");
  const signature = [...scope, message].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    `AWS4${RUSTFS_SECRET_KEY}`,
  ).toString("hex");
  return authorization.includes(`Credential=${RUSTFS_ACCESS_KEY}/`) &&
    authorization.endsWith(`Signature=${signature}`);
}

function objectStore() {
  const buckets = new Set();
  return serve((request) => {
    if (!isSigned(request)) return new Response(null, { status: 403 });
    if (request.method === "PUT") buckets.add(request.path);
    return new Response(null, { status: buckets.has(request.path) ? 200 : 404 });
  });
}

function runJob(env: Record<string, string>) {
  return runWith(
    { ...SERVICES["rustfs-bootstrap"].environment, PATH: dirname(locate("curl")), ...env },
    ["sh", join(PROJECT_ROOT, "compose/rustfs-bootstrap.sh")],
  );
}

Deno.test("the bucket job creates the bucket once, with signed requests", async () => {
  await using store = objectStore();
  for (const stdout of ["Created bucket orca-files.\n", "Bucket orca-files exists.\n"]) {
    assert.deepEqual(await runJob({ S3_ENDPOINT: store.url }), { code: 0, stdout, stderr: "" });
  }
  assert.deepEqual(
    store.requests.map(({ method, path }) => `${method} ${path}`),
    ["HEAD /orca-files", "PUT /orca-files", "HEAD /orca-files"],
  );
});

Deno.test("the bucket job fails, and says why, when the store refuses", async () => {
  await using store = objectStore();
  const { code, stdout, stderr } = await runJob({
    S3_ENDPOINT: store.url,
    S3_SECRET_ACCESS_KEY: "wrong",
  });
  assert.deepEqual([code, stdout], [22, ""]);
  assert.match(stderr, /403/);
});
