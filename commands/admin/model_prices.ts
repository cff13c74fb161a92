import { ORGANIZATION_PRICES } from "../../lib/api/admin.ts";
import type { ModelPriceBody } from "../../lib/api/resources/bodies.ts";
import { UsageError } from "../../lib/base/errors.ts";
import { decimalOption, enumOption, textOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group, withOptions } from "../../lib/cli/parse/tree.ts";
import { nonBlank } from "../../lib/cli/parse/values.ts";
import { adviceOn } from "../../lib/cli/resource/advice.ts";
import { form } from "../../lib/cli/resource/form.ts";
import { createCommand, updateCommand } from "../../lib/cli/resource/form_commands.ts";
import { listCommand } from "../../lib/cli/resource/list.ts";
import { example, resource } from "../../lib/cli/resource/resource.ts";
import { deleteCommand, getCommand } from "../../lib/cli/resource/verbs.ts";
import { MODEL_PRICE, providerFilters } from "../model_prices.ts";

const PRICE = resource({
  ...MODEL_PRICE,
  command: "admin model-prices",
  collection: ORGANIZATION_PRICES,
  view: {
    ...MODEL_PRICE.view,
    columns: [...MODEL_PRICE.view.columns ?? [], { header: "Source", value: "source" }],
  },
});

const noOwnPrice = adviceOn(
  404,
  "The organization has no price of its own for that model and provider. " +
    "`ork admin model-prices create` sets one.",
);
const hasOwnPrice = adviceOn(409, "`ork admin model-prices update` changes it.");

const PRICE_FORM = form({
  options: (chain, mode) =>
    withOptions(chain, mode === "create" ? [textOption("--model <id>", "Model id")] : [])
      .addOption(decimalOption("--input-price <usd>", "Dollars for a million input tokens"))
      .addOption(decimalOption("--output-price <usd>", "For a million output tokens"))
      .addOption(decimalOption("--cache-read-price <usd>", "For a million read from the cache"))
      .addOption(decimalOption("--cache-write-price <usd>", "For a million written to it")),
  filters: providerFilters,
  fields(flags, { mode, file }): ModelPriceBody {
    const { model, provider } = flags as { model?: string; provider?: string };
    // An update ignores the body's provider, and would change the default provider's price.
    if (
      mode === "update" && !nonBlank(provider) && (file.provider ?? "anthropic") !== "anthropic"
    ) {
      throw new UsageError("the file names a provider, which an update needs as --provider");
    }
    return {
      model_id: nonBlank(model),
      provider: nonBlank(provider),
      input_per_million_tokens: flags.inputPrice,
      output_per_million_tokens: flags.outputPrice,
      cache_read_per_million_tokens: flags.cacheReadPrice,
      cache_write_per_million_tokens: flags.cacheWritePrice,
    };
  },
  required: {
    model_id: "--model",
    input_per_million_tokens: "--input-price",
    output_per_million_tokens: "--output-price",
  },
  clearable: [
    { name: "cache_read_price", path: "cache_read_per_million_tokens", value: null },
    { name: "cache_write_price", path: "cache_write_per_million_tokens", value: null },
  ],
  advice: (error) => noOwnPrice(error) ?? hasOwnPrice(error),
  examples: {
    create: [
      example(PRICE, "create --model gpt-5.5 --provider openai --input-price 5 --output-price 30"),
    ],
    update: [example(PRICE, "update gpt-5.5 --provider openai --output-price 25")],
  },
});

export default function modelPrices(): AnyCommand {
  const item = { filters: providerFilters, advice: noOwnPrice };
  return group({
    summary: "Set the prices by which the engine measures spend",
    details: "The organization's own price for a model beats the engine's.",
    examples: [example(PRICE, "list --source operator")],
    subcommands: {
      list: listCommand(PRICE, {
        summary: "List the prices from every source, per million tokens",
        strictLimit: true,
        filters: () => [{
          option: enumOption("--source <source>", "Only these; operator is the organization", {
            choices: ["operator", "upstream", "seed"],
          }),
          parameter: "source",
        }],
      }),
      get: getCommand(PRICE, { ...item, summary: "Show the organization's own price for a model" }),
      create: createCommand(PRICE, PRICE_FORM, {
        details: "Without a cache price, the engine derives one from the input price.",
      }),
      update: updateCommand(PRICE, PRICE_FORM),
      delete: deleteCommand(PRICE, {
        ...item,
        summary: "Delete the organization's own price, so that the engine's applies again",
      }),
    },
  });
}
