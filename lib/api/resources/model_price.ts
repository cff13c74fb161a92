import * as wire from "../../base/wire.ts";

export const readModelPrice = wire.object({
  provider: wire.text,
  model_id: wire.text,
  /** Only on the admin listener: `operator`, `upstream` or `seed`. */
  source: wire.text,
  input_per_million_tokens: wire.number,
  output_per_million_tokens: wire.number,
  cache_read_per_million_tokens: wire.number,
  cache_write_per_million_tokens: wire.number,
});
export type ModelPrice = ReturnType<typeof readModelPrice>;
