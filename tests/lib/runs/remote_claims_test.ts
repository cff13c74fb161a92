import assert from "node:assert/strict";
import * as fc from "fast-check";
import { takeExclusively } from "../../../lib/runs/tools/remote_claims.ts";
import { HttpError } from "../../../lib/api/errors.ts";

const REUSED = new HttpError("POST", new Response(null, { status: 409 }), {
  body: '{"error": "idempotency-key reused with different body"}',
  now: 0,
});

Deno.test("however the requests of several machines overlap, at most one takes a call", async () => {
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), async (scheduler) => {
      const keys = new Map<string, string>();
      const later = () => scheduler.schedule(Promise.resolve());
      // The engine reads a key before a request, and writes it after any success, even a replay.
      async function json({ headers: { "idempotency-key": key }, json }) {
        const body = JSON.stringify(json);
        await later();
        if ((keys.get(key) ?? body) !== body) throw REUSED;
        await later();
        keys.set(key, body);
      }
      const claims = ["a", "b", "c"].map((name) => {
        const cache = new Map([["machine name", Promise.resolve(name)]]);
        return takeExclusively({ api: { json }, cache }, "run", "call");
      });
      const won = await scheduler.waitFor(Promise.all(claims));
      assert.ok(won.filter(Boolean).length <= 1);
    }),
    { numRuns: 500 },
  );
});
