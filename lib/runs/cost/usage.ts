import type { TokenCounts } from "../../api/resources/session.ts";

export type Usage = Record<
  "inputTokens" | "outputTokens" | "cacheReadTokens" | "cacheCreateTokens",
  number
>;

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheCreateTokens: 0,
};

/** With `sign` -1, the difference. */
export function addUsage(a: Usage, b: Usage, sign: 1 | -1 = 1): Usage {
  const sum = (name: keyof Usage): number => Math.max(0, a[name] + sign * b[name]);
  return {
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    cacheReadTokens: sum("cacheReadTokens"),
    cacheCreateTokens: sum("cacheCreateTokens"),
  };
}

export function totalTokens(usage: Usage): number {
  const { inputTokens, outputTokens, cacheReadTokens, cacheCreateTokens } = usage;
  return inputTokens + outputTokens + cacheReadTokens + cacheCreateTokens;
}

export function usageOf(counts: TokenCounts): Usage {
  const { ephemeral_5m_input_tokens = 0, ephemeral_1h_input_tokens = 0 } = counts.cache_creation;
  return {
    inputTokens: counts.input_tokens ?? 0,
    outputTokens: counts.output_tokens ?? 0,
    cacheReadTokens: counts.cache_read_input_tokens ?? 0,
    cacheCreateTokens: counts.cache_creation_input_tokens ||
      ephemeral_5m_input_tokens + ephemeral_1h_input_tokens,
  };
}
