// What tokens cost. No route reports spend, so this is an estimate by the engine's own rules.
import type { ApiClient } from "../../api/client.ts";
import { MODEL_PRICES } from "../../api/collections.ts";
import { hasStatus } from "../../api/errors.ts";
import { listAll } from "../../api/paging.ts";
import type { ModelPrice } from "../../api/resources/model_price.ts";
import type { TokenCounts } from "../../api/resources/session.ts";
import { isRetryable } from "../../api/retry.ts";
import { totalTokens, type Usage, usageOf } from "./usage.ts";

/** An agent's `model`. Only the engine's second dialect shows the provider. */
export interface PricedModel {
  id: string | undefined;
  provider?: string | undefined;
}

/** Billionths of a dollar for one token. Whole numbers, so that a cost has no rounding error. */
interface Rates {
  input: number;
  output: number;
  cacheRead: number;
  fiveMinuteWrite: number;
  oneHourWrite: number;
}

interface Entry {
  id: string;
  provider: string | undefined;
  rates: Rates;
}

export class PriceList {
  readonly #entries: Entry[];
  readonly #matches = new Map<string, Rates | undefined>();

  constructor(prices: readonly ModelPrice[]) {
    this.#entries = prices.flatMap((price) => {
      const { model_id: id, provider } = price;
      const rates = ratesOf(price);
      return id && rates ? [{ id, provider, rates }] : [];
    });
  }

  /** The server's prices. A server that publishes none gives an empty list; other failures throw. */
  static async load(api: ApiClient): Promise<PriceList> {
    try {
      // Asking for the API groups first would cost a round trip, and a 404 says the same.
      const rows = await listAll(api, {
        path: MODEL_PRICES.path(),
        action: "list model prices",
        ungated: true,
        retryIf: isRetryable,
      });
      return new PriceList(rows.map(MODEL_PRICES.read));
    } catch (error) {
      if (hasStatus(error, 404)) return new PriceList([]);
      throw error;
    }
  }

  /** In US dollars. `undefined` when the model has no price, or the server counted no tokens. */
  costOf(model: PricedModel, tokens: TokenCounts): number | undefined {
    return this.costOfUsage(
      model,
      usageOf(tokens),
      tokens.cache_creation.ephemeral_1h_input_tokens,
    );
  }

  /** Of the cache writes, `oneHourWrites` get the longer lifetime's rate. Only a session tells them. */
  costOfUsage(model: PricedModel, usage: Usage, oneHourWrites = 0): number | undefined {
    const rates = this.#ratesFor(model);
    if (!rates || totalTokens(usage) === 0) return undefined;
    const billionths = usage.inputTokens * rates.input + usage.outputTokens * rates.output +
      usage.cacheReadTokens * rates.cacheRead + oneHourWrites * rates.oneHourWrite +
      Math.max(0, usage.cacheCreateTokens - oneHourWrites) * rates.fiveMinuteWrite;
    return billionths / BILLION;
  }

  hasPrice(model: PricedModel): boolean {
    return this.#ratesFor(model) !== undefined;
  }

  #ratesFor({ id, provider }: PricedModel): Rates | undefined {
    if (!id) return undefined;
    const key = JSON.stringify([id, provider]);
    if (!this.#matches.has(key)) {
      const offered = this.#entries.filter((entry) => !provider || entry.provider === provider);
      this.#matches.set(key, match(id, offered));
    }
    return this.#matches.get(key);
  }
}

const BILLION = 1e9;

/** The sum of two costs, without the stray digits that adding fractions leaves. */
export function addCosts(a: number, b: number): number {
  return Math.round((a + b) * BILLION) / BILLION;
}

/** `$12.35`, `$0.0042` or `unknown`. A cost above zero never reads as zero. */
export function formatCost(dollars: number | undefined): string {
  if (dollars === undefined) return "unknown";
  if (dollars > 0 && dollars < 0.0001) return "<$0.0001";
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

/** The exact id, else the id without its date, else its family. Rival prices are no price. */
function match(id: string, entries: readonly Entry[]): Rates | undefined {
  const family = familyOf(id);
  const [first, ...others] = [
    entries.filter((entry) => entry.id === id),
    entries.filter((entry) => entry.id === withoutDate(id)),
    entries.filter((entry) => family !== "" && familyOf(entry.id) === family),
  ].find((found) => found.length > 0) ?? [];
  const agreed = others.every(({ rates }) =>
    JSON.stringify(rates) === JSON.stringify(first?.rates)
  );
  return agreed ? first?.rates : undefined;
}

function withoutDate(id: string): string {
  return id.replace(/-\d{8}$/, "");
}

/** `claude-sonnet-4` for `claude-sonnet-4-6`. */
function familyOf(id: string): string {
  return withoutDate(id).split("-").slice(0, -1).join("-");
}

/** A cache rate that is missing follows from the input rate. Without both base rates there is none. */
function ratesOf(price: ModelPrice): Rates | undefined {
  const { input_per_million_tokens: input = 0, output_per_million_tokens: output = 0 } = price;
  if (input <= 0 || output <= 0) return undefined;
  const write = price.cache_write_per_million_tokens ?? input * 1.25;
  const perToken = (dollarsPerMillion: number): number => Math.round(dollarsPerMillion * 1000);
  return {
    input: perToken(input),
    output: perToken(output),
    cacheRead: perToken(price.cache_read_per_million_tokens ?? input * 0.1),
    fiveMinuteWrite: perToken(write),
    oneHourWrite: perToken(write * 1.6),
  };
}
