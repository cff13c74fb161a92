import assert from "node:assert/strict";
import { serve } from "../../support/server.ts";
import { runWith, SERVICES } from "./support.ts";

for (const [service, path] of [["registry", "/healthz"], ["harness", "/readyz"]]) {
  Deno.test(`the ${service} health check passes in Node only once ${path} does`, async () => {
    const statuses = [503, 200];
    await using server = serve(() => new Response(null, { status: statuses.shift() }));
    const probe = SERVICES[service].healthcheck.test.slice(1)
      .map((word: string) => word.replace(/^http:\/\/[^/]+/, server.url));

    assert.equal((await runWith({}, probe)).code, 1);
    assert.equal((await runWith({}, probe)).code, 0);
    assert.deepEqual(server.requests.map((request) => request.path), [path, path]);
  });
}
