import assert from "node:assert/strict";
import { readModelPrice } from "../../../lib/api/resources/model_price.ts";
import { readTokenCounts } from "../../../lib/api/resources/session.ts";
import { Cli } from "../../../lib/cli/cli.ts";
import { addCosts, formatCost, PriceList } from "../../../lib/runs/cost/prices.ts";
import { testContext } from "../../support/cli.ts";
import { apiError, expectRequests } from "../../support/server.ts";

function price(model_id: string, input: number, more = {}) {
  return readModelPrice({
    provider: "anthropic",
    model_id,
    input_per_million_tokens: input,
    output_per_million_tokens: 5 * input,
    ...more,
  });
}

const MILLION_IN = readTokenCounts({ input_tokens: 1e6 });

Deno.test("each kind of token has its rate, and an hour in the cache costs 1.6 times 5 minutes", () => {
  const cache = { cache_read_per_million_tokens: 0, cache_write_per_million_tokens: 5 };
  const prices = new PriceList([price("listed", 3, cache), price("derived", 3)]);
  const costs = (counts) =>
    ["listed", "derived"].map((id) =>
      prices.costOf({ id }, readTokenCounts({ input_tokens: 0, ...counts }))
    );
  assert.deepEqual(costs({ input_tokens: 1840, output_tokens: 312 }), [0.0102, 0.0102]);
  assert.deepEqual(costs({ cache_read_input_tokens: 1e6 }), [0, 0.3]);
  assert.deepEqual(costs({ cache_creation: { ephemeral_5m_input_tokens: 1e6 } }), [5, 3.75]);
  assert.deepEqual(costs({ cache_creation: { ephemeral_1h_input_tokens: 1e6 } }), [8, 6]);
  assert.deepEqual(costs({ cache_creation_input_tokens: 1e6 }), [5, 3.75]);
  const both = {
    cache_creation_input_tokens: 2e6,
    cache_creation: { ephemeral_5m_input_tokens: 1e6, ephemeral_1h_input_tokens: 1e6 },
  };
  assert.deepEqual(costs(both), [13, 9.75]);
});

Deno.test("a model matches by its id, then without its date, then by a family that agrees", () => {
  const prices = new PriceList([
    price("sonnet-4-5", 3),
    price("sonnet-4-6-20260101", 3),
    price("opus-4-1", 15),
    price("opus-4-5", 5),
    price("opus-4-5-20251101", 6),
    price("free-1", 0),
    price("solo", 1),
    price("shared", 1),
    price("shared", 2, { provider: "other" }),
  ]);
  for (
    const [id, provider, cost] of [
      ["opus-4-5-20251101", "anthropic", 6],
      ["opus-4-5-20260301", "anthropic", 5],
      ["sonnet-4-9", "anthropic", 3],
      ["sonnet-4-9-20270101", undefined, 3],
      ["opus-4-9", "anthropic", undefined],
      ["sonnet-5-1", "anthropic", undefined],
      ["sonnet-4-5", "other", undefined],
      ["free-1", "anthropic", undefined],
      ["duo", "anthropic", undefined],
      ["shared", "other", 2],
      ["shared", undefined, undefined],
      [undefined, undefined, undefined],
    ]
  ) assert.equal(prices.costOf({ id, provider }, MILLION_IN), cost, `${id} of ${provider}`);
});

Deno.test("what is unknown is never zero", () => {
  const prices = new PriceList([price("m", 3)]);
  assert.equal(prices.costOf({ id: "m" }, readTokenCounts(undefined)), undefined);
  assert.deepEqual(
    [undefined, 0, 0.00001, 0.0042, 0.5, 12.345678].map(formatCost),
    ["unknown", "$0.00", "<$0.0001", "$0.0042", "$0.50", "$12.35"],
  );
  assert.equal(addCosts(0.1, 0.2), 0.3);
});

Deno.test("a server with no prices leaves costs unknown, and a broken one is an error", async () => {
  const load = async (server) =>
    PriceList.load(await new Cli(testContext({ server }).context).api());
  const route = "GET /apis/pricing.runorca.ai/v1/modelprices";
  await using bare = expectRequests([[route, apiError(404, "not found")]]);
  assert.equal((await load(bare)).costOf({ id: "m" }, MILLION_IN), undefined);
  await using server = expectRequests([
    ...Array.from({ length: 5 }, () => [route, apiError(500, "down")]),
    [route, { data: [], next_page: "2" }],
    [route, { data: [price("m", 3)] }],
  ]);
  await assert.rejects(load(server), /status 500/);
  assert.equal((await load(server)).costOf({ id: "m" }, MILLION_IN), 3);
});
