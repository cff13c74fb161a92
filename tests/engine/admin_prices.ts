// The organization's own prices. Paths are below /v1/organizations.
import * as z from "zod";
import { type Call, omit, pageById, parse, refuseIf, type Routes, type Row } from "./http.ts";
import { PRICES } from "./models.ts";

const NAME = z.string().max(200).regex(/^[A-Za-z0-9][\w.:-]*$/);
const RATE = z.number().multipleOf(0.001);
const RATES = z.strictObject({
  input_per_million_tokens: RATE.positive(),
  output_per_million_tokens: RATE.positive(),
  cache_read_per_million_tokens: RATE.nonnegative().nullish(),
  cache_write_per_million_tokens: RATE.nonnegative().nullish(),
  source: z.unknown().optional(),
});
const CREATE = RATES.extend({ provider: NAME.default("anthropic"), model_id: NAME });
const UPDATE = RATES.partial().extend({ provider: z.unknown().optional() });

const type = "model_price_entry";
const cursorOf = ({ provider, model_id, source }: Row) => `${provider} ${model_id} ${source}`;

function ownPrice({ workspace, params, query }: Call): Row {
  const provider = query.get("provider") ?? "anthropic";
  const row = workspace.prices.get(cursorOf({ provider, model_id: params.id, source: "operator" }));
  refuseIf(!row, 404, "model price not found");
  return row!;
}

export const ADMIN_PRICE_ROUTES: Routes = {
  "GET /modelprices": ({ workspace, query }) =>
    pageById(
      [...PRICES.map((row) => ({ ...row, type, source: "seed" })), ...workspace.prices.values()]
        .filter(({ source }) => source === (query.get("source") ?? source))
        .sort((a, b) => cursorOf(a) < cursorOf(b) ? -1 : 1),
      query,
      cursorOf,
    ),
  "POST /modelprices"({ workspace, body }) {
    const row = {
      type,
      cache_read_per_million_tokens: null,
      cache_write_per_million_tokens: null,
      ...parse(CREATE, body),
      source: "operator",
      created_at: workspace.now(),
    };
    refuseIf(workspace.prices.has(cursorOf(row)), 409, "the organization has a price for it");
    workspace.prices.set(cursorOf(row), row);
    return Response.json(row, { status: 201 });
  },
  "GET /modelprices/:id": ownPrice,
  "PATCH /modelprices/:id"(call) {
    const rates = omit(parse(UPDATE, call.body), "source", "provider");
    refuseIf(Object.keys(rates).length === 0, 400, "at least one rate is required");
    return Object.assign(ownPrice(call), rates);
  },
  "DELETE /modelprices/:id"(call) {
    const row = ownPrice(call);
    call.workspace.prices.delete(cursorOf(row));
    return { provider: row.provider, model_id: row.model_id, type: `${type}_deleted` };
  },
};
