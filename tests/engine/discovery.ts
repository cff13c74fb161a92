// What the engine says about itself: API groups, harnesses and model prices.
import { discovery } from "../support/server.ts";
import { HARNESSES } from "./agents.ts";
import { page, refuseIf, type Routes } from "./http.ts";

const GROUPS = {
  "runtime.runorca.ai": { harnesses: "Harness" },
  "policy.runorca.ai": { guardrails: "Guardrail", guardrailtypes: "GuardrailType" },
  "pricing.runorca.ai": { modelprices: "ModelPrice" },
};

const PRICE = {
  type: "model_price",
  provider: "anthropic",
  model_id: "stand-in-model",
  input_per_million_tokens: 1,
  output_per_million_tokens: 2,
  cache_read_per_million_tokens: 0.5,
  cache_write_per_million_tokens: 1.5,
};

export const PROBES = {
  "/healthz": { status: "ok", service: "stand-in-engine" },
  "/readyz": { status: "ready", service: "stand-in-engine" },
};

export const DISCOVERY_ROUTES: Routes = {
  "GET /api": () => ({ kind: "APIVersions", versions: ["v1"], preferred_version: "v1" }),
  "GET /apis": () => discovery(Object.keys(GROUPS)),
  "GET /apis/:group/v1"({ params: { group } }) {
    refuseIf(!Object.hasOwn(GROUPS, group), 404, "not found");
    return {
      kind: "APIResourceList",
      group_version: `${group}/v1`,
      resources: Object.entries(GROUPS[group]).map(([name, kind]) => ({
        name,
        namespaced: true,
        kind,
      })),
    };
  },
  "GET /apis/runtime.runorca.ai/v1/harnesses": () => ({
    data: HARNESSES.map((harness) => ({ ...harness, capabilities: {}, models: [] })),
  }),
  "GET /apis/pricing.runorca.ai/v1/modelprices": ({ query }) => page([PRICE], query),
  "GET /apis/pricing.runorca.ai/v1/modelprices/:model"({ params, query }) {
    const provider = query.get("provider") ?? "anthropic";
    refuseIf(params.model !== PRICE.model_id || provider !== PRICE.provider, 404, "not found");
    return PRICE;
  },
};
