// The rules of the stand-in that other tests rely on without checking them.
import assert from "node:assert/strict";
import { readFrames } from "../../lib/api/sse.ts";
import { transcript, workspace } from "../commands/runs/support.ts";

Deno.test("the stand-in refuses a wrong key, an unknown field and a stale version", async () => {
  await using engine = await workspace();
  const status = async (...args: Parameters<typeof engine.request>) =>
    (await engine.request(...args)).status;
  const [{ id }] = (await engine.api("GET /v1/agents")).data;
  assert.equal(await status("GET /v1/agents", undefined, { headers: { "x-api-key": "no" } }), 401);
  assert.equal(
    await status("POST /v1/sessions", { agent: id, environment_id: "e", extra: 1 }),
    400,
  );
  assert.equal(await status(`POST /v1/agents/${id}`, { version: 9, name: "x" }), 409);
});

Deno.test("the stand-in replays a write whose idempotency key it knows", async () => {
  await using engine = await workspace();
  const create = (key: string) =>
    engine.api("POST /v1/vaults", { display_name: "v" }, { headers: { "idempotency-key": key } });
  const ids = [await create("a"), await create("a"), await create("b")].map(({ id }) => id);
  assert.deepEqual([ids[0] === ids[1], ids[0] === ids[2]], [true, false]);
});

Deno.test("the stand-in's cursor is inclusive, and its stream stays open after replay", async () => {
  await using engine = await workspace();
  const entries = transcript("error");
  const cursor = entries.at(-2)!.position;
  const { body } = await engine.request(
    `GET /v1/sessions/${engine.recorded(entries)}/events/stream?from_cursor=${cursor}`,
  );
  const batches = [];
  for await (const frames of readFrames(body!)) {
    if (batches.push(frames.map(({ id }) => Number(id))) === 2) break;
  }
  assert.deepEqual(batches, [[cursor, entries.at(-1)!.position], []]);
});
