import { MODEL_PRICES } from "../lib/api/collections.ts";
import { textOption } from "../lib/cli/parse/options.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { group } from "../lib/cli/parse/tree.ts";
import type { Filter } from "../lib/cli/resource/filters.ts";
import { listCommand } from "../lib/cli/resource/list.ts";
import { resource } from "../lib/cli/resource/resource.ts";
import { getCommand } from "../lib/cli/resource/verbs.ts";

export const MODEL_PRICE = resource({
  command: "model-prices",
  collection: MODEL_PRICES,
  sample: "claude-sonnet-4-6",
  view: {
    id: "model_id",
    columns: [
      { header: "Model", value: "model_id", kind: "id" },
      { header: "Provider", value: "provider" },
      { header: "Input", value: "input_per_million_tokens" },
      { header: "Output", value: "output_per_million_tokens" },
      { header: "Cache read", value: "cache_read_per_million_tokens" },
      { header: "Cache write", value: "cache_write_per_million_tokens" },
    ],
  },
});

export function providerFilters(): Filter[] {
  const option = textOption("--provider <provider>", "The model's provider, if not anthropic");
  return [{ option, parameter: "provider" }];
}

export default function modelPrices(): AnyCommand {
  return group({
    summary: "Show what models cost, per million tokens",
    section: "Manage resources",
    examples: ["ork model-prices list"],
    subcommands: {
      list: listCommand(MODEL_PRICE, {
        summary: "List model prices, per million tokens",
        strictLimit: true,
      }),
      get: getCommand(MODEL_PRICE, { filters: providerFilters }),
    },
  });
}
